"""Keeping a sketch's pieces in colours that go together: those of the paintings that are lit like its sky."""

import numpy as np

from botross.collage.inventory import Inventory
from botross.collage.matching import colour_cost, suitability
from botross.collage.regions import Array
from botross.collage.slots import SKY, WATER, has

DARKER = {"pine": 0.75, "leafy": 0.8, "mountain": 0.85, "woods": 0.9}
FIXED_COLOURS = {
    "rock": (28, 6, 10),
    "path": (58, 6, 18),
    "sun": (93, -3, 30),
    "trunk": (18, 8, 12),
    "fence": (28, 8, 14),
}
"""CIELAB for the brushes that the segmenter finds too seldom to learn their colours from the collection."""


class Mood:
    """How much each source resembles the one that gave the sky, and the colours that such sources give each brush."""

    def __init__(self, inventory: Inventory, sketch: Array, sky_source: int, random: np.random.Generator) -> None:
        self._labels, self._colours = _coarse(inventory)
        light = _light(inventory)
        self._sky = light[sky_source, :3]
        apart = np.linalg.norm(light - light[sky_source], axis=1)
        season = _wrong_season(inventory, sketch)
        self._weights = np.exp(-apart / 7 - 4 * season)
        self._weights[sky_source] = np.sort(self._weights)[-min(3, len(apart))]  # It must not outvote all the others.
        self.bias = -0.006 * apart - 0.3 * season + random.normal(0, 0.05, len(apart))
        """(n,): added to the scores of each source's pieces."""

    def colour(self, brush: str) -> Array:
        """The mean CIELAB of `brush` in the paintings of this mood."""
        if brush in FIXED_COLOURS:
            return np.array(FIXED_COLOURS[brush])
        weights = (suitability(brush)[self._labels].clip(0) ** 4 + 1e-9) * self._weights[:, None]
        mean = np.einsum("np,npc->c", weights, self._colours) / weights.sum()
        if brush in WATER:  # It mirrors the sky, and stays blue enough to be told from the land.
            mean = 0.6 * mean + 0.4 * self._sky * (0.8, 1, 1) + (0, 0, -6)
        # Averaging makes colours grey, and trees look best darker than what is behind them.
        return mean * (DARKER.get(brush, 1), 1.25, 1.25)


def sky_bias(inventory: Inventory, sketch: Array, random: np.random.Generator) -> Array:
    """(n,): how well each source would do as the sky. The seed has a large say, because the sky sets the mood."""
    light = _light(inventory)
    company = np.exp(-np.linalg.norm(light[:, None] - light, axis=2) / 15).sum(1)
    dim, grey = np.maximum(60 - light[:, 0], 0), np.maximum(18 - np.hypot(light[:, 1], light[:, 2]), 0)
    bias = 0.08 * np.log(company) - 0.006 * dim - 0.008 * grey - 0.15 * _wrong_season(inventory, sketch)
    if has(sketch, "sun").any():  # It would not show on a sky of its own colour.
        bias += colour_cost(light[:, :3], np.array(FIXED_COLOURS["sun"])).clip(max=0.6)
    return bias + random.gumbel(0, 0.13, len(bias))


def _coarse(inventory: Inventory) -> tuple[Array, Array]:
    """Every sixth label and colour of each picture: (n, 300) and (n, 300, 3)."""
    count = len(inventory.pictures)
    return inventory.labels[:, 3::6, 3::6].reshape(count, -1), inventory.colours[:, 3::6, 3::6].reshape(count, -1, 3)


def _light(inventory: Inventory) -> Array:
    """(n, 6): the mean CIELAB of each picture's sky, and that of the whole picture."""
    labels, colours = _coarse(inventory)
    sky = has(labels, *SKY) + 1e-3
    return np.hstack([np.einsum("np,npc->nc", sky, colours) / sky.sum(1, keepdims=True), 0.7 * colours.mean(1)])


def _wrong_season(inventory: Inventory, sketch: Array) -> Array:
    """(n,): 1 for a picture with snow on the ground where the sketch has none, and the other way round."""
    snowy = has(_coarse(inventory)[0], "snow").mean(1) > 0.04
    return (snowy != (has(sketch[len(sketch) // 2 :], "snow").mean() > 0.1)).astype(float)
