"""Bounded lines for the pad's work, which does not pass through Gradio's queue."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from botross.core.errors import BotRossError

Result = TypeVar("Result")

GIVE_WAY_SECONDS = 2.0


class BusyError(BotRossError):
    def __init__(self) -> None:
        super().__init__("The painter is busy. Try again in a moment.")


class Lane:
    """Runs jobs one at a time on its own thread, and refuses them once it holds `capacity`.

    A job lets the lane `behind` empty before it starts, for up to `GIVE_WAY_SECONDS`.
    """

    def __init__(self, capacity: int, behind: "Lane | None" = None) -> None:
        self.capacity = capacity
        self.behind = behind
        self.jobs = 0
        self._worker = ThreadPoolExecutor(1)

    async def run(self, job: Callable[[], Result]) -> Result:
        if self.jobs >= self.capacity:
            raise BusyError
        self.jobs += 1
        try:
            return await asyncio.wrap_future(self._worker.submit(self._in_turn, job))
        finally:
            self.jobs -= 1

    def _in_turn(self, job: Callable[[], Result]) -> Result:
        deadline = time.monotonic() + GIVE_WAY_SECONDS
        while self.behind and self.behind.jobs and time.monotonic() < deadline:
            time.sleep(0.005)
        return job()
