"""What the canvas shows after each coat of paint."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from botross.painting.oil.tools import PixelMap, gaussian, lightness
from botross.painting.replay.stages import Stage

OVERHANG = 7
"""Everything this close to a shape in the sketch counts as part of it, in pixels at scale 1."""
MAX_OVERHANG = 40
"""Up to this far out, whatever appears together with a thing counts as part of it."""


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
        behind = _blend_in(before.render.astype(np.float32), small, cover)
        earlier = _mix(picture, behind, gaussian(cover.astype(np.float32), 2.5) * 2)
        change = gaussian(np.abs(small - behind).max(2), 1) * cover
        painted = rows < layer.depth
        if layer.stage.dark_first:
            dark, matte = _underpainting(layer, small, change)
            highlights = matte * (lightness(small) - lightness(dark))
            if (lit := painted & (highlights > 18)).any():
                coats.append(Coat(layer, picture, lit, pace=0.8))
                picture = _mix(picture, dark, matte * (highlights > 0))
        coats.append(Coat(layer, picture, painted & ((change > 22) | (rows >= before.depth))))
        picture = earlier
    coats.append(Coat(layers[0], picture, rows < layers[0].depth))
    *others, last = (coat for coat in reversed(coats) if coat.area.any())
    return [*others, replace(last, picture=painting, layer=replace(last.layer, depth=len(rows)))]


def _distance_to(mask: PixelMap) -> PixelMap:
    return cv2.distanceTransform((~mask).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5)


def _cover(layer: Layer, before: Layer, small: PixelMap) -> PixelMap:
    """Where `layer` hides the picture before it: its shapes, and what differs near them or in water below them."""
    distance = _distance_to(layer.shapes > 0)
    difference = gaussian(np.abs(small - before.render).max(2), 1.2)
    strays = difference > 18 + 60 * (distance / MAX_OVERHANG) ** 2
    below = np.maximum.accumulate(distance < 2 * OVERHANG)
    reflections = layer.water & below & (difference > 30)
    return (distance < OVERHANG) | (_distance_to(reflections | (strays & (distance < MAX_OVERHANG))) < 4)


def _average_near(values: PixelMap, weights: PixelMap, sigma: float) -> PixelMap:
    """A weighted local mean of (H, W, 3) `values`. It fades to 0 far from any weight."""
    weighted = np.dstack([values, np.ones_like(weights)]) * weights[..., None]
    weighted = cv2.resize(weighted, [side // 4 + 1 for side in weights.shape[::-1]], interpolation=cv2.INTER_AREA)
    sums = cv2.resize(gaussian(weighted, sigma / 4), weights.shape[::-1])
    return sums[..., :3] / (sums[..., 3:] + 0.01)


def with_wash(render: PixelMap, area: PixelMap, painting: PixelMap, visible: PixelMap) -> PixelMap:
    """`render` with level bands of colour in the mask `area`: those that `painting` has in the mask `visible`."""
    if not area.any():
        return render
    inner, seen = ((_distance_to(~mask) > 12).astype(np.float32) for mask in (area, visible))
    sums = sum(
        np.dstack([pixels, np.ones_like(weights)]) * weights[..., None]
        for pixels, weights in ((painting, seen), (render, 0.003 * inner))
    )
    bands = gaussian(cv2.blur(np.asarray(sums), (area.shape[1] | 1, 1)), 10)
    return _mix(render, bands[..., :3] / (bands[..., 3:] + 1e-9), 2 * gaussian(inner, 5) - 1)


def _blend_in(render: PixelMap, surroundings: PixelMap, cover: PixelMap) -> PixelMap:
    """`render`, tinted so that no seam shows where it meets `surroundings` at the edge of `cover`."""
    for sigma in (24, 6):
        render = render + _average_near(surroundings - render, (~cover).astype(np.float32), sigma)
    return render


def _underpainting(layer: Layer, small: PixelMap, change: PixelMap) -> tuple[PixelMap, PixelMap]:
    """The colour of the shadows near each pixel, and the outline in 0..1 of the things that `layer` adds."""
    drawn = layer.shapes > 0
    inset = _distance_to(~drawn) - _distance_to(drawn)
    # The watershed finds the strongest edge between what is surely inside and what is surely outside.
    inside = (inset > 12) | ((inset > 1) & (change > 60) & (inset >= 0.6 * cv2.dilate(inset, np.ones((15, 15)))))
    markers = np.select([inside, (inset < -22) | (change < 10)], [1, 2]).astype(np.int32)
    basins = cv2.watershed(np.pad(small.astype(np.uint8), ((1, 1), (1, 1), (0, 0)), "edge"), np.pad(markers, 1))
    matte = gaussian((basins[1:-1, 1:-1] != 2) * ((change - 25 + 2.5 * inset.clip(0)) / 20).clip(0, 1), 0.5)
    grey = lightness(small)
    shadows = matte * drawn * (grey <= np.quantile(grey[drawn], 0.2))
    overall = np.average(small, (0, 1), shadows + 1e-6).astype(np.float32)
    dark = overall + _average_near(small - overall, shadows.astype(np.float32), 14)
    return 0.72 * dark + 0.16 * np.minimum(small, dark + 110), matte


def _mix(picture: PixelMap, small: PixelMap, weight: PixelMap) -> PixelMap:
    """`picture` under `small` with opacity `weight`, both of which are at scale 1."""
    size = picture.shape[1::-1]
    top = cv2.resize(small.clip(0, 255).astype(np.uint8), size, interpolation=cv2.INTER_CUBIC)
    opacity: PixelMap = cv2.resize(weight.clip(0, 1).astype(np.float32), size)
    return cv2.blendLinear(picture, top, 1 - opacity, opacity)
