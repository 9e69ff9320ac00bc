"""Running a job on ZeroGPU, which lends a GPU call by call against the visitor's daily quota."""

from collections.abc import Callable, Iterator
from typing import Any

import gradio as gr

from botross.core.startup import on_zero_gpu
from botross.ui.shared.messages import friendly

GPU_SECONDS = 20
"""Asked for each job. The platform wants 1.5 times this left of the quota, which is 120 s for anonymous visitors."""


def gpu_job[Step](job: Callable[..., Iterator[Step]], load: Callable[[str], object]) -> Callable[..., Iterator[Step]]:
    """On ZeroGPU, run `job(..., device="cuda")` as one call, or on the CPU if no GPU is granted. Elsewhere, `job`.

    Call it before the app is launched: `load(device)` must put the job's networks in place by then.
    The job runs in a forked process, so its arguments and steps are pickled and may hold no CUDA tensors.
    """
    if not on_zero_gpu():
        return job
    import spaces

    load("cuda")
    load("cpu")  # now, because the platform deletes cached weights once it has packed them

    @spaces.GPU(duration=GPU_SECONDS)
    @friendly  # only a gr.Error keeps its text across the fork
    def on_gpu(*args: Any, **options: Any) -> Iterator[Step]:
        yield from job(*args, **options, device="cuda")

    def run(*args: Any, **options: Any) -> Iterator[Step]:
        try:
            yield from on_gpu(*args, **options)
            return
        except gr.Error as error:
            if not error.title.startswith("ZeroGPU"):  # the platform titles all its own errors so
                raise
            cause = "Your GPU quota is used up" if "quota" in error.title else "No GPU could be had"
        gr.Warning(f"{cause}, so this goes on on the CPU, which is slower.")
        yield from job(*args, **options, device="cpu")

    return run
