"""The options of a collage, declared once for the API, the CLI and the app."""

import re
from dataclasses import dataclass
from numbers import Integral
from typing import Literal, get_args

from botross.core.errors import BotRossError

Size = tuple[int, int]
"""Width and height in pixels."""
Cut = Literal["shapes", "colours", "figures"]
Layout = Literal["landscape", "random"]
PieceSize = Literal["small", "medium", "large"]
Edges = Literal["torn", "feathered", "hard"]

MAX_SIDE = 4096
CHOICES: dict[str, tuple[str, ...]] = {
    "cut": get_args(Cut),
    "layout": get_args(Layout),
    "piece_size": get_args(PieceSize),
    "edges": get_args(Edges),
}


@dataclass(frozen=True)
class CollageOptions:
    size: Size = (900, 675)
    seed: int = 0
    cut: Cut = "shapes"
    layout: Layout = "landscape"
    piece_size: PieceSize = "medium"
    edges: Edges = "torn"

    def __post_init__(self) -> None:
        sides = self.size if isinstance(self.size, tuple | list) else ()
        if len(sides) != 2 or not all(isinstance(side, Integral) and 1 <= side <= MAX_SIDE for side in sides):
            raise BotRossError(f"size: needs a width and a height from 1 to {MAX_SIDE}, not {self.size}")
        if not isinstance(self.seed, Integral) or self.seed < 0:
            raise BotRossError(f"seed: must be a whole number from 0 up, not {self.seed}")
        for name, choices in CHOICES.items():
            if getattr(self, name) not in choices:
                raise BotRossError(f"{name}: must be one of {', '.join(choices)}, not {getattr(self, name)!r}")


DEFAULTS = CollageOptions()
DEFAULT_SIZE = "{}x{}".format(*DEFAULTS.size)
HELP = {
    "size": f"WIDTHxHEIGHT, up to {MAX_SIDE} a side. By default {DEFAULT_SIZE}, or that area in the guide's shape.",
    "seed": "The same seed and sources give the same collage.",
    "cut": "Shapes follow colour and texture; colours are plain k-means; figures keep a tree or a cabin whole, slowly.",
    "layout": "Landscape picks pieces that suit their neighbours; random pastes whatever comes.",
    "piece_size": "Smaller pieces draw on more paintings.",
    "edges": "Torn paper, a soft blend, or every pixel as it was.",
    "guide": "A photo, sketch or painting to rebuild from pieces. It takes the place of the cut and the layout.",
}


def parse_size(text: str) -> Size:
    """`"800x600"` as (800, 600)."""
    sides = re.fullmatch(r"\s*(\d{1,9})\s*[xX\N{MULTIPLICATION SIGN}]\s*(\d{1,9})\s*", text)
    if not sides:
        raise BotRossError(f"size: write it as WIDTHxHEIGHT, such as {DEFAULT_SIZE}, not {text!r}")
    return int(sides[1]), int(sides[2])
