"""Three ways to cut a picture. Each turns (H, W, 3) 8-bit RGB into (H, W) connected regions, numbered from 1."""

import zlib

import cv2
import numpy as np

from botross.collage.options import Cut, PieceSize
from botross.collage.regions import Array, all_regions, cluster, largest_regions, to_lab

COLOUR_CLUSTERS = {"small": range(10, 17), "medium": range(5, 10), "large": range(3, 5)}
SHAPE_CLUSTERS = {"small": 9, "medium": 5, "large": 3}
FIGURE_CLUSTERS = {"small": 9, "medium": 6, "large": 4}
LEAST_SHARE = 0.006


def cut_picture(pixels: Array, cut: Cut, piece_size: PieceSize) -> Array:
    if cut == "colours":
        return largest_regions(cluster(pixels, colour_clusters(pixels, piece_size)))
    if cut == "figures":
        from botross.collage.figures import describe_patches  # imports torch

        coarse = cluster(describe_patches(pixels), FIGURE_CLUSTERS[piece_size])
    else:
        coarse = cluster(_describe_surfaces(pixels), SHAPE_CLUSTERS[piece_size], restarts=1)
    return all_regions(snap_to_edges(coarse, pixels), LEAST_SHARE)


def colour_clusters(pixels: Array, piece_size: PieceSize) -> int:
    """k for this picture. The picture draws it, not the seed, so that one cached cut serves every collage."""
    choices = COLOUR_CLUSTERS[piece_size]
    return choices[zlib.crc32(pixels.tobytes()) % len(choices)]


def _describe_surfaces(pixels: Array) -> Array:
    """Blurred colour, roughness and height, at half size: a speckled bush is one thing, and not the sky above it."""
    lab = to_lab(_halved(pixels))
    roughness = cv2.GaussianBlur(np.abs(lab[..., 0] - cv2.GaussianBlur(lab[..., 0], (0, 0), 1)), (0, 0), 2.5)
    height = np.indices(roughness.shape, np.float32)[0] / len(roughness)
    return np.dstack([cv2.GaussianBlur(lab, (0, 0), 1.5), 6 * roughness, 50 * height])


def snap_to_edges(coarse: Array, pixels: Array) -> Array:
    """Enlarge a coarse map of clusters so that its borders follow the picture's, by a guided filter at half size."""
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY).astype(np.float32) / 255
    small = _halved(grey)
    side = 2 * (1 + len(small) // len(coarse)) + 1

    def mean(values: Array) -> Array:
        return cv2.blur(values, (side, side))

    average = mean(small)
    variance = mean(small * small) - average**2 + 0.002
    clusters, best = np.zeros(grey.shape, np.uint8), np.full(grey.shape, -np.inf, np.float32)
    for number in np.unique(coarse):
        inside = cv2.resize((coarse == number).astype(np.float32), small.shape[::-1])
        share = mean(inside)
        slope = (mean(small * inside) - average * share) / variance
        score = cv2.resize(mean(slope), grey.shape[::-1]) * grey
        score += cv2.resize(mean(share - slope * average), grey.shape[::-1])
        np.maximum(clusters, (score > best) * np.uint8(number), out=clusters)  # numbers only rise
        np.maximum(best, score, out=best)
    return clusters


def _halved(values: Array) -> Array:
    return cv2.resize(values, ((values.shape[1] + 1) // 2, (values.shape[0] + 1) // 2))
