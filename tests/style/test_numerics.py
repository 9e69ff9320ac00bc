"""The convolutions, the losses and the optimiser, against known answers."""

from itertools import islice

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from botross.core.runtime import to_tensor
from botross.style import network, objective
from botross.style.descent import blur_colours, descend
from botross.style.network import StyleNetwork, load_network
from botross.style.objective import Objective, Style, gram_weights, squared_error
from botross.style.regions import REGIONS
from botross.style.schedule import ALL_LAYERS, FINE_LAYERS
from botross.style.thinning import choose_channels


def value_and_gradient(function, values):
    result = function(values := values.clone().requires_grad_())
    return result.detach(), torch.autograd.grad(result.square().sum(), values)[0]


def relative_error(actual, expected):
    return float((actual - expected).norm() / expected.norm())


def test_losses_worked_by_hand():
    assert squared_error(torch.tensor([1.0, 2.0]), torch.tensor([0.0, 4.0]), torch.tensor(1.0)) == 5
    # Energies 3.8 and 0.2 are damped by 1 / sqrt(4) and 1 / sqrt(0.4).
    target = torch.tensor([[[3.8, 0.0], [0.0, 0.2]]])
    weights, norm = gram_weights(target), 3.8**2 / 4 + 0.2**2 / 0.4
    assert squared_error(target, target, weights) == 0
    assert squared_error(0 * target, target, weights) == pytest.approx(1)
    assert squared_error(target + 1, target, weights) == pytest.approx((1 / 4 + 1 / 0.4 + 2 / 1.6**0.5) / norm)


def test_a_picture_in_its_own_style_has_no_loss(photo):
    pixels = to_tensor(photo.reduce(3))
    loss = Objective(load_network("cpu"), pixels, [Style(pixels)], ALL_LAYERS)
    assert loss(pixels) == pytest.approx(0, abs=1e-6)
    assert loss(pixels.flip(2)) > 0.05


@pytest.mark.parametrize("bf16", [False, True])
def test_the_quick_networks_give_the_plain_ones_loss(photo, style, bf16, monkeypatch):
    monkeypatch.setattr(network, "has_fast_bf16", lambda device: bf16)
    pixels, styles = to_tensor(photo.reduce(4)), [Style(to_tensor(style.reduce(4)))]
    kernels = load_network("cpu").kernels
    expected, actual = (
        value_and_gradient(
            Objective(StyleNetwork(kernels, pixels.device, plain=plain), pixels, styles, ALL_LAYERS), pixels
        )
        for plain in (True, False)
    )
    assert relative_error(actual[0], expected[0]) < 0.02
    assert relative_error(actual[1], expected[1]) < 0.2


@pytest.mark.parametrize("size", [(4, 6), (5, 7)])
def test_the_poolings_gradient_is_torchs(size):
    values = torch.rand(1, 2, *size, generator=torch.Generator().manual_seed(0))
    torch.testing.assert_close(
        *(value_and_gradient(pool, values) for pool in (network._Pool.apply, torch.nn.AvgPool2d(2)))
    )


@given(st.integers(0, 1000))
def test_channels_that_are_mixtures_of_the_kept_ones_are_rebuilt(seed):
    generator = torch.Generator().manual_seed(seed)
    features = torch.randn(50, 3, generator=generator) @ torch.randn(3, 8, generator=generator)
    kept, mixtures = choose_channels(features.T @ features, 0.5)
    assert len(kept) == 4
    assert relative_error(features[:, kept] @ mixtures, features) < 0.02


def test_a_thinned_network_has_half_the_channels_and_sees_what_the_whole_one_does(photo):
    pixels, whole = to_tensor(photo.reduce(2)), load_network("cpu")
    thin, full = (
        each.features(pixels, ["relu3_1"])["relu3_1"][0].flatten(1).float()
        for each in (whole.thinned([pixels], "relu3_1", 0.5), whole)
    )
    assert (len(thin), len(full)) == (128, 256)
    assert (torch.cdist(thin, full).amin(1) / thin.norm(dim=1)).median() < 0.35


def test_a_step_keeps_grey_detail_and_loses_coloured_speckle():
    speckle = (torch.arange(8)[:, None] + torch.arange(8)) % 2 * 2 - 1.0
    grey, coloured = (torch.tensor(colour).view(1, 3, 1, 1) * speckle for colour in ([1, 1, 1], [1, -1, 0]))
    torch.testing.assert_close(blur_colours(grey + coloured)[..., 1:-1, 1:-1], grey[..., 1:-1, 1:-1])


def test_tiles_give_the_loss_and_gradient_of_the_whole(photo, style, monkeypatch):
    regions = torch.rand(len(REGIONS), 3, 4, generator=torch.Generator().manual_seed(0)).softmax(0)

    def measure():
        pixels = to_tensor(photo.resize((101, 70)))
        loss = Objective(
            load_network("cpu"), pixels, [Style(to_tensor(style.reduce(2)), 1, regions)], FINE_LAYERS, 1, regions
        )
        return len(loss.meter.tiles), *value_and_gradient(loss, pixels.flip(3))

    whole = measure()
    monkeypatch.setattr(objective, "UNTILED_AREA", 48**2)
    monkeypatch.setattr(objective, "TILE_SIDE", 48)
    tiled = measure()
    assert (whole[0], tiled[0]) == (1, 6)
    assert relative_error(tiled[1], whole[1]) < 0.01
    assert relative_error(tiled[2], whole[2]) < 0.05


@settings(max_examples=8)
@given(st.integers(0, 1000))
def test_descent_finds_the_lowest_point_inside_the_box_and_never_climbs(seed):
    generator = torch.Generator().manual_seed(seed)
    centre, stiffness, start = torch.rand(3, 1, 3, 4, 4, generator=generator)
    centre = 1.4 * centre - 0.2
    steps = list(islice(descend(lambda x: ((1 + 20 * stiffness) * (x - centre) ** 2).sum(), start), 80))
    losses = [float(loss) for _, loss in steps]
    assert losses == sorted(losses, reverse=True)
    torch.testing.assert_close(steps[-1][0], centre.clamp(0, 1), atol=0.01, rtol=0)


def test_descent_outlasts_the_longest_run_and_a_loss_that_turns_to_nan():
    def loss_of(x):
        return ((x - 0.9) ** 2).sum() + 0 * (0.6 - x).sqrt().sum()

    *_, (pixels, loss) = islice(descend(loss_of, torch.full((1, 3, 2, 2), 0.1)), 500)
    assert loss.isfinite()
    assert 0.4 < pixels.min() <= pixels.max() <= 0.6


def test_a_step_reads_nothing_back_from_the_device():
    """Tensors on the meta device have no values, so any read would raise."""
    pixels = torch.empty(1, 3, 32, 32, device="meta")
    loss = Objective(
        StyleNetwork(load_network("cpu").kernels, pixels.device),
        pixels,
        [Style(pixels)],
        ALL_LAYERS,
        1,
        torch.rand(len(REGIONS), 4, 4),
    )
    *_, (result, _) = islice(descend(loss, pixels, blur_colours), 3)
    assert result.is_meta
