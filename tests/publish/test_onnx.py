import logging
import runpy
import sys

import numpy as np
import torch
from PIL import Image

from botross.painting.generator import draw_noise
from botross.painting.painter import Painter
from botross.publish.onnx import NOISE_DEPTH
from botross.sketches.compose import compose_sketch


def packed_noise(painter, labels, seed):
    """The noise that `painter` draws for this seed, laid out as the graph takes it."""
    noise = np.zeros((NOISE_DEPTH, labels.shape[0] // 2, labels.shape[1] // 2), np.float32)
    levels = draw_noise(torch.from_numpy(painter.indices(labels))[None], torch.Generator().manual_seed(seed))
    for channels, level in zip(np.split(noise, len(levels)), levels, strict=True):
        channels[:, : level.shape[2], : level.shape[3]] = level[0]
    return noise


def test_the_example_runs_and_the_graph_paints_what_the_painter_does(botross, saved, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "openvino_telemetry", None)  # or importing OpenVINO would send statistics
    monkeypatch.setattr("botross.core.runtime.has_fast_bf16", lambda device: False)
    # With the log handlers of pytest, torch would record each step of the export, and take several times as long.
    monkeypatch.setattr(logging.getLogger("torch.__trace"), "handlers", [])
    monkeypatch.chdir(tmp_path)
    botross("export", ".", "--format", "onnx", "--model", saved)
    assert b"generator.py" not in (tmp_path / "painter.onnx").read_bytes()
    example = (tmp_path / "example.py").read_text()
    assert len(example.splitlines()) <= 10
    assert "torch" not in example
    openvino = runpy.run_path("example.py")["openvino"]
    with Image.open("painting.png") as painting, Image.open("labels.png") as sketch:
        assert painting.size == (2 * sketch.width, 2 * sketch.height)

    graph = openvino.compile_model("painter.onnx", "CPU", {"INFERENCE_PRECISION_HINT": "f32"})
    painter = Painter.from_pretrained(saved, "cpu")
    for size in ((64, 64), (72, 56), (32, 128)):
        maps = [compose_sketch(seed, size) for seed in range(3)]
        outputs = graph(
            {
                "labels": np.stack(maps),
                "colours": np.stack([painter.choose_palette(labels, mood="dawn", seed=7) for labels in maps]),
                "noise": np.stack([packed_noise(painter, labels, 7) for labels in maps]),
            }
        )
        for name, scale in (("picture", 1), ("enlarged", 2)):
            ours = np.stack(painter.paint_batch(maps, [7] * 3, mood="dawn", scale=scale))
            assert np.abs(outputs[name].astype(int) - ours).max() <= 2
