"""A progress bar for work that comes in named stages."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def staged_progress() -> Iterator[Callable[[str, int, int], None]]:
    """Yield a callback of (stage, steps done, steps in all). The bar shows only on a terminal."""
    from tqdm import tqdm

    with tqdm(disable=None, leave=False) as bar:

        def report(stage: str, done: int, total: int) -> None:
            if done == 1:
                bar.set_description(stage)
                bar.reset(total)
            bar.update()

        yield report
