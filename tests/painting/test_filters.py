import numpy as np
import torch
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from botross.painting.filters import halved, without_grid


def test_halving_is_pillows_lanczos():
    values = np.random.default_rng(0).random((24, 32), np.float32)
    expected = np.array(Image.fromarray(values).resize((16, 12), Image.Resampling.LANCZOS))
    ours = halved(torch.from_numpy(values).expand(1, 3, -1, -1))[0, 1].numpy()
    np.testing.assert_allclose(ours[3:-3, 3:-3], expected[3:-3, 3:-3], atol=1e-5)


@given(st.integers(0, 1000))
def test_a_checkerboard_goes_and_a_slope_stays(seed):
    torch.manual_seed(seed)
    slope = torch.linspace(0, 1, 40).expand(1, 3, 32, 40)
    tile = torch.randn(1, 3, 2, 2)
    cleaned = without_grid(slope + (tile - tile.mean((2, 3), keepdim=True)).repeat(1, 1, 16, 20))
    torch.testing.assert_close(cleaned, slope, atol=0.003, rtol=0)
