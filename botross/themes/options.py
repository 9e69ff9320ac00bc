"""The options of `find_themes`."""

from dataclasses import dataclass
from typing import Literal, get_args

from botross.core.options import SEEDS, Options, option

Method = Literal["kmeans", "hierarchical", "mixture"]
Features = Literal["pixels", "style", "content", "tags"]

METHODS: dict[Method, str] = {"kmeans": "k-means", "hierarchical": "complete linkage", "mixture": "Gaussian mixture"}
FEATURES: tuple[Features, ...] = get_args(Features)
SWEEP = range(4, 26)
MAX_K = 100
CLOSEST = 8
"""How many pictures a search lists."""
SAMPLE = 2_000
"""Past this many pictures, what needs every pair of them is worked out on a sample of this size."""


@dataclass(frozen=True)
class ThemeOptions(Options):
    method: Method | None = option(None, "How to cluster. Left out, it is recommended.")
    k: int | None = option(None, "How many themes. Left out, it is recommended.", (1, MAX_K))
    features: Features = option("pixels", "What to compare pictures by.")
    components: int | None = option(None, "Principal components to keep. Left out, all.", (1, 20_000))
    seed: int = option(0, "The same seed gives the same themes.", SEEDS)
