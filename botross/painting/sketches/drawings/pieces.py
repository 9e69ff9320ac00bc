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
    share,
    solid,
    thickness,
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
        return solid(self.mask)


def cut_into_pieces(marks: Mask, colour: str, others: Mask) -> list[Piece]:
    """`others` are the marks of other pigments, which may hide parts of these."""
    unit, pieces = unit_of(marks), []
    while len(pieces) < 4 and (level := _level_line(marks, others)) is not None:
        band = _band_under(level, marks)
        pieces.append(Piece(marks & band, colour, level))
        rest = marks & ~band
        # What crosses a line, such as a trunk, keeps its ink there.
        marks = rest | (marks & closed(widened(rest, 1, 0), 0, min(thickness(band), 0.1 * unit) + 4))
        marks &= widened(opened(widened(marks, 1, 0), 0, 0.02 * unit) | ~widened(band, 0, 0.02 * unit), 1, 0)
    reach = 0.012 * unit
    for group in components(widened(marks, reach, reach), (0.05 * unit) ** 2, _MOST_PIECES):
        pieces += [Piece(part, colour) for part in _untangled(group & marks) if part.any()]
    return pieces


def _level_line(marks: Mask, others: Mask) -> Edge | None:
    """The most level path along the top of the marks from one side to the other, if it mostly lies on them."""
    unit, width = unit_of(marks), marks.shape[1]
    if (marks.any(axis=0)).mean() < 0.45:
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
    return level if totals[-1].min() < 0.33 * len(path) and followed > 0.45 else None


def _band_under(level: Edge, marks: Mask) -> Mask:
    """The line that starts at `level`, or everything under it if that is coloured in."""
    unit = unit_of(marks)
    under = below(marks, level + 2)
    body = closed(closed(marks, 0.1 * unit, 0), 0, 0.015 * unit)
    depths = np.logical_and.accumulate(body | ~under).sum(axis=0) - level
    depth = np.percentile(depths, 60)
    start = below(marks, level - 3)
    return start if depth > 0.12 * unit else start & ~below(marks, level + depth + 2)


def _untangled(lines: Mask) -> list[Mask]:
    """Take closed outlines, with the walls or the trunk under each, off the ridge that they touch."""
    unit, box = unit_of(lines), box_of(lines)
    if box.width < _WIDEST_THING * unit or share(lines, solid(lines)) > 0.6:
        return [lines]
    sealed = grown(lines, 0.008 * unit)
    faces = components(without_holes(sealed) & ~sealed, (0.015 * unit) ** 2, _MOST_PIECES)
    small = [face for face in faces if box_of(face).width < _WIDEST_THING * unit]
    if not small:
        return [lines]
    pen, parts = thickness(opened(lines, 2, 2) | lines), []
    upright = widened(opened(widened(lines, 2, 0), 0, 0.05 * unit), 0, 2)
    for outline in components(grown(np.logical_or.reduce(small), 0.008 * unit + min(pen, 0.08 * unit))):
        frame = box_of(outline)
        if frame.width > 0.8 * box.width:
            return [lines]
        under = np.logical_or.accumulate(outline) & upright & lines
        parts.append(lines & components(widened((outline & lines) | under, 2, 2), limit=1)[0])
        lines = lines & ~parts[-1]
    hidden = closed(widened(lines, 0, 0.05 * unit), _WIDEST_THING * unit, 0) & widened(np.logical_or.reduce(parts), 9, 9)
    rest = components(widened(lines, 3, 3) | without_holes(hidden), (0.06 * unit) ** 2, _MOST_PIECES)
    return parts + [group & lines for group in rest]
