"""Wall time and peak memory, and one job's failure kept from the rest."""

import multiprocessing
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

import psutil

PATIENCE = 240
"""Seconds after which a job counts as failed."""
SAMPLE_SECONDS = 0.01


@dataclass(frozen=True)
class Result:
    seconds: float
    megabytes: float | None = None
    qualifier: str = ""
    """Such as "about", for a time that is scaled up from a part of the work."""


Row = tuple[str, str]
"""A feature and a description of its input."""
Cell = tuple[Row, Result | None]
"""None is a failure."""


def measure(job: Callable[[], object], pid: int | None = None, since: float | None = None) -> Result:
    """Run `job` while watching the resident memory of the process `pid`, or of this one.

    `since` is a reading of `time.perf_counter`, for a process that was started before the call.
    """
    process, finished, sizes = psutil.Process(pid), threading.Event(), [0]

    def watch() -> None:
        with suppress(psutil.Error):  # it has ended
            while not finished.wait(SAMPLE_SECONDS):
                sizes.append(process.memory_info().rss)

    threading.Thread(target=watch).start()
    start = since or time.perf_counter()
    try:
        job()
        return Result(time.perf_counter() - start, max(sizes) / 1e6)
    finally:
        finished.set()


def attempt(row: Row, job: Callable[[], Result]) -> Cell:
    try:
        return row, job()
    except Exception as error:
        print(f"{', '.join(row)} failed: {type(error).__name__}: {error}", file=sys.stderr)
        return row, None


@contextmanager
def new_process() -> Iterator[Callable[..., Any]]:
    """Yield `call(function, *arguments)`, which runs in one new process: its imports and memory are its own."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        try:
            yield lambda function, *arguments: pool.submit(function, *arguments).result(PATIENCE)
        finally:
            for worker in multiprocessing.active_children():  # it may be stuck
                worker.kill()
