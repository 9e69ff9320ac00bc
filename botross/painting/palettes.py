"""Choosing each brush's colours. A palette is (brushes, 2, 3) in 0..1: colours at the canvas's top and bottom."""

import colorsys
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageColor

from botross.core.brushes import TREES, Brush
from botross.core.errors import BotRossError
from botross.painting.generator import LAYOUT_BANDS
from botross.painting.moods import MOODS

Palette = NDArray[np.float32]
_LUMA = np.array([0.3, 0.59, 0.11], np.float32)
_CANDIDATES = 16
_TOWARDS_MOOD = 0.3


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
        self.faults = np.array([self._faults(palette) for palette in palettes])

    def distances(self, layout: NDArray[np.float32]) -> NDArray[np.float32]:
        """How unlike `layout` each training painting is composed."""
        return np.square(self.compositions - self._composition(layout)).sum((1, 2))

    def for_layout(self, layout: NDArray[np.float32], rng: np.random.Generator) -> Palette:
        """The colours of a good-looking painting that is composed like the sketch, drawn towards the nearest mood.

        Given a painting's exact colours, the generator recalls that painting's faults too, such as a bleached scan.
        """
        nearest = np.argsort(self.distances(layout) + 10 * self.faults)[:_CANDIDATES]
        borrowed = self.palettes[rng.choice(nearest[self.faults[nearest] == self.faults.min()])]
        mood = min(self.moods.values(), key=lambda mood: float(np.square(mood - borrowed).sum()))
        return borrowed + _TOWARDS_MOOD * (mood - borrowed)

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
        weights = [{"snow": 3, "sea": 1.5, "cloud": 0.4}.get(name, 1) for name in np.array(self.names)[~trees]]
        return np.sqrt(merged) * np.array([*weights, 1], np.float32)[:, None]

    def _faults(self, palette: Palette) -> int:
        """How many things would look wrong in these colours, on a sketch other than the painting they came from."""
        usual = dict(zip(self.names, palette[:, 0] * (1 - self.heights) + palette[:, 1] * self.heights, strict=True))
        light = {name: float(colour @ _LUMA) for name, colour in usual.items()}
        faults = sum(value < (0.11 if name in ("pine", "trunk") else 0.14) for name, value in light.items())
        faults += not 0.4 < light.get("sky", 0.5) < 0.9
        faults += sum(light.get("sky", 1) - light.get(name, 0) < 0.12 for name in ("tree", "pine", "leafy"))
        if "grass" in usual:
            hue, saturation, _ = colorsys.rgb_to_hsv(*usual["grass"].clip(0, 1))
            faults += saturation > 0.15 and not 0.11 < hue < 0.62
        return faults


def _parse(colour: str) -> list[float]:
    try:
        return [level / 255 for level in ImageColor.getrgb(colour)[:3]]
    except ValueError:
        raise BotRossError(f"{colour!r} is not a colour; write it like #ff8800 or orange") from None
