import json
import os
import re
import socket
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import psutil
import pytest
import torch
from PIL import Image

from botross.core.errors import BotRossError
from botross.painting.painter import Painter
from botross.sketches.compose import compose_sketch
from botross.train import outputs
from botross.train.checkpoint import FILE, read_state
from botross.train.gan.loss import real_pixels
from botross.train.loop import Trainer, batch_loader
from botross.train.models import open_model
from botross.train.options import PRESETS, for_method
from botross.train.schedule import hyperparameters

SMOKE = PRESETS["smoke"]
SCRIPT = Path(__file__).parents[2] / "training" / "train_painter.py"


def read_checkpoint(run):
    return read_state(run / FILE)


def same_state(a, b):
    parts = ("generator", "critic", "average")
    moments = [[run[f"{name}_optimiser"]["state"] for name in parts[:2]] for run in (a, b)]
    torch.testing.assert_close([a[part] for part in parts], [b[part] for part in parts], rtol=0, atol=0)
    torch.testing.assert_close(*moments, rtol=0, atol=0)
    return a["progress"]["step"] == b["progress"]["step"]


def test_training_learns_the_colours_and_leaves_a_model_previews_and_logs(pairs_folder, tmp_path):
    trainer = Trainer(tmp_path, replace(SMOKE, steps=60, generator_rate=0.03), pairs_folder)
    batch = trainer.recipe.batches(0)[10**6]

    def error():
        painted, _ = trainer.recipe.train_step.average(batch.indices, batch.palette, batch.place)
        return (painted - real_pixels(batch))[0].abs().mean()

    before = error()
    trainer.train()
    assert error() < 0.7 * before
    assert json.loads((tmp_path / "model" / "training.json").read_text())["steps"] == 60
    assert Image.open(tmp_path / "previews" / "pairs-0000060.jpg").width > 3 * 448
    assert any((tmp_path / "logs").glob("events.*"))
    labels = compose_sketch(0)
    reloaded = np.array(Painter.from_pretrained(tmp_path / "model").paint(labels), int)
    assert np.abs(reloaded - np.array(trainer.recipe.painter().paint(labels))).mean() < 0.5


def test_a_resumed_run_ends_exactly_where_an_unbroken_one_does(pairs_folder, tmp_path, monkeypatch):
    options = replace(SMOKE, steps=5, checkpoint_seconds=0)
    monkeypatch.setattr(outputs, "save_previews", lambda *_: None)
    Trainer(tmp_path / "whole", options, pairs_folder).train()

    def die_at_step_three(self, save=Trainer._save):
        save(self)
        if self.progress.step == 3:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Trainer, "_save", die_at_step_three)
        Trainer(tmp_path / "broken", options, pairs_folder).train()
    resumed = Trainer(tmp_path / "broken", options, pairs_folder)
    assert resumed.progress.step == 3
    resumed.train()
    assert same_state(read_checkpoint(tmp_path / "whole"), read_checkpoint(tmp_path / "broken"))

    with pytest.raises(BotRossError, match="its side: 84, but now 96"):
        Trainer(tmp_path / "whole", replace(options, side=96), pairs_folder)
    (tmp_path / "whole" / "checkpoint.pt").write_bytes(b"PK")
    with pytest.raises(BotRossError, match="damaged"):
        Trainer(tmp_path / "whole", options, pairs_folder)


def test_a_finished_run_is_left_as_it_is_whatever_is_asked_of_its_folder(pairs_folder, tmp_path):
    run, options = tmp_path / "run", replace(SMOKE, steps=1)
    Trainer(run, options, pairs_folder).train()
    written = {file: file.stat().st_mtime_ns for file in [run / FILE, *(run / "model").rglob("*.*")]}
    moved = pairs_folder.rename(tmp_path / "moved")
    Trainer(run, options, moved).train()
    with pytest.raises(BotRossError, match="its start model: none, but now checksum"):
        Trainer(run, options, moved, Painter.from_pretrained(run / "model"))
    Image.new("RGB", (96, 72), "red").save(moved / "paintings" / "view0.png")
    with pytest.raises(BotRossError, match="its data: 6 pairs with checksum"):
        Trainer(run, options, moved)
    (run / FILE).rename(tmp_path / FILE)
    with pytest.raises(BotRossError, match=r"holds a model, but no checkpoint\.pt"):
        Trainer(run, options, moved)
    (tmp_path / FILE).rename(run / FILE)
    assert written == {file: file.stat().st_mtime_ns for file in written}


def test_every_pretrained_backbone_gives_the_generator_a_gradient_and_stays_frozen(pairs_folder, tmp_path):
    options = replace(SMOKE, backbones=("vgg", "resnet", "dino"), colour_weight=0)
    step = (trainer := Trainer(tmp_path, options, pairs_folder)).recipe.train_step
    frozen = [weight.clone() for weight in step.objective.extractor.parameters()]
    before = step.average.into8.weight.clone()
    losses = step(trainer.recipe.batches(0)[0], hyperparameters(options, 0, 0, is_fine_tuning=False))
    assert losses["generator/features"] > 0 and all(loss.isfinite() for loss in losses.values())
    assert not torch.equal(step.average.into8.weight, before)
    assert all(map(torch.equal, frozen, step.objective.extractor.parameters(), strict=True))


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux forks safely")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_loader_workers_get_no_copy_of_the_samples():
    class Unpicklable(list):
        __reduce_ex__ = None

    assert list(batch_loader(Unpicklable([5, 6, 7]), range(1, 3), workers=1)) == [6, 7]


def test_the_time_budget_ends_a_run_and_fine_tuning_starts_from_the_model(pairs_folder, tmp_path):
    first = Trainer(tmp_path / "first", replace(SMOKE, steps=10**6, minutes=0.01), pairs_folder)
    first.train()
    assert first.progress.seconds >= 0.6 and first.progress.step < 1000
    start = Painter.from_pretrained(tmp_path / "first" / "model")
    tuner = Trainer(tmp_path / "second", replace(SMOKE, widths=(16,) * 5, seed=1), pairs_folder, start)
    assert torch.equal(tuner.recipe.train_step.average.into8.weight, start.generator.into8.weight)


def test_two_processes_killed_outright_resume_and_finish(pairs_folder, tmp_path):
    def launch(steps):
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
        command = [sys.executable, "-m", "accelerate.commands.launch", "--multi_gpu", "--num_processes", "2"]
        command += ["--main_process_port", str(port), SCRIPT, "--preset", "smoke", "--data", pairs_folder]
        command += ["--output", tmp_path, "--checkpoint-seconds", "0", "--steps", str(steps)]
        environment = os.environ | {"ACCELERATE_USE_CPU": "true", "OMP_NUM_THREADS": "1"}
        return subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)

    first = launch(10**6)
    deadline = time.monotonic() + 300
    while not (tmp_path / "previews" / "crude-0000002.jpg").exists() and first.poll() is None:
        assert time.monotonic() < deadline
        time.sleep(0.05)
    assert first.poll() is None, first.stdout.read()
    for process in [psutil.Process(first.pid), *psutil.Process(first.pid).children(recursive=True)]:
        process.kill()
    first.communicate()

    reached = read_checkpoint(tmp_path)["progress"]["step"]
    second = launch(reached + 2)
    output = second.communicate(timeout=300)[0]
    assert second.returncode == 0, output
    assert re.findall(r"(\d) x cpu, from step (\d+)", output) == [("2", str(reached))]
    assert json.loads((tmp_path / "model" / "training.json").read_text())["steps"] == reached + 2
    assert not list(tmp_path.glob(".partial-*"))


def test_the_pix2pix_baseline_has_the_papers_size_trains_and_paints(pairs_folder, tmp_path, monkeypatch):
    monkeypatch.setattr(Trainer, "_preview", lambda self: None)
    trainer = Trainer(tmp_path, replace(for_method(SMOKE, "pix2pix"), steps=1, batch=1), pairs_folder)
    before = trainer.recipe.train_step.average.unet.downs[0][1].weight.clone()
    trainer.train()
    assert round(sum(weight.numel() for weight in trainer.recipe.train_step.average.parameters()) / 1e6) == 54
    assert not torch.equal(before, trainer.recipe.train_step.average.unet.downs[0][1].weight)
    assert open_model(str(tmp_path))[0](compose_sketch(0), 0).size == (448, 336)
    (tmp_path / "checkpoint.pt").unlink()  # nearly a gigabyte
