"""Completes a picture of strokes on blank paper, in which their order and width are no longer known."""

from collections.abc import Sequence

import cv2
import numpy as np

from botross.core.brushes import Brush, Labels
from botross.sketches.blanks import BLANK, fill_blanks
from botross.sketches.completing import complete
from botross.sketches.ink import Ink
from botross.sketches.masks import Mask, components, depth_in, grown, rim, share, thickness, unit_of

WORKING_SIDE = 512
_FATTEST_PEN, _FATTEST_THING = 0.13, 0.33
"""As shares of the canvas's unit: the thickest line, and the thickest blot that fat lines run together into."""
_ALWAYS_THIN = ("sky", "cloud", "trunk", "fence", "river", "path", "waterfall")


def complete_doodle(marks: Labels, brushes: Sequence[Brush]) -> Labels:
    """A label map with `BLANK` paper as a whole scene. Filled shapes with no lines among them stay as they are.

    A canvas that is sky down to the bottom counts as paper too, unless some land on it is filled in.
    """
    is_sky = marks == next(brush.id for brush in brushes if brush.name == "sky")
    on_sky = BLANK not in marks
    if on_sky and min(is_sky.mean(), is_sky[-1].mean()) < 0.5:
        return marks
    drawn = _masks(marks, brushes)
    sky = drawn.pop("sky", None)
    if drawn:
        inked = np.logical_or.reduce(list(drawn.values()))
        has_lines = _has_lines(drawn, ~inked if sky is None or on_sky else ~inked & ~sky)
        has_areas = inked[-1].mean() > 0.5 or max(map(thickness, drawn.values())) > _FATTEST_THING * unit_of(inked)
        if (has_lines and not has_areas) if on_sky else (has_lines or not has_areas):
            return complete(inks_of(drawn), None, brushes)
    return fill_blanks(marks, brushes)


def inks_of(drawn: dict[str, Mask]) -> list[Ink]:
    """The ink of each thing, given all that was drawn with each brush."""
    inked = np.logical_or.reduce(list(drawn.values()))
    return [thing for name, mask in drawn.items() for thing in Ink(name, mask, _core(mask)).things(inked & ~mask)]


def _masks(marks: Labels, brushes: Sequence[Brush]) -> dict[str, Mask]:
    """The ink of each brush that was used, shrunk to `WORKING_SIDE` without losing thin lines."""
    scale = min(WORKING_SIDE / max(marks.shape), 1)
    size = [max(round(side * scale), 1) for side in marks.shape[::-1]]
    masks = {brush.name: (marks == brush.id).astype(np.float32) for brush in brushes if brush.id in marks}
    return {name: cv2.resize(mask, size, interpolation=cv2.INTER_AREA) > 0.2 for name, mask in masks.items()}


def _has_lines(drawn: dict[str, Mask], paper: Mask) -> bool:
    """Whether some brush that stands for an area was drawn as a long line with paper on both sides."""
    unit = unit_of(paper)
    for name, mask in drawn.items():
        for part in [] if name in _ALWAYS_THIN else components(mask, 0.001 * mask.size, 8):
            width = thickness(part)
            is_line = width < _FATTEST_PEN * unit and np.count_nonzero(part) > 4 * width**2
            if is_line and share(paper, rim(part)) > 0.6:
                return True
    return False


def _core(mask: Mask) -> Mask:
    """The mask with half a pen's width taken off, the pen being judged by its thinner lines."""
    depth = depth_in(mask)
    middles = mask & (depth >= cv2.dilate(depth, np.ones((3, 3), np.uint8)))
    radius = float(np.percentile(depth[middles], 20)) if middles.any() else 0
    if radius > _FATTEST_PEN / 2 * unit_of(mask):
        return mask
    core = mask & (depth >= radius - 1)
    return core | (middles & ~grown(core, 2 * radius))
