"""Augments a training batch: random crops, CLAHE with a limit drawn for each, and normalised planes for a model."""

import argparse
from pathlib import Path

import torch
from torchvision.io import ImageReadMode, decode_image, write_png
from torchvision.transforms import v2
from torchvision.utils import make_grid

import cutone

SAMPLE = Path(__file__).resolve().parents[2] / "examples/images/coffee.png"
OUTPUT = Path("example-output/augmented.png")
IMAGENET_MEAN, IMAGENET_DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photo", nargs="?", type=Path, default=SAMPLE)
    parser.add_argument("--output", type=Path, default=OUTPUT)
    parser.add_argument("--overwrite", action="store_true", help="replace an output that exists")
    parser.add_argument("--device", default="cuda" if torch.cuda.is_available() else "cpu")
    args = parser.parse_args()
    if args.output != OUTPUT and args.output.exists() and not args.overwrite:
        parser.error(f"{args.output} exists: pass --overwrite to replace it")

    torch.manual_seed(0)
    photo = v2.functional.to_dtype(decode_image(args.photo, ImageReadMode.RGB, True), torch.uint8, scale=True)
    batch = torch.stack([v2.RandomResizedCrop(224)(photo) for _ in range(8)]).to(args.device)

    augmented = cutone.torch.CLAHE(clip_limit=(1.0, 4.0))(batch)
    model_input = cutone.to_planar(
        augmented, layout="NCHW", scale=1 / 255, mean=IMAGENET_MEAN, deviation=IMAGENET_DEVIATION, dtype=torch.float16
    )

    args.output.parent.mkdir(parents=True, exist_ok=True)
    write_png(make_grid(torch.cat([batch, augmented]), nrow=len(batch)).cpu(), str(args.output))
    print(
        f"{tuple(model_input.shape)} of {model_input.dtype} on {model_input.device}; before and after in {args.output}"
    )


if __name__ == "__main__":
    main()
