"""The platform is played by a `spaces` module that behaves as its source does: it pickles, and it refuses."""

import inspect
import pickle
import sys
from itertools import islice
from types import SimpleNamespace

import gradio as gr
import pytest

from botross.core.errors import BotRossError
from botross.core.runtime import best_device
from botross.ui.server.zerogpu import gpu_job


def job(steps, device=None, resume=(-1, None)):
    if steps < 0:
        raise BotRossError("Too few steps")
    yield from ((step, device) for step in range(resume[0] + 1, steps))


@pytest.fixture
def platform(monkeypatch):
    state = SimpleNamespace(refusal=None, steps_granted=0, asked=[], warnings=[])

    def GPU(duration):
        def decorate(task):
            assert inspect.isgeneratorfunction(task)

            def lend(*args, **options):
                state.asked.append(duration(*args, **options))
                steps = map(pickle.loads, map(pickle.dumps, task(*args, **options)))
                if state.refusal:
                    yield from islice(steps, state.steps_granted)
                    raise state.refusal
                yield from steps

            return lend

        return decorate

    monkeypatch.setenv("SPACES_ZERO_GPU", "true")
    monkeypatch.setitem(sys.modules, "spaces", SimpleNamespace(GPU=GPU))
    monkeypatch.setattr(gr, "Warning", state.warnings.append)
    return state


def test_elsewhere_the_job_is_untouched():
    assert gpu_job(job, pytest.fail) is job


def test_a_whole_job_is_one_call_that_an_anonymous_quota_covers(platform):
    loaded = []
    run = gpu_job(job, loaded.append)
    assert loaded == ["cuda", "cpu"]
    assert list(run(2)) == [(0, "cuda"), (1, "cuda")]
    list(gpu_job(job, str, seconds=lambda steps: 0.5 * steps)(9))
    list(gpu_job(job, str, seconds=lambda steps: 1000)(1))
    assert platform.asked == [20, 5, 120 / 1.5]


@pytest.mark.parametrize(
    ("refusal", "told"),
    [
        (gr.Error("Sorry", title="ZeroGPU quota exceeded"), "quota"),
        (gr.Error("Sorry", title="ZeroGPU queue timeout"), "No GPU"),
        (RuntimeError("ZeroGPU API /schedule error: 502"), "No GPU"),
    ],
)
def test_without_a_gpu_it_says_so_and_goes_on_on_the_cpu(platform, refusal, told):
    platform.refusal = refusal
    assert list(gpu_job(job, str)(1)) == [(0, "cpu")]
    assert [told in warning for warning in platform.warnings] == [True]


def test_a_job_that_loses_its_gpu_goes_on_from_its_last_step(platform):
    platform.refusal, platform.steps_granted = gr.Error("GPU task aborted", title="ZeroGPU worker error"), 2
    assert list(gpu_job(job, str)(3)) == [(0, "cuda"), (1, "cuda"), (2, "cpu")]


def test_a_network_that_cannot_be_downloaded_does_not_stop_the_launch(platform):
    def load(device):
        raise BotRossError("The network could not be downloaded")

    assert list(gpu_job(job, load)(1)) == [(0, "cpu")]


def test_the_jobs_own_error_reaches_the_visitor_and_is_not_retried(platform):
    with pytest.raises(gr.Error, match="Too few steps"):
        list(gpu_job(job, str)(-1))
    assert platform.warnings == []


def test_all_other_work_stays_on_the_cpu_although_cuda_looks_available(platform, monkeypatch):
    monkeypatch.setattr("torch.cuda.is_available", lambda: True)
    assert best_device().type == "cpu"
