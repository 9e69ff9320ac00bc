"""At which sizes a picture is optimised, for how long, and through which layers."""

import math
from dataclasses import dataclass

from botross.style.objective import Layers
from botross.style.options import StyleOptions

ALL_LAYERS = Layers({"relu1_1": 2, "relu2_1": 2, "relu3_1": 1, "relu4_1": 1, "relu5_1": 0.3}, "relu4_2", 0.2, 80)
"""The paper's layers."""
COARSE_LAYERS = Layers({"relu1_1": 2, "relu2_1": 2, "relu3_1": 1, "relu4_1": 1}, "relu3_2", 0.3, 48)
"""For a small copy. There the paper's content layer cannot tell one house from the next, and its last style layer sees
the style's whole subject, which it would copy into the photo."""
FINE_LAYERS = Layers({"relu1_1": 1, "relu2_1": 1, "relu3_1": 1}, "relu3_1", 0.03, 16)
"""For sharpening a picture whose shapes and strokes are settled. They need little context, so tiles are cheap."""

LADDER = ((128 * 96, 22), (256 * 192, 16), (512 * 384, 9), (1024 * 768, 7), (2048 * 1536, 5))
"""Areas and steps. Every size climbs the same rungs, so a large picture is the small one with more detail."""
RUNG_STRETCH = 1.4
"""The last rung stretches to this many times its area rather than have another just above it."""
COARSE_AREA = 300**2
FINE_AREA = 512**2
THOROUGH_EFFORT = 3
"""From this effort on, no rung uses the thinned network, and those up to FINE_AREA use the paper's layers."""
PAPER_STEPS = 300


@dataclass(frozen=True)
class Level:
    area: int
    steps: int
    layers: Layers
    thinned: bool = False

    @property
    def cost(self) -> int:
        """Roughly in proportion to a step's time on a CPU."""
        return self.area * len(self.layers.style) * (1 if self.thinned else 3)


def plan(area: int, options: StyleOptions) -> list[Level]:
    """The levels, coarsest first, that end at `area` pixels."""
    if options.method == "paper":
        return [Level(area, math.ceil(PAPER_STEPS * options.effort), ALL_LAYERS)]
    levels: list[Level] = []
    thorough = options.effort >= THOROUGH_EFFORT
    for rung, steps in LADDER:
        last = area <= rung * RUNG_STRETCH
        own = area if last else rung
        # A stretched rung takes fewer steps, so that a square photo takes no longer than a wide one.
        share = min(1, rung / own)
        layers = COARSE_LAYERS if own < COARSE_AREA else ALL_LAYERS if thorough and own <= FINE_AREA else FINE_LAYERS
        # The small copies only lay the strokes out, and many more steps there would be lost on enlarging them.
        effort = min(options.effort, 2) if layers is COARSE_LAYERS and not last else options.effort
        levels.append(Level(own, max(3, round(steps * effort * share)), layers, bool(levels) and not thorough))
        if last:
            break
    return levels
