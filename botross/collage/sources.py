"""Source pictures, fitted to the canvas and cut, with a cache on disk."""

import contextlib
from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from botross.collage.cutting import cut_picture
from botross.collage.options import Cut, PieceSize, Size
from botross.collage.regions import Array
from botross.core.cache import cached_array
from botross.core.files import cache_folder
from botross.data.collection import Picture

GRID_PIXELS = 300 * 300
CACHE = "collage"
MAX_CACHED = 1000
CACHE_VERSION = 1
"""Raise it with any change to how pictures are fitted or cut."""

Box = tuple[slice, slice]


@dataclass(frozen=True, eq=False)
class Source:
    """A picture, fitted to the grid and cut into regions."""

    picture: Picture
    pixels: Array
    """(H, W, 3) 8-bit RGB."""
    regions: Array
    """(H, W) numbers of connected regions, from 1. 0 marks pixels that belong to no piece."""


@dataclass(frozen=True, eq=False)
class Piece:
    """One connected part of a source, and where it is pasted."""

    source: Source
    regions: Array
    number: int
    shift: tuple[float, float] = (0, 0)
    step: tuple[float, float] = (1, 1)
    """Row and column `at` on the canvas's grid show the source's at `at * step + shift`. A negative step mirrors."""

    @property
    def mask(self) -> Array:
        """(H, W) on the grid: where the piece lies on the canvas, before later ones cover any of it."""
        return self.regions == self.number

    def source_size(self, canvas: Size) -> Size:
        """The size to which the source is fitted for a canvas of that size."""
        if self.source.regions.shape == self.regions.shape:
            return canvas
        scale = (canvas[0] * canvas[1] / self.regions.size) ** 0.5
        height, width = (max(1, round(side * scale)) for side in self.source.regions.shape)
        return width, height

    def transform(self, canvas: Size, source: Size) -> Array:
        """The (2, 3) affine map from x and y on a canvas to x and y in the source, when they have these sizes."""
        enlarged = np.divide(source, self.source.regions.shape[::-1])
        step = self.step[::-1] * enlarged / np.divide(canvas, self.regions.shape[::-1])
        return np.column_stack([np.diag(step), np.round(self.shift[::-1] * enlarged + (step - 1) / 2)])

    def moved(self, pixels: Array, canvas: Size, box: Box | None = None) -> Array:
        """The source's `pixels`, at any size, as they lie in `box` on the canvas. Past their border, it repeats."""
        rows, columns = box or (slice(0, canvas[1]), slice(0, canvas[0]))
        matrix = self.transform(canvas, (pixels.shape[1], pixels.shape[0]))
        matrix[:, 2] += matrix.diagonal() * (columns.start, rows.start)
        size, flags = (columns.stop - columns.start, rows.stop - rows.start), cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(pixels, matrix, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)


def grid_for(size: Size) -> Size:
    """The size at which pieces are cut and chosen: the canvas's shape, but at most 300 x 300 in area."""
    scale = min(1, (GRID_PIXELS / (size[0] * size[1])) ** 0.5)
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def fit(picture: Picture, size: Size) -> Array:
    """`picture` scaled to cover `size` and cropped to its middle, as (H, W, 3) 8-bit RGB."""
    pixels = np.asarray(picture.load(min_side=max(size)))
    scale = max(size[0] / pixels.shape[1], size[1] / pixels.shape[0])
    width, height = (max(1, round(side / scale)) for side in size)
    top, left = (pixels.shape[0] - height) // 2, (pixels.shape[1] - width) // 2
    middle = pixels[top : top + height, left : left + width]
    return cv2.resize(middle, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)


def is_framed(pixels: Array) -> bool:
    """Whether the corners are plain, as around an oval painting. Pieces of such a border would look like holes."""
    small = cv2.resize(pixels, (80, 60), interpolation=cv2.INTER_NEAREST)
    ends = (slice(1, 6), slice(-6, -1))
    corners = np.array([small[rows, columns] for rows in ends for columns in ends]).reshape(4, -1, 3)
    plain, pale = corners.std(1).max(1) < 6, corners.mean(1).min(1) > 150
    return bool(plain.sum() >= 3 or (plain & pale)[2:].all())


def load_source(picture: Picture, grid: Size, cut: Cut | None, piece_size: PieceSize, *, keep: bool = True) -> Source:
    """`picture` on `grid`, cut or, with no `cut`, in one piece. Without `keep`, it leaves nothing on disk."""
    if cut is None:
        return Source(picture, fit(picture, grid), np.ones(grid[::-1], np.uint16))

    def compute() -> Array:
        pixels = fit(picture, grid)
        regions = cut_picture(pixels, cut, piece_size) if keep else _recent_cut(pixels.tobytes(), grid, cut, piece_size)
        return cv2.merge([pixels, regions.astype(np.uint8)])  # No cut has over 255 regions.

    name = f"{CACHE}/{picture.key}-{grid[0]}x{grid[1]}-{cut}-{piece_size}-{CACHE_VERSION}"
    layers = cached_array(name, compute, keep=keep)
    return Source(picture, cv2.cvtColor(layers, cv2.COLOR_RGBA2RGB), layers[..., 3].astype(np.uint16))


@lru_cache(64)
def _recent_cut(pixels: bytes, grid: Size, cut: Cut, piece_size: PieceSize) -> Array:
    """Uploads are never cached on disk, so their cuts are remembered in memory."""
    return cut_picture(np.frombuffer(pixels, np.uint8).reshape(*grid[::-1], 3), cut, piece_size)


def trim_cache() -> None:
    """Drop the oldest cached cuts beyond MAX_CACHED."""
    with contextlib.suppress(OSError):  # There may be no cache yet, or another process may be trimming it.
        entries = sorted((cache_folder() / CACHE).iterdir(), key=lambda entry: entry.stat().st_mtime)
        for entry in entries[:-MAX_CACHED]:
            entry.unlink()
