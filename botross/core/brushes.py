"""The brushes: each one's name, its id in grey label maps and its colour in sketches."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageColor

from botross.core.errors import BotRossError

Labels = NDArray[np.uint8]
"""A label map: (height, width) brush ids."""

LEFT_OUT = 255
"""In training labels, the id of what must not be learnt: frames, signatures, logos."""


@dataclass(frozen=True)
class Brush:
    name: str
    id: int
    colour: str

    @property
    def rgb(self) -> tuple[int, ...]:
        return ImageColor.getrgb(self.colour)


# Ids under 200 are ADE20K's, which the public label maps use. No brush is white: that is blank canvas.
BRUSHES = (
    Brush("sky", 3, "#87ceeb"),
    Brush("cloud", 201, "#f2c6e6"),
    Brush("mountain", 17, "#7468b4"),
    Brush("woods", 205, "#5f9488"),
    Brush("pine", 203, "#0b4a32"),
    Brush("leafy", 204, "#3aa528"),
    Brush("trunk", 206, "#46280f"),
    Brush("tree", 5, "#4b6e14"),
    Brush("bush", 18, "#d2a01e"),
    Brush("grass", 10, "#9bdc55"),
    Brush("rock", 14, "#8c6446"),
    Brush("path", 53, "#ebc88c"),
    Brush("snow", 202, "#cdebf5"),
    Brush("cabin", 26, "#c8372d"),
    Brush("lake", 22, "#2d8ce6"),
    Brush("river", 61, "#1ed2d2"),
    Brush("waterfall", 114, "#96ffd7"),
    Brush("sea", 27, "#143c96"),
    Brush("sun", 207, "#fff03c"),
    Brush("fence", 33, "#a0467d"),
)
BRUSH_IDS = {brush.name: brush.id for brush in BRUSHES}
TREES = ("pine", "leafy", "woods", "trunk")
"""The brushes that plain "tree" stands for."""


def is_landscape(brushes: Sequence[Brush]) -> bool:
    """Whether a model paints with our brushes. If not, it has classes of its own, and their ids mean nothing to us."""
    return all(BRUSH_IDS.get(brush.name) == brush.id for brush in brushes) and len(brushes) > len(BRUSHES) / 2


def brush_indices(labels: Labels, brushes: Sequence[Brush]) -> NDArray[np.uint8]:
    """A label map with each id replaced by its brush's position in `brushes`."""
    if labels.ndim != 2 or not labels.size or labels.dtype.kind not in "iu":
        raise BotRossError(f"A label map is a 2-D array of whole numbers, not {labels.dtype} of shape {labels.shape}")
    table = np.full(256, LEFT_OUT, np.uint8)
    table[[brush.id for brush in brushes]] = range(len(brushes))
    indices = table.take(labels, mode="clip")
    if indices.max() == LEFT_OUT:
        raise BotRossError(
            f"The label map has ids that are no brush's: {np.unique(labels[indices == LEFT_OUT]).tolist()}"
        )
    return indices


def draw_labels(labels: Labels, brushes: Sequence[Brush] = BRUSHES) -> Image.Image:
    """A label map as an RGB sketch in brush colours; other ids come out white."""
    colours = np.full((256, 3), 255, np.uint8)
    for brush in brushes:
        colours[brush.id] = brush.rgb
    return Image.fromarray(colours[labels])
