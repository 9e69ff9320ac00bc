"""The platform is played by a `spaces` module that behaves as its source does: it pickles, and it refuses."""

import inspect
import pickle
import sys
from types import SimpleNamespace

import gradio as gr
import pytest

from botross.core.errors import BotRossError
from botross.core.runtime import best_device
from botross.ui.server.zerogpu import gpu_job


def job(steps, device=None):
    if steps < 0:
        raise BotRossError("Too few steps")
    yield from ((step, device) for step in range(steps))


@pytest.fixture
def platform(monkeypatch):
    state = SimpleNamespace(refusal=None, asked=[], warnings=[])

    def GPU(duration):
        def decorate(task):
            assert inspect.isgeneratorfunction(task)

            def lend(*args, **options):
                state.asked.append(duration)
                if state.refusal:
                    raise gr.Error("Sorry", title=state.refusal)
                yield from map(pickle.loads, map(pickle.dumps, task(*args, **options)))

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
    (seconds,) = platform.asked
    assert 1.5 * seconds <= 120 / 4


@pytest.mark.parametrize(
    ("refusal", "told"), [("ZeroGPU quota exceeded", "quota"), ("ZeroGPU queue timeout", "No GPU")]
)
def test_without_a_gpu_it_says_so_and_goes_on_on_the_cpu(platform, refusal, told):
    platform.refusal = refusal
    assert list(gpu_job(job, str)(1)) == [(0, "cpu")]
    assert [told in warning for warning in platform.warnings] == [True]


def test_the_jobs_own_error_reaches_the_visitor_and_is_not_retried(platform):
    with pytest.raises(gr.Error, match="Too few steps"):
        list(gpu_job(job, str)(-1))
    assert platform.warnings == []


def test_all_other_work_stays_on_the_cpu_although_cuda_looks_available(platform, monkeypatch):
    monkeypatch.setattr("torch.cuda.is_available", lambda: True)
    assert best_device().type == "cpu"
