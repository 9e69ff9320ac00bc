"""Coats of paint as the frames of a clip."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np
from PIL import Image

from botross.painting.oil.surface import canvas_weave
from botross.painting.oil.tools import PixelMap
from botross.painting.replay.brushwork import SETTLING_FRAMES, lay_coat, place_strokes
from botross.painting.replay.coats import Coat
from botross.painting.replay.implements import ImplementPicture

BLANK_FRAMES = 4
FADE_FRAMES = 1.2
"""How long a pixel takes to go from its old colour to its new one."""
PRIMER = (243, 239, 230)


def paint_frames(coats: Sequence[Coat], count: int, rng: np.random.Generator) -> Iterator[Image.Image]:
    """`count` frames from a blank canvas to the last coat's picture."""
    strokes = [place_strokes(coat, rng) for coat in coats]
    starts = _schedule(coats, strokes, count)
    lengths = np.diff(starts) - SETTLING_FRAMES
    hand = _hand_path(strokes, starts, lengths, beyond=np.array(coats[0].area.shape[::-1]) + 40)

    height, width = coats[0].picture.shape[:2]
    weave = np.pad(canvas_weave(4, rng), ((0, height), (0, width)), "wrap")[:height, :width]
    canvas = (PRIMER + 2 * weave[..., None]).astype(np.uint8)
    for _ in range(BLANK_FRAMES):
        yield Image.fromarray(canvas)
    for coat, places, start, length in zip(coats, strokes, starts, lengths.tolist(), strict=False):
        implement = ImplementPicture(coat.layer.stage.implement, coat.scale)
        colour = cv2.mean(cv2.resize(coat.picture, coat.area.shape[::-1]), coat.area.view(np.uint8))[:3]
        times, opacity = lay_coat(coat, places, length, rng)
        for now in _uncover(canvas, coat.picture, times, opacity, length + SETTLING_FRAMES):
            frame = Image.fromarray(canvas)
            implement.draw(frame, hand[start + now], tuple(map(round, colour)))
            yield frame
    yield Image.fromarray(canvas)


def _schedule(coats: Sequence[Coat], strokes: Sequence[PixelMap], count: int) -> PixelMap:
    """The frame at which each coat starts, and then the last frame.

    A coat's time grows only slowly with its strokes and its area, so that a cabin is not over in a blink.
    """
    efforts = [
        coat.pace * len(places) ** 0.3 * coat.area.sum() ** 0.25 for coat, places in zip(coats, strokes, strict=True)
    ]
    done = np.cumsum([0, *efforts]) / sum(efforts)
    pauses = BLANK_FRAMES + (SETTLING_FRAMES + 1) * np.arange(len(done))  # In each, the hand changes its implement.
    return pauses + np.round(done * (count - 1 - pauses[-1])).astype(int)


def _hand_path(strokes: Sequence[PixelMap], starts: PixelMap, lengths: PixelMap, beyond: PixelMap) -> PixelMap:
    """(frames, 2): x and y of the implement's tip, which comes from `beyond` the canvas and returns there."""
    times = [
        np.linspace(start, start + length, len(places), endpoint=False)
        for places, start, length in zip(strokes, starts, lengths, strict=False)
    ]
    when, where = np.concatenate([[0], *times, starts[-1:]]), np.vstack([beyond, *strokes, beyond])
    path = np.column_stack([np.interp(np.arange(starts[-1]), when, each) for each in where.T])
    return cv2.GaussianBlur(path, (1, 5), 0.7, borderType=cv2.BORDER_REPLICATE)


def _uncover(canvas: PixelMap, picture: PixelMap, times: PixelMap, opacity: PixelMap, frames: int) -> Iterator[int]:
    """Move `canvas` towards `picture` in place, and yield the number of each frame when it is ready."""
    before = canvas.copy()
    times = times.clip(0, frames - FADE_FRAMES)
    changes = (cv2.absdiff(before, picture) @ np.ones(3, np.float32) > 0) & (opacity > 0)
    first = np.where(changes, times, frames).astype(np.uint8)
    for now in range(frames):
        left, top, width, height = cv2.boundingRect(cv2.inRange(first, np.array(now - 2), np.array(now)))
        if width:  # Only this box changes.
            box = np.s_[top : top + height, left : left + width]
            weight = ((now + 1 - times[box]) / FADE_FRAMES).clip(0, 1) * opacity[box]
            canvas[box] = cv2.blendLinear(before[box], picture[box], 1 - weight, weight)
        yield now
