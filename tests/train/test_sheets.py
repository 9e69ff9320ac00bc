import numpy as np
from PIL import Image

from botross.core.brushes import Brush
from botross.train.sheets import OVERLAY_SIDE, overlay_sheet


def test_a_name_is_written_whole_wherever_its_region_lies():
    def letter_pixels(left):
        labels = np.full((OVERLAY_SIDE, OVERLAY_SIDE), 1, np.uint8)
        labels[:, left : left + 10] = 0
        brushes = [Brush("drainpipe", 0, "#000000"), Brush("", 1, "#000000")]
        return np.sum(overlay_sheet([("", Image.new("RGB", labels.shape), labels)], brushes))

    edges = [letter_pixels(left) for left in (0, OVERLAY_SIDE - 10)]
    blank = 3 * 255 * 3 * OVERLAY_SIDE  # the white gap between the two tiles
    assert np.allclose(np.array(edges) - blank, letter_pixels(OVERLAY_SIDE // 2) - blank, rtol=0.05)
