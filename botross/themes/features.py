"""Reading a collection once, into thumbnails and one vector for each picture."""

import os
from collections.abc import Callable, Container
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from botross.core.errors import BotRossError
from botross.core.files import cache_folder, written_whole
from botross.data.collection import Collection, Picture
from botross.themes.options import MAX_PICTURES, Features

THUMBNAIL = (60, 40)
"""Averages and colours are read at this size. Blocks of 3 x 2 give the essay's 20 x 20."""
READ_SIDE = 512
CACHE_VERSION = 1
"""Raise it when a network's vectors change."""

Vector = NDArray[np.float32]
Progress = Callable[[str, int, int], object]
"""Called with what is going on, the steps done and the steps in all."""


@dataclass(frozen=True)
class Reading:
    picture: Picture
    thumbnail: NDArray[np.uint8]
    """(40, 60, 3): the whole picture, squeezed."""
    tile: Image.Image | None
    """The picture cropped to 4:3, for the map."""
    vector: Vector


def describe(image: Image.Image, features: Features) -> Vector:
    """An RGB picture as a vector. Tags are not read from a picture, so for them it is the pixels."""
    if features in ("pixels", "tags"):
        return _pixels(image.resize(THUMBNAIL, Image.Resampling.BOX))
    from botross.themes import networks  # imports torch

    return networks.describe_style(image) if features == "style" else networks.describe_content(image)


def read_pictures(
    collection: Collection, features: Features, progress: Progress | None = None, tiled: Container[int] = ()
) -> tuple[list[Reading], list[str]]:
    """The pictures that can be read, and why each other one cannot. Those at the positions in `tiled` get a tile."""
    if len(collection) > MAX_PICTURES:
        raise BotRossError(f"{collection.label}: has {len(collection):,} pictures, and the limit is {MAX_PICTURES:,}")
    by_network = features in ("style", "content")
    tile_size = (320, 240) if len(collection) <= 120 else (160, 120)  # the whole map travels as one JPEG

    def read(index: int, picture: Picture) -> Reading | str:
        try:
            image = picture.load(READ_SIDE)
        except BotRossError as error:
            return str(error)
        thumbnail = image.resize(THUMBNAIL, Image.Resampling.BOX)
        tile = ImageOps.fit(image, tile_size, Image.Resampling.HAMMING) if index in tiled else None
        if not by_network:
            vector = _pixels(thumbnail)
        elif collection.folder:  # uploads leave nothing in the cache
            vector = _cached(f"{features}-{CACHE_VERSION}/{picture.key}.npy", partial(describe, image, features))
        else:
            vector = describe(image, features)
        return Reading(picture, np.asarray(thumbnail), tile, vector)

    results = []
    # A network has threads of its own. More than four decoders could each hold a very large picture.
    pool = ThreadPoolExecutor(1 if by_network else min(4, os.cpu_count() or 1))
    try:
        for result in pool.map(read, range(len(collection)), collection.pictures):
            results.append(result)
            if progress:
                progress("Reading pictures", len(results), len(collection))
    finally:
        pool.shutdown(cancel_futures=True)
    readings = [result for result in results if isinstance(result, Reading)]
    skipped = [result for result in results if isinstance(result, str)]
    if not readings:
        raise BotRossError(f"{collection.label}: none of its files can be read. {skipped[0]}")
    return readings, skipped


def _pixels(thumbnail: Image.Image) -> Vector:
    return np.asarray(thumbnail.reduce((3, 2)), np.float32).ravel()


def _cached(name: str, compute: Callable[[], Vector]) -> Vector:
    path = cache_folder() / "features" / name
    try:
        return np.load(path)
    except (OSError, ValueError, EOFError):  # missing or cut short
        vector = compute()
        with written_whole(path) as scratch:
            np.save(scratch, vector)
        return vector
