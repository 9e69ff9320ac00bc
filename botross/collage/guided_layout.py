"""The layout that rebuilds a guide: cut it into blobs, and fill each with its best match in any source."""

import cv2
import numpy as np

from botross.collage.options import PieceSize
from botross.collage.regions import Array, all_regions, cluster, to_lab
from botross.collage.sources import Piece, Source

BLOBS = {"small": 400, "medium": 170, "large": 60}
MIN_ROUGHNESS = 5
"""Matches should be at least this rough, so that the collage of a flat sketch still shows brushwork."""
PROBES = 40
"""How many pixels of a blob are compared with a candidate."""
CANDIDATES = 1500
REFINEMENTS = (12, 4, 2)
"""How far from the best places so far each further search looks, in grid pixels."""


def arrange_like(guide: Array, sources: list[Source], size: PieceSize, random: np.random.Generator) -> list[Piece]:
    """Pieces that tile the canvas and resemble `guide`, which is (H, W, 3) 8-bit RGB on the grid. Largest first."""
    target, features = _features(guide), np.array([_features(source.pixels) for source in sources])
    blobs = BLOBS[size]
    spacing = (guide[..., 0].size / blobs) ** 0.5
    # The coordinates are warped and stretched, because k-means would otherwise cut flat areas into hexagons.
    warp: Array = random.normal(0, 0.3 * spacing, (*(round(side / spacing) + 1 for side in guide.shape[:2]), 2))
    warp = cv2.resize(warp, guide.shape[1::-1], interpolation=cv2.INTER_CUBIC)
    places = np.indices(guide.shape[:2]).transpose(1, 2, 0) + warp
    places *= np.divide((14, 9), spacing)
    regions = all_regions(cluster(np.dstack([target[..., :3], places]), blobs, restarts=1), 0.12 / blobs)
    target[..., 3] = target[..., 3].clip(MIN_ROUGHNESS)
    reuse = np.zeros(len(sources))
    pieces = []
    for number in np.argsort(-np.bincount(regions.ravel())[1:], kind="stable") + 1:
        index, down, across = _best_match(np.argwhere(regions == number), target, features, reuse, random)
        reuse[index] += 700 / blobs  # This stops one blue sky from filling every blue blob.
        pieces.append(Piece(sources[index], regions, int(number), (down, across)))
    return pieces


def _features(pixels: Array) -> Array:
    """Blurred colour and roughness. By colour alone, the flattest patch would always be the best match."""
    lab = to_lab(pixels)
    blurred = cv2.GaussianBlur(lab, (0, 0), 1.3)
    return np.dstack([blurred, 3 * cv2.blur(np.abs(lab[..., 0] - blurred[..., 0]), (7, 7))])


def _best_match(blob: Array, target: Array, features: Array, reuse: Array, random: np.random.Generator) -> list[int]:
    """The source's index and the shift that match best, by random search. `blob` is (N, 2) rows and columns."""
    count, height, width, depth = features.shape
    low, high = np.array([0, *-blob.min(0)]), np.array([count - 1, *((height - 1, width - 1) - blob.max(0))])
    probes = blob[random.integers(len(blob), size=PROBES)]
    wanted = target[tuple(probes.T)]

    def best_of(places: Array) -> Array:
        pixels = (places @ (height * width, width, 1))[:, None] + probes @ (width, 1)
        difference = features.reshape(-1, depth).take(pixels, 0) - wanted
        cost = np.einsum("npc,npc->n", difference, difference) / PROBES + reuse[places[:, 0]]
        # All else being equal, sky should come from the top of a painting and ground from the bottom.
        cost += 60 * np.abs(places[:, 1]) / height
        return places[np.argsort(cost, kind="stable")[:12]]

    places = best_of(random.integers(low, high + 1, (CANDIDATES, 3)))
    for reach in REFINEMENTS:
        steps = random.integers(-reach, reach + 1, (20, len(places), 3)) * (0, 1, 1)
        places = best_of(np.vstack([places, *(places + steps).clip(low, high)]))
    return places[0].tolist()
