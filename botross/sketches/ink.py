"""Ink is what was drawn with one brush. This file groups it into the things that it stands for."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np
from numpy.typing import NDArray

from botross.sketches.masks import Box, Mask, box_of, closed, components, unit_of, widened

# The largest gaps, across and down, between two strokes of one thing. They are shares of the canvas's unit.
_USUAL_GAPS = (0.04, 0.04)
_GAPS = {
    **dict.fromkeys(("grass", "snow", "sea", "woods", "fence"), (0.16, 0.04)),
    **dict.fromkeys(("river", "path"), (0.3, 0.2)),
    **dict.fromkeys(("trunk", "waterfall", "lake", "sun"), (0.08, 0.05)),
    **dict.fromkeys(("pine", "leafy", "tree"), (0.03, 0.06)),
}
_HIDDEN_GAP = 0.4
"""The longest stretch of a line that is taken to pass behind other ink."""


@dataclass(frozen=True, eq=False)
class Ink:
    brush: str
    mask: Mask
    core: Mask
    """The middle of the strokes. Fat strokes that touch are still apart here."""
    turns: NDArray[np.uint16] | None = None
    """For each pixel, the number of the last stroke that covered it, where the order of drawing is known."""

    @cached_property
    def box(self) -> Box:
        return box_of(self.mask)

    @cached_property
    def pen(self) -> float:
        """About how wide the strokes are."""
        return max(self.box.height - box_of(self.core).height, self.box.width - box_of(self.core).width, 0) + 2

    @cached_property
    def turn(self) -> int:
        return 0 if self.turns is None else int(self.turns[self.mask].max())

    def within(self, area: Mask) -> Self:
        mask, core = self.mask & area, self.core & area
        return replace(self, mask=mask, core=core if core.any() else mask)

    def things(self, hiding: Mask | None = None) -> list[Self]:
        """The ink of each thing. `hiding` is other ink, behind which a line may go on."""
        unit = unit_of(self.mask)
        across, down = (gap * unit / 2 for gap in _GAPS.get(self.brush, _USUAL_GAPS))
        joined = self.mask
        if hiding is not None and self.brush in ("grass", "snow", "sea", "lake", "mountain", "woods"):
            joined = joined | (closed(widened(self.mask, 0, down), _HIDDEN_GAP * unit, 0) & hiding)
        groups = [self.within(group) for group in components(widened(joined, across, down))]
        things: list[Self] = []
        for group in (group for group in groups if group.mask.any()):
            whole = next((index for index, thing in enumerate(things) if group._is_detail_of(thing)), None)
            if whole is None:
                things.append(group)
            else:
                things[whole] = self.within(things[whole].mask | group.mask)
        return things

    def _is_detail_of(self, other: Self) -> bool:
        """Whether this is a window in a cabin, a ripple in a pond or one side of the trunk under a crown."""
        box, outer = self.box, other.box
        if self.brush in ("leafy", "tree"):
            is_stem = box.height > 1.3 * box.width and box.top > outer.top + 0.25 * outer.height
            return is_stem and box.top < outer.bottom + 0.2 * outer.height and outer.left < box.x < outer.right
        inside = outer.left < box.x < outer.right and outer.top < box.y < outer.bottom
        return inside and self.brush in ("cabin", "lake", "cloud", "rock", "sun", "pine")

    def side_by_side(self, outline: Mask, dip: float) -> list[Self]:
        """Split touching trees at each valley in the top of `outline` deeper than `dip`, a share of its height."""
        core = box_of(outline)
        part = closed(outline, 0.025 * unit_of(self.mask), 0)[core.window()]
        top = np.where(part.any(axis=0), part.argmax(axis=0), core.height)
        least = max(dip * core.height, 2)
        cuts, peak, valley = [0], 0, 0
        for x, y in enumerate(top):
            if top[valley] - max(y, top[peak]) >= least:
                lowest = np.flatnonzero(top[peak:x] >= top[valley] - 1)
                cuts.append(core.left + peak + int(np.median(lowest)))
                peak = valley = x
            elif y < top[peak]:
                peak = valley = x
            elif y > top[valley]:
                valley = x
        return self.cut_at(cuts[1:])

    def cut_at(self, cuts: list[int]) -> list[Self]:
        """The ink between each two of these columns."""
        columns = np.arange(self.mask.shape[1])
        parts = [self.within((start <= columns) & (columns < end)) for start, end in pairwise([0, *cuts, len(columns)])]
        return [part for part in parts if part.mask.any()]
