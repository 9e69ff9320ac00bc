"""Three ways to cut a picture. Each turns (H, W, 3) 8-bit RGB into (H, W) connected regions, numbered from 1."""

import zlib

import cv2
import numpy as np
from PIL import Image

from botross.collage.options import Cut, PieceSize
from botross.collage.regions import Array, all_regions, cluster, largest_regions, to_lab

COLOUR_CLUSTERS = {"small": range(10, 17), "medium": range(5, 10), "large": range(3, 5)}
SHAPE_CLUSTERS = {"small": 9, "medium": 5, "large": 3}
FIGURE_CLUSTERS = {"small": 9, "medium": 6, "large": 4}
MIN_SHARE = 0.006


def cut_picture(pixels: Array, cut: Cut, piece_size: PieceSize) -> Array:
    if cut == "colours":
        return largest_regions(cluster(pixels, colour_clusters(pixels, piece_size)))
    if cut == "figures":
        coarse = cluster(_dino_features(pixels), FIGURE_CLUSTERS[piece_size])
    else:
        coarse = cluster(_texture_features(pixels), SHAPE_CLUSTERS[piece_size], restarts=1)
    return all_regions(_snap_to_edges(coarse, pixels), MIN_SHARE)


def colour_clusters(pixels: Array, piece_size: PieceSize) -> int:
    """The k of k-means. It depends on the pixels and not on the seed, so that one cached cut serves every seed."""
    choices = COLOUR_CLUSTERS[piece_size]
    return choices[zlib.crc32(pixels.tobytes()) % len(choices)]


def _texture_features(pixels: Array) -> Array:
    """Blurred colour, roughness and row, at half size. They keep a speckled bush together, and apart from the sky."""
    lab = to_lab(_halved(pixels))
    roughness = cv2.GaussianBlur(np.abs(lab[..., 0] - cv2.GaussianBlur(lab[..., 0], (0, 0), 1)), (0, 0), 2.5)
    height = np.indices(roughness.shape, np.float32)[0] / len(roughness)
    return np.dstack([cv2.GaussianBlur(lab, (0, 0), 1.5), 6 * roughness, 50 * height])


def _dino_features(pixels: Array) -> Array:
    """A unit vector for each patch of about 14 x 14 pixels. Patches of one object are alike, whatever their colours."""
    import torch  # Only this cut needs torch, which takes seconds to import.

    from botross.core.dino import PATCH, dino_tokens

    rows, columns = (int(np.clip(round(side / PATCH), 1, 64)) for side in pixels.shape[:2])
    picture = Image.fromarray(cv2.resize(pixels, (columns * PATCH, rows * PATCH)))
    # Always on the CPU, because a cached cut must not depend on the device, and a Space's GPU time is limited.
    _, patches = dino_tokens(picture, torch.device("cpu"))
    return torch.nn.functional.normalize(patches).reshape(rows, columns, -1).numpy()


def _snap_to_edges(coarse: Array, pixels: Array) -> Array:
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
        np.maximum(clusters, (score > best) * np.uint8(number), out=clusters)  # A running argmax: `number` ascends.
        np.maximum(best, score, out=best)
    return clusters


def _halved(values: Array) -> Array:
    return cv2.resize(values, ((values.shape[1] + 1) // 2, (values.shape[0] + 1) // 2))
