"""Score models on held-out label maps, and draw sheets to judge them by eye. See docs/painter.md for the measures."""

import json
from pathlib import Path
from typing import Annotated, Literal

import typer
from PIL import Image

from botross.core.brushes import BRUSHES, draw_labels
from botross.core.errors import BotRossError, exit_on_error
from botross.core.images import save_image
from botross.painting.sketches.reading import read_sketch
from botross.train.data.pairs import load_pairs
from botross.train.data.samples import load_samples
from botross.train.evaluate.metrics import Evaluator
from botross.train.labelling.evidence import to_public
from botross.train.models import open_model
from botross.train.options import TrainingOptions
from botross.train.sheets import contact_sheet

CRUDE_SKETCHES = Path(__file__).with_name("crude-sketches")


def main(
    models: Annotated[list[str], typer.Argument(help="Model folders, Hub ids, baseline runs, or 'bundled'.")],
    data: Annotated[
        str | None, typer.Option(help="The pairs that were trained on; by default the fetched data.")
    ] = None,
    split: Annotated[Literal["validation", "test"], typer.Option(help="Choose models on validation.")] = "validation",
    output: Annotated[Path, typer.Option(help="Where the sheets go, numbered like the models.")] = Path(
        "runs/evaluation"
    ),
) -> None:
    """Print a JSON line for the real paintings, then one for each model."""
    painters = [open_model(model) for model in models]
    pairs = load_pairs(data)
    samples = load_samples(pairs["train"], TrainingOptions.side)
    known = [sample for sample in samples if not sample.is_held_out]
    held_out = [sample for sample in samples if sample.is_held_out]
    if split == "test":
        held_out = load_samples(pairs.get("test", []), TrainingOptions.side)
    if len(held_out) < 2:
        raise BotRossError(f"The {split} split has {len(held_out)} pairs, and scoring needs two")
    paintings = [Image.fromarray(sample.painting) for sample in known]
    evaluator = Evaluator(paintings, [to_public(sample.labels) for sample in known])
    drawn = [to_public(sample.labels) for sample in held_out]
    real = [Image.fromarray(sample.painting) for sample in held_out]
    print(json.dumps({"model": "real paintings", "pictures": len(real), **evaluator.score([real], drawn)}))

    crude = [read_sketch(path, BRUSHES) for path in sorted(CRUDE_SKETCHES.glob("*.png"))]
    for number, (model, paint) in enumerate(zip(models, painters, strict=True), 1):
        takes = [[paint(sample.labels, seed + 2 * index) for index, sample in enumerate(held_out)] for seed in (0, 1)]
        print(json.dumps({"model": model, **evaluator.score(takes, drawn)}), flush=True)
        rows = zip(held_out, takes[0], evaluator.nearest(takes[0]), strict=True)
        tiles = [tile for sample, made, index in rows for tile in (draw_labels(sample.labels), made, paintings[index])]
        headings = ("Blob", "Bot", "Nearest training painting")
        save_image(contact_sheet(tiles, 6, 300, headings * 2), output / f"{number}-nearest.jpg")
        tiles = [tile for seed, labels in enumerate(crude) for tile in (draw_labels(labels), paint(labels, seed))]
        save_image(contact_sheet(tiles, 8, 300), output / f"{number}-crude.jpg")


if __name__ == "__main__":
    with exit_on_error():
        typer.run(main)
