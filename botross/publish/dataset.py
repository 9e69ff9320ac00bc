"""Publishing the pairs of paintings and label maps as a data set."""

import io
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

import datasets
import numpy as np

from botross.core.brushes import LEFT_OUT, draw_labels, is_landscape
from botross.core.hub import dataset_folder
from botross.data.catalogue import Episode, read_catalogue
from botross.data.fetch import data_folder
from botross.publish.cards import render_card
from botross.publish.upload import Files
from botross.train.data.classes import TABLE, classes_of, write_classes
from botross.train.data.pairs import FEATURES, load_pairs

COLUMNS = datasets.Features(
    {
        **FEATURES,
        "sketch": datasets.Image(),
        "title": datasets.Value("string"),
        "season": datasets.Value("int32"),
        "episode": datasets.Value("int32"),
        "tags": datasets.List(datasets.Value("string")),
        "split": datasets.Value("string"),
    }
)


def dataset_files(repo_id: str, source: str | Path | None = None) -> Files:
    """The repository for the pairs that `load_pairs(source)` gives: one Parquet file for each split, and a card."""
    pairs = load_pairs(source)
    catalogue = read_catalogue(data_folder() if source is None else dataset_folder(source))
    files, counts = {}, {}
    for split, rows in pairs.items():
        # Without decoding, the pictures are uploaded byte for byte.
        stored = rows.cast_column("painting", datasets.Image(decode=False))
        stored = stored.cast_column("label", datasets.Image(decode=False))
        described = [
            _about(row["name"], catalogue.get(row["name"]))
            | row
            | {"sketch": draw_labels(np.asarray(label), pairs.brushes), "split": split}
            for row, label in zip(stored, rows["label"], strict=True)
        ]
        file = io.BytesIO()
        datasets.Dataset.from_list(described, COLUMNS).to_parquet(file)
        files[f"data/{split}-00000-of-00001.parquet"] = file.getvalue()
        counts[split] = Counter(rows["label_source"])
    if not is_landscape(pairs.brushes):
        with tempfile.TemporaryDirectory() as scratch:
            write_classes(Path(scratch, TABLE), classes_of(pairs.brushes))
            files[TABLE] = Path(scratch, TABLE).read_bytes()
    own = all(count.keys() == {"own"} for count in counts.values())
    card = render_card("dataset", repo=repo_id, counts=counts, own=own, brushes=pairs.brushes, left_out=LEFT_OUT)
    return {**files, "README.md": card}


def _about(name: str, episode: Episode | None) -> dict[str, Any]:
    if episode is None:
        return {"title": Path(name).stem, "season": None, "episode": None, "tags": []}
    return {"title": episode.title, "season": episode.season, "episode": episode.episode, "tags": sorted(episode.tags)}
