"""Which tool paints each part of a picture.

The painter invents its own outlines, so the sketch says only roughly what is where. The picture settles the rest.
"""

from collections.abc import Sequence

import cv2
import numpy as np

from botross.core.brushes import Brush, Labels
from botross.painting.oil.tools import BROAD_TOOLS, BRUSH_TOOLS, FLAT, ROUND, TOOLS, PixelMap, gaussian, lightness


class ToolRegions:
    """The parts of a painting. `pixels` is (H, W, 3) in 0..1 at scale 1, and `labels` is its sketch at any size."""

    def __init__(self, pixels: PixelMap, labels: Labels, brushes: Sequence[Brush]) -> None:
        table = np.zeros(256, np.uint8)
        for brush in brushes:
            table[brush.id] = TOOLS.index(BRUSH_TOOLS.get(brush.name, FLAT))
        self.drawn: PixelMap = cv2.resize(table[labels], pixels.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT)
        self.broad = self.drawn < len(BROAD_TOOLS)
        self.broadest_nearby: PixelMap = cv2.erode(self.drawn, np.ones((43, 43), np.uint8))

        grey = lightness(pixels)
        surroundings = gaussian(grey, 1.5)
        self.detail = gaussian(np.abs(grey - surroundings), 1.5) / (0.35 + surroundings)
        stray_sky = (self.broadest_nearby == 0) & (self.detail < 0.008) & (grey > 0.3)
        smooth = stray_sky | (self.broad & (self.detail < 0.014))
        # The backdrop is the colour of smooth sky, water or snow, carried on up to the things in front of it.
        sums = gaussian(np.dstack([pixels, np.ones_like(grey)]) * smooth[..., None], 4)
        self.backdrop, self.near_backdrop = sums[..., :3] / (sums[..., 3:] + 1e-6), (sums[..., 3] / 0.01).clip(0, 1)

    def without_halos(self, pixels: PixelMap) -> PixelMap:
        """The painting at scale 2, without the pale fringe that video sharpening left around dark things."""
        backdrop, near = (cv2.resize(each, pixels.shape[1::-1]) for each in (self.backdrop, self.near_backdrop))
        grey, expected = lightness(pixels), lightness(backdrop)
        darkest = gaussian(cv2.erode(grey, np.ones((13, 13), np.uint8)), 1.5)
        beside_dark = ((expected - darkest - 0.08) / 0.1).clip(0, 1)
        similar = ((0.27 - np.max(cv2.split(cv2.absdiff(pixels, backdrop)), 0)) / 0.1).clip(0, 1)
        halo = near * beside_dark * similar * ((grey - expected) / 0.03 + 0.5).clip(0, 1)
        return cv2.blendLinear(pixels, backdrop, 1 - halo, halo)

    def tools(self, pixels: PixelMap) -> PixelMap:
        """The index in TOOLS for each of `pixels`, which are at scale 1.

        Where there is detail, a fine tool nearby replaces a broad one. Where the backdrop shows, the reverse happens.
        """
        finest_nearby = cv2.dilate(self.drawn, np.ones((15, 15), np.uint8))
        finest_nearby[(finest_nearby < len(BROAD_TOOLS)) & (self.detail > 0.05)] = TOOLS.index(ROUND)
        tools = np.where(self.broad & (self.detail > 0.03), finest_nearby, self.drawn)
        shows = (self.near_backdrop > 0.5) & (lightness(cv2.absdiff(pixels, self.backdrop)) < 0.07)
        return np.where(shows, np.where(self.broad, self.drawn, self.broadest_nearby), tools)
