"""Choosing each brush's colours. A palette is (brushes, 2, 3) in 0..1: colours at the canvas's top and bottom."""

import colorsys
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageColor

from botross.core.brushes import TREES, Brush
from botross.core.errors import BotRossError
from botross.painting.colours.moods import MOODS
from botross.painting.generator import LAYOUT_BANDS

Palette = NDArray[np.float32]
_LUMA = np.array([0.3, 0.59, 0.11], np.float32)
CANDIDATES = 32
_EXPOSURES = (0.32, 0.62)  # a picture's mean lightness
_GRASS_HUES = (0.14, 0.7)  # from ochre to the violet of dusk
_ONE_BRUSH = 0.97
_WORST_FLAW = 0.14  # a palette that mending moves further is not used


def layout_of(indices: NDArray[np.integer], brushes: int) -> NDArray[np.float32]:
    """(brushes, LAYOUT_BANDS): each brush's share of the picture in each horizontal band."""
    counts = [np.bincount(band.ravel(), minlength=brushes) for band in np.array_split(indices, LAYOUT_BANDS)]
    return (np.stack(counts, 1) / indices.size).astype(np.float32)


class Colourist:
    """Picks palettes, given the (P, brushes, 2, 3) `palettes` and the `layouts` of the training paintings."""

    def __init__(self, brushes: Sequence[Brush], palettes: Palette, layouts: NDArray[np.float32]) -> None:
        self.names = [brush.name for brush in brushes]
        self.palettes, self.layouts = palettes, layouts
        # Each brush's colour at the height where the training paintings have it.
        heights = (layouts.sum(0) + 1e-6) @ ((np.arange(LAYOUT_BANDS) + 0.5) / LAYOUT_BANDS)
        self.heights = (heights / (layouts.sum(0) + 1e-6).sum(1))[:, None]
        self.moods = {mood: self._mood(codes) for mood, codes in MOODS.items()}
        self.compositions = self._composition(layouts)
        mended = np.stack([self._mended(*painting) for painting in zip(palettes, layouts, strict=True)])
        flaws = np.sqrt(np.square(mended - palettes).mean((1, 2, 3)))
        self.usable = np.flatnonzero(flaws <= max(_WORST_FLAW, flaws.min()))

    def distances(self, layout: NDArray[np.float32]) -> NDArray[np.float32]:
        """How unlike `layout` each training painting is composed."""
        return np.square(self.compositions - self._composition(layout)).sum((1, 2))

    def for_layout(self, layout: NDArray[np.float32], take: int) -> Palette:
        """The mended colours of a painting that is composed like the sketch: for take 0 the most like it, and so on.

        No painting is like a canvas of one brush, which gets the daytime moods in turn.
        """
        if layout.sum(1).max() > _ONE_BRUSH:
            daytime = [palette for mood, palette in self.moods.items() if mood != "night"]
            return daytime[take % len(daytime)]
        nearest = self.usable[np.argsort(self.distances(layout)[self.usable])[:CANDIDATES]]
        return self._mended(self.palettes[nearest[take % len(nearest)]], layout)

    def named(self, mood: str, rng: np.random.Generator) -> Palette:
        """A mood's colours, varied a little from take to take."""
        return self.moods[mood] * rng.normal(1, 0.025, (len(self.names), 1, 3)).astype(np.float32)

    def from_picture(self, picture: Image.Image, rng: np.random.Generator) -> Palette:
        """A painting's colours that resemble the picture's, moved to the picture's own tint at each lightness."""
        pixels = np.asarray(picture.resize((24, 24), Image.Resampling.BOX), np.float32) / 255
        bands = np.stack([band.mean((0, 1)) for band in np.array_split(pixels, LAYOUT_BANDS)])
        rows = ((np.arange(LAYOUT_BANDS) + 0.5) / LAYOUT_BANDS)[:, None]
        colours = self.palettes[:, :, :1] * (1 - rows) + self.palettes[:, :, 1:] * rows
        known = LAYOUT_BANDS * np.einsum("pkb,pkbc->pbc", self.layouts, colours)
        palette = self.palettes[rng.choice(np.argsort(np.square(known - bands).sum((1, 2)))[:3])]
        pixels = pixels.reshape(-1, 3)
        lightness = pixels @ _LUMA
        # Colours near a brush's own pull it over, the vivid ones hardest.
        pull = -np.square(palette[..., None, :] - pixels).sum(-1) / 0.06 + 3 * np.ptp(pixels, axis=1)
        weights = np.exp(pull - pull.max(-1, keepdims=True))
        tint = weights @ (pixels - lightness[:, None]) / weights.sum(-1, keepdims=True)
        return (np.maximum(palette @ _LUMA, 0.1)[..., None] + tint).astype(np.float32)

    def recoloured(self, palette: Palette, colours: Mapping[str, str]) -> Palette:
        """`palette` with the named brushes in the given CSS colours."""
        palette = palette.copy()
        for name, colour in colours.items():
            if name not in self.names:
                raise BotRossError(f"There is no brush called {name!r}; choose from {', '.join(self.names)}")
            palette[self.names.index(name)] = _parse(colour)
        return palette

    def _mood(self, codes: Mapping[str, str]) -> Palette:
        """A brush that the mood does not know keeps its usual colours."""
        palette = self.palettes.mean(0)
        for index, name in enumerate(self.names):
            if name in codes:
                palette[index] = [_parse(f"#{code}") for code in codes[name].split()]
        return palette

    def _composition(self, layout: NDArray[np.float32]) -> NDArray[np.float32]:
        """Root shares, with all trees as one and the brushes that settle the season counting most."""
        trees = np.isin(self.names, [*TREES, "tree"])
        merged = np.concatenate([layout[..., ~trees, :], layout[..., trees, :].sum(-2, keepdims=True)], -2)
        weights = [
            {"snow": 3, "sea": 1.5, "cloud": 0.4, "cabin": 0.3}.get(name, 1) for name in np.array(self.names)[~trees]
        ]
        return np.sqrt(merged) * np.array([*weights, 1], np.float32)[:, None]

    def _mended(self, palette: Palette, layout: NDArray[np.float32]) -> Palette:
        """`palette` with no bleached or murky scan, black blot, red grass, green sky or trees as pale as it."""

        def lightness() -> NDArray[np.float32]:
            return (palette[:, 0] * (1 - self.heights) + palette[:, 1] * self.heights) @ _LUMA

        exposure = np.clip(np.average(lightness(), weights=layout.sum(1) + 1e-6), 0.02, 0.98)
        palette = palette * (exposure.clip(*_EXPOSURES) / exposure)
        light = dict(zip(self.names, lightness(), strict=True))
        sky = np.clip(light.get("sky", 0.6), 0.42, 0.82)
        darkest = {"sky": sky, "pine": 0.11, "trunk": 0.11, "rock": 0.21, "grass": 0.2, "cabin": 0.27}
        palest = {"sky": sky, "snow": 0.9, "cloud": 0.9} | dict.fromkeys(("tree", "pine", "leafy"), sky - 0.12)
        for name, ends in zip(self.names, palette, strict=True):
            ends *= min(palest.get(name, 0.74) / (light[name] + 1e-6), 1)
            ends += max(darkest.get(name, 0.14) - light[name], 0)
            if name == "sky":
                ends[:, 1] = np.minimum(ends[:, 1], np.maximum(0.96 * ends[:, 0], ends[:, 2]))
            if name == "grass":
                ends[:] = [_grassy(colour) for colour in ends.clip(0, 1)]
        return palette.clip(0, 1).astype(np.float32)


def _grassy(colour: NDArray[np.float32]) -> NDArray[np.float32]:
    """`colour`, or if it is red or purple the nearest hue of grass, at the same lightness."""
    hue, saturation, value = colorsys.rgb_to_hsv(*colour)
    turned = np.array(colorsys.hsv_to_rgb(np.clip(hue - (hue > 0.85), *_GRASS_HUES), saturation, value), np.float32)
    return turned * float(colour @ _LUMA / (turned @ _LUMA + 1e-6))


def _parse(colour: str) -> list[float]:
    try:
        return [level / 255 for level in ImageColor.getrgb(colour)[:3]]
    except ValueError:
        raise BotRossError(f"{colour!r} is not a colour; write it like #ff8800 or orange") from None
