"""The convolutions, the losses and the optimiser, against known answers."""

from itertools import islice

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from botross.core.runtime import to_tensor
from botross.style import objective
from botross.style.descent import descend
from botross.style.network import StyleNetwork, load_network
from botross.style.objective import FINE_LAYERS, Objective, content_loss, gram_weights, style_loss


def value_and_gradient(function, values):
    result = function(values := values.clone().requires_grad_())
    return result.detach(), torch.autograd.grad(result.square().sum(), values)[0]


def relative_error(actual, expected):
    return float((actual - expected).norm() / expected.norm())


def test_losses_worked_by_hand():
    assert content_loss(torch.tensor([1.0, 2.0]), torch.tensor([0.0, 4.0])) == 5
    # Energies 3.8 and 0.2 are damped by 1 / sqrt(4) and 1 / sqrt(0.4).
    target = torch.tensor([[[3.8, 0.0], [0.0, 0.2]]])
    weights, norm = gram_weights(target), 3.8**2 / 4 + 0.2**2 / 0.4
    assert style_loss(target, target, weights) == 0
    assert style_loss(0 * target, target, weights) == pytest.approx(1)
    assert style_loss(target + 1, target, weights) == pytest.approx((1 / 4 + 1 / 0.4 + 2 / 1.6**0.5) / norm)


def test_a_picture_in_its_own_style_has_no_loss(photo):
    pixels = to_tensor(photo.reduce(3))
    loss = Objective(load_network("cpu"), pixels, [(pixels, 1.0)])
    assert loss(pixels) == pytest.approx(0, abs=1e-8)
    assert loss(pixels.flip(2)) > 0.05


@pytest.mark.parametrize("bf16", [False, True])
def test_the_quick_networks_give_the_plain_ones_loss(photo, style, bf16):
    pixels, styles = to_tensor(photo.reduce(4)), [(to_tensor(style.reduce(4)), 1.0)]
    network = StyleNetwork(torch.device("cpu"), plain=True)
    expected = value_and_gradient(Objective(network, pixels, styles), pixels)
    network.bf16 = True
    actual = value_and_gradient(Objective(network if bf16 else load_network("cpu"), pixels, styles), pixels)
    assert relative_error(actual[0], expected[0]) < 0.02
    assert relative_error(actual[1], expected[1]) < 0.2


def test_tiles_give_the_loss_and_gradient_of_the_whole(photo, style, monkeypatch):
    def measure():
        pixels = to_tensor(photo.resize((101, 70)))
        loss = Objective(load_network("cpu"), pixels, [(to_tensor(style.reduce(2)), 1.0)], FINE_LAYERS)
        return len(loss.contents), *value_and_gradient(loss, pixels.flip(3))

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
    loss = Objective(StyleNetwork(pixels.device), pixels, [(pixels, 1.0)])
    *_, (result, _) = islice(descend(loss, pixels), 3)
    assert result.is_meta
