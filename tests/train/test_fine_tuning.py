from dataclasses import replace

import numpy as np
import pytest
import torch
from PIL import Image, ImageFilter

from botross.core.brushes import BRUSHES, Brush
from botross.painting.enlarger import Enlarger
from botross.painting.generator import Generator
from botross.painting.painter import Painter
from botross.train.data.training_set import TrainingSet
from botross.train.evaluate import validation
from botross.train.gan.loss import real_pixels
from botross.train.loop import Trainer
from botross.train.models import public_name
from botross.train.options import PRESETS, for_fine_tuning
from botross.train.outputs import read_record

OPTIONS = replace(for_fine_tuning(PRESETS["smoke"]), steps=4, checkpoint_seconds=0)


@pytest.fixture
def start():
    torch.manual_seed(0)
    generator = Generator([(brush.name, brush.id, brush.colour) for brush in BRUSHES], (8, 8, 16, 16, 16), 84)
    generator.palette_bank.fill_(0.25)
    return Painter(generator, Enlarger(8, 2), "cpu")


@pytest.fixture
def data(pairs_folder):
    samples = TrainingSet.open(pairs_folder, 84).fitted
    return TrainingSet(samples[1:], samples[:1])


def test_fine_tuning_changes_only_the_fine_levels_and_keeps_each_preview_and_the_best(
    start, data, tmp_path, monkeypatch
):
    scores = iter([0.5, 0.2, 0.3, 0.4])
    monkeypatch.setattr(validation, "texture_distance", lambda *_: next(scores))
    trainer = Trainer(tmp_path, OPTIONS, data, start, start_name="someone/painter")
    trainer.train()
    tuned = trainer.recipe.painter().generator
    assert torch.equal(tuned.level8[0].first.weight, start.generator.level8[0].first.weight)
    assert not torch.equal(tuned.to_pixels.weight, start.generator.to_pixels.weight)
    assert (tuned.palette_bank[:, tuned.names.index("waterfall")] == 0.25).all()  # the pairs have none

    assert [read_record(each)["steps"] for each in sorted(tmp_path.glob("snapshots/*"))] == [1, 2, 3, 4]
    best, last = read_record(tmp_path / "best"), read_record(tmp_path / "model")
    assert (best["steps"], best["validation"]["score"], last["validation"]["score"]) == (2, 0.2, 0.4)
    assert last["start_from"] == "someone/painter"
    assert Painter.from_pretrained(tmp_path / "best").enlarger.correction.weight.any()
    assert Trainer(tmp_path, OPTIONS, data, start).progress.scores == trainer.progress.scores


def test_with_other_classes_every_layer_trains_and_those_that_fit_are_kept(start, data, tmp_path):
    samples = [replace(sample, labels=sample.labels % 2) for sample in data.fitted]
    brushes = Brush("even", 0, "#ff0000"), Brush("odd", 1, "#0000ff")
    generator = Trainer(tmp_path, OPTIONS, TrainingSet(samples, (), brushes), start).recipe.train_step.parts[
        "generator"
    ]
    assert all(weight.requires_grad for weight in generator.parameters())
    assert torch.equal(generator.to_pixels.weight, start.generator.to_pixels.weight)


def test_only_classes_of_ones_own_are_held_to_the_real_pixels_and_not_where_those_are_left_out(data, tmp_path):
    def losses(pairs, painted):
        recipe = Trainer(tmp_path, PRESETS["smoke"], pairs).recipe
        objective, batch = recipe.train_step.objective, recipe.batches(0)[0]
        batch.kept[:, :8] = False
        played = objective.play(lambda *_: painted(real_pixels(batch), batch.kept[:, None]), batch)
        return objective.generator_losses(objective.critic, played, torch.tensor(1))

    own = replace(data, brushes=[replace(brush, name=f"class {brush.id}") for brush in BRUSHES])
    assert "generator/pixels" not in losses(data, lambda real, kept: real)
    assert losses(own, lambda real, kept: real * kept)["generator/pixels"] == 0
    assert losses(own, lambda real, kept: real.roll(4, 3))["generator/pixels"] > 0.1


def test_only_a_new_painter_of_ones_own_classes_traces_the_labels_edges(data, tmp_path):
    def sharpest_edge(pairs):
        Trainer(tmp_path, PRESETS["smoke"], pairs).recipe.painter().save_pretrained(tmp_path / "new")
        indices, palette = torch.zeros(1, 16, 16, dtype=torch.uint8), torch.zeros(1, len(BRUSHES), 2, 3)
        indices[..., 7:], palette[:, 1] = 1, 1
        with torch.no_grad():
            painted = Painter.from_pretrained(tmp_path / "new", "cpu").generator(indices, palette)
        return painted.mean((0, 1, 2)).diff().max(0)

    own = replace(data, brushes=[replace(brush, name=f"class {brush.id}") for brush in BRUSHES])
    height, column = sharpest_edge(own)
    assert column == 2 * 7 - 1
    assert height > 0.8 > 0.2 > sharpest_edge(data).values


def test_the_validation_score_prefers_displaced_grain_to_blur(start, data, tmp_path, monkeypatch):
    gan_loss = Trainer(tmp_path, OPTIONS, data, start).recipe.gan_loss
    rng = np.random.default_rng(0)
    real, other = (Image.fromarray(rng.integers(0, 256, (72, 96, 3), np.uint8)) for _ in range(2))
    sample = replace(data.held_out[0], painting=np.array(real))

    def score(picture):
        monkeypatch.setattr(start, "render", lambda *_, seed: picture)
        return validation.texture_distance(start, [sample], gan_loss)

    assert score(real) == 0 < score(other) < score(real.filter(ImageFilter.BLUR)) / 3


def test_a_card_never_gets_a_path_as_its_start_model(tmp_path):
    assert [*map(public_name, ["bundled", "a/b@v1", str(tmp_path)])] == ["bundled", "a/b@v1", "a local model"]
