"""A style transfer as the tab and the endpoint run it: within a time limit, and on ZeroGPU where there is one."""

import time
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from PIL import Image

from botross.style.options import DEFAULTS
from botross.ui.server.zerogpu import gpu_job

if TYPE_CHECKING:  # it imports torch, which the page should not wait for
    from botross.style.transfer import Transfer

MAX_SECONDS = 300
"""Others wait behind a run, so it ends here with the picture so far."""
OUT_OF_TIME = f"The app stops a run after {MAX_SECONDS // 60} minutes; `botross stylize` has no such limit."

GPU_START_SECONDS = 6
GPU_STEP_SECONDS = 0.02
GPU_MEGAPIXEL_SECONDS = 0.15
"""A generous model of a GPU's time: once for each run, for each step, and for each megapixel of each step."""

Preview = tuple[float, Image.Image]
Runner = Callable[["Transfer"], Iterator[Preview]]


def make_runner() -> Runner:
    """Call it once, before the app is launched."""
    return gpu_job(_previews, _load_networks, gpu_seconds)


def gpu_seconds(transfer: "Transfer") -> float:
    steps = (level.steps * (GPU_STEP_SECONDS + GPU_MEGAPIXEL_SECONDS * level.area / 1e6) for level in transfer.levels)
    return GPU_START_SECONDS + sum(steps)


def warm_up() -> None:
    """Load the networks while the visitor looks around. A mere look starts no download."""
    from botross.core.runtime import best_device
    from botross.style.network import download_notice

    if not download_notice(DEFAULTS):
        _load_networks(best_device().type)


def _previews(transfer: "Transfer", device: str | None = None, resume: Preview | None = None) -> Iterator[Preview]:
    deadline = None
    for preview in transfer.previews(device, resume):
        yield preview
        deadline = deadline or time.monotonic() + MAX_SECONDS  # a first download does not count
        if time.monotonic() >= deadline:
            return


def _load_networks(device: str) -> None:
    from botross.core.segmenter import Segmenter
    from botross.style.network import load_network

    Segmenter.from_pretrained(load_network(device).device)
