"""Fills what a sketch leaves blank: gaps from their surroundings, open areas with sky and ground."""

from collections.abc import Sequence

import cv2
import numpy as np

from botross.core.brushes import Brush, Labels, is_landscape
from botross.sketches.masks import Mask, below, opened

BLANK = 255

_LAND = ("mountain", "woods", "bush", "grass", "rock", "path", "snow", "lake", "river", "sea")
_GROUND = ("grass", "snow", "sea")
"""The brushes that extend into blank ground. A pond, a path or a rock stays the size it was drawn."""
HORIZON = 0.65
"""Where the ground starts in a sketch that shows no land, as a share of its height."""


def spread(labels: Labels, sources: Mask) -> Labels:
    """Give every pixel the label of the nearest of `sources`, which must not be empty."""
    if sources.all():
        return labels.copy()
    # OpenCV numbers the sources from 1, row by row.
    _, nearest = cv2.distanceTransformWithLabels(
        (~sources).view(np.uint8), cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL
    )
    return labels[sources][np.asarray(nearest, np.intp) - 1]


def paints_landscapes(brushes: Sequence[Brush]) -> bool:
    """Whether these are a landscape painter's brushes. Nothing is completed or guessed for any other painter."""
    return is_landscape(brushes) and {"sky", "grass"} <= {brush.name for brush in brushes}


def empty_landscape(size: tuple[int, ...], brushes: Sequence[Brush], horizon: float = HORIZON) -> Labels:
    """Sky over a gently rolling meadow, `size` being (width, height). Other painters get their first brush."""
    width, height = size
    labels = np.full((height, width), brushes[0].id, np.uint8)
    if paints_landscapes(brushes):
        ids = {brush.name: brush.id for brush in brushes}
        edge = height * (horizon + 0.012 * np.sin(np.linspace(0.5, 7, width)))
        labels[:] = ids["sky"]
        np.copyto(labels, ids["grass"], where=below(labels, edge))
    return labels


def is_empty_landscape(labels: Labels, brushes: Sequence[Brush]) -> bool:
    """Whether this is `empty_landscape`, give or take the pixel or two by which resizing moves its horizon."""
    rows = np.flatnonzero(labels != empty_landscape(labels.shape[::-1], brushes)) // labels.shape[1]
    return len(rows) < 2 * labels.shape[1] and bool((abs(rows / labels.shape[0] - HORIZON) < 0.02).all())


def fill_blanks(labels: Labels, brushes: Sequence[Brush]) -> Labels:
    """`labels` with a brush id in place of every `BLANK`."""
    blank = labels == BLANK
    if not blank.any():
        return labels
    backdrop = _backdrop(labels, {brush.name: brush.id for brush in brushes})
    if blank.all():
        return backdrop
    return np.where(_open_areas(blank), backdrop, spread(labels, ~blank))


def _open_areas(blank: Mask) -> Mask:
    """Blank areas that reach the edge, unlike the inside of an outline or the gaps in a scribble."""
    gap = max(blank.shape) // 50
    framed = np.pad(opened(blank, gap, gap), 1, constant_values=True)
    _, areas = cv2.connectedComponents(framed.view(np.uint8), connectivity=4)
    return np.asarray(areas == areas[0, 0])[1:-1, 1:-1]


def _backdrop(labels: Labels, ids: dict[str, int]) -> Labels:
    """Sky down to the first land in each column, and ground below it."""
    height, width = labels.shape
    rows = np.arange(height)[:, None]

    def drawn_with(names: Sequence[str]) -> Mask:
        return np.isin(labels, [ids[name] for name in names if name in ids])

    land = drawn_with(_LAND)
    columns = np.flatnonzero(land.any(axis=0))
    horizon = np.full(width, HORIZON * height)
    if len(columns):
        horizon = np.interp(np.arange(width), columns, land.argmax(axis=0)[columns])

    any_brush = next(iter(ids.values()))
    low_ground = drawn_with(_GROUND) & (rows >= height // 2)  # Snow in the upper half is a mountain's cap.
    ground = spread(labels, low_ground) if low_ground.any() else ids.get("grass", any_brush)
    return np.where(rows < horizon, ids.get("sky", any_brush), ground).astype(np.uint8)
