"""Other people's layouts and classes."""

import datasets
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from benchmarks.training.streets import draw_street
from botross.core.brushes import BRUSH_IDS, BRUSHES, LEFT_OUT, draw_labels, is_landscape
from botross.core.errors import BotRossError
from botross.sketches.reading import read_sketch
from botross.train.data.classes import LabelClass, brushes_for, read_classes
from botross.train.data.pairs import load_pairs
from botross.train.data.samples import Sample
from botross.train.data.training_set import TrainingSet, hold_out

# In the order of their codes, which is how found classes are numbered. Black and white are classes like any other.
COLOURS = np.uint8([(0, 0, 0), (0, 0, 142), (70, 130, 180), (128, 64, 128), (250, 170, 30), (255, 255, 255)])
# pix2pix's facades use a rainbow, in which a blend of two classes is often the colour of a third.
RAINBOW = [(0, 0, 2), (0, 0, 3), (0, 1, 3), (0, 2, 3), (0, 3, 3), (1, 3, 2)]
FACADE_COLOURS = 85 * np.uint8(RAINBOW + [colour[::-1] for colour in RAINBOW])
SPLITS = {"train": range(3), "val": range(3, 5)}


def classes(index):
    return np.roll(np.arange(6, dtype=np.uint8), index).reshape(2, 3).repeat(27, 0).repeat(22, 1)


def photo(index):
    return Image.fromarray(np.random.default_rng(index).integers(60, 200, (54, 66, 3), np.uint8))


def label(index, mode):
    if mode == "RGB":
        return Image.fromarray(COLOURS[classes(index)])
    image = Image.fromarray(classes(index).astype(np.uint16) if mode == "I;16" else classes(index))
    if mode == "P":
        image.putpalette(COLOURS.tobytes())
    return image


def spade(folder, mode="L", endings=("", "")):
    for split, indices in SPLITS.items():
        for part in ("img", "label"):
            (folder / f"{split}_{part}").mkdir()
        for index in indices:
            photo(index).save(folder / f"{split}_img/{index}{endings[0]}.jpg")
            label(index, mode).save(folder / f"{split}_label/{index}{endings[1]}.png")
    return folder


def assert_read_rightly(pairs, share=1):
    assert len(pairs.brushes) == 6 and not is_landscape(pairs.brushes)
    for split, indices in zip(("train", "validation"), SPLITS.values(), strict=True):
        for row, index in zip(pairs[split], indices, strict=True):
            assert (np.array(row["label"]) == classes(index)).mean() >= share
            assert np.abs(np.array(row["painting"].convert("L"), int) - photo(index).convert("L")).mean() < 12


@pytest.mark.parametrize("mode", ["L", "I;16", "P", "RGB"])
def test_spades_folders_are_read_whatever_the_kind_of_label_map(tmp_path, mode):
    assert_read_rightly(load_pairs(spade(tmp_path, mode, ("_leftImg8bit", "_gtFine_labelIds"))))


@pytest.mark.parametrize("order", [1, -1])
def test_side_by_side_jpegs_are_read_in_either_direction(tmp_path, order):
    for split, indices in SPLITS.items():
        (tmp_path / split).mkdir()
        for index in indices:
            joined = np.hstack([label(index, "RGB"), photo(index)][::order])
            Image.fromarray(joined).save(tmp_path / split / f"{index}.jpg", quality=85)
    assert_read_rightly(load_pairs(tmp_path), share=0.95)


@pytest.mark.parametrize("quality", [75, 95])
def test_every_class_is_found_in_jpegs_with_small_regions(tmp_path, quality):
    (tmp_path / "train").mkdir()
    streets = [draw_street(seed) for seed in range(8)]
    for seed, street in enumerate(streets):
        joined = np.hstack([street.painting, FACADE_COLOURS[street.labels]])
        Image.fromarray(joined).save(tmp_path / f"train/{seed}.jpg", quality=quality)
    pairs = load_pairs(tmp_path)
    assert len(pairs.brushes) == len(FACADE_COLOURS)
    read = np.array([draw_labels(np.array(label), pairs.brushes) for label in pairs["train"]["label"]], int)
    assert (abs(read - FACADE_COLOURS[[street.labels for street in streets]]).max(3) < 12).mean() > 0.98


def test_photographs_without_labels_are_not_taken_for_pairs(tmp_path):
    (tmp_path / "train").mkdir()
    with pytest.raises(BotRossError, match="has no pairs"):
        load_pairs(tmp_path)
    for seed in range(3):
        corners = np.random.default_rng(seed).integers(0, 256, (3, 6, 3), np.uint8)
        Image.fromarray(corners).resize((512, 256)).save(tmp_path / f"train/{seed}.jpg")
    with pytest.raises(BotRossError, match="look like photographs"):
        load_pairs(tmp_path)


def test_subfolders_are_read_unless_they_are_hidden(tmp_path):
    for path in [*spade(tmp_path).glob("*/*")]:
        for folder in (path.parent / "bonn", path.parent / ".thumbnails"):
            folder.mkdir(exist_ok=True)
            path.copy_into(folder)
        path.unlink()
    assert_read_rightly(load_pairs(tmp_path))


@pytest.mark.parametrize(
    "columns", [("annotation", "image"), ("imageA", "imageB"), ("semantic_mask", "image", "instance_mask")]
)
def test_a_hub_data_set_needs_only_two_columns_of_images(tmp_path, columns):
    features = datasets.Features(dict.fromkeys(sorted(columns), datasets.Image()))
    for split, indices in zip(("train", "validation"), SPLITS.values(), strict=True):
        rows = [dict(zip(columns, (label(index, "L"), photo(index), label(9, "L")), strict=False)) for index in indices]
        datasets.Dataset.from_list(rows, features).to_parquet(tmp_path / f"data/{split}-00000-of-00001.parquet")
    assert_read_rightly(load_pairs(tmp_path))


def test_a_table_names_merges_and_ignores_classes(tmp_path):
    table = "Name;ID;Color\nignore;0;\nwall;1;orange\nwall;2;\ndoor;3;\nroof;4;#FFF\n"
    (spade(tmp_path) / "classes.csv").write_text(table, encoding="utf-8-sig")
    with pytest.raises(BotRossError, match=r"0\.png: has ids that are no class's: \[5\]"):
        load_pairs(tmp_path)
    (tmp_path / "classes.csv").write_text(table + "roof;5;\n")
    pairs = load_pairs(tmp_path)
    assert [(brush.name, brush.id) for brush in pairs.brushes] == [("wall", 1), ("door", 3), ("roof", 4)]
    assert np.array_equal(pairs["train"][0]["label"], np.uint8([LEFT_OUT, 1, 1, 3, 4, 4])[classes(0)])


def test_a_start_model_refuses_foreign_colours_until_a_table_maps_them_onto_its_brushes(tmp_path):
    spade(tmp_path, "RGB")
    with pytest.raises(BotRossError, match=r"(?s)#00008e, #4682b4, #804080.*classes\.csv"):
        load_pairs(tmp_path, BRUSHES)
    names = ["rock", "sea", "sky", "path", "sky", "snow"]
    rows = "".join(f"{name},#{bytes(colour).hex()}\n" for name, colour in zip(names, COLOURS, strict=True))
    (tmp_path / "mine.csv").write_text("name,colour\n" + rows)
    pairs = load_pairs(tmp_path, BRUSHES, tmp_path / "mine.csv")
    assert pairs.brushes == BRUSHES
    assert np.array_equal(pairs["train"][0]["label"], np.uint8([BRUSH_IDS[name] for name in names])[classes(0)])


def test_the_report_shows_the_found_classes_and_their_table_reads_the_same_labels(tmp_path):
    data = TrainingSet.open(spade(tmp_path, "RGB"), side=60)
    lines = data.report(tmp_path / "run").splitlines()
    assert lines[2].split() == ["class", "1", "1", "#00008e", "16.7%", "3"]
    assert "3 pairs to train on and 2 for validation." in lines
    assert Image.open(tmp_path / "run/data.jpg").width > 1000
    assert_read_rightly(load_pairs(tmp_path, classes=tmp_path / "run/classes.csv"))
    assert_read_rightly(load_pairs(tmp_path, data.brushes))  # as polishing and scoring open them


@pytest.mark.parametrize(("row", "cause"), [("a,,", "needs an id"), ("a,1,", "twice"), ("a,2,blau", "a colour like")])
def test_a_faulty_table_is_refused_by_its_line(tmp_path, row, cause):
    (tmp_path / "classes.csv").write_text(f"name,id,colour\nb,1,\n{row}\n")
    with pytest.raises(BotRossError, match=f"line 3.*{cause}"):
        read_classes(tmp_path / "classes.csv")


@given(st.lists(st.integers(0, 400), min_size=1, max_size=40, unique=True))
def test_any_ids_get_brushes_whose_sketches_read_back(ids):
    brushes = brushes_for([LabelClass(str(id), id) for id in ids])
    labels = np.uint8([[brush.id for brush in brushes]])
    assert len(set(labels[0])) == len(ids)
    assert np.array_equal(read_sketch(draw_labels(labels, brushes), brushes), labels)


@given(st.integers(1, 90), st.integers(0, 100))
def test_a_set_of_ten_or_more_always_has_pairs_for_validation(count, first):
    fitted, held_out = hold_out([Sample(f"{first + index}.png", None, None, None) for index in range(count)])
    assert fitted and len({sample.name for sample in (*fitted, *held_out)}) == len(fitted) + len(held_out) == count
    assert count < 10 or 2 <= len(held_out) <= count / 3
