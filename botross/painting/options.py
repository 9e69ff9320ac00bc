"""The options of a painting."""

from dataclasses import dataclass

from botross.core.options import SEEDS, Options, option
from botross.painting.colours.moods import MOODS


@dataclass(frozen=True)
class PaintOptions(Options):
    seed: int = option(0, "The same seed gives the same picture.", SEEDS)
    mood: str = option("auto", "The colours and the light; auto suits them to the sketch.", choices=("auto", *MOODS))
    scale: int = option(2, "1 is about 448 x 336, in the sketch's shape; 2 is twice that.", choices=(1, 2))
