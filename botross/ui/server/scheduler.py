"""Runs the pad's work, which does not pass through Gradio's queue, so that a finished stroke never waits long."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any, Literal

from botross.ui.server.cores import share_cores
from botross.ui.server.limits import BusyError

Kind = Literal["quick", "stroke", "preview", "file"]
"""Palettes and scenes; the picture after a stroke; a picture during a stroke; an upload or a download."""

CAPACITY: dict[Kind, int] = {"quick": 64, "stroke": 64, "preview": 32, "file": 8}
"""How many jobs may wait."""
WORKERS: tuple[tuple[Kind, ...], ...] = (("quick", "stroke", "preview"), ("stroke",), ("file",))
"""The kinds that each thread takes, most urgent first."""
PRESENT_SECONDS = 2.0
"""After a request, cores are kept free for this long for the visitor's next stroke."""


@dataclass(frozen=True, eq=False)
class _Job:
    kind: Kind
    work: Callable[[], Any]
    visitor: str
    result: Future[Any] = field(default_factory=Future)


class Scheduler:
    def __init__(self) -> None:
        self._waiting: list[_Job] = []
        self._changed = threading.Condition()
        for kinds in WORKERS:
            threading.Thread(target=self._serve, args=[kinds], daemon=True).start()

    async def run(self, kind: Kind, work: Callable[[], Any], visitor: str) -> Any:
        """What `work()` returns. Cancelling the call drops the job if it has not started."""
        job = _Job(kind, work, visitor)
        with self._changed:
            if sum(each.kind == kind and not each.result.cancelled() for each in self._waiting) >= CAPACITY[kind]:
                raise BusyError
            self._waiting.append(job)
            self._changed.notify_all()
        return await asyncio.wrap_future(job.result)

    def _serve(self, kinds: tuple[Kind, ...]) -> None:
        while True:
            job = self._next(kinds)
            if job.result.set_running_or_notify_cancel():
                try:
                    share_cores(job.visitor, PRESENT_SECONDS)
                    job.result.set_result(job.work())
                except Exception as error:
                    job.result.set_exception(error)

    def _next(self, kinds: tuple[Kind, ...]) -> _Job:
        with self._changed:
            while not (jobs := [job for kind in kinds for job in self._waiting if job.kind == kind]):
                self._changed.wait()
            self._waiting.remove(jobs[0])
            return jobs[0]
