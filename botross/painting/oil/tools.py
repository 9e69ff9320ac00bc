"""The painter's tools, and which of them paints each part of a picture."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from botross.core.brushes import Brush, Labels

PixelMap = NDArray[Any]
"""A value or a vector for each pixel: (H, W) or (H, W, C)."""


@dataclass(frozen=True)
class Tool:
    """How one kind of stroke looks. Lengths are in pixels of the painting at scale 1."""

    length: float
    width: float
    angle: float = 0
    """The direction of strokes where the picture suggests none, in degrees clockwise from level."""
    angle_weight: float = 0.01
    """How much `angle` counts against the direction of the picture's edges, of which a sharp one counts as 1."""
    scatter: float = 8
    """The standard deviation of the direction, in degrees."""
    layers: float = 2
    """How many strokes cover a point, on average."""
    thickness: float = 1
    """Thick paint catches the light, and the canvas shows through thin paint."""
    flatness: float = 0.5
    """From 0, where a stroke keeps the picture's colours, to 1, where it has only the colour at its centre."""
    crispness: float = 0.8
    """From 0, where colours blend, to 1, where light paint breaks over dark without mixing."""
    blade: bool = False


BLENDER = Tool(70, 20, angle_weight=0.2, scatter=15, thickness=0.28, flatness=0.03, crispness=0.45)
WASH = Tool(44, 7, angle_weight=0.3, scatter=2, thickness=0.4, flatness=0.1, crispness=0.6)
SCUMBLE = Tool(20, 7, scatter=18, thickness=0.42, flatness=0.25, crispness=0.6)
FLAT = Tool(26, 6, angle_weight=0.03, thickness=0.65, flatness=0.2, crispness=0.7)
KNIFE = Tool(16, 6.5, angle=50, scatter=9, thickness=1.25, flatness=0.36, crispness=1, blade=True)
SMALL_KNIFE = Tool(11, 3, angle=90, scatter=3, thickness=1.1, flatness=0.2, crispness=0.9, blade=True)
ROUND = Tool(13, 3.2, angle=90, scatter=5, thickness=0.8, flatness=0.3)
UPRIGHT = Tool(7, 1.4, angle=90, angle_weight=0.1, scatter=12, layers=1.2, thickness=0.75, crispness=0.7)
FAN = Tool(5, 1.3, angle=90, scatter=22, layers=1.2, flatness=0.6)
STIPPLE = Tool(2.7, 1.8, angle=70, scatter=45, layers=1.1, thickness=1.15, flatness=0.85, crispness=1)
BROAD_TOOLS = (BLENDER, WASH, SCUMBLE, FLAT)
TOOLS = (*BROAD_TOOLS, KNIFE, SMALL_KNIFE, ROUND, UPRIGHT, FAN, STIPPLE)
"""In the order of use, so that fine marks lie on top of broad ones."""

BRUSH_TOOLS = {
    **dict.fromkeys(("sky",), BLENDER),
    **dict.fromkeys(("lake", "river", "water"), WASH),
    **dict.fromkeys(("cloud", "sun"), SCUMBLE),
    **dict.fromkeys(("snow", "path", "sea"), FLAT),
    **dict.fromkeys(("mountain", "rock"), KNIFE),
    **dict.fromkeys(("cabin", "fence"), SMALL_KNIFE),
    **dict.fromkeys(("trunk", "waterfall"), ROUND),
    **dict.fromkeys(("woods", "grass"), UPRIGHT),
    **dict.fromkeys(("pine",), FAN),
    **dict.fromkeys(("leafy", "tree", "bush"), STIPPLE),
}
"""Any other brush, such as one of somebody else's model, is painted with FLAT, or with ROUND where it has detail."""


def gaussian(values: PixelMap, sigma: float) -> PixelMap:
    return cv2.GaussianBlur(values, (0, 0), sigma)


def lightness(pixels: PixelMap) -> PixelMap:
    return cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)


def choose_tools(pixels: PixelMap, labels: Labels, brushes: Sequence[Brush]) -> PixelMap:
    """The index in TOOLS for each of `pixels`, which are (H, W, 3) in 0..1 at scale 1.

    The painter invents its own outlines, so the sketch is only roughly right. Where the picture has detail, the
    nearby fine tool takes over from a broad one. Where it has the colour of a smooth area nearby, that area's does.
    """
    table = np.zeros(256, np.uint8)
    for brush in brushes:
        table[brush.id] = TOOLS.index(BRUSH_TOOLS.get(brush.name, FLAT))
    drawn: PixelMap = cv2.resize(table[labels], pixels.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT)
    grey = lightness(pixels)
    surroundings = gaussian(grey, 1.5)
    detail = gaussian(np.abs(grey - surroundings), 1.5) / (0.35 + surroundings)

    broad, reach = drawn < len(BROAD_TOOLS), np.ones((15, 15), np.uint8)
    finest_nearby = cv2.dilate(drawn, reach)
    finest_nearby[(finest_nearby < len(BROAD_TOOLS)) & (detail > 0.05)] = TOOLS.index(ROUND)
    tools = np.where(broad & (detail > 0.03), finest_nearby, drawn)

    broadest_nearby = cv2.erode(drawn, reach, iterations=3)
    smooth = (detail < 0.012) & (broad | ((broadest_nearby == 0) & (detail < 0.006) & (grey > 0.3)))
    weights = gaussian(np.dstack([pixels, np.ones_like(grey)]) * smooth[..., None], 4)
    difference = np.abs(pixels - weights[..., :3] / (weights[..., 3:] + 1e-6))
    backdrop = (weights[..., 3] > 0.005) & (lightness(difference) < 0.08) & (broadest_nearby < len(BROAD_TOOLS))
    return np.where(backdrop, np.where(broad, drawn, broadest_nearby), tools)
