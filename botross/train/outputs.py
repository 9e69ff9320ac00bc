"""What a run leaves for people: the model, and previews of how it paints."""

import json
import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from PIL import Image

from botross.core.brushes import Labels, draw_labels
from botross.core.errors import BotRossError
from botross.core.files import PARTIAL, written_whole
from botross.core.images import save_image
from botross.painting.painter import Painter
from botross.painting.sketches.compose import compose_sketch
from botross.train.data.samples import Sample
from botross.train.sheets import contact_sheet

RECORD = "training.json"
_COMPOSED_SEEDS = (14, 9, 26)


def save_previews(run: Path, paint: Callable[[Labels], Image.Image], samples: Sequence[Sample], step: int) -> None:
    """A Blob / Bob / Bot sheet of `samples`, and a strip of crude sketches, which holds nobody else's picture."""
    rows = [(draw_labels(sample.labels), Image.fromarray(sample.painting), paint(sample.labels)) for sample in samples]
    sheet = contact_sheet([tile for row in rows for tile in row], 3, 448, ("Blob", "Bob", "Bot"))
    save_image(sheet, run / "previews" / f"pairs-{step:07}.jpg")
    crude = [paint(compose_sketch(seed)) for seed in _COMPOSED_SEEDS]
    save_image(contact_sheet(crude, len(crude), 448), run / "previews" / f"crude-{step:07}.jpg")


def read_record(model: Path) -> dict[str, Any]:
    """The facts of its training in the folder `model`, if it has any."""
    path = model / RECORD
    try:
        return dict(json.loads(path.read_bytes())) if path.exists() else {}
    except (OSError, ValueError, TypeError) as error:
        raise BotRossError(f"{path}: is not a JSON object ({error})") from error


def save_model(run: Path, painter: Painter, record: Mapping[str, object]) -> None:
    """Bring `run / "model"` up to date, each file whole, with the facts of its training for the model card."""
    with tempfile.TemporaryDirectory(dir=run, prefix=PARTIAL) as scratch:
        painter.save_pretrained(scratch)
        Path(scratch, RECORD).write_text(json.dumps(record, indent=2) + "\n")
        for file in sorted(Path(scratch).rglob("*.*")):
            with written_whole(run / "model" / file.relative_to(scratch)) as target:
                file.replace(target)
