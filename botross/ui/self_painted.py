"""What Bot Ross paints for itself: the gallery that Explore and Collage start with, and the pad's opening picture.

The bundled painter's come with the package. After changing that painter, run `python -m botross.ui.self_painted`.
"""

import hashlib
import json
import threading
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from PIL import Image

from botross.core.files import cache_folder, written_whole
from botross.core.hub import model_folder
from botross.data.catalogue import Episode
from botross.data.collection import Collection, Progress
from botross.data.examples import examples_folder
from botross.ui.shared.studio import Studio
from botross.ui.shared.theme import ASSETS

if TYPE_CHECKING:
    from botross.painting.painter import Painter

LABEL = "Painted by Bot Ross"
SIZE = 64
TAGGED_SHARE = 0.02
"""A painting is tagged with each brush that covers this much of it."""
GALLERY = ASSETS / "shared" / "gallery"
RECORDS = "tags.json"
OPENING_SCENE = "river-valley"
OPENING_PICTURE = ASSETS / "paint" / "opening.webp"

_painting = threading.Lock()


def self_painted(studio: Studio, progress: Progress | None = None) -> Collection:
    """The gallery. For a painter other than the bundled one, whatever the cache lacks is painted first."""
    folder = cache_folder() / "gallery" / _weights_key(studio.model) if studio.model else GALLERY
    files = _files(folder)
    with _painting:
        records = _sound_records(folder)
        missing = [seed for seed, file in enumerate(files) if file.name not in records]
        for done, seed in enumerate(missing, 1):
            _paint(studio.painter, seed, files[seed], records)
            if progress:
                progress("Painting a gallery, this once", done, len(missing))
    episodes = {
        file.name: Episode(f"Bot Ross no. {number}", 0, 0, "", (), frozenset(records[file.name]["tags"]))
        for number, file in enumerate(files, 1)
    }
    return replace(Collection.from_pictures(files, LABEL), folder=folder, read_episodes=episodes.copy)


def paint_bundled(painter: "Painter") -> None:
    _save(painter.paint(examples_folder() / "sketches" / f"{OPENING_SCENE}.png", scale=1), OPENING_PICTURE)
    records: dict[str, Any] = {}
    for seed, file in enumerate(_files(GALLERY)):
        _paint(painter, seed, file, records)


def _files(folder: Path) -> list[Path]:
    return [folder / f"bot-ross-{seed + 1:02}.webp" for seed in range(SIZE)]


@cache
def _weights_key(model: str) -> str:
    folder, digest = model_folder(model), hashlib.sha256()
    for file in sorted([*folder.rglob("*.safetensors"), *folder.rglob("*.json")]):
        digest.update(file.read_bytes())
    return digest.hexdigest()[:16]


def _paint(painter: "Painter", seed: int, file: Path, records: dict[str, Any]) -> None:
    from botross.sketches.compose import compose_sketch

    labels = compose_sketch(seed)
    _save(painter.paint(labels, seed=seed, scale=1), file)
    tags = [brush.name.upper() for brush in painter.brushes if np.mean(labels == brush.id) >= TAGGED_SHARE]
    records[file.name] = {"tags": tags, "bytes": file.stat().st_size}
    with written_whole(file.with_name(RECORDS)) as scratch:
        scratch.write_text(json.dumps(records))


def _save(picture: Image.Image, file: Path) -> None:
    with written_whole(file) as scratch:
        picture.save(scratch, quality=88)


def _sound_records(folder: Path) -> dict[str, Any]:
    """By file name, less those of paintings that are missing or cut short."""
    try:
        records = json.loads((folder / RECORDS).read_text())
    except (OSError, ValueError):
        return {}
    sizes = {file.name: file.stat().st_size for file in folder.glob("*.webp")}
    return {name: record for name, record in records.items() if record["bytes"] == sizes.get(name)}


if __name__ == "__main__":
    paint_bundled(Studio([]).painter)
