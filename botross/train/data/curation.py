"""The palettes that a painter of Bob Ross's landscapes carries for its "auto" mood.

Many scans are bleached or murky, and most have a yellow sky. So each layout gets the light of one named mood over the
land of another, and keeps of its painting's own colours only what is close to those.
"""

from collections.abc import Sequence

import numpy as np

from botross.core.brushes import Brush, brush_indices
from botross.painting.colours.layouts import Layout, layout_of, nearest_layouts
from botross.painting.colours.mending import mended_bank
from botross.painting.colours.palettes import AIR_AND_WATER, Colourist, Palette
from botross.sketches.blanks import spread
from botross.train.data.doodles import random_doodle

HIGHLIGHTS, VARIETY = 0.88, 8  # see `Colourist`
DOODLES = 300

# For each kind of scene, the schemes as "the light's mood/the land's mood", and how often each is used.
_SCHEMES = {
    "snow": {"winter/winter": 3, "dawn/winter": 2, "summer/winter": 1, "sunset/winter": 1},
    "sea": {"summer/summer": 2, "sunset/sunset": 2, "dawn/dawn": 1, "spring/spring": 1, "winter/summer": 1},
    "land": {"summer/summer": 3, "spring/spring": 2, "summer/autumn": 2, "autumn/autumn": 1, "dawn/spring": 2}
    | {"sunset/sunset": 1, "winter/summer": 2, "winter/autumn": 1, "dawn/autumn": 1},
}


def curated_bank(brushes: Sequence[Brush], palettes: Palette, layouts: Layout) -> tuple[Palette, Layout]:
    """Palettes for the paintings' layouts and for doodles. Similar layouts get different ones, so that takes vary."""
    colourist, rng = Colourist(brushes, palettes, layouts, HIGHLIGHTS), np.random.default_rng(0)
    names, ids = colourist.names, [brush.id for brush in brushes]
    own, known = mended_bank(names, palettes, layouts)
    doodles = [spread(each, np.isin(each, ids)) for each in (random_doodle(rng, (112, 84)) for _ in range(DOODLES))]
    layouts = np.concatenate([known, [layout_of(brush_indices(each, brushes), len(brushes)) for each in doodles]])
    schemes: list[str] = []
    bank = []
    for layout in layouts:
        shares = dict(zip(names, layout.sum(1), strict=True))
        odds = _SCHEMES["snow" if shares["snow"] > 0.05 else "sea" if shares["sea"] > 0.1 else "land"]
        nearby = [schemes[index] for index in nearest_layouts(layouts[: len(schemes)], layout, names)[:8]]
        schemes.append(min(odds, key=lambda scheme: (nearby.count(scheme) + rng.random()) / odds[scheme]))
        light, land = schemes[-1].split("/")
        palette = _scheme(colourist, light, land, take=int(rng.integers(1, 1000)))
        painting = own[nearest_layouts(known, layout, names)[0]]
        closeness = np.exp(-np.square(painting - palette).mean((1, 2), keepdims=True) / 0.025)
        bank.append(palette + 0.6 * closeness * (painting - palette))
    return np.array(bank, np.float32).clip(0, 1), layouts


def _scheme(colourist: Colourist, light: str, land: str, take: int) -> Palette:
    """The land takes on a little of the light's mood, so that the two go together. Grass is never white."""
    lit, ground = colourist.named(light, take), colourist.named(land, take)
    palette = ground if light == "winter" else 0.8 * ground + 0.2 * lit
    if land == "winter":
        grass = colourist.names.index("grass")
        palette[grass] = colourist.moods["misty"][grass]
    return np.where(np.isin(colourist.names, AIR_AND_WATER)[:, None, None], lit, palette)
