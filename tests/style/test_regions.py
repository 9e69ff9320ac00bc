"""Regions on real pictures, and what they do to a run."""

from functools import cache

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from sklearn.datasets import load_sample_image

from botross import stylize
from botross.core.segmenter import CLASSES
from botross.style import transfer
from botross.style.calming import calm_map, calmed
from botross.style.grams import Partition
from botross.style.regions import (
    MOUNTAIN,
    OTHER,
    PLANTS,
    REGIONS,
    SKY,
    WATER,
    find_regions,
    matched_regions,
    source_region,
)


@cache
def regions_of(name):
    return find_regions(Image.fromarray(load_sample_image(name)), torch.device("cpu"))


def bands(*regions):
    """A map with these regions from top to bottom."""
    rows = torch.tensor(regions).repeat_interleave(16)
    return torch.eye(len(REGIONS))[rows].T[:, :, None].contiguous()


def test_a_photos_sky_lake_and_trees_are_found_and_its_tower_is_other():
    regions = regions_of("china.jpg")
    torch.testing.assert_close(regions.sum(0), torch.ones(regions.shape[1:]))
    places = {SKY: (0.7, 0.15), WATER: (0.7, 0.6), PLANTS: (0.65, 0.87), OTHER: (0.3, 0.5)}
    for region, (x, y) in places.items():
        assert regions[region, int(y * regions.shape[1]), int(x * regions.shape[2])] > 0.8


def test_a_flower_is_no_landscape():
    assert regions_of("flower.jpg") is None


def test_every_class_of_the_segmenter_is_in_one_region():
    names = [name for group in REGIONS.values() for name in group]
    assert all(names.count(brush.name) == 1 for brush in CLASSES)


def test_a_region_that_the_style_lacks_has_a_stand_in_or_becomes_other():
    style = bands(SKY, PLANTS)
    assert [source_region(region, style) for region in (SKY, WATER, MOUNTAIN, OTHER)] == [SKY, SKY, None, None]
    assert matched_regions(bands(SKY, MOUNTAIN, WATER), [None, style]).equal(bands(SKY, OTHER, WATER))
    assert matched_regions(bands(MOUNTAIN), [style]) is None
    assert matched_regions(bands(*[SKY] * 40, PLANTS), [style]).equal(bands(*[SKY] * 40, OTHER))


def test_each_region_is_painted_like_its_counterpart_unless_that_is_turned_off(monkeypatch):
    photo, style = Image.new("RGB", (64, 64), "grey"), Image.new("RGB", (48, 48), "#20a020")
    style.paste("#2020d0", (0, 24, 48, 48))
    maps = {photo.size: bands(SKY, PLANTS), style.size: bands(PLANTS, SKY)}
    monkeypatch.setattr(transfer, "find_regions", lambda picture, device: maps[picture.size])
    painted = np.asarray(stylize(photo, style, size=64, effort=0.2))
    np.testing.assert_allclose(painted[:24].mean((0, 1)), (0x20, 0x20, 0xD0), atol=30)
    np.testing.assert_allclose(painted[40:].mean((0, 1)), (0x20, 0xA0, 0x20), atol=30)
    maps.clear()
    whole = np.asarray(stylize(photo, style, size=64, effort=0.1, regions=False))
    np.testing.assert_allclose(whole[:24].mean((0, 1)), whole[40:].mean((0, 1)), atol=30)


def test_only_a_region_that_is_smooth_in_the_style_is_smoothed():
    random = np.random.default_rng(0)
    style, picture = (
        Image.fromarray(random.integers(128 - spread, 128 + spread, (384, 512, 3), np.uint8)) for spread in (60, 6)
    )
    style.paste("skyblue", (0, 0, 512, 200))
    result = np.asarray(calmed(picture, calm_map(bands(WATER, SKY), [(style, 1.0, bands(SKY, WATER))])))
    assert np.array_equal(result[:150], np.asarray(picture)[:150])
    assert result[230:].std() < 0.3 * np.std(picture)


@pytest.mark.parametrize("count", [1, 4])
@given(seed=st.integers(0, 2**32))
def test_gram_matrices_by_region_and_their_gradient_are_those_of_masked_features(count, seed):
    generator = torch.Generator().manual_seed(seed)
    features = torch.rand(1, 4, 2, 3, generator=generator).requires_grad_()
    labels, weights = torch.randint(count, (2, 3), generator=generator), torch.rand(count, 4, 4, generator=generator)
    ours = Partition(labels, count, features.device).products(features)
    plain = torch.einsum("hwk,chw,dhw->kcd", torch.eye(count)[labels], features[0], features[0])
    torch.testing.assert_close(ours, plain)
    gradients = [torch.autograd.grad((matrices * (weights + weights.mT)).sum(), features) for matrices in (ours, plain)]
    torch.testing.assert_close(*gradients)
