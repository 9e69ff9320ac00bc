"""Arrays that are slow to compute, kept in the cache folder."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from botross.core.errors import BotRossError
from botross.core.files import cache_folder, written_whole


def cached_array(name: str, compute: Callable[[], NDArray[Any]], *, keep: bool = True) -> NDArray[Any]:
    """The entry `name`, or `compute()` if it is absent or cut short. Without `keep`, no new entry is written.

    Put all that the array depends on into its name. A cache that cannot be written costs only speed.
    """
    path = cache_folder() / f"{name}.npy"
    with suppress(OSError, ValueError, EOFError):
        return np.load(path)
    array = compute()
    if keep:
        with suppress(BotRossError), written_whole(path) as scratch:
            np.save(scratch, array)
    return array
