import numpy as np
import pytest
from PIL import Image

from botross.core.brushes import draw_labels
from botross.painting.sketches.compose import compose_sketch


@pytest.fixture
def pairs_folder(tmp_path):
    """Six pairs whose paintings are their own sketches with grain."""
    folder = tmp_path / "pairs"
    for part in ("paintings", "labels"):
        (folder / part).mkdir(parents=True)
    for index in range(6):
        labels = compose_sketch(index, (96, 72))
        grain = np.random.default_rng(index).normal(0, 6, (72, 96, 3))
        painting = (np.array(draw_labels(labels)) + grain).clip(0, 255).astype(np.uint8)
        Image.fromarray(painting).save(folder / "paintings" / f"view{index}.png")
        Image.fromarray(labels).save(folder / "labels" / f"view{index}.png")
    return folder
