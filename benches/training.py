"""Train a small model for a few steps under each way to jitter its pictures, and print a Markdown table."""

import argparse
import time
from collections.abc import Callable
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.utils.data import DataLoader
from torchvision.io import decode_image
from torchvision.transforms import v2

import cutone

BATCH, SIDE, CLASSES = 256, 224, 10
SPREADS = (0.4, 0.4, 0.4, 0.1)
IMAGENET = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)

Change = Callable[[Tensor], Tensor]


class Crops:
    """They are already decoded, so that the workers have little to do but the `change`."""

    def __init__(self, count: int, change: Change) -> None:
        self.photo = decode_image(Path(__file__).parents[1] / "examples/images/coffee.png").contiguous()
        self.count, self.change = count, change

    def __len__(self) -> int:
        return self.count

    def __getitem__(self, index: int) -> tuple[Tensor, int]:
        return self.change(self.photo[:, index % 97 :, index % 311 :][:, :SIDE, :SIDE]), index % CLASSES


def small_model() -> nn.Module:
    layers: list[nn.Module] = [nn.Conv2d(3, 32, 4, 4), nn.ReLU()]
    for width in (32, 64, 128):
        layers += [nn.Conv2d(width, 2 * width, 3, 2, 1), nn.ReLU()]
    return nn.Sequential(*layers, nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(256, CLASSES))


def pictures_per_second(in_workers: Change, on_gpu: Change, workers: int, steps: int) -> float:
    model = small_model().to("cuda", torch.bfloat16)
    optimizer, warm_up = torch.optim.SGD(model.parameters(), 0.01), 3 * workers
    loader = DataLoader(Crops((warm_up + steps) * BATCH, in_workers), BATCH, num_workers=workers, pin_memory=True)
    for step, (images, labels) in enumerate(loader):
        # By then the batches that the workers made while the model warmed up are used.
        if step == warm_up:
            torch.cuda.synchronize()
            start = time.perf_counter()
        optimizer.zero_grad()
        scores = model(on_gpu(images.cuda(non_blocking=True)))
        torch.autograd.backward(nn.functional.cross_entropy(scores, labels.cuda(non_blocking=True)))
        optimizer.step()
        if step == warm_up + steps - 1:
            torch.cuda.synchronize()
            seconds = time.perf_counter() - start
    return steps * BATCH / seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workers", type=int, default=8)
    parser.add_argument("--steps", type=int, default=64)
    args = parser.parse_args()

    def jitter(*spreads: float) -> Change:
        module: Change = cutone.torch.ColorJitter(
            *spreads, dtype=torch.bfloat16, mean=IMAGENET[0], deviation=IMAGENET[1]
        )
        return module

    ways: dict[str, tuple[Change, Change]] = {
        "None": (nn.Identity(), jitter()),
        "torchvision's, in the workers": (v2.ColorJitter(*SPREADS), jitter()),
        "cutone's, in the workers": (cutone.torch.ColorJitter(*SPREADS), jitter()),
        "cutone's, on the GPU": (nn.Identity(), jitter(*SPREADS)),
    }
    print("| Jitter | Pictures a second |\n| --- | ---: |")
    for name, changes in ways.items():
        print(f"| {name} | {pictures_per_second(*changes, args.workers, args.steps):,.0f} |", flush=True)


if __name__ == "__main__":
    main()
