"""Reading a mask: which part of the photo to paint."""

import numpy as np
from PIL import Image

from botross.core.errors import BotRossError
from botross.core.images import ImageSource, alpha_of, decode_image, name_of, to_rgb

SHAPE_TOLERANCE = 0.03
MAX_LABELS = 32
"""A mask with no more levels than this was made by a labelling tool."""
NOISE = 8
"""In a compressed mask, levels under this are black."""


def read_mask(source: ImageSource, size: tuple[int, int]) -> Image.Image:
    """A grey picture of `size`, 255 where the photo is painted.

    The mark is the mask's opacity if that varies, and otherwise whatever is not black.
    """
    name = "The mask" if isinstance(source, bytes | Image.Image) else name_of(source)
    image = decode_image(source, name=name)
    width, height = size
    scale = max(size) / max(image.size)
    if max(abs(image.width * scale - width), abs(image.height * scale - height)) > SHAPE_TOLERANCE * max(size):
        raise BotRossError(f"{name}: is {image.width} x {image.height}, which is not the photo's shape")
    alpha = alpha_of(image)
    colours = np.atleast_3d(np.asarray(alpha if alpha and any(alpha.histogram()[:255]) else to_rgb(image)))
    levels = colours.max(2)
    labelled = np.count_nonzero(np.bincount(levels.ravel())) <= MAX_LABELS
    marked = levels[levels >= (1 if labelled else NOISE)]
    if not marked.size:
        raise BotRossError(f"{name}: is all black or transparent, so nothing would be painted; white marks the part")
    # Greys beside white are meant as partial strength. Any other mark, however dark, is meant in full.
    if (levels - colours.min(2)).max() >= NOISE or marked.max() < 255:
        if marked.size == levels.size:
            raise BotRossError(f"{name}: has no black part; mark the part to paint on black or on transparency")
        levels = np.minimum(levels * np.float32(255 / (1 if labelled else np.median(marked))), 255).round()
    return Image.fromarray(levels.astype(np.uint8)).resize(size, Image.Resampling.BILINEAR)
