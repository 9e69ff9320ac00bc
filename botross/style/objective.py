"""The loss: one layer's activations against the photo's, and several layers' Gram matrices against the style's."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import product
from typing import Any

import torch
from torch.utils.checkpoint import checkpoint

from botross.core.vgg import Features
from botross.style.grams import Partition
from botross.style.network import StyleNetwork
from botross.style.regions import OTHER, at_size, source_region

UNTILED_AREA = 600**2
TILE_SIDE = 512
TINY = 1e-12
TRACE = 1e-3
OTHER_STYLE = 0.8
OTHER_CONTENT = 2.5
"""In a landscape, buildings and people get this share of the style and this many times the weight on their content."""


@dataclass(frozen=True)
class Layers:
    """The layers that a loss looks at, with their weights, and the pixels of context that they need around a tile."""

    style: Mapping[str, float]
    content: str
    content_weight: float
    margin: int

    @property
    def names(self) -> set[str]:
        return {*self.style, self.content}


def gram_weights(target: torch.Tensor) -> torch.Tensor:
    """A weight for each entry of (N, C, C) Gram matrices, under which a matrix of zeros has a loss of 1.

    The paper rescales VGG so that all channels are equally active. Damping the style's loudest channels does that job.
    """
    energy = target.diagonal(dim1=1, dim2=2)
    damping = (energy + 0.1 * energy.mean(1, keepdim=True) + TINY).rsqrt()
    weights = damping[:, :, None] * damping[:, None]
    return weights / ((weights * target * target).sum((1, 2), keepdim=True) + TINY)


class _SquaredError(torch.autograd.Function):
    """Autograd would pass over the tensors several more times, which on a small picture is half of a step's time."""

    @staticmethod
    def forward(context: Any, values: torch.Tensor, target: torch.Tensor, weights: torch.Tensor) -> torch.Tensor:
        error = values.to(torch.float32, copy=True).sub_(target)
        context.save_for_backward(weighted := error * weights)
        return error.mul_(weighted).sum()

    @staticmethod
    def backward(context: Any, gradient: torch.Tensor) -> tuple[torch.Tensor, None, None]:
        return context.saved_tensors[0] * (2 * gradient), None, None


def squared_error(values: torch.Tensor, target: torch.Tensor, weights: torch.Tensor) -> torch.Tensor:
    """The weighted sum of squared differences, in fp32."""
    return _SquaredError.apply(values, target, weights)


class Meter:
    """Measures pictures of one size, region by region. Without `regions`, the whole picture is one region.

    A large picture is measured in tiles. A tile's activations are dropped and computed again for the gradient, so only
    one tile's are held at a time.
    """

    def __init__(
        self, network: StyleNetwork, layers: Layers, size: torch.Size, regions: torch.Tensor | None = None
    ) -> None:
        self.network, self.layers = network, layers
        height, width = size
        whole = [(slice(0, height), slice(0, width))]
        self.tiles = whole if height * width <= UNTILED_AREA else list(product(_spans(height), _spans(width)))
        regions = torch.ones(1, 1, 1) if regions is None else regions
        self.partitions: list[dict[str, Partition]] = [{} for _ in self.tiles]
        self.sizes: Features = {}
        """For each style layer, (regions, 1, 1): the number of positions in each region."""
        for name in layers.style:
            stride = _stride(name)
            labels = at_size(regions, (height // stride, width // stride)).max(0).indices.byte()
            self.sizes[name] = (
                labels.flatten().bincount(minlength=len(regions))[:, None, None].to(network.device, torch.float32)
            )
            for partitions, (rows, columns) in zip(self.partitions, self.tiles, strict=True):
                part = labels[_scaled(rows, 0, stride), _scaled(columns, 0, stride)]
                partitions[name] = Partition(part, len(regions), network.device)
        stride = _stride(layers.content)
        self.other = at_size(regions[OTHER, None], (height // stride, width // stride)).to(network.device)

    def __call__(self, pixels: torch.Tensor) -> tuple[Features, torch.Tensor]:
        """Each style layer's (regions, C, C) Gram matrices, summed over positions, and the content layer."""
        if len(self.tiles) == 1:
            return self._measure_tile(pixels, 0)
        parts = [checkpoint(self._measure_tile, pixels, i, use_reentrant=False) for i in range(len(self.tiles))]
        sums = {name: torch.stack([part[name] for part, _ in parts]).float().sum(0) for name in self.layers.style}
        across, contents = len(_spans(pixels.shape[3])), [content for _, content in parts]
        return sums, torch.cat([torch.cat(contents[i : i + across], 3) for i in range(0, len(parts), across)], 2)

    def _measure_tile(self, pixels: torch.Tensor, index: int) -> tuple[Features, torch.Tensor]:
        (rows, columns), margin = self.tiles[index], self.layers.margin
        top, left = max(rows.start - margin, 0), max(columns.start - margin, 0)
        window = pixels[..., top : rows.stop + margin, left : columns.stop + margin]
        features = self.network.features(window, self.layers.names)
        if len(self.tiles) > 1:
            for name, values in features.items():
                features[name] = values[..., _scaled(rows, top, _stride(name)), _scaled(columns, left, _stride(name))]
        sums = {name: partition.products(features[name]) for name, partition in self.partitions[index].items()}
        return sums, features[self.layers.content]


@dataclass(frozen=True)
class Style:
    pixels: torch.Tensor
    share: float = 1.0
    regions: torch.Tensor | None = None


class Objective:
    """The loss of a picture of the photo's size. Pictures are (1, 3, H, W) in 0..1, on the network's device.

    Below a `strength` of 1 the photo's own style makes up the rest of the blend; above it the content counts for less.
    With the photo's `regions`, each of them is compared with its counterpart in the styles.
    """

    @torch.no_grad()
    def __init__(
        self,
        network: StyleNetwork,
        photo: torch.Tensor,
        styles: Iterable[Style],
        layers: Layers,
        strength: float = 1.0,
        regions: torch.Tensor | None = None,
    ) -> None:
        self.meter = Meter(network, layers, photo.shape[2:], regions)
        own, content = self.meter(photo)
        self.content = content.float()
        count = 1 if regions is None else len(regions)
        mix = torch.full((count, 1, 1), min(strength, 1.0), device=network.device)
        self.content_weight = layers.content_weight * 5 ** (1 - strength) / (self.content.norm() ** 2 + TINY)
        if regions is not None:
            mix[OTHER] = min(OTHER_STYLE * strength, 1)
            self.content_weight = self.content_weight * (1 + (OTHER_CONTENT - 1) * self.meter.other)
        blend = [(style.share, _style_grams(network, layers, style, count)) for style in styles]
        self.targets, self.weights = {}, {}
        for name, sizes in self.meter.sizes.items():
            areas, divisor = sizes / sizes.sum(), sizes.clamp(min=1)
            target = own[name].float().mul_((1 - mix) / divisor)
            for share, grams in blend:
                target.addcmul_(grams[name], share * mix)
            # Judged by its own faint texture alone, a calm sky would outweigh all else.
            weights = gram_weights(target.lerp((areas * target).sum(0), 0.5))
            if regions is not None and _sees_objects(name):  # it would paint whole moons and trees on a wall
                weights[OTHER] = 0
            # Both are scaled to apply to the meter's sums, which saves a division in every step.
            self.targets[name] = target.mul_(sizes)
            self.weights[name] = weights.mul_(layers.style[name] * areas / divisor**2)

    def __call__(self, pixels: torch.Tensor) -> torch.Tensor:
        sums, content = self.meter(pixels)
        style = sum(squared_error(sums[name], self.targets[name], self.weights[name]) for name in sums)
        return squared_error(content, self.content, self.content_weight) + style


def _style_grams(network: StyleNetwork, layers: Layers, style: Style, count: int) -> Features:
    """For each of the photo's `count` regions, the Gram matrices of the part of `style` that paints it."""
    meter = Meter(network, layers, style.pixels.shape[2:], style.regions)
    sources = [source_region(region, style.regions) for region in range(count)]
    grams = {}
    for name, sums in meter(style.pixels)[0].items():
        sizes = meter.sizes[name].flatten()
        whole = torch.ones_like(sizes)
        if _sees_objects(name):  # a landscape's figures and buildings would come back as ghosts
            whole[OTHER] = TRACE
        # A trace of the whole stands in for a region too small to have a position in this layer.
        own = torch.eye(len(sizes), device=sizes.device) + TRACE**2
        parts = torch.stack([whole if source is None else own[source] for source in sources])
        grams[name] = torch.tensordot(parts / (parts @ sizes)[:, None], sums.float(), 1)
    return grams


def _sees_objects(layer: str) -> bool:
    """Whether the layer's Gram matrix describes things rather than brushwork."""
    return layer >= "relu4"


def _stride(layer: str) -> int:
    return 2 ** (int(layer[len("relu")]) - 1)


def _spans(length: int) -> list[slice]:
    """Near-equal runs that cover `length` and start on the grid of the coarsest layer."""
    tiles = math.ceil(length / TILE_SIDE)
    edges = [index * length // tiles // 16 * 16 for index in range(tiles)] + [length]
    return list(map(slice, edges, edges[1:]))


def _scaled(span: slice, origin: int, stride: int) -> slice:
    return slice((span.start - origin) // stride, (span.stop - origin) // stride)
