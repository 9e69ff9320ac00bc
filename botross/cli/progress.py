"""What the commands say along the way, on standard error."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from threading import RLock
from typing import Any

import typer
lazy from tqdm import tqdm

lazy from botross.data.collection import Progress

_LOCK = RLock()


def progress_bar(items: Any = None, title: str | None = None, **settings: Any) -> tqdm[Any]:
    """A `tqdm` that shows only on a terminal, and leaves no trace."""
    tqdm.set_lock(_LOCK)  # its default lock works across processes, and starts a helper process for that
    return tqdm(items, title, disable=None, leave=False, **settings)


@contextmanager
def staged_progress() -> Iterator[Progress]:
    """Yield a callback of (stage, steps done, steps in all)."""
    with progress_bar() as bar:

        def report(stage: str, done: int, total: int) -> None:
            if done == 1:
                bar.set_description(stage)
                bar.reset(total)
            bar.update()

        yield report


def report_skipped(reasons: Iterable[str]) -> None:
    for reason in reasons:
        typer.echo(f"Skipped {reason}", err=True)
