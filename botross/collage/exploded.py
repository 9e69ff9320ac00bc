"""An exploded view of how one picture is cut."""

import numpy as np
from PIL import Image

from botross.collage.options import DEFAULTS, Cut, PieceSize, Size
from botross.collage.sources import grid_for, load_source
from botross.data.collection import Picture

SPREAD = 0.3
BACKGROUND = (74, 66, 60)
"""Both snow and shadows stand out against this colour."""


def show_cut(
    picture: Picture, size: Size = DEFAULTS.size, cut: Cut = DEFAULTS.cut, piece_size: PieceSize = DEFAULTS.piece_size
) -> Image.Image:
    """The pieces that a collage of `size` could take from `picture`, pulled apart."""
    source = load_source(picture, grid_for(size), cut, piece_size, keep=False)
    whole = Image.fromarray(source.pixels)
    view = Image.new("RGB", (round(whole.width * (1 + SPREAD)), round(whole.height * (1 + SPREAD))), BACKGROUND)
    for number in np.argsort(-np.bincount(source.regions.ravel())[1:]) + 1:
        mask = source.regions == number
        top, left = (round(SPREAD * places.mean()) for places in np.nonzero(mask))
        view.paste("black", (left + 1, top + 2), Image.fromarray(mask))  # The drop shadow.
        view.paste(whole, (left, top), Image.fromarray(mask))
    return view
