"""Names the pieces of a drawing: the sky and the ground first, then each thing and the parts that belong to it."""

from collections.abc import Sequence
from itertools import permutations

import numpy as np

from botross.sketches.drawings.looks import UNCOLOURED, is_roof_of, likeliest
from botross.sketches.drawings.pieces import Piece
from botross.sketches.masks import hull, share, unit_of, widened

_HOLDERS = ("cabin", "leafy", "pine", "sun", "lake")
"""Whatever is drawn inside one of these, such as a window, an apple or a face, is part of it."""


def name_pieces(pieces: Sequence[Piece]) -> dict[Piece, str]:
    """A brush's name for each piece that shows something."""
    names = {piece: "sky" for piece in pieces if is_sky(piece)}
    levels = _without_edgings([piece for piece in pieces if piece.level is not None and piece not in names])
    names |= {piece: _name_level(piece, levels) for piece in levels}
    grounds = [_height(piece) for piece in levels if names[piece] != "mountain"]
    horizon = min(grounds, default=None)

    things = [piece for piece in pieces if piece not in names and piece.level is None]
    for roof, walls in permutations(things, 2):
        if is_roof_of(roof, walls):
            names[roof] = names[walls] = "cabin"
    for piece in sorted(things, key=lambda piece: (piece.colour == "outline", -piece.box.width * piece.box.height)):
        implied = (part for other, name in names.items() if (part := _part_of(other, name, piece)))
        if piece not in names and (name := next(implied, None) or likeliest(piece, horizon, things)):
            names[piece] = name
    # Ripples and darker patches in a sea are the sea.
    return {piece: "sea" if name == "lake" and "sea" in names.values() else name for piece, name in names.items()}


def is_sky(piece: Piece) -> bool:
    """A wide area at the top, or a band of blue above the middle."""
    height, width = piece.mask.shape
    is_wide = piece.box.width > 0.55 * width and share(piece.mask, piece.shape) > 0.3
    at_top = bool(piece.mask[: round(0.06 * height) + 1].any(axis=0).mean() > 0.4)
    return is_wide and (at_top or (piece.colour == "blue" and piece.box.bottom < 0.4 * height))


def _height(piece: Piece) -> float:
    return float(np.median(np.asarray(piece.level)))


def _without_edgings(levels: Sequence[Piece]) -> list[Piece]:
    """The level pieces from top to bottom, but for pen lines along the edge of a coloured band."""
    bands = [piece for piece in levels if piece.colour not in UNCOLOURED]
    lines = [piece for piece in levels if all(abs(_height(piece) - _height(band)) > 20 for band in bands)]
    return sorted(bands + lines, key=_height)


def _name_level(piece: Piece, levels: Sequence[Piece]) -> str:
    is_first, is_last = piece is levels[0], piece is levels[-1]
    if piece.colour == "blue":
        return "lake" if any(other.colour == "green" for other in levels) else "sea"
    if piece.colour == "green":
        return "grass"
    if is_first and not is_last and np.ptp(np.asarray(piece.level)) > 0.08 * len(piece.mask):
        return "mountain"
    if piece.colour in ("yellow", "orange") and any(other.colour == "blue" for other in levels):
        return "path"
    if piece.colour == "white":
        return "snow"
    # Three or more lines of one pen are waves.
    return "sea" if sum(other.colour == piece.colour == "pen" for other in levels) >= 3 else "grass"


def _part_of(whole: Piece, name: str, piece: Piece) -> str | None:
    """The brush for a piece that belongs to a larger one which already has a name."""
    box, outer, unit = piece.box, whole.box, unit_of(piece.mask)
    if name in ("leafy", "pine") and box.width < 0.6 * outer.width and abs(box.x - outer.x) < 0.25 * outer.width:
        hangs_below = box.top - 0.05 * unit < outer.bottom < box.bottom + 0.03 * unit and box.width < 1.6 * box.height
        if hangs_below and piece.colour != "blue":
            return "trunk"
    if name == "mountain" and piece.colour in ("white", whole.colour) and piece.colour not in ("pen", "green"):
        goes_on = box.left < outer.right + 0.2 * unit and outer.left < box.right + 0.2 * unit
        if goes_on and outer.top - 0.1 * unit < box.y and box.bottom < outer.bottom + 0.02 * unit:
            is_cap = share(widened(hull(whole.mask), 3, 0.1 * unit), piece.mask) > 0.9
            return "mountain" if is_cap or (piece.colour != "white" and box.bottom > outer.y) else None
    if name in _HOLDERS and piece.colour == "outline" and share(piece.shape, whole.mask) > 0.6:
        return name if box.width < 2.5 * outer.width else None
    return name if name in _HOLDERS and share(widened(whole.shape, 2, 2), piece.mask) > 0.85 else None
