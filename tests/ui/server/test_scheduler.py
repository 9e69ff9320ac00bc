import asyncio
import threading

import pytest
import torch

from botross.ui.server import cores, scheduler
from botross.ui.server.limits import BusyError
from botross.ui.server.scheduler import Scheduler


@pytest.fixture
def line(monkeypatch):
    """`line(steps)` runs `await steps(ask)` while the one worker is held up, and returns the order of the work."""
    monkeypatch.setattr(scheduler, "WORKERS", (("stroke", "preview"),))
    monkeypatch.setitem(scheduler.CAPACITY, "stroke", 2)

    async def run(steps):
        jobs, held, go, order, asked = Scheduler(), threading.Event(), threading.Event(), [], []

        async def ask(kind, visitor, name):
            asked.append(asyncio.create_task(jobs.run(kind, lambda: order.append(name) or name, visitor)))
            await asyncio.sleep(0)
            return asked[-1]

        asked.append(asyncio.create_task(jobs.run("preview", lambda: held.set() or go.wait(), "first")))
        await asyncio.to_thread(held.wait)
        try:
            await steps(ask)
        finally:
            go.set()
        await asyncio.wait(asked)
        return order

    return lambda steps: asyncio.run(run(steps))


def test_strokes_go_first_and_a_full_line_says_busy(line):
    async def steps(ask):
        await ask("preview", "a", "preview")
        await ask("stroke", "b", "one")
        await ask("stroke", "c", "two")
        with pytest.raises(BusyError):
            await (await ask("stroke", "d", "three"))

    assert line(steps) == ["one", "two", "preview"]


def test_a_visitor_who_hangs_up_gives_up_their_place(line):
    async def steps(ask):
        left = await ask("stroke", "a", "left")
        left.cancel()
        await asyncio.wait([left])
        await ask("stroke", "b", "one")
        await ask("stroke", "c", "two")

    assert line(steps) == ["one", "two"]


def test_work_takes_half_of_the_cores_only_in_company(monkeypatch):
    taken = []
    monkeypatch.setattr(cores, "_last_seen", {})
    monkeypatch.setattr(cores, "_all_threads", lambda: 1000)
    monkeypatch.setattr(torch, "set_num_threads", taken.append)
    for party in "aab":
        cores.share_cores(party)
    monkeypatch.setattr(cores, "COMPANY_SECONDS", 0)
    cores.share_cores("b")
    assert taken == [1000, 1000, 500, 1000]
