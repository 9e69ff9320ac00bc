"""Retouching the scanned paintings and their labels, so that the generator does not learn their flaws."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import cv2
import numpy as np
from numpy.typing import NDArray

from botross.core.brushes import BRUSH_IDS, Labels
from botross.painting.colours.palettes import soft_highlights
from botross.sketches.blanks import spread
from botross.train.data.samples import Sample

Pixels = NDArray[np.uint8]
Mask = NDArray[np.bool_]
WHITE = 0.94  # what a scan's pure white becomes

_AIR = ("sky", "cloud", "sun")
_DISTANCE = (*_AIR, "mountain", "woods", "snow", "lake", "sea")
# Each brush whose labels are drawn loosely, and the brushes that show through its gaps.
_BACKGROUNDS = {
    "trunk": (*_DISTANCE, "grass", "river", "leafy", "bush"),
    "pine": _DISTANCE,
    "leafy": (*_AIR, "mountain", "snow", "lake"),
    "woods": _AIR,
}


def retouched(sample: Sample) -> Sample:
    """`sample` with tight labels around its trees, no unlabelled sticks in its sky, and softer highlights."""
    labels = sample.labels
    for name, backgrounds in _BACKGROUNDS.items():
        labels = _tightened(sample.painting, labels, name, backgrounds)
    curve = np.round(255 * soft_highlights(np.linspace(0, 1, 256, dtype=np.float32), WHITE)).astype(np.uint8)
    return replace(sample, painting=curve[_without_sticks(sample.painting, labels)], labels=labels)


def all_retouched(samples: Sequence[Sample]) -> list[Sample]:
    with ThreadPoolExecutor() as pool:  # OpenCV and NumPy release the interpreter's lock
        return list(pool.map(retouched, samples))


def burnt_out(sample: Sample) -> Mask:
    """The areas of a retouched sample in which the scan lost all modelling, because two channels reached white."""
    clipped = (sample.painting >= 255 * WHITE - 6).sum(2) >= 2
    areas = cv2.morphologyEx(clipped.view(np.uint8), cv2.MORPH_OPEN, np.ones((7, 7), np.uint8))
    return (areas > 0) & (sample.labels != BRUSH_IDS["sun"])


def _tightened(painting: Pixels, labels: Labels, name: str, backgrounds: tuple[str, ...]) -> Labels:
    """Give the background those parts of a brush's region that have the colour of the background nearby."""
    region, background = labels == BRUSH_IDS[name], _drawn_with(labels, backgrounds)
    if not region.any() or not background.any():
        return labels
    colours = painting.astype(np.float32)
    for _ in range(3):  # each round reaches a little deeper
        behind, support = _local_mean(colours, background, 7)
        contrast = np.linalg.norm(colours - behind, axis=2)
        usual, _ = _local_mean(contrast[..., None], region, 12)
        alike = (contrast < np.minimum(0.55 * usual[..., 0], 70)) & (usual[..., 0] > 45)
        gaps = cv2.GaussianBlur((background | (region & alike & (support > 0.02))).astype(np.float32), (0, 0), 1.5)
        background = background | (region & (gaps > 0.55))
        region = region & ~background
    return np.where((labels == BRUSH_IDS[name]) & ~region, spread(labels, _drawn_with(labels, backgrounds)), labels)


def _without_sticks(painting: Pixels, labels: Labels) -> Pixels:
    """Paint over the thin dark lines that cross open sky: bare twigs, poles and birds."""
    grey = cv2.cvtColor(painting, cv2.COLOR_RGB2GRAY)
    lines = cv2.morphologyEx(grey, cv2.MORPH_BLACKHAT, np.ones((1, 9), np.uint8)) > 22
    open_sky = cv2.erode(_drawn_with(labels, _AIR).view(np.uint8), np.ones((9, 9), np.uint8))
    sticks = cv2.dilate(np.where(lines, open_sky, 0), np.ones((5, 7), np.uint8))
    return np.asarray(cv2.inpaint(painting, sticks, 4, cv2.INPAINT_TELEA), np.uint8)


def _drawn_with(labels: Labels, names: tuple[str, ...]) -> Mask:
    return np.isin(labels, [BRUSH_IDS[name] for name in names])


def _local_mean(values: NDArray[np.float32], mask: Mask, sigma: float) -> tuple[NDArray[np.float32], ...]:
    """The Gaussian mean of (H, W, C) `values` over the masked pixels around each place, and those pixels' share."""
    weights = mask.astype(np.float32)[..., None]
    sums = cv2.GaussianBlur(np.dstack([values * weights, weights]), (0, 0), sigma).astype(np.float32)
    return sums[..., :-1] / (sums[..., -1:] + 1e-6), sums[..., -1]
