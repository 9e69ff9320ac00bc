"""The loss: one layer's activations against the photo's, and several layers' Gram matrices against the style's."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import product

import torch
from torch.utils.checkpoint import checkpoint

from botross.core.vgg import Features, gram
from botross.style.network import StyleNetwork

UNTILED_AREA = 600**2
TILE_SIDE = 512
TINY = 1e-12


@dataclass(frozen=True)
class Layers:
    """The layers that a loss looks at, with their weights, and the pixels of context that they need around a tile."""

    style: Mapping[str, float]
    content: str
    content_weight: float
    margin: int


ALL_LAYERS = Layers({"relu1_1": 2, "relu2_1": 2, "relu3_1": 1, "relu4_1": 1, "relu5_1": 0.3}, "relu4_2", 0.2, 80)
"""The paper's layers."""
COARSE_LAYERS = replace(ALL_LAYERS, content="relu3_2", content_weight=0.3)
"""For a small copy, in which the paper's content layer cannot tell one house from the next."""
FINE_LAYERS = Layers({"relu1_1": 2, "relu2_1": 2, "relu3_1": 1}, "relu3_1", 0.03, 16)
"""For sharpening a picture whose shapes and strokes are settled. They need little context, so tiles are cheap."""


def content_loss(features: torch.Tensor, target: torch.Tensor) -> torch.Tensor:
    """The summed squared error."""
    return torch.nn.functional.mse_loss(features, target, reduction="sum")


def gram_weights(target: torch.Tensor) -> torch.Tensor:
    """A weight for each entry of a (1, C, C) Gram matrix, under which a matrix of zeros has a loss of 1.

    The paper rescales VGG so that all channels are equally active. Damping the style's loudest channels does that job.
    """
    energy = target.diagonal(dim1=1, dim2=2)
    damping = (energy + 0.1 * energy.mean() + TINY).rsqrt()
    weights = damping[:, :, None] * damping[:, None]
    return weights / ((weights * target.square()).sum() + TINY)


def style_loss(matrix: torch.Tensor, target: torch.Tensor, weights: torch.Tensor) -> torch.Tensor:
    return (weights * (matrix - target).square()).sum()


class Objective:
    """The loss of a picture of the photo's size. Pictures are (1, 3, H, W) in 0..1, on the network's device.

    `styles` pairs pictures of any size with their shares. Below a `strength` of 1 the photo's own style makes up the
    rest of the blend; above it the content counts for less.
    """

    def __init__(
        self,
        network: StyleNetwork,
        photo: torch.Tensor,
        styles: Iterable[tuple[torch.Tensor, float]],
        layers: Layers = ALL_LAYERS,
        strength: float = 1.0,
    ) -> None:
        self.network, self.layers = network, layers
        mix = min(strength, 1)
        with torch.no_grad():
            own, self.contents = self._measure(photo)
            self.targets = {name: (1 - mix) * matrix for name, matrix in own.items()}
            for style, share in styles:
                for name, matrix in self._measure(style, keep_content=False)[0].items():
                    self.targets[name] += mix * share * matrix
        self.weights = {name: layers.style[name] * gram_weights(target) for name, target in self.targets.items()}
        energy = sum(content.square().sum() for content in self.contents)
        self.content_weight = layers.content_weight * 5 ** (1 - strength) / (energy + TINY)

    def __call__(self, pixels: torch.Tensor) -> torch.Tensor:
        grams, contents = self._measure(pixels)
        content = sum(map(content_loss, contents, self.contents))
        style = sum(style_loss(grams[name], self.targets[name], self.weights[name]) for name in grams)
        return self.content_weight * content + torch.as_tensor(style)

    def _measure(self, pixels: torch.Tensor, *, keep_content: bool = True) -> tuple[Features, list[torch.Tensor]]:
        """The Gram matrices of the whole picture, and the content layer of each of its tiles.

        A tile's activations are dropped and computed again for the gradient, so one tile's are held at a time.
        """
        height, width = pixels.shape[2:]
        if height * width <= UNTILED_AREA:
            grams, content = self._measure_tile(pixels, slice(0, height), slice(0, width))
            return grams, [content]
        parts, contents = [], []
        for rows, columns in product(_spans(height), _spans(width)):
            grams, content = checkpoint(self._measure_tile, pixels, rows, columns, use_reentrant=False)
            parts.append(grams)
            if keep_content:
                contents.append(content)
        return {name: torch.stack([part[name] for part in parts]).sum(0) for name in parts[0]}, contents

    def _measure_tile(self, pixels: torch.Tensor, rows: slice, columns: slice) -> tuple[Features, torch.Tensor]:
        """This tile's part of each Gram matrix, and its content layer."""
        margin, (height, width) = self.layers.margin, pixels.shape[2:]
        top, left = max(rows.start - margin, 0), max(columns.start - margin, 0)
        window = pixels[..., top : rows.stop + margin, left : columns.stop + margin]
        features = self.network.features(window, {*self.layers.style, self.layers.content})
        grams = {}
        for name, values in features.items():
            stride = 2 ** (int(name[len("relu")]) - 1)
            if height * width > UNTILED_AREA:
                features[name] = values = values[..., _scaled(rows, top, stride), _scaled(columns, left, stride)]
            if name in self.layers.style:
                grams[name] = gram(values) * (values[0, 0].numel() / ((height // stride) * (width // stride)))
        return grams, features[self.layers.content]


def _spans(length: int) -> list[slice]:
    """Near-equal runs that cover `length` and start on the grid of the coarsest layer."""
    tiles = math.ceil(length / TILE_SIDE)
    edges = [index * length // tiles // 16 * 16 for index in range(tiles)] + [length]
    return list(map(slice, edges, edges[1:]))


def _scaled(span: slice, origin: int, stride: int) -> slice:
    return slice((span.start - origin) // stride, (span.stop - origin) // stride)
