"""What is known about a painting's pixels before the segmenter looks: public labels, tags and our outlines."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from botross.core.brushes import BRUSH_IDS, TREES, Labels
from botross.core.segmenter import CLASSES

OUTLINES_FILE = Path(__file__).with_name("outlines.txt")
NAMES = [brush.name for brush in CLASSES]

# What each public class may turn out to be. The first that names a brush is that brush's public class.
REFINEMENTS = {
    "sky": ("sky", "cloud"),
    "tree": TREES,
    "rock": ("rock", "snow", "path"),
    "grass": ("grass", "snow", "path"),
    "mountain": ("mountain",),
    "bush": ("bush",),
    "river": ("river", "waterfall"),
    "lake": ("lake", "waterfall"),
    "sea": ("sea",),
}
# Brushes that appear only where the episode has one of these tags, or where we drew them.
NEEDS_TAG = {
    "cabin": set[str](),
    "snow": {"SNOW", "WINTER"},
    "waterfall": {"WATERFALL"},
    "path": {"PATH"},
    "cloud": {"CLOUDS"},
    "sea": {"OCEAN", "BEACH", "WAVES"},
    "pine": {"CONIFER"},
    "leafy": {"DECIDUOUS", "PALM_TREES"},
}

Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Evidence:
    allowed: Mask  # (len(CLASSES), H, W): the brushes that each pixel may be
    drawn: Mask  # (H, W): decided by one of our shapes
    kept: Mask  # (H, W): not a frame, a signature or a logo
    overlay: Labels  # (H, W): the ids of suns and fences, which the segmenter does not know, and otherwise 0


def gather_evidence(name: str, size: tuple[int, int], tags: frozenset[str], public: Labels | None) -> Evidence:
    shapes = [(kind, _fill(kind, points, size), len(points) > 4) for kind, points in _outlines()[name]]
    kinds = {kind for kind, _, _ in shapes} - {"cabin"}  # cabins are outlined whole, so none lies elsewhere
    possible = np.array([brush in kinds or brush not in NEEDS_TAG or bool(tags & NEEDS_TAG[brush]) for brush in NAMES])
    allowed = np.tile(possible[:, None, None], (1, size[1], size[0]))
    if public is not None:
        for parent, children in REFINEMENTS.items():
            family = np.isin(NAMES, children)
            allowed[:, public == BRUSH_IDS[parent]] = (family & possible if (family & possible).any() else family)[
                :, None
            ]

    drawn = np.zeros(size[::-1], bool)
    kept = np.zeros(size[::-1], bool)
    kept[3:-3, 3:-3] = True  # many of the pictures have a thin dark or light edge
    overlay = np.zeros(size[::-1], np.uint8)
    for kind, mask, is_outline in shapes:
        if kind in ("sun", "fence"):
            overlay[mask] = BRUSH_IDS[kind]
        elif kind in NAMES:
            # A box may stray over a border, so it gives way to the public labels; an outline does not.
            inside = mask if is_outline else mask & allowed[NAMES.index(kind)]
            allowed[:, inside] = np.equal(NAMES, kind)[:, None]
            drawn |= inside
        else:
            kept &= ~mask if kind == "leave-out" else mask
    return Evidence(allowed, drawn, kept, overlay)


def to_public(labels: Labels) -> Labels:
    """`labels` in the nine public classes. Cabins have none, and keep their id."""
    table = np.arange(256, dtype=np.uint8)
    for parent, children in reversed(REFINEMENTS.items()):
        table[[BRUSH_IDS[child] for child in children]] = BRUSH_IDS[parent]
    return table[labels]


@cache
def _outlines() -> dict[str, list[tuple[str, list[int]]]]:
    shapes = defaultdict(list)
    for line in OUTLINES_FILE.read_text().splitlines():
        if not line.startswith("#"):
            name, kind, *points = line.split()
            shapes[name].append((kind, [int(value) for value in points]))
    return shapes


def _fill(kind: str, points: list[int], size: tuple[int, int]) -> Mask:
    mask = Image.new("1", size)
    draw = ImageDraw.Draw(mask)
    if kind == "keep-oval":
        draw.ellipse(points, fill=1, outline=0, width=7)  # stay clear of the frame's edge
    elif kind == "sun":
        draw.ellipse(points, fill=1)
    elif len(points) == 4:
        draw.rectangle(points, fill=1)
    else:
        draw.polygon(points, fill=1)
    return np.array(mask)
