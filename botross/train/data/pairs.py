"""Pictures and their label maps as a checked `datasets` data set."""

import io
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import datasets
import numpy as np
from PIL import Image
from pyarrow.parquet import read_schema
from tqdm.auto import tqdm

from botross.core.brushes import BRUSHES, LEFT_OUT, Brush, Labels, brush_indices, is_landscape
from botross.core.errors import BotRossError
from botross.core.hub import dataset_folder
from botross.core.images import decode_image, shrink, to_rgb
from botross.data.fetch import data_folder, is_fetched
from botross.data.split import TEST_SPLIT
from botross.sketches.reading import read_sketch
from botross.train.data.classes import (
    IGNORE,
    TABLE,
    LabelClass,
    brushes_for,
    classes_of,
    find_classes,
    match_colours,
    read_classes,
    read_label,
)
from botross.train.data.sources import StoredPair, find_pairs, split_by_name

MAX_SIDE = 1024  # larger pairs are shrunk
FEATURES = datasets.Features(
    {
        "name": datasets.Value("string"),
        "painting": datasets.Image(),
        "label": datasets.Image(),
        "label_source": datasets.Value("string"),
    }
)
_NAMED_PROBLEMS = 40

Row = dict[str, Any]
LabelReader = Callable[[Image.Image, str], Labels]


class Pairs(datasets.DatasetDict):
    """The split "train", and "validation" and "test" if the data has them. Labels are grey maps of `brushes`' ids."""

    brushes: Sequence[Brush] = BRUSHES
    found_classes: Sequence[LabelClass] = ()  # if they were found in the label maps, for want of a table


def load_pairs(
    source: str | Path | None = None, brushes: Sequence[Brush] | None = None, classes: Path | None = None
) -> Pairs:
    """The fetched paintings (None), or a folder or Hub data set in a layout that `find_pairs` knows.

    `brushes` are those of a model that the pairs are meant for. `classes` is a table of the label maps' classes, by
    default the data's own `classes.csv`. With neither, classes that are not our brushes are found in the maps.
    """
    if source is None:
        if classes or not is_landscape(brushes or BRUSHES):
            raise BotRossError("Other classes than the landscape brushes need their own pairs; give --data")
        return _as_pairs(_fetched_rows(), brushes or BRUSHES)
    folder = dataset_folder(source)
    table = classes or (folder / TABLE if (folder / TABLE).exists() else None)
    if not table and (published := _published(folder)):
        published.brushes = brushes or BRUSHES
        return published

    problems: list[str] = []
    stored = find_pairs(folder, problems)
    listed = read_classes(table) if table else _foreign_classes(stored, brushes)
    names = {each.name for each in listed} - {IGNORE}
    if not (brushes and names <= {brush.name for brush in brushes}):
        brushes = brushes_for(listed) if listed else BRUSHES

    def read(label: Image.Image, place: str) -> Labels:
        return read_label(label, listed, brushes, place) if listed else _in_brushes(label, place, brushes)

    rows = []
    for pair in tqdm(stored, "Reading pairs", leave=False, disable=None):
        try:
            rows.append((pair.split, _checked_row(pair, read)))
        except BotRossError as error:
            problems += str(error).splitlines()
    if problems:
        raise BotRossError(_report(folder, problems))
    pairs = _as_pairs(rows, brushes)
    pairs.found_classes = () if table else listed
    return pairs


def _as_pairs(rows: Sequence[tuple[str, Row]], brushes: Sequence[Brush]) -> Pairs:
    parts: dict[str, list[Row]] = defaultdict(list)
    for split, row in rows:
        parts[split].append(row)
    if "train" not in parts:
        raise BotRossError("There are no pairs outside the validation and test splits to train on")
    pairs = Pairs({split: datasets.Dataset.from_list(part, FEATURES) for split, part in parts.items()})
    pairs.brushes = brushes
    return pairs


def _published(folder: Path) -> Pairs | None:
    """What `botross push dataset` wrote, which was checked then."""
    splits = {split: sorted(folder.glob(f"data/{split}-*.parquet")) for split in ("train", "validation", "test")}
    with suppress(OSError, ValueError):  # `find_pairs` names a damaged file
        if splits["train"] and FEATURES.keys() <= set(read_schema(splits["train"][0]).names):
            read = datasets.Dataset.from_parquet
            return Pairs({split: read([*map(str, paths)]) for split, paths in splits.items() if paths})
    return None


def _fetched_rows() -> list[tuple[str, Row]]:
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
            painting = (paintings.folder / "paintings" / name).read_bytes()
            rows.append((split_by_name(name), _row(name, painting, label.read_bytes(), origin)))
    return rows


def _foreign_classes(stored: Sequence[StoredPair], brushes: Sequence[Brush] | None) -> list[LabelClass]:
    """The classes in the label maps, unless at least half are known brushes. Then the rest are mistakes to be named."""

    def labels() -> Iterator[Image.Image]:
        for pair in stored:
            with suppress(BotRossError):  # it is named later, with the other problems
                yield shrink(pair.label.decode(), MAX_SIDE, Image.Resampling.NEAREST)

    found, known = find_classes(labels()), classes_of(brushes or BRUSHES)
    if not is_landscape(brushes or BRUSHES) and found and brushes_for(found) == brushes:
        return found  # the model learnt these very classes
    values = {"#ffffff", *(each.id for each in known), *(each.colour for each in known)} - {None}
    is_ours = 2 * sum(bool({each.id, each.colour} & values) for each in found) >= len(found)
    return [] if brushes or is_ours or _reads_as_brushes(next(labels())) else found


def _reads_as_brushes(label: Image.Image) -> bool:
    """A JPEG in our colours, or our ids in a labelling tool's palette, match no brush exactly but are still ours."""
    try:
        return len(np.unique(_in_brushes(label, "", BRUSHES))) > 1
    except BotRossError:
        return False


def _in_brushes(label: Image.Image, place: str, brushes: Sequence[Brush]) -> Labels:
    """A grey map must be exact, unlike a sketch to paint, and what it leaves out stays left out."""
    if label.mode == "L":
        ids = np.array(label)
        try:
            brush_indices(np.where(ids == LEFT_OUT, brushes[0].id, ids), brushes)
        except BotRossError as error:
            raise BotRossError(f"{place}: {error}") from None
        return ids
    label = shrink(label, MAX_SIDE, Image.Resampling.NEAREST)
    ids = read_sketch(label, brushes, name=place)
    # A sketch to paint may be in any colours, but in training the nearest brush would silently merge classes.
    if not any(np.array_equal(ids, np.asarray(each)) for each in (label, label.convert("L"))):
        match_colours(to_rgb(label), [0xFFFFFF, *(int.from_bytes(brush.rgb) for brush in brushes)], place)
    return ids


def _checked_row(pair: StoredPair, read: LabelReader) -> Row:
    painting, label, place = to_rgb(pair.picture.decode()), pair.label.decode(), pair.label.place
    problems = []
    if abs(label.width * painting.height / (label.height * painting.width) - 1) > 0.01:
        sizes = [f"{image.width} x {image.height}" for image in (label, painting)]
        problems.append(f"{place}: is {sizes[0]}, but its painting is {sizes[1]}")
    try:
        if (ids := read(label, place)).min() == LEFT_OUT:
            problems.append(f"{place}: is left out whole")
    except BotRossError as error:
        problems.append(str(error))
    if problems:
        raise BotRossError("\n".join(problems))
    painting = shrink(painting, MAX_SIDE)
    return _row(pair.name, _png(painting), _png(Image.fromarray(ids).resize(painting.size, Image.Resampling.NEAREST)))


def _report(folder: Path, problems: Sequence[str]) -> str:
    lines = [f"{folder}: cannot be trained on:", *problems[:_NAMED_PROBLEMS]]
    if len(problems) > _NAMED_PROBLEMS:
        lines.append(f"and {len(problems) - _NAMED_PROBLEMS} more problems.")
    if any(" no class's" in problem or " no brush's" in problem or "unknown ids" in problem for problem in problems):
        lines.append(f"To add, rename or ignore classes, list them in {TABLE}, with the columns name, id and colour.")
    return "\n  ".join(lines)


def _png(image: Image.Image) -> bytes:
    encoded = io.BytesIO()
    image.save(encoded, "PNG", compress_level=1)
    return encoded.getvalue()


def _row(name: str, painting: bytes, label: bytes, origin: str = "own") -> Row:
    return {"name": name, "painting": {"bytes": painting}, "label": {"bytes": label}, "label_source": origin}
