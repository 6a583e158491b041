"""Time PyTorch, with torch.compile wherever it can fuse the steps. Its calls allocate their output from its cache."""

import argparse
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import cv2
import kornia
import numpy as np
import torch

from pictures import CLAHE_CLIP, CLAHE_GRID, Array, batch_u8, flat_field_frames, photo_f32, photo_u8
from runner import Trial, Workload, run_trials
from timing import slot_count

Operator = Callable[..., torch.Tensor | tuple[torch.Tensor, ...]]
IMAGENET_MEAN = np.array([0.485, 0.456, 0.406])
IMAGENET_DEVIATION = np.array([0.229, 0.224, 0.225])
FLAT_FIELD_GAIN = 30000


def workload(operator: Operator, operands: Sequence[Array], expected: Array) -> Workload:
    slots = slot_count(operands[0])
    sources = [[torch.from_numpy(operand).cuda() for operand in operands] for _ in range(slots)]
    outputs = {}

    def enqueue(slot: int) -> None:
        # Holding each result makes the cache rotate, instead of handing back one block.
        outputs[slot] = operator(*sources[slot])

    def download() -> Array:
        return (
            np.array([part.item() for part in outputs[0]])
            if isinstance(outputs[0], tuple)
            else outputs[0].cpu().numpy()
        )

    return Workload(slots, enqueue, download, expected)


def add(a: torch.Tensor, b: torch.Tensor) -> torch.Tensor:
    return (a.short() + b).clamp(max=255).byte()


def flat_field(raw: torch.Tensor, dark: torch.Tensor, flat: torch.Tensor) -> torch.Tensor:
    signal, response = raw.float() - dark.float(), flat.float() - dark.float()
    return torch.where(response > 0, signal * FLAT_FIELD_GAIN / response, 0).round().clamp(0, 65535).to(torch.uint16)


def extremes_and_deviation(image: torch.Tensor) -> torch.Tensor:
    return torch.stack([*torch.aminmax(image.float()), *torch.std_mean(image.float(), correction=0)])


def in_two_passes() -> Operator:
    """PyTorch's own kernel for the extremes, and a compiled one for the rest."""
    spread = torch.compile(lambda image: torch.std_mean(image.float(), correction=0), dynamic=False)
    return lambda image: (*torch.aminmax(image), *spread(image))


def trials() -> Iterator[Trial]:
    gray, frames, batch = photo_u8(), flat_field_frames(), batch_u8(512, 64, channels=3)
    yield Trial("add_u8", "compiled", partial(workload, torch.compile(add), [gray, gray], cv2.add(gray, gray)))
    even = flat_field(*map(torch.from_numpy, frames)).numpy()
    yield Trial("flat_field_u16", "compiled", partial(workload, torch.compile(flat_field), frames, even))

    lines = np.array([1 / (255 * IMAGENET_DEVIATION), -IMAGENET_MEAN / IMAGENET_DEVIATION], np.float32)
    alpha, beta = torch.from_numpy(lines).cuda()
    to_planar = torch.compile(lambda images: (images * alpha + beta).half().permute(0, 3, 1, 2).contiguous())
    planes = (batch * lines[0] + lines[1]).astype(np.float16).transpose(0, 3, 1, 2)
    yield Trial("to_planar_f16", "compiled", partial(workload, to_planar, [batch], planes))

    for case, image in [("statistics_u8", gray), ("statistics_f32", photo_f32())]:
        expected = extremes_and_deviation(torch.from_numpy(image)).numpy()
        yield Trial(case, "compiled", partial(workload, torch.compile(extremes_and_deviation), [image], expected))
        yield Trial(case, "two passes", partial(workload, in_two_passes(), [image], expected))


def clahe(image: torch.Tensor) -> torch.Tensor:
    return kornia.enhance.equalize_clahe(image, CLAHE_CLIP, CLAHE_GRID)


def kornia_trials() -> Iterator[Trial]:
    """kornia takes floats from 0 to 1, and gives 256 levels."""
    image = photo_f32().transpose(2, 0, 1)[None] / 256
    expected = clahe(torch.from_numpy(image)).numpy()
    yield Trial("clahe_continuous_f32", "compiled", partial(workload, torch.compile(clahe), [image], expected))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--json", type=Path, required=True)
    parser.add_argument("--kornia", action="store_true", help="time kornia, which runs on PyTorch")
    args = parser.parse_args()

    torch.cuda.set_stream(torch.cuda.Stream())
    name, chosen = ("kornia", kornia_trials()) if args.kornia else ("PyTorch", trials())
    run_trials(name, torch.cuda.current_stream().cuda_stream, chosen, args.json)


if __name__ == "__main__":
    main()
