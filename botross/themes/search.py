"""Search by style."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from botross.core.images import ImageSource, load_image
from botross.data.collection import Collection, CollectionSource, Progress, open_collection
from botross.data.reading import read_each
from botross.themes.features import READ_SIDE, cached_vector, describe
from botross.themes.geometry import Floats, Indices


@dataclass(frozen=True, eq=False)
class StyleIndex:
    collection: Collection
    """The pictures that could be read."""
    vectors: NDArray[np.float32]
    """A row for each."""
    skipped: tuple[str, ...] = ()

    def closest(self, picture: ImageSource) -> tuple[Indices, Floats]:
        """Every position in the collection, closest to `picture` first, and their distances."""
        apart = np.linalg.norm(self.vectors - describe(load_image(picture, max_side=READ_SIDE), "style"), axis=1)
        order = apart.argsort(stable=True)
        return order, apart[order].astype(float)


def index_styles(collection: CollectionSource, progress: Progress | None = None) -> StyleIndex:
    collection = open_collection(collection)
    described, skipped = read_each(
        collection, lambda _, each: (each, cached_vector(collection, each, "style")), progress
    )
    pictures, vectors = zip(*described, strict=True)
    return StyleIndex(replace(collection, pictures=pictures), np.stack(vectors), tuple(skipped))
