"""Matches a piece of a drawing to the ways in which people draw things, by its colour, place and shape."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from botross.sketches.drawings.pieces import Piece
from botross.sketches.masks import unit_of

Place = Literal["air", "horizon", "standing", "lying", "raised"]

# The width of a shape at five heights, from top to bottom, as a share of its box's width.
_OVAL = (0.6, 0.9, 1, 0.9, 0.6)
_PEAK = (0.12, 0.32, 0.52, 0.72, 0.9)
_RANGE = (0.3, 0.55, 0.72, 0.85, 0.95)
_HOUSE = (0.25, 0.7, 0.92, 0.86, 0.86)
_LOLLIPOP = (0.68, 0.95, 0.72, 0.25, 0.25)
_BLOCK = (0.9, 0.92, 0.92, 0.92, 0.9)
_WINDING = (0.2, 0.3, 0.4, 0.45, 0.55)


class Look(NamedTuple):
    """One way in which people draw a thing."""

    brush: str
    colours: str
    """The usual ones, then after a semicolon the ones that are possible."""
    place: Place
    profiles: Sequence[Sequence[float]]
    aspect: tuple[float, float]
    """The range of width over height."""
    size: tuple[float, float]
    """The range of its longer side, as a share of the canvas's unit."""
    rarity: float = 0
    """A handicap against the other looks. An unlikely colour costs about 1."""


_LOOKS = (
    Look("sun", "yellow orange; red white", "air", [_OVAL], (0.75, 1.35), (0.06, 0.4)),
    Look("sun", "yellow orange;", "air", [_OVAL, _BLOCK, _RANGE, _RANGE[::-1]], (0.5, 2.2), (0.06, 0.45), 0.6),
    Look("cloud", "white grey blue pink; black purple", "air", [_OVAL, _RANGE], (1.45, 6), (0.08, 0.7)),
    Look("mountain", "grey brown purple black white; blue green", "horizon", [_PEAK, _RANGE], (0.9, 8), (0.3, 2)),
    Look("mountain", "grey purple; brown black", "horizon", [_PEAK, _RANGE, _WINDING], (0.4, 8), (0.1, 2), 0.9),
    Look("pine", "green;", "standing", [_PEAK, (0.2, 0.45, 0.7, 0.85, 0.5)], (0.25, 0.85), (0.1, 1)),
    Look("leafy", "green;", "standing", [_LOLLIPOP, (0.6, 0.9, 0.65, 0.4, 0.6)], (0.3, 0.95), (0.15, 1)),
    Look("leafy", "green; orange red pink", "raised", [_OVAL], (0.6, 1.7), (0.1, 0.6), 0.1),
    Look("trunk", "brown; black grey orange", "standing", [_BLOCK, _RANGE], (0.02, 0.5), (0.05, 0.8), 0.1),
    Look("cabin", "red brown orange; yellow pink purple grey blue", "standing", [_HOUSE], (0.7, 1.7), (0.12, 0.45)),
    Look("cabin", "red; brown orange yellow", "standing", [_BLOCK, _RANGE], (0.6, 2.2), (0.1, 0.35), 0.5),
    Look("cabin", "red; brown orange", "standing", [_PEAK], (1.5, 3.5), (0.1, 0.33), 0.5),  # A roof.
    Look("lake", "blue;", "lying", [_OVAL], (1.5, 9), (0.15, 1.5)),
    Look("lake", "blue;", "lying", [_BLOCK, _RANGE, _RANGE[::-1]], (1.8, 20), (0.15, 1.5), 0.4),
    Look("river", "blue;", "lying", [_WINDING, _PEAK], (0.3, 4), (0.2, 1.5), 0.5),
    Look("path", "brown yellow orange grey;", "lying", [_WINDING, _PEAK], (0.3, 3), (0.2, 1), 0.5),
    Look("rock", "grey; brown black", "lying", [_OVAL, _RANGE], (0.9, 2.5), (0.04, 0.25), 0.3),
    Look("bush", "green;", "lying", [_OVAL, _RANGE], (0.7, 3), (0.03, 0.25), 0.3),
    Look("bush", "pink red yellow purple; orange", "lying", [_OVAL], (0.6, 1.6), (0.03, 0.09), 0.3),  # Flowers.
    Look("grass", "green;", "lying", [_BLOCK, _RANGE, _OVAL], (2, 30), (0.25, 2), 0.4),
    Look("grass", "green;", "horizon", [_RANGE], (2.5, 30), (0.4, 2), 0.3),
    Look("waterfall", "blue;", "standing", [_BLOCK], (0.1, 0.7), (0.15, 0.7), 0.6),
)
UNCOLOURED = ("pen", "outline")
"""What stands for a colour in a piece whose colour says nothing. An outline is what is left of lines around fills."""
_KNOWN_BY_SHAPE = ("sun", "cloud", "mountain", "pine", "leafy", "cabin", "lake")


def likeliest(piece: Piece, horizon: float | None, pieces: Sequence[Piece]) -> str | None:
    """The look that the piece departs from least, or None for a stray mark."""
    box, unit = piece.box, unit_of(piece.mask)
    height, width = piece.mask.shape
    if box.height > 0.85 * height and (box.right < 0.1 * width or box.left > 0.9 * width):
        return None  # A strip of table beside the paper.
    if box.y < 0.4 * height and box.width < 0.5 * unit and piece.has_rays:
        return "sun"
    if piece.colour == "pen" and box.width > 0.58 * unit and box.top < (horizon or 0) - 0.2 * unit < box.bottom:
        return "mountain"  # A ridge, perhaps with things that could not be taken off it.
    stems = [other.box for other in pieces if other.box.width < 0.6 * box.width and other is not piece]
    on_stem = any(
        abs(stem.x - box.x) < 0.3 * box.width and stem.top - 0.04 * unit < box.bottom < stem.bottom for stem in stems
    )

    def departure(look: Look) -> float:
        usual, _, possible = look.colours.partition(";")
        colour = 0 if piece.colour in usual.split() else 0.5 if piece.colour in possible.split() else 1.3
        if piece.colour in UNCOLOURED:
            colour = 0 if look.brush in _KNOWN_BY_SHAPE else 1
        proportions = _outside(box.width / box.height, look.aspect) + _outside(max(box[2:]) / unit, look.size)
        place = _misplacement(piece, look.place, horizon)
        if on_stem and look.brush != "pine":
            place = 0 if look.place == "raised" else place + 0.06
        if _HOUSE in look.profiles:  # Walls are upright, where a mountain widens and a crown narrows.
            *_, middle, lower, lowest = piece.profiles[0]
            place += max(lowest - middle - 0.08, lower - lowest - 0.1, 0) / 2
        return look.rarity + colour + 2.5 * proportions + 6 * _misfit(piece, look.profiles) + 10 * place

    best = min(_LOOKS, key=departure)
    is_slight = max(box[2:]) < 0.12 * unit or piece.colour == "outline"
    # Scraps of colouring are easily taken for small things or winding ones, so those must match well.
    limit = 1.3 if is_slight else 2 if best.brush in ("river", "path") else 3.6
    return best.brush if departure(best) <= limit else None


def is_roof_of(roof: Piece, walls: Piece) -> bool:
    top, body, unit = roof.box, walls.box, unit_of(roof.mask)
    sits = abs(top.bottom - body.top) < 0.06 * unit and abs(top.x - body.x) < 0.2 * body.width
    fits = 0.85 < top.width / body.width < 1.6 and 0.07 * unit < body.width < 0.55 * unit
    if not (sits and fits) or "green" in (roof.colour, walls.colour):
        return False
    return _misfit(roof, [_PEAK, _RANGE]) < 0.18 and _misfit(walls, [_BLOCK]) < 0.22


def _outside(value: float, limits: tuple[float, float]) -> float:
    """How far a value is outside a range, as the logarithm of a ratio."""
    return abs(float(np.log(value / np.clip(value, *limits))))


def _misfit(piece: Piece, profiles: Sequence[Sequence[float]]) -> float:
    return float(abs(piece.profiles[:, None] - np.array(profiles)).mean(axis=2).min())


def _misplacement(piece: Piece, place: Place, horizon: float | None) -> float:
    """How far the piece would have to move to be in that place, as a share of the picture's height."""
    height = len(piece.mask)
    top, bottom = piece.box.top / height, piece.box.bottom / height
    # Without a line of ground, the horizon may be anywhere in a range.
    highest, lowest = (0.5, 0.85) if horizon is None else (horizon / height,) * 2
    excesses = {
        "air": [bottom - lowest + 0.15, top - 0.35],
        "horizon": [top - lowest + 0.1, highest - 0.25 - bottom, (bottom - lowest - 0.08) / 2],
        "standing": [min(highest, 0.7) - 0.08 - bottom],
        "raised": [top - lowest + 0.1, 0.4 - bottom, 0.05],
        "lying": [highest + 0.06 - top if horizon and piece.colour == "pen" else min(highest, 0.7) - 0.05 - top],
    }
    return min(max(0, *excesses[place]), 0.3)
