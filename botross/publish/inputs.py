"""Sketches in the forms that diffusers' pipelines accept: pictures, paths, arrays, tensors, and batches of them."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image

from botross.core.brushes import Labels
from botross.core.errors import BotRossError
from botross.core.images import ImageSource

_CHANNEL_COUNTS = (1, 3, 4)


def as_sketches(image: Any) -> list[ImageSource | Labels]:
    """`image` as a list of what `Painter.paint` takes.

    Arrays are (H, W, C) or (N, H, W, C), and tensors (C, H, W) or (N, C, H, W), as floats in 0..1 or whole numbers up
    to 255. Whole numbers in one channel are brush ids, and so are those of shape (H, W) or (N, H, W).
    """
    if isinstance(image, list | tuple):
        return [sketch for each in image for sketch in as_sketches(each)]
    if isinstance(image, torch.Tensor):
        is_colour = image.is_floating_point() or image.dtype == torch.uint8
        if image.ndim == 4 or (image.ndim == 3 and is_colour and len(image) in _CHANNEL_COUNTS):
            image = image.movedim(-3, -1)
        image = (image.float() if image.is_floating_point() else image).numpy(force=True)
    if not isinstance(image, np.ndarray):
        return [image]
    is_batch = image.ndim == 4 or (image.ndim == 3 and image.shape[2] not in _CHANNEL_COUNTS)
    return [_sketch_from(each) for each in (image if is_batch else [image])]


def _sketch_from(array: NDArray[Any]) -> Image.Image | Labels:
    if not array.size or not (array.ndim == 2 or (array.ndim == 3 and array.shape[2] in _CHANNEL_COUNTS)):
        raise BotRossError(f"image: a sketch has a height, a width and 1, 3 or 4 channels, not the shape {array.shape}")
    highest = 1 if array.dtype.kind == "f" else 255
    if not 0 <= array.min() <= array.max() <= highest:
        raise BotRossError(f"image: {array.dtype} values go from 0 to {highest}, not {array.min()} to {array.max()}")
    levels = (array * 255).round().astype(np.uint8) if highest == 1 else array.astype(np.uint8)
    return levels.reshape(levels.shape[:2]) if levels[0, 0].size == 1 else Image.fromarray(levels)
