"""Train ours and pix2pix from scratch on drawn house fronts, giving pix2pix four times the compute.

python -m benchmarks.training.versus_pix2pix train runs/streets --seconds 150
python -m benchmarks.training.versus_pix2pix score runs/streets
"""

import json
import os
import time
from dataclasses import replace
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import Annotated

import numpy as np
import torch
import typer
from PIL import Image

from benchmarks.training.streets import BRUSHES, SIDE, draw_street
from botross.core.brushes import draw_labels
from botross.core.images import load_image, save_image
from botross.train.data.training_set import TrainingSet
from botross.train.evaluate.metrics import Evaluator
from botross.train.loop import Trainer
from botross.train.models import open_model
from botross.train.options import PRESETS, for_method
from botross.train.sheets import contact_sheet

FITTED, HELD_OUT = range(400), range(400, 432)  # as many pairs to train on as pix2pix's own facades
HANDICAP = 4
app = typer.Typer()


@app.command()
def train(
    output: Path,
    seconds: Annotated[float, typer.Option(help="Our budget: of the GPU's time, or without one of CPU time.")] = 150,
    only: Annotated[str | None, typer.Option(help="Train just ours, or just pix2pix.")] = None,
) -> None:
    """Train both, and save what each paints from the held-out label maps."""
    cuda = torch.cuda.is_available()
    with ThreadPool(os.cpu_count()) as pool:
        data = TrainingSet(pool.map(draw_street, FITTED), (), BRUSHES)
        held_out = pool.map(draw_street, HELD_OUT)
    ours = replace(PRESETS["gpu"], crop=(176, 176), compile=False) if cuda else PRESETS["cpu"]
    ours = replace(ours, side=SIDE, minutes=seconds / 60, enlarger_steps=0, checkpoint_seconds=240)
    theirs = replace(for_method(ours, "pix2pix"), minutes=HANDICAP * seconds / 60, batch=8 if cuda else 1)
    for name, options in (("ours", ours), ("pix2pix", theirs)):
        if only not in (None, name):
            continue
        run = output / "runs" / name
        trainer = Trainer(run, options, data)
        trainer.clock = time.monotonic if cuda else time.process_time
        trainer.train()
        # Ours chooses its colours from the training pairs, so neither sees the held-out pictures.
        paint, _ = open_model(str(run))
        for seed, sample in enumerate(held_out):
            save_image(paint(sample.labels, seed), output / name / f"{seed:02}.png")
        device = torch.cuda.get_device_name() if cuda else "cpu"
        progress = trainer.progress
        facts = {"seconds": round(progress.seconds), "steps": progress.step, "batch": options.batch, "device": device}
        (output / f"{name}.json").write_text(json.dumps(facts))


@app.command()
def score(output: Path) -> None:
    """Print the scores of `training/evaluate.py` for both, and draw the first held-out pairs."""
    known, held_out = [draw_street(seed) for seed in FITTED[:64]], [draw_street(seed) for seed in HELD_OUT]
    evaluator = Evaluator([Image.fromarray(each.painting) for each in known], [each.labels for each in known])
    columns = {"Real": [Image.fromarray(each.painting) for each in held_out]}
    for name in ("pix2pix", "ours"):
        columns[name] = [load_image(output / name / f"{index:02}.png") for index in range(len(held_out))]
    for name, pictures in columns.items():
        facts = {} if name == "Real" else json.loads((output / f"{name}.json").read_text())
        error = np.abs(np.array(pictures, int) - np.array(columns["Real"])).mean()
        scores = evaluator.score([pictures], [each.labels for each in held_out])
        print(json.dumps({"model": name, **facts, **scores, "pixel error": round(error, 1)}))
    columns = {"Labels": [draw_labels(each.labels, BRUSHES) for each in held_out], **columns}
    headings = ["Labels", "Real", f"pix2pix, {HANDICAP}x the compute", "Bot Ross"]
    tiles = [pictures[row] for row in range(3) for pictures in columns.values()]
    save_image(contact_sheet(tiles, len(columns), SIDE, headings), output / "streets.jpg")


if __name__ == "__main__":
    app()
