"""Measures of a clustering, named and defined as in `cluster.stats` of R's fpc."""

from typing import Literal, NamedTuple

import numpy as np
import scipy

from botross.themes.geometry import Floats, Indices, centroids, one_hot, squared_lengths


class Statistic(NamedTuple):
    better: Literal["higher", "lower", "neither"]
    meaning: str


STATISTICS = {
    "min.separation": Statistic("higher", "the gap between the two closest pictures of different themes"),
    "max.diameter": Statistic("lower", "the width of the widest theme"),
    "average.between": Statistic("higher", "the mean distance between pictures of different themes"),
    "average.within": Statistic("lower", "the mean distance between pictures of one theme"),
    "wb.ratio": Statistic("lower", "distance within themes over distance between them"),
    "dunn": Statistic("higher", "the smallest gap over the widest theme"),
    "dunn2": Statistic("higher", "the two closest themes over the loosest one, by mean distances"),
    "entropy": Statistic("neither", "how even the themes are in size"),
    "within.cluster.ss": Statistic("lower", "squared distances to the centres, which k-means minimises"),
    "ch": Statistic("higher", "spread between themes over spread within, allowing for k"),
    "avg.silwidth": Statistic("higher", "how much closer pictures are to their own theme than to the next"),
    "pearsongamma": Statistic("higher", "how well distance predicts being in different themes"),
    "widestgap": Statistic("lower", "the widest gap inside any theme"),
    "sindex": Statistic("higher", "the gap to another theme, for the tenth of pictures closest to one"),
    "bic": Statistic("higher", "the mixture's likelihood, less a charge for its parameters"),
}


def centre_statistics(points: Floats, labels: Indices) -> dict[str, float]:
    """The three statistics that need no distances between pairs. Every label from 0 to k - 1 must occur."""
    sizes = np.bincount(labels)
    n, k, mean = len(labels), len(sizes), points.mean(0)
    total = squared_lengths(points).sum() - n * mean @ mean
    between = sizes @ squared_lengths(centroids(points, labels) - mean)
    within = total - between if total - between > total * 1e-12 else np.float64(0)
    with np.errstate(divide="ignore", invalid="ignore"):
        ch = between * (n - k) / (within * (k - 1)) if k > 1 else np.nan
    return {"entropy": float(sizes / n @ np.log(n / sizes)), "within.cluster.ss": float(within), "ch": float(ch)}


@np.errstate(divide="ignore", invalid="ignore")
def pair_statistics(apart: Floats, labels: Indices) -> dict[str, float]:
    """The eleven statistics that need the (n, n) distances. An undefined one is NaN or absent."""
    _, labels, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    n, everyone, shared = len(labels), np.arange(len(labels)), sizes > 1
    if len(sizes) < 2:
        return {}

    diameter = widest_gap = np.float64(0)
    to_outside = np.empty(n)
    for cluster in range(len(sizes)):
        members = np.flatnonzero(labels == cluster)
        rows = apart[members]
        if len(members) > 1:
            inside = scipy.spatial.distance.squareform(rows[:, members], checks=False)
            diameter = max(diameter, inside.max())
            spanning_tree = scipy.cluster.hierarchy.linkage(inside, "single")
            widest_gap = max(widest_gap, spanning_tree[-1, 2])  # its longest edge
        rows[:, members] = np.inf
        to_outside[members] = rows.min(1)

    point_sums = apart @ one_hot(labels)  # (n, k): from each point to all of each cluster
    cluster_sums = one_hot(labels).T @ point_sums  # (k, k), counting ordered pairs, as do the counts below
    inner_means = cluster_sums.diagonal()[shared] / (sizes * (sizes - 1))[shared]
    outer_means = (cluster_sums / np.outer(sizes, sizes))[np.triu_indices(len(sizes), 1)]
    pairs, inner_pairs = n * (n - 1), sizes @ (sizes - 1)
    between = (cluster_sums.sum() - cluster_sums.trace()) / (pairs - inner_pairs)
    within = sizes[shared] @ inner_means / sizes[shared].sum()

    to_own = point_sums[everyone, labels] / (sizes - 1)[labels]
    point_sums[everyone, labels] = np.inf
    to_next = (point_sums / sizes).min(1)
    silhouettes = np.where(shared[labels], np.nan_to_num((to_next - to_own) / np.maximum(to_own, to_next)), 0)

    # Pearson's gamma is the correlation of distance with a 0/1 flag, which follows from the two groups' means.
    deviation = np.sqrt(np.vdot(apart, apart) / pairs - (cluster_sums.sum() / pairs) ** 2)
    inner_share = inner_pairs / pairs
    gamma = (between - cluster_sums.trace() / inner_pairs) * np.sqrt(inner_share * (1 - inner_share)) / deviation

    values = {
        "min.separation": to_outside.min(),
        "max.diameter": diameter,
        "average.between": between,
        "average.within": within,
        "wb.ratio": within / between,
        "dunn": to_outside.min() / diameter,
        "dunn2": outer_means.min() / inner_means.max(initial=0),
        "avg.silwidth": silhouettes.mean(),
        "pearsongamma": gamma,
        "widestgap": widest_gap,
        "sindex": np.sort(to_outside)[: max(1, n // 10)].mean(),
    }
    return {name: float(value) for name, value in values.items()}
