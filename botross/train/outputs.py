"""What a run leaves for people: the model, and previews of how it paints."""

import json
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from PIL import Image

from botross.core.brushes import Labels, draw_labels, is_landscape
from botross.core.errors import BotRossError
from botross.core.files import PARTIAL, written_whole
from botross.core.images import save_image
from botross.painting.enlarger import Enlarger
from botross.painting.painter import Painter
from botross.painting.storage import save_network
from botross.sketches.compose import compose_sketch
from botross.train.data.training_set import TrainingSet
from botross.train.sheets import contact_sheet

RECORD = "training.json"
LOCAL_MODEL = "a local model"
_COMPOSED_SEEDS = (14, 9, 26)


def save_previews(run: Path, paint: Callable[[Labels], Image.Image], data: TrainingSet, step: int) -> None:
    """A sheet of four pairs beside the model's pictures, and for landscapes a strip of crude sketches."""
    samples = [*data.held_out, *data.fitted][:4]
    rows = [
        (draw_labels(each.labels, data.brushes), Image.fromarray(each.painting), paint(each.labels)) for each in samples
    ]
    sheet = contact_sheet([tile for row in rows for tile in row], 3, 448, ("Labels", "Real", "Painted"))
    save_image(sheet, run / "previews" / f"pairs-{step:07}.jpg")
    if is_landscape(data.brushes):
        crude = [paint(compose_sketch(seed)) for seed in _COMPOSED_SEEDS]
        save_image(contact_sheet(crude, len(crude), 448), run / "previews" / f"crude-{step:07}.jpg")


def read_record(model: Path) -> dict[str, Any]:
    """The facts of its training in the folder `model`, if it has any."""
    path = model / RECORD
    try:
        return dict(json.loads(path.read_bytes())) if path.exists() else {}
    except (OSError, ValueError, TypeError) as error:
        raise BotRossError(f"{path}: is not a JSON object ({error})") from error


def write_record(model: Path, record: Mapping[str, object]) -> None:
    with written_whole(model / RECORD) as scratch:
        scratch.write_text(json.dumps(record, indent=2) + "\n")


def save_model(run: Path, painter: Painter, record: Mapping[str, object], folder: str = "model") -> None:
    """Bring `run / folder` up to date, with the facts of its training for the model card."""
    with _updating(run, run / folder) as scratch:
        painter.save_pretrained(scratch)
        write_record(scratch, record)


def share_enlarger(run: Path, enlarger: Enlarger) -> None:
    """Give the enlarger, which is trained last, to all the run's models. `model/` is last, as a resume reads it."""
    for folder in [*run.glob("snapshots/*/enlarger"), *run.glob("best/enlarger"), run / "model/enlarger"]:
        with _updating(run, folder) as scratch:
            save_network(enlarger, scratch)


@contextmanager
def _updating(run: Path, folder: Path) -> Iterator[Path]:
    """Yield a scratch folder, and then move each of its files whole to the same place in `folder`."""
    run.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=run, prefix=PARTIAL) as scratch:
        yield Path(scratch)
        for file in sorted(Path(scratch).rglob("*.*")):
            with written_whole(folder / file.relative_to(scratch)) as target:
                file.replace(target)
