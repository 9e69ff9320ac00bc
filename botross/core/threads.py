"""Thread pools whose workers each run torch on one core.

torch's own threads wait for each other after every operation, so one delayed thread delays them all. These do not.
"""

from concurrent.futures import ThreadPoolExecutor
from functools import cache
from threading import Barrier

import torch


@cache
def single_core_pool(purpose: str, count: int) -> ThreadPoolExecutor:
    """One lasting pool for each `purpose`, so that short jobs never wait behind another purpose's long ones."""
    pool, all_started, usual = ThreadPoolExecutor(count, purpose), Barrier(count), torch.get_num_threads()

    def use_one_core(_: int) -> None:
        torch.get_num_threads()  # a thread's first call to torch copies the global setting, so make that call first
        torch.set_num_threads(1)
        all_started.wait()

    list(pool.map(use_one_core, range(count)))
    torch.set_num_threads(usual)  # restores the global setting, for threads that start later
    return pool
