import json
import shutil

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from botross import BotRossError, Painter
from botross.core.brushes import BRUSH_IDS, BRUSHES, draw_labels
from botross.painting.enlarger import Enlarger
from botross.painting.generator import Generator
from botross.painting.painter import BUNDLED
from botross.sketches.compose import LabelCanvas, compose_sketch


@pytest.fixture(scope="module")
def painter():
    return Painter.from_pretrained(device="cpu")


@pytest.fixture(scope="module")
def tiny():
    torch.manual_seed(0)
    brushes = [(brush.name, brush.id, brush.colour) for brush in BRUSHES]
    return Painter(Generator(brushes, (8, 8, 16, 16, 16), side=84), Enlarger(8, 2), "cpu")


def meadow():
    easel = LabelCanvas((448, 336))
    easel.below("grass", [(0, 0.6), (1, 0.6)])
    return easel


def pixels(picture):
    return np.array(picture, float)


def test_the_bundled_weights_are_at_most_20_megabytes():
    assert sum(path.stat().st_size for path in BUNDLED.parent.rglob("*.safetensors")) <= 20_000_000


def test_a_seed_fixes_the_picture_whatever_form_the_sketch_takes(painter):
    labels = compose_sketch(1)
    picture = painter.paint(labels, seed=3, scale=1)
    assert picture.size == (448, 336)
    assert picture == painter.paint(draw_labels(labels), seed=3, scale=1)
    assert np.abs(pixels(picture) - pixels(painter.paint(labels, seed=4, scale=1))).mean() > 3


def test_a_stroke_changes_its_surroundings_and_leaves_the_rest(painter):
    easel = meadow()
    palette = painter.choose_palette(easel.labels, mood="summer")
    before = pixels(painter.render(easel.labels, palette))
    easel.triangle("pine", 0.12, 0.8, 0.5, 0.1)
    change = np.abs(pixels(painter.render(easel.labels, palette)) - before)
    assert change[130:260, 40:70].mean() > 25
    assert change[:, 260:].mean() < 0.5


@given(st.integers(1, 900), st.integers(1, 900))
def test_any_shape_is_painted_in_that_shape(tiny, width, height):
    picture = tiny.paint(np.full((height, width), BRUSH_IDS["lake"], np.uint8), scale=1)
    assert picture.width * height == pytest.approx(picture.height * width, rel=0.011, abs=max(width, height))
    assert picture.width * picture.height == pytest.approx(84**2, rel=0.25)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"mood": "gloomy"}, "no mood called 'gloomy'.*winter"),
        ({"colours": {"moon": "red"}}, "no brush called 'moon'"),
        ({"colours": {"sky": "bluish"}}, "'bluish' is not a colour"),
        ({"scale": 3}, "one of 1, 2"),
        ({"sketch": np.array([[3, 9, 300]])}, r"\[9, 300\]"),
        ({"sketch": np.zeros((4, 4, 3), np.uint8)}, "2-D"),
    ],
)
def test_bad_arguments_name_their_cause(tiny, options, cause):
    with pytest.raises(BotRossError, match=cause):
        tiny.paint(**{"sketch": compose_sketch(0), **options})


def test_a_saved_model_keeps_its_own_brushes_and_a_broken_one_is_refused(tmp_path):
    Painter(Generator([("sky", 3, "#87ceeb"), ("dune", 47, "#ffaa00")], (8,) * 5, 32), Enlarger(8, 2)).save_pretrained(
        tmp_path
    )
    loaded = Painter.from_pretrained(tmp_path)
    assert [brush.name for brush in loaded.brushes] == ["sky", "dune"]
    assert loaded.paint(Image.new("RGB", (40, 40), "#ffaa00"), mood="winter").size == (64, 64)

    config = tmp_path / "generator" / "config.json"
    shutil.rmtree(tmp_path / "enlarger")
    with pytest.raises(BotRossError, match="not a whole Bot Ross model"):
        Painter.from_pretrained(tmp_path)
    config.write_text(json.dumps(json.loads(config.read_text()) | {"format": 99}))
    with pytest.raises(BotRossError, match="newer Bot Ross"):
        Painter.from_pretrained(tmp_path)


def test_the_doubled_picture_is_the_same_picture_with_more_fine_detail_than_lanczos_gives(painter):
    small = painter.paint(compose_sketch(1), scale=1)
    ours, lanczos = painter.enlarge(small), small.resize((896, 672), Image.Resampling.LANCZOS)

    def finest_octave(picture):
        soft = picture.resize(small.size, Image.Resampling.LANCZOS).resize(picture.size, Image.Resampling.LANCZOS)
        return np.abs(pixels(picture) - pixels(soft)).mean()

    assert finest_octave(ours) > 2 * finest_octave(lanczos)
    assert np.abs(pixels(ours.resize(small.size, Image.Resampling.LANCZOS)) - pixels(small)).mean() < 1.5


@given(st.integers(0, 10**9))
def test_a_composed_sketch_is_repeatable_with_sky_above_and_none_below(seed):
    labels = compose_sketch(seed)
    assert np.array_equal(labels, compose_sketch(seed))
    assert len(np.unique(labels)) >= 3
    assert (labels[:60] == BRUSH_IDS["sky"]).any() and not (labels[280:] == BRUSH_IDS["sky"]).any()
