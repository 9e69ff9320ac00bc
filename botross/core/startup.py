"""The process as a whole. The app and the commands change its settings; importing the library does not."""

import atexit
import ctypes
import gc
import os
import platform
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_USUAL_THRESHOLD = gc.get_threshold()
_LOADING_THRESHOLD = 100_000  # new objects between collections
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8  # from malloc.h


def on_zero_gpu() -> bool:
    """Whether this is a ZeroGPU Space, where CUDA looks available but may be used only inside `spaces.GPU`."""
    return os.environ.get("SPACES_ZERO_GPU", "").lower() in ("1", "t", "true")


def begin() -> None:
    """Call it before the large libraries are imported."""
    # Collecting garbage rarely saves half a second while they load.
    gc.set_threshold(_LOADING_THRESHOLD)
    if platform.libc_ver()[0] == "glibc" and not any(name.startswith("MALLOC_") for name in os.environ):
        mallopt = ctypes.CDLL(None).mallopt
        # glibc gives each thread a heap, which keeps the memory of the largest job that it ever ran. Share one instead.
        mallopt(_M_ARENA_MAX, 1)
        # Keep a painting's working memory for the next one. Getting it from the system anew takes a tenth of the time.
        mallopt(_M_MMAP_THRESHOLD, 32 * 2**20)
        mallopt(_M_TRIM_THRESHOLD, 128 * 2**20)


def settle() -> None:
    """For a server that has loaded: collect garbage as usual, but skip what exists by now, which takes 0.3 s a pass."""
    gc.freeze()
    atexit.register(gc.unfreeze)  # or extension modules report their frozen objects as leaks
    gc.set_threshold(*_USUAL_THRESHOLD)


@contextmanager
def quick_exit() -> Iterator[None]:
    """If the block exits with success, the process skips freeing its objects, which takes long once torch is loaded.

    Threads are still joined, and the exit handlers that the block registered still run.
    """
    succeeded = False

    @atexit.register  # handlers run in reverse order, so this one comes after the block's
    def leave() -> None:
        if succeeded:
            sys.stdout.flush()
            sys.stderr.flush()
            os._exit(0)

    try:
        yield
    except SystemExit as end:
        succeeded = not end.code
        raise
