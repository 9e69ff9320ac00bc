"""The options of `find_themes`, which the command line, the tab and the endpoint all read."""

from dataclasses import dataclass
from typing import Literal, get_args

from botross.core.errors import BotRossError

Method = Literal["kmeans", "hierarchical", "mixture"]
Features = Literal["pixels", "style", "content", "tags"]

METHODS: dict[Method, str] = {"kmeans": "k-means", "hierarchical": "complete linkage", "mixture": "Gaussian mixture"}
FEATURES: tuple[Features, ...] = get_args(Features)
SWEEP = range(4, 26)
MAX_K = 100
CLOSEST = 8
"""How many pictures a search lists."""
MAX_PICTURES = 20_000
SAMPLE = 2_000
"""Past this many pictures, what needs every pair of them is worked out on a sample of this size."""


@dataclass(frozen=True)
class ThemeOptions:
    method: Method | None = None
    """None takes the recommended method."""
    k: int | None = None
    """How many themes. None takes the recommended number."""
    features: Features = "pixels"
    components: int | None = None
    """How many principal components to keep. None keeps all, as the essay does."""
    seed: int = 0

    def __post_init__(self) -> None:
        for name, choices in (("method", (*METHODS, None)), ("features", FEATURES)):
            if getattr(self, name) not in choices:
                listed = ", ".join(filter(None, choices))
                raise BotRossError(f"{name} must be one of {listed}, not {getattr(self, name)!r}")
        for name, low, high in (("k", 1, MAX_K), ("components", 1, MAX_PICTURES), ("seed", 0, 2**32 - 1)):
            value = getattr(self, name)
            if value is None and name != "seed":
                continue
            if not hasattr(value, "__index__") or not low <= value <= high:
                raise BotRossError(f"{name} must be a whole number from {low} to {high}, not {value!r}")
