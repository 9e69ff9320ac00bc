from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from botross.core.brushes import BRUSH_IDS, BRUSHES
from botross.painting.colours.palettes import Colourist
from botross.painting.conditioning import colour_map, coverage_of
from botross.sketches.compose import compose_sketch
from botross.train.data.batches import Batches
from botross.train.data.coarsen import coarsen, with_plain_brushes
from botross.train.data.pairs import load_pairs
from botross.train.data.samples import fit_palette, load_samples, palette_bank
from botross.train.gan.loss import real_pixels
from botross.train.options import PRESETS

PUBLIC_IDS = {3, 5, 10, 14, 17, 18, 22, 27, 61}


@pytest.fixture
def batches(pairs_folder):
    options = replace(PRESETS["smoke"], batch=8)
    samples = load_samples(load_pairs(pairs_folder)["train"], options.side)
    return Batches(samples, BRUSHES, Colourist(BRUSHES, *palette_bank(samples, BRUSHES)), options, rank=0)


def test_a_batch_depends_only_on_its_step(batches):
    first, other, again = batches[3], batches[4], batches[3]
    assert all(torch.equal(a, b) for a, b in zip(first, again, strict=True))
    assert not torch.equal(first.real, other.real)


def test_crop_labels_and_palette_stay_aligned_through_flips_and_zooms(batches):
    """These paintings are their sketches, so the colour map should be the painting, and its mirror image not."""
    aligned, mirrored = [], []
    for step in range(8):
        batch = batches[step]
        colours = colour_map(coverage_of(batch.indices, len(BRUSHES)), batch.palette, batch.place)[:4]
        real = torch.nn.functional.avg_pool2d(real_pixels(batch), 4)[:4]
        aligned.append((colours - real).abs().mean())
        mirrored.append((colours.flip(3) - real).abs().mean())
    assert np.mean(aligned) < 0.06 < np.mean(mirrored)


def test_a_palette_has_each_brushs_colour_and_its_shading():
    indices = np.zeros((100, 20), np.uint8)
    indices[:, 10:] = 1
    painting = np.empty((100, 20, 3))
    painting[:, :10] = (255, 51, 0)
    painting[:, 10:] = np.linspace(0, 255, 100)[:, None, None]
    palette = fit_palette(painting, indices, np.ones((100, 20), bool), 3)
    assert np.allclose(palette[0], [1, 0.2, 0], atol=1e-4)
    assert np.allclose(palette[1], [[0], [1]], atol=0.04)
    assert (palette[2] == 0.5).all()


@given(st.integers(0, 10**6))
def test_coarsening_keeps_the_layout_and_adds_no_brush(seed):
    labels = compose_sketch(seed, (224, 168))
    coarse = coarsen(labels, np.random.default_rng(seed))
    assert set(np.unique(coarse)) <= set(np.unique(labels))
    assert (coarse == labels).mean() > 0.75


@given(st.integers(0, 10**6))
def test_plain_brushes_are_the_public_ones_and_a_few_things(seed):
    plain = with_plain_brushes(np.array([list(BRUSH_IDS.values())], np.uint8), np.random.default_rng(seed))
    assert set(plain.ravel()) - {BRUSH_IDS[name] for name in ("cabin", "cloud", "sun", "fence")} == PUBLIC_IDS
