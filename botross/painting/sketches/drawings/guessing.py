"""Reads a drawing in any colours as a landscape."""

from collections.abc import Sequence

import numpy as np

from botross.core.brushes import Brush, Labels
from botross.painting.sketches.blanks import BLANK, empty_landscape, spread
from botross.painting.sketches.completing import complete
from botross.painting.sketches.doodles import inks_of
from botross.painting.sketches.drawings.naming import is_sky, name_pieces
from botross.painting.sketches.drawings.pieces import Piece, cut_into_pieces
from botross.painting.sketches.drawings.pigments import Pigment
from botross.painting.sketches.masks import Mask, closed, components, grown, opened, rim, share, union, unit_of, widened

_BRUSH_COLOUR = 14
"""A pigment within this distance of a brush's colour is that brush, if most of the drawing is in brush colours."""
_FALLBACKS = {"sun": "cloud", "cloud": "sky", "snow": "grass", "sea": "lake", "river": "lake", "pine": "tree"}
_FALLBACKS |= {"leafy": "tree", "trunk": "tree", "woods": "tree", "waterfall": "lake"}
_SCENERY = ("sky", "mountain", "woods", "grass", "snow", "sea", "lake", "river", "path", "rock", "waterfall", "bush")


def guess_labels(pigments: Sequence[Pigment], shape: tuple[int, ...], brushes: Sequence[Brush]) -> Labels:
    """The scene that a drawing's pigments most likely show, `shape` being its (height, width)."""
    ids = {brush.name: brush.id for brush in brushes}
    known = _brush_pigments(pigments, brushes)
    pieces = _pieces(pigments) if pigments else {}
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


def _brush_pigments(pigments: Sequence[Pigment], brushes: Sequence[Brush]) -> dict[int, str]:
    """The brushes that pigments, by their positions, were meant to be. One or two may match by chance."""
    matches = {
        index: brush.name
        for index, pigment in enumerate(pigments)
        for brush in brushes
        if np.linalg.norm(pigment.colour - brush.rgb) < _BRUSH_COLOUR
    }
    areas = np.array([np.count_nonzero(pigment.mask) for pigment in pigments])
    return matches if len(matches) >= 3 and areas[list(matches)].sum() > 0.4 * areas.sum() else {}


def _pieces(pigments: Sequence[Pigment]) -> dict[Piece, int]:
    """Each piece with its pigment's position. Outlines around coloured areas are left out, as those say more."""
    marked = np.logical_or.reduce([pigment.mask for pigment in pigments])
    unit = unit_of(marked)
    pieces: dict[Piece, int] = {}
    lines = [index for index, pigment in enumerate(pigments) if pigment.is_thin]
    drawn_lines = union((pigments[index].mask for index in lines), marked)
    for index, pigment in enumerate(pigments):
        if index not in lines:
            others = marked & ~pigment.mask
            filled = closed(pigment.mask, 0.035 * unit, 0.035 * unit) & ~opened(others, 5, 5) & ~(drawn_lines & others)
            if share(opened(filled, 0.1 * unit, 0.1 * unit), filled) > 0.5:
                filled = opened(filled, 3, 3)
            colour = "pen" if len(pigments) == 1 else pigment.name
            pieces |= dict.fromkeys(_with_sky_apart(filled, colour, others), index)

    sky = union((piece.mask for piece in pieces if is_sky(piece)), marked)
    areas = [piece.mask for piece in pieces if not is_sky(piece) and share(piece.mask, piece.shape) > 0.6]
    outlined = grown(union(areas, marked), 0.02 * unit)
    inner = np.s_[20:-20, 20:-20]  # Without any remains of a table.
    for index in lines:
        pigment = pigments[index]
        own, colour = pigment.mask, pigment.name
        if share(outlined, own) > (0.3 if pigment.hue is None else 0.6):
            own, colour = own & ~outlined, "outline"
        elif share(own[inner], marked[inner]) > 0.8 or colour == "black":
            colour = "pen"
        pieces |= dict.fromkeys(cut_into_pieces(own, colour, marked & ~own), index)

    if sky.mean() > 0.2:  # Against a coloured sky, bare paper is a white thing.
        paper = opened(~closed(marked, 0.02 * unit, 0.02 * unit), 0.035 * unit, 0.035 * unit)
        white = cut_into_pieces(paper & (widened(sky, 0, 0.6 * unit) if areas else paper), "white", marked)
        pieces |= dict.fromkeys((piece for piece in white if _is_white_thing(piece, sky)), -1)
    return pieces


def _with_sky_apart(filled: Mask, colour: str, others: Mask) -> list[Piece]:
    """The sky is found first, so that its top is not taken for a line of ground."""
    unit = unit_of(filled)
    groups = components(widened(filled, 0.02 * unit, 0), 0.02 * filled.size)
    sky = [piece for group in groups if (group & filled).any() and is_sky(piece := Piece(group & filled, colour))]
    for piece in sky:
        filled = filled & ~piece.mask
    rest = cut_into_pieces(filled, colour, others)
    # Patches of the sky's colour that things have cut off from it are sky too.
    lowest = max((piece.box.bottom for piece in sky), default=0)
    patches = [piece for piece in rest if piece.level is None and piece.box.y < lowest]
    whole = [Piece(np.logical_or.reduce([piece.mask for piece in sky + patches]), colour)] if sky else []
    return whole + [piece for piece in rest if piece not in patches]


def _is_white_thing(piece: Piece, sky: Mask) -> bool:
    """Whether the sky was coloured up to this patch of paper. A gap under a strip of sky is not a thing."""
    return share(widened(sky, 6, 6), rim(piece.mask)) > 0.25 or (
        piece.level is not None and piece.box.bottom == len(sky) and piece.box.top > 0.4 * len(sky)
    )
