"""What the pad and the server say to each other, with the limits on it."""

from collections.abc import Sequence
from typing import Annotated, Any, Self

import numpy as np
from PIL import Image
from pydantic import Base64Bytes, BaseModel, Field, model_validator

from botross.core.brushes import Brush, Labels
from botross.core.errors import BotRossError

CANVAS = (448, 336)
"""The usual canvas. Other shapes have about its area."""
MAX_ASPECT = 3
MAX_AREA = 160_000

Side = Annotated[int, Field(ge=208, le=688)]
Level = Annotated[float, Field(ge=0, le=1)]
Colour = tuple[Level, Level, Level]


class Message(BaseModel):
    action: str
    request: Any
    visitor: str = Field(max_length=64)
    """A random name that the page gives itself."""


class Sketch(BaseModel):
    """A label map, row by row, as runs of one brush."""

    width: Side
    height: Side
    ids: list[Annotated[int, Field(ge=0, le=255)]] = Field(max_length=MAX_AREA)
    lengths: list[Annotated[int, Field(ge=1, le=MAX_AREA)]] = Field(max_length=MAX_AREA)

    @model_validator(mode="after")
    def _runs_cover_the_canvas(self) -> Self:
        if len(self.ids) != len(self.lengths) or not sum(self.lengths) == self.width * self.height <= MAX_AREA:
            raise ValueError("the runs do not make a canvas")
        return self

    def labels(self, brushes: Sequence[Brush]) -> Labels:
        if not set(self.ids) <= {brush.id for brush in brushes}:
            raise BotRossError("The sketch uses a brush that this painter lacks.")
        return np.repeat(np.array(self.ids, np.uint8), self.lengths).reshape(self.height, self.width)


class Take(BaseModel):
    sketch: Sketch
    seed: int = Field(ge=0, lt=2**31)


class PaletteRequest(Take):
    mood: str = Field("auto", max_length=64)
    picture: Base64Bytes | None = Field(None, max_length=100_000)
    """A small picture whose mood is wanted instead."""
    colours: dict[str, Annotated[str, Field(pattern="^#[0-9a-f]{6}$")]] = Field({}, max_length=256)


class PaintRequest(Take):
    palette: list[tuple[Colour, Colour]] = Field(max_length=256)


class SendRequest(PaintRequest):
    painted: bool
    """Whether the painting goes to the other tab, or the sketch."""


def pack_sketch(labels: Labels) -> dict[str, Any]:
    """`labels` at the pad's size, in the form of a `Sketch`."""
    aspect = np.clip(labels.shape[1] / labels.shape[0], 1 / MAX_ASPECT, MAX_ASPECT)
    width, height = (16 * round((CANVAS[0] * CANVAS[1] * ratio) ** 0.5 / 16) for ratio in (aspect, 1 / aspect))
    flat = np.asarray(Image.fromarray(labels).resize((width, height), Image.Resampling.NEAREST)).ravel()
    starts = np.flatnonzero(np.r_[True, flat[1:] != flat[:-1]])
    lengths = np.diff(starts, append=flat.size)
    return {"width": width, "height": height, "ids": flat[starts].tolist(), "lengths": lengths.tolist()}
