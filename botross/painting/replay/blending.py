"""Joining parts of different renders without a seam. Pictures are (H, W, 3) in 0..255."""

import cv2
import numpy as np

from botross.painting.oil.marks import smooth_noise
from botross.painting.oil.tools import PixelMap, gaussian


def distance_to(mask: PixelMap) -> PixelMap:
    return cv2.distanceTransform((~mask).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5)


def _premultiplied(values: PixelMap, weights: PixelMap) -> PixelMap:
    """`values` times `weights`, with the weights as a fourth channel. Blur it and divide to get a weighted mean."""
    return (np.dstack([values, np.ones_like(weights)]) * weights[..., None]).astype(np.float32)


def average_near(values: PixelMap, weights: PixelMap, sigma: float) -> PixelMap:
    """A weighted local mean of `values`, which fades to 0 far from any weight. It is computed at a quarter size."""
    quarter = [side // 4 + 1 for side in weights.shape[::-1]]
    sums = cv2.resize(_premultiplied(values, weights), quarter, interpolation=cv2.INTER_AREA)
    sums = cv2.resize(gaussian(sums, sigma / 4), weights.shape[::-1])
    return sums[..., :3] / (sums[..., 3:] + 0.01)


def blend_in(render: PixelMap, surroundings: PixelMap, cover: PixelMap) -> PixelMap:
    """`render`, tinted so that no seam shows where it meets `surroundings` at the edge of the mask `cover`."""
    for sigma in (24, 6):
        render = render + average_near(surroundings - render, ~cover, sigma)
    return render


def overlay(picture: PixelMap, top: PixelMap, opacity: PixelMap) -> PixelMap:
    """The 8-bit `picture` under `top`. Both `top` and its `opacity` are resized to fit."""
    size = picture.shape[1::-1]
    top = cv2.resize(top.clip(0, 255).astype(np.uint8), size, interpolation=cv2.INTER_CUBIC)
    opacity = cv2.resize(opacity.clip(0, 1).astype(np.float32), size)
    return cv2.blendLinear(picture, top, 1 - opacity, opacity)


def with_wash(render: PixelMap, area: PixelMap, painting: PixelMap, visible: PixelMap) -> PixelMap:
    """`render` with level bands of colour, streaked as by a wide brush, in the mask `area`.

    The colours are those that `painting` has in the mask `visible`, and the render's own in rows where it has none.
    """
    if not area.any():
        return render
    inner, seen = ((distance_to(~mask) > 12).astype(np.float32) for mask in (area, visible))
    sums = _premultiplied(painting, seen) + _premultiplied(render, 0.003 * inner)
    rows = gaussian(sums.mean(1, keepdims=True), 10)
    rng = np.random.default_rng(0)
    streaks = 1 + 0.012 * smooth_noise(area.shape, 90, 5, rng) + 0.007 * smooth_noise(area.shape, 45, 1.5, rng)
    wash = rows[..., :3] / (rows[..., 3:] + 1e-9) * streaks[..., None]
    return overlay(render, wash, 2 * gaussian(inner, 5) - 1)
