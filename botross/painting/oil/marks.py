"""Single strokes: the mark that a tool leaves, and the direction in which to move it."""

from typing import NamedTuple

import cv2
import numpy as np

from botross.painting.oil.tools import PixelMap, Tool, gaussian


def smooth_noise(shape: tuple[int, ...], across: float, down: float, rng: np.random.Generator) -> PixelMap:
    """(H, W) noise with a deviation of about 1, whose blobs are about `across` by `down` pixels."""
    rows, columns = round(shape[0] / max(down, 1)) + 2, round(shape[1] / max(across, 1)) + 2
    return cv2.resize(rng.standard_normal((rows, columns), np.float32), shape[1::-1], interpolation=cv2.INTER_CUBIC)


def edge_flow(grey: PixelMap) -> PixelMap:
    """The direction of the edge at each pixel, as (H, W, 2) vectors that are up to 1 long where it is sharp.

    Each vector is at twice the edge's angle. Opposite directions are then the same vector, so they can be averaged.
    """
    across, down = (cv2.Sobel(grey, cv2.CV_32F, *order) for order in ((1, 0), (0, 1)))
    return np.dstack([down**2 - across**2, -2 * across * down]) / (across**2 + down**2 + 0.03)[..., None]


def stroke_angles(tool: Tool, flow: PixelMap, places: PixelMap, rng: np.random.Generator) -> PixelMap:
    """Degrees clockwise from level for strokes at `places`, which is (N, 2) whole x and y in `flow`."""
    local = gaussian(flow, min(0.8 + tool.length / 8, 3.5))[places[:, 1], places[:, 0]] @ (1, 1j)
    doubled = np.angle(local + tool.angle_weight * np.exp(2j * np.radians(tool.angle)), deg=True)
    return doubled / 2 + rng.normal(0, tool.scatter, len(places))


def draw_mark(tool: Tool, scale: float, rng: np.random.Generator) -> tuple[PixelMap, PixelMap]:
    """One stroke from left to right: its (H, W) opacity in 0..1, and its (H, W, 4) paint.

    The paint's first two channels lead from each pixel to where its colour is picked up, in pixels at scale 1. The
    third is the grain, which is above 0 where light paint catches and below 0 where it skips. The last is the height.
    """
    length, width = (side * rng.uniform(0.65, 1.35) for side in (tool.length, tool.width))
    shape = (round(1.5 * width * scale) + 3, round(1.2 * length * scale) + 3)
    patch = _Patch(shape, scale, rng)
    draw = _knife_mark if tool.blade else _bristle_mark
    depth, drag, grain, height = draw(patch, length, width)
    # Thin paint fades out towards its edge, and thick paint ends within a pixel.
    opacity = 8 * depth / width if tool.thickness < 0.5 else depth * scale + 0.5
    paint = [drag - tool.flatness * patch.x, -tool.flatness * patch.y, grain + rng.normal(0, 0.55), height]
    return opacity.clip(0, 1).astype(np.float32), np.dstack(paint).astype(np.float32)


class _Patch:
    """The pixels that one mark is drawn on. Lengths are in pixels at scale 1, and `x` and `y` are 0 at the centre."""

    def __init__(self, shape: tuple[int, int], scale: float, rng: np.random.Generator) -> None:
        self.shape, self.scale, self.rng = shape, scale, rng
        self.rows, self.columns = np.indices(shape, np.float32)
        self.x, self.y = (self.columns - self.columns.mean()) / scale, (self.rows - self.rows.mean()) / scale

    def noise(self, length: float, width: float) -> PixelMap:
        return smooth_noise(self.shape, length * self.scale, width * self.scale, self.rng)

    def bent(self, values: PixelMap, drop: PixelMap) -> PixelMap:
        rows = self.rows - drop * self.scale
        return cv2.remap(values, self.columns, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)


class _Mark(NamedTuple):
    depth: PixelMap
    """How far inside the outline each pixel is."""
    drag: PixelMap
    """How far along the stroke its colour was picked up."""
    grain: PixelMap
    height: PixelMap


def _knife_mark(patch: _Patch, length: float, width: float) -> _Mark:
    """A flat, tapering slab with a ridge on one side, whose paint breaks up at the end."""
    skew, taper, tilt = patch.rng.uniform(-0.4, 0.4, 3)
    along = 2 * patch.x / length + skew * patch.y / width  # Both run from -1 to 1 over the mark.
    across = 2 * patch.y / width / (1 + taper * along.clip(-1, 1))
    scrapes, breaks = patch.noise(9, 0.4), 0.8 * patch.noise(1.3, 0.7) + 0.5 * patch.noise(0.45, 0.3)
    from_end = (1 - np.abs(along)) * length / 2 + 0.45 * (along > 0) * breaks
    from_side = (1 - np.abs(across)) * width / 2 + 0.07 * patch.noise(1.5, 1.5)
    ridge = np.exp(-((from_side / 0.45) ** 2)) * (across > 0) * (0.6 + 0.25 * patch.noise(4, 4))
    height = patch.rng.uniform(0.2, 0.8) + 0.4 * along + tilt * across + ridge + 0.035 * scrapes
    return _Mark(np.minimum(from_end, from_side), 0.3 * scrapes, 0.9 * breaks + 0.3 * scrapes, height)


def _bristle_mark(patch: _Patch, length: float, width: float) -> _Mark:
    """A slightly curved, rounded stroke with a groove for each bristle, which frays at the end."""
    along = 2 * patch.x / length
    bend = patch.rng.uniform(-0.3, 0.3) * width * (along**2 - 0.4)
    across = 2 * (patch.y - bend) / width / (1 - 0.2 * along.clip(-1, 1))
    hairs, tufts = patch.noise(max(length / 3, 1.2), 0.3), patch.noise(length / 1.5, 0.6 + width / 25)
    bristles = patch.bent(0.7 * hairs + 0.65 * tufts, bend)
    frayed = along + 0.13 * bristles * (along + 0.6).clip(0)
    inside = 1 - np.cbrt(np.abs(frayed) ** 3 + np.abs(across) ** 3)
    body = np.sqrt((2.5 * inside).clip(0, 1)) * (0.6 - 0.25 * along) * min(1, 0.35 + width / 4)
    height = body + 0.17 * bristles * (1 + 0.4 * patch.noise(4, 3))
    grain = 0.8 * bristles + 0.5 * patch.noise(0.6, 0.4)
    return _Mark(inside * width / 2, min(0.06 * length, 1) * bristles, grain, height)


def turned(mark: PixelMap, degrees: float) -> PixelMap:
    """`mark` rotated clockwise about its centre, in an array just large enough to hold it."""
    height, width = mark.shape[:2]
    matrix: PixelMap = cv2.getRotationMatrix2D(((width - 1) / 2, (height - 1) / 2), -degrees, 1)
    size = np.ceil(np.abs(matrix[:, :2]) @ (width, height)).astype(int)
    matrix[:, 2] += (size - (width, height)) / 2
    return cv2.warpAffine(mark, matrix, size.tolist())
