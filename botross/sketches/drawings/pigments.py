"""Separates a drawing into the few colours that it was made with."""

import colorsys
from itertools import combinations
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from botross.sketches.masks import Mask, closed, opened, share, unit_of, widened
from botross.sketches.pixels import Pixels, local_range, nearest_colours

_FAINTEST = 30
"""How much darker than paper a mark must be in some channel, in levels out of 255."""
_SAME_COLOUR = 32
_MOST_COLOURS = 24
_HUES = ((14, "red"), (42, "orange"), (66, "yellow"), (172, "green"), (248, "blue"), (300, "purple"), (345, "pink"))
"""The hue in degrees at which each colour's name ends."""


class Pigment(NamedTuple):
    colour: NDArray[np.float64]
    mask: Mask

    @property
    def hue(self) -> float | None:
        """In degrees; None for white, grey and black."""
        chroma, darkest = np.ptp(self.colour), self.colour.min()
        if chroma < 14 or (chroma < 0.25 * self.colour.max() and chroma < 0.35 * (255 - darkest)):
            return None
        return 360 * colorsys.rgb_to_hsv(*self.colour)[0]

    @property
    def name(self) -> str:
        """What a person would call this colour."""
        brightest = self.colour.max()
        if self.hue is None or brightest < 45:
            return "black" if brightest < 85 else "grey" if brightest < 235 else "white"
        name = next((name for end, name in _HUES if self.hue < end), "red")
        if (name == "orange" and brightest < 205) or (name in ("red", "yellow") and brightest < 140):
            return "brown"
        return name

    @property
    def areas(self) -> Mask:
        """Where it was used for colouring in."""
        gap = 0.015 * unit_of(self.mask)
        return opened(closed(self.mask, gap, gap), 2.5 * gap, 2.5 * gap)

    @property
    def is_thin(self) -> bool:
        """Whether it was used for lines. Dark grey usually is, even where they run close enough to look filled."""
        return share(self.areas, self.mask) < (0.45 if self.hue is None and self.colour.max() < 120 else 0.2)


def separate(pixels: Pixels) -> list[Pigment]:
    """The pigments on the paper, the most used first. Paper is white, or the one colour under a line drawing."""
    paper = np.median(pixels[::4, ::4], axis=(0, 1))
    contrast = np.asarray(cv2.absdiff(pixels, np.full_like(pixels, paper)), np.uint8).max(axis=2)
    bare = contrast < _FAINTEST
    if not (bare.mean() > 0.6 and min(bare[0].mean(), bare[-1].mean()) > 0.6):
        contrast = 255 - pixels.min(axis=2)
    marked = (contrast >= _FAINTEST) & ~_ruling(contrast) & ~_ruling(contrast.T.copy()).T
    colours = _strongest_nearby(pixels, contrast)[marked]
    palette = _commonest_colours(colours, 0.0002 * marked.size)
    if not len(palette):
        return []
    indices = np.full(marked.shape, -1)
    indices[marked] = nearest_colours(colours[None], palette.astype(np.uint8))[0][0]
    pigments = [Pigment(colour, indices == index) for index, colour in enumerate(palette)]
    return [part for pigment in _merged(pigments, pixels) for part in _outlines_apart(pigment)]


def _ruling(contrast: Pixels) -> Mask:
    """The level lines that are printed on lined or squared paper, but not the stronger marks that cross them."""
    faint, unit = contrast >= _FAINTEST / 3, unit_of(contrast)
    thin = faint & ~opened(faint, 0, 0.015 * unit)
    level = opened(widened(thin, 3, 1), 0.15 * unit, 0) & thin
    lines_crossed = np.count_nonzero(np.diff(level, axis=0, prepend=False) & level, axis=0)
    if np.median(lines_crossed) < 8 or (contrast > 90).mean() > 0.2 or np.median(contrast[level]) > 70:
        return np.zeros_like(level)
    return widened(level, 0.1 * unit, 1) & (contrast < 1.5 * np.percentile(contrast[level], 80))


def _outlines_apart(pigment: Pigment) -> list[Pigment]:
    """A dark pigment that was used both for outlines and for colouring in counts as two."""
    if pigment.colour.max() > 130 or pigment.is_thin:
        return [pigment]
    lines = pigment.mask & ~widened(pigment.areas, 4, 4)
    if share(lines, pigment.mask) < 0.3:
        return [pigment]
    return [Pigment(pigment.colour, mask) for mask in (pigment.mask & ~lines, lines)]


def _strongest_nearby(pixels: Pixels, contrast: Pixels) -> Pixels:
    """Each pixel takes the colour of its most strongly marked neighbour, which undoes soft edges and paper grain."""
    numbers = np.arange(contrast.size).reshape(contrast.shape)
    ranked = cv2.dilate((contrast.astype(np.int64) * contrast.size + numbers).astype(np.float64), np.ones((3, 3)))
    return pixels.reshape(-1, 3)[np.asarray(ranked, np.int64) % contrast.size]


def _commonest_colours(colours: Pixels, least: float) -> NDArray[np.float64]:
    """The peaks of the colours' histogram that hold at least `least` pixels and differ clearly from each other."""
    cells = np.ravel_multi_index(tuple(colours.T // 16), (16, 16, 16))
    counts = np.bincount(cells, minlength=4096)
    sums = np.stack([np.bincount(cells, channel, 4096) for channel in colours.T], axis=1)
    means, counts = sums[counts > 0] / counts[counts > 0, None], counts[counts > 0]
    peaks: list[NDArray[np.float64]] = []
    while counts.any() and len(peaks) < _MOST_COLOURS:
        peak = means[counts.argmax()]
        near = np.linalg.norm(means - peak, axis=1) < _SAME_COLOUR
        if counts[near].sum() >= least:
            peaks.append(peak)
        counts[near] = 0
    return np.array(peaks)


def _merged(pigments: list[Pigment], pixels: Pixels) -> list[Pigment]:
    """Join the shades that one crayon or pen left, which are alike and mingle with or fade into each other."""
    pigments = sorted(pigments, key=lambda pigment: -np.count_nonzero(pigment.mask))
    surroundings = [widened(pigment.mask, 2, 2) for pigment in pigments]
    thin = [pigment.is_thin for pigment in pigments]
    steps = local_range(np.asarray(cv2.medianBlur(pixels, 5)), 5)
    groups = list(range(len(pigments)))
    for (larger, first), (smaller, second) in combinations(enumerate(pigments), 2):
        contact = surroundings[larger] & second.mask
        is_fringe = thin[larger] and thin[smaller] and share(contact, second.mask) > 0.8
        if not (is_fringe or (_are_shades(first, second) and contact.any())):
            continue
        mingles = share(contact, second.mask) > (0.1 if thin[larger] and thin[smaller] else 0.35)
        fades = np.median(steps[contact]) < 0.6 * abs(first.colour - second.colour).max()
        if (fades and not is_fringe) or (mingles and groups[smaller] == smaller):
            joined = (groups[larger], groups[smaller])
            groups = [min(joined) if group in joined else group for group in groups]
    masks = {group: [each.mask for each, its in zip(pigments, groups, strict=True) if its == group] for group in groups}
    return [Pigment(pigments[group].colour, np.logical_or.reduce(parts)) for group, parts in masks.items()]


def _are_shades(first: Pigment, second: Pigment) -> bool:
    if first.hue is None or second.hue is None:
        return first.hue == second.hue and bool(abs(first.colour - second.colour).max() < 75)
    return abs((first.hue - second.hue + 180) % 360 - 180) < 18
