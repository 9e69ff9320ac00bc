"""The compiled transforms of Winograd's convolution: from a picture to 6 x 6 tiles, and from those back.

Pictures are (H, W, C) and tiles (36, count, C), in reading order. In a layer that pools, the ReLU and the average
happen on the way, so that its full-size output never reaches memory. `gate` is where the ReLU let a value through.
"""

from collections.abc import Callable
from pickle import UnpicklingError
from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Gate = NDArray[np.bool_]
Kernel = Callable[..., None]
_FLAGS: dict[str, Any] = {"nogil": True, "fastmath": True, "error_model": "numpy"}


def _compiled(signature: str) -> Callable[[Kernel], Kernel]:
    """Compile now, so that no preview waits for it. The machine code is kept for the next process."""

    def compile_(function: Kernel) -> Kernel:
        kernel = numba.njit(function, **_FLAGS)
        try:
            kernel.enable_caching()
            kernel.compile(signature)
        except (EOFError, UnpicklingError):  # the cached code is cut short
            kernel.recompile()
        except (RuntimeError, OSError):  # the cache cannot be written, or the disk is full
            kernel = numba.njit(function, **_FLAGS)
        kernel.compile(signature)
        return kernel

    return compile_


@numba.njit(inline="always")
def _mix(matrix: Floats, row: int, source: Floats, at: int, target: Floats, one: int, two: int) -> None:
    """target[one, two] = matrix[row] @ source[at]."""
    a, b, c, d, e, f = matrix[row, 0], matrix[row, 1], matrix[row, 2], matrix[row, 3], matrix[row, 4], matrix[row, 5]
    for k in range(source.shape[2]):
        first = a * source[at, 0, k] + b * source[at, 1, k] + c * source[at, 2, k]
        target[one, two, k] = first + d * source[at, 3, k] + e * source[at, 4, k] + f * source[at, 5, k]


@_compiled("(f4[:, :, ::1], b1[:, :, ::1], i8, i8, i8, i8, f4[:, ::1], f4[:, :, ::1])")
def spread(
    picture: Floats, gate: Gate, pool: int, margin: int, first: int, columns: int, matrix: Floats, tiles: Floats
) -> None:
    """Fill `tiles` from number `first` on, with `margin` zeros around. With a `gate`, `picture` is a gradient."""
    height, width, channels = picture.shape
    patch, half = np.empty((1, 6, 6 * channels), np.float32), np.empty((6, 1, 6 * channels), np.float32)
    rows, share = half.reshape(6, 6, channels), np.float32(1 / pool**2)
    cells = patch.reshape(6, 6, channels)
    for tile in range(tiles.shape[1]):
        top, left = 4 * ((first + tile) // columns) - margin, 4 * ((first + tile) % columns) - margin
        for i in range(6):
            for j in range(6):
                y, x = top + i, left + j
                if not (0 <= y < pool * height and 0 <= x < pool * width):
                    for k in range(channels):
                        cells[i, j, k] = 0
                elif gate.size:
                    v, u = y // pool, x // pool
                    for k in range(channels):
                        cells[i, j, k] = share * picture[v, u, k] * np.float32(gate[y, x, k])
                else:
                    for k in range(channels):
                        cells[i, j, k] = picture[y, x, k]
        for i in range(6):
            _mix(matrix, i, patch, 0, half, i, 0)
            for j in range(6):
                _mix(matrix, j, rows, i, tiles, 6 * i + j, tile)


@_compiled("(f4[:, :, ::1], f4[:, ::1], f4[::1], i8, i8, i8, b1[:, :, ::1], f4[:, :, ::1])")
def gather(
    tiles: Floats, matrix: Floats, bias: Floats, first: int, columns: int, pool: int, gate: Gate, picture: Floats
) -> None:
    """Write `tiles` from number `first` on into `picture`, with `bias` added. With a `gate` to fill, also the ReLU."""
    height, width, channels = picture.shape
    patch, half = np.empty((1, 6, 6 * channels), np.float32), np.empty((4, 1, 6 * channels), np.float32)
    cells, rows = patch.reshape(36, channels), half.reshape(4, 6, channels)
    block, zero = np.empty((4, 4, channels), np.float32), np.float32(0)
    for tile in range(tiles.shape[1]):
        top, left = 4 * ((first + tile) // columns), 4 * ((first + tile) % columns)
        down, across = min(4, pool * height - top), min(4, pool * width - left)
        for i in range(36):
            for k in range(channels):
                cells[i, k] = tiles[i, tile, k]
        for i in range(down):
            _mix(matrix, i, patch, 0, half, i, 0)
            for j in range(across):
                _mix(matrix, j, rows, i, block, i, j)
                y, x = top + i, left + j
                if gate.size:
                    for k in range(channels):
                        block[i, j, k] = max(block[i, j, k] + bias[k], zero)
                    for k in range(channels):
                        gate[y, x, k] = block[i, j, k] > zero
                if not gate.size:
                    for k in range(channels):
                        picture[y, x, k] = block[i, j, k] + bias[k]
                elif pool == 1:
                    for k in range(channels):
                        picture[y, x, k] = block[i, j, k]
                elif i % 2 and j % 2:
                    for k in range(channels):
                        total = block[i - 1, j - 1, k] + block[i - 1, j, k] + block[i, j - 1, k] + block[i, j, k]
                        picture[y // 2, x // 2, k] = np.float32(0.25) * total
