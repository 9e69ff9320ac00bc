"""Measures on the colours of a picture."""

import cv2
import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]


def nearest_colours(pixels: Pixels, palette: Pixels) -> tuple[NDArray[np.intp], NDArray[np.float32]]:
    """For each pixel, the index of the nearest colour in `palette` and the distance to it."""
    colours, size = pixels.reshape(-1, 3).astype(np.float32), pixels.shape[:2]
    distance, index = cv2.batchDistance(colours, palette.astype(np.float32), cv2.CV_32F, K=1)
    return np.asarray(index, np.intp).reshape(size), np.asarray(distance, np.float32).reshape(size)


def filtered(pixels: Pixels, operation: int, window: int) -> Pixels:
    """A morphological filter's largest response over the channels."""
    response = cv2.morphologyEx(pixels, operation, np.ones((window, window), np.uint8))
    return np.maximum.reduce(cv2.split(response))


def local_range(pixels: Pixels, window: int) -> Pixels:
    """The largest difference in any channel within the window around each pixel."""
    return filtered(pixels, cv2.MORPH_GRADIENT, window)
