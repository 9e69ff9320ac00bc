"""Working through a collection on several threads, past the pictures that cannot be read."""

import math
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from botross.core.errors import BotRossError
from botross.data.collection import Collection, NoPicturesError, Picture, Progress, UnreadablePictureError

MAX_PICTURES = 20_000
READERS = min(4, os.cpu_count() or 1, math.ceil(float(os.environ.get("CPU_CORES") or 4)))
"""At most four, because each may hold a very large picture. CPU_CORES is a Space's share of its host."""


def read_each[Result](
    collection: Collection,
    read: Callable[[int, Picture], Result],
    progress: Progress | None,
    stage: str = "Reading pictures",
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
                progress(stage, done, len(collection))
    finally:
        pool.shutdown(cancel_futures=True)
    if not results:
        raise NoPicturesError(f"{collection.label}: none of its files can be read. {skipped[-1]}")
    return results, skipped
