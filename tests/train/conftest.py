import runpy
import sys
from pathlib import Path

import numpy as np
import pytest
import timm
from PIL import Image

from botross.core.backbones import CONVNEXT, DINO
from botross.core.brushes import draw_labels
from botross.sketches.compose import compose_sketch
from botross.train.polish import matching


@pytest.fixture
def pairs_folder(tmp_path):
    """Six pairs whose paintings are their own sketches with grain."""
    folder = tmp_path / "pairs"
    for part in ("paintings", "labels"):
        (folder / part).mkdir(parents=True)
    for index in range(6):
        labels = compose_sketch(index, (96, 72))
        grain = np.random.default_rng(index).normal(0, 6, (72, 96, 3))
        painting = (np.array(draw_labels(labels)) + grain).clip(0, 255).astype(np.uint8)
        Image.fromarray(painting).save(folder / "paintings" / f"view{index}.png")
        Image.fromarray(labels).save(folder / "labels" / f"view{index}.png")
    return folder


@pytest.fixture
def narrow_networks(monkeypatch):
    """Polishing uses narrow, untrained networks with the architecture of the real ones."""
    narrow = {DINO: {"embed_dim": 12, "num_heads": 1}, CONVNEXT: {"dims": (8,) * 4, "depths": (1,) * 4}}

    def backbone(repo):
        return timm.create_model(repo.removeprefix("timm/"), **narrow[repo]).eval().requires_grad_(False)

    monkeypatch.setattr(matching, "timm_backbone", backbone)


@pytest.fixture
def script(monkeypatch, capsys):
    """Runs a script of `training/` in this process, and returns what it printed."""

    def run(name, *arguments):
        path = Path(__file__).parents[2] / "training" / f"{name}.py"
        monkeypatch.setattr(sys, "argv", list(map(str, [path, *arguments])))
        with pytest.raises(SystemExit) as stop:
            runpy.run_path(str(path), run_name="__main__")
        if stop.value.code:
            raise stop.value
        return capsys.readouterr().out

    return run
