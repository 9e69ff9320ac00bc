"""Opening whatever the training scripts are pointed at."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PIL import Image

from botross.core.brushes import Brush, Labels
from botross.core.runtime import best_device
from botross.painting.painter import Painter, painter_folder
from botross.train.baselines.pix2pix import Pix2Pix
from botross.train.checkpoint import FILE, read_state, saved_brushes
from botross.train.outputs import LOCAL_MODEL


def find_model(model: str) -> Path:
    """The folder of a model, of a run's model, of a Hub id, or of "bundled"."""
    if (Path(model) / "model").is_dir():
        return Path(model) / "model"
    return painter_folder(None if model == "bundled" else model)


def public_name(model: str) -> str:
    """What a published card may call `model`: never a path on this machine."""
    return LOCAL_MODEL if model != "bundled" and Path(model).expanduser().is_dir() else model


def open_model(model: str) -> tuple[Callable[[Labels, int], Image.Image], Sequence[Brush]]:
    """What `find_model` finds, or the run of a baseline, as a function of a label map and a seed; and its brushes."""
    state = read_state(Path(model) / FILE, lazily=True)
    if state and state["options"]["method"] != "botross":
        baseline = Pix2Pix(saved_brushes(state)).eval().to(best_device())
        baseline.load_state_dict(state["average"])
        return lambda labels, seed: baseline.paint(labels), baseline.brushes
    painter = Painter.from_pretrained(find_model(model))
    return lambda labels, seed: painter.paint(labels, seed=seed, scale=1), painter.brushes
