"""Settings for the whole process, which the app and the commands make and the library leaves to its caller."""

import ctypes
import gc
import os
import platform

_USUAL = gc.get_threshold()
_RARELY = 100_000  # new objects between collections
_M_ARENA_MAX = -8  # from malloc.h


def on_zero_gpu() -> bool:
    """Whether this is a ZeroGPU Space, where CUDA looks available but may be used only in a lent call."""
    return os.environ.get("SPACES_ZERO_GPU", "").lower() in ("1", "t", "true")


def begin() -> None:
    """Call it before torch is imported."""
    # The garbage collector would walk the large libraries' objects again and again as they load.
    gc.set_threshold(_RARELY)
    # By default torch's idle threads keep their cores for milliseconds, which other threads then wait for.
    os.environ.setdefault("GOMP_SPINCOUNT", "10000")
    os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")  # huge pages for large tensors, where Linux has them
    # glibc gives threads heaps of their own, and each would keep the memory of the largest job that it ever ran.
    if platform.libc_ver()[0] == "glibc" and "MALLOC_ARENA_MAX" not in os.environ:
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def settle() -> None:
    """For a server that has loaded: collect garbage as usual, but leave alone all that exists by now."""
    gc.freeze()
    gc.set_threshold(*_USUAL)
