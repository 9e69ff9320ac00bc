"""Pairs in memory at the painter's scale, with the colours that each one uses."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from botross.core.brushes import BRUSH_IDS, BRUSHES, TREES, Brush, Labels, brush_indices, is_landscape
from botross.core.images import load_image
from botross.painting.colours.layouts import layout_of
from botross.painting.colours.palettes import Palette
from botross.sketches.blanks import spread

Indices = NDArray[np.uint8]


@dataclass(frozen=True)
class Sample:
    name: str
    painting: NDArray[np.uint8]  # (H, W, 3)
    labels: Labels  # (H, W) ids, with what is left out filled from its surroundings
    kept: NDArray[np.bool_]  # (H, W)


def load_samples(rows: Iterable[Mapping[str, Any]], side: int, brushes: Sequence[Brush] = BRUSHES) -> list[Sample]:
    """Rows of `load_pairs`, scaled to the area of a `side` square. A brush that an older model lacks is left out."""
    samples = []
    for row in rows:
        painting = load_image(row["painting"])
        scale = side / (painting.width * painting.height) ** 0.5
        size = (
            painting.size if abs(scale - 1) < 0.02 else (round(painting.width * scale), round(painting.height * scale))
        )
        ids = np.array(row["label"].resize(size, Image.Resampling.NEAREST))
        kept = np.isin(ids, [brush.id for brush in brushes])
        samples.append(
            Sample(row["name"], np.array(painting.resize(size, Image.Resampling.LANCZOS)), spread(ids, kept), kept)
        )
    return samples


def fit_palette(painting: NDArray[Any], indices: Indices, kept: NDArray[np.bool_], brushes: int) -> Palette:
    """Each brush's colour as a line over the rows, the flatter the fewer rows it spans. Absent brushes are mid-grey."""
    rows = np.broadcast_to(((np.arange(len(indices)) + 0.5) / len(indices))[:, None], indices.shape)[kept]
    pixels, where = painting[kept] / 255, indices[kept]
    moments = np.column_stack([np.ones_like(rows), rows, rows**2, pixels, pixels * rows[:, None]])
    sums = np.stack([np.bincount(where, column, brushes) for column in moments.T], 1)
    means = sums / np.maximum(sums[:, :1], 1)
    row, colour = means[:, 1:2], np.where(sums[:, :1] > 0, means[:, 3:6], 0.5)
    slope = (means[:, 6:] - colour * row) / (means[:, 2:3] - row**2 + 0.006)
    return np.stack([colour - slope * row, colour + slope * (1 - row)], 1).clip(0, 1).astype(np.float32)


def without_fence_gaps(painting: NDArray[Any], labels: Labels) -> NDArray[np.bool_]:
    """False where the ground shows through a fence, taken to be all but the darkest quarter of its region."""
    fence, lightness = labels == BRUSH_IDS["fence"], painting.sum(2)
    return ~fence | (lightness <= np.percentile(lightness[fence], 25)) if fence.any() else ~fence


def palette_bank(
    samples: Sequence[Sample], brushes: Sequence[Brush], usual: Palette | None = None
) -> tuple[Palette, NDArray[np.float32]]:
    """Every sample's palette and layout.

    A brush that one lacks takes its colours from the paintings most like it. One that the whole set hardly has, which
    is often a labelling mistake, takes them from the `usual` palette if that is given.
    """
    names = [brush.name for brush in brushes]
    palettes, layouts, areas = [], [], []
    for sample in samples:
        indices = brush_indices(sample.labels, brushes)[::2, ::2]
        # The middle of a region has its true colour; the rim is often the background's.
        inner = sample.kept[::2, ::2] & (cv2.morphologyEx(indices, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)) == 0)
        palette = fit_palette(sample.painting[::2, ::2], indices, inner, len(brushes))
        counts = np.bincount(indices[inner], minlength=len(brushes))
        if "tree" in names and is_landscape(brushes):
            tree, is_tree = names.index("tree"), np.isin(names, [*TREES, "tree"])
            merged = fit_palette(sample.painting[::2, ::2], np.zeros_like(indices), inner & is_tree[indices], 1)
            palette[tree], counts[tree] = merged[0], counts[is_tree].sum()
        palettes.append(palette)
        layouts.append(layout_of(indices, len(brushes)))
        areas.append(counts / indices.size)
    # A brush that is always small counts as present where it is at least half of its largest.
    present = np.array(areas) > np.minimum(0.008, np.max(areas, 0) / 2)
    bank, unseen = _completed(np.stack(palettes), present), np.mean(areas, 0) < 0.003
    if usual is not None:
        bank[:, unseen] = usual[unseen]
    return bank, np.stack(layouts)


def _completed(palettes: Palette, present: NDArray[np.bool_]) -> Palette:
    completed, colours = palettes.copy(), palettes.mean(2)
    for index, own in enumerate(present):
        shared = present & own
        distance = ((np.square(colours - colours[index]).sum(2) * shared).sum(1) + 0.2) / (shared.sum(1) + 1)
        order = np.argsort(distance)
        for brush in np.flatnonzero(~own & present.any(0)):
            completed[index, brush] = palettes[order[present[order, brush]][:3], brush].mean(0)
    return completed
