"""Finding a whole pine or cabin: one that stands free in its painting, so that all of it can be cut out."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from botross.collage.inventory import MAP_SIZE, Inventory
from botross.collage.matching import Match, colour_cost, zoom_cost
from botross.collage.regions import Array
from botross.collage.slots import Slot
from botross.core.brushes import BRUSH_IDS, LEFT_OUT

MIN_AREA = 70
"""In pixels of a label map. A smaller figure would be a blur once it is enlarged."""
SHORTLIST = 5
MAX_STRETCH = 0.25
"""The most by which a figure is made wider or narrower to fit, as a logarithm."""
_TAPER = np.abs(np.linspace(-1, 1, 16)) <= np.linspace(0.15, 1.3, 16)[:, None]
IDEAL_SHAPES = {"pine": _TAPER, "cabin": np.abs(np.linspace(-1, 1, 16)) <= np.linspace(0.4, 2.2, 16)[:, None]}


@dataclass(frozen=True, eq=False)
class Figure:
    source: int
    mask: Array
    """On the source's label map."""
    box: tuple[int, int, int, int]
    """Left, top, width and height."""
    colour: Array
    quality: float


def find_figures(inventory: Inventory, brush: str) -> Iterator[Figure]:
    """Each separate pine or cabin. Its quality is high if it is shapely, sharp and clear of what lies behind it."""
    for source, labels in enumerate(inventory.labels):
        count, parts, stats, _ = cv2.connectedComponentsWithStats((labels == BRUSH_IDS[brush]).view(np.uint8))
        for number in (each for each in range(1, count) if stats[each, cv2.CC_STAT_AREA] >= MIN_AREA):
            mask, (left, top, width, height) = parts == number, stats[number, :4].tolist()
            around = cv2.dilate(mask.view(np.uint8), np.ones((5, 5), np.uint8)).view(bool) & ~mask
            around[top + round(0.75 * height) :] = False
            if not around.any():
                continue
            shape = cv2.resize(mask[top : top + height, left : left + width].view(np.uint8), (16, 16))
            colour, detail = inventory.colours[source][mask].mean(0), inventory.detail[source]
            contrast = np.linalg.norm(inventory.colours[source][around] - colour, axis=1).clip(max=45).mean() / 45
            quality = 1.5 * (shape == IDEAL_SHAPES[brush]).mean() + 1.2 * contrast
            quality += 0.4 * detail[mask].mean() - 0.7 * detail[around].mean() - 3 * (labels[around] == LEFT_OUT).mean()
            quality += 0.25 * np.log(min(mask.sum(), 900) / 900)  # Small figures are painted with few strokes.
            yield Figure(source, mask, (left, top, width, height), colour, float(quality))


def best_figures(
    slot: Slot, figures: list[Figure], colour: Array, bias: Array, random: np.random.Generator
) -> Iterator[Match]:
    """The best few of `figures`, scaled to stand where the slot was drawn. See `best_match` for the arguments."""
    _, top, width, height = cv2.boundingRect(slot.shape.view(np.uint8))
    columns, middle = np.flatnonzero(slot.shape.any(0)), np.flatnonzero(slot.shape[top]).mean() + 0.5
    if slot.brush == "pine":  # The canvas's edge may hide one side.
        width = 2 * np.abs(columns - middle).max() + 1
    else:
        middle = columns.mean() + 0.5
    boxes = np.array([figure.box for figure in figures], float)
    wider = np.log(width / boxes[:, 2]) - np.log(height / boxes[:, 3])
    stretch = wider.clip(-MAX_STRETCH, MAX_STRETCH)
    down = boxes[:, 3] / height / 1.1  # A label map's outline lies a little outside the figure.
    if slot.brush == "cabin":  # It keeps the drawn area, where a pine keeps the drawn height.
        down /= np.exp((wider - stretch) / 2)
    zoom = np.log((MAP_SIZE[0] * MAP_SIZE[1] / slot.shape.size) ** 0.5 / down)
    scores = np.array([figure.quality + bias[figure.source] for figure in figures])
    scores -= zoom_cost(zoom) * (4 if slot.brush == "cabin" else 1) + 0.8 * (wider - stretch) ** 2
    scores += random.normal(0, 0.1, len(scores))  # Otherwise every seed would get the same cabin.
    scores -= colour_cost(np.array([figure.colour for figure in figures]), colour)
    for index in np.argsort(-scores, stable=True)[:SHORTLIST]:
        figure, step = figures[index], np.array([1, random.choice((-1, 1)) / np.exp(stretch[index])]) * down[index]
        foot = np.array([figure.box[1] + 0.95 * figure.box[3], figure.box[0] + figure.box[2] / 2])
        shift = foot - np.multiply((top + height, middle), step)
        yield Match(figure.source, tuple(step.tolist()), tuple(shift.tolist()), scores[index], 1, figure.mask)
