"""Fills what a sketch leaves blank: gaps from their surroundings, open areas with sky and ground."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from botross.core.brushes import Brush, Labels

BLANK = 255

_LAND = ("mountain", "woods", "bush", "grass", "rock", "path", "snow", "lake", "river", "sea")
_GROUND = ("grass", "snow", "sea")
"""The brushes that extend into blank ground. A pond, a path or a rock stays the size it was drawn."""
_HORIZON = 0.65
"""Where the ground starts in a sketch that shows no land, as a share of its height."""


def spread(labels: Labels, sources: NDArray[np.bool_]) -> Labels:
    """Give every pixel the label of the nearest of `sources`, which must not be empty."""
    rows, columns = ndimage.distance_transform_edt(~sources, return_distances=False, return_indices=True)
    return labels[rows, columns]


def fill_blanks(labels: Labels, brushes: Sequence[Brush]) -> Labels:
    """`labels` with a brush id in place of every `BLANK`."""
    blank = labels == BLANK
    if not blank.any():
        return labels
    backdrop = _backdrop(labels, {brush.name: brush.id for brush in brushes})
    if blank.all():
        return backdrop
    return np.where(_open_areas(blank), backdrop, spread(labels, ~blank))


def _open_areas(blank: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Blank areas that reach the edge, unlike the inside of an outline or the gaps in a scribble."""
    wide = ndimage.grey_opening(blank, size=max(blank.shape) // 50 | 1)
    edge = np.pad(np.zeros_like(blank), 1, constant_values=True)
    return ndimage.binary_propagation(edge, mask=edge | np.pad(wide, 1))[1:-1, 1:-1]


def _backdrop(labels: Labels, ids: dict[str, int]) -> Labels:
    """Sky down to the first land in each column, and ground below it."""
    height, width = labels.shape
    rows = np.arange(height)[:, None]

    def drawn_with(names: Sequence[str]) -> NDArray[np.bool_]:
        return np.isin(labels, [ids[name] for name in names if name in ids])

    land = drawn_with(_LAND)
    columns = np.flatnonzero(land.any(axis=0))
    horizon = np.full(width, _HORIZON * height)
    if len(columns):
        horizon = np.interp(np.arange(width), columns, land.argmax(axis=0)[columns])

    any_brush = next(iter(ids.values()))
    low_ground = drawn_with(_GROUND) & (rows >= height // 2)  # Snow in the upper half is a mountain's cap.
    ground = spread(labels, low_ground) if low_ground.any() else ids.get("grass", any_brush)
    return np.where(rows < horizon, ids.get("sky", any_brush), ground).astype(np.uint8)
