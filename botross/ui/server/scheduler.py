"""Runs the pad's work, which does not pass through Gradio's queue, so that a finished stroke never waits long."""

import asyncio
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any, Literal

from botross.ui.server.cores import release_cores, share_cores
from botross.ui.server.limits import BusyError

Kind = Literal["quick", "stroke", "full", "preview", "sharp", "file", "replay"]
"""Scenes and swatches; the picture after a stroke, in place of a draft, during a stroke, and in a pause; an upload or
a download; a clip."""

CAPACITY: dict[Kind, int] = {"quick": 64, "stroke": 64, "full": 64, "preview": 2, "sharp": 2, "file": 8, "replay": 4}
"""How many jobs may wait."""
WORKERS: tuple[tuple[Kind, ...], ...] = (
    ("quick", "stroke", "full", "preview"),
    ("stroke", "full"),
    ("file",),
    ("replay", "sharp"),
)
"""The kinds that each thread takes, most urgent first."""
LIVE: tuple[Kind, ...] = ("quick", "stroke", "full", "preview")
"""The kinds that take a moment. A visitor has one of these running at a time."""
OPTIONAL: tuple[Kind, ...] = ("preview", "sharp")
"""The kinds that the pad can do without. They are refused while the painter is needed for more than this."""
STOPPABLE: tuple[Kind, ...] = ("preview", "sharp", "full")
"""The kinds that a visitor's next stroke makes useless. They are stopped midway, so that it need not wait."""
CROWD = 4
"""With this many visitors at work, optional jobs are refused."""
PRESENT_SECONDS = 2.0
"""How long a visitor counts as at work after a stroke."""
OVERDUE_SECONDS = 6.0
"""A job that has waited this long goes first, or a crowd's strokes would keep a visitor at a draft for ever."""


@dataclass(frozen=True, eq=False)
class _Job:
    kind: Kind
    work: Callable[[], Any]
    visitor: str
    since: float = field(default_factory=time.monotonic)
    result: Future[Any] = field(default_factory=Future)
    abandoned: threading.Event = field(default_factory=threading.Event)

    def do(self) -> Any:
        if self.kind not in STOPPABLE:
            return self.work()
        from botross.core.abandoning import stopping_when  # it imports torch, which quick jobs should not wait for

        with stopping_when(self.abandoned):
            return self.work()


class Scheduler:
    def __init__(self) -> None:
        self._waiting: list[_Job] = []
        self._running: list[_Job] = []
        self._last_strokes: dict[str, float] = {}
        self._changed = threading.Condition()
        for kinds in WORKERS:
            threading.Thread(target=self._serve, args=[kinds], daemon=True).start()

    async def run(self, kind: Kind, work: Callable[[], Any], visitor: str) -> Any:
        """What `work()` returns. Cancelling the call drops the job if it has not started."""
        job = _Job(kind, work, visitor)
        with self._changed:
            self._waiting = [each for each in self._waiting if not each.result.cancelled()]
            is_crowded = self._count_visitors(job) >= CROWD
            if sum(each.kind == kind for each in self._waiting) >= CAPACITY[kind] or (kind in OPTIONAL and is_crowded):
                raise BusyError
            self._waiting.append(job)
            self._changed.notify_all()
        try:
            return await asyncio.wrap_future(job.result)
        finally:
            job.abandoned.set()

    def count_waiting(self, *kinds: Kind) -> int:
        """How many visitors wait for a job of these kinds."""
        with self._changed:
            return len({job.visitor for job in self._waiting if job.kind in kinds and not job.result.cancelled()})

    def _count_visitors(self, job: _Job) -> int:
        now = time.monotonic()
        self._last_strokes = {who: at for who, at in self._last_strokes.items() if at > now - PRESENT_SECONDS}
        if job.kind == "stroke":
            self._last_strokes[job.visitor] = now
        return len(self._last_strokes)

    def _serve(self, kinds: tuple[Kind, ...]) -> None:
        while True:
            job = self._next(kinds)
            if job.result.set_running_or_notify_cancel():
                try:
                    # A slow job is a party of its own, so that it leaves cores for its visitor's next stroke.
                    share_cores(job.visitor, PRESENT_SECONDS) if job.kind in LIVE else share_cores(job)
                    job.result.set_result(job.do())
                except Exception as error:
                    job.result.set_exception(error)
            release_cores(job)
            with self._changed:
                self._running.remove(job)
                self._changed.notify_all()

    def _next(self, kinds: tuple[Kind, ...]) -> _Job:
        with self._changed:
            while not (
                jobs := [job for kind in kinds for job in self._waiting if job.kind == kind and self._may_start(job)]
            ):
                self._changed.wait()
            oldest = min(jobs, key=lambda job: job.since)
            chosen = oldest if time.monotonic() - oldest.since >= OVERDUE_SECONDS else jobs[0]
            self._waiting.remove(chosen)
            self._running.append(chosen)
            return chosen

    def _may_start(self, job: _Job) -> bool:
        return job.kind not in LIVE or not any(
            other.visitor == job.visitor and other.kind in LIVE for other in self._running
        )
