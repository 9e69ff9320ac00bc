import json
import threading
import time
from types import SimpleNamespace

import datasets
import pytest
import torch
from huggingface_hub import constants, hf_api
from huggingface_hub.utils import _http
from PIL import Image, ImageFilter

from botross.core.brushes import BRUSHES, LEFT_OUT, draw_labels
from botross.painting.enlarger import Enlarger
from botross.painting.generator import Generator
from botross.painting.painter import Painter
from botross.sketches.compose import compose_sketch
from tests.publish.stand_in import TOKEN, StandInHub


@pytest.fixture
def hub(monkeypatch, tmp_path):
    """A stand-in Hub, which this process and its children use with a write token and an empty cache."""
    with StandInHub() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        home = tmp_path / "hf"
        environment = {
            "HF_ENDPOINT": server.url,
            "HF_HOME": str(home),
            "HF_HUB_CACHE": str(home / "hub"),
            "HF_TOKEN_PATH": str(home / "token"),
            "HF_HUB_DISABLE_XET": "1",
            "HF_HUB_DISABLE_TELEMETRY": "1",
        }
        for name, value in environment.items():
            monkeypatch.setenv(name, value)
            # The client, already imported here, read these into constants.
            monkeypatch.setattr(constants, "ENDPOINT" if name == "HF_ENDPOINT" else name, value)
        template = server.url + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(hf_api.api, "endpoint", server.url)
        monkeypatch.setenv("HF_TOKEN", TOKEN)
        monkeypatch.setattr(datasets.config, "HF_ENDPOINT", server.url)
        monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", home / "datasets")
        for asks_another_host in ("USE_PARQUET_EXPORT", "HF_UPDATE_DOWNLOAD_COUNTS"):
            monkeypatch.setattr(datasets.config, asks_another_host, False)
        # It retries a failing request for 23 seconds.
        monkeypatch.setattr(_http, "time", SimpleNamespace(**vars(time) | {"sleep": lambda seconds: None}))
        yield server
        server.shutdown()


@pytest.fixture
def pairs(tmp_path):
    """A folder of five small pairs, of which painting13.png is in the test split."""
    folder = tmp_path / "pairs"
    for part in ("paintings", "labels"):
        (folder / part).mkdir(parents=True)
    for number in range(13, 18):
        name, labels = f"painting{number}.png", compose_sketch(number, (128, 96))
        draw_labels(labels).filter(ImageFilter.GaussianBlur(2)).save(folder / "paintings" / name)
        labels = labels.copy()
        labels[-4:, :9] = LEFT_OUT
        Image.fromarray(labels).save(folder / "labels" / name)
    return folder


@pytest.fixture(scope="session")
def saved(tmp_path_factory):
    """The folder of a tiny untrained model, with the record of a fine-tuning run."""
    folder = tmp_path_factory.mktemp("model")
    torch.manual_seed(0)
    brushes = [(brush.name, brush.id, brush.colour) for brush in BRUSHES]
    generator = Generator(
        brushes, [8] * 5, 64, blocks=[[4], [4], [], [], [], [], [4]], emphasis=True, softening=0.4, degrid=True
    )
    Painter(generator, Enlarger(4, 1), "cpu").save_pretrained(folder)
    record = {
        "steps": 1200,
        "note": "a|b",
        "start_from": "someone/painter@v1",
        "options": {"steps": 10_000_000, "batch": 4},
        "scores": {"split": "test", "pictures": 9, "model": {"realism": 21.53219, "other": 77}, "real": {"realism": 1}},
    }
    (folder / "training.json").write_text(json.dumps(record))
    (folder / "optimizer.bin").write_bytes(b"not for the Hub")
    return folder
