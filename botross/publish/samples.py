"""Sketches to show a published model with, and to try it on. None comes from its training data."""

import io

import numpy as np
from PIL import Image

from botross.core.brushes import BRUSHES, Labels, draw_labels
from botross.painting.painter import Painter
from botross.painting.sketches.compose import compose_sketch
from botross.train.sheets import contact_sheet

_SAMPLES = 4
_PATCHES = 24


def sample_sketch(painter: Painter, seed: int = 0) -> Labels:
    """A label map at the size that the generator paints: a landscape, if the model has the brushes for one."""
    size = painter.native_size(4 / 3)
    labels = compose_sketch(seed, size)
    needed = {(brush.name, brush.id) for brush in BRUSHES if brush.id in labels}
    if needed <= {(brush.name, brush.id) for brush in painter.brushes}:
        return labels
    return _patches(painter, seed, size)


def _patches(painter: Painter, seed: int, size: tuple[int, int]) -> Labels:
    """Random patches, each of a brush that is usual at its height in the model's training pictures."""
    rng, (width, height) = np.random.default_rng(seed), size
    usual = painter.colourist.layouts.mean(0).astype(float) + 1e-6  # (brushes, bands from top to bottom)
    centres = rng.random((_PATCHES, 2))
    bands = usual.T[(centres[:, 0] * usual.shape[1]).astype(int)]
    ids = np.uint8([rng.choice([brush.id for brush in painter.brushes], p=band / band.sum()) for band in bands])
    rows, columns = np.ogrid[:height, :width]
    distances = [np.maximum(abs(rows / height - y), abs(columns / width - x)) for y, x in centres]
    return ids[np.argmin(distances, 0)]


def samples_sheet(painter: Painter) -> bytes:
    """A JPEG of the first few sample sketches, not picked for their looks, above their paintings."""
    sketches = [sample_sketch(painter, seed) for seed in range(_SAMPLES)]
    tiles = [draw_labels(labels, painter.brushes) for labels in sketches]
    tiles += painter.paint_batch(sketches, range(_SAMPLES), scale=1)
    return encoded(contact_sheet(tiles, _SAMPLES, 400), "JPEG")


def encoded(picture: Image.Image, kind: str = "PNG") -> bytes:
    file = io.BytesIO()
    picture.save(file, kind, quality=90)
    return file.getvalue()
