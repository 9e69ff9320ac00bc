"""A picture of how one painting is cut."""

import numpy as np
from PIL import Image

from botross.collage.options import DEFAULTS, Cut, PieceSize, Size
from botross.collage.sources import grid_for, load_sheet
from botross.data.collection import Picture

SPREAD = 0.3
MAT = (74, 66, 60)
"""Behind the pieces: neither snow nor shadow gets lost on it."""


def show_cut(
    picture: Picture, size: Size = DEFAULTS.size, cut: Cut = DEFAULTS.cut, piece_size: PieceSize = DEFAULTS.piece_size
) -> Image.Image:
    """The pieces that a collage of `size` could take from `picture`, pulled apart on a cutting mat."""
    sheet = load_sheet(picture, grid_for(size), cut, piece_size, keep=False)
    whole = Image.fromarray(sheet.pixels)
    mat = Image.new("RGB", (round(whole.width * (1 + SPREAD)), round(whole.height * (1 + SPREAD))), MAT)
    for number in np.argsort(-np.bincount(sheet.regions.ravel())[1:]) + 1:
        mask = sheet.regions == number
        top, left = (round(SPREAD * places.mean()) for places in np.nonzero(mask))
        mat.paste("black", (left + 1, top + 2), Image.fromarray(mask))  # its shadow
        mat.paste(whole, (left, top), Image.fromarray(mask))
    return mat
