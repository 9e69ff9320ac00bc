"""k-means by Hartigan's rule.

Lloyd's rule, which scikit-learn uses, stalls early in hundreds of dimensions because every point pulls its own centre
towards itself. Hartigan's allows for that pull, so a few starts reach a lower inertia than many of Lloyd's.
"""

import numpy as np

from botross.themes.geometry import Floats, Indices, one_hot, squared_lengths

TOLERANCE = 2e-5
"""Refining stops once a round lowers the inertia by less than this share."""


def kmeans_plus_plus(apart: Floats, k: int, random: np.random.Generator) -> Indices:
    """Labels from k-means++ seeding, given (n, n) distances between at least `k` distinct points."""
    centres = [random.integers(len(apart))]
    nearest = apart[centres[0]]
    for _ in range(k - 1):
        cumulative = np.cumsum(nearest**2)
        centres.append(np.searchsorted(cumulative, random.random() * cumulative[-1], side="right"))
        nearest = np.minimum(nearest, apart[centres[-1]])
    return apart[centres].argmin(0)


def refine(points: Floats, labels: Indices) -> tuple[Indices, float]:
    """Move points between clusters while that lowers the inertia, and return both. No cluster is ever emptied."""
    labels, everyone, k = labels.copy(), np.arange(len(points)), int(labels.max()) + 1
    lengths = squared_lengths(points)
    sums, sizes = one_hot(labels).T @ points, np.bincount(labels).astype(float)

    def inertia_of(sums: Floats, sizes: Floats) -> float:
        return float(lengths.sum() - (squared_lengths(sums) / sizes).sum()) if sizes.all() else np.inf

    inertia = inertia_of(sums, sizes)
    while True:
        centres = sums / sizes[:, None]
        squared = lengths[:, None] - 2 * (points @ centres.T) + squared_lengths(centres)
        saved = squared[everyone, labels] * np.where(sizes > 1, sizes / np.maximum(sizes - 1, 1), 0)[labels]
        costs = squared * (sizes / (sizes + 1))
        costs[everyone, labels] = np.inf
        targets = costs.argmin(1)
        gains = saved - costs[everyone, targets]
        movers = np.argsort(-gains)[: np.count_nonzero(gains > 0)]
        # Each gain holds for that move alone. Try them all at once, then the better half, and so on.
        while len(movers):
            change = one_hot(targets[movers], k) - one_hot(labels[movers], k)
            moved = sums + change.T @ points[movers], sizes + change.sum(0)
            if inertia_of(*moved) < inertia:
                break
            movers = movers[: len(movers) // 2]
        else:
            return labels, inertia
        labels[movers] = targets[movers]
        sums, sizes = moved
        before, inertia = inertia, inertia_of(sums, sizes)
        if before - inertia < TOLERANCE * before:
            return labels, inertia
