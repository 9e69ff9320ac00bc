"""Reads a drawing in any colours as a landscape."""

from collections.abc import Sequence

import numpy as np

from botross.core.brushes import Brush, Labels
from botross.sketches.blanks import BLANK, empty_landscape, spread
from botross.sketches.completing import complete
from botross.sketches.doodles import inks_of
from botross.sketches.drawings.dividing import divide
from botross.sketches.drawings.naming import name_pieces
from botross.sketches.drawings.pigments import Pigment
from botross.sketches.masks import Mask, widened

_BRUSH_COLOUR = 14
"""A pigment within this distance of a brush's colour is that brush, if most of the drawing is in brush colours."""
_FALLBACKS = {"sun": "cloud", "cloud": "sky", "snow": "grass", "sea": "lake", "river": "lake", "pine": "tree"}
_FALLBACKS |= {"leafy": "tree", "trunk": "tree", "woods": "tree", "waterfall": "lake"}
"""What a painter that lacks a brush gets instead."""
_SCENERY = ("sky", "mountain", "woods", "grass", "snow", "sea", "lake", "river", "path", "rock", "waterfall", "bush")


def guess_labels(pigments: Sequence[Pigment], shape: tuple[int, ...], brushes: Sequence[Brush]) -> Labels:
    """The scene that a drawing's pigments most likely show, `shape` being its (height, width)."""
    ids = {brush.name: brush.id for brush in brushes}
    known = _brush_pigments(pigments, brushes)
    pieces = divide(pigments)
    drawn: dict[str, Mask] = {}
    for piece, guess in name_pieces(list(pieces)).items():
        name = known.get(pieces[piece], guess)
        name = name if name in ids else _FALLBACKS.get(name, "")
        if name in ids:
            drawn[name] = drawn.get(name, False) | piece.mask

    marks = np.full(shape, BLANK, np.uint8)
    for name, mask in drawn.items():
        marks[mask] = ids[name]
    land = np.isin(marks, [ids[name] for name in _SCENERY if name in ids])
    base = None
    if "sky" in drawn and drawn["sky"][-1].mean() < 0.5 and widened(marks != BLANK, 3, 3).mean() > 0.95:
        # Where everything is coloured in, the land keeps its drawn shapes.
        base = spread(marks, land)
        drawn = {name: mask for name, mask in drawn.items() if name not in _SCENERY}
    drawn.pop("sky", None)
    if not drawn:
        return empty_landscape(shape[::-1], brushes) if base is None else base
    return complete(inks_of(drawn), base, brushes)


def _brush_pigments(pigments: Sequence[Pigment], brushes: Sequence[Brush]) -> dict[int | None, str]:
    """The brushes that pigments, by their positions, were meant to be. One or two may match by chance."""
    matches: dict[int | None, str] = {
        index: brush.name
        for index, pigment in enumerate(pigments)
        for brush in brushes
        if np.linalg.norm(pigment.colour - brush.rgb) < _BRUSH_COLOUR
    }
    areas = [np.count_nonzero(pigment.mask) for pigment in pigments]
    matched = sum(area for index, area in enumerate(areas) if index in matches)
    return matches if len(matches) >= 3 and matched > 0.4 * sum(areas) else {}
