"""What the pad and the server say to each other, with the limits on it."""

from collections.abc import Sequence
from itertools import groupby
from typing import Annotated, Any, Literal, Self

import cv2
import numpy as np
from PIL import Image
from pydantic import Base64Bytes, BaseModel, Field, model_validator

from botross.core.brushes import Brush, Labels
from botross.core.errors import BotRossError
from botross.core.options import SEEDS
from botross.painting.options import PaintOptions
from botross.sketches.masks import line
from botross.sketches.strokes import Stroke, complete_strokes

CANVAS = (448, 336)
"""The usual canvas. Other shapes have about its area, and sides that are multiples of `SIDE_STEP`."""
SIDE_STEP = 16
MAX_ASPECT = 3
MIN_SIDE, MAX_SIDE = 208, 688
MIN_AREA, MAX_AREA = 140_000, 160_000
MAX_MARKS = 300
"""The pad merges its marks into its sketch long before this, unless the server has been out of reach."""

Side = Annotated[int, Field(ge=MIN_SIDE, le=MAX_SIDE)]
BrushId = Annotated[int, Field(ge=0, le=255)]
Coordinate = Annotated[int, Field(ge=-4 * MAX_SIDE, le=4 * MAX_SIDE)]
Seed = Annotated[int, Field(ge=SEEDS[0], le=SEEDS[1])]
Level = Annotated[float, Field(ge=0, le=1)]
Colour = tuple[Level, Level, Level]


class Canvas(BaseModel):
    width: Side
    height: Side


class Surprise(Canvas):
    seed: Seed


class Sketch(Canvas):
    """A label map, row by row, as runs of one brush."""

    ids: list[BrushId] = Field(max_length=MAX_AREA)
    lengths: list[Annotated[int, Field(ge=1, le=MAX_AREA)]] = Field(max_length=MAX_AREA)

    @model_validator(mode="after")
    def _runs_cover_the_canvas(self) -> Self:
        if len(self.ids) != len(self.lengths) or not sum(self.lengths) == self.width * self.height <= MAX_AREA:
            raise ValueError("the runs do not make a canvas")
        return self

    def unpack(self) -> Labels:
        return np.repeat(np.array(self.ids, np.uint8), self.lengths).reshape(self.height, self.width)


class Mark(BaseModel):
    """One use of a tool. A "draw" stroke is completed into a thing, and an "exact" one stays as it was drawn."""

    tool: Literal["draw", "exact", "fill"] = "draw"
    brush: BrushId
    width: float = Field(ge=1, le=MIN_SIDE)
    points: list[tuple[Coordinate, Coordinate]] = Field(min_length=1, max_length=50_000)

    def apply_as_drawn(self, labels: Labels) -> None:
        if self.tool == "fill":
            x, y = np.clip(self.points[0], 0, np.subtract(labels.shape[::-1], 1)).tolist()
            cv2.floodFill(labels, None, (x, y), (self.brush,))
        else:
            labels[line(labels, self.points, self.width)] = self.brush


class Look(BaseModel):
    seed: Seed = PaintOptions.seed
    mood: str = Field(default=PaintOptions.mood, max_length=64)
    picture: Base64Bytes | None = Field(default=None, max_length=100_000)
    """A small picture whose mood is wanted instead."""
    colours: dict[str, Annotated[str, Field(pattern="^#[0-9a-f]{6}$")]] = Field(default={}, max_length=256)
    palette: list[tuple[Colour, Colour] | None] | None = Field(default=None, max_length=256)
    """The colours chosen for this take, before `colours`. The server chooses whatever is missing."""


class Work(BaseModel):
    """All that a painting is made from."""

    sketch: Sketch
    marks: list[Mark] = Field([], max_length=MAX_MARKS)
    look: Look = Look()

    def labels(self, brushes: Sequence[Brush]) -> Labels:
        """The sketch with what its marks stand for."""
        if not {*self.sketch.ids, *(mark.brush for mark in self.marks)} <= {brush.id for brush in brushes}:
            raise BotRossError("The sketch uses a brush that this painter lacks.")
        labels = self.sketch.unpack()
        for completed, marks in groupby(self.marks, lambda mark: mark.tool == "draw"):
            if completed:
                labels = complete_strokes(labels, [Stroke(m.brush, m.width, m.points) for m in marks], brushes)
            else:
                for mark in marks:
                    mark.apply_as_drawn(labels)
        return labels


class DownloadRequest(Work):
    scale: int
    format: Literal["png", "jpg"]


class ReplayRequest(Work):
    format: Literal["mp4", "webm"]


class SendRequest(Work):
    painted: bool
    """Whether the painting goes to the other tab, or the sketch."""


def canvas_size(width: int, height: int) -> tuple[int, int]:
    """The pad's size for a picture of this size. One of the pad's own sizes stays as it is."""
    if MIN_AREA <= width * height <= MAX_AREA and all(
        MIN_SIDE <= side <= MAX_SIDE and not side % SIDE_STEP for side in (width, height)
    ):
        return width, height
    aspect, area = min(max(width / height, 1 / MAX_ASPECT), MAX_ASPECT), CANVAS[0] * CANVAS[1]
    width, height = (SIDE_STEP * round((area * ratio) ** 0.5 / SIDE_STEP) for ratio in (aspect, 1 / aspect))
    return width, height


def pack_sketch(labels: Labels) -> dict[str, Any]:
    """`labels` in the form of a `Sketch`."""
    flat = labels.ravel()
    starts = np.flatnonzero(np.r_[True, flat[1:] != flat[:-1]])
    runs = {"ids": flat[starts].tolist(), "lengths": np.diff(starts, append=flat.size).tolist()}
    return {"width": labels.shape[1], "height": labels.shape[0], **runs}


def on_canvas(labels: Labels) -> Labels:
    """`labels` at the pad's size."""
    image = Image.fromarray(labels)
    return np.array(image.resize(canvas_size(*image.size), Image.Resampling.NEAREST))
