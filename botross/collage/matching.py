"""Searching a collection for the place, size and direction that fill a slot best."""

from dataclasses import dataclass

import numpy as np

from botross.collage.inventory import MAP_SIZE, Inventory
from botross.collage.regions import Array
from botross.collage.slots import WATER, Slot
from botross.core.brushes import BRUSH_IDS, LEFT_OUT

STAND_INS: dict[str, dict[str, float]] = {
    "sky": {"cloud": 0.9},
    "sun": {"sky": 1, "cloud": 1},
    "mountain": {"rock": 0.3, "woods": 0.1, "snow": 0.1},
    "woods": {"pine": 0.5, "leafy": 0.5, "bush": 0.4},
    "leafy": {"trunk": 0.8, "bush": 0.3, "woods": 0.1},
    "trunk": {"cabin": 0.5, "rock": 0.3, "leafy": 0.1},
    "fence": {"cabin": 0.8, "trunk": 0.8, "rock": 0.3},
    "bush": {"leafy": 0.6},
    "grass": {"bush": 0.3, "path": 0.3},
    "rock": {"mountain": 0.6, "bush": 0.1},
    "path": {"grass": 0.1, "snow": 0.3, "rock": 0.3},
    "snow": {"cloud": 0.1, "path": 0.1},
    "lake": {"river": 0.8, "sea": 0.4},
    "river": {"lake": 0.9, "sea": 0.4, "waterfall": 0.4},
    "waterfall": {"river": 0.4, "sea": 0.4, "lake": 0.3},
    "sea": {"lake": 0.4, "river": 0.4},
}
"""How well other things can stand in for a brush, from 0 to 1."""
STIFFNESS = {"sky": 0.35, "sun": 0.35, "rock": 1.5, "fence": 1.5}
"""How badly enlarging and stretching show in a brush's pieces. Other figures have 1, and the rest 0.6."""
DETAIL_WEIGHTS = {"area": 0.25, "ridge": 0.35, "figure": 0.7}
MISFIT, OUT_OF_BOUNDS = -0.6, -2.5
GLARE = 95
"""Above this lightness, a scan has lost its brushwork."""
ROUNDS = ((12_000, 32, 1.0), (6_000, 64, 0.5), (2_500, 160, 0.2), (1_000, 320, 0.08))
"""For each round of the search: how many placements are tried, on how many pixels, and how widely they vary."""
SURVIVORS = 20
"""One placement in this many goes on to the next round."""


@dataclass(frozen=True)
class Match:
    source: int
    step: tuple[float, float]
    shift: tuple[float, float]
    """Row and column `at` on the canvas show the source's map at `at * step + shift`. A negative step mirrors it."""
    score: float
    purity: float
    """How well the source's labels under the slot suit its brush: 1 if all are that brush, under 0 if none suits."""
    figure: Array | None = None
    """For a whole figure, its mask on the source's map."""


def suitability(brush: str) -> Array:
    """For each of the 256 ids, how well a pixel with that label serves for `brush`."""
    table = np.full(256, MISFIT, np.float32)
    for name, value in {**STAND_INS.get(brush, {}), brush: 1}.items():
        if name in BRUSH_IDS:
            table[BRUSH_IDS[name]] = value
    table[LEFT_OUT] = OUT_OF_BOUNDS
    return table


def zoom_cost(zoom: Array) -> Array:
    """Enlarging a piece blurs it, and shrinking it makes its brushwork too fine. `zoom` is a logarithm."""
    return 0.35 * np.maximum(zoom - 0.1, 0) ** 2 + 0.5 * np.minimum(zoom + 0.2, 0) ** 2


def colour_cost(colours: Array, ideal: Array) -> Array:
    """For CIELAB in the last axis. Lightness counts for less than hue."""
    return 0.014 * np.linalg.norm((colours - ideal) * (0.7, 1, 1), axis=-1)


def best_match(
    slot: Slot, clouds: Array, inventory: Inventory, colour: Array | None, bias: Array, random: np.random.Generator
) -> Match:
    """Try many placements on a few pixels of the slot, then variations of the best ones on more pixels.

    `clouds` marks where the sky should have them. `colour` is the piece's ideal mean CIELAB, and `bias` is added to the
    score of each source's placements.
    """
    table = suitability(slot.brush)
    clutter = 0.8 * (table > 0.4) + 0.8 * (table == OUT_OF_BOUNDS)
    inside, around = np.argwhere(slot.shape).astype(np.float32), np.argwhere(slot.around).astype(np.float32)
    centre = inside.mean(0)
    natural_step = (MAP_SIZE[0] * MAP_SIZE[1] / slot.shape.size) ** 0.5
    labels, detail = inventory.labels.ravel(), inventory.detail.ravel()
    cloudy = np.argwhere(clouds).astype(np.float32) if slot.brush == "sky" else around[:0]
    stiffness = STIFFNESS.get(slot.brush, 1.0 if slot.kind == "figure" else 0.6)

    def steps_of(tries: Array) -> Array:
        zoom, stretch, direction = tries[:, 3:].T
        return natural_step * np.stack([np.exp(stretch - zoom), np.exp(-stretch - zoom) * direction], 1)

    def under(points: Array, tries: Array, count: int) -> Array:
        """For each try, flat indices into the inventory's maps. Their rims are LEFT_OUT, so clipping marks a miss."""
        offsets, steps = points[random.integers(len(points), size=count)] - centre, steps_of(tries)
        rows = (tries[:, 1:2] + steps[:, :1] * offsets[:, 0]).clip(0, MAP_SIZE[1] - 1).astype(np.int32)
        columns = (tries[:, 2:3] + steps[:, 1:] * offsets[:, 1]).clip(0, MAP_SIZE[0] - 1).astype(np.int32)
        return (tries[:, :1].astype(np.int32) * MAP_SIZE[1] + rows) * MAP_SIZE[0] + columns

    def judge(tries: Array, count: int) -> tuple[Array, Array]:
        pixels = under(inside, tries, count)
        purity = table.take(labels.take(pixels)).mean(1)
        zoom, stretch = tries[:, 3], tries[:, 4]
        score = purity + bias[tries[:, 0].astype(int)]
        score -= stiffness * zoom_cost(zoom)
        score -= stiffness**2 * 3 * stretch**2
        few = pixels[:, : count // 4]
        score += DETAIL_WEIGHTS[slot.kind] * detail.take(few).mean(1)
        colours = inventory.colours.reshape(-1, 3).take(few, 0)
        score -= 0.6 * (colours[..., 0] > GLARE).mean(1)
        if colour is not None:
            score -= colour_cost(colours.mean(1), colour)
            if slot.kind == "area" and slot.brush not in WATER:  # Patchy ground looks like something else.
                score -= 0.6 * colour_cost(colours, colour).mean(1)
        if len(around):
            outside = under(around, tries, count // 2)
            score -= clutter.take(labels.take(outside)).mean(1) + 0.4 * detail.take(outside).mean(1)
            if slot.kind == "figure":  # It has no outline to cut along unless it differs from what is behind it.
                behind = inventory.colours.reshape(-1, 3).take(outside[:, : count // 4], 0).mean(1)
                score += colour_cost(colours.mean(1), behind).clip(max=0.45)
        if len(cloudy):
            score += 0.35 * (labels.take(under(cloudy, tries, count // 2)) == BRUSH_IDS["cloud"]).mean(1)
        return score, purity

    # A try is a source, the row and column of the slot's centre there, log zoom, log stretch and a direction.
    tries = _first_tries(inventory.labels, table, bias, ROUNDS[0][0], random)
    for number, (count, probes, spread) in enumerate(ROUNDS):
        if number:
            parents = tries[: count // SURVIVORS]
            tries = np.tile(parents, (SURVIVORS, 1))
            tries[len(parents) :] += random.normal(size=tries[len(parents) :].shape) * spread * (0, 9, 12, 0.4, 0.2, 0)
        score, purity = judge(tries, probes)
        order = np.argsort(-score, kind="stable")
        tries, purity = tries[order], purity[order]
    step = steps_of(tries[:1])[0]
    shift = tries[0, 1:3] - (centre + 0.5) * step
    return Match(int(tries[0, 0]), tuple(step.tolist()), tuple(shift.tolist()), float(score.max()), float(purity[0]))


def _first_tries(labels: Array, table: Array, bias: Array, count: int, random: np.random.Generator) -> Array:
    """Placements that centre the slot on a suitable pixel, mostly in the sources that `bias` favours."""
    weights = (table.take(labels[:, 1::3, 1::3]).clip(0) ** 2 + 1e-6) * np.exp(3 * bias)[:, None, None]
    weights /= np.sqrt(weights.sum((1, 2), keepdims=True))  # A small cabin deserves tries as well as a large one.
    cumulative = weights.cumsum(dtype=float)
    picks = np.searchsorted(cumulative, random.random(count) * cumulative[-1])
    source, row, column = np.unravel_index(picks, weights.shape)
    zoom, stretch, direction = (
        random.normal(0.3, 0.5, count),
        random.normal(0, 0.12, count),
        random.choice((-1, 1), count),
    )
    return np.stack([source, 3 * row + 1.5, 3 * column + 1.5, zoom, stretch, direction], 1).astype(np.float32)
