"""From a folder of pairs to a running Space, with every step going through the stand-in Hub."""

import os
import re
import runpy
import subprocess
import sys
import threading
from contextlib import contextmanager

import numpy as np
import pytest
from gradio_client import Client, handle_file

from botross.core.images import load_image
from botross.painting.painter import Painter
from botross.publish.space import CHECKOUT
from tests.publish.stand_in import READ_TOKEN

TRAIN = [CHECKOUT / "training/train_painter.py", "--preset", "smoke", "--steps", "2", "--push_to_hub"]


@contextmanager
def running_space(folder, environment):
    """A client of `python app.py` in `folder`, whose own `botross/` comes before the installed one."""
    environment = os.environ | environment | {"PYTHONUNBUFFERED": "1"}
    with subprocess.Popen([sys.executable, "app.py"], cwd=folder, env=environment, stdout=subprocess.PIPE) as app:
        watchdog = threading.Timer(600, app.kill)
        watchdog.start()
        try:
            addresses = (re.search(r"http://127\.0\.0\.1:\d+", line.decode()) for line in app.stdout)
            client = Client(next(filter(None, addresses))[0], download_files=folder / "downloads")
            yield client
            client.close()
        finally:
            watchdog.cancel()
            app.kill()


def test_train_push_and_serve_from_the_ids_alone(hub, botross, pairs, tmp_path):
    botross("push", "dataset", "tester/pairs", "--data", pairs)
    run = tmp_path / "run"
    options = ["--data", "tester/pairs", "--output", run, "--hub_model_id", "tester/painter"]
    subprocess.run([sys.executable, *TRAIN, *options], check=True)
    botross("push", "space", "tester/app", "--model", "tester/painter", "--dataset", "tester/pairs")

    space, folder = hub.repos["space", "tester/app"], tmp_path / "space"
    for name, contents in space.files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(contents)
    empty = {name: str(tmp_path / "empty" / name) for name in ("HF_HOME", "HF_HUB_CACHE", "BOTROSS_CACHE")}
    sketch = pairs / "labels/painting14.png"
    with running_space(folder, space.variables | empty) as client:
        painting = load_image(client.predict(handle_file(sketch), api_name="/paint"))
        themes, _ = client.predict(None, k=2, api_name="/find_themes")

    ours = Painter.from_pretrained(run / "model").paint(sketch)
    assert np.abs(np.asarray(painting, int) - ours).max() <= 1
    names = sorted(name for theme in themes["themes"] for name in theme["files"])
    assert names == sorted(path.name for path in (pairs / "paintings").iterdir())


def test_a_token_without_access_stops_training_before_it_starts(hub, pairs, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", READ_TOKEN)
    monkeypatch.setattr(sys, "argv", list(map(str, [*TRAIN, "--data", pairs, "--output", tmp_path / "run"])))
    with pytest.raises(SystemExit, match="403"):
        runpy.run_path(sys.argv[0], run_name="__main__")
    assert not (tmp_path / "run").exists()
