"""Every method at every k, each with its statistics."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import scipy

from botross.themes.clustering.kmeans import kmeans_plus_plus, refine
from botross.themes.clustering.mixture import fit_mixture
from botross.themes.clustering.statistics import STATISTICS, centre_statistics, pair_statistics
from botross.themes.geometry import Floats, Indices, centroids, distances, one_hot, pair_distances, sample_indices
from botross.themes.options import METHODS, SAMPLE, Method

RANDOM_STARTS = 3


@dataclass(frozen=True)
class Clustering:
    method: Method
    k: int
    labels: Indices
    """(n,), from 0 for the largest cluster. A mixture may leave fewer than `k` in use."""
    statistics: dict[str, float]
    """Everything in STATISTICS; NaN where it is undefined."""

    def __str__(self) -> str:
        return f"{METHODS[self.method]} with k = {self.k}"


def sweep(points: Floats, ks: Sequence[int], seed: int = 0, sample_size: int = SAMPLE) -> Iterator[Clustering]:
    """Three clusterings of (n, p) points for each k. No k may exceed the number of distinct points.

    Past `sample_size` points, a sample gives k-means its start, the mixture its fit and the pair statistics.
    """
    complete = _tree(points, "complete")
    chosen = sample_indices(len(points), sample_size, seed)
    sample, squares = points[chosen], points**2
    apart = distances(sample, sample)
    ward = _tree(sample, "ward")
    distinct = len(np.unique(apart.argmin(1)))

    def measured(method: Method, k: int, labels: Indices, bic: float = np.nan) -> Clustering:
        labels = _by_size(labels)
        values = centre_statistics(points, labels) | pair_statistics(apart, labels[chosen]) | {"bic": bic}
        return Clustering(method, k, labels, {name: values.get(name, np.nan) for name in STATISTICS})

    for k in ks:
        cut, start = _cut(complete, k), _cut(ward, min(k, distinct))
        if distinct < k:  # the sample missed the few pictures that are not copies
            labels, _ = refine(points, cut)
        else:
            labels = _kmeans(sample, apart, start, seed)
            if len(sample) < len(points):
                widened = distances(points, centroids(sample, labels)).argmin(1)
                widened[chosen] = labels
                labels, _ = refine(points, widened)
        yield measured("kmeans", k, labels)
        yield measured("hierarchical", k, cut)

        mixture = fit_mixture(sample, one_hot(start))  # mclust too starts from a hierarchical clustering
        responsibilities, log_likelihood = mixture.expect(points, squares)
        yield measured("mixture", k, responsibilities.argmax(1), mixture.bic(log_likelihood, len(points)))


def kmeans_of(points: Floats, seed: int) -> Callable[[int], Indices]:
    """A function from k to the labels that `sweep` finds by k-means, for points that it would not sample."""
    apart, ward = distances(points, points), _tree(points, "ward")
    return lambda k: _kmeans(points, apart, _cut(ward, k), seed)


def _kmeans(points: Floats, apart: Floats, start: Indices, seed: int) -> Indices:
    """The best labels that refining reaches from `start` and from a few random starts with as many clusters."""
    k = int(start.max()) + 1
    random = np.random.default_rng([seed, k])
    starts = [start, *(kmeans_plus_plus(apart, k, random) for _ in range(RANDOM_STARTS))]
    return min((refine(points, each) for each in starts), key=lambda result: result[1])[0]


def _tree(points: Floats, rule: str) -> Floats:
    if len(points) == 1:
        return np.empty((0, 4))
    tree = scipy.cluster.hierarchy.linkage(pair_distances(points), rule)
    tree[:, 2] = np.arange(len(tree))  # ranks for heights, so that ties cannot leave a cut short of k clusters
    return tree


def _cut(tree: Floats, k: int) -> Indices:
    if k == 1:
        return np.zeros(len(tree) + 1, np.intp)
    return scipy.cluster.hierarchy.fcluster(tree, len(tree) - k + 0.5, "distance").astype(np.intp) - 1


def _by_size(labels: Indices) -> Indices:
    """Renumbered from the largest cluster down, so that one partition always gets the same labels."""
    _, firsts, labels, sizes = np.unique(labels, return_index=True, return_inverse=True, return_counts=True)
    return np.argsort(np.lexsort((firsts, -sizes)))[labels]
