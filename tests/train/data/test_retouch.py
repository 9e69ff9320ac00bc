"""What is done to the fetched paintings alone: retouching, added suns and dyes, doodles and curated palettes."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from botross.core.brushes import BRUSH_IDS, BRUSHES, brush_indices
from botross.painting.colours.layouts import layout_of
from botross.painting.colours.palettes import LUMA
from botross.painting.conditioning import whole_canvas
from botross.painting.painter import Painter
from botross.train.data import curation, pairs
from botross.train.data.augment import dyed, with_sun
from botross.train.data.doodles import random_doodle
from botross.train.data.retouch import WHITE, burnt_out, retouched
from botross.train.data.samples import Sample
from botross.train.gan.fidelity import colour_error, stray_error
from botross.train.loop import Trainer
from botross.train.options import PRESETS
from botross.train.outputs import read_record

SKY, PINE, GRASS, SUN = (BRUSH_IDS[name] for name in ("sky", "pine", "grass", "sun"))
NAMES = [brush.name for brush in BRUSHES]


def meadow():
    labels = np.repeat(np.uint8([SKY, GRASS]), [60, 36])[:, None].repeat(128, 1)
    return np.where((labels == SKY)[..., None], np.uint8([120, 170, 230]), np.uint8([80, 130, 40])), labels


def test_retouching_tightens_a_tree_removes_a_stick_and_softens_white():
    painting, labels = meadow()
    painting[10:60, 24:40], labels[10:60, 19:45] = 20, PINE  # labelled five pixels too wide on each side
    painting[15:45, 90:92] = 30
    painting[75:90, 60:80] = 255
    sample = retouched(Sample("a", painting, labels, np.ones_like(labels, bool)))
    assert (sample.labels[20:50, 26:38] == PINE).all() and (sample.labels[20:50, 19:22] == SKY).all()
    assert sample.painting[20:40, 90:92].min() > 100
    assert sample.painting.max() == round(255 * WHITE)
    assert burnt_out(sample).sum() == 15 * 20


@settings(max_examples=10)
@given(st.integers(0, 10**6))
def test_an_added_sun_is_bright_and_only_in_the_sky(seed):
    painting, labels = meadow()
    lit, relabelled = with_sun(painting, labels, np.random.default_rng(seed))
    sun = relabelled == SUN
    assert sun.any() and (labels[sun] == SKY).all() and (relabelled[~sun] == labels[~sun]).all()
    assert (lit[sun] @ LUMA).mean() > (painting[sun] @ LUMA).mean()


def test_a_dye_colours_its_region_and_nothing_else():
    painting, labels = meadow()
    result = dyed(painting, labels == GRASS, np.float32([0.8, 0.1, 0.1]))
    assert np.abs(result[70:].mean((0, 1)) - [204, 25, 25]).max() < 15
    assert np.array_equal(result[:50], painting[:50])


@given(st.integers(0, 10**6))
def test_a_doodle_is_a_label_map_that_depends_only_on_its_seed(seed):
    first, again = (random_doodle(np.random.default_rng(seed), (64, 48)) for _ in range(2))
    assert np.array_equal(first, again) and brush_indices(first, BRUSHES).shape == (48, 64)


def test_the_fidelity_losses_notice_a_wrong_colour_and_a_stick_in_the_sky():
    indices, palette = torch.zeros(1, 24, 32, dtype=torch.uint8), torch.full((1, len(NAMES), 2, 3), 0.7)
    drawn, clear, kept = (
        (indices, palette, whole_canvas(indices)),
        torch.full((1, 3, 48, 64), 0.7),
        torch.ones(1, 48, 64),
    )
    stick = clear.index_fill(3, torch.tensor([30]), 0.2)
    assert stray_error(clear, *drawn, NAMES) == 0 < stray_error(stick, *drawn, NAMES)
    assert colour_error(clear, *drawn, kept, NAMES) < 1e-5 and colour_error(clear - 0.2, *drawn, kept, NAMES) > 0.15


def test_doodles_get_varied_palettes_short_of_white_and_only_inviting_paintings_keep_theirs(monkeypatch):
    monkeypatch.setattr(curation, "DOODLES", 12)
    sky = NAMES.index("sky")
    layouts = np.stack([layout_of(brush_indices(meadow()[1], BRUSHES), len(BRUSHES))] * 3)
    paintings = np.full((3, len(BRUSHES), 2, 3), 0.45, np.float32)
    paintings[1] = 0.7  # pale
    paintings[2, sky] = (0.7, 0.6, 0.3)  # yellow
    palettes, _ = curation.curated_bank(BRUSHES, paintings, layouts)
    is_a_paintings = np.ptp(palettes[:, NAMES.index("lake")], axis=(1, 2)) < 1e-4
    assert is_a_paintings.sum() == 1 and palettes[is_a_paintings][0, sky] == pytest.approx(0.45, abs=1e-3)
    skies = palettes[~is_a_paintings, sky]
    assert len(skies) >= 6 and skies.std(0).mean() > 0.03 and skies.max() < 0.97


def test_only_the_fetched_paintings_are_retouched_and_get_curated_palettes(pairs_folder, tmp_path, monkeypatch):
    monkeypatch.setattr(curation, "DOODLES", 20)
    options, own = replace(PRESETS["smoke"], steps=3, batch=8), pairs.load_pairs(pairs_folder)
    theirs = Trainer(tmp_path / "theirs", options, pairs_folder).recipe.painter().generator
    assert (theirs.highlights, len(theirs.palette_bank)) == (1, 6)

    monkeypatch.setattr(pairs, "load_pairs", lambda *_: own)
    Trainer(tmp_path / "ours", options).train()
    ours = Painter.from_pretrained(tmp_path / "ours/model").generator
    assert ours.highlights == curation.HIGHLIGHTS and len(ours.palette_bank) > 20
    assert read_record(tmp_path / "ours/model")["options"]["retouch"]
