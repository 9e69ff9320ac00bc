"""The options of a collage."""

import re
from dataclasses import dataclass
from numbers import Integral
from typing import Literal

from botross.core.errors import BotRossError
from botross.core.options import SEEDS, Options, option

Size = tuple[int, int]
"""Width and height in pixels."""
Cut = Literal["shapes", "colours", "figures"]
Layout = Literal["landscape", "random"]
PieceSize = Literal["small", "medium", "large"]
Edges = Literal["torn", "feathered", "hard"]

MAX_SIDE = 4096
DEFAULT_SIZE = "900x675"


@dataclass(frozen=True)
class CollageOptions(Options):
    size: Size = option(
        (900, 675),
        f"WIDTHxHEIGHT, up to {MAX_SIDE} a side. By default {DEFAULT_SIZE}, or that area in the guide's shape.",
    )
    seed: int = option(0, "The same seed and sources give the same collage.", SEEDS)
    cut: Cut = option(
        "shapes",
        "Shapes follow colour and texture; colours are plain k-means; figures keep a tree or a cabin whole, slowly.",
    )
    layout: Layout = option(
        "landscape",
        "Landscape builds one scene, and fills a sketch by meaning. Random takes any pieces, or goes by colour.",
    )
    piece_size: PieceSize = option("medium", "Smaller pieces draw on more paintings.")
    edges: Edges = option("torn", "Torn paper, a soft blend, or every pixel as it was.")

    def __post_init__(self) -> None:
        super().__post_init__()
        sides = self.size if isinstance(self.size, tuple | list) else ()
        if len(sides) != 2 or not all(isinstance(side, Integral) and 1 <= side <= MAX_SIDE for side in sides):
            raise BotRossError(f"size: needs a width and a height from 1 to {MAX_SIDE}, not {self.size}")


DEFAULTS = CollageOptions()


def parse_size(text: str) -> Size:
    """`"800x600"` as (800, 600)."""
    sides = re.fullmatch(r"\s*(\d{1,9})\s*[xX\N{MULTIPLICATION SIGN}]\s*(\d{1,9})\s*", text)
    if not sides:
        raise BotRossError(f"size: write it as WIDTHxHEIGHT, such as {DEFAULT_SIZE}, not {text!r}")
    return int(sides[1]), int(sides[2])
