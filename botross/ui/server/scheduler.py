"""Runs the pad's work, which does not pass through Gradio's queue, so that a finished stroke never waits long."""

import asyncio
import threading
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any, Literal

from botross.ui.server.cores import share_cores
from botross.ui.server.limits import BusyError

Kind = Literal["quick", "stroke", "drawing", "picture", "file"]
"""Palettes and scenes; a draft after a stroke; one during a stroke; a full picture; an upload or a download."""

CAPACITY: dict[Kind, int] = {"quick": 64, "stroke": 32, "drawing": 32, "picture": 32, "file": 8}
"""How many jobs may wait."""
WORKERS: tuple[tuple[Kind, ...], ...] = (("quick", "stroke", "drawing"), ("stroke", "picture"), ("file",))
"""The kinds that each thread takes, most urgent first. The first takes nothing slow, so strokes always have one."""


@dataclass(frozen=True)
class _Job:
    kind: Kind
    work: Callable[[], Any]
    visitor: str
    result: Future[Any] = field(default_factory=Future)


class Scheduler:
    def __init__(self) -> None:
        self._waiting: dict[Hashable, _Job] = {}
        self._changed = threading.Condition()
        for kinds in WORKERS:
            threading.Thread(target=self._serve, args=[kinds], daemon=True).start()

    async def run(self, kind: Kind, work: Callable[[], Any], visitor: str, *, live: bool = False) -> Any:
        """What `work()` returns. Cancelling the call drops the job if it has not started.

        A visitor has one place in the queue for `live` jobs. A newer one takes it over, and the older one returns None.
        """
        job, place = _Job(kind, work, visitor), visitor if live else object()
        with self._changed:
            older = self._waiting.get(place)
            if sum(each.kind == kind and each is not older for each in self._waiting.values()) >= CAPACITY[kind]:
                raise BusyError
            if older and older.result.set_running_or_notify_cancel():
                older.result.set_result(None)
            self._waiting[place] = job
            self._changed.notify_all()
        try:
            return await asyncio.wrap_future(job.result)
        finally:
            with self._changed:
                if self._waiting.get(place) is job:
                    del self._waiting[place]

    def _serve(self, kinds: tuple[Kind, ...]) -> None:
        while True:
            job = self._next(kinds)
            if job.result.set_running_or_notify_cancel():
                try:
                    share_cores(job.visitor)
                    job.result.set_result(job.work())
                except Exception as error:
                    job.result.set_exception(error)

    def _next(self, kinds: tuple[Kind, ...]) -> _Job:
        with self._changed:
            while not (places := [place for kind in kinds for place, job in self._waiting.items() if job.kind == kind]):
                self._changed.wait()
            return self._waiting.pop(places[0])
