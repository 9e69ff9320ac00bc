"""What the commands on collections say along the way, on standard error."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import typer
lazy from tqdm import tqdm

lazy from botross.data.collection import Progress


@contextmanager
def staged_progress() -> Iterator[Progress]:
    """Yield a callback of (stage, steps done, steps in all). The bar shows only on a terminal."""
    with tqdm(disable=None, leave=False) as bar:

        def report(stage: str, done: int, total: int) -> None:
            if done == 1:
                bar.set_description(stage)
                bar.reset(total)
            bar.update()

        yield report


def report_skipped(reasons: Iterable[str]) -> None:
    for reason in reasons:
        typer.echo(f"Skipped {reason}", err=True)
