"""The options of a painting."""

from dataclasses import dataclass

from botross.core.options import SEEDS, Options, option
from botross.painting.colours.moods import MOODS


@dataclass(frozen=True)
class PaintOptions(Options):
    seed: int = option(0, "The same seed gives the same picture.", SEEDS)
    mood: str = option("auto", "The colours and the light; auto suits them to the sketch.", choices=("auto", *MOODS))
    scale: int = option(2, "Times about 448 x 336. At 4 and 8, brushwork and canvas show.", choices=(1, 2, 4, 8))
