"""Finding pairs in the layouts that people keep them in: ours, SPADE's, pix2pix's, and Parquet tables."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
from PIL import Image
from pyarrow.parquet import read_table

from botross.core.errors import BotRossError
from botross.core.images import SUFFIXES, ImageSource, decode_image, to_rgb
from botross.data.split import TEST_SPLIT

_SPLITS = {"train": "train", "val": "validation", "valid": "validation", "validation": "validation", "test": "test"}
_LABEL_COLUMN = re.compile("label|annot|mask|seg|conditioning", re.IGNORECASE)
_LAYOUTS = "paintings/ and labels/, train_img/ and train_label/, side-by-side pictures in train/, or Parquet files"


@dataclass(frozen=True)
class StoredImage:
    """A picture or a label map that is not decoded yet. `half` is 0 or 1 for one side of a side-by-side picture."""

    place: str  # for messages
    source: ImageSource
    half: int | None = None

    def decode(self) -> Image.Image:
        image = decode_image(self.source, name=self.place)
        if self.half is None:
            return image
        width = image.width // 2
        return image.crop((self.half * width, 0, (self.half + 1) * width, image.height))


@dataclass(frozen=True)
class StoredPair:
    name: str
    split: str  # train, validation or test
    picture: StoredImage
    label: StoredImage


def find_pairs(folder: Path, problems: list[str]) -> list[StoredPair]:
    """The pairs in `folder`. What keeps a file from being in a pair is added to `problems`."""
    if (folder / "paintings").is_dir() or (folder / "labels").is_dir():
        return [*_matched(folder / "paintings", folder / "labels", split_by_name, problems)]
    if (folder / "train_img").is_dir() or (folder / "train_label").is_dir():
        # pix2pixHD keeps test labels that have no pictures.
        given = [name for name in _SPLITS if name == "train" or (folder / f"{name}_img").is_dir()]
        parts = [(folder / f"{name}_img", folder / f"{name}_label", partial(_fixed, name)) for name in given]
        return [pair for part in parts for pair in _matched(*part, problems)]
    if tables := sorted(folder.rglob("*.parquet")):
        rows = [row for table in tables for row in _table_rows(table, folder)]
    elif _pictures(folder / "train"):
        files = [(name, path) for name in _SPLITS for path in _pictures(folder / name)]
        rows = [StoredPair(path.name, _SPLITS[name], *_halves(str(path), path)) for name, path in files]
    else:
        raise BotRossError(f"{folder}: has no pairs. They may be kept as {_LAYOUTS}")
    return _with_flat_labels(rows)


def split_by_name(name: str) -> str:
    return "test" if f"{Path(name).stem}.png" in TEST_SPLIT else "train"


def _fixed(split: str, _: str) -> str:
    return _SPLITS[split]


def _pictures(folder: Path) -> list[Path]:
    """Subfolders count, as they do for pix2pix and SPADE. Hidden files and folders do not."""
    paths = (path for path in sorted(folder.rglob("*")) if path.suffix.lower() in SUFFIXES)
    return [path for path in paths if not any(part.startswith(".") for part in path.relative_to(folder).parts)]


def _matched(pictures: Path, labels: Path, split: Callable[[str], str], problems: list[str]) -> Iterator[StoredPair]:
    left, right = _by_stem(pictures, problems), _by_stem(labels, problems)
    if not left.keys() & right.keys():  # as in Cityscapes: x_leftImg8bit.png and x_gtFine_labelIds.png
        left, right = _without_shared_ending(left), _without_shared_ending(right)
    problems += [f"{left[stem]}: has no label map" for stem in left if stem not in right]
    problems += [f"{right[stem]}: has no painting" for stem in right if stem not in left]
    for stem in sorted(left.keys() & right.keys()):
        images = (StoredImage(str(path), path) for path in (left[stem], right[stem]))
        yield StoredPair(left[stem].name, split(left[stem].name), *images)


def _by_stem(folder: Path, problems: list[str]) -> dict[str, Path]:
    found: dict[str, Path] = {}
    for path in _pictures(folder):
        if found.setdefault(path.stem, path) != path:
            problems.append(f"{path}: shares its name with {found[path.stem].relative_to(folder)}")
    if not found:
        problems.append(f"{folder}: is missing or has no pictures")
    return found


def _without_shared_ending(files: dict[str, Path]) -> dict[str, Path]:
    first = next(iter(files), "")
    endings = (first[start.start() :] for start in re.finditer(r"[-_.][a-zA-Z]", first))
    shared = next((ending for ending in endings if all(stem.endswith(ending) for stem in files)), "")
    return {stem.removesuffix(shared): path for stem, path in files.items()}


def _halves(place: str, source: ImageSource) -> list[StoredImage]:
    return [StoredImage(f"{place}, {side} half", source, half) for half, side in enumerate(("left", "right"))]


def _table_rows(path: Path, folder: Path) -> Iterator[StoredPair]:
    """A table as `datasets` stores it, with two columns of images, or one of side-by-side pictures."""
    words = re.split(r"[^a-z]+", path.relative_to(folder).as_posix().lower())
    split = next((_SPLITS[word] for word in reversed(words) if word in _SPLITS), "train")
    try:
        table = read_table(path)
    except (pa.ArrowException, OSError) as error:
        raise BotRossError(f"{path}: is not a readable Parquet file ({error})") from error
    images = [column.name for column in table.schema if pa.types.is_struct(column.type) and _has_bytes(column.type)]
    if not images:
        raise BotRossError(f"{path}: has no column of pictures among {', '.join(table.column_names)}")
    labels = sorted(filter(_LABEL_COLUMN.search, images), key=lambda name: "instance" in name.lower())
    columns = ([name for name in images if name not in labels][:1] + labels + images[1:])[: min(len(images), 2)]
    names = table["name"].to_pylist() if "name" in table.column_names else [None] * len(table)
    for index, row in enumerate(table.select(columns).to_pylist()):
        name = str(names[index] or f"{path.stem}-{index}")
        # Never a cell's `path`, which could name any file on this machine.
        cells = [(f"{path.name}, row {index}, {column}", (row[column] or {}).get("bytes") or b"") for column in columns]
        yield StoredPair(name, split, *([StoredImage(*cell) for cell in cells] if cells[1:] else _halves(*cells[0])))


def _has_bytes(struct: pa.StructType) -> bool:
    return bool(struct.get_field_index("bytes") >= 0)


def _with_flat_labels(pairs: Sequence[StoredPair]) -> list[StoredPair]:
    """`pairs`, all turned round if that makes the labels the flatter side. pix2pix's sets come in both directions."""
    votes = [np.sign(_flatness(pair.label) - _flatness(pair.picture)) for pair in pairs[:9]]
    return [pair if sum(votes) >= 0 else StoredPair(pair.name, pair.split, pair.label, pair.picture) for pair in pairs]


def _flatness(image: StoredImage) -> float:
    """The share of pixels that hardly differ from the next one."""
    try:
        pixels = np.asarray(to_rgb(image.decode()), int)
    except BotRossError:  # it is named later, with the other problems
        return 0
    return float((np.abs(np.diff(pixels, axis=1)).max(2) <= 1).mean())
