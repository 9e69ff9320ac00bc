import json

import numpy as np
import pytest
from PIL import Image
from safetensors.torch import load_file

from botross.core import segmenter
from botross.core.brushes import BRUSH_IDS, BRUSHES, LEFT_OUT, draw_labels
from botross.data import fetch
from botross.painting.painter import Painter
from botross.painting.samples import sample_sketch
from botross.train.data import pairs
from botross.train.evaluate import metrics


@pytest.mark.parametrize("flag", [["--push_to_hub"], ["--start-from", "bundled"]])
def test_a_baseline_refuses_what_only_a_painter_can_do_before_it_trains(script, pairs_folder, tmp_path, flag):
    with pytest.raises(SystemExit, match="baseline"):
        script("train_painter", "--method", "pix2pix", "--data", pairs_folder, "--output", tmp_path / "run", *flag)
    assert not (tmp_path / "run").exists()


def test_a_painter_of_its_own_classes_is_checked_trained_polished_and_used(
    script, botross, narrow_networks, pairs_folder, tmp_path
):
    """The ids are the landscape brushes', but under these names they must mean nothing more."""
    names = {brush.id: f"part {number}" for number, brush in enumerate(BRUSHES)}
    (tmp_path / "parts.csv").write_text("id,name\n" + "".join(f"{id},{name}\n" for id, name in names.items()))
    run, data = tmp_path / "run", ["--data", pairs_folder, "--classes", tmp_path / "parts.csv"]
    assert "part 0" in script("train_painter", "--preset", "smoke", "--output", run, *data, "--check")
    assert [path.name for path in run.iterdir()] == ["data.jpg"]
    script("train_painter", "--preset", "smoke", "--output", run, *data, "--steps", 2)
    script("polish_painter", run, "--output", tmp_path / "polished", *data, "--steps", 1)
    painter = Painter.from_pretrained(tmp_path / "polished/model")
    assert {brush.id: brush.name for brush in painter.brushes} == names and painter.moods == ("auto",)
    assert [path.name for path in (run / "previews").iterdir()] == ["pairs-0000002.jpg"]
    labels = sample_sketch(painter)
    draw_labels(labels, painter.brushes).save(tmp_path / "sketch.png")
    botross("paint", tmp_path / "sketch.png", "-o", tmp_path / "out.png", "--model", run / "model")
    assert np.array_equal(Image.open(tmp_path / "out.png"), Painter.from_pretrained(run / "model").paint(labels))


def test_evaluate_scores_the_real_paintings_and_a_model(script, pairs_folder, tmp_path, monkeypatch):
    monkeypatch.setattr(metrics, "_SIZE", (96, 64))
    monkeypatch.setattr(metrics, "_GRID", (6, 4))
    for part in ("paintings", "labels"):
        for index, name in enumerate(["painting13", "painting22"]):  # of the test split
            (pairs_folder / part / f"view{index}.png").rename(pairs_folder / part / f"{name}.png")
    script("train_painter", "--preset", "smoke", "--steps", 1, "--data", pairs_folder, "--output", tmp_path / "run")
    printed = script(
        "evaluate", tmp_path / "run", "--data", pairs_folder, "--split", "test", "--output", tmp_path, "--record"
    )
    real, untrained = map(json.loads, printed.splitlines())
    assert (real["pictures"], untrained["model"]) == (2, str(tmp_path / "run"))
    assert (
        json.loads((tmp_path / "run/model/training.json").read_text())["scores"]["model"].items() <= untrained.items()
    )
    assert real["realism"] < untrained["realism"] and real["nearest"] > untrained["nearest"]
    assert Image.open(tmp_path / "1-nearest.jpg").width > Image.open(tmp_path / "1-nearest.jpg").height


def test_the_segmenter_is_fitted_and_then_labels_the_fetched_paintings(script, tmp_path, monkeypatch, request):
    sky, grass = BRUSH_IDS["sky"], BRUSH_IDS["grass"]
    labels = np.repeat(np.uint8([sky, grass]), 36 * 96).reshape(72, 96)
    numbers = (13, 901, 902, 903)  # the first is of the test split, and the last has no public labels
    for part, picture, count in (("paintings", draw_labels(labels), 4), ("labels", Image.fromarray(labels), 3)):
        (tmp_path / part).mkdir()
        for number in numbers[:count]:
            picture.save(tmp_path / part / f"painting{number}.png")
    rows = "".join(f"{number},A,1,{number}\n" for number in numbers)
    (tmp_path / "bob_ross_paintings.csv").write_text("painting_index,painting_title,season,episode\n" + rows)
    monkeypatch.setattr(fetch, "fetch_data", lambda: tmp_path)
    monkeypatch.setattr(pairs, "data_folder", lambda: tmp_path)
    monkeypatch.setattr(pairs, "is_fetched", lambda: True)
    monkeypatch.setattr(segmenter, "HEAD_FILE", tmp_path / "head.safetensors")
    monkeypatch.setattr(segmenter, "_PATCHES", 48)
    segmenter.Segmenter.from_pretrained.cache_clear()
    request.addfinalizer(segmenter.Segmenter.from_pretrained.cache_clear)

    assert json.loads(script("train_segmenter", "--overlays", tmp_path / "overlays"))["pixel_accuracy"] > 0.9
    assert load_file(tmp_path / "head.safetensors") and (tmp_path / "overlays/000.jpg").exists()
    fetched = pairs.load_pairs()
    assert [row["label_source"] for row in fetched["test"]] == ["public"]
    read = np.array(fetched["train"][2]["label"])
    assert (read[0] == LEFT_OUT).all() and (read == labels)[3:-3, 3:-3].mean() > 0.9
