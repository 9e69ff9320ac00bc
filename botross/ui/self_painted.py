"""The gallery that Bot Ross paints for itself, so that Explore and Collage have pictures before any are fetched."""

import hashlib
import json
import threading
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np

import botross.painting
from botross.core.files import cache_folder, written_whole
from botross.core.hub import model_folder
from botross.core.images import save_image
from botross.data.catalogue import Episode
from botross.data.collection import Collection
from botross.themes.features import Progress
from botross.ui.studio import Studio

LABEL = "Painted by Bot Ross"
SIZE = 64
TAGGED_SHARE = 0.02
"""A painting is tagged with each brush that covers this much of it."""

_painting = threading.Lock()


def self_painted(studio: Studio, progress: Progress | None = None) -> Collection:
    """Paints whatever the cache lacks for this painter's weights. With all there, the painter is not loaded."""
    folder = cache_folder() / "gallery" / _weights_key(studio.model)
    files = [folder / f"bot-ross-{seed + 1:02}.jpg" for seed in range(SIZE)]
    with _painting:
        missing = [(seed, file) for seed, file in enumerate(files) if not _episode(file)]
        for done, (seed, file) in enumerate(missing, 1):
            _paint(studio, seed, file)
            if progress:
                progress("Painting a gallery, this once", done, len(missing))
    return replace(Collection.from_pictures(files, LABEL), folder=folder, read_episodes=partial(_episodes, files))


@cache
def _weights_key(model: str | None) -> str:
    folder = model_folder(model) if model else Path(botross.painting.__file__).with_name("weights")
    digest = hashlib.sha256()
    for file in sorted([*folder.rglob("*.safetensors"), *folder.rglob("*.json")]):
        digest.update(file.read_bytes())
    return digest.hexdigest()[:16]


def _paint(studio: Studio, seed: int, file: Path) -> None:
    from botross.painting.compose import compose_sketch

    painter, labels = studio.painter, compose_sketch(seed)
    save_image(painter.paint(labels, seed=seed, scale=1), file)
    tags = [brush.name.upper() for brush in painter.brushes if np.mean(labels == brush.id) >= TAGGED_SHARE]
    with written_whole(file.with_suffix(".json")) as scratch:
        scratch.write_text(
            json.dumps({"title": f"Bot Ross no. {seed + 1}", "tags": tags, "bytes": file.stat().st_size})
        )


def _episode(file: Path) -> Episode | None:
    """None if the painting or its record is missing or cut short."""
    try:
        record = json.loads(file.with_suffix(".json").read_text())
        whole = record["bytes"] == file.stat().st_size
    except (OSError, ValueError):
        return None
    return Episode(record["title"], 0, 0, video="", paints=(), tags=frozenset(record["tags"])) if whole else None


def _episodes(files: list[Path]) -> dict[str, Episode]:
    return {file.name: episode for file in files if (episode := _episode(file))}
