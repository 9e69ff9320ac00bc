"""Slow handlers, which share the cores with other visitors and end when theirs has left."""

import math

import gradio as gr

from botross.core.errors import BotRossError
from botross.ui.server.cores import share_cores
from botross.ui.server.guarded import current_job
from botross.ui.shared.messages import Handler, friendly

REPORTS = 12
"""Of each stage. Every one keeps the visitor's browser busy for tens of milliseconds."""


def job(handler: Handler) -> Handler:
    """`friendly`, for a handler that waits in one of the lines. Give `progress` to whatever it calls that takes it."""
    return friendly(handler, _carry_on)


def progress(stage: str, done: int, total: int) -> None:
    _carry_on()
    if done <= 1 or done % math.ceil(total / REPORTS) == 0:
        gr.Progress()((done, total), stage)


def _carry_on() -> None:
    if not (running := current_job()):
        raise BotRossError("Stopped.")
    share_cores(running)
