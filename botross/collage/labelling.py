"""Labelling a source with the segmenter. It runs on the CPU, so that cached labels do not depend on the device."""

from threading import Lock

import torch
from PIL import Image

from botross.collage.options import Size
from botross.collage.regions import Array
from botross.core.runtime import fast_precision
from botross.core.segmenter import Segmenter, most_likely
from botross.core.threads import single_core_pool

CPU = torch.device("cpu")
PATCHES = 300
"""A quarter of what the segmenter usually takes. Outlines are refined later, for the few pieces that are chosen."""

_starting = Lock()


def label_picture(pixels: Array, size: Size, at_once: int) -> Array:
    """The label map, at `size`, of 8-bit RGB. Up to `at_once` threads may call it, and each gets one core."""
    with _starting:
        segmenter, pool = Segmenter.from_pretrained(CPU), single_core_pool("labelling", at_once)

    def label(picture: Image.Image) -> Array:
        with fast_precision(CPU):
            features = segmenter.features(picture, PATCHES)
        return most_likely(segmenter.probabilities(picture.resize(size), features))

    return pool.submit(label, Image.fromarray(pixels)).result()
