"""The partial download, from a loopback Hub that holds a small file of the same form."""

import hashlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from types import SimpleNamespace

import huggingface_hub
import pytest
import torch
from safetensors.torch import save

from botross.core import vgg_weights
from botross.core.errors import BotRossError

WHOLE = save({"features.0.weight": torch.arange(6.0).view(2, 3), "head.weight": torch.zeros(1000)})
PART = WHOLE[:-4000]


@pytest.fixture
def hub(tmp_path, monkeypatch):
    state = SimpleNamespace(status=206, body=PART, ranges=[])

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            state.ranges.append(self.headers["Range"])
            self.send_response(state.status)
            self.end_headers()
            self.wfile.write(state.body)

    monkeypatch.setattr(vgg_weights, "PART_BYTES", len(PART))
    monkeypatch.setattr(vgg_weights, "PART_SHA256", hashlib.sha256(PART).hexdigest())
    monkeypatch.setattr(huggingface_hub.constants, "HF_ASSETS_CACHE", tmp_path / "assets")
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", tmp_path / "hub")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setattr(huggingface_hub, "hf_hub_url", lambda *_, **__: f"http://127.0.0.1:{server.server_port}/")
        yield state
        server.shutdown()


def values():
    return {name: tensor.tolist() for name, tensor in vgg_weights.vgg_weights().items()}


@pytest.mark.parametrize(("status", "body"), [(206, PART), (200, WHOLE)], ids=["range", "range ignored"])
def test_only_the_part_is_asked_for_and_it_is_kept_until_it_is_damaged(hub, tmp_path, status, body):
    hub.status, hub.body = status, body
    assert not vgg_weights.is_vgg_downloaded()
    assert values() == values() == {"features.0.weight": [[0, 1, 2], [3, 4, 5]]}
    assert hub.ranges == [f"bytes=0-{len(PART) - 1}"]
    (kept,) = tmp_path.rglob("*.part")
    kept.write_bytes(PART[:-1] + b"!")
    assert values()["features.0.weight"][1][2] == 5
    assert kept.read_bytes() == PART


def test_the_whole_file_in_the_hubs_cache_is_used(hub, tmp_path):
    snapshot = tmp_path / "hub/models--timm--vgg16.tv_in1k/snapshots" / vgg_weights.REVISION
    snapshot.mkdir(parents=True)
    (snapshot / "model.safetensors").write_bytes(WHOLE)
    assert vgg_weights.is_vgg_downloaded()
    assert list(values()) == ["features.0.weight"]
    assert not hub.ranges


@pytest.mark.parametrize(("status", "cause"), [(206, "does not match its checksum"), (403, "403")])
def test_a_failure_names_its_cause_and_keeps_nothing(hub, status, cause):
    hub.status, hub.body = status, b"Not what was asked for"
    with pytest.raises(BotRossError, match=f"vgg16.tv_in1k could not be downloaded.*{cause}"):
        values()
    assert not vgg_weights.is_vgg_downloaded()
