"""Opening whatever the training scripts are pointed at."""

from collections.abc import Callable
from pathlib import Path

from PIL import Image

from botross.core.brushes import BRUSHES, Labels
from botross.core.runtime import best_device
from botross.painting.painter import Painter, painter_folder
from botross.train.baselines.pix2pix import Pix2Pix
from botross.train.checkpoint import FILE, read_state


def find_model(model: str) -> Path:
    """The folder of a model, of a run's model, of a Hub id, or of "bundled"."""
    if (Path(model) / "model").is_dir():
        return Path(model) / "model"
    return painter_folder(None if model == "bundled" else model)


def open_model(model: str) -> Callable[[Labels, int], Image.Image]:
    """What `find_model` finds, or the run of a baseline, as a function of a label map and a seed."""
    state = read_state(Path(model) / FILE, lazily=True)
    if state and state["options"]["method"] != "botross":
        baseline = Pix2Pix(BRUSHES).eval().to(best_device())
        baseline.load_state_dict(state["average"])
        return lambda labels, seed: baseline.paint(labels)
    painter = Painter.from_pretrained(find_model(model))
    return lambda labels, seed: painter.paint(labels, seed=seed, scale=1)
