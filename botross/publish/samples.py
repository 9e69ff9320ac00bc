"""Pictures to show a published model with."""

import io

from PIL import Image

from botross.core.brushes import draw_labels
from botross.painting.painter import Painter
from botross.painting.samples import sample_sketch
from botross.train.sheets import contact_sheet

_SAMPLES = 4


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
