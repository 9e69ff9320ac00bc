"""Our convolutions against torch's."""

import errno
from concurrent.futures import ThreadPoolExecutor

import numba
import numpy as np
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch import nn

from botross.style import winograd_tiles as tiles
from botross.style.winograd import WinogradLayer


def value_and_gradient(function, values):
    result = function(values := values.clone().requires_grad_())
    return result.detach(), torch.autograd.grad(result.square().sum(), values)[0]


@given(
    st.tuples(st.integers(4, 90), st.integers(4, 90)),
    st.tuples(st.integers(1, 20), st.integers(1, 20)),
    st.sampled_from([0, 1]),
    st.sampled_from([1, 2]),
    st.sampled_from([1, 3]),
)
def test_winograd_is_torchs_layer_forwards_and_backwards(size, channels, padding, pool, threads):
    torch.manual_seed(size[0])
    plain, values = nn.Conv2d(*channels, 3, padding=padding), torch.randn(1, channels[0], *size)
    expected = value_and_gradient(lambda x: nn.AvgPool2d(pool)(plain(x).relu()), values)
    usual = torch.get_num_threads()
    torch.set_num_threads(threads)
    try:
        actual = value_and_gradient(WinogradLayer(plain.weight, plain.bias, padding, pool), values)
        with ThreadPoolExecutor() as later:
            assert later.submit(torch.get_num_threads).result() == threads
    finally:
        torch.set_num_threads(usual)
    torch.testing.assert_close(actual[0], expected[0], atol=2e-4, rtol=1e-4)
    # Rounding decides whether a value next to zero passes the ReLU, which shows in the gradient around it.
    assert torch.isclose(actual[1], expected[1], atol=2e-4, rtol=1e-4).float().mean() > 0.995


def test_compiled_code_that_was_cut_short_is_compiled_again(tmp_path, monkeypatch):
    def double(values):
        values[0] *= 2

    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    tiles._compiled("(f8[::1],)")(double)
    kept = {path: path.stat().st_size for path in tmp_path.rglob("*.nb?")}
    assert len(kept) == 2
    for path, size in kept.items():
        path.write_bytes(path.read_bytes()[: size // 2])
    tiles._compiled("(f8[::1],)")(double)(values := np.ones(1))
    assert values[0] == 2
    assert all(path.stat().st_size > 0.9 * size for path, size in kept.items())


def test_a_full_disk_under_the_cache_costs_only_time(tmp_path, monkeypatch):
    def double(values):
        values[0] *= 2

    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(numba.core.caching.IndexDataCacheFile, "_open_for_write", full)
    tiles._compiled("(f8[::1],)")(double)(values := np.ones(1))
    assert values[0] == 2
