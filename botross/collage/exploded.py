"""Pictures of how one painting is cut."""

import cv2
import numpy as np
from PIL import Image

from botross.collage.options import DEFAULTS, Cut, PieceSize, Size
from botross.collage.pasting import PAPER
from botross.collage.regions import outlines
from botross.collage.result import Collage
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


def show_used(collage: Collage, name: str) -> Image.Image:
    """The source of this name, dimmed except for the parts that show in the collage."""
    pieces = {index: piece for index, piece in enumerate(collage.pieces) if piece.source.picture.name == name}
    pixels = next(iter(pieces.values())).source.pixels
    size, used = (pixels.shape[1], pixels.shape[0]), np.zeros(pixels.shape[:2], np.uint8)
    for index, piece in pieces.items():
        visible = (collage.piece_map == index).view(np.uint8)
        used |= cv2.warpAffine(visible, piece.transform(collage.image.size, size), size, flags=cv2.INTER_NEAREST) > 0
    shown = np.where(used[..., None], pixels, pixels // 2)
    shown[outlines(used)] = PAPER
    return Image.fromarray(shown)
