"""From pixels to clusters, and from clusters to connected regions."""

from collections.abc import Iterator
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

SAMPLES = 2500
RESTARTS = 3
CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))


def to_lab(pixels: Array) -> Array:
    """8-bit RGB as float32 CIELAB, in which distance follows perceived difference."""
    return cv2.cvtColor(pixels.astype(np.float32) / 255, cv2.COLOR_RGB2Lab)


def cluster(features: Array, k: int, restarts: int = RESTARTS) -> Array:
    """k-means on (H, W, D) features, fitted on a fixed sample of them. Returns (H, W) cluster numbers from 0."""
    points = features.reshape(-1, features.shape[-1]).astype(np.float32)
    sample = points[np.random.default_rng(0).choice(len(points), min(len(points), max(SAMPLES, 20 * k)), replace=False)]
    centres: Array = sample
    if len(sample) > k:
        cv2.setRNGSeed(1)  # This affects only the calling thread.
        until = (cv2.TERM_CRITERIA_MAX_ITER | cv2.TERM_CRITERIA_EPS, 25, 0.005 * float(sample.std()))
        centres = cv2.kmeans(sample, k, np.empty(0), until, restarts, cv2.KMEANS_PP_CENTERS)[2]
    bias = (centres**2).sum(1) / 2
    nearest = [(rows @ centres.T - bias).argmax(1) for rows in np.array_split(points, len(points) // 8192 + 1)]
    return np.concatenate(nearest).reshape(features.shape[:2])


def largest_regions(clusters: Array) -> Array:
    """Each cluster's largest 4-connected component, numbered from 1. The rest is 0."""
    regions = np.zeros(clusters.shape, np.uint16)
    for number, (components, areas) in enumerate(_components(clusters), 1):
        regions[components == areas.argmax()] = number
    return regions


def all_regions(clusters: Array, min_share: float) -> Array:
    """A partition into 4-connected regions, numbered from 1 in the order of their clusters.

    Components under `min_share` of the area go to their neighbours.
    """
    regions = np.zeros(clusters.shape, np.uint16)
    count = 0
    for components, areas in _components(clusters):
        for component in np.flatnonzero(areas >= min_share * clusters.size):
            count += 1
            regions[components == component] = count
    if not count:
        return regions + 1
    while not regions.all():
        cv2.copyTo(cv2.dilate(regions, CROSS), (regions == 0).view(np.uint8), regions)
    return regions


def smooth_noise(size: tuple[int, int], knots: tuple[int, int], random: np.random.Generator) -> Array:
    """Noise from about -1 to 1 that bends through this many random values across and down."""
    return cv2.resize(random.uniform(-1, 1, knots[::-1]).astype(np.float32), size, interpolation=cv2.INTER_CUBIC)


def distance_to(mask: Array) -> Array:
    """Each pixel's distance to the nearest one in `mask`."""
    return cv2.distanceTransform((~mask).view(np.uint8), cv2.DIST_L2, 3)


def outlines(regions: Array) -> Array:
    """True on both sides of every border between regions."""
    return cv2.morphologyEx(regions, cv2.MORPH_GRADIENT, CROSS) > 0


def _components(clusters: Array) -> Iterator[tuple[Array, Array]]:
    """For each cluster that has pixels: its map of components, and their areas. The rest is component 0, of area 0."""
    for number in np.flatnonzero(np.bincount(clusters.ravel())):
        inside = clusters == number
        components = cv2.connectedComponents(inside.view(np.uint8), connectivity=4)[1]
        yield components, np.bincount(components[inside])
