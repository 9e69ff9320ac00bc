"""Reading a collection once, into thumbnails and one vector for each picture."""

from collections.abc import Container
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from botross.core.cache import cached_array
from botross.data.collection import Collection, Picture, Progress
from botross.data.reading import READERS, read_each
from botross.themes.options import Features

THUMBNAIL = (60, 40)
"""The size at which averages and colours are worked out. Its blocks of 3 x 2 give the 20 x 20 `pixels` features."""
READ_SIDE = 512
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


def cached_vector(collection: Collection, picture: Picture, kind: Features, image: Image.Image | None = None) -> Vector:
    name = f"features/{kind}-{NETWORK_VERSIONS[kind]}/{picture.key}"
    return cached_array(name, lambda: describe(image or picture.load(READ_SIDE), kind), keep=collection.cacheable)
