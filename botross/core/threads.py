"""Threads that each run torch on one core. torch's own meet after every operation, so a slow one holds up all."""

from concurrent.futures import ThreadPoolExecutor
from functools import cache
from threading import Barrier

import torch


@cache
def lone_workers(purpose: str, count: int) -> ThreadPoolExecutor:
    """A lasting pool for each `purpose`, so that short jobs never wait behind another's long ones."""
    workers, everyone, usual = ThreadPoolExecutor(count, purpose), Barrier(count), torch.get_num_threads()

    def work_alone(_: int) -> None:
        torch.get_num_threads()  # a thread's first call takes the latest setting, and would undo the next line
        torch.set_num_threads(1)
        everyone.wait()

    list(workers.map(work_alone, range(count)))
    torch.set_num_threads(usual)  # for threads that start later
    return workers
