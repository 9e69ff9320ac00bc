"""What the canvas shows after each coat of paint."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from botross.painting.oil.tools import PixelMap, gaussian, lightness
from botross.painting.replay.blending import average_near, blend_in, distance_to, overlay
from botross.painting.replay.stages import Stage

OVERHANG = 7
"""Everything this close to a shape in the sketch counts as part of it, in pixels at scale 1."""
MAX_OVERHANG = 40
"""Up to this far out, whatever appears together with a thing counts as part of it, if the thing stands up."""


@dataclass(frozen=True, eq=False)
class Layer:
    """One stage of one painting. The maps are at scale 1."""

    stage: Stage
    render: PixelMap
    """(H, W, 3) 8-bit: the painter's picture of the sketch without the later stages."""
    shapes: PixelMap
    """(H, W): 0, or the position from 1 in `stage.brushes` of the brush that this stage paints there."""
    water: PixelMap
    """(H, W): where the water that was painted earlier may reflect these shapes."""
    depth: int
    """How many rows from the top have paint on them after this stage."""


@dataclass(frozen=True, eq=False)
class Coat:
    """One pass over the canvas with one implement."""

    layer: Layer
    picture: PixelMap
    """8-bit RGB at the size of the frames: what the strokes uncover."""
    area: PixelMap
    """(H, W) at scale 1: where strokes are needed."""
    pace: float = 1
    """How long it takes, as a share of the usual time for its area."""

    @property
    def scale(self) -> float:
        """The size of the frames, as a multiple of scale 1."""
        return max(self.picture.shape[:2]) / max(self.area.shape)


def plan_coats(layers: Sequence[Layer], painting: PixelMap) -> list[Coat]:
    """The coats that lead to `painting`, in order.

    Taking a tree out of a sketch changes the painter's picture a little everywhere. So this works backwards from the
    painting, and takes from each earlier render only the part that the next stage covers.
    """
    coats: list[Coat] = []
    picture = painting
    rows = np.indices(layers[0].shapes.shape)[0]
    for layer, before in zip(layers[:0:-1], layers[-2::-1], strict=True):
        small = cv2.resize(picture, rows.shape[::-1], interpolation=cv2.INTER_AREA).astype(np.float32)
        cover = _cover(layer, before, small)
        behind = blend_in(before.render.astype(np.float32), small, cover)
        earlier = overlay(picture, behind, gaussian(cover.astype(np.float32), 2.5) * 2)
        change = gaussian(np.abs(small - behind).max(2), 1) * cover  # What this stage adds, in 8-bit levels.
        painted = rows < layer.depth
        if layer.stage.dark_first:
            dark, matte = _underpainting(layer, small, behind, change)
            highlights = matte * (lightness(small) - lightness(dark))
            if (lit := painted & (highlights > 18)).any():
                coats.append(Coat(layer, picture, lit, pace=0.8))
                picture = overlay(picture, dark, matte * (highlights > 0))
        coats.append(Coat(layer, picture, painted & ((change > 22) | (rows >= before.depth))))
        picture = earlier
    coats.append(Coat(layers[0], picture, rows < layers[0].depth))
    # A coat that changes next to nothing is left out, so the last one that remains must complete the painting.
    *others, last = (coat for coat in reversed(coats) if coat.area.any())
    return [*others, replace(last, picture=painting, layer=replace(last.layer, depth=len(rows)))]


def _cover(layer: Layer, before: Layer, small: PixelMap) -> PixelMap:
    """Where `layer` hides the picture before it: its shapes, and what differs near them or in water below them."""
    distance = distance_to(layer.shapes > 0)
    reach = MAX_OVERHANG if layer.stage.stands else 2 * OVERHANG
    difference = gaussian(np.abs(small - before.render).max(2), 1.2)
    strays = difference > 18 + 60 * (distance / reach) ** 2
    below = np.maximum.accumulate(distance < 2 * OVERHANG)
    reflections = layer.water & below & (difference > 30)
    return (distance < OVERHANG) | (distance_to(reflections | (strays & (distance < reach))) < 4)


def _underpainting(layer: Layer, small: PixelMap, behind: PixelMap, change: PixelMap) -> tuple[PixelMap, PixelMap]:
    """The colour in which the things of `layer` are blocked in, taken from their shadows, and their matte in 0..1."""
    drawn = layer.shapes > 0
    inset = distance_to(~drawn) - distance_to(drawn)  # How far inside the sketched shapes a pixel is.
    # The watershed finds the strongest edge between what is surely inside and what is surely outside.
    # The spine of a thin shape counts only where it darkens the picture: the painter may have left that part out.
    spine = (inset > 1) & (inset >= 0.6 * cv2.dilate(inset, np.ones((15, 15))))
    inside = (inset > 12) | (spine & (change > 60) & (lightness(small) < lightness(behind)))
    markers = np.select([inside, (inset < -22) | (change < 10)], [1, 2]).astype(np.int32)
    basins = cv2.watershed(np.pad(small.astype(np.uint8), ((1, 1), (1, 1), (0, 0)), "edge"), np.pad(markers, 1))
    matte = gaussian((basins[1:-1, 1:-1] != 2) * ((change - 25 + 2.5 * inset.clip(0)) / 20).clip(0, 1), 0.5)
    grey = lightness(small)
    shadows = matte * drawn * (grey <= np.quantile(grey[drawn], 0.2))
    overall = np.average(small, (0, 1), shadows + 1e-6).astype(np.float32)
    dark = overall + average_near(small - overall, shadows.astype(np.float32), 14)
    return 0.72 * dark + 0.16 * np.minimum(small, dark + 110), matte
