"""Sketches to try any model on, whatever its brushes. None comes from its training data."""

import numpy as np

from botross.core.brushes import Labels, is_landscape
from botross.painting.painter import Painter
from botross.sketches.blanks import spread
from botross.sketches.compose import compose_sketch

_PATCHES = 24


def sample_sketch(painter: Painter, seed: int = 0, size: tuple[int, int] | None = None) -> Labels:
    """A label map, by default at the size that the generator paints: a landscape, if the model has the brushes."""
    size = size or painter.native_size(4 / 3)
    if is_landscape(painter.brushes):
        labels = compose_sketch(seed, size)
        ids = [brush.id for brush in painter.brushes]
        return spread(labels, np.isin(labels, ids))  # an older model lacks the newest brushes
    return _patches(painter, seed, size)


def _patches(painter: Painter, seed: int, size: tuple[int, int]) -> Labels:
    """Random patches, each of a brush that is usual at its height in the model's training pictures."""
    rng, (width, height) = np.random.default_rng(seed), size
    usual = painter.colourist.layouts.mean(0).astype(float) + 1e-6  # (brushes, bands from top to bottom)
    centres = rng.random((_PATCHES, 2))
    bands = usual.T[(centres[:, 0] * usual.shape[1]).astype(int)]
    ids = np.array([rng.choice([brush.id for brush in painter.brushes], p=band / band.sum()) for band in bands])
    rows, columns = np.ogrid[:height, :width]
    distances = [np.maximum(abs(rows / height - y), abs(columns / width - x)) for y, x in centres]
    return ids.astype(np.uint8)[np.argmin(distances, 0)]
