"""The one exception whose text is meant for users."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager


class BotRossError(Exception):
    """Something the user can put right. The message names the thing and the cause."""


@contextmanager
def exit_on_error() -> Iterator[None]:
    """For a program's entry point: a BotRossError in the block becomes one line and a non-zero exit."""
    try:
        yield
    except BotRossError as error:
        sys.exit(f"botross: {error}")
