"""The strokes of one coat: where the hand goes, and when the paint reaches each pixel."""

import cv2
import numpy as np

from botross.painting.oil.marks import draw_mark, edge_flow, stroke_angles, turned
from botross.painting.oil.tools import PixelMap, Tool, gaussian, lightness
from botross.painting.replay.coats import Coat
from botross.sketches.blanks import spread

SETTLING_FRAMES = 3
"""The gaps between bristles, and between strokes, fill in over this many frames."""
MAX_THINGS = 20
"""Of each brush, this many separate shapes are painted one by one. Smaller ones go with their nearest neighbour."""


def place_strokes(coat: Coat, rng: np.random.Generator) -> PixelMap:
    """(N, 2) x and y at scale 1, in order: one thing after another from the back, each in a zigzag from its top."""
    tool = coat.layer.stage.tool
    step = round(0.55 * (tool.length * tool.width) ** 0.5)
    pixels = rng.permutation(np.argwhere(coat.area)[:, ::-1])
    _, first, counts = np.unique(pixels // step @ (1, coat.area.shape[1]), return_index=True, return_counts=True)
    places = pixels[first[counts >= min(0.1 * step**2, counts.max())]]  # One stroke to each cell of a grid.
    x, y = places.T
    band = y // (2 * step)
    return places[np.lexsort((np.where(band % 2, -x, x), band, _number_things(coat.layer.shapes)[y, x]))]


def _number_things(shapes: PixelMap) -> PixelMap:
    """For each pixel, the rank of the nearest shape: by brush, and then from the highest foot to the lowest."""
    numbers = np.zeros(shapes.shape, np.uint8)
    for brush in np.unique(shapes[shapes > 0]):
        _, parts, stats, _ = cv2.connectedComponentsWithStats((shapes == brush).view(np.uint8))
        largest = 1 + np.argsort(stats[1:, cv2.CC_STAT_AREA])[-MAX_THINGS:]
        for part in largest[np.argsort(stats[largest, cv2.CC_STAT_TOP] + stats[largest, cv2.CC_STAT_HEIGHT])]:
            numbers[parts == part] = min(int(numbers.max()) + 1, 255)
    return spread(numbers, numbers > 0)


def lay_coat(coat: Coat, places: PixelMap, frames: int, rng: np.random.Generator) -> tuple[PixelMap, PixelMap]:
    """Two maps at the size of the coat's picture, for strokes at `places` that take `frames` in all.

    The first is the frame at which each pixel starts to show. The second is the opacity that it reaches, which is 1
    in the painted rows and shows the marks of a dry brush below them.
    """
    tool, (height, width) = coat.layer.stage.tool, coat.picture.shape[:2]
    scale, interval = coat.scale, frames / len(places)
    marks = [_timed_mark(tool, scale, max(interval, 1), rng) for _ in range(8)]
    angles = stroke_angles(tool, edge_flow(lightness(coat.layer.render).astype(np.float32) / 255), places, rng)
    angles[(np.diff(places[:, 0], append=0) < 0) & (np.abs(angles) < 30)] += 180  # Level strokes follow the hand.

    # Whatever no stroke touches follows the nearest stroke, so that the coat ends up whole.
    order = np.zeros(coat.area.shape, np.uint8)
    order[places[:, 1], places[:, 0]] = np.linspace(1, 255, len(places))
    late = gaussian(spread(order, order > 0).astype(np.float32), 3) * frames / 255 + SETTLING_FRAMES
    margin = round(1.5 * tool.length * scale) + 8
    times = np.pad(cv2.resize(late, (width, height)), margin)
    opacity = np.zeros_like(times)
    for index, (place, angle) in enumerate(zip(places, angles, strict=True)):
        delay, wetness = cv2.split(turned(marks[rng.integers(len(marks))], angle))
        left, top = (place * scale + margin - np.array(delay.shape[::-1]) / 2).astype(int)
        box = np.s_[top : top + delay.shape[0], left : left + delay.shape[1]]
        np.minimum(times[box], index * interval + delay, out=times[box], where=wetness > 0.02)
        opacity[box] += (1 - opacity[box]) * wetness
    inner = np.s_[margin:-margin, margin:-margin]
    depth = np.inf if coat.layer.depth == len(coat.area) else coat.layer.depth
    solid = ((depth - np.arange(height, dtype=np.float32) / scale) / 14).clip(0, 1)
    return times[inner], np.maximum(opacity[inner], solid[:, None])


def _timed_mark(tool: Tool, scale: float, frames: float, rng: np.random.Generator) -> PixelMap:
    """(H, W, 2): how many frames after its start a stroke reaches each pixel, and how much paint it leaves there."""
    opacity, paint = draw_mark(tool, scale, rng)
    along = np.linspace(0, 1, opacity.shape[1], dtype=np.float32)
    wetness = opacity * (1.1 - 0.6 * along + 0.4 * paint[..., 2]).clip(0.03, 1)
    return np.dstack([frames * along + SETTLING_FRAMES * (1 - wetness), wetness])
