from types import SimpleNamespace

import numpy as np
import pytest

from botross import Painter
from botross.core.brushes import BRUSHES, draw_labels
from botross.core.images import load_image
from botross.ui import self_painted


def test_the_bundled_gallery_needs_no_painter():
    gallery = self_painted.self_painted(SimpleNamespace(model=None))
    assert len(gallery) == len(gallery.read_episodes()) == self_painted.SIZE


def test_the_bundled_pictures_are_the_bundled_painters(tmp_path, monkeypatch):
    bundled = self_painted.OPENING_PICTURE, self_painted.GALLERY / "bot-ross-01.webp"
    for name, value in {"SIZE": 1, "GALLERY": tmp_path, "OPENING_PICTURE": tmp_path / "opening.webp"}.items():
        monkeypatch.setattr(self_painted, name, value)
    self_painted.paint_bundled(Painter.from_pretrained())
    for file in bundled:
        difference = np.abs(np.array(load_image(file), float) - np.array(load_image(tmp_path / file.name))).mean()
        assert difference < 3, "run `python -m botross.ui.self_painted`"


@pytest.mark.parametrize(("damaged", "again"), [("bot-ross-02.webp", [1]), (self_painted.RECORDS, [0, 1, 2])])
def test_another_painters_gallery_is_painted_once_and_heals(tmp_path, monkeypatch, damaged, again):
    monkeypatch.setattr(self_painted, "SIZE", 3)
    monkeypatch.setenv("BOTROSS_CACHE", str(tmp_path))
    seeds = []
    painter = SimpleNamespace(
        brushes=BRUSHES, paint=lambda labels, seed, **_: seeds.append(seed) or draw_labels(labels)
    )
    for name in "ab":
        (tmp_path / name).mkdir()
        (tmp_path / name / "model.safetensors").write_text(name)
    first, second = (SimpleNamespace(model=str(tmp_path / name), painter=painter) for name in "ab")

    gallery = self_painted.self_painted(first)
    assert any("SKY" in episode.tags for episode in gallery.read_episodes().values())
    (gallery.folder / damaged).write_bytes(b"cut")
    self_painted.self_painted(first)
    self_painted.self_painted(second)
    assert seeds == [0, 1, 2, *again, 0, 1, 2]
