"""Starting sooner. Python's garbage collector would walk the large libraries' objects again and again as they load."""

import atexit
import gc

_USUAL = gc.get_threshold()
_RARELY = 100_000  # new objects between collections


def begin() -> None:
    """For a program's entry point: collect rarely, and not at all on the way out."""
    gc.set_threshold(_RARELY)
    atexit.register(gc.freeze)


def settle() -> None:
    """For a server that has loaded: collect as usual, but leave alone all that exists by now."""
    gc.freeze()
    gc.set_threshold(*_USUAL)
