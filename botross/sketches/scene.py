"""The label map that drawn things are put into."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from botross.core.brushes import Brush, Labels
from botross.sketches.masks import Mask, share, unit_of

AIR = ("sky", "cloud", "sun")
DISTANCE = ("mountain", "woods")
WATER = ("lake", "river", "sea")
LEVEL = ("grass", "snow", "path", *WATER)


class Part(NamedTuple):
    """An area of one brush. A thing is a list of these, from back to front, and its main part comes last."""

    brush: str
    mask: Mask


class Scene:
    def __init__(self, labels: Labels, brushes: Sequence[Brush]) -> None:
        self.labels = labels.copy()
        self.ids = {brush.name: brush.id for brush in brushes}
        self.height, self.width = labels.shape
        self.unit = unit_of(labels)

    def where(self, *brushes: str) -> Mask:
        table = np.zeros(256, np.uint8)
        table[[self.ids[brush] for brush in brushes if brush in self.ids]] = 1
        return np.asarray(cv2.LUT(self.labels, table)).view(bool)

    def paint(self, parts: Sequence[Part]) -> None:
        """A part whose brush the painter lacks, such as a trunk, takes the brush of the main part."""
        for brush, mask in parts:
            np.copyto(self.labels, self.ids.get(brush, self.ids[parts[-1].brush]), where=mask)

    def behind(self, shape: Mask, ink: Mask, *covered: str) -> Mask:
        """`shape` where it covers only these brushes, or all of it if that would hide most of what was drawn."""
        free = self.where(*covered)
        return shape & free if share(free, ink) >= 0.4 else shape

    def floor(self, x: float, y: float, *through: str) -> int:
        """The row at which something that falls from (x, y) lands, passing the air and these brushes."""
        row, column = int(np.clip(y, 0, self.height)), int(np.clip(x, 0, self.width - 1))
        passed = [self.ids[brush] for brush in (*AIR, *through) if brush in self.ids]
        return row + int(np.append(np.isin(self.labels[row:, column], passed), False).argmin())

    def soil(self) -> str:
        """The brush for ground that has to be added."""
        return max(("grass", "snow"), key=lambda brush: np.count_nonzero(self.where(brush)))
