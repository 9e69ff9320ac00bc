"""The painter's tools, and which brush of a sketch calls for which."""

from dataclasses import dataclass
from typing import Any

import cv2
from numpy.typing import NDArray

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
    speckle: float = 0
    """How much light and dark paint differ even where the picture is plain, as a share of its colour."""
    blade: bool = False


BLENDER = Tool(70, 20, angle_weight=0.2, scatter=15, thickness=0.28, flatness=0.03, crispness=0.45)
WASH = Tool(44, 7, angle_weight=0.3, scatter=2, thickness=0.4, flatness=0.1, crispness=0.6)
SCUMBLE = Tool(20, 7, scatter=18, thickness=0.42, flatness=0.25, crispness=0.6)
FLAT = Tool(26, 6, angle_weight=0.03, thickness=0.65, flatness=0.2, crispness=0.7)
KNIFE = Tool(16, 6.5, angle=50, scatter=9, thickness=1.25, flatness=0.36, crispness=1, blade=True)
SMALL_KNIFE = Tool(11, 3, angle=90, scatter=3, thickness=1.1, flatness=0.2, crispness=0.9, blade=True)
ROUND = Tool(13, 3.2, angle=90, scatter=5, thickness=0.8, flatness=0.3)
DOWNSTROKE = Tool(26, 4, angle=90, angle_weight=0.25, scatter=3, thickness=0.65, flatness=0.12)
UPRIGHT = Tool(7, 1.4, angle=90, angle_weight=0.3, scatter=11, layers=1.2, thickness=0.75, speckle=0.08)
FAN = Tool(5, 1.3, angle=90, scatter=22, layers=1.2, flatness=0.6, speckle=0.2)
STIPPLE = Tool(2.7, 1.8, angle=70, scatter=45, layers=1.25, thickness=1.15, flatness=0.7, crispness=1, speckle=0.2)
BROAD_TOOLS = (BLENDER, WASH, SCUMBLE, FLAT)
TOOLS = (*BROAD_TOOLS, KNIFE, SMALL_KNIFE, DOWNSTROKE, ROUND, UPRIGHT, FAN, STIPPLE)
"""In the order of use, so that fine marks lie on top of broad ones."""

BRUSH_TOOLS = {
    "sky": BLENDER,
    **dict.fromkeys(("lake", "river"), WASH),
    **dict.fromkeys(("cloud", "sun"), SCUMBLE),
    **dict.fromkeys(("snow", "path", "sea"), FLAT),
    **dict.fromkeys(("mountain", "rock"), KNIFE),
    **dict.fromkeys(("cabin", "fence"), SMALL_KNIFE),
    "waterfall": DOWNSTROKE,
    "trunk": ROUND,
    **dict.fromkeys(("woods", "grass"), UPRIGHT),
    "pine": FAN,
    **dict.fromkeys(("leafy", "tree", "bush"), STIPPLE),
}
"""Any other brush, such as one of somebody else's model, is painted with FLAT, or with ROUND where it has detail."""


def gaussian(values: PixelMap, sigma: float) -> PixelMap:
    return cv2.GaussianBlur(values, (0, 0), sigma)


def lightness(pixels: PixelMap) -> PixelMap:
    return cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
