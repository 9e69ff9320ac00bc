"""Principal components and Euclidean distances, through matrix products."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]


def principal_components(vectors: NDArray[np.floating | np.bool_], most: int | None = None) -> Floats:
    """(n, d) as (n, p) scores, strongest first. Empty components are dropped; the rest keep every distance."""
    centred = vectors - vectors.mean(0, dtype=np.float64)
    wide = len(centred) <= centred.shape[1]
    variances, axes = np.linalg.eigh(centred @ centred.T if wide else centred.T @ centred)
    kept = np.flatnonzero(variances > variances[-1] * 1e-12)[::-1][:most]
    if not len(kept):
        return np.zeros((len(centred), 1))
    return np.ascontiguousarray(axes[:, kept] * np.sqrt(variances[kept]) if wide else centred @ axes[:, kept])


def squared_lengths(points: Floats) -> Floats:
    return np.einsum("ij,ij->i", points, points)


def distances(first: Floats, second: Floats) -> Floats:
    """The (len(first), len(second)) Euclidean distances. Equal points are exactly 0 apart."""
    lengths = squared_lengths(first)[:, None] + squared_lengths(second)
    squared = lengths - 2 * (first @ second.T)
    squared[squared < lengths * 1e-13] = 0  # rounding error, which the root would magnify
    return np.sqrt(squared, out=squared)


def pair_distances(points: Floats, rows: int = 256) -> Floats:
    """The result of scipy's `pdist`, computed faster by matrix products, `rows` points at a time."""
    pairs = np.empty(len(points) * (len(points) - 1) // 2)
    end = 0
    for top in range(0, len(points), rows):
        for index, row in enumerate(distances(points[top : top + rows], points[top:]), 1):
            start, end = end, end + len(row) - index
            pairs[start:end] = row[index:]
    return pairs


def one_hot(labels: Indices, k: int | None = None) -> Floats:
    """(n,) labels from 0 as (n, k)."""
    return np.eye(k or labels.max() + 1)[labels]


def centroids(points: Floats, labels: Indices) -> Floats:
    """The (k, p) means of the clusters. Every label from 0 to k - 1 must occur."""
    return one_hot(labels).T @ points / np.bincount(labels)[:, None]


def sample_indices(count: int, most: int, seed: int) -> Indices:
    """All of range(count), or a sorted random sample of `most`."""
    return np.sort(np.random.default_rng(seed).permutation(count)[:most])


def neighbours(points: Floats, count: int) -> Indices:
    """(n, at most count): each point's nearest others, nearest first."""
    apart = distances(points, points)
    np.fill_diagonal(apart, np.inf)
    return apart.argsort(1, stable=True)[:, : min(count, len(points) - 1)]
