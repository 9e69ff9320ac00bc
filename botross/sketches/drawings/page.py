"""Finds the drawing in a screenshot or a photo of paper, and evens out the light on it."""

import cv2
import numpy as np
from numpy.typing import NDArray

from botross.sketches.pixels import Pixels, local_range

_EDGE_CONTRAST = 14
"""The least step in colour, in levels out of 255, between a table and the paper on it."""
_SEARCH_SIDE = 192


def inside_bars(pixels: Pixels) -> tuple[int, int, int, int]:
    """The (left, top, right, bottom) of the picture between the plain grey, black or white bars of a screenshot."""
    top, bottom = _between_bars(pixels)
    left, right = _between_bars(pixels[top:bottom].swapaxes(0, 1))
    return left, top, right, bottom


def on_white_paper(pixels: Pixels) -> Pixels:
    """A photographed sheet, cut from its table, straightened and evenly lit. Other pictures stay as they are."""
    if _is_digital(pixels):
        return pixels
    sheet = _cut_from_table(pixels)
    rim = min(sheet.shape[:2]) // 50  # A sliver of table or of the sheet's shadow is often left.
    sheet = sheet[rim : len(sheet) - rim, rim : sheet.shape[1] - rim]
    light = _light_on_paper(sheet)
    return sheet if light is None else (sheet * (255 / light)).clip(0, 255).astype(np.uint8)


def _between_bars(pixels: Pixels) -> tuple[int, int]:
    """The longest run of rows that are not bar, if it has a clean edge to a bar both above and below."""
    first, last = np.median(pixels[[0, -1]], axis=1)
    if np.ptp(first) > 16 or np.ptp(last) > 16 or abs(first - last).max() > 40:
        return 0, len(pixels)
    sample = pixels[:, :: max(pixels.shape[1] // 128, 1)]
    bar = np.minimum(abs(sample - first).max(axis=2), abs(sample - last).max(axis=2)) <= 10
    runs = np.flatnonzero(np.diff(bar.mean(axis=1) < 0.6, prepend=False, append=False)).reshape(-1, 2)
    top, bottom = max(runs.tolist(), key=lambda run: run[1] - run[0], default=(0, 0))
    is_framed = bottom - top > 0.15 * len(pixels) and bar[top:bottom].mean() < 0.1
    return (top, bottom) if is_framed and top > 0 and bottom < len(pixels) else (0, len(pixels))


def _is_digital(pixels: Pixels) -> bool:
    """Whether large areas have exactly one colour, as no photo's have."""
    return bool((local_range(pixels, 25) == 0).mean() > 0.15)


def _cut_from_table(pixels: Pixels) -> Pixels:
    size = np.array(pixels.shape[1::-1])
    small = cv2.medianBlur(cv2.resize(pixels, (_SEARCH_SIDE, _SEARCH_SIDE), interpolation=cv2.INTER_AREA), 5)
    found = [_table_edge(np.rot90(small, turns).astype(np.int16)) for turns in range(4)]
    # A straight band of green or blue on one or two sides is more likely drawn grass or sky than a table.
    all_round = sum(edge[2] for edge in found if edge) >= 3
    edges = [edge[:2] if edge and (all_round or not edge[2]) else None for edge in found]
    if not any(edges):
        return pixels
    lines = []
    for turns, edge in enumerate(edges):
        ends = np.array([[0, 1], edge or (0, 0)], float).T
        for _ in range(turns):
            ends = np.c_[1 - ends[:, 1], ends[:, 0]]
        lines.append(np.cross(*np.c_[ends * size, [1, 1]]))
    meetings = np.array([np.cross(lines[side - 1], lines[side]) for side in range(4)])
    corners = (meetings[:, :2] / meetings[:, 2:]).astype(np.float32)
    sides = np.linalg.norm(corners - np.roll(corners, -1, axis=0), axis=1)
    width, height = (round(float(side)) for side in (sides[::2].mean(), sides[1::2].mean()))
    square = np.array([(0, 0), (width, 0), (width, height), (0, height)], np.float32)
    warp = cv2.getPerspectiveTransform(corners, square)
    return np.asarray(cv2.warpPerspective(pixels, warp, (width, height), borderMode=cv2.BORDER_REPLICATE))


def _table_edge(square: NDArray[np.int16]) -> tuple[float, float, bool] | None:
    """Where a straight edge under the top border meets the left and right ones, and if it is green or blue above."""
    side, reach = len(square), len(square) // 3
    padded = np.pad(square, ((7, 0), (0, 0), (0, 0)), "edge")
    far_out, outside, inside, far_in = (padded[start : start + reach] for start in (0, 5, 9, 14))
    # Unlike a drawn line, an edge also has different colours further off, and the table runs on to the border.
    step = np.minimum(abs(inside - outside).max(axis=2), abs(far_in - far_out).max(axis=2))
    step *= (inside.sum(axis=2) > outside.sum(axis=2) - 60) & (abs(outside - square[0]).max(axis=2) < 45)

    columns = np.linspace(0.2 * side, 0.8 * side, 32).astype(int)
    middles, tilts = (grid.reshape(-1, 1) for grid in np.mgrid[1:reach, -side // 5 : side // 5])
    rows = np.rint(middles + tilts * (columns / side - 0.5)).astype(int).clip(0, reach - 1)
    steps = np.sort(step[rows, columns], axis=1)
    nearly_least = steps[:, len(columns) // 5]  # Drawing may hide a fifth of the edge.
    best = int((nearly_least + steps.mean(axis=1)).argmax())
    if nearly_least[best] < _EDGE_CONTRAST:
        return None
    red, green, blue = np.median(outside[rows[best], columns], axis=0)
    middle, tilt = middles[best, 0] + 3, tilts[best, 0]
    return (middle - tilt / 2) / side, (middle + tilt / 2) / side, bool(max(green, blue) > red + 12)


def _light_on_paper(pixels: Pixels) -> NDArray[np.float32] | None:
    """The colour that bare paper would have at each pixel, or None if too little paper shows."""
    bare = cv2.morphologyEx(cv2.blur(pixels, (2, 2)), cv2.MORPH_CLOSE, np.ones((15, 15), np.uint8))
    small = cv2.resize(bare, (96, 96), interpolation=cv2.INTER_AREA).astype(np.float32) + 1
    whiteness = small.min(axis=2)
    white = np.median(small[whiteness >= np.percentile(whiteness, 92)], axis=0)
    if white.min() < 90 or np.ptp(white) > 0.3 * white.max() or white[2] > 1.15 * white[0]:
        return None
    relative = small / white
    is_paper = (np.ptp(relative, axis=2) < 0.08 * relative.max(axis=2)) & (relative.min(axis=2) > 0.5)
    if is_paper.mean() < 0.1:
        return None
    # Each pixel takes the mean of the paper near it, looking further where there is none.
    known = np.dstack([small, np.ones_like(whiteness)]) * is_paper[..., None]
    sums = sum(weight * cv2.GaussianBlur(known, (0, 0), sigma) for weight, sigma in ((1, 1), (0.01, 6), (1e-4, 30)))
    sums += 1e-7 * np.append(white, 1).astype(np.float32)
    return np.asarray(
        cv2.resize(np.asarray(sums[..., :3] / sums[..., 3:], np.float32), pixels.shape[1::-1]), np.float32
    )
