"""How many cores a piece of work may use: all of them if it has the machine to itself, otherwise half.

torch's threads wait for each other after every operation, so two jobs that each use every core hold each other up.
"""

import sys
import threading
import time
from collections.abc import Hashable
from functools import cache

COMPANY_SECONDS = 5.0
"""Someone counts as present for this long after their last work began, which covers the longest usual step."""

_last_seen: dict[Hashable, float] = {}
_lock = threading.Lock()


def share_cores(party: Hashable) -> None:
    """Call it from the thread that is about to work for `party`, and again between the steps of long work."""
    with _lock:
        now = _last_seen[party] = time.monotonic()
        for gone in [other for other, seen in _last_seen.items() if seen < now - COMPANY_SECONDS]:
            del _last_seen[gone]
        # Work that needs no torch should not wait for its import, which may be under way.
        if hasattr(torch := sys.modules.get("torch"), "set_num_threads") and torch:
            wanted = max(1, _all_threads() // min(2, len(_last_seen)))
            if torch.get_num_threads() != wanted:  # the setting is the calling thread's own
                torch.set_num_threads(wanted)


@cache
def _all_threads() -> int:
    """torch's own choice, before any has been made for it."""
    return sys.modules["torch"].get_num_threads()
