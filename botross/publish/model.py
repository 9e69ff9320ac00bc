"""Publishing a painter, laid out so that both Bot Ross and plain diffusers load it."""

import io
import json
import tempfile
from pathlib import Path

import diffusers
import numpy as np

from botross.core.brushes import draw_labels
from botross.core.errors import BotRossError
from botross.painting.painter import Painter, painter_folder
from botross.painting.sketches.compose import compose_sketch
from botross.publish.bundle import bundle
from botross.publish.cards import render_card
from botross.publish.networks import EnlargerModel, GeneratorModel
from botross.publish.pipeline import BotRossPipeline
from botross.publish.upload import Files, Repo
from botross.train.outputs import RECORD, read_record
from botross.train.sheets import contact_sheet

_SAMPLES = 4


def model_files(repo_id: str, model: str | Path | None = None) -> Files:
    """The repository for `model` (a folder, a Hub id, or None for the bundled one): weights, code, card and samples."""
    painter = Painter.from_pretrained(model, device="cpu")
    folder = painter_folder(model)
    files: dict[str, Path | bytes] = {"pipeline.py": bundle(BotRossPipeline).encode()}
    index = {"_class_name": ["pipeline", BotRossPipeline.__name__], "_diffusers_version": diffusers.__version__}
    with tempfile.TemporaryDirectory() as scratch:
        painter.save_pretrained(scratch)  # in today's format, whichever it came in
        for part, kind in (("generator", GeneratorModel), ("enlarger", EnlargerModel)):
            index[part] = [f"modeling_{part}", kind.__name__]
            files[f"{part}/modeling_{part}.py"] = bundle(kind).encode()
            files |= {f"{part}/{file.name}": file.read_bytes() for file in Path(scratch, part).iterdir()}
    files["model_index.json"] = json.dumps(index, indent=2).encode()

    record = read_record(folder)
    files[RECORD] = json.dumps(record, indent=2).encode()
    files["samples.jpg"] = _samples(painter)
    parameters = sum(weight.numel() for weight in (*painter.generator.parameters(), *painter.enlarger.parameters()))
    facts = {"painter": painter, "brushes": painter.brushes, "parameters": parameters, "record": record}
    files["README.md"] = render_card("model", repo=repo_id, **facts)
    return files


def push_model(repo: Repo, folder: str | Path) -> None:
    """Publish the model that a training run has saved in `folder`, to a repository that `open_repo` has checked."""
    try:
        repo.upload(model_files(repo.id, folder))
    except BotRossError as error:
        retry = f"botross push model {repo.id} --model {folder}"
        raise BotRossError(f"{error}. The trained model is saved; to publish it, run: {retry}") from error


def _samples(painter: Painter) -> bytes:
    """A JPEG of the first few composed sketches, unpicked, above their paintings."""
    ids = [brush.id for brush in painter.brushes]
    sketches = [np.where(np.isin(each, ids), each, np.uint8(ids[0])) for each in map(compose_sketch, range(_SAMPLES))]
    tiles = [draw_labels(labels, painter.brushes) for labels in sketches]
    tiles += [painter.paint(labels, seed=seed, scale=1) for seed, labels in enumerate(sketches)]
    file = io.BytesIO()
    contact_sheet(tiles, _SAMPLES, 400).save(file, "JPEG", quality=90)
    return file.getvalue()
