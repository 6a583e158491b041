"""Augments a training batch: each crop gets its own colour jitter or tone steps, and is normalised for a model."""

import argparse
from pathlib import Path

import torch
from torchvision.io import ImageReadMode, decode_image, read_file, write_png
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
    photo = v2.functional.to_dtype(
        decode_image(read_file(str(args.photo)), ImageReadMode.RGB, True), torch.uint8, scale=True
    )
    batch = torch.stack([v2.RandomResizedCrop(224)(photo) for _ in range(8)]).to(args.device)

    # One call draws an order and four amounts for each crop, and writes what the model takes.
    jitter = cutone.torch.ColorJitter(
        0.4, 0.4, 0.4, 0.1, dtype=torch.float16, mean=IMAGENET_MEAN, deviation=IMAGENET_DEVIATION
    )
    model_input = jitter(batch)
    tones = cutone.torch.RandomTone(num_ops=2, magnitude=20)(batch)
    # Or draw them yourself: here the steps are the same for all, and each crop has its own gamma.
    amounts = torch.zeros(len(batch), 2, device=args.device)
    amounts[:, 1] = torch.linspace(0.4, 2.5, len(batch))
    gammas = cutone.adjust(batch, ["autocontrast", "gamma"], amounts, layout="NCHW")

    alpha, beta = ([255 * number for number in numbers] for numbers in (IMAGENET_DEVIATION, IMAGENET_MEAN))
    jittered = cutone.convert_scale(model_input, alpha, beta, dtype=torch.uint8, layout="NCHW")
    args.output.parent.mkdir(parents=True, exist_ok=True)
    write_png(make_grid(torch.cat([batch, jittered, tones, gammas]), nrow=len(batch)).cpu(), str(args.output))
    print(f"{tuple(model_input.shape)} of {model_input.dtype} on {model_input.device}")
    print(f"{args.output} has the crops, and below them the jitter, the tone steps and the gammas")


if __name__ == "__main__":
    main()
