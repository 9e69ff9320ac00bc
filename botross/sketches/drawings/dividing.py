"""Divides a whole drawing into pieces: its coloured areas, then its lines, then any paper that was left white."""

from collections.abc import Sequence

import numpy as np

from botross.sketches.drawings.naming import is_sky
from botross.sketches.drawings.pieces import Piece, cut_into_pieces
from botross.sketches.drawings.pigments import Pigment
from botross.sketches.masks import Mask, closed, components, grown, opened, rim, share, union, unit_of, widened


def divide(pigments: Sequence[Pigment]) -> dict[Piece, int | None]:
    """Each piece with its pigment's position, or None for paper."""
    if not pigments:
        return {}
    marked = union((pigment.mask for pigment in pigments), pigments[0].mask)
    thin = [index for index, pigment in enumerate(pigments) if pigment.is_thin]
    lines = union((pigments[index].mask for index in thin), marked)
    pieces: dict[Piece, int | None] = {}
    for index, pigment in enumerate(pigments):
        if index not in thin:
            colour, others = "pen" if len(pigments) == 1 else pigment.name, marked & ~pigment.mask
            pieces |= dict.fromkeys(_with_sky_apart(_filled(pigment.mask, others, lines), colour, others), index)

    sky = union((piece.mask for piece in pieces if is_sky(piece)), marked)
    areas = union(
        (piece.mask for piece in pieces if not is_sky(piece) and share(piece.mask, piece.shape) > 0.6), marked
    )
    for index in thin:
        pieces |= dict.fromkeys(_line_pieces(pigments[index], areas, marked), index)
    return pieces | dict.fromkeys(_white_pieces(sky, marked))


def _filled(mask: Mask, others: Mask, lines: Mask) -> Mask:
    """A pigment without the gaps between its strokes. Other pigments' areas and lines still divide it."""
    unit = unit_of(mask)
    filled = closed(mask, 0.035 * unit, 0.035 * unit) & ~opened(others, 5, 5) & ~(lines & others)
    is_broad = share(opened(filled, 0.1 * unit, 0.1 * unit), filled) > 0.5
    return opened(filled, 3, 3) if is_broad else filled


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


def _line_pieces(pigment: Pigment, areas: Mask, marked: Mask) -> list[Piece]:
    """Outlines around coloured areas are left out, because the areas say more."""
    own, colour = pigment.mask, pigment.name
    outlines = grown(areas, 0.02 * unit_of(areas))
    inner = np.s_[20:-20, 20:-20]  # The border may hold the remains of a table.
    if share(outlines, own) > (0.3 if pigment.hue is None else 0.6):
        own, colour = own & ~outlines, "outline"
    elif share(own[inner], marked[inner]) > 0.8 or colour == "black":
        colour = "pen"
    return cut_into_pieces(own, colour, marked & ~own)


def _white_pieces(sky: Mask, marked: Mask) -> list[Piece]:
    """Against a coloured sky, bare paper is a cloud, a peak or snow. A gap under a strip of sky is nothing."""
    if sky.mean() < 0.2:
        return []
    unit, height, near_sky = unit_of(sky), len(sky), widened(sky, 6, 6)
    paper = opened(~closed(marked, 0.02 * unit, 0.02 * unit), 0.035 * unit, 0.035 * unit)

    def is_thing(piece: Piece) -> bool:
        is_ground = piece.level is not None and piece.box.bottom == height and piece.box.top > 0.4 * height
        return is_ground or share(near_sky, rim(piece.mask)) > 0.25

    return [piece for piece in cut_into_pieces(paper, "white", marked) if is_thing(piece)]
