"""Fine-tune the bundled painter on 20 pictures in a woodblock manner, and show that its shapes survive.

    python -m benchmarks.training.woodblock runs/woodblock --seconds 1200

The pictures are fetched paintings that a filter flattens, outlines and tints. `blobify` labels them, mistakes and all.
"""

import json
import time
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import cv2
import numpy as np
import torch
import typer
from PIL import Image

from botross import blobify
from botross.core.brushes import BRUSHES
from botross.core.images import load_image, save_image
from botross.data.fetch import fetch_data
from botross.data.split import TEST_SPLIT
from botross.painting.painter import Painter
from botross.sketches.reading import read_sketch
from botross.train.data.samples import load_samples
from botross.train.loop import Trainer
from botross.train.options import PRESETS, Preset, for_fine_tuning
from botross.train.outputs import read_record
from botross.train.sheets import contact_sheet

PICTURES = 20
SKETCHES = [Path(__file__).parents[2] / f"examples/sketches/{name}.png" for name in ("winter-cabin", "mountain-lake")]
_PAPER, _INK = np.array([244, 230, 196]), np.array([30, 34, 62])


def woodblock(picture: Image.Image) -> Image.Image:
    """Flat areas in a few tones of indigo, paper and the picture's own hues, with ink lines between them."""
    flat = cv2.medianBlur(cv2.pyrMeanShiftFiltering(np.array(picture), 7, 28), 5)
    grey = cv2.cvtColor(flat, cv2.COLOR_RGB2GRAY)
    tone = (np.digitize(grey, [45, 90, 140, 195])[..., None] + 1) / 5
    inked = _INK + tone * (_PAPER - _INK) + 0.6 * (flat - grey[..., None].astype(int))
    lines = cv2.GaussianBlur(cv2.Canny(cv2.GaussianBlur(grey, (0, 0), 1.2), 30, 70), (0, 0), 0.6)[..., None] / 170
    return Image.fromarray((inked + lines.clip(0, 1) * (_INK - inked)).clip(0, 255).astype(np.uint8))


def pairs(folder: Path) -> list[dict[str, Any]]:
    """The pairs as rows for `load_samples`. They are kept in `folder`, so a second run needs no download."""
    if len([*folder.glob("labels/*.png")]) < PICTURES:
        paintings = [path for path in sorted(fetch_data().glob("paintings/*.png")) if path.name not in TEST_SPLIT]
        for path in paintings[:: len(paintings) // PICTURES][:PICTURES]:
            picture = woodblock(load_image(path))
            save_image(picture, folder / "paintings" / path.name)
            save_image(blobify(picture), folder / "labels" / path.name)
    labels = {path.name: Image.fromarray(read_sketch(path, BRUSHES)) for path in sorted(folder.glob("labels/*.png"))}
    return [{"name": name, "painting": folder / "paintings" / name, "label": label} for name, label in labels.items()]


def shape_agreement(a: Image.Image, b: Image.Image) -> float:
    """The correlation of two pictures' brightness in a band of 4 to 32 pixels, which holds boughs, roofs and walls."""
    greys = [np.array(each.convert("L"), np.float32) for each in (a, b)]
    bands = [(cv2.GaussianBlur(grey, (0, 0), 1.5) - cv2.GaussianBlur(grey, (0, 0), 8)).ravel() for grey in greys]
    return float(np.corrcoef(bands)[0, 1])


def main(
    output: Path,
    seconds: Annotated[
        float, typer.Option(help="Of CPU time, over all cores. Ten minutes on two cores is 1200.")
    ] = 1200,
    steps: int = 10**6,
    preset: Preset = "cpu",
    keep_shapes: bool = True,
) -> None:
    options = replace(for_fine_tuning(PRESETS[preset]), minutes=seconds / 60, steps=steps, keep_shapes=keep_shapes)
    start = Painter.from_pretrained()
    samples = load_samples(pairs(output / "pairs"), start.generator.side)
    trainer = Trainer(output / "run", options, samples, start, start_name="bundled")
    trainer.clock = time.monotonic if torch.cuda.is_available() else time.process_time
    trainer.train()

    sketches = [read_sketch(path, start.brushes) for path in SKETCHES]
    columns = {"Bundled": [start.paint(labels, scale=1) for labels in sketches]}
    for folder in sorted((output / "run/snapshots").iterdir()):
        tuned, record = Painter.from_pretrained(folder), read_record(folder)
        pictures = columns[f"Step {record['steps']}"] = [tuned.paint(labels, scale=1) for labels in sketches]
        before = [start.render(labels, tuned.choose_palette(labels)) for labels in sketches]
        shapes = round(float(np.mean([*map(shape_agreement, before, pictures, strict=True)])), 2)
        facts = {name: record[name] for name in ("steps", "seconds")}
        print(json.dumps(facts | {"validation": record["validation"]["score"], "shape agreement": shapes}))
    columns["Bundled, through the filter"] = [woodblock(picture) for picture in columns["Bundled"]]
    bundled, *snapshots, filtered = columns
    names = [bundled, *dict.fromkeys(snapshots[at] for at in (0, len(snapshots) // 2, -1)), filtered]
    tiles = [columns[name][row] for row in range(len(sketches)) for name in names]
    save_image(contact_sheet(tiles, len(names), 400, names), output / "fine-tuning.jpg")


if __name__ == "__main__":
    typer.run(main)
