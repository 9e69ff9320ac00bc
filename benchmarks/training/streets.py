"""A paired set that is not landscapes: house fronts in twelve classes, drawn by program."""

import cv2
import numpy as np
from numpy.typing import NDArray

from botross.core.brushes import Brush
from botross.train.data.samples import Sample

SIDE = 256
# Each class's colour in label maps, and the colours that it may have in a picture.
_CLASSES = {
    "brick": ("#b4322d", "a04830 783828 c08858"),
    "plaster": ("#f0dc96", "e8d8a8 d8a898 a8c0c8"),
    "stone": ("#8c8c9b", "a09888 80848c"),
    "roof": ("#78321e", "b05830 505868"),
    "window": ("#3cb4f0", "587890 384858"),
    "door": ("#6e1eb4", "683818 204838 902820"),
    "shutter": ("#1e8c50", "386848 406890 805030"),
    "awning": ("#fa64b4", "c03030 287858 d09020"),
    "balcony": ("#ff961e", "202428 403028"),
    "hedge": ("#8cdc3c", "407028 587820"),
    "pavement": ("#c8f0e6", "b8b0a0 989ca0"),
    "cobbles": ("#1e2850", "686460 585c68"),
}
BRUSHES = tuple(Brush(name, index, colour) for index, (name, (colour, _)) in enumerate(_CLASSES.items()))
_IDS = {brush.name: brush.id for brush in BRUSHES}
# The width and height of a material's blocks, the width of their joints, and how light those are.
_MASONRY = {
    "brick": (14, 6, 1, 1.5),
    "stone": (26, 13, 2, 0.6),
    "roof": (8, 9, 2, 0.55),
    "pavement": (22, 7, 1, 0.7),
    "cobbles": (9, 6, 2, 0.55),
}
_FINE = 2  # shapes are drawn at twice the size and shrunk, which smooths their edges

Shading = NDArray[np.floating]


class _Street:
    def __init__(self, rng: np.random.Generator) -> None:
        self.rng = rng
        self.picture, self.labels = np.zeros((SIDE * _FINE, SIDE * _FINE, 3)), np.zeros((SIDE * _FINE,) * 2, np.uint8)
        choices = {name: rng.choice(colours.split()) for name, (_, colours) in _CLASSES.items()}
        self.colours = {
            name: np.array([*bytes.fromhex(code)]) * rng.normal(1, 0.04, 3) for name, code in choices.items()
        }

    def draw(self, name: str, left: float, top: float, width: float, height: float) -> None:
        """A box of one class, with its texture and the shadow that it casts below."""
        rows, columns = (
            np.arange(max(round(start * _FINE), 0), min(round((start + length) * _FINE), SIDE * _FINE))
            for start, length in ((top, height), (left, width))
        )
        if not len(rows) or not len(columns):
            return
        x, y = np.meshgrid(columns / _FINE - left, rows / _FINE - top)
        box = np.s_[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
        painted = self._shading(name, x, y, width, height)[..., None] * self.colours[name]
        if name == "window":
            edge = np.minimum.reduce([x, y, width - x, height - y])
            painted[(edge < 2.5) | (abs(x - width / 2) < 1) | (abs(y - height / 3) < 1)] = (235, 232, 222)
        elif name == "awning":
            painted[x % 12 < 6] = (238, 230, 215)
        elif name == "balcony":
            painted = np.where(((x % 5 < 1.5) | (y < 2) | (y > height - 3))[..., None], painted, self.picture[box])
        self.picture[box], self.labels[box] = painted, _IDS[name]
        if name in ("roof", "awning", "balcony", "window", "pavement"):
            shadow = self.picture[rows[-1] + 1 :, box[1]][: 6 * _FINE]
            shadow *= np.linspace(0.5, 1, 6 * _FINE)[: len(shadow), None, None]

    def _shading(self, name: str, x: Shading, y: Shading, width: float, height: float) -> Shading:
        if name in _MASONRY:
            long, high, joint, lightness = _MASONRY[name]
            along = x + (y // high % 2) * long / 2 + self.rng.uniform(0, long)
            blocks = self.rng.normal(1, 0.1, (64, 64))[(y // high).astype(int) % 64, (along // long).astype(int) % 64]
            return np.where((along % long < joint) | (y % high < joint), lightness, blocks)
        if name == "window":
            return 1.3 - 0.6 * y / height + 0.25 * (np.sin((x + y) / 5 + self.rng.uniform(0, 6)) > 0.6)
        if name == "door":
            panel = np.maximum(
                abs(x % (width / 2) - width / 4) / width * 4, abs(y % (height / 2) - height / 4) / height * 4
            )
            return np.where(abs(panel - 0.65) < 0.1, 0.55, 1.0)
        if name == "shutter":
            return np.where(y % 4 < 1.5, 0.55, 1.1)
        grain = cv2.GaussianBlur(self.rng.normal(0, 1, x.shape), (0, 0), 2 if name == "hedge" else 5)
        return 1 + grain * (2.2 if name == "hedge" else 0.7)

    def house(self, left: float, width: float, ground: float) -> None:
        rng = self.rng
        eaves, bays = rng.uniform(18, 55), max(int(width // rng.uniform(48, 62)), 1)
        self.draw(str(rng.choice(["brick", "plaster", "stone"])), left, 0, width, ground)
        self.draw("roof", left, 0, width, eaves)
        floors, wide, has_shutters = rng.integers(2, 4), rng.uniform(20, 28), rng.random() < 0.5
        storey, entrance = (ground - eaves) / floors, rng.integers(bays)
        for floor, bay in np.ndindex(floors, bays):
            x, y = left + (bay + 0.5) * width / bays - wide / 2, eaves + (floor + 0.22) * storey
            downstairs, tall = floor == floors - 1, 0.55 * storey
            if downstairs and bay == entrance:
                self.draw("door", x - 1, y, wide + 2, ground - y)
            else:
                self.draw("window", x, y, wide, tall)
                for side in (x - 9, x + wide) if has_shutters else ():
                    self.draw("shutter", side, y, 9, tall)
            if downstairs and rng.random() < 0.35:
                self.draw("awning", x - 8, y - 5, wide + 16, 14)
            elif downstairs and bay != entrance and rng.random() < 0.6:
                self.draw("hedge", x - 10, ground - 18, wide + 20, 20)
            elif not downstairs and rng.random() < 0.3:
                self.draw("balcony", x - 7, y + tall - 12, wide + 14, 17)


def draw_street(seed: int) -> Sample:
    rng = np.random.default_rng(seed)
    street, ground, left = _Street(rng), rng.uniform(195, 222), rng.uniform(-60, 0)
    street.draw("cobbles", 0, ground, SIDE, SIDE)
    street.draw("pavement", 0, ground, SIDE, rng.uniform(12, 22))
    while left < SIDE:
        width = rng.uniform(100, 190)
        street.house(left, width, ground)
        left += width
    picture = cv2.resize(street.picture, (SIDE, SIDE), interpolation=cv2.INTER_AREA).clip(0, 255).astype(np.uint8)
    return Sample(f"street{seed}", picture, street.labels[::_FINE, ::_FINE].copy(), np.ones((SIDE, SIDE), bool))
