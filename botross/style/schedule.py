"""At which sizes a picture is optimised, and for how long."""

import math
from dataclasses import dataclass

from botross.style.objective import ALL_LAYERS, COARSE_LAYERS, FINE_LAYERS, Layers
from botross.style.options import StyleOptions

LADDER = ((128 * 96, 40), (256 * 192, 22), (512 * 384, 11), (1024 * 768, 8), (2048 * 1536, 5))
"""Areas and steps. Every size climbs the same rungs, so a large picture is the small one with more detail."""
RUNG_STRETCH = 1.4
"""The last rung stretches to this many times its area rather than have another just above it."""
COARSE_AREA = 300**2
FINE_AREA = 512**2
PAPER_STEPS = 300


@dataclass(frozen=True)
class Level:
    area: int
    steps: int
    layers: Layers


def plan(area: int, options: StyleOptions) -> list[Level]:
    """The levels, coarsest first, that end at `area` pixels."""
    if options.method == "paper":
        return [Level(area, math.ceil(PAPER_STEPS * options.effort), ALL_LAYERS)]
    levels = []
    for rung, steps in LADDER:
        last = area <= rung * RUNG_STRETCH
        own = area if last else rung
        # A stretched rung takes fewer steps, so that a square photo takes no longer than a wide one.
        share = min(1, rung / own)
        layers = COARSE_LAYERS if own < COARSE_AREA else ALL_LAYERS if own <= FINE_AREA else FINE_LAYERS
        # The small copies only lay the strokes out, and more steps there would be lost on enlarging them.
        effort = min(options.effort, 1) if layers is COARSE_LAYERS and not last else options.effort
        count = max(3, round(steps * effort * share))
        levels.append(Level(own, count, layers))
        if last:
            break
    return levels
