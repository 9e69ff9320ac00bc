"""The options of a style transfer."""

import math
from collections.abc import Sequence, Sized
from dataclasses import dataclass
from numbers import Real
from typing import Literal

from botross.core.errors import BotRossError
from botross.core.options import SEEDS, Options, option

Method = Literal["fast", "paper"]

MAX_STYLES = 8


@dataclass(frozen=True)
class StyleOptions(Options):
    size: int = option(512, "The result's longer side, in pixels.", (64, 2048), step=64)
    strength: float = option(1.0, "0 leaves the photo as it is; at 2 the style may bend its shapes.", (0, 2), step=0.05)
    stroke_size: float = option(1.0, "Magnifies the style's brushwork.", (0.5, 2), step=0.05)
    keep_colours: bool = option(False, "Take only the brushwork from the style.")
    effort: float = option(1.0, "More steps take longer and give a cleaner surface.", (0.1, 10), step=0.05)
    method: Method = option(
        "fast", "Fast works from coarse to fine; the paper's starts from noise at full size and takes far longer."
    )
    seed: int = option(0, "Another seed puts the strokes elsewhere.", SEEDS)
    regions: bool = option(True, "In landscapes, paint sky like the style's sky, water like its water, and so on.")

    @property
    def finds_regions(self) -> bool:
        return self.regions and self.method == "fast"


DEFAULTS = StyleOptions()


def blend_shares(count: int, weights: Sequence[float] | None) -> list[float]:
    """The shares of `count` styles, which add up to 1."""
    if not 1 <= count <= MAX_STYLES:
        raise BotRossError(f"styles: give from 1 to {MAX_STYLES} pictures, not {count}")
    weights = [1.0] * count if weights is None else weights
    if not isinstance(weights, Sized) or len(weights) != count:
        raise BotRossError(f"weights: give a list with one for each style ({count}), not {weights}")
    if not all(isinstance(weight, Real) and weight >= 0 for weight in weights) or not 0 < sum(weights) < math.inf:
        raise BotRossError(f"weights: must be numbers from 0 up and not all 0, not {weights}")
    return [weight / sum(weights) for weight in weights]
