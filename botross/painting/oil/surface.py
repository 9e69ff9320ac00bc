"""The surface of a finished painting: tens of thousands of strokes on a woven canvas, as yet without colour."""

from functools import cache

import cv2
import numpy as np
from PIL import Image

from botross.core.abandoning import stop_if_abandoned
from botross.painting.oil.marks import draw_mark, smooth_noise, stroke_angles, turned
from botross.painting.oil.tools import TOOLS, PixelMap, Tool

SURFACE_LEVELS = np.array([12, 12, 40, 60], np.float32)
"""The surface holds the four channels of `draw_mark`'s paint in 8 bits: multiplied by these, and added to 128."""
MARK_DIRECTIONS = 60
MARK_VARIANTS = 12
WEAVE_THREADS = 96


def lay_strokes(tools: PixelMap, flow: PixelMap, size: tuple[int, int], rng: np.random.Generator) -> PixelMap:
    """An (H, W, 4) 8-bit surface of `size`, from the maps that `ToolRegions` and `edge_flow` make at scale 1."""
    surface = Image.new("RGBA", size, (128,) * 4)
    for index, tool in enumerate(TOOLS):
        area = np.argwhere(tools == index)[:, ::-1]
        if count := round(len(area) * tool.layers / (0.8 * tool.length * tool.width)):
            places = rng.choice(area, count)
            angles = stroke_angles(tool, flow, places, rng) + rng.choice((0, 180), count)
            _stamp_all(surface, tool, places + rng.random((count, 2)), angles, size[0] / tools.shape[1], rng)
    return np.asarray(surface)


def _stamp_all(
    surface: Image.Image, tool: Tool, places: PixelMap, angles: PixelMap, scale: float, rng: np.random.Generator
) -> None:
    """Drawing each stroke afresh would take minutes, so a few marks are drawn, rotated and pasted many times."""
    marks = [draw_mark(tool, scale, each) for each in rng.spawn(MARK_VARIANTS)]

    @cache
    def stamp(variant: int, direction: int) -> tuple[Image.Image, Image.Image]:
        opacity, paint = marks[variant]
        degrees = direction * 360 / MARK_DIRECTIONS
        encoding = np.column_stack([np.diag(SURFACE_LEVELS), [128] * 4])
        encoding[:2, :2] = SURFACE_LEVELS[0] * cv2.getRotationMatrix2D((0, 0), -degrees, 1)[:, :2]
        levels, mask = cv2.convertScaleAbs(cv2.transform(paint, encoding).clip(0)), cv2.convertScaleAbs(255 * opacity)
        return Image.fromarray(turned(levels, degrees)), Image.fromarray(turned(mask, degrees))

    directions = np.round(angles * MARK_DIRECTIONS / 360) % MARK_DIRECTIONS
    strokes = np.column_stack([places * scale, rng.integers(MARK_VARIANTS, size=len(places)), directions])
    for x, y, variant, direction in strokes.astype(int).tolist():
        stop_if_abandoned()
        paint, mask = stamp(variant, direction)
        surface.paste(paint, (x - mask.width // 2, y - mask.height // 2), mask)


def canvas_weave(pitch: int, rng: np.random.Generator) -> PixelMap:
    """The height of a square of canvas that can be tiled, about -1 to 1, with `pitch` pixels from thread to thread."""
    shape = (WEAVE_THREADS * pitch,) * 2
    directions = []
    for _ in range(2):
        wander = 0.13 * smooth_noise(shape, 2 * pitch, 7 * pitch, rng)
        phase = np.pi * (np.arange(shape[0], dtype=np.float32) / pitch + wander)
        directions.append((np.sin(phase), 1 + 0.45 * smooth_noise(shape, pitch, 5 * pitch, rng)))
    (warp, warp_gauge), (weft, weft_gauge) = directions
    return (warp**2 - 0.5) * warp_gauge + ((weft**2 - 0.5) * weft_gauge).T + 0.9 * warp * weft.T
