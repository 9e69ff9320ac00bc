"""The options of a style transfer, declared once for the API, the CLI and the app."""

import math
from collections.abc import Sequence, Sized
from dataclasses import dataclass
from numbers import Real
from typing import Literal, get_args

from botross.core.errors import BotRossError

Method = Literal["fast", "paper"]

MAX_STYLES = 8
RANGES: dict[str, tuple[float, float]] = {
    "size": (64, 2048),
    "strength": (0, 2),
    "stroke_size": (0.5, 2),
    "effort": (0.1, 10),
    "seed": (0, 2**32 - 1),
}
HELP = {
    "size": "The result's longer side, in pixels.",
    "strength": "0 leaves the photo as it is; at 2 the style may bend its shapes.",
    "stroke_size": "Magnifies the style's brushwork.",
    "keep_colours": "Take only the brushwork from the style.",
    "effort": "More steps take longer and give a cleaner surface.",
    "method": "Fast works from coarse to fine; the paper's starts from noise at full size and takes far longer.",
    "seed": "Another seed puts the strokes elsewhere.",
    "weights": "Each style's share of the blend; equal by default.",
    "mask": "White is painted and black stays the photo. In a picture with transparency, the opaque part is painted.",
}


@dataclass(frozen=True)
class StyleOptions:
    size: int = 512
    strength: float = 1.0
    stroke_size: float = 1.0
    keep_colours: bool = False
    effort: float = 1.0
    method: Method = "fast"
    seed: int = 0

    def __post_init__(self) -> None:
        for name, (low, high) in RANGES.items():
            value, whole = getattr(self, name), name in ("size", "seed")
            if not isinstance(value, Real) or not low <= float(value) <= high or (whole and value % 1):
                kind = "a whole number" if whole else "a number"
                raise BotRossError(f"{name}: must be {kind} from {low} to {high}, not {value!r}")
        if self.method not in get_args(Method):
            raise BotRossError(f"method: must be one of {', '.join(get_args(Method))}, not {self.method!r}")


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
