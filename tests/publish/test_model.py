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

from botross.core.errors import BotRossError
from botross.painting.enlarger import Enlarger
from botross.painting.generator import Generator
from botross.painting.painter import Painter
from botross.painting.samples import sample_sketch
from botross.painting.storage import FORMAT
from botross.publish.model import model_files, push_model
from botross.publish.upload import open_repo
from botross.sketches.compose import compose_sketch

# Whatever of ours, or of our dependencies, `pip install diffusers torch` does not bring.
ABSENT = "botross accelerate av numba cv2 datasets gradio pillow_heif platformdirs scipy sklearn timm torchvision"
WITH_DIFFUSERS_ALONE = f"""
import sys
sys.modules.update(dict.fromkeys("{ABSENT}".split()))
exec(sys.argv[1])
from pathlib import Path
from PIL import ImageFilter

pipeline.save_pretrained("again")
pipeline = DiffusionPipeline.from_pretrained("again", trust_remote_code=True)
pipeline.save_pretrained("again")
Image.new("RGB", (8, 8), "teal").save("mood.bmp")
pipeline(["ids.png"], seed=3, mood=Path("mood.bmp"), scale=1).images[0].save("teal.png")

soft = sketch.filter(ImageFilter.GaussianBlur(1))
soft.save("soft-sketch.png")
try:
    pipeline(soft)
except ImportError as error:
    print(error)
del sys.modules["cv2"], sys.modules["scipy"]
pipeline(soft).images[0].save("soft.png")
"""


def test_the_cards_snippet_and_a_saved_copy_paint_our_picture_with_diffusers_alone(hub, botross, saved, tmp_path):
    botross("push", "model", "tester/painter", "--model", saved)
    files = hub.repos["model", "tester/painter"].files
    snippet = re.search(r"```python\n(.*?)```", files["README.md"].decode(), re.DOTALL)[1]
    labels = compose_sketch(1)
    Image.fromarray(labels).save(tmp_path / "ids.png")
    command = [sys.executable, "-c", WITH_DIFFUSERS_ALONE, snippet]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    assert "pip install opencv-python-headless" in run.stdout
    assert "will be ignored" not in run.stderr

    assert json.loads((tmp_path / "again/generator/config.json").read_text())["format"] == FORMAT
    for painter in (Painter.from_pretrained(model, device="cpu") for model in (saved, tmp_path / "again")):
        for name, ours in {
            "painting.png": painter.paint(files["sketch.png"]),
            "teal.png": painter.paint(tmp_path / "ids.png", seed=3, mood=tmp_path / "mood.bmp", scale=1),
            "soft.png": painter.paint(tmp_path / "soft-sketch.png"),
        }.items():
            with Image.open(tmp_path / name) as theirs:
                assert np.array_equal(theirs, ours), name


def test_an_export_is_what_a_push_uploads_and_replaces_only_an_export(hub, botross, saved, tmp_path):
    options = ("--model", saved, "--licence", "cc-by-4.0")
    botross("export", tmp_path / "out", "--model", saved)
    botross("export", tmp_path / "out", *options, "--repo", "tester/painter")
    assert hub.requests == []
    botross("push", "model", "tester/painter", *options)
    written = {file.relative_to(tmp_path / "out").as_posix(): file.read_bytes() for file in tmp_path.glob("out/**/*.*")}
    assert written == hub.repos["model", "tester/painter"].files
    assert ModelCard(written["README.md"].decode()).data.license == "cc-by-4.0"

    (tmp_path / "pipeline.py").write_text("mine")
    for folder, kind, cause in (
        (tmp_path, "diffusers", r"pipeline\.py: exists"),
        (tmp_path / "out", "onnx", r"README\.md: exists"),
        (saved, "diffusers", "is also the model"),
    ):
        with pytest.raises(SystemExit, match=cause):
            botross("export", folder, "--model", saved, "--format", kind)
    assert (tmp_path / "pipeline.py").read_text() == "mine"
    assert not (tmp_path / "README.md").exists()


def test_a_model_with_classes_of_its_own_gets_samples_in_those(tmp_path):
    brushes = [("road", 0, "#808080"), ("car", 3, "#ff0000")]
    painter = Painter(Generator(brushes, [8] * 5, 64), Enlarger(4, 1), "cpu")
    assert set(np.unique(sample_sketch(painter))) == {0, 3}


def test_a_pushed_model_has_its_card_and_loads_without_running_its_code(hub, botross, saved):
    botross("push", "model", "tester/painter", "--model", saved, "--private")
    remote = hub.repos["model", "tester/painter"]
    assert remote.private
    assert "optimizer.bin" not in remote.files
    assert remote.files["samples.jpg"].startswith(b"\xff\xd8")
    card = ModelCard(remote.files["README.md"].decode())
    assert card.data.library_name == "diffusers"
    assert (card.data.base_model, card.data.license) == ("someone/painter", "unknown")
    for line in ("| realism | 21.53 | 1 | A kernel", "| steps | 1200 |", r"| note | a\|b |", "| sky | `#87ceeb` | 3 |"):
        assert f"\n{line}" in card.text
    assert "10000000" not in card.text
    assert "| other |" not in card.text

    remote.commit({name: b"raise SystemExit" if name.endswith(".py") else file for name, file in remote.files.items()})
    labels = compose_sketch(0)
    assert Painter.from_pretrained("tester/painter").paint(labels) == Painter.from_pretrained(saved).paint(labels)


def test_the_card_of_a_distilled_model_says_what_it_copied_and_keeps_each_stages_steps_apart(saved, tmp_path):
    folder = shutil.copytree(saved, tmp_path / "model")
    record = {"steps": 900, "distillation": {"target": "retouched pictures", "steps": 70}, "polish": {"steps": 5}}
    (folder / "training.json").write_text(json.dumps(record))
    card = ModelCard(model_files(None, folder)["README.md"].decode())
    story, distillation, polish = card.text.partition("## Training")[2].split("<details>")
    assert "learnt to copy retouched pictures" in story and "fine-tuned" not in story
    assert "| steps | 900 |" in story and "| steps | 70 |" in distillation and "| steps | 5 |" in polish
    assert card.data.base_model is None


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
