import asyncio
import threading
from functools import cache

import pytest
import torch

from botross.core.abandoning import stop_if_abandoned
from botross.ui.server import cores, jobs, scheduler
from botross.ui.server.limits import BusyError
from botross.ui.server.scheduler import Scheduler


@pytest.fixture
def line(monkeypatch):
    """`line(steps)` runs `await steps(ask)` while the one worker is held up, and returns the order of the work."""
    monkeypatch.setattr(scheduler, "WORKERS", (("stroke", "full", "preview"),))
    monkeypatch.setitem(scheduler.CAPACITY, "stroke", 2)
    monkeypatch.setattr(scheduler, "OVERDUE_SECONDS", 600)

    async def run(steps):
        waiting, held, go, order, asked = Scheduler(), threading.Event(), threading.Event(), [], []

        async def ask(kind, visitor, name):
            asked.append(asyncio.create_task(waiting.run(kind, lambda: order.append(name) or name, visitor)))
            await asyncio.sleep(0)
            return asked[-1]

        ask.count_waiting = waiting.count_waiting
        asked.append(asyncio.create_task(waiting.run("preview", lambda: held.set() or go.wait(), "first")))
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


def test_a_crowd_gets_no_previews(line, monkeypatch):
    monkeypatch.setattr(scheduler, "CROWD", 2)
    monkeypatch.setattr(scheduler, "PRESENT_SECONDS", 600)

    async def steps(ask):
        await ask("stroke", "a", "one")
        await ask("stroke", "b", "two")
        with pytest.raises(BusyError):
            await (await ask("preview", "a", "preview"))

    assert line(steps) == ["one", "two"]


def test_each_waiting_visitor_counts_once_and_strokes_go_before_full_pictures(line):
    async def steps(ask):
        await ask("full", "a", "full")
        await ask("stroke", "a", "one")
        assert ask.count_waiting("stroke", "full") == 1
        left = await ask("stroke", "b", "left")
        assert (ask.count_waiting("stroke", "full"), ask.count_waiting("full")) == (2, 1)
        left.cancel()
        await asyncio.wait([left])
        assert ask.count_waiting("stroke", "full") == 1

    assert line(steps) == ["one", "full"]


def test_an_overdue_full_picture_goes_before_newer_strokes(line, monkeypatch):
    monkeypatch.setattr(scheduler, "OVERDUE_SECONDS", 0)

    async def steps(ask):
        await ask("full", "a", "full")
        await ask("stroke", "b", "stroke")

    assert line(steps) == ["full", "stroke"]


def test_a_visitor_who_hangs_up_gives_up_their_place(line):
    async def steps(ask):
        left = await ask("stroke", "a", "left")
        left.cancel()
        await asyncio.wait([left])
        await ask("stroke", "b", "one")
        await ask("stroke", "c", "two")

    assert line(steps) == ["one", "two"]


@pytest.mark.parametrize(("kind", "is_stopped"), [("preview", True), ("stroke", False)])
def test_a_running_preview_stops_when_its_visitor_hangs_up(kind, is_stopped):
    started, go, ended, finished = threading.Event(), threading.Event(), threading.Event(), []

    def work():
        try:
            started.set()
            go.wait()
            stop_if_abandoned()
            finished.append(kind)
        finally:
            ended.set()

    async def hang_up():
        task = asyncio.create_task(Scheduler().run(kind, work, "a"))
        await asyncio.to_thread(started.wait)
        task.cancel()
        await asyncio.wait([task])

    asyncio.run(hang_up())
    go.set()
    assert ended.wait(60) and finished == [kind] * (not is_stopped)


@pytest.mark.parametrize(("allowed", "threads"), [("", 1000), ("200", 200)])
def test_work_takes_half_of_the_cores_only_in_company(monkeypatch, allowed, threads):
    taken = []
    monkeypatch.setenv("CPU_CORES", allowed)
    monkeypatch.setattr(cores, "_present_until", {})
    monkeypatch.setattr(cores, "_all_threads", cache(cores._all_threads.__wrapped__))
    monkeypatch.setattr(torch, "get_num_threads", iter([1000, *[0] * 9]).__next__)
    monkeypatch.setattr(torch, "set_num_threads", taken.append)
    monkeypatch.setattr(jobs, "current_job", iter("aabb").__next__)
    for _ in range(2):
        jobs.job(lambda: None)()  # One caller's calls, one after the other, are not company.
    cores.share_cores("gone", seconds=0)
    for party in "ccd":
        cores.share_cores(party)
    assert taken == [*[threads] * 5, threads // 2]
