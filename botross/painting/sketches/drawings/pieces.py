"""Cuts the marks of one pigment into pieces that each show one thing."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from botross.painting.sketches.masks import (
    Box,
    Edge,
    Mask,
    below,
    box_of,
    closed,
    components,
    grown,
    opened,
    rim,
    share,
    solid,
    thickness,
    top_edge,
    unit_of,
    widened,
    without_holes,
)

_MOST_PIECES = 40
_WIDEST_THING = 0.36
"""As a share of the canvas's unit. Wider lines may be several things that touch."""


@dataclass(frozen=True, eq=False)
class Piece:
    mask: Mask
    colour: str
    level: Edge | None = None
    """The top of a line or a band that runs across the picture."""

    @cached_property
    def box(self) -> Box:
        return box_of(self.mask)

    @cached_property
    def shape(self) -> Mask:
        return solid(self.mask) & below(self.mask, top_edge(closed(self.mask, 0.02 * unit_of(self.mask), 0)))

    @property
    def has_rays(self) -> bool:
        """Whether it is a round shape with several short lines around it."""
        body, *rays = components(grown(self.mask, 1.5))
        frame, disc = box_of(body), without_holes(body)
        is_round = 0.7 < frame.width / frame.height < 1.4 and disc[frame.window()].mean() > 0.4
        return is_round and sum(not (ray & disc).any() for ray in rays) >= 4


def cut_into_pieces(marks: Mask, colour: str, others: Mask) -> list[Piece]:
    """`others` are the marks of other pigments, which may hide parts of these."""
    unit, pieces = unit_of(marks), []
    while len(pieces) < 4 and (level := _level_line(marks, others, 0.18 if pieces else 0.33)) is not None:
        band = _band_under(level, marks, others)
        pieces.append(Piece(marks & band, colour, level))
        rest = marks & ~band
        # What crosses a line, such as a trunk, keeps its ink there.
        rest &= widened(rest & ~widened(band, 0, 0.015 * unit), 0.02 * unit, 0.02 * unit)  # Crumbs of the line go.
        marks = rest | (marks & closed(widened(rest, 3, 0), 0, min(thickness(band), 0.1 * unit) + 0.03 * unit))
    reach = 0.012 * unit
    for group in components(widened(marks, reach, reach), (0.05 * unit) ** 2, _MOST_PIECES):
        pieces += [Piece(part, colour) for part in _untangled(group & marks) if part.any()]
    return pieces


def _level_line(marks: Mask, others: Mask, tolerance: float) -> Edge | None:
    """The most level path along the top of the marks from one side to the other, if it strays little from them."""
    unit, width = unit_of(marks), marks.shape[1]
    if marks.any(axis=0).mean() < 0.4 or box_of(marks).width < 0.7 * width:
        return None
    body = closed(closed(marks, 0.1 * unit, 0), 0, 0.015 * unit)
    tops = widened(body & ~np.roll(body, 1, axis=0), 0, 2)
    tops[: round(0.2 * len(tops))] = False
    cost = np.where(tops, 0, np.where(body | others, 0.45, 1))[:, ::4].T
    totals = [cost[0]]
    climbs = np.arange(-3, 4)
    effort = 0.08 * climbs**2
    for column in cost[1:]:
        neighbours = np.lib.stride_tricks.sliding_window_view(np.pad(totals[-1], 3, constant_values=np.inf), 7)
        totals.append(column + (neighbours + effort).min(axis=1))
    path = [int(totals[-1].argmin())]
    for total in totals[-2::-1]:
        rows = (path[-1] + climbs).clip(0, len(total) - 1)
        path.append(int(rows[(total[rows] + effort).argmin()]))
    level = np.interp(np.arange(width), 4 * np.arange(len(path)), path[::-1])
    followed = tops[level.astype(int), np.arange(width)].mean()
    return level if totals[-1].min() < tolerance * len(path) and followed > 0.45 else None


def _band_under(level: Edge, marks: Mask, others: Mask) -> Mask:
    """The line that starts at `level`, or everything under it if that is coloured in."""
    unit = unit_of(marks)
    under = below(marks, level + 2)
    body = closed(closed(marks, 0.1 * unit, 0), 0, 0.015 * unit)
    depths = np.logical_and.accumulate(body | ~under).sum(axis=0) - level
    depth = np.percentile(depths, 60)
    start = below(marks, level - 3)
    is_filled = depth > 0.12 * unit or (share(marks, under & ~others) > 0.7 and share(marks, under) > 0.2)
    return start if is_filled else start & ~below(marks, level + depth + 2)


def _untangled(lines: Mask) -> list[Mask]:
    """Take closed or nearly closed outlines, with the walls or the trunk under each, off the ridge that they touch."""
    unit, box = unit_of(lines), box_of(lines)
    if box.width < _WIDEST_THING * unit or share(lines, solid(lines)) > 0.6:
        return [lines]
    sealed, widest = grown(lines, 0.008 * unit), _WIDEST_THING * unit
    insides = [
        without_holes(sealed),
        *(closed(sealed, gap, 0) & closed(sealed, 0, gap) for gap in (widest / 2, widest)),
    ]
    faces = [face for inside in insides for face in components(inside & ~sealed, (0.015 * unit) ** 2, _MOST_PIECES)]
    small = [face for face in faces if box_of(face).width < widest and share(sealed, rim(face)) > 0.85]
    if not small:
        return [lines]
    pen, parts = thickness(lines), []
    upright = widened(opened(widened(lines, 2, 0), 0, 0.05 * unit), 0, 2)
    for outline in components(grown(np.logical_or.reduce(small), 0.008 * unit + min(pen, 0.08 * unit))):
        frame = box_of(outline)
        if frame.width > 0.8 * box.width:
            return [lines]
        under = np.logical_or.accumulate(outline) & upright & lines
        parts.append(lines & components(widened((outline & lines) | under, 2, 2), limit=1)[0])
        lines = lines & ~parts[-1]
    hidden = closed(widened(lines, 0, 0.05 * unit), _WIDEST_THING * unit, 0) & widened(
        np.logical_or.reduce(parts), 9, 9
    )
    rest = components(widened(lines, 3, 3) | without_holes(hidden), (0.06 * unit) ** 2, _MOST_PIECES)
    return parts + [group & lines for group in rest]
