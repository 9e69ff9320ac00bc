"""Score models on held-out label maps, and draw sheets to judge them by eye. See docs/training.md for the measures."""

import json
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
import typer
from PIL import Image

from botross.core.brushes import draw_labels, is_landscape
from botross.core.errors import BotRossError, exit_on_error
from botross.core.images import save_image
from botross.sketches.reading import read_sketch
from botross.train.data.training_set import TrainingSet
from botross.train.evaluate.metrics import Evaluator
from botross.train.labelling.evidence import to_public
from botross.train.models import find_model, open_model
from botross.train.options import TrainingOptions
from botross.train.outputs import read_record, write_record
from botross.train.sheets import contact_sheet

CRUDE_SKETCHES = Path(__file__).with_name("crude-sketches")
_OUTPUT = Path("runs/evaluation")
_MOST_KNOWN, _MOST_HELD_OUT, _MOST_SHOWN = 500, 200, 32


def main(
    models: Annotated[list[str], typer.Argument(help="Model folders, Hub ids, baseline runs, or 'bundled'.")],
    data: Annotated[str | None, typer.Option(help="The pairs that were trained on; else the fetched data.")] = None,
    classes: Annotated[Path | None, typer.Option(help="The table of classes that training was given.")] = None,
    split: Annotated[Literal["validation", "test"], typer.Option(help="Choose models on validation.")] = "validation",
    output: Annotated[Path, typer.Option(help="Where the sheets go, numbered like the models.")] = _OUTPUT,
    record: Annotated[bool, typer.Option("--record", help="Write each model's scores in its training.json.")] = False,
) -> None:
    """Print a JSON line for the real paintings, then one for each model."""
    if record and (unfit := [model for model in models if model != "bundled" and not _is_local_painter(Path(model))]):
        raise BotRossError(f"{unfit[0]}: --record takes only painters in folders of your own")
    painters, brush_sets = zip(*map(open_model, models), strict=True)
    brushes = min(brush_sets, key=len)  # an older model may lack a brush
    if not all(set(brushes) <= set(each) for each in brush_sets):
        raise BotRossError("These models have different brushes; score them one at a time, each on its own data")
    pairs = TrainingSet.open(data, TrainingOptions.side, brushes, classes)
    if tuple(pairs.brushes) != tuple(brushes):
        raise BotRossError(f"{data}: has other classes than the model's brushes")
    known, held_out = pairs.fitted[:_MOST_KNOWN], (pairs.test if split == "test" else pairs.held_out)[:_MOST_HELD_OUT]
    if len(held_out) < 2:
        raise BotRossError(f"The {split} split has {len(held_out)} pairs, and scoring needs two")
    as_scored = to_public if is_landscape(brushes) else np.asarray
    paintings = [Image.fromarray(sample.painting) for sample in known]
    evaluator = Evaluator(paintings, [as_scored(sample.labels) for sample in known])
    drawn = [as_scored(sample.labels) for sample in held_out]
    real = evaluator.score([[Image.fromarray(sample.painting) for sample in held_out]], drawn)
    print(json.dumps({"model": "real paintings", "pictures": len(held_out), **real}))

    crude = [read_sketch(path, brushes) for path in sorted(CRUDE_SKETCHES.glob("*.png")) if is_landscape(brushes)]
    for number, (model, paint) in enumerate(zip(models, painters, strict=True), 1):
        takes = [[paint(sample.labels, seed + 2 * index) for index, sample in enumerate(held_out)] for seed in (0, 1)]
        scores = evaluator.score(takes, drawn)
        print(json.dumps({"model": model, **scores}), flush=True)
        if record:
            recorded = {"split": split, "pictures": len(held_out), "model": scores, "real": real}
            write_record(find_model(model), read_record(find_model(model)) | {"scores": recorded})
        rows = zip(held_out, takes[0], evaluator.nearest(takes[0][:_MOST_SHOWN]), strict=False)
        tiles = [tile for each, made, at in rows for tile in (draw_labels(each.labels, brushes), made, paintings[at])]
        headings = ("Blob", "Bot", "Nearest training painting")
        save_image(contact_sheet(tiles, 6, 300, headings * 2), output / f"{number}-nearest.jpg")
        if tiles := [tile for seed, ids in enumerate(crude) for tile in (draw_labels(ids), paint(ids, seed))]:
            save_image(contact_sheet(tiles, 8, 300), output / f"{number}-crude.jpg")


def _is_local_painter(folder: Path) -> bool:
    return (folder / "generator").is_dir() or (folder / "model").is_dir()


if __name__ == "__main__":
    with exit_on_error():
        typer.run(main)
