"""Random changes to paintings and palettes, which teach colours and suns that the paintings hardly have."""

import colorsys

import cv2
import numpy as np
from numpy.typing import NDArray

from botross.core.brushes import BRUSH_IDS, Labels
from botross.painting.colours.palettes import LUMA, hue_rotation

Pixels = NDArray[np.uint8]
_SKY = [BRUSH_IDS["sky"], BRUSH_IDS["cloud"]]
_SUNS = np.array([(240, 238, 205), (240, 232, 130), (240, 215, 80), (240, 170, 70)], np.float32)
_MOON = np.array([222, 230, 238], np.float32)


def random_tint(rng: np.random.Generator) -> NDArray[np.float64]:
    """A colour matrix: mostly a slight change, and now and then any hue."""
    angle = rng.uniform(-np.pi, np.pi) if rng.random() < 0.06 else rng.normal(0, 0.12)
    saturation = np.exp(rng.normal(0, 0.12))
    return hue_rotation(angle) @ (saturation * np.eye(3) + (1 - saturation) / 3) * np.exp(rng.normal(-0.02, 0.04))


def random_colour(rng: np.random.Generator) -> NDArray[np.float32]:
    """A strong colour, such as a visitor picks for one brush."""
    return np.array(colorsys.hsv_to_rgb(rng.random(), rng.uniform(0.45, 0.9), rng.uniform(0.5, 0.88)), np.float32)


def dyed(painting: Pixels, region: NDArray[np.bool_], colour: NDArray[np.float32]) -> Pixels:
    """`painting` with `region` in about this mean colour. Its shadows stay dark and its highlights pale."""
    lightness = painting @ LUMA / 255
    middle = np.clip(lightness[region].mean(), 0.1, 0.8)
    shades = np.stack([np.interp(lightness, [0, middle, 1], [0.1 * level, level, 0.92]) for level in colour], -1)
    alpha = 0.9 * cv2.GaussianBlur(region.astype(np.float32), (0, 0), 1.5)[..., None]
    return (painting + alpha * (255 * shades - painting)).astype(np.uint8)


def with_sun(painting: Pixels, labels: Labels, rng: np.random.Generator) -> tuple[Pixels, Labels]:
    """Paint a glowing disc into the sky, if there is room: a sun by day, and a full or crescent moon by night."""
    sky = np.isin(labels, _SKY)
    radius = np.exp(rng.uniform(np.log(0.025), np.log(0.13))) * len(labels)
    rows, columns = np.nonzero(cv2.distanceTransform(sky.view(np.uint8), cv2.DIST_L2, 3) > radius * rng.uniform(0.2, 1))
    if not len(rows):
        return painting, labels
    place = rng.integers(len(rows))
    down, across = np.indices(labels.shape, np.float32) - np.array([rows[place], columns[place]])[:, None, None]
    outside = np.hypot(down, across) - radius  # the distance from its edge, negative inside
    around = painting[outside < radius].mean(0)
    is_night = around @ LUMA < 105 and rng.random() < 0.7
    if rng.random() < (0.35 if is_night else 0.06):
        outside = np.maximum(outside, 0.9 * radius - np.hypot(down + 0.2 * radius, across - 0.55 * radius))
    colour = _MOON if is_night else _SUNS[rng.integers(len(_SUNS))]
    colour = np.maximum(colour, around * [1, 1.05, 0.7]).clip(0, 240)  # darker than its sky, a sun looks like a ring
    # Level streaks, as a wide brush leaves when it blends the sky.
    noise = rng.standard_normal((len(labels) // 4, 10), np.float32)
    streaks = cv2.resize(noise, labels.shape[::-1], interpolation=cv2.INTER_CUBIC)
    disc = np.clip(0.5 - (outside + 0.5 * streaks) / rng.uniform(2, 4), 0, 1)
    glow = rng.uniform(0.35, 0.6) * np.exp(-outside.clip(0) / (radius * rng.uniform(0.5, 1) + 6)) * (1 + 0.1 * streaks)
    visible = cv2.GaussianBlur(sky.astype(np.float32), (0, 0), 1)
    lit = painting + (glow * (0.25 + 0.75 * visible))[..., None] * (colour - painting).clip(-60)
    core = colour + (240 - colour) * (0.65 * (-outside / radius).clip(0, 1) ** 0.7)[..., None]
    lit += (disc * visible * (0.92 + 0.025 * streaks))[..., None] * (core - lit)
    return lit.clip(0, 255).astype(np.uint8), np.where(sky & (outside < 0), np.uint8(BRUSH_IDS["sun"]), labels)
