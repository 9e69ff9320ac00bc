"""Geometry on boolean masks. Coordinates are pixels, with y growing downwards."""

from collections.abc import Iterable, Sequence
from functools import reduce
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

Mask = NDArray[np.bool_]
Edge = NDArray[np.float64]
"""A line across the canvas: its y in each column."""


class Box(NamedTuple):
    left: int
    top: int
    width: int
    height: int

    @property
    def right(self) -> int:
        return self.left + self.width

    @property
    def bottom(self) -> int:
        return self.top + self.height

    @property
    def x(self) -> float:
        return self.left + self.width / 2

    @property
    def y(self) -> float:
        return self.top + self.height / 2

    def window(self, margin: float = 0) -> tuple[slice, slice]:
        """The index of this box in an array, with a margin all round."""
        pad = int(np.ceil(margin))
        return np.s_[max(self.top - pad, 0) : self.bottom + pad, max(self.left - pad, 0) : self.right + pad]


def box_of(mask: Mask) -> Box:
    return Box(*cv2.boundingRect(mask.view(np.uint8)))


def unit_of(canvas: NDArray[np.generic]) -> float:
    """The side of a square with the canvas's area. Sizes are shares of this, so that they suit any canvas."""
    return float(np.sqrt(canvas.shape[0] * canvas.shape[1]))


def components(mask: Mask, min_area: float = 1, limit: int = 200) -> list[Mask]:
    """The connected parts of a mask, largest first, up to `limit` of them."""
    if not mask.any():
        return []
    window, parts = box_of(mask).window(), []
    _, numbers = cv2.connectedComponents(mask[window].view(np.uint8))
    areas = np.bincount(np.asarray(numbers, np.int32)[mask[window]])
    for number in np.argsort(-areas, kind="stable")[: min(limit, np.count_nonzero(areas >= max(min_area, 1)))]:
        parts.append(np.zeros_like(mask))
        parts[-1][window] = numbers == number
    return parts


def depth_in(mask: Mask) -> NDArray[np.float32]:
    """Each pixel's distance from the outside of the mask. The canvas's border counts as outside."""
    return np.asarray(cv2.distanceTransform(np.pad(mask, 1).view(np.uint8), cv2.DIST_L2, 5), np.float32)[1:-1, 1:-1]


def thickness(mask: Mask) -> float:
    """The diameter of the largest disc that fits in the mask."""
    return 2 * float(depth_in(mask[box_of(mask).window()]).max(initial=0))


def grown(mask: Mask, radius: float) -> Mask:
    """The mask with everything within `radius` of it."""
    result, window = np.zeros_like(mask), box_of(mask).window(radius + 1)
    if mask.any():
        result[window] = cv2.distanceTransform((~mask[window]).view(np.uint8), cv2.DIST_L2, 5) <= radius
    return result


def widened(mask: Mask, across: float, down: float) -> Mask:
    """The mask grown by a rectangle that reaches this far to each side."""
    return _morphed(mask, cv2.MORPH_DILATE, across, down)


def closed(mask: Mask, across: float, down: float) -> Mask:
    """The mask with its gaps filled, up to this width and height."""
    left, top = int(across / 2) + 1, int(down / 2) + 1
    padded = np.pad(mask, ((top, top), (left, left)))  # Otherwise a gap to the canvas's border is filled too.
    return _morphed(padded, cv2.MORPH_CLOSE, across / 2, down / 2)[top:-top, left:-left]


def opened(mask: Mask, across: float, down: float) -> Mask:
    """The parts of the mask in which a rectangle of this width and height fits."""
    return _morphed(mask, cv2.MORPH_OPEN, across / 2, down / 2)


def rim(mask: Mask) -> Mask:
    """The pixels just outside the mask."""
    return widened(mask, 2, 2) & ~mask


def without_holes(mask: Mask) -> Mask:
    contours, _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return np.asarray(cv2.drawContours(np.zeros(mask.shape, np.uint8), contours, -1, 1, cv2.FILLED)).view(bool)


def spanned(mask: Mask, axis: int) -> Mask:
    """Everything between the first and the last pixel of each column (`axis` 0) or row (1)."""
    result, window = np.zeros_like(mask), box_of(mask).window()
    if (part := mask[window]).size:
        places = np.expand_dims(np.arange(part.shape[axis], dtype=np.int16), 1 - axis)
        first, from_end = (side.argmax(axis, keepdims=True).astype(np.int16) for side in (part, np.flip(part, axis)))
        result[window] = part.any(axis, keepdims=True) & (places >= first) & (places < part.shape[axis] - from_end)
    return result


def solid(mask: Mask) -> Mask:
    """The shape that an outline or a scribble stands for, even if it is open on one side."""
    return spanned(spanned(mask, 0) | spanned(mask, 1), 1)


def hull(mask: Mask) -> Mask:
    return polygon(mask, cv2.convexHull(np.argwhere(mask)[:, ::-1].astype(np.int32)))


def polygon(canvas: NDArray[np.generic], points: ArrayLike) -> Mask:
    corners = np.rint(np.asarray(points)).astype(np.int32).reshape(-1, 2)
    return np.asarray(cv2.fillPoly(np.zeros(canvas.shape, np.uint8), [corners], 1)).view(bool)


def oval(canvas: NDArray[np.generic], x: float, y: float, half_width: float, half_height: float) -> Mask:
    angles = np.linspace(0, 2 * np.pi, 48, endpoint=False)
    return polygon(canvas, np.c_[x + half_width * np.cos(angles), y + half_height * np.sin(angles)])


def line(canvas: NDArray[np.generic], points: Sequence[tuple[float, float]], width: float) -> Mask:
    """A stroke of a round pen. One point makes a dab."""
    path, mask = np.rint([points[0], *points]).astype(np.int32), np.zeros(canvas.shape, np.uint8)
    cv2.polylines(mask, [path], False, 1, max(round(width) - 1, 1))
    return mask.view(bool)


def top_edge(mask: Mask) -> Edge:
    """The first row of the mask in each column. It runs straight over gaps and level beyond both ends."""
    box = box_of(mask)
    part = mask[box.window()]
    columns = np.flatnonzero(part.any(axis=0))
    return np.interp(np.arange(mask.shape[1]), box.left + columns, box.top + part.argmax(axis=0)[columns])


def smoothed(edge: Edge, radius: float) -> Edge:
    weights = np.hanning(2 * int(radius) + 3)
    return np.convolve(np.pad(edge, len(weights) // 2, "edge"), weights / weights.sum(), "valid")


def below(canvas: NDArray[np.generic], edge: Edge | float) -> Mask:
    rows = np.arange(canvas.shape[0], dtype=np.float32)[:, None]
    return rows >= np.broadcast_to(np.asarray(edge, np.float32), canvas.shape[1])


def union(masks: Iterable[Mask], canvas: NDArray[np.generic]) -> Mask:
    return reduce(np.logical_or, masks, np.zeros(canvas.shape, bool))


def share(part: Mask, whole: Mask) -> float:
    """How much of `whole` lies in `part`, from 0 to 1."""
    return int(np.count_nonzero(part & whole)) / max(int(np.count_nonzero(whole)), 1)


def _morphed(mask: Mask, operation: int, across: float, down: float) -> Mask:
    result, window = np.zeros_like(mask), box_of(mask).window(2 * max(across, down) + 1)
    kernel = np.ones((2 * int(down) + 1, 2 * int(across) + 1), np.uint8)
    if mask.any():
        result[window] = cv2.morphologyEx(mask[window].view(np.uint8), operation, kernel)
    return result
