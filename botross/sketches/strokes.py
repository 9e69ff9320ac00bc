"""Completes the strokes of a sketch pad, whose order and width are known."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from botross.core.brushes import Brush, Labels
from botross.sketches.blanks import is_empty_landscape, paints_landscapes
from botross.sketches.completing import complete
from botross.sketches.ink import Ink
from botross.sketches.masks import Mask, closed, line, union, unit_of


class Stroke(NamedTuple):
    """A brush's id, and the width and the (x, y) points of its line in the sketch's pixels. One point is a dab."""

    brush: int
    width: float
    points: Sequence[tuple[float, float]]


def complete_strokes(base: Labels, strokes: Sequence[Stroke], brushes: Sequence[Brush]) -> Labels:
    """`base` with the things that the strokes stand for.

    Pass every stroke since `base` each time, because later strokes change what earlier ones mean. The sky brush
    erases what is there by then. A painter of something other than landscapes gets its strokes as they were drawn.
    """
    labels = base.copy()
    if not paints_landscapes(brushes):
        for stroke in strokes:
            labels[line(base, stroke.points, stroke.width)] = stroke.brush
        return labels

    sky = next(brush.id for brush in brushes if brush.name == "sky")
    pending: list[Stroke] = []
    for erases, run in groupby(strokes, lambda stroke: stroke.brush == sky):
        if not erases:
            pending += run
            continue
        gap = 0.03 * unit_of(base)
        erased, shown = closed(_covered(base, list(run)), gap, gap), _completed(labels, pending, brushes)
        if (shown[erased] != sky).any():
            labels, pending = np.where(erased, np.uint8(sky), shown), []
    return _completed(labels, pending, brushes)


def _completed(base: Labels, strokes: Sequence[Stroke], brushes: Sequence[Brush]) -> Labels:
    inks = []
    for brush in brushes:
        if own := [(turn, stroke) for turn, stroke in enumerate(strokes, 1) if stroke.brush == brush.id]:
            turns = np.zeros(base.shape, np.uint16)
            for turn, stroke in own:
                turns[line(base, stroke.points, stroke.width)] = turn
            core = _covered(base, [stroke._replace(width=min(stroke.width, 3)) for _, stroke in own])
            inks += Ink(brush.name, turns > 0, core, turns).things()
    return complete(inks, None if is_empty_landscape(base, brushes) else base, brushes) if inks else base


def _covered(canvas: Labels, strokes: Sequence[Stroke]) -> Mask:
    return union((line(canvas, stroke.points, stroke.width) for stroke in strokes), canvas)
