"""Single strokes: the mark that a tool leaves, and the direction in which to move it."""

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
    rows, columns = np.indices(shape, np.float32)
    x, y = (columns - columns.mean()) / scale, (rows - rows.mean()) / scale
    along = 2 * x / length

    def noise(long: float, wide: float) -> PixelMap:
        return smooth_noise(shape, long * scale, wide * scale, rng)

    height: PixelMap
    if tool.blade:  # A flat, tapering slab with a ridge on one side, whose paint breaks up at the end.
        along += rng.uniform(-0.4, 0.4) * y / width
        across = 2 * y / width / (1 + rng.uniform(-0.45, 0.45) * along.clip(-1, 1))
        scrapes, breaks = noise(9, 0.4), 0.8 * noise(1.3, 0.7) + 0.5 * noise(0.45, 0.3)
        from_end = (1 - np.abs(along)) * length / 2 + 0.45 * (along > 0) * breaks
        from_side = (1 - np.abs(across)) * width / 2 + 0.07 * noise(1.5, 1.5)
        opacity = np.minimum(from_end, from_side) * scale + 0.5
        ridge = np.exp(-((from_side / 0.45) ** 2)) * (across > 0) * (0.6 + 0.25 * noise(4, 4))
        height = rng.uniform(0.2, 0.8) + 0.4 * along + rng.uniform(-0.4, 0.4) * across + ridge + 0.035 * scrapes
        grain, drag = 0.9 * breaks + 0.3 * scrapes, 0.3 * scrapes
    else:  # A slightly curved, rounded stroke with a groove for each bristle, which frays at the end.
        bend = rng.uniform(-0.3, 0.3) * width * (along**2 - 0.4)
        straight = 0.7 * noise(max(length / 3, 1.2), 0.3) + 0.65 * noise(length / 1.5, 0.6 + width / 25)
        bristles = cv2.remap(straight, columns, rows - bend * scale, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
        across = 2 * (y - bend) / width / (1 - 0.2 * along.clip(-1, 1))
        inside = 1 - np.cbrt(np.abs(along + 0.13 * bristles * (along + 0.6).clip(0)) ** 3 + np.abs(across) ** 3)
        opacity = 4 * inside if tool.thickness < 0.5 else inside * width * scale / 2 + 0.5
        body = np.sqrt((2.5 * inside).clip(0, 1)) * (0.6 - 0.25 * along) * min(1, 0.35 + width / 4)
        height = body + 0.17 * bristles * (1 + 0.4 * noise(4, 3))
        grain, drag = 0.8 * bristles + 0.5 * noise(0.6, 0.4), min(0.06 * length, 1) * bristles
    paint = [drag - tool.flatness * x, -tool.flatness * y, grain + rng.normal(0, 0.55), height]
    return opacity.clip(0, 1).astype(np.float32), np.dstack(paint).astype(np.float32)


def turned(mark: PixelMap, degrees: float) -> PixelMap:
    """`mark` rotated clockwise about its centre, in an array just large enough to hold it."""
    height, width = mark.shape[:2]
    matrix: PixelMap = cv2.getRotationMatrix2D(((width - 1) / 2, (height - 1) / 2), -degrees, 1)
    size = np.ceil(np.abs(matrix[:, :2]) @ (width, height)).astype(int)
    matrix[:, 2] += (size - (width, height)) / 2
    return cv2.warpAffine(mark, matrix, size.tolist())
