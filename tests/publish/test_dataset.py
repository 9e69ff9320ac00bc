import shutil

import datasets
import numpy as np
import pytest
from huggingface_hub import DatasetCard

from botross import BotRossError, make_collage
from botross.core.brushes import draw_labels
from botross.core.images import decode_image
from botross.publish import dataset
from botross.publish.upload import open_repo
from botross.train.data.pairs import Pairs, load_pairs


def test_pairs_go_up_private_and_come_back_exactly(hub, botross, pairs):
    (pairs / "bob_ross_paintings.csv").write_text("painting_index,painting_title,season,episode\n13,A Lake,2,5\n")
    (pairs / "elements-by-episode.csv").write_text("EPISODE,TITLE,LAKE,SNOW\nS02E05,A LAKE,1,0\n")
    assert "(private)" in botross("push", "dataset", "tester/pairs", "--data", pairs)
    assert hub.repos["dataset", "tester/pairs"].private

    for loaded in (datasets.load_dataset("tester/pairs"), load_pairs("tester/pairs")):
        assert {split: len(rows) for split, rows in loaded.items()} == {"train": 4, "test": 1}
        for split, rows in loaded.items():
            for row in rows:
                labels = np.asarray(decode_image(pairs / "labels" / row["name"]))
                assert np.array_equal(row["label"], labels)
                assert np.array_equal(row["sketch"], draw_labels(labels))
                assert np.array_equal(row["painting"], decode_image(pairs / "paintings" / row["name"]))
                assert (row["split"], row["label_source"]) == (split, "own")
        row = loaded["test"][0]
        assert (row["title"], row["season"], row["episode"], row["tags"]) == ("A Lake", 2, 5, ["LAKE"])


def test_own_classes_go_up_with_their_table_and_come_back(hub, botross, pairs):
    ids = np.unique([decode_image(path) for path in pairs.glob("labels/*")])
    (pairs / "classes.csv").write_text("name,id\n" + "".join(f"part {id},{id}\n" for id in ids))
    botross("push", "dataset", "tester/parts", "--data", pairs)
    ours, theirs = load_pairs(pairs), load_pairs("tester/parts")
    assert theirs.brushes == ours.brushes and theirs.brushes[0].name == f"part {ids[0]}"
    assert np.array_equal(theirs["test"][0]["label"], ours["test"][0]["label"])
    assert f"| part {ids[0]} |" in hub.repos["dataset", "tester/parts"].files["README.md"].decode()


def test_only_public_makes_or_writes_to_a_public_repository(hub, botross, pairs):
    botross("push", "dataset", "tester/pairs", "--data", pairs, "--dry-run")
    assert hub.requests == []
    open_repo("tester/open", "dataset")
    with pytest.raises(SystemExit, match="is public"):
        botross("push", "dataset", "tester/open", "--data", pairs)
    assert hub.repos["dataset", "tester/open"].files == {}
    assert "(public)" in botross("push", "dataset", "tester/new", "--data", pairs, "--public")


@pytest.mark.parametrize(("source", "told"), [("own", "The uploader supplied"), ("model-labelled", "under copyright")])
def test_the_card_gives_the_origins_of_what_is_in_it(monkeypatch, pairs, source, told):
    rows = Pairs(load_pairs(pairs).map(lambda row: {"label_source": source}))
    monkeypatch.setattr(dataset, "load_pairs", lambda _: rows)
    card = DatasetCard(dataset.dataset_files("tester/pairs")["README.md"].decode())
    assert told in card.text
    assert f"| train | {source} | 4 |" in card.text


def test_a_pushed_data_set_is_a_collection_also_with_the_hub_down(hub, botross, pairs, tmp_path):
    shutil.move(pairs / "paintings/painting13.png", pairs / "paintings/painting18.png")  # out of the test split,
    shutil.move(pairs / "labels/painting13.png", pairs / "labels/painting18.png")  # so that the order is the folder's
    botross("push", "dataset", "tester/pairs", "--data", pairs)
    botross("cluster", "hf:tester/pairs", "-o", tmp_path / "themes", "--k", "1")
    hub.faults = {"": 503}
    theme = ["--assignments", tmp_path / "themes/assignments.csv", "--theme", "1"]
    botross("collage", "hf:tester/pairs", "-o", tmp_path / "c.png", "--size", "64x48", *theme)
    expected = make_collage(pairs / "paintings", size=(64, 48))
    assert np.array_equal(decode_image(tmp_path / "c.png"), expected.image)


def test_a_data_set_without_parquet_files_says_so(hub):
    open_repo("tester/loose", "dataset").upload({"a.png": b"picture"})
    with pytest.raises(BotRossError, match=r"^tester/loose: has no \*\.parquet files"):
        make_collage("hf:tester/loose")
