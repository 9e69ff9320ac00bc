"""A sketch's composition in a few numbers, for finding the training paintings that are most like it."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from botross.core.brushes import TREES

LAYOUT_BANDS = 3
Layout = NDArray[np.float32]
_WEIGHTS = {"snow": 3, "sea": 1.5, "cloud": 0.4, "cabin": 0.3}  # the brushes that settle the season count most


def layout_of(indices: NDArray[np.integer], brushes: int) -> Layout:
    """(brushes, LAYOUT_BANDS): each brush's share of the picture in each horizontal band."""
    counts = [np.bincount(band.ravel(), minlength=brushes) for band in np.array_split(indices, LAYOUT_BANDS)]
    return (np.stack(counts, 1) / indices.size).astype(np.float32)


def nearest_layouts(layouts: Layout, layout: Layout, names: Sequence[str]) -> NDArray[np.intp]:
    """The positions in `layouts`, from the most like `layout` to the least. All kinds of tree count as one."""
    trees, both = np.isin(names, [*TREES, "tree"]), np.concatenate([layout[None], layouts])
    merged = np.concatenate([both[:, ~trees], both[:, trees].sum(1, keepdims=True)], 1)
    weighted = np.sqrt(merged) * np.array([*(_WEIGHTS.get(name, 1) for name in np.array(names)[~trees]), 1])[:, None]
    return np.argsort(np.square(weighted[1:] - weighted[0]).sum((1, 2)))
