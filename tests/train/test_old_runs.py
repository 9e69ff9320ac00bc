"""Runs that version 0.1 saved. Their weights were rounded before it saved them, so that the archive is small."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image

from botross.core import runtime
from botross.core.errors import BotRossError
from botross.painting.painter import Painter
from botross.train.data.pairs import load_pairs
from botross.train.data.samples import load_samples
from botross.train.loop import Trainer
from botross.train.options import PRESETS, PolishOptions
from botross.train.outputs import read_record
from botross.train.polish.polisher import Polisher

SAME = 0.2
"""In levels of 255. Rounding makes 0.1, and leaving out the softening or the de-gridding makes 0.3."""


@pytest.fixture
def old(tmp_path, monkeypatch):
    monkeypatch.setattr(runtime, "has_fast_bf16", lambda device: False)  # the pictures were painted in single precision
    shutil.unpack_archive(Path(__file__).with_name("runs-0.1.tar.xz"), tmp_path / "old")
    return tmp_path / "old"


def difference(painter, old, picture):
    painted = painter.paint(old / "pairs/labels/view0.png", mood="summer", scale=1)
    return np.abs(np.array(painted, int) - Image.open(old / picture)).mean()


def has_its_moments(optimiser, steps):
    states = [(weight, optimiser.state[weight]) for group in optimiser.param_groups for weight in group["params"]]
    return all(state["exp_avg_sq"].shape == weight.shape and state["step"] == steps for weight, state in states)


@pytest.mark.parametrize(("folder", "picture"), [("run", "trained.png"), ("polished", "polished.png")])
def test_an_old_model_paints_the_same_picture_also_when_saved_again(old, folder, picture):
    assert json.loads((old / folder / "model/generator/config.json").read_bytes())["format"] == 1
    painter = Painter.from_pretrained(old / folder / "model", "cpu")
    painter.save_pretrained(old / "again")
    assert difference(painter, old, picture) < SAME
    assert difference(Painter.from_pretrained(old / "again", "cpu"), old, picture) < SAME


def test_an_old_checkpoint_paints_the_same_picture_and_goes_on(old, pairs_folder):
    options = replace(PRESETS["smoke"], steps=5)
    with pytest.raises(BotRossError, match="its pairs: 2, but now 6"):
        Trainer(old / "run", options, pairs_folder)
    trainer = Trainer(old / "run", options, old / "pairs")
    assert difference(trainer.recipe.painter(), old, "trained.png") < SAME
    trainer.train()
    assert all(has_its_moments(optimiser, 5) for optimiser in trainer.recipe.train_step.optimisers)
    assert read_record(old / "run/model")["steps"] == 5


def test_an_old_polish_paints_the_same_picture_and_goes_on(old, narrow_networks):
    start, record = Painter.from_pretrained(old / "run/model", "cpu"), read_record(old / "run/model")
    samples = load_samples(load_pairs(old / "pairs")["train"], 84)
    options = PolishOptions(steps=8, watch=3)
    with pytest.raises(BotRossError, match="its steps: 4, but now 9"):
        Polisher(old / "polished", start, samples, options, record | {"steps": 9})
    polisher = Polisher(old / "polished", start, samples, options, record)
    assert difference(polisher.painter, old, "polished.png") < SAME < difference(polisher.painter, old, "trained.png")
    polisher.polish()
    assert has_its_moments(polisher.optimiser, 5)
    assert polisher.made.count == torch.tensor(8)
