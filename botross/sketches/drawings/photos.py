"""Tells a drawing from a photograph or a painting."""

import cv2
import numpy as np

from botross.sketches.pixels import Pixels, local_range


def is_drawing(page: Pixels) -> bool:
    """White paper shows between a drawing's marks everywhere, or else it has little shading and few hues."""
    areas = np.asarray(cv2.medianBlur(cv2.resize(page, (256, 192), interpolation=cv2.INTER_AREA), 9), np.uint8)
    slopes = local_range(np.asarray(cv2.medianBlur(areas, 9)), 3)
    shaded = ((slopes > 5) & (slopes < 30)).mean()
    near_paper = (np.asarray(cv2.dilate(page.min(axis=2), np.ones((15, 15), np.uint8))) > 215).mean()
    if near_paper > 0.88:
        return bool(shaded < 0.44)
    # A clear sky has no edges, yet its colour drifts.
    edgeless = np.asarray(cv2.dilate(slopes, np.ones((21, 21), np.uint8))) <= 5
    drifting = (edgeless & (local_range(areas, 21) > 10)).mean()
    is_grey = np.ptp(areas, axis=2).max() < 12
    return bool(drifting < 0.12 and shaded + 0.5 * _in_rare_hues(areas) < (0.12 if is_grey else 0.33))


def _in_rare_hues(pixels: Pixels) -> float:
    """The share of the picture that is no tint of one of its six commonest colours."""
    absorbed = 255 - pixels[::3, ::3].reshape(-1, 3).astype(np.float32)
    marked = absorbed[absorbed.max(axis=1) > 30]
    hues = marked / marked.max(axis=1, keepdims=True)
    for _ in range(6):
        if len(hues):
            cells = (hues * 16).astype(int) @ [17 * 17, 17, 1]
            commonest = hues[cells == np.bincount(cells).argmax()].mean(axis=0)
            hues = hues[np.linalg.norm(hues - commonest, axis=1) > 0.07]
    return len(hues) / len(absorbed)
