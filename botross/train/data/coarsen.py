"""Makes careful label maps look as visitors would have drawn them, so that the generator learns to add the detail."""

import cv2
import numpy as np
from numpy.typing import NDArray

from botross.core.brushes import BRUSH_IDS, TREES, Labels

_BACK_TO_FRONT = ["sun", "cloud", "mountain", "woods", "rock", "leafy", "tree", "pine", "trunk", "bush", "waterfall"]
_BACK_TO_FRONT += ["cabin", "fence"]
_ROUND = {BRUSH_IDS[name] for name in ("cloud", "leafy", "bush", "rock", "tree")}
_THIN = {BRUSH_IDS[name] for name in ("trunk", "cabin", "river", "path", "waterfall", "sun", "fence")}
# What the public label maps call the things that they have no class for. Clouds mostly stay clouds, or the
# generator would learn to put them in any sky.
_PLAIN = {
    "cloud": ("sky", "cloud", "cloud", "cloud"),
    "snow": ("rock", "rock", "grass"),
    "path": ("rock",),
    "waterfall": ("river", "lake"),
}


def with_plain_brushes(labels: Labels, rng: np.random.Generator) -> Labels:
    """`labels` more as the public label maps would have them."""
    table = np.arange(256, dtype=np.uint8)
    table[[BRUSH_IDS[name] for name in TREES]] = BRUSH_IDS["tree"]
    for name, choices in _PLAIN.items():
        table[BRUSH_IDS[name]] = BRUSH_IDS[str(rng.choice(choices))]
    return table[labels]


def bent(labels: Labels, rng: np.random.Generator) -> Labels:
    """A new layout from an old one: stretched unevenly across and down, which keeps water level and trees upright."""

    def uneven(length: int) -> NDArray[np.intp]:
        knots = np.cumsum([0, *rng.uniform(0.6, 1.4, 4)])
        return np.interp(np.linspace(0, 4, length), range(5), knots / knots[-1] * (length - 1)).astype(int)

    return labels[uneven(labels.shape[0])][:, uneven(labels.shape[1])]


def coarsen(labels: Labels, rng: np.random.Generator) -> Labels:
    """At random: unchanged, smoothed into blobs, or redrawn in polygons and ovals."""
    unit, way = max(labels.shape) / 225, rng.random()
    if way < 0.25:
        return labels
    if way < 0.5:
        return _smoothed(labels, unit * rng.uniform(2, 6))
    return _redrawn(_smoothed(labels, unit * rng.uniform(1, 3)), unit * rng.uniform(2, 7), rng)


def _smoothed(labels: Labels, sigma: float) -> Labels:
    best, smooth = np.zeros(labels.shape, np.float32), labels.copy()
    for brush in np.flatnonzero(np.bincount(labels.ravel())):
        share = cv2.GaussianBlur((labels == brush).astype(np.float32), (0, 0), sigma) * (1.4 if brush in _THIN else 1)
        smooth[share > best] = brush
        np.maximum(best, share, out=best)
    return smooth


def _redrawn(labels: Labels, tolerance: float, rng: np.random.Generator) -> Labels:
    """Things are drawn as simple shapes over a ground and a sky that are simplified first."""
    things = [BRUSH_IDS[name] for name in _BACK_TO_FRONT]
    present = np.flatnonzero(np.bincount(labels.ravel())).tolist()
    canvas = labels.copy()
    for brush in sorted(present, key=lambda brush: things.index(brush) if brush in things else -1):
        mask = (labels == brush).astype(np.uint8)
        outlines, nesting = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
        shape = np.zeros_like(mask)
        for outline, (*_, parent) in sorted(zip(outlines, nesting[0], strict=True), key=lambda pair: pair[1][3]):
            area = cv2.contourArea(outline)
            hull = cv2.convexHull(outline)
            compact = parent < 0 and brush in things and area > 0.72 * cv2.contourArea(hull)
            if compact and brush in _ROUND and 30 < area < 0.12 * mask.size and len(outline) > 5 and rng.random() < 0.6:
                oval = cv2.fitEllipseDirect(outline)
                if 0.5 * area < np.prod(oval[1]) * np.pi / 4 < 1.3 * area:
                    cv2.ellipse(shape, oval, 1, cv2.FILLED)
                    continue
            slack = min(tolerance, 0.15 * area**0.5) * (0.5 if brush in _THIN else 1)
            corners = cv2.approxPolyDP(hull if compact and rng.random() < 0.35 else outline, slack, True)
            cv2.fillPoly(shape, [corners], int(parent < 0))
        canvas[shape > 0] = brush
    return canvas
