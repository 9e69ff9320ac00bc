"""Training batches. Each depends only on the seed, the process and its step, so a resumed run sees the same ones."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from botross.core.brushes import BRUSH_IDS, LEFT_OUT, Brush, Labels, brush_indices, is_landscape
from botross.painting.colours.layouts import layout_of, nearest_layouts
from botross.painting.colours.moods import MOODS
from botross.painting.colours.palettes import Colourist, Palette
from botross.sketches.blanks import spread
from botross.train.data.augment import dyed, random_colour, random_tint, with_sun
from botross.train.data.coarsen import bent, coarsen, with_plain_brushes
from botross.train.data.doodles import random_doodle
from botross.train.data.retouch import burnt_out
from botross.train.data.samples import Sample, fit_palette, without_fence_gaps
from botross.train.options import TrainingOptions

Array = NDArray[Any]
_RARE = [BRUSH_IDS[name] for name in ("cabin", "waterfall", "path", "fence")]
_AIR = [BRUSH_IDS[name] for name in ("sky", "cloud", "sun")]
_CLOSE_UPS = [BRUSH_IDS[name] for name in ("cabin", "fence", "sun")]  # visitors draw these larger than Bob Ross did


class Batch(NamedTuple):
    """N crops of paintings, and N sketches to paint.

    The first sketches are those paintings' own. The others have no painting: they are composed ones, and
    real layouts in other colours. Only the critic judges them, which is what teaches the generator to cope with
    triangles and circles, and keeps it from merely recalling its few hundred pairs.
    """

    real: Tensor  # (N, H, W, 3) bytes
    real_indices: Tensor  # (N, H / 2, W / 2), and LEFT_OUT where the critic must not take the painting as a model
    kept: Tensor  # (N, H, W)
    indices: Tensor  # the last three are the generator's arguments
    palette: Tensor
    place: Tensor


class Batches(torch.utils.data.Dataset[Batch]):
    tinted = True

    def __init__(
        self,
        samples: Sequence[Sample],
        brushes: Sequence[Brush],
        colourist: Colourist,
        options: TrainingOptions,
        rank: int,
    ) -> None:
        self.samples, self.brushes, self.colourist, self.options, self.rank = samples, brushes, colourist, options, rank
        # Other people's classes are taken exactly as they are labelled: no id means a cabin or a kind of tree.
        self.is_landscape = is_landscape(brushes)
        self.adds_suns = options.retouch and any(brush.name == "sun" for brush in brushes)
        rare = _RARE if self.is_landscape else []
        odds = np.array([sample.kept.mean() * (1 + np.isin(sample.labels, rare).any()) for sample in samples])
        self.burnt = [burnt_out(sample) if options.retouch else np.zeros_like(sample.kept) for sample in samples]
        odds /= [1 + 3 * burnt.mean() for burnt in self.burnt]
        self.odds = odds / odds.sum()
        # Composed sketches would ask a model of other pictures for things that it has never seen.
        self.seen = [brush.id for brush, share in zip(brushes, colourist.layouts.sum((0, 2)), strict=True) if share]
        self.knows_landscapes = self.is_landscape and len(self.seen) > 0.7 * len(BRUSH_IDS)

    def __getitem__(self, step: int) -> Batch:
        cv2.setNumThreads(0)
        rng = np.random.default_rng([self.options.seed, self.rank, step])
        pairs = [self._pair(rng) for _ in range(self.options.batch)]
        sketches = [pair[3:] for pair in pairs[: self.options.paired]]
        sketches += [self._unpaired(rng) for _ in pairs[self.options.paired :]]
        columns = [*zip(*(pair[:3] for pair in pairs), strict=True), *zip(*sketches, strict=True)]
        return Batch(*(torch.from_numpy(np.stack(column)) for column in columns))

    def _pair(self, rng: np.random.Generator) -> tuple[Array, ...]:
        """One row of a `Batch`."""
        index = rng.choice(len(self.samples), p=self.odds)
        sample, painting, labels = self.samples[index], self.samples[index].painting, self.samples[index].labels
        if self.adds_suns and BRUSH_IDS["sun"] not in labels and rng.random() < 0.2:
            painting, labels = with_sun(painting, labels, rng)
        if self.options.retouch and rng.random() < 0.12:
            painting = dyed(painting, labels == self._brush_to_dye(labels, rng), random_colour(rng))
        labels = with_plain_brushes(labels, rng) if rng.random() < 0.3 and self.is_landscape else labels
        tint, small = random_tint(rng) if self.tinted else np.eye(3), np.s_[2::4, 2::4]
        colours = cv2.transform(np.ascontiguousarray(painting[small]), tint)
        counted = sample.kept[small] & (without_fence_gaps(colours, labels[small]) if self.is_landscape else True)
        palette = fit_palette(colours, brush_indices(labels[small], self.brushes), counted, len(self.brushes))
        view, place = self._view(labels, rng)
        real = cv2.transform(self._crop(painting, view, cv2.INTER_CUBIC), tint)
        kept = self._crop(sample.kept.view(np.uint8), view, cv2.INTER_NEAREST).view(bool)
        indices = self._sketch(self._coarsened(labels[::2, ::2].copy(), rng), view)
        burnt = self.burnt[index][::2, ::2] & (labels[::2, ::2] != BRUSH_IDS["sun"])
        judged = np.where(self._crop(burnt.view(np.uint8), view, cv2.INTER_NEAREST, shrink=2), LEFT_OUT, indices)
        return real, judged, kept, indices, palette, place

    def _unpaired(self, rng: np.random.Generator) -> tuple[Array, ...]:
        sample = self.samples[rng.choice(len(self.samples), p=self.odds)]
        composed = self.knows_landscapes and rng.random() < 0.7
        labels = self._doodle(sample.kept.shape, rng) if composed else bent(sample.labels, rng)
        palette = self._palette_for(labels, rng, named=composed and rng.random() < 0.4).copy()
        if self.options.retouch and rng.random() < 0.12:
            palette[brush_indices(np.array([[self._brush_to_dye(labels, rng)]]), self.brushes)] = random_colour(rng)
        if rng.random() < (0.08 if composed else 0.6) and self.is_landscape:
            labels = with_plain_brushes(labels, rng)
        view, place = self._view(labels, rng)
        half = labels[::2, ::2].copy()
        return self._sketch(half if composed else self._coarsened(half, rng), view), palette, place

    def _coarsened(self, labels: Labels, rng: np.random.Generator) -> Labels:
        return coarsen(labels, rng) if self.is_landscape else labels

    def _doodle(self, shape: tuple[int, ...], rng: np.random.Generator) -> Labels:
        """What the paintings have no example of is taken out again."""
        labels = random_doodle(rng, (shape[1], shape[0]))
        return spread(labels, np.isin(labels, self.seen))

    def _brush_to_dye(self, labels: Labels, rng: np.random.Generator) -> int:
        """Most often the cabin. The sky has no sharp border with its clouds, so it is dyed only when alone."""
        present = np.setdiff1d(labels[::8, ::8], _AIR).tolist() or [labels[0, 0]]
        return BRUSH_IDS["cabin"] if BRUSH_IDS["cabin"] in present and rng.random() < 0.6 else rng.choice(present)

    def _palette_for(self, labels: Labels, rng: np.random.Generator, named: bool) -> Palette:
        if named:
            return self.colourist.named(str(rng.choice(list(MOODS))), int(rng.integers(1000))).clip(0, 1)
        layout = layout_of(brush_indices(labels[::4, ::4], self.brushes), len(self.brushes))
        nearest = nearest_layouts(self.colourist.layouts, layout, self.colourist.names)
        return self.colourist.palettes[rng.choice(nearest[:40])]

    def _view(self, labels: Labels, rng: np.random.Generator) -> tuple[Array, Array]:
        """A random window, as the affine map from the crop to the painting and as the generator's `place`."""
        whole, crop = np.array(labels.shape[::-1]), np.array(self.options.crop)
        rare = [brush for brush in _CLOSE_UPS if brush in labels[::8, ::8]]
        rows, columns = np.nonzero(labels[::8, ::8] == rng.choice(rare or _CLOSE_UPS))
        close_up = self.is_landscape and len(rows) > 0 and rng.random() < 0.5
        zoom = np.exp(rng.uniform(0, 0.45) if close_up else rng.uniform(-0.2, 0.15)) * np.exp(
            rng.uniform(-0.08, 0.08, 2)
        )
        margin = 0.012 * whole
        window = np.minimum(crop / zoom, whole - 2 * margin)
        centre = 8 * np.array([columns.mean(), rows.mean()]) if close_up else whole / 2
        swing = window / 4 if close_up else (whole - window) * 0.6
        left, top = (centre + rng.uniform(-swing, swing) - window / 2).clip(margin, whole - margin - window)
        side, (across, down) = rng.choice([-1, 1]), window / crop
        view = np.array([[side * across, 0, left + (side < 0) * window[0]], [0, down, top]])
        return view, np.array([top / whole[1], (top + window[1]) / whole[1], side], np.float32)

    def _crop(self, image: Array, view: Array, interpolation: int, shrink: int = 1) -> Array:
        size = [length // shrink for length in self.options.crop]
        flags = interpolation | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(image, view / [1, 1, shrink], size, flags=flags, borderMode=cv2.BORDER_REPLICATE)

    def _sketch(self, half_size: Labels, view: Array) -> Array:
        return brush_indices(self._crop(half_size, view, cv2.INTER_NEAREST, shrink=2), self.brushes)
