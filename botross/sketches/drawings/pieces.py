"""Cuts the marks of one pigment into pieces that each show one thing."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from botross.sketches.masks import (
    Box,
    Edge,
    Mask,
    below,
    box_of,
    closed,
    components,
    grown,
    hull,
    opened,
    share,
    solid,
    thickness,
    top_edge,
    union,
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

    @cached_property
    def profiles(self) -> NDArray[np.float64]:
        """The shape's width at five heights as a share of its box's: (2, 5), with and without the dips in its top."""
        top = top_edge(closed(self.mask, 0.02 * unit_of(self.mask), 0))
        widths = [shape[self.box.window()].mean(axis=1) for shape in (self.shape, self.shape & below(self.mask, top))]
        return np.array(widths)[:, np.linspace(0, self.box.height - 1, 30).astype(int)].reshape(2, 5, 6).mean(axis=2)

    @property
    def has_rays(self) -> bool:
        """Whether it is a round shape with several short lines around it."""
        body, *rays = components(grown(self.mask, 1.5))
        frame, disc = box_of(body), without_holes(body)
        is_round = 0.7 < frame.width / frame.height < 1.4 and disc[frame.window()].mean() > 0.4
        return bool(is_round) and sum(not (ray & disc).any() for ray in rays) >= 4


def cut_into_pieces(marks: Mask, colour: str, others: Mask) -> list[Piece]:
    """`others` are the marks of other pigments, which may hide parts of these."""
    unit = unit_of(marks)
    pieces: list[Piece] = []
    while len(pieces) < 4 and (level := _level_line(marks, others, 0.18 if pieces else 0.33)) is not None:
        band = _band_under(level, marks, others)
        pieces.append(Piece(marks & band, colour, level))
        rest = marks & ~band
        # What crosses a line, such as a trunk, keeps its ink there.
        rest &= widened(rest & ~widened(band, 0, 0.015 * unit), 0.02 * unit, 0.02 * unit)  # Crumbs of the line go.
        marks = rest | (marks & closed(widened(rest, 3, 0), 0, min(thickness(band), 0.1 * unit) + 0.03 * unit))
    reach = 0.012 * unit
    levels = [piece.level for piece in pieces if piece.level is not None]
    floor = union((below(marks, level - reach) & ~below(marks, level + reach) for level in levels), marks)
    for group in components(widened(marks, reach, reach), (0.05 * unit) ** 2, _MOST_PIECES):
        pieces += [Piece(part, colour) for part in _untangled(group & marks, floor) if part.any()]
    return pieces


def _level_line(marks: Mask, others: Mask, tolerance: float) -> Edge | None:
    """The most level path along the top of the marks from one side to the other, if it strays little from them."""
    unit, width = unit_of(marks), marks.shape[1]
    if marks.any(axis=0).mean() < 0.4 or box_of(marks).width < 0.7 * width:
        return None
    body = closed(closed(marks, 0.1 * unit, 0), 0, 0.015 * unit)
    tops = widened(body & ~np.roll(body, 1, axis=0), 0, 2)
    tops[: round(0.2 * len(tops))] = tops[round(0.97 * len(tops)) :] = False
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


def _untangled(lines: Mask, floor: Mask) -> list[Mask]:
    """Take outlines, with the walls or the trunk under each, off the ridge that they touch."""
    unit, box = unit_of(lines), box_of(lines)
    widest, gap = _WIDEST_THING * unit, 0.01 * unit
    if box.width < widest or share(lines, solid(lines)) > 0.6:
        return [lines]
    sealed = grown(lines, gap)
    # A large lopsided area is the gap between two things, and a plain peak that the ground closes is a mountain.
    faces = [face for face in _faces(sealed) if _is_symmetric(face) or box_of(face).width < widest / 2]
    taken = widened(union(faces, lines), 4 * gap, 0)
    faces += [f for f in _faces(sealed | floor) if _is_symmetric(f) and not _is_peak(f) and not (f & taken).any()]
    insides = union((face for face in faces if box_of(face).width < widest), lines)
    upright = widened(opened(widened(lines, 2, 0), 0, 0.05 * unit), 0, 2)
    parts = []
    for outline in components(grown(insides, gap + min(thickness(lines), 0.08 * unit))):
        if box_of(outline).width > 0.8 * box.width:
            return [lines]
        under = np.logical_or.accumulate(outline) & upright & lines
        parts += [lines & part for part in components(widened((outline & lines) | under, 3, 0.03 * unit), limit=1)]
        lines = lines & ~union(parts, lines)
    hidden = closed(widened(lines, 0, 0.05 * unit), widest, 0) & widened(union(parts, lines), 9, 9)
    rest = components(
        widened(lines, 0.012 * unit, 0.012 * unit) | without_holes(hidden), (0.06 * unit) ** 2, _MOST_PIECES
    )
    return parts + [group & lines for group in rest]


def _faces(lines: Mask) -> list[Mask]:
    """The areas that the lines enclose."""
    return components(without_holes(lines) & ~lines, (0.012 * unit_of(lines)) ** 2, _MOST_PIECES)


def _is_symmetric(face: Mask) -> bool:
    part = face[box_of(face).window()]
    return share(part[:, ::-1], part) > 0.7


def _is_peak(face: Mask) -> bool:
    widths = face[box_of(face).window()].sum(axis=1)
    return share(face, hull(face)) > 0.88 and bool(widths[len(widths) // 2] < 0.7 * widths.max())
