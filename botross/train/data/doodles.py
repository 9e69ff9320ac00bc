"""Sketches as untidy as visitors' are: wobbly shapes, thin strokes, and small things in unlikely places."""

import cv2
import numpy as np
from PIL import Image

from botross.core.brushes import BRUSH_IDS, Labels
from botross.sketches.compose import LabelCanvas, compose_sketch

_THINGS = {"pine": 5, "leafy": 5, "cabin": 4, "bush": 2, "rock": 2, "lake": 2, "trunk": 1, "fence": 1.5, "path": 1}


def random_doodle(rng: np.random.Generator, size: tuple[int, int]) -> Labels:
    """A composed sketch or a bare landscape, with a few more things drawn over it by an unsteady hand."""
    canvas = LabelCanvas(size)
    if rng.random() < 0.5:
        canvas.image.paste(Image.fromarray(compose_sketch(int(rng.integers(2**32)), size)))
        count = rng.integers(3)
    else:
        _draw_backdrop(canvas, rng)
        count = rng.integers(6)
    if rng.random() < 0.3:
        _draw_sun(canvas, rng)
    odds = np.array([*_THINGS.values()])
    for foot in np.sort(rng.uniform(0.62, 0.97, count)):
        _draw_thing(canvas, str(rng.choice([*_THINGS], p=odds / odds.sum())), rng.uniform(0.05, 0.95), foot, rng)
    return _wobbled(canvas.labels, rng)


def _draw_backdrop(canvas: LabelCanvas, rng: np.random.Generator) -> None:
    horizon = rng.uniform(0.5, 0.7)
    for _ in range(rng.integers(3)):
        radius = rng.uniform(0.025, 0.09)
        canvas.oval("cloud", rng.random(), rng.uniform(0.06, 0.3), radius * rng.uniform(1.3, 3), radius)
    if rng.random() < 0.7:
        peaks = 2 * rng.integers(1, 5) + 1
        across = np.linspace(rng.uniform(-0.2, 0.35), rng.uniform(0.65, 1.2), peaks) + rng.normal(0, 0.015, peaks)
        heights = np.where(np.arange(peaks) % 2, rng.uniform(0.4, 1, peaks), rng.uniform(0, 0.4, peaks))
        heights[[0, -1]] *= rng.random() < 0.3
        canvas.below("mountain", [*zip(across, horizon * (1 - rng.uniform(0.5, 0.9) * heights), strict=True)])
    if rng.random() < 0.25:
        canvas.below("woods", [(x, horizon - rng.uniform(0.03, 0.1)) for x in np.linspace(0, 1, 9)])
    ground = str(rng.choice(["grass", "snow", "lake", "sea"], p=[0.5, 0.14, 0.22, 0.14]))
    canvas.below(ground, [(x, horizon + (ground == "grass") * rng.normal(0, 0.015)) for x in np.linspace(0, 1, 6)])


def _draw_sun(canvas: LabelCanvas, rng: np.random.Generator) -> None:
    """Behind everything but the sky."""
    before, radius = canvas.image.copy(), rng.uniform(0.025, 0.13)
    canvas.oval("sun", rng.uniform(0.05, 0.95), rng.uniform(0.08, 0.5), radius, radius)
    canvas.image.paste(before, mask=before.point(lambda brush: 255 * (brush != BRUSH_IDS["sky"])))


def _draw_thing(canvas: LabelCanvas, brush: str, x: float, foot: float, rng: np.random.Generator) -> None:
    size = rng.uniform(0.2, 0.5) if rng.random() < 0.35 else rng.uniform(0.5, 1)
    if brush == "pine":
        canvas.triangle(brush, x, foot, 0.65 * size, size * rng.uniform(0.08, 0.2))
    elif brush == "leafy":
        top, crown = foot - size * rng.uniform(0.25, 0.48), size * rng.uniform(0.1, 0.17)
        canvas.stroke("trunk", [(x + rng.normal(0, 0.01), foot), (x, top)], size * rng.uniform(0.025, 0.06))
        canvas.oval(brush, x, top, crown * rng.uniform(0.8, 1.2), crown)
        for across, down in rng.normal(0, 0.5 * crown, (rng.integers(4), 2)):
            canvas.oval(brush, x + across * canvas.aspect, top + down, 0.65 * crown, 0.6 * crown)
    elif brush == "cabin":
        canvas.house(x, foot, size * 0.32, float(rng.choice([0, 0, 0.4, 0.7])))
    elif brush == "trunk":
        canvas.stroke(brush, [(x, foot), (x + rng.normal(0, 0.03), foot - 0.8 * size)], rng.uniform(0.012, 0.05))
    elif brush == "fence":
        left, right, height = x - 0.1 - 0.25 * size, x + 0.1 + 0.25 * size, rng.uniform(0.05, 0.13)
        far, near = foot + rng.normal(0, 0.04, 2)
        canvas.polygon(brush, [(left, far), (left, far - height), (right, near - height), (right, near)])
    elif brush == "path":
        bends = np.linspace(0, 1, 5)
        points = zip(x + np.cumsum(rng.normal(0, 0.06, 5)), foot - 0.05 + bends * (1.05 - foot), strict=True)
        canvas.stroke(str(rng.choice(["path", "river"])), [*points], rng.uniform(0.02, 0.08))
    else:
        height = size * 0.09
        canvas.oval(brush, x, foot - 0.03, height * (rng.uniform(2, 4) if brush == "lake" else 1.4), height)


def _wobbled(labels: Labels, rng: np.random.Generator) -> Labels:
    swing = rng.uniform(0, 0.012) * len(labels)
    field = cv2.resize(rng.standard_normal((8, 10, 2), np.float32), labels.shape[::-1], interpolation=cv2.INTER_CUBIC)
    flags = cv2.INTER_NEAREST | cv2.WARP_RELATIVE_MAP
    across, down = swing * field[..., 0], 0.5 * swing * field[..., 1]
    return np.asarray(cv2.remap(labels, across, down, flags, borderMode=cv2.BORDER_REPLICATE), np.uint8)
