"""The palettes that a painter of Bob Ross's landscapes carries for its "auto" mood.

The well-exposed paintings lend their own colours, which suit a sketch as crowded as they are. On a doodle's wide sky
and ground those look garish or dull, so doodles get the light of one named mood over the land of another.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from botross.core.brushes import TREES, Brush, brush_indices
from botross.painting.colours.layouts import Layout, layout_of, nearest_layouts
from botross.painting.colours.mending import mended_bank
from botross.painting.colours.palettes import AIR_AND_WATER, LUMA, Colourist, Palette
from botross.sketches.blanks import spread
from botross.train.data.doodles import random_doodle

HIGHLIGHTS, VARIETY = 0.88, 8  # see `Colourist`
DOODLES = 600
_MOST_TREES = 0.35  # a doodle with a larger share of trees is as crowded as a painting

# For each kind of scene, the schemes as "the light's mood/the land's mood", and how often each is used.
_SCHEMES = {
    "snow": {"winter/winter": 3, "dawn/winter": 2, "summer/winter": 1, "sunset/winter": 1},
    "sea": {"summer/summer": 2, "summer/spring": 1, "dawn/dawn": 1, "spring/spring": 1, "winter/summer": 1},
    "lake": {"summer/summer": 2, "summer/autumn": 1, "spring/spring": 1, "winter/summer": 1},  # warm ones blotch
    "land": {"summer/summer": 3, "spring/spring": 2, "summer/autumn": 2, "dawn/spring": 1, "dawn/autumn": 1}
    | {"winter/summer": 2, "winter/autumn": 1},
}
_LEAST_SHARES = {"snow": 0.05, "sea": 0.1, "lake": 0.33}  # of the picture, for a scene to be of that kind


def curated_bank(brushes: Sequence[Brush], palettes: Palette, layouts: Layout) -> tuple[Palette, Layout]:
    """Palettes for the paintings' layouts and for doodles. Similar doodles get different ones, so that takes vary."""
    colourist, rng = Colourist(brushes, palettes, layouts, HIGHLIGHTS, VARIETY), np.random.default_rng(0)
    names, ids = colourist.names, [brush.id for brush in brushes]
    own, known = mended_bank(names, palettes, layouts)
    doodles = [spread(each, np.isin(each, ids)) for each in (random_doodle(rng, (112, 84)) for _ in range(DOODLES))]
    drawn = np.array([layout_of(brush_indices(each, brushes), len(brushes)) for each in doodles])
    drawn = drawn[drawn[:, np.isin(names, [*TREES, "tree"])].sum((1, 2)) < _MOST_TREES]
    schemes: list[str] = []
    bank = []
    for layout in drawn:
        shares = dict(zip(names, layout.sum(1), strict=True))
        odds = _SCHEMES[next((kind for kind, least in _LEAST_SHARES.items() if shares[kind] > least), "land")]
        nearby = [schemes[index] for index in nearest_layouts(drawn[: len(schemes)], layout, names)[:VARIETY]]
        schemes.append(min(odds, key=lambda scheme: (nearby.count(scheme) + rng.random()) / odds[scheme]))
        light, land = schemes[-1].split("/")
        palette = _scheme(colourist, light, land, take=int(rng.integers(1, 1000)))
        painting = own[nearest_layouts(known, layout, names)[0]]
        closeness = np.exp(-np.square(painting - palette).mean((1, 2), keepdims=True) / 0.025)
        bank.append(palette + 0.6 * closeness * (painting - palette))
    kept = _is_inviting(names, own, known)
    return np.concatenate([own[kept], bank], dtype=np.float32).clip(0, 1), np.concatenate([known[kept], drawn])


def _is_inviting(names: Sequence[str], palettes: Palette, layouts: Layout) -> NDArray[np.bool_]:
    """False for a gloomy or a pale painting, and for one with a wide yellow sky, which looks burnt out."""
    colours, shares, sky = palettes.mean(2), layouts.sum(2), names.index("sky")
    is_yellow = colours[:, sky, :2].min(1) - colours[:, sky, 2] > 0.15
    lightness = (colours @ LUMA * shares).sum(1)
    return np.asarray((lightness > 0.38) & (lightness < 0.58) & ~(is_yellow & (shares[:, sky] > 0.2)))


def _scheme(colourist: Colourist, light: str, land: str, take: int) -> Palette:
    """The land takes on a little of the light's mood, so that the two go together. Grass is never white."""
    lit, ground = colourist.named(light, take), colourist.named(land, take)
    palette = ground if light == "winter" else 0.8 * ground + 0.2 * lit
    if land == "winter":
        grass = colourist.names.index("grass")
        palette[grass] = colourist.moods["misty"][grass]
    return np.where(np.isin(colourist.names, AIR_AND_WATER)[:, None, None], lit, palette)
