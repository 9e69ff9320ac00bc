"""Rebuilding a guide: cut it into blobs, and find each one's best likeness anywhere in the sources."""

import cv2
import numpy as np

from botross.collage.options import PieceSize
from botross.collage.regions import Array, all_regions, cluster, to_lab
from botross.collage.sources import Piece, Sheet

BLOBS = {"small": 400, "medium": 170, "large": 60}
LEAST_ROUGHNESS = 5
"""A sketch is flat, but its collage should show brushwork."""
PROBES = 40
"""Pixels of a blob that are compared."""
TRIES = 1500
REFINEMENTS = (12, 4, 2)
"""How far from the best places so far each further search looks, in grid pixels."""


def arrange_like(guide: Array, sheets: list[Sheet], piece_size: PieceSize, random: np.random.Generator) -> list[Piece]:
    """Pieces that tile the canvas and resemble `guide`, which is (H, W, 3) 8-bit RGB on the grid. Largest first."""
    target, sources = _describe(guide), np.array([_describe(sheet.pixels) for sheet in sheets])
    blobs = BLOBS[piece_size]
    spacing = (guide[..., 0].size / blobs) ** 0.5
    # Bent and stretched, or a flat area would fall into a honeycomb.
    bends = random.normal(0, 0.3 * spacing, (*(round(side / spacing) + 1 for side in guide.shape[:2]), 2))
    places = np.indices(guide.shape[:2]).transpose(1, 2, 0) + cv2.resize(
        bends, guide.shape[1::-1], interpolation=cv2.INTER_CUBIC
    )
    places *= np.divide((14, 9), spacing)
    regions = all_regions(cluster(np.dstack([target[..., :3], places]), blobs, restarts=1), 0.12 / blobs)
    target[..., 3] = target[..., 3].clip(LEAST_ROUGHNESS)
    wear = np.zeros(len(sheets))
    pieces = []
    for number in np.argsort(-np.bincount(regions.ravel())[1:], kind="stable") + 1:
        sheet, down, across = _best_place(np.argwhere(regions == number), target, sources, wear, random)
        wear[sheet] += 700 / blobs  # or one blue sky would be cut up for every blue blob
        pieces.append(Piece(sheets[sheet], regions, int(number), (down, across)))
    return pieces


def _describe(pixels: Array) -> Array:
    """Blurred colour, and roughness: by colour alone, the blandest patch is always the nearest."""
    lab = to_lab(pixels)
    blurred = cv2.GaussianBlur(lab, (0, 0), 1.3)
    return np.dstack([blurred, 3 * cv2.blur(np.abs(lab[..., 0] - blurred[..., 0]), (7, 7))])


def _best_place(blob: Array, target: Array, sources: Array, wear: Array, random: np.random.Generator) -> list[int]:
    """The sheet and the shift, by random search. `blob` lists rows and columns; it must stay inside the sheet."""
    count, height, width, depth = sources.shape
    low, high = np.array([0, *-blob.min(0)]), np.array([count - 1, *((height - 1, width - 1) - blob.max(0))])
    probes = blob[random.integers(len(blob), size=PROBES)]
    wanted = target[tuple(probes.T)]

    def best_of(places: Array) -> Array:
        pixels = (places @ (height * width, width, 1))[:, None] + probes @ (width, 1)
        difference = sources.reshape(-1, depth).take(pixels, 0) - wanted
        cost = np.einsum("npc,npc->n", difference, difference) / PROBES + wear[places[:, 0]]
        # All else being equal, sky should come from the top of a painting and ground from the bottom.
        cost += 60 * np.abs(places[:, 1]) / height
        return places[np.argsort(cost, kind="stable")[:12]]

    places = best_of(random.integers(low, high + 1, (TRIES, 3)))
    for reach in REFINEMENTS:
        steps = random.integers(-reach, reach + 1, (20, len(places), 3)) * (0, 1, 1)
        places = best_of(np.vstack([places, *(places + steps).clip(low, high)]))
    return places[0].tolist()
