import inspect
import json
import re
import shutil
import subprocess
import sys

import numpy as np
import pytest
import torch
from huggingface_hub import ModelCard
from PIL import Image
from safetensors.torch import load_file

from botross.core.brushes import BRUSHES, draw_labels
from botross.core.errors import BotRossError
from botross.painting.enlarger import Enlarger
from botross.painting.generator import Generator
from botross.painting.painter import Painter
from botross.painting.sketches.compose import compose_sketch
from botross.publish.bundle import bundle
from botross.publish.model import push_model
from botross.publish.pipeline import BotRossPipeline
from botross.publish.upload import open_repo

# Whatever of ours, or of our dependencies, `pip install diffusers torch` does not bring.
ABSENT = "botross accelerate cv2 datasets gradio pillow_heif platformdirs scipy sklearn timm torchvision transformers"
WITH_DIFFUSERS_ALONE = f"""
import sys
sys.modules.update(dict.fromkeys("{ABSENT}".split()))
from diffusers import DiffusionPipeline
from PIL import Image, ImageFilter

pipeline = DiffusionPipeline.from_pretrained("tester/painter", trust_remote_code=True)
sketch = Image.open("sketch.png")
pipeline(sketch).images[0].save("plain.png")
pipeline(["ids.png"], seed=3, mood="night", scale=1).images[0].save("night.png")

soft = sketch.filter(ImageFilter.GaussianBlur(2))
try:
    pipeline(soft)
except ImportError as error:
    print(error)
del sys.modules["cv2"], sys.modules["scipy"]
pipeline(soft).images[0].save("soft.png")
soft.save("soft-sketch.png")
"""


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    """The folder of a tiny untrained model."""
    folder = tmp_path_factory.mktemp("model")
    torch.manual_seed(0)
    brushes = [(brush.name, brush.id, brush.colour) for brush in BRUSHES]
    Painter(Generator(brushes, widths=[8] * 5, side=64), Enlarger(4, 1), "cpu").save_pretrained(folder)
    (folder / "training.json").write_text(json.dumps({"steps": 1200, "note": "a|b", "scores": {"scene": 21.53219}}))
    (folder / "optimizer.bin").write_bytes(b"not for the Hub")
    return folder


def test_diffusers_alone_paints_the_same_picture_as_we_do(hub, botross, saved, tmp_path):
    botross("push", "model", "tester/painter", "--model", saved)
    labels = compose_sketch(1)
    draw_labels(labels).save(tmp_path / "sketch.png")
    Image.fromarray(labels).save(tmp_path / "ids.png")
    run = subprocess.run([sys.executable, "-c", WITH_DIFFUSERS_ALONE], cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    assert "pip install opencv-python-headless" in run.stdout

    painter = Painter.from_pretrained(saved, device="cpu")
    for name, ours in {
        "plain.png": painter.paint(tmp_path / "sketch.png"),
        "night.png": painter.paint(labels, seed=3, mood="night", scale=1),
        "soft.png": painter.paint(tmp_path / "soft-sketch.png"),
    }.items():
        with Image.open(tmp_path / name) as theirs:
            assert np.array_equal(theirs, ours), name


def test_the_exported_code_is_our_own_source():
    code = bundle(BotRossPipeline)
    assert all(inspect.getsource(part) in code for part in (BotRossPipeline, Painter, Generator, Enlarger))
    assert not re.search(r"^\s*(from|import) botross", code, re.MULTILINE)


def test_a_pushed_model_has_its_card_and_loads_without_running_its_code(hub, botross, saved):
    botross("push", "model", "tester/painter", "--model", saved, "--private")
    remote = hub.repos["model", "tester/painter"]
    assert remote.private
    assert "optimizer.bin" not in remote.files
    assert remote.files["samples.jpg"].startswith(b"\xff\xd8")
    card = ModelCard(remote.files["README.md"].decode())
    assert card.data.library_name == "diffusers"
    for line in ("| scene | 21.53 |", "| steps | 1200 |", r"| note | a\|b |", "| sky | `#87ceeb` | 3 |"):
        assert line in card.text.splitlines()

    remote.commit({name: b"raise SystemExit" if name.endswith(".py") else file for name, file in remote.files.items()})
    labels = compose_sketch(0)
    assert Painter.from_pretrained("tester/painter").paint(labels) == Painter.from_pretrained(saved).paint(labels)


def test_pickled_weights_are_never_read(saved, tmp_path):
    folder = shutil.copytree(saved, tmp_path / "model")
    weights = folder / "generator/diffusion_pytorch_model.safetensors"
    torch.save(load_file(weights), weights.with_suffix(".bin"))
    weights.unlink()
    with pytest.raises(BotRossError, match="not a whole Bot Ross model"):
        Painter.from_pretrained(folder)


def test_a_dry_run_or_a_broken_model_makes_no_request(hub, botross, saved, tmp_path):
    assert "model_index.json" in botross("push", "model", "tester/painter", "--dry-run")
    with pytest.raises(SystemExit, match="not a whole Bot Ross model"):
        botross("push", "model", "tester/painter", "--model", tmp_path)
    assert hub.requests == []


def test_a_failed_push_after_training_gives_the_command_that_repeats_it(hub, botross, saved):
    repo = open_repo("painter")
    hub.faults = {"commit": 503}
    with pytest.raises(BotRossError, match="is down") as failure:
        push_model(repo, saved)
    hub.faults = {}
    botross(*str(failure.value).partition("run: botross")[2].split())
    assert "model_index.json" in hub.repos["model", "tester/painter"].files
