"""Paintings and their label maps as a checked `datasets` data set with the fixed test split."""

import io
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import datasets
import numpy as np
from PIL import Image

from botross.core.brushes import BRUSHES, LEFT_OUT, Brush, Labels, brush_indices
from botross.core.errors import BotRossError
from botross.core.hub import dataset_folder
from botross.core.images import SUFFIXES, decode_image, load_image, to_rgb
from botross.data.fetch import data_folder, is_fetched
from botross.data.split import TEST_SPLIT
from botross.painting.sketches.reading import read_sketch

MAX_SIDE = 1024  # larger pairs are shrunk
FEATURES = datasets.Features(
    {
        "name": datasets.Value("string"),
        "painting": datasets.Image(),
        "label": datasets.Image(),
        "label_source": datasets.Value("string"),
    }
)

Row = dict[str, Any]


def load_pairs(source: str | Path | None = None, brushes: Sequence[Brush] = BRUSHES) -> datasets.DatasetDict:
    """The fetched paintings (None), a folder with `paintings/` and `labels/` of matching names, or a Hub data set."""
    if source is None:
        return _split(_fetched_rows())
    folder = dataset_folder(source)
    if not any(folder.glob("data/train-*.parquet")):
        return _split(_folder_rows(folder, brushes))
    shards = {split: sorted(map(str, folder.glob(f"data/{split}-*.parquet"))) for split in ("train", "test")}
    return datasets.DatasetDict(
        {split: datasets.Dataset.from_parquet(paths) for split, paths in shards.items() if paths}
    )


def _split(rows: Sequence[Row]) -> datasets.DatasetDict:
    parts: dict[str, list[Row]] = defaultdict(list)
    for row in rows:
        parts["test" if f"{Path(row['name']).stem}.png" in TEST_SPLIT else "train"].append(row)
    if "train" not in parts:
        raise BotRossError("There are no pairs outside the test split to train on")
    return datasets.DatasetDict({split: datasets.Dataset.from_list(part, FEATURES) for split, part in parts.items()})


def _fetched_rows() -> list[Row]:
    """The test split keeps its public labels, as the yardstick. Pictures that are left out whole are dropped."""
    from botross.train.labelling.labeller import Paintings, label_paintings

    if not is_fetched():
        raise BotRossError("The paintings are not here yet: run `botross data fetch`, or give a folder of pairs")
    paintings = Paintings(data_folder())
    labelled = label_paintings(paintings)
    rows = []
    for name in paintings.names:
        label = paintings.folder / "labels" / name if name in TEST_SPLIT else labelled / name
        if np.array(decode_image(label)).min() < LEFT_OUT:
            origin = "public" if name in TEST_SPLIT else "model-labelled"
            rows.append(_row(name, (paintings.folder / "paintings" / name).read_bytes(), label.read_bytes(), origin))
    return rows


def _folder_rows(folder: Path, brushes: Sequence[Brush]) -> list[Row]:
    problems: list[str] = []
    paintings, labels = (_by_stem(folder / part, problems) for part in ("paintings", "labels"))
    problems += [f"{paintings[stem]}: has no label map" for stem in paintings if stem not in labels]
    problems += [f"{labels[stem]}: has no painting" for stem in labels if stem not in paintings]
    rows = []
    for stem in sorted(paintings.keys() & labels.keys()):
        try:
            rows.append(_checked_row(paintings[stem], labels[stem], brushes))
        except BotRossError as error:
            problems.append(str(error))
    if problems:
        raise BotRossError("\n  ".join([f"{folder}: cannot be trained on:", *problems]))
    return rows


def _by_stem(folder: Path, problems: list[str]) -> dict[str, Path]:
    found: dict[str, Path] = {}
    for path in sorted(folder.glob("[!.]*")):
        if path.suffix.lower() in SUFFIXES and found.setdefault(path.stem, path) != path:
            problems.append(f"{path}: shares its name with {found[path.stem].name}")
    if not found:
        problems.append(f"{folder}: is missing or has no pictures")
    return found


def _checked_row(painting_path: Path, label_path: Path, brushes: Sequence[Brush]) -> Row:
    painting, label = load_image(painting_path), decode_image(label_path)
    problems = []
    # `botross blobify` makes a smaller map of a large picture.
    if label.size not in (painting.size, _shrunk(painting).size):
        sizes = [f"{image.width} x {image.height}" for image in (label, painting)]
        problems.append(f"{label_path}: is {sizes[0]}, but its painting is {sizes[1]}")
    try:
        ids = _label_ids(label, str(label_path), brushes)
    except BotRossError as error:
        problems.append(str(error))
    if problems:
        raise BotRossError("\n  ".join(problems))
    painting = _shrunk(painting)
    resized = Image.fromarray(ids).resize(painting.size, Image.Resampling.NEAREST)
    return _row(painting_path.name, _png(painting), _png(resized), "own")


def _label_ids(label: Image.Image, name: str, brushes: Sequence[Brush]) -> Labels:
    """A grey map must be exact, unlike a sketch to paint, and what it leaves out stays left out."""
    if label.mode != "L":
        ids = read_sketch(label, brushes, name=name)
        _refuse_foreign_colours(label, ids, name, brushes)
        return ids
    ids = np.array(label)
    try:
        brush_indices(ids[None, ids != LEFT_OUT], brushes)
    except BotRossError as error:
        raise BotRossError(f"{name}: {'is left out whole' if ids.min() == LEFT_OUT else error}") from None
    return ids


def _refuse_foreign_colours(label: Image.Image, ids: Labels, name: str, brushes: Sequence[Brush]) -> None:
    """A sketch to paint may be in any colours, but in training the nearest brush would silently merge classes."""
    if any(np.array_equal(ids, np.asarray(each)) for each in (label, label.convert("L"))):  # it holds ids, not colours
        return
    known = np.array([(255, 255, 255), *(brush.rgb for brush in brushes)])
    colours, counts = np.unique(np.asarray(to_rgb(label)).reshape(-1, 3), axis=0, return_counts=True)
    foreign = (np.linalg.norm(colours[:, None] - known, axis=2).min(1) > 18) & (counts > 0.002 * ids.size)
    if foreign.any():
        codes = ", ".join(f"#{bytes(colour).hex()}" for colour in colours[foreign])
        raise BotRossError(f"{name}: has colours that are no brush's: {codes}")


def _shrunk(picture: Image.Image) -> Image.Image:
    return load_image(picture, max_side=MAX_SIDE)


def _png(image: Image.Image) -> bytes:
    encoded = io.BytesIO()
    image.save(encoded, "PNG", compress_level=1)
    return encoded.getvalue()


def _row(name: str, painting: bytes, label: bytes, origin: str) -> Row:
    return {"name": name, "painting": {"bytes": painting}, "label": {"bytes": label}, "label_source": origin}
