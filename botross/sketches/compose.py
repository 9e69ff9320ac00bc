"""New plausible sketches, made of the triangles, circles and fat lines that people draw."""

import random
from collections.abc import Sequence
from functools import partial

import numpy as np
from PIL import Image, ImageDraw

from botross.core.brushes import BRUSH_IDS, Labels

Point = tuple[float, float]


class LabelCanvas:
    """A label map that starts as sky. Points are fractions of the canvas, and sizes are fractions of its height."""

    def __init__(self, size: tuple[int, int]) -> None:
        self.image = Image.new("L", size, BRUSH_IDS["sky"])
        self.pen = ImageDraw.Draw(self.image)
        self.aspect = size[1] / size[0]

    @property
    def labels(self) -> Labels:
        return np.array(self.image)

    def polygon(self, brush: str, points: Sequence[Point]) -> None:
        self.pen.polygon(self._pixels(points), BRUSH_IDS[brush])

    def below(self, brush: str, edge: Sequence[Point]) -> None:
        """Fill everything under a line that runs from left to right."""
        self.polygon(brush, [*edge, (edge[-1][0], 1.1), (edge[0][0], 1.1)])

    def oval(self, brush: str, x: float, y: float, half_width: float, half_height: float) -> None:
        across = half_width * self.aspect
        self.pen.ellipse(self._pixels([(x - across, y - half_height), (x + across, y + half_height)]), BRUSH_IDS[brush])

    def stroke(self, brush: str, points: Sequence[Point], width: float) -> None:
        self.pen.line(self._pixels(points), BRUSH_IDS[brush], max(round(width * self.image.height), 1))
        for x, y in points:
            self.oval(brush, x, y, width / 2, width / 2)

    def triangle(self, brush: str, x: float, foot: float, height: float, half_width: float) -> None:
        across = half_width * self.aspect
        self.polygon(brush, [(x - across, foot), (x, foot - height), (x + across, foot)])

    def house(self, x: float, foot: float, height: float, ridge: float = 0.0) -> None:
        """Walls and a roof. `ridge` is the share of the width that the roof's top spans; 0 makes it pointed."""
        across, eaves, top = 0.7 * height * self.aspect, foot - 0.55 * height, foot - height
        right = [(ridge, top), (1.12, eaves), (1, eaves), (1, foot)]
        outline = right + [(-side, y) for side, y in reversed(right)]
        self.polygon("cabin", [(x + side * across, y) for side, y in outline])

    def _pixels(self, points: Sequence[Point]) -> list[Point]:
        return [(x * self.image.width, y * self.image.height) for x, y in points]


def compose_sketch(seed: int, size: tuple[int, int] = (448, 336)) -> Labels:
    """A landscape's label map, `size` being (width, height). The same seed gives the same sketch."""
    composer = _Composer(random.Random(seed), LabelCanvas(size))
    scenes = [composer.lakeside, composer.meadow, composer.shore, composer.waterfall, composer.field]
    composer.clouds()
    composer.rng.choices(scenes, (9, 8, 2, 2, 3))[0]()
    labels = composer.canvas.labels
    return labels[:, ::-1].copy() if composer.chance(0.5) else labels


class _Composer:
    def __init__(self, rng: random.Random, canvas: LabelCanvas) -> None:
        self.rng, self.canvas, self.rand = rng, canvas, rng.uniform
        self.peak = partial(canvas.triangle, "mountain")
        self.horizon = self.rand(0.5, 0.63)
        self.ground = "snow" if self.chance(0.25) else "grass"

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def lakeside(self) -> None:
        self.background(mountains=0.9)
        self.canvas.below(self.ground, self.wavy(self.horizon, 0.005))
        self.canvas.below("lake", self.wavy(self.horizon + self.rand(0, 0.05), 0.005))
        self.bank(0, cabin=self.chance(0.3))
        if self.chance(0.7):
            self.bank(1, cabin=False)

    def meadow(self) -> None:
        self.background(mountains=0.6)
        self.canvas.below(self.ground, self.wavy(self.horizon + 0.02, 0.02))
        x, foot = self.rand(0.3, 0.5), self.horizon + self.rand(0.12, 0.22)
        if self.chance(0.55):
            if self.chance(0.7):
                self.winding_way("path" if self.ground == "grass" else "river", x, foot)
            self.tree(x - self.rand(0.12, 0.2), foot - 0.05, self.rand(0.35, 0.55))
            self.canvas.house(x, foot, self.rand(0.16, 0.32), self.rng.choice([0, 0, 0.4, 0.7]))
        elif self.chance(0.6):
            self.winding_way(self.rng.choice(["river", "river", "path"]), x + 0.1, self.horizon + 0.03)
        else:
            self.canvas.oval("lake", x + 0.1, foot + 0.06, self.rand(0.25, 0.4), self.rand(0.06, 0.1))
        self.grove(self.rand(0.82, 0.95), self.rand(0.82, 0.95), -1)
        if self.chance(0.5):
            self.grove(self.rand(0.02, 0.1), self.rand(0.8, 0.95), 1, max_trees=2)

    def field(self) -> None:
        """A few things standing against the open sky."""
        horizon = self.rand(0.62, 0.76)
        if self.chance(0.4):
            self.peak(self.rand(0.3, 0.7), horizon + 0.03, self.rand(0.3, 0.55), self.rand(0.5, 0.7))
        self.canvas.below(self.ground, self.wavy(horizon, 0.015))
        for index, x in enumerate(self.rng.sample([0.2, 0.5, 0.8], self.rng.randint(2, 3))):
            foot = horizon + self.rand(0.06, 0.2)
            if index == 1 and self.chance(0.6):
                self.canvas.house(x, foot, self.rand(0.25, 0.42), self.rng.choice([0, 0, 0.6]))
            else:
                self.tree(x + self.rand(-0.06, 0.06), foot, self.rand(0.4, 0.72))

    def shore(self) -> None:
        if self.chance(0.4):
            self.peak(self.rand(0, 0.2), self.horizon, self.rand(0.12, 0.3), self.rand(0.4, 0.6))
        self.canvas.below("sea", self.wavy(self.horizon - self.rand(0, 0.08), 0))
        for index in range(self.rng.randint(1, 3)):
            radius = self.rand(0.16, 0.3) / (1 + index)
            self.canvas.oval("rock", 1 - index * self.rand(0.2, 0.35), self.rand(0.8, 0.97), 1.3 * radius, radius)

    def waterfall(self) -> None:
        self.horizon -= 0.14
        self.background(mountains=0.5)
        x, half, pool = self.rand(0.4, 0.6), self.rand(0.05, 0.11), self.rand(0.74, 0.84)
        self.canvas.below("rock", self.wavy(self.horizon, 0.02))
        self.canvas.below("river", self.wavy(pool, 0.01))
        top, foot = self.horizon - 0.01, pool + 0.03
        self.canvas.polygon("waterfall", [(x - half, top), (x + half, top), (x + 1.3 * half, foot), (x - half, foot)])
        self.bank(0, cabin=False)
        self.bank(1, cabin=False)

    def clouds(self) -> None:
        for _ in range(self.rng.choice([0, 1, 2, 2, 3])):
            x, y, radius = self.rand(0.05, 0.95), self.rand(0.08, 0.28), self.rand(0.045, 0.09)
            for puff in range(self.rng.choice([1, 3, 4])):
                self.canvas.oval("cloud", x + puff * radius, y + self.rand(-0.5, 0.5) * radius, 2 * radius, radius)

    def background(self, mountains: float) -> None:
        has_mountains = self.chance(mountains)
        if has_mountains:
            x, height = self.rand(0.3, 0.6), self.horizon * self.rand(0.55, 0.85)
            for offset in [0, *self.rng.sample([-0.36, -0.2, 0.2, 0.36], self.rng.randint(1, 3))]:
                peak = height * (1 - abs(offset) * self.rand(0.7, 1.4))
                self.peak(x + offset, self.horizon + 0.06, peak + 0.06, peak * self.rand(1.1, 1.6))
        if not has_mountains or self.chance(0.75):
            depth = self.rand(0.05, 0.1) if has_mountains else self.rand(0.1, 0.22)
            self.canvas.below("woods", self.wavy(self.horizon - depth, depth / 3))

    def bank(self, side: int, cabin: bool) -> None:
        """Land that comes in from the left (0) or the right (1), with what grows on it."""
        inwards, top = 1 - 2 * side, self.rand(0.74, 0.86)
        reach = self.rand(0.45, 0.6) if cabin else self.rand(0.25, 0.5)
        self.canvas.oval(self.ground, side, top + 0.15, reach / self.canvas.aspect, 0.19)
        self.grove(side + inwards * self.rand(0.03, 0.12), top + 0.04, inwards)
        if cabin:
            self.canvas.house(side + inwards * reach * 0.55, top + 0.1, self.rand(0.15, 0.22), self.rand(0, 0.6))

    def grove(self, x: float, foot: float, inwards: int, max_trees: int = 3) -> None:
        height = foot * self.rand(0.7, 0.98)
        for index in range(self.rng.randint(1, max_trees)):
            self.tree(x + inwards * index * self.rand(0.08, 0.12), foot - 0.02 * index, height * 0.72**index)
        for _ in range(self.rng.randint(0, 3)):
            radius = self.rand(0.045, 0.09)
            centre = x + inwards * self.rand(-0.08, 0.2), foot + self.rand(0, 0.05)
            self.canvas.oval("bush", *centre, 1.4 * radius, radius)

    def tree(self, x: float, foot: float, height: float) -> None:
        if self.chance(0.85 if self.ground == "snow" else 0.55):
            self.canvas.triangle("pine", x, foot, height, height * self.rand(0.15, 0.26))
            return
        crown = height * self.rand(0.24, 0.34)
        self.canvas.stroke("trunk", [(x + self.rand(-0.02, 0.02), foot), (x, foot - height + crown)], 0.06 * height)
        self.canvas.oval("leafy", x, foot - height + crown, crown * self.rand(0.75, 1.1), crown)

    def winding_way(self, brush: str, x: float, top: float) -> None:
        """A path or a stream that widens towards the viewer."""
        depth = np.linspace(0, 1, 14)
        middle = x + np.sin(depth * self.rand(4, 7)) * self.rand(-0.16, 0.16) * (0.4 + depth)
        half, rows = 0.018 + depth * self.rand(0.07, 0.14), top + depth * (1.02 - top)
        left, right = (list(zip(middle + side * half, rows, strict=True)) for side in (-1, 1))
        self.canvas.polygon(brush, left + right[::-1])

    def wavy(self, y: float, swing: float) -> list[Point]:
        return [(step / 6, y + self.rand(-swing, swing)) for step in range(7)]
