"""Time PyTorch, with torch.compile wherever it can fuse the steps. Its calls allocate their output from its cache."""

import argparse
import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import cv2
import kornia
import numpy as np
import torch

from pictures import (
    CLAHE_CLIP,
    CLAHE_GRID,
    Array,
    bands_u16,
    batch_u8,
    flat_field_frames,
    photo_f32,
    photo_u8,
    training_batch,
)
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


def binned(image: torch.Tensor, bins: int) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor, torch.Tensor]:
    """The low end, the width of a bin, each sample's place and the counts. `histc` would wait to find the extremes."""
    low, high = torch.aminmax(image)
    places = (image - low) * (bins / (high - low))
    return low, (high - low) / bins, places, torch.histc(places, bins, 0, bins)


def equalize(image: torch.Tensor) -> torch.Tensor:
    _, _, places, counts = binned(image, 4096)
    index = places.long().clamp(max=4095)
    return (counts.cumsum(0)[index] - counts[index] * (index + 1 - places)) / image.numel()


def otsu(image: torch.Tensor) -> torch.Tensor:
    low, width, _, counts = binned(image, 256)
    shares = counts.double() / image.numel()
    share, moment = shares.cumsum(0), (shares * torch.arange(256, device=image.device)).cumsum(0)
    variance = (moment[-1] * share - moment)[:-1] ** 2 / (share * (1 - share))[:-1]
    return low + (variance.argmax() + 0.5) * width


def match(image: torch.Tensor, reference: torch.Tensor) -> torch.Tensor:
    """For two pictures of one size, each sample gets the reference's of its rank."""
    order = image.ravel().argsort(stable=True)
    return torch.empty_like(image).ravel().scatter_(0, order, reference.ravel().sort().values)


def stretch_bands(scene: torch.Tensor, axis: int) -> torch.Tensor:
    bands = scene.float().movedim(axis, 0)
    ordered = bands.flatten(1).sort().values
    low, high = (ordered[:, math.ceil(share * ordered.shape[1]) - 1, None, None] for share in (0.02, 0.98))
    return ((bands - low) * 255 / (high - low)).round().clamp(0, 255).byte().movedim(0, axis).contiguous()


def jitter(images: torch.Tensor, amounts: torch.Tensor) -> torch.Tensor:
    """Each picture has its own amounts, but all have one order. Steps cut off, as torchvision's do."""

    def luma(red: torch.Tensor, green: torch.Tensor, blue: torch.Tensor) -> torch.Tensor:
        return (red * 0.2989 + green * 0.587 + blue * 0.114).floor()

    def blended(planes: Sequence[torch.Tensor], factor: torch.Tensor, other: torch.Tensor | int) -> list[torch.Tensor]:
        return [(plane * factor + (1 - factor) * other).clamp(0, 255).floor() for plane in planes]

    planes = blended(images.float().unbind(1), amounts[0], 0)
    planes = blended(planes, amounts[1], luma(*planes).mean((1, 2), keepdim=True))
    red, green, blue = blended(planes, amounts[2], luma(*planes))
    value = red.maximum(green).maximum(blue)
    spread = value - red.minimum(green).minimum(blue)
    width = spread.clamp(min=1)
    not_red = torch.where(value == green, 2 + (blue - red) / width, 4 + (red - green) / width)
    hue = torch.where(value == red, (green - blue) / width, not_red) + 6 * amounts[3]
    places = [(hue + offset) % 6 for offset in (5, 3, 1)]
    return torch.stack([(value - spread * at.minimum(4 - at).clamp(0, 1)) * (255.999 / 255) for at in places], 1).byte()


def adjusting_trials() -> Iterator[Trial]:
    amounts = np.random.default_rng(1).uniform([0.6] * 3 + [-0.1], [1.4] * 3 + [0.1], (256, 4)).astype(np.float32)
    operands = [training_batch(), amounts.T[..., None, None].copy()]
    expected = jitter(*map(torch.from_numpy, operands)).numpy()
    yield Trial(
        "adjust_jitter", "compiled", partial(workload, torch.compile(jitter, dynamic=False), operands, expected)
    )
    tones = photo_f32() / 256
    yield Trial("adjust_gamma_f32", "pow", partial(workload, lambda image: image.pow(0.7), [tones], tones**0.7))


def trials() -> Iterator[Trial]:
    yield from adjusting_trials()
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

    floats = photo_f32()
    counts = np.histogram(floats, 256, (0, 256))[0]
    yield Trial(
        "hist_even_f32", "histc", partial(workload, partial(torch.histc, bins=256, min=0, max=256), [floats], counts)
    )
    compiled: list[tuple[str, Callable[[torch.Tensor], torch.Tensor], Array]] = [
        ("equalize_f32", equalize, floats),
        ("otsu_f32", otsu, floats),
        ("stretch_bands", partial(stretch_bands, axis=0), bands_u16()),
        ("stretch_bands_last", partial(stretch_bands, axis=2), bands_u16().transpose(1, 2, 0).copy()),
    ]
    for case, operator, image in compiled:
        expected = operator(torch.from_numpy(image)).numpy()
        yield Trial(case, "compiled", partial(workload, torch.compile(operator), [image], expected))
    matched = match(*map(torch.from_numpy, (floats, floats**2))).numpy()
    yield Trial("match_f32", "sort", partial(workload, match, [floats, floats**2], matched))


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
