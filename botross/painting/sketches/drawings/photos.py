"""Tells a drawing from a photograph or a painting."""

import cv2
import numpy as np

from botross.painting.sketches.masks import Pixels


def is_drawing(page: Pixels) -> bool:
    """A drawing has little shading and few hues, or else white paper shows between its marks everywhere."""
    areas = cv2.medianBlur(cv2.resize(page, (256, 192), interpolation=cv2.INTER_AREA), 9)
    slopes = cv2.morphologyEx(cv2.medianBlur(areas, 9), cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    steepest = np.asarray(slopes).max(axis=2)
    shaded = ((steepest > 5) & (steepest < 30)).mean()
    near_paper = (np.asarray(cv2.dilate(page.min(axis=2), np.ones((15, 15), np.uint8))) > 215).mean()
    return bool(shaded + 0.5 * _in_rare_hues(np.asarray(areas)) < 0.33 or (near_paper > 0.88 and shaded < 0.44))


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
