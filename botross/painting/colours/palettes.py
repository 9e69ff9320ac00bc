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
AIR_AND_WATER = ("sky", "cloud", "sun", "mountain", "snow", "lake", "river", "waterfall", "sea")
"""The brushes that take their colour from the light, rather than from the season."""
_GOLDEN_ANGLE = 2.39996  # steps of this angle never come close to the last few
_ONE_BRUSH = 0.97
_KNEE = 0.55
# The widest gap between a chosen colour's channels. Asked for more, the generator paints a flat shape.
_MOST_CHROMA = {"sky": 0.65, "sun": 0.8, "cabin": 0.42, "cloud": 0.26, "mountain": 0.24, "rock": 0.24, "snow": 0.24}
_USUAL_MOST_CHROMA = 0.4


def soft_highlights(colours: NDArray[np.float32], white: float) -> NDArray[np.float32]:
    """`colours` in 0..1, with the levels above 0.55 compressed smoothly so that 1 becomes `white`."""
    excess, span = np.maximum(colours - _KNEE, 0), 1 - _KNEE
    return colours - excess + excess / (1 + excess * (1 / (white - _KNEE) - 1 / span))


def hue_rotation(angle: float) -> NDArray[np.float32]:
    """The matrix that turns RGB colours about the axis of greys."""
    cross = np.array([[0, -1, 1], [1, 0, -1], [-1, 1, 0]]) / 3**0.5
    return (np.cos(angle) * np.eye(3) + (1 - np.cos(angle)) / 3 + np.sin(angle) * cross).astype(np.float32)


class Colourist:
    """Picks palettes, given the (P, brushes, 2, 3) `palettes` that a model carries and the `layouts` that they suit.

    `highlights` below 1 holds moods and chosen colours back from white and from pure hues. A brush's colour is its
    region's mean, so the generator needs room on both sides of it for light and shade.
    `variety` above 1 keeps similar sketches from all getting the same first take, and makes a mood's takes differ.
    """

    def __init__(
        self, brushes: Sequence[Brush], palettes: Palette, layouts: Layout, highlights: float = 1, variety: int = 1
    ) -> None:
        self.names = [brush.name for brush in brushes]
        self.palettes, self.layouts, self.highlights, self.variety = palettes, layouts, highlights, variety
        self.moods = {mood: self._mood(codes) for mood, codes in MOODS.items()}

    def for_layout(self, layout: Layout, take: int) -> Palette:
        """For take 0, the palette of one of the `variety` layouts most like the sketch. Each take goes one further.

        No layout is like a canvas of one brush, which gets the daytime moods in turn.
        """
        largest_share = layout.sum(1).max()
        if largest_share > _ONE_BRUSH:
            daytime = [palette for mood, palette in self.moods.items() if mood != "night"]
            return daytime[take % len(daytime)]
        nearest = nearest_layouts(self.layouts, layout, self.names)[:CANDIDATES]
        nearest[: self.variety].sort()  # or a slight change of the sketch would shuffle them
        # Steps of 2% differ between sketches, but seldom between one sketch and a JPEG of it, as a hash would.
        first = int(largest_share / 0.02) % self.variety
        return self.palettes[nearest[(first + take) % len(nearest)]]

    def named(self, mood: str, take: int) -> Palette:
        """A mood's colours. Take 0 is the mood as designed. With `variety`, later takes turn its hues and its light."""
        palette = self.moods[mood] * np.random.default_rng(take).normal(1, 0.025, (len(self.names), 1, 3))
        if take and self.variety > 1:
            turn, in_air = take * _GOLDEN_ANGLE, np.isin(self.names, AIR_AND_WATER)[:, None, None]
            air = palette @ hue_rotation(0.2 * np.sin(turn))
            # A warm light may turn towards red, but towards green it looks sickly.
            turns_green = (palette[..., 0] > palette[..., 2]) & (air[..., 1] > palette[..., 1])
            air = np.where(turns_green[..., None], palette, air) * (0.98 + 0.04 * np.cos(turn))
            land = palette @ hue_rotation(0.22 * np.cos(turn)) * (1 + 0.12 * np.sin(turn))
            palette = np.where(in_air, air, land)
        return palette.astype(np.float32)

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
            paintable = self._paintable(_parse(colour), name)
            palette[self.names.index(name)] = _muted(paintable, name) if self.highlights < 1 else paintable
        return palette

    def _mood(self, codes: Mapping[str, str]) -> Palette:
        """A brush that the mood does not know keeps its usual colours."""
        palette = self.palettes.mean(0)
        for index, name in enumerate(self.names):
            if name in codes:
                palette[index] = [self._paintable(_parse(f"#{code}"), name) for code in codes[name].split()]
        return palette

    def _paintable(self, colour: NDArray[np.float32], brush: str) -> NDArray[np.float32]:
        """Only the sun may be as bright as a highlight."""
        white = (1 + self.highlights) / 2 if brush == "sun" else self.highlights
        return soft_highlights(np.maximum(colour, (1 - white) * colour.max()), white)


def _muted(colour: NDArray[np.float32], brush: str) -> NDArray[np.float32]:
    """A vivid colour as the mean of a thing of that hue, which also has shadows and highlights: greyer and darker."""
    kept = min(_MOST_CHROMA.get(brush, _USUAL_MOST_CHROMA) / max(float(np.ptp(colour)), 1e-6), 1)
    lightness = float(colour @ LUMA)
    return np.asarray(kept * colour + (1 - kept) * min(0.9 * lightness, 0.45), np.float32)


def _parse(colour: str) -> NDArray[np.float32]:
    try:
        return np.array(ImageColor.getrgb(colour)[:3], np.float32) / np.float32(255)
    except ValueError:
        raise BotRossError(f"{colour!r} is not a colour; write it like #ff8800 or orange") from None
