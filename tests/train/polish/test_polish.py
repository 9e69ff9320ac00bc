import json
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from botross.core.brushes import BRUSHES
from botross.core.errors import BotRossError
from botross.painting.enlarger import Enlarger
from botross.painting.generator import Generator
from botross.painting.painter import Painter
from botross.train.data.pairs import load_pairs
from botross.train.data.samples import load_samples
from botross.train.options import PolishOptions
from botross.train.polish.matching import WINDOW, RunningStatistics, patch_loss, scene_loss, summarise
from botross.train.polish.polisher import Polisher


def moments(patches):
    return summarise([], [patches]).moments[0]


@settings(max_examples=10)
@given(st.integers(0, 1000))
def test_a_full_step_along_the_patch_loss_gives_the_real_mean_and_covariance(seed):
    torch.manual_seed(seed)
    made, real = (torch.randn(400, 4) @ (torch.eye(4) + 0.2 * torch.randn(4, 4)) + torch.randn(4) for _ in range(2))
    (pull,) = torch.autograd.grad(patch_loss(made.requires_grad_(), moments(made), moments(real)), made)
    moved = made.detach() - pull * ((made.mean(0) - real.mean(0)).norm() / pull.mean(0).norm()).detach()
    torch.testing.assert_close(moments(moved), moments(real), atol=0.03, rtol=0.02)


def test_the_scene_loss_leads_from_the_made_pictures_to_the_real_ones():
    made, real, other = torch.eye(3)[:, None]
    assert scene_loss(made[0], made, real) == pytest.approx((1 - np.exp(-1)) / 2**0.5, abs=1e-5)
    assert scene_loss(real[0], made, real) < scene_loss(other[0], made, real) == 0


def test_running_statistics_hold_the_last_scenes_and_start_with_a_plain_mean():
    pictures = [summarise([torch.tensor([float(n)])], [torch.tensor([[float(n)]])]) for n in range(WINDOW + 2)]
    statistics = RunningStatistics(pictures[0])
    for picture in pictures[:3]:
        statistics.add(picture)
    torch.testing.assert_close(statistics.moments[0].data, torch.tensor([[5 / 3, 1], [1, 1]]))
    assert len(statistics.recent()[0]) == 3
    for picture in pictures[3:]:
        statistics.add(picture)
    assert sorted(statistics.recent()[0].flatten().tolist()) == list(range(2, WINDOW + 2))


@pytest.fixture
def polisher(pairs_folder, narrow_networks):
    """Makes polishers of a tiny painter."""
    samples = load_samples(load_pairs(pairs_folder)["train"], 84)

    def make(run, samples=samples, seed=0):
        torch.manual_seed(seed)
        generator = Generator([(brush.name, brush.id, brush.colour) for brush in BRUSHES], (8, 8, 16, 16, 16), 84)
        options = PolishOptions(steps=7, watch=3, rate=0.05)
        return Polisher(run, Painter(generator, Enlarger(8, 2), "cpu"), samples, options, {"steps": 9, "scores": {}})

    return make


def test_a_resumed_polish_ends_where_an_unbroken_one_does_and_drops_the_old_scores(polisher, tmp_path):
    whole, broken = polisher(tmp_path / "whole"), polisher(tmp_path / "broken")
    before = whole.painter.generator.into8.weight.clone()
    whole.polish()
    for step in range(5):
        broken._step(step)
    broken._save()
    resumed = polisher(tmp_path / "broken")
    resumed.polish()
    torch.testing.assert_close(resumed.networks.state_dict(), whole.networks.state_dict(), rtol=0, atol=0)
    saved = Painter.from_pretrained(tmp_path / "whole" / "model", "cpu").generator.into8.weight
    assert (saved - whole.painter.generator.into8.weight).abs().max() < 0.3 * (saved - before).abs().max()
    record = json.loads((tmp_path / "broken" / "model" / "training.json").read_text())
    assert (record["steps"], record["polish"]["steps"], "scores" in record) == (9, 7, False)
    with pytest.raises(BotRossError, match="its start model"):
        polisher(tmp_path / "whole", seed=1)
    with pytest.raises(BotRossError, match=r"its data: 6 pairs .* but now 5 pairs"):
        polisher(tmp_path / "whole", whole.samples[1:])


def test_polishing_refuses_paintings_that_are_all_framed(polisher, tmp_path):
    framed = [replace(sample, kept=sample.kept & (np.arange(96) > 20)) for sample in polisher(tmp_path).samples]
    with pytest.raises(BotRossError, match="without frames"):
        polisher(tmp_path, framed)
