"""Running a job on ZeroGPU, which lends a GPU call by call against the visitor's daily quota."""

import logging
import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import gradio as gr
import httpx

from botross.core.errors import BotRossError
from botross.core.startup import on_zero_gpu
from botross.ui.shared.messages import friendly

GPU_SECONDS = 20
"""Asked for a job that gives no estimate of its own."""
MAX_GPU_SECONDS = 80
"""The platform wants 1.5 times the asked time left of the quota, which is 120 s for anonymous visitors."""


def gpu_job[Step](
    job: Callable[..., Iterator[Step]],
    load: Callable[[str], object],
    seconds: Callable[..., float] = lambda *args, **options: GPU_SECONDS,
) -> Callable[..., Iterator[Step]]:
    """On ZeroGPU, run `job(..., device="cuda")` as one call, and on the CPU if that fails. Elsewhere, `job`.

    Call it before the app is launched: `load(device)` must put the job's networks in place by then. `seconds` takes the
    job's arguments and estimates its time on the GPU. If the GPU is lost midway, the CPU's call also gets
    `resume=` the last step. The job runs in a forked process, so its arguments and steps are pickled and may hold no
    CUDA tensors.
    """
    if not on_zero_gpu():
        return job
    import spaces

    def duration(*args: Any, **options: Any) -> int:
        return min(math.ceil(seconds(*args, **options)), MAX_GPU_SECONDS)

    @spaces.GPU(duration=duration)  # The platform stops an app that has no such function at launch.
    @friendly  # Only a gr.Error keeps its text across the fork.
    def on_gpu(*args: Any, **options: Any) -> Iterator[Step]:
        yield from job(*args, **options, device="cuda")

    try:
        load("cuda")
        load("cpu")  # The platform deletes cached weights once it has packed them, so this cannot wait.
    except (BotRossError, OSError) as error:
        logging.getLogger(__name__).warning("%s. Its jobs will run on the CPU.", error)
        return partial(job, device="cpu")

    def run(*args: Any, **options: Any) -> Iterator[Step]:
        progress: dict[str, Step] = {}
        try:
            for step in on_gpu(*args, **options):
                progress["resume"] = step
                yield step
            return
        except gr.Error as error:
            if not error.title.startswith("ZeroGPU"):  # The platform's own errors all have such a title.
                raise
            cause = "Your GPU quota is used up" if "quota" in error.title else "No GPU is available"
        except (RuntimeError, httpx.HTTPError):  # The platform's scheduler failed, or could not be reached.
            cause = "No GPU is available"
        gr.Warning(f"{cause}, so this continues on the CPU, which is slower.")
        yield from job(*args, **options, **progress, device="cpu")

    return run
