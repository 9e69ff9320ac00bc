"""Pasting the pieces that were chosen on the grid at full size. Only one source at a time is held at that size."""

from collections.abc import Iterator

import cv2
import numpy as np

from botross.collage.options import Edges, Size
from botross.collage.regions import Array, outlines
from botross.collage.sources import Box, Piece, fit

PAPER = (246, 241, 229)


def paste(
    pieces: list[Piece], size: Size, edges: Edges, random: np.random.Generator, *, fine: bool = False
) -> tuple[Array, Array]:
    """The (H, W, 3) picture, and the (H, W) index of the piece that shows at each pixel.

    With `fine`, edges are narrow enough to keep the shape of a pine's branches.
    """
    grid: Array = np.zeros(pieces[0].regions.shape, np.uint16)
    for index, piece in enumerate(pieces):
        grid[piece.mask] = index
    scale = (size[0] * size[1]) ** 0.5 / 300
    # Edge widths are multiples of this unit. Small pieces get finer ones.
    unit = scale * (0.4 if fine else min(1, (14 / len(pieces)) ** 0.3))
    if edges == "torn":
        shown = _roughen(_enlarge(grid, size, smoothing=1.6 * unit / scale), unit, random)
    else:
        shown = grid if grid.shape[::-1] == size else _enlarge(grid, size, smoothing=0.6)
    feather = 2 * round(1.2 * unit) + 1
    canvas = np.zeros((*shown.shape, 3), np.float32 if edges == "feathered" else np.uint8)
    boxes = dict(_boxes(grid, size, margin=round(8 * scale) + 2))
    for source in dict.fromkeys(pieces[index].source for index in boxes):
        indices = [each for each in boxes if pieces[each].source is source]
        fitted = pieces[indices[0]].source_size(size)
        pixels = source.pixels if source.regions.shape[::-1] == fitted else fit(source.picture, fitted)
        for index in indices:
            box = boxes[index]
            mask, paint = shown[box] == index, pieces[index].moved(pixels, size, box)
            if edges == "feathered":  # The blurred masks still add up to 1 everywhere.
                canvas[box] += _blur(mask, feather)[..., None] * paint
            else:
                cv2.copyTo(paint, mask.view(np.uint8), canvas[box])
    if edges == "torn":
        canvas = _add_torn_edges(canvas, shown, unit, random)
    return cv2.convertScaleAbs(canvas), shown


def _boxes(grid: Array, size: Size, margin: int) -> Iterator[tuple[int, Box]]:
    """Each index in `grid`, and a box on a canvas of `size` that holds it with `margin` to spare."""

    def span(start: int, length: int, old: int, new: int) -> slice:
        return slice(max(0, start * new // old - margin), min(new, (start + length) * new // old + margin))

    for index in np.flatnonzero(np.bincount(grid.ravel())).tolist():
        left, top, width, height = cv2.boundingRect((grid == index).view(np.uint8))
        yield index, (span(top, height, grid.shape[0], size[1]), span(left, width, grid.shape[1], size[0]))


def _enlarge(grid: Array, size: Size, smoothing: float) -> Array:
    """A map of indices at `size`, without stair steps: each pixel gets the index whose blurred mask is highest."""
    shown = cv2.resize(grid, size, interpolation=cv2.INTER_NEAREST_EXACT)
    highest = np.zeros(shown.shape, np.uint8)
    scale = np.divide(shown.shape, grid.shape)
    for index, box in _boxes(grid, size, margin=max(1, round(3 * scale.max()))):
        weight = cv2.GaussianBlur((grid == index).view(np.uint8) * 255, (0, 0), smoothing)
        left, top = box[1].start + 0.5, box[0].start + 0.5
        to_grid = np.array([[1 / scale[1], 0, left / scale[1] - 0.5], [0, 1 / scale[0], top / scale[0] - 0.5]])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        weight = cv2.warpAffine(weight, to_grid, shown[box].shape[::-1], flags=flags, borderMode=cv2.BORDER_REPLICATE)
        shown[box][weight > highest[box]] = index
        np.maximum(highest[box], weight, out=highest[box])
    return shown


def _blur(mask: Array, side: int) -> Array:
    """Two box filters: nearly Gaussian, at a cost that does not grow with `side`."""
    return cv2.blur(cv2.blur(mask.astype(np.float32), (side, side)), (side, side))


def _noise(shape: tuple[int, ...], unit: float, waves: dict[float, float], random: np.random.Generator) -> Array:
    """Smooth noise about 0. `waves` maps wavelengths to amplitudes, both in units."""
    total: Array = np.zeros((1, 1), np.float32)
    for length, amplitude in waves.items():
        rows, columns = (round(side / unit / length) + 1 for side in shape)
        wave = random.uniform(-amplitude * unit, amplitude * unit, (rows, columns)).astype(np.float32)
        total = cv2.resize(total, (columns, rows), interpolation=cv2.INTER_CUBIC) + wave
    return cv2.resize(total, shape[::-1])


def _roughen(shown: Array, unit: float, random: np.random.Generator) -> Array:
    across, down = (_noise(shown.shape, unit, {4: 0.7, 1: 0.4}, random) for _ in range(2))
    across += np.arange(shown.shape[1], dtype=np.float32)
    down += np.arange(shown.shape[0], dtype=np.float32)[:, None]
    return cv2.remap(shown, across, down, cv2.INTER_NEAREST, borderMode=cv2.BORDER_REPLICATE)


def _add_torn_edges(canvas: Array, shown: Array, unit: float, random: np.random.Generator) -> Array:
    """Add each piece's shadow on those under it, the white of torn paper along the borders, and a fine grain."""
    drop = max(1, round(1.8 * unit))
    lit_by = cv2.copyMakeBorder(shown, drop, 0, drop // 2, 0, cv2.BORDER_REPLICATE)[: len(shown), : shown.shape[1]]
    shadow = 0.5 * _blur(lit_by > shown, 2 * round(0.9 * unit) + 1)
    canvas = cv2.blendLinear(canvas, np.zeros_like(canvas), 1 - shadow, shadow)
    distance = cv2.distanceTransform((~outlines(shown)).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5)
    width = 0.5 * unit + _noise(shown.shape, unit, {22: 0.8, 5: 0.3, 0.8: 0.25}, random)
    paper = 0.92 * (width - distance + 0.3).clip(0, 1)
    canvas = cv2.blendLinear(canvas, np.full_like(canvas, PAPER), 1 - paper, paper)
    grain = _noise(shown.shape, 1, {max(1, unit / 2.5): 5}, random).astype(np.int8)  # It hides a small source's blur.
    return cv2.add(canvas, cv2.merge([grain] * 3), dtype=cv2.CV_8U)
