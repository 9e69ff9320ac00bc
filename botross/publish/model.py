"""Publishing a painter, laid out so that both Bot Ross and plain diffusers load it."""

import json
import re
import tempfile
from pathlib import Path
from typing import Any

from botross.core.brushes import draw_labels
from botross.core.errors import BotRossError
from botross.core.hub import split_hub_id
from botross.painting.painter import Painter, painter_folder
from botross.painting.samples import sample_sketch
from botross.publish.bundle import bundle
from botross.publish.cards import render_card
from botross.publish.networks import EnlargerModel, GeneratorModel
from botross.publish.pipeline import BotRossPipeline, code_files, model_index
from botross.publish.samples import encoded, samples_sheet
from botross.publish.upload import Repo
from botross.train.outputs import RECORD, read_record

_PARTS = {"generator": GeneratorModel, "enlarger": EnlargerModel}
_UNPUBLISHED = ("Painter.from_pretrained", "Painter.save_pretrained")


def model_files(repo_id: str | None, model: str | Path | None = None, licence: str | None = None) -> dict[str, bytes]:
    """The repository for `model` (a folder, a Hub id, or None for the bundled one): weights, code, card and samples.

    Without `repo_id`, the card tells how to run the files from a folder.
    """
    painter = Painter.from_pretrained(model, device="cpu")
    facts = card_facts(painter, model, licence)
    with tempfile.TemporaryDirectory() as scratch:
        painter.save_pretrained(scratch)  # in today's format, whichever it came in
        weights = {f"{file.parent.name}/{file.name}": file.read_bytes() for file in sorted(Path(scratch).glob("*/*"))}
    return {
        "README.md": render_card("model", repo=repo_id, **facts),
        "model_index.json": model_index(BotRossPipeline, _PARTS),
        **{name: bundle(kind, _UNPUBLISHED).encode() for name, kind in code_files(BotRossPipeline, _PARTS).items()},
        **weights,
        RECORD: json.dumps(facts["record"], indent=2).encode(),
        "sketch.png": encoded(draw_labels(sample_sketch(painter), painter.brushes)),
        "samples.jpg": samples_sheet(painter),
    }


def card_facts(painter: Painter, model: str | Path | None, licence: str | None) -> dict[str, Any]:
    """What a card says of a model. Only the bundled one has a default licence; others' owners choose theirs."""
    if licence and not re.fullmatch(r"[\w.-]+", licence, re.ASCII):
        raise BotRossError(f"{licence}: is not a licence's id on the Hub, such as mit, cc-by-4.0 or cc-by-nc-4.0")
    record = read_record(painter_folder(model))
    base_model, _ = split_hub_id(str(record.get("start_from"))) or (None, None)
    networks = (painter.generator, painter.enlarger)
    return {
        "painter": painter,
        "brushes": painter.brushes,
        "record": record,
        "parameters": sum(weight.numel() for network in networks for weight in network.parameters()),
        "licence": licence.lower() if licence else "mit" if model is None else "unknown",
        "base_model": base_model,
    }


def push_model(repo: Repo, folder: str | Path) -> None:
    """Publish the model that a training run has saved in `folder`, to a repository that `open_repo` has checked."""
    try:
        repo.upload(model_files(repo.id, folder))
    except BotRossError as error:
        retry = f"botross push model {repo.id} --model {folder}"
        raise BotRossError(f"{error}. The trained model is saved; to publish it, run: {retry}") from error
