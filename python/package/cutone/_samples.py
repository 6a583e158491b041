"""Finds the images in a sample, as torchvision's `transforms.v2` does. torchvision is not imported here."""

import sys
from collections.abc import Callable
from typing import Any, TypeAlias

import torch
from torch import Tensor
from torch.utils._pytree import tree_flatten, tree_unflatten

from ._frameworks import described
from ._wrapped import is_instance

TV_TENSORS = "torchvision.tv_tensors"

# Changes a tensor (..., C, H, W), given the leading sizes for which it has a draw each.
Change: TypeAlias = Callable[[Tensor, tuple[int, ...]], Tensor]


def changed_sample(sample: Any, change: Change) -> Any:  # noqa: ANN401
    """Plain tensors may be labels, so the first is taken for the image only if nothing else is marked as one."""
    if type(sample) is Tensor:
        return changed(sample, change)
    items, structure = tree_flatten(sample)
    places = [at for at, item in enumerate(items) if is_marked_image(item)]
    plain = [
        at
        for at, item in enumerate(items)
        if isinstance(item, Tensor) and not is_instance(item, TV_TENSORS, "TVTensor")
    ]
    if not places and not plain:
        raise TypeError(f"a tensor, a PIL image or a sample that has one is needed, not {type(sample).__name__}")
    for at in places or plain[:1]:
        items[at] = changed(items[at], change)
    return tree_unflatten(items, structure)


def is_marked_image(item: object) -> bool:
    kinds = [(TV_TENSORS, "Image"), (TV_TENSORS, "Video"), ("PIL.Image", "Image")]
    return any(is_instance(item, module, name) for module, name in kinds)


def changed(image: Any, change: Change) -> Any:  # noqa: ANN401
    if not isinstance(image, Tensor):
        return changed_pil_image(image, change)
    if image.ndim < 3:
        raise ValueError(f"a tensor of the shape (C, H, W) or (N, C, H, W) is needed, not {tuple(image.shape)}")
    if type(image) is Tensor or not is_marked_image(image):
        return change(image, draws_for(image, is_clip=image.ndim > 4))
    draws = draws_for(image, is_instance(image, TV_TENSORS, "Video"))
    return sys.modules[TV_TENSORS].wrap(change(image.as_subclass(Tensor), draws), like=image)


def draws_for(images: Tensor, is_clip: bool) -> tuple[int, ...]:
    return (*images.shape[:-4], 1) if is_clip else tuple(images.shape[:-3]) or (1,)


def changed_pil_image(image: Any, change: Change) -> Any:  # noqa: ANN401
    """A result of another type stays a tensor."""
    samples = described(image)
    if image.mode not in ("L", "RGB", "RGBA"):
        raise TypeError(f'an image in mode {image.mode} is neither gray nor RGB: call `image.convert("RGB")` first')
    result = change(torch.tensor(samples).reshape(*samples.shape[:2], -1).permute(2, 0, 1), (1,))
    if result.dtype != torch.uint8:
        return result
    return sys.modules["PIL.Image"].fromarray(result.permute(1, 2, 0).reshape(samples.shape).numpy())
