"""Opening whatever the training scripts are pointed at."""

from collections.abc import Callable
from pathlib import Path

from PIL import Image

from botross.core.brushes import BRUSHES, Labels
from botross.core.runtime import best_device
from botross.painting.painter import Painter
from botross.train.checkpoint import FILE, read_checkpoint
from botross.train.pix2pix import Pix2Pix


def open_painter(model: str, device: str | None = None) -> Painter:
    """A model's folder, a run that holds one, a Hub id, or "bundled"."""
    if (Path(model) / "model").is_dir():
        return Painter.from_pretrained(Path(model) / "model", device)
    return Painter.from_pretrained(None if model == "bundled" else model, device)


def open_model(model: str) -> Callable[[Labels, int], Image.Image]:
    """What `open_painter` opens, or the run of a baseline, as a function of a label map and a seed."""
    state = read_checkpoint(Path(model)) if (Path(model) / FILE).exists() else None
    if state and state["options"]["method"] != "botross":
        baseline = Pix2Pix(BRUSHES).eval().to(best_device())
        baseline.load_state_dict(state["average"])
        return lambda labels, seed: baseline.paint(labels)
    painter = open_painter(model)
    return lambda labels, seed: painter.paint(labels, seed=seed, scale=1)
