"""Reading a collection once, into thumbnails and one vector for each picture."""

import os
from collections.abc import Callable, Container
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from botross.core.cache import cached_array
from botross.core.errors import BotRossError
from botross.data.collection import Collection, Picture, Progress, UnreadablePictureError
from botross.themes.options import MAX_PICTURES, Features

THUMBNAIL = (60, 40)
"""The size at which averages and colours are worked out. Its blocks of 3 x 2 give the 20 x 20 `pixels` features."""
READ_SIDE = 512
READERS = min(4, os.cpu_count() or 1)  # each may hold a very large picture
NETWORK_VERSIONS: dict[Features, int] = {"style": 2, "content": 1}
"""These are part of a cached vector's name. Raise a version when that network's vectors change."""

Vector = NDArray[np.float32]


@dataclass(frozen=True)
class Reading:
    picture: Picture
    thumbnail: NDArray[np.uint8]
    """(40, 60, 3): the whole picture, squeezed."""
    tile: Image.Image | None
    """The picture cropped to 4:3, for the map."""
    vector: Vector


def describe(image: Image.Image, features: Features) -> Vector:
    """The style or content vector of an RGB picture."""
    from botross.themes import networks  # imports torch

    return networks.describe(image, features, READERS)


def read_pictures(
    collection: Collection, features: Features, progress: Progress | None = None, tiled: Container[int] = ()
) -> tuple[list[Reading], list[str]]:
    """The pictures that can be read, and why each other one cannot. Those at the positions in `tiled` get a tile."""
    tile_size = (320, 240) if len(collection) <= 120 else (160, 120)  # the whole map travels as one JPEG

    def read(index: int, picture: Picture) -> Reading:
        image = picture.load(READ_SIDE)
        thumbnail = image.resize(THUMBNAIL, Image.Resampling.BOX)
        tile = ImageOps.fit(image, tile_size, Image.Resampling.HAMMING) if index in tiled else None
        pixels = np.asarray(thumbnail.reduce((3, 2)), np.float32).ravel()
        vector = cached_vector(collection, picture, features, image) if features in NETWORK_VERSIONS else pixels
        return Reading(picture, np.asarray(thumbnail), tile, vector)

    return read_each(collection, read, progress)


def read_each[Result](
    collection: Collection, read: Callable[[int, Picture], Result], progress: Progress | None
) -> tuple[list[Result], list[str]]:
    """`read(position, picture)` for each picture, on several threads; and why each unreadable one was skipped."""
    if len(collection) > MAX_PICTURES:
        raise BotRossError(f"{collection.label}: has {len(collection):,} pictures, and the limit is {MAX_PICTURES:,}")
    results, skipped = [], list(collection.skipped)
    pool = ThreadPoolExecutor(READERS)
    try:
        for done, job in enumerate([pool.submit(read, *each) for each in enumerate(collection.pictures)], 1):
            try:
                results.append(job.result())
            except UnreadablePictureError as error:
                skipped.append(str(error))
            if progress:
                progress("Reading pictures", done, len(collection))
    finally:
        pool.shutdown(cancel_futures=True)
    if not results:
        raise BotRossError(f"{collection.label}: none of its files can be read. {skipped[-1]}")
    return results, skipped


def cached_vector(collection: Collection, picture: Picture, kind: Features, image: Image.Image | None = None) -> Vector:
    name = f"features/{kind}-{NETWORK_VERSIONS[kind]}/{picture.key}"
    return cached_array(name, lambda: describe(image or picture.load(READ_SIDE), kind), keep=collection.cacheable)
