"""Each statistic against k, as coordinates for the page's small charts."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from botross.themes.clustering.statistics import STATISTICS, Statistic
from botross.themes.clustering.sweep import Clustering
from botross.themes.options import METHODS


class Plot(NamedTuple):
    name: str
    statistic: Statistic
    low: float
    high: float
    lines: dict[str, list[tuple[float, float, Clustering]]]
    """For each method, x and y in 0..1 (y downwards) and the clustering that they stand for."""


def short(value: float) -> str:
    """A number in few characters: 0.133, 79.6, 1.63M."""
    for size, suffix in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if abs(value) >= size:
            return f"{value / size:.3g}{suffix}"
    return f"{value:.3g}"


def make_plots(clusterings: Sequence[Clustering]) -> list[Plot]:
    """One for each statistic that is defined for any of `clusterings`, which are in order of k."""
    plots, first, last = [], clusterings[0].k, clusterings[-1].k
    for name, statistic in STATISTICS.items():
        values = [(each, each.statistics[name]) for each in clusterings if np.isfinite(each.statistics[name])]
        if values:
            low, high = min(value for _, value in values), max(value for _, value in values)
            dots = [(_share(each.k, first, last), 1 - _share(value, low, high), each) for each, value in values]
            lines = {str(method): [dot for dot in dots if dot[2].method == method] for method in METHODS}
            plots.append(Plot(name, statistic, low, high, lines))
    return plots


def _share(value: float, low: float, high: float) -> float:
    return (value - low) / (high - low) if high > low else 0.5
