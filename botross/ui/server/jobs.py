"""Slow handlers, which share the cores with other visitors and end when theirs has left."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import gradio as gr

from botross.core.errors import BotRossError
from botross.ui.server.cores import release_cores, share_cores
from botross.ui.server.gradio_internals import current_job
from botross.ui.shared.messages import run_within, shown_to_visitor

MAX_REPORTS = 12
"""Progress reports for each stage of a job. Each one keeps the visitor's browser busy for tens of milliseconds."""


def job[Handler: Callable[..., Any]](handler: Handler) -> Handler:
    """Decorate a slow handler: it is `friendly`, and checks for its visitor at each `yield` or call of `progress`."""
    return run_within(_running, handler, _before_step)


def progress(stage: str, done: int, total: int) -> None:
    _before_step()
    if done <= 1 or done % math.ceil(total / MAX_REPORTS) == 0:
        gr.Progress()((done, total), stage)


@contextmanager
def _running() -> Iterator[None]:
    event = current_job()
    try:
        with shown_to_visitor():
            _before_step()
            yield
    finally:
        release_cores(event)


def _before_step() -> None:
    if not (running := current_job()):
        raise BotRossError("Stopped.")
    share_cores(running)
