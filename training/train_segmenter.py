"""Fit the segmenter's head again, report its accuracy, label every painting and draw overlays to check by eye."""

import json
from pathlib import Path
from typing import Annotated

import numpy as np
import typer
from PIL import Image
from safetensors.torch import save_file
from tqdm.auto import tqdm

from botross.core.brushes import draw_labels
from botross.core.errors import exit_on_error
from botross.core.files import written_whole
from botross.core.images import decode_image, save_image
from botross.core.segmenter import HEAD_FILE, Head, Segmenter
from botross.data.fetch import fetch_data
from botross.train.labelling.labeller import Paintings, accuracy_on_test_split, fit_head, label_paintings
from botross.train.sheets import contact_sheet


def main(overlays: Annotated[Path, typer.Option(help="Where the overlay sheets go.")] = Path("runs/overlays")) -> None:
    paintings = Paintings(fetch_data())
    reader = Segmenter(Head())
    features = {
        name: reader.features(paintings.picture(name)).half().cpu() for name in tqdm(paintings.names, "Features")
    }
    head = fit_head(paintings, features)
    with written_whole(HEAD_FILE) as scratch:
        save_file(head.half().state_dict(), scratch, metadata={"labels": "model-labelled"})
    print(json.dumps(accuracy_on_test_split(Segmenter.from_pretrained(), paintings, features)))

    folder = label_paintings(paintings, features)
    for start in range(0, len(paintings.names), 25):
        tiles = [
            Image.blend(paintings.picture(name), draw_labels(np.array(decode_image(folder / name))), 0.65)
            for name in paintings.names[start : start + 25]
        ]
        save_image(contact_sheet(tiles, columns=5, width=250), overlays / f"{start:03}.jpg")


if __name__ == "__main__":
    with exit_on_error():
        typer.run(main)
