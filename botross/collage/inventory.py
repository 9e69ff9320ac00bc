"""What each picture of a collection shows where: a small label map from the segmenter, kept with its colours."""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from botross.collage.regions import Array, to_lab
from botross.collage.sources import fit, is_framed
from botross.core.brushes import LEFT_OUT
from botross.core.cache import cached_array
from botross.data.collection import Collection, Picture, Progress
from botross.data.reading import READERS, read_each

MAP_SIZE = (120, 90)
READ_SIZE = (400, 300)
MAX_PICTURES = 500
"""A larger collection is represented by a fixed sample of this size."""
CACHE = "collage-labels-1"
"""Raise the number with any change to what `_survey` returns."""


@dataclass(frozen=True, eq=False)
class Inventory:
    """Each array has a (90, 120) map for each picture, which is cropped to 4:3."""

    pictures: list[Picture]
    labels: Array
    """Brush ids, and LEFT_OUT on frames and signatures."""
    colours: Array
    """CIELAB, in a last axis of 3."""
    detail: Array
    """How much fine brushwork there is, from 0 for a blur to 1."""
    skipped: list[str]


def take_inventory(collection: Collection, progress: Progress | None = None) -> Inventory:
    """Label the pictures, or load their labels from the cache. Uploads are remembered in memory only."""

    def read(_: int, picture: Picture) -> tuple[Picture, Array]:
        if not (kept := _in_memory(key := picture.key)):
            kept.append(cached_array(f"{CACHE}/{key}", lambda: _survey(picture), keep=collection.cacheable))
        return picture, kept[0]

    sample = collection.subset(sorted(np.random.default_rng(0).permutation(len(collection))[:MAX_PICTURES]))
    surveys, skipped = read_each(sample, read, progress, "Finding skies, trees and cabins")
    maps = np.stack([survey for _, survey in surveys])
    colours = to_lab(maps[..., :3].reshape(-1, MAP_SIZE[0], 3)).reshape(*maps.shape[:3], 3)
    detail = maps[..., 4].astype(np.float32) / 255
    return Inventory([picture for picture, _ in surveys], maps[..., 3].copy(), colours, detail, skipped)


@lru_cache(2 * MAX_PICTURES)
def _in_memory(key: str) -> list[Array]:
    """A list that is empty until the picture with this key has been surveyed."""
    return []


def _survey(picture: Picture) -> Array:
    """(90, 120, 5) 8-bit: RGB, the brush id and the detail."""
    from botross.collage.labelling import label_picture  # imports torch, which a known collection does not need

    pixels = fit(picture, READ_SIZE)
    labels = label_picture(pixels, MAP_SIZE, READERS)
    across, down = np.meshgrid(*(np.linspace(-1, 1, side) for side in MAP_SIZE))
    labels[(np.abs(across) > 0.975) | (np.abs(down) > 0.97)] = LEFT_OUT  # A scan often has a rim.
    labels[(across < -0.7) & (down > 0.72)] = LEFT_OUT  # Bob Ross signs at the bottom left.
    if is_framed(pixels):
        labels[np.hypot(across, down) > 0.72] = LEFT_OUT
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    detail = cv2.blur(cv2.convertScaleAbs(cv2.absdiff(grey, cv2.blur(grey, (3, 3))), alpha=24), (9, 9))
    small, detail = (cv2.resize(each, MAP_SIZE, interpolation=cv2.INTER_AREA) for each in (pixels, detail))
    return np.dstack([small, labels, detail])
