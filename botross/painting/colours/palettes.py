"""Choosing each brush's colours. A palette is (brushes, 2, 3) in 0..1: colours at the canvas's top and bottom."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageColor

from botross.core.brushes import Brush
from botross.core.errors import BotRossError
from botross.painting.colours.layouts import LAYOUT_BANDS, Layout, nearest_layouts
from botross.painting.colours.moods import MOODS

Palette = NDArray[np.float32]
LUMA = np.array([0.3, 0.59, 0.11], np.float32)
CANDIDATES = 32
_ONE_BRUSH = 0.97


class Colourist:
    """Picks palettes, given the (P, brushes, 2, 3) `palettes` and the `layouts` of the training paintings."""

    def __init__(self, brushes: Sequence[Brush], palettes: Palette, layouts: Layout) -> None:
        self.names = [brush.name for brush in brushes]
        self.palettes, self.layouts = palettes, layouts
        self.moods = {mood: self._mood(codes) for mood, codes in MOODS.items()}

    def for_layout(self, layout: Layout, take: int) -> Palette:
        """The colours of a painting that is composed like the sketch: for take 0 the most like it, and so on.

        No painting is like a canvas of one brush, which gets the daytime moods in turn.
        """
        if layout.sum(1).max() > _ONE_BRUSH:
            daytime = [palette for mood, palette in self.moods.items() if mood != "night"]
            return daytime[take % len(daytime)]
        nearest = nearest_layouts(self.layouts, layout, self.names)[:CANDIDATES]
        return self.palettes[nearest[take % len(nearest)]]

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
        lightness = pixels @ LUMA
        # Colours near a brush's own pull it over, the vivid ones hardest.
        pull = -np.square(palette[..., None, :] - pixels).sum(-1) / 0.06 + 3 * np.ptp(pixels, axis=1)
        weights = np.exp(pull - pull.max(-1, keepdims=True))
        tint = weights @ (pixels - lightness[:, None]) / weights.sum(-1, keepdims=True)
        return (np.maximum(palette @ LUMA, 0.1)[..., None] + tint).astype(np.float32)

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


def _parse(colour: str) -> list[float]:
    try:
        return [level / 255 for level in ImageColor.getrgb(colour)[:3]]
    except ValueError:
        raise BotRossError(f"{colour!r} is not a colour; write it like #ff8800 or orange") from None
