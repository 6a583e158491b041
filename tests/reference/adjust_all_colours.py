"""Compare hue and saturation with torchvision's on all 2^24 colours. It needs cutone and torchvision."""

import argparse
import sys

import torch
from torchvision.transforms.v2 import functional

import cutone

AMOUNTS = {"hue": [-0.5, -0.31, -0.07, 0.0, 0.013, 0.1, 0.25, 0.44], "saturation": [0.0, 0.37, 0.6, 1.0, 1.4, 2.9]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cpu", help="cutone's. torchvision runs on the CPU")
    device = parser.parse_args().device

    numbers = torch.arange(1 << 24).view(4096, 4096)
    colors = torch.stack([numbers >> 16, numbers >> 8, numbers]).to(torch.uint8)
    is_good = True
    for step, amounts in AMOUNTS.items():
        reference = getattr(functional, f"adjust_{step}")
        for image, allowed in [(colors, 1), (colors / 255, 1e-5)]:
            shares = []
            for amount in amounts:
                found = cutone.adjust(image.to(device), step, amount, layout="CHW").cpu()
                errors = (found.float() - reference(image, amount).float()).abs()
                shares.append(float(errors.count_nonzero()) / errors.numel())
                print(f"{step} {amount} of {image.dtype}: {shares[-1]:.4%} differ, by at most {errors.max():.2g}")
                is_good &= bool(errors.max() <= allowed)
            is_good &= image.is_floating_point() or sum(shares) / len(shares) < 1e-3
    sys.exit(None if is_good else "some results are too far from torchvision's")


if __name__ == "__main__":
    main()
