"""A painter as one ONNX graph, which runs without torch."""

import io
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import torch
from PIL import Image
from torch import Tensor, nn

from botross.core.brushes import LEFT_OUT
from botross.painting.generator import NOISE_CHANNELS, NOISE_STRIDES, SIDE_MULTIPLE
from botross.painting.painter import Painter
from botross.painting.samples import sample_sketch
from botross.publish.cards import render_card
from botross.publish.model import card_facts
from botross.publish.samples import encoded

NOISE_DEPTH = NOISE_CHANNELS * len(NOISE_STRIDES)


class PainterGraph(nn.Module):
    """The generator and the enlarger, with inputs and outputs that are easy to handle in any language."""

    positions: Tensor

    def __init__(self, painter: Painter) -> None:
        super().__init__()
        self.generator, self.enlarger = painter.generator, painter.enlarger
        self.register_buffer("positions", torch.full((256,), LEFT_OUT))
        self.positions[[brush.id for brush in painter.brushes]] = torch.arange(len(painter.brushes))

    def forward(self, labels: Tensor, colours: Tensor, noise: Tensor) -> tuple[Tensor, Tensor]:
        """The pictures at scales 1 and 2, as (N, H, W, 3) and (N, 2H, 2W, 3) bytes.

        Args:
            labels: (N, H, W) brush ids, as bytes. H and W are multiples of `SIDE_MULTIPLE`, from 32 up.
            colours: (N, brushes, 2, 3) in 0..1: each brush's colours at the top and at the bottom of the canvas.
            noise: (N, `NOISE_DEPTH`, H / 2, W / 2). Each level uses the top left corner of its own channels.
        """
        _, height, width = labels.shape
        levels = [
            channels[..., : (height + stride - 1) // stride, : (width + stride - 1) // stride]
            for channels, stride in zip(noise.split(NOISE_CHANNELS, 1), NOISE_STRIDES, strict=True)
        ]
        picture = _levels(self.generator(self.positions[labels[:, 1::2, 1::2].long()], colours, noise=levels))
        enlarged = _levels(self.enlarger.enlarge(picture / 255))
        return picture.permute(0, 2, 3, 1).byte(), enlarged.permute(0, 2, 3, 1).byte()


def _levels(pixels: Tensor) -> Tensor:
    return (pixels * 255).round().clamp(0, 255)


def onnx_files(model: str | Path | None = None, licence: str | None = None) -> dict[str, bytes]:
    """The graph, each mood's colours, a label map to try, an example that paints it, and a card."""
    painter = Painter.from_pretrained(model, device="cpu")
    facts, moods = card_facts(painter, model, licence), io.BytesIO()
    palettes: dict[str, Any] = {"average": painter.colourist.palettes.mean(0), **painter.colourist.moods}
    np.savez(moods, **palettes)
    values = {**facts, "moods": list(palettes), "noise_depth": NOISE_DEPTH, "multiple": SIDE_MULTIPLE}
    return {
        "README.md": render_card("onnx", **values),
        "example.py": render_card("example", **values),
        "painter.onnx": onnx_graph(painter),
        "moods.npz": moods.getvalue(),
        "labels.png": encoded(Image.fromarray(sample_sketch(painter))),
    }


def onnx_graph(painter: Painter) -> bytes:
    """The `.onnx` file, with its weights inside, for any batch size and any supported picture size."""
    count, height, width = 2, 9 * SIDE_MULTIPLE, 13 * SIDE_MULTIPLE
    examples = {
        "labels": torch.zeros(count, height, width, dtype=torch.uint8),
        "colours": torch.zeros(count, len(painter.brushes), 2, 3),
        "noise": torch.zeros(count, NOISE_DEPTH, height // 2, width // 2),
    }
    batch, rows, columns = (torch.export.Dim(name) for name in ("batch", "rows", "columns"))
    half = SIDE_MULTIPLE // 2
    sizes = {
        "labels": {0: batch, 1: SIDE_MULTIPLE * rows, 2: SIDE_MULTIPLE * columns},
        "colours": {0: batch},
        "noise": {0: batch, 2: half * rows, 3: half * columns},
    }
    with warnings.catch_warnings(action="ignore"):  # it warns that several inputs share the axis "batch"
        program = torch.onnx.export(
            PainterGraph(painter).eval(),
            kwargs=examples,
            dynamic_shapes=sizes,
            output_names=["picture", "enlarged"],
            verbose=False,
        )
    assert program is not None
    for node in program.model.graph.all_nodes():
        node.metadata_props.clear()  # stack traces, with this machine's paths
    return program.model_proto.SerializeToString()
