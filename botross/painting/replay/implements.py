"""Pictures of the brushes and the knife that the replay shows at work."""

import cv2
import numpy as np
from PIL import Image

from botross.painting.oil.marks import smooth_noise, turned
from botross.painting.oil.tools import PixelMap, gaussian
from botross.painting.replay.stages import Implement

WOOD, DARK_WOOD, STEEL, BRISTLE = (214, 164, 104), (122, 72, 40), (206, 211, 218), (222, 200, 160)
LENGTH, MARGIN = 210, 10
"""An implement is drawn in a box this long, in pixels at scale 1, with its tip this far from the left end."""
PARTS: dict[Implement, list[tuple[tuple[int, int, int], dict[float, float]]]] = {
    "wide brush": [
        (WOOD, {50: 19, 60: 19, 68: 12, 78: 6, 95: 5.5, 135: 8.5, 160: 7.5, 168: 4.5, 170: 0}),
        (BRISTLE, {0: 21, 8: 22, 34: 19}),
        (STEEL, {33: 19.5, 36: 20.2, 38: 19.5, 48: 19.5, 50: 20.2, 53: 19.5}),
    ],
    "fan brush": [
        (DARK_WOOD, {52: 3, 85: 4, 188: 1.8, 190: 0}),
        (BRISTLE, {0: 0, 2: 9, 6: 16, 11: 20, 28: 4}),
        (STEEL, {25: 5.5, 33: 2.6, 56: 3.2}),
    ],
    "knife": [
        (STEEL, {0: 0, 3: 2.5, 38: 11, 50: 1.6, 84: 1.6, 85: 4, 93: 4.4}),
        (WOOD, {92: 4.4, 140: 7.5, 158: 6.5, 164: 4, 166: 0}),
    ],
}
"""Each part's colour, and its half width at distances from the tip."""
TILT = 48
"""Degrees clockwise from level."""


class ImplementPicture:
    """An implement held from the lower right, with a shadow and with paint on its tip."""

    def __init__(self, implement: Implement, scale: float) -> None:
        level = _draw_level(implement, scale)
        colours, opacity, paint = np.split(turned(level, TILT), (3, 4), 2)
        self.scale = scale
        self.body = Image.fromarray(cv2.convertScaleAbs(colours / np.maximum(opacity, 0.01)))
        self.mask, self.paint, self.shadow = (
            Image.fromarray(cv2.convertScaleAbs(255 * each))
            for each in (opacity, paint, 0.3 * gaussian(opacity, 3 * scale))
        )
        direction = np.array([np.cos(np.radians(TILT)), np.sin(np.radians(TILT))])
        self.tip = np.array(self.mask.size) / 2 - (LENGTH / 2 - MARGIN - 6) * scale * direction

    def draw(self, frame: Image.Image, place: PixelMap, colour: tuple[int, ...]) -> None:
        """Draw it on `frame` with its tip at `place`, which is x and y at scale 1."""
        left, top = (place * self.scale - self.tip).astype(int).tolist()
        frame.paste("black", (left + round(2 * self.scale), top + round(7 * self.scale)), self.shadow)
        frame.paste(self.body, (left, top), self.mask)
        frame.paste(colour, (left, top), self.paint)


def _draw_level(implement: Implement, scale: float) -> PixelMap:
    """(H, W, 5): RGB in 0..255 times the opacity, the opacity, and how much wet paint hides each pixel."""
    rng = np.random.default_rng(0)
    shape = (round(70 * scale) + 1, round(LENGTH * scale) + 1)
    rows, columns = np.indices(shape, np.float32)
    x, y = columns / scale - MARGIN, (rows - rows.mean()) / scale
    streaks = smooth_noise(shape, 30 * scale, 0.6 * scale, rng)
    wet = 0.95 * ((21 + 2.5 * streaks - x) / 9).clip(0, 1)
    drawn = np.zeros((*shape, 5), np.float32)
    for colour, profile in PARTS[implement]:
        half_width = np.interp(x, list(profile), list(profile.values()), left=-1, right=-1)
        across = (y / np.maximum(half_width, 0.1)).clip(-1, 1)
        inside = ((half_width - np.abs(y)) * scale + 0.5).clip(0, 1)
        shade = 0.62 + 0.38 * np.sqrt(1 - across**2) - 0.1 * across + 0.03 * streaks
        if colour == BRISTLE:
            hairs = np.interp(across, np.linspace(-1, 1, 45), rng.standard_normal(45))
            inside *= (x - 2 - 1.3 * hairs).clip(0, 1)
            shade += 0.1 * hairs - 0.25 * (x / max(profile)).clip(0, 1) ** 3
        else:
            shade += (0.35 if colour == STEEL else 0.12) * np.exp(-(((across + 0.4) / 0.2) ** 2))
        part = np.dstack([shade[..., None] * colour, np.ones(shape), wet * shade.clip(0, 1)])
        drawn += inside[..., None] * (part - drawn)
    return drawn
