"""The order in which a landscape is painted, and the sketch as it stands after each stage."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from botross.core.brushes import Brush, Labels
from botross.painting.oil.tools import PixelMap, Tool
from botross.sketches.blanks import spread

Implement = Literal["wide brush", "fan brush", "knife"]


@dataclass(frozen=True)
class Stage:
    """Things that are painted together."""

    brushes: tuple[str, ...]
    implement: Implement
    tool: Tool
    """The shape and direction of the strokes. They are far larger than those of the oil finish."""
    backdrop: bool = True
    """Whether these things carry on behind nearer ones, as a lake does and a cabin does not."""
    dark_first: bool = False
    """Whether the shapes are painted dark, and the highlights added afterwards."""
    stands: bool = True
    """Whether these things rise up, so that the painter may take them far beyond their sketched outline."""
    washes: tuple[str, ...] = ("sky",)
    """Brushes that are a plain wash wherever later stages cover them. The painter would add clouds or islands."""


SKY = Stage(("sky",), "wide brush", Tool(105, 42, angle_weight=9, scatter=22))
WATER = Stage(
    ("lake", "river", "sea"),
    "wide brush",
    Tool(120, 22, angle_weight=9, scatter=2),
    stands=False,
    washes=("sky", "lake"),
)
GROUND = Stage(
    ("grass", "snow", "path", "rock", "waterfall"), "wide brush", Tool(56, 18, angle_weight=0.15), stands=False
)
STAGES = (
    SKY,
    Stage(("sun", "cloud"), "fan brush", Tool(36, 20, scatter=25), backdrop=False),
    Stage(("mountain",), "knife", Tool(50, 17, angle=50, blade=True), dark_first=True),
    Stage(("woods",), "fan brush", Tool(44, 13, angle=90, angle_weight=9)),
    WATER,
    GROUND,
    Stage(("pine",), "fan brush", Tool(28, 9, angle_weight=1, scatter=16), backdrop=False, dark_first=True),
    Stage(("trunk", "leafy", "tree"), "fan brush", Tool(17, 12, scatter=50), backdrop=False, dark_first=True),
    Stage(("bush",), "wide brush", Tool(15, 12, scatter=50), backdrop=False, dark_first=True),
    Stage(("cabin", "fence"), "knife", Tool(28, 9, angle=90, blade=True), backdrop=False, dark_first=True),
)
MAX_OTHER_STAGES = 3
"""For the backdrops that STAGES does not name, and as many again for other things."""
THING = Stage((), "fan brush", Tool(26, 11), backdrop=False)
SIDEWAYS = 4
"""Landscapes lie in level bands, so what is behind a thing is sought this many times as far sideways as up or down."""


def plan_stages(labels: Labels, brushes: Sequence[Brush]) -> list[Stage]:
    """The stages that `labels` needs, each with only the brushes that it uses.

    Brushes that STAGES does not name follow the ground, each from the top down: first those that span most of the
    width, which are taken for backdrops, and then the rest. If there is no sky, the highest backdrop takes its place.
    """
    masks = {brush.name: mask for brush in brushes if (mask := labels == brush.id).any()}
    named = {name for stage in STAGES for name in stage.brushes}
    others = sorted((name for name in masks if name not in named), key=lambda name: np.nonzero(masks[name])[0].mean())
    backdrops = [name for name in others if masks[name].any(0).mean() > 0.7]
    things = [name for name in others if name not in backdrops]
    stages = list(STAGES)
    if backdrops and "sky" not in masks:
        stages[0] = replace(SKY, brushes=(backdrops.pop(0),))
    after = STAGES.index(GROUND) + 1
    stages[after:after] = [
        replace(like, brushes=tuple(group.tolist()))
        for like, names in ((GROUND, backdrops), (THING, things))
        for group in np.array_split(names, MAX_OTHER_STAGES)
    ]
    return [replace(each, brushes=used) for each in stages if (used := tuple(n for n in each.brushes if n in masks))]


def sketch_after(labels: Labels, stages: Sequence[Stage], count: int, brushes: Sequence[Brush]) -> tuple[Labels, int]:
    """`labels` as it stands after `count` stages, and the number of rows from the top that have paint on them by then.

    What comes later is replaced by what lies behind it. Well below the painted rows the ground is kept, because the
    painter needs some under a sky.
    """

    def painted_in(some: Sequence[Stage]) -> PixelMap:
        return np.isin(labels, [each.id for each in brushes if any(each.name in stage.brushes for stage in some)])

    done = painted_in(stages[:count])
    behind = painted_in([stage for stage in stages[:count] if stage.backdrop])
    if not behind.any():
        return labels, len(labels) * (count == len(stages))
    depth = int(np.flatnonzero(done.any(1))[-1]) + 1 + len(labels) // 16
    if not any(stage.backdrop for stage in stages[count:]):
        depth = len(labels)
    sketch = np.where(done, labels, _spread_sideways(labels, behind))
    ground = painted_in([stage for stage in stages if stage.backdrop])
    spill = depth + len(labels) // 7  # Strokes reach past the painted rows.
    sketch[spill:] = np.where(ground, labels, _spread_sideways(labels, ground))[spill:]
    return sketch, min(depth, len(labels))


def _spread_sideways(labels: Labels, sources: PixelMap) -> Labels:
    tall = spread(labels.repeat(SIDEWAYS, 0), sources.repeat(SIDEWAYS, 0))
    return tall[SIDEWAYS // 2 :: SIDEWAYS]
