from threading import Event

import numpy as np
import pytest
import torch
from PIL import Image

from botross.core.abandoning import AbandonedError, stopping_when
from botross.core.brushes import BRUSH_IDS, BRUSHES
from botross.painting.oil.finish import oil_finish


def convolve():
    with torch.inference_mode():
        return torch.conv2d(torch.ones(1, 1, 4, 4), torch.ones(1, 1, 3, 3)).numpy()


def finish():
    labels = np.full((24, 32), BRUSH_IDS["grass"], np.uint8)
    return np.array(oil_finish(Image.new("RGB", (64, 48), "green"), labels, BRUSHES))


@pytest.mark.parametrize("work", [convolve, finish])
def test_only_abandoned_work_stops_and_it_leaves_no_trace(work):
    abandoned = Event()
    with stopping_when(abandoned):
        before = work()
        abandoned.set()
        with pytest.raises(AbandonedError):
            work()
    assert not torch.is_inference_mode_enabled()
    assert np.array_equal(work(), before)
