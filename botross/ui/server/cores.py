"""How many cores a piece of work may use: all of them if it has the machine to itself, otherwise half.

torch's threads wait for each other after every operation, so two jobs that each use every core hold each other up.
"""

import math
import os
import sys
import threading
import time
from collections.abc import Hashable
from functools import cache

_present_until: dict[Hashable, float] = {}
_lock = threading.Lock()


def share_cores(party: Hashable, seconds: float = 5.0) -> None:
    """Call it from the thread that is about to work for `party`, and again between the steps of long work.

    The party counts as present for `seconds` from now, or until `release_cores`.
    """
    with _lock:
        now = time.monotonic()
        for gone in [other for other, until in _present_until.items() if until < now]:
            del _present_until[gone]
        _present_until[party] = now + seconds
        # Work that needs no torch should not wait for its import, which may be under way.
        if hasattr(torch := sys.modules.get("torch"), "set_num_threads") and torch:
            wanted = max(1, _all_threads() // min(2, len(_present_until)))
            if torch.get_num_threads() != wanted:  # The setting belongs to the calling thread.
                torch.set_num_threads(wanted)


def release_cores(party: Hashable) -> None:
    with _lock:
        _present_until.pop(party, None)


@cache
def _all_threads() -> int:
    """torch's own choice, unless a Space, which sees all of its host's cores, is allowed fewer."""
    return min(sys.modules["torch"].get_num_threads(), math.ceil(float(os.environ.get("CPU_CORES") or 2**16)))
