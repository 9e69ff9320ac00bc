"""VGG-16's convolutions, with features by layer name, and the Gram matrix that describes a style."""

import math
from collections.abc import Collection
from functools import cache
from typing import Any

import torch
from PIL import Image
from torch import nn

from botross.core.backbones import imagenet_normalise
from botross.core.vgg_weights import vgg_weights

BLOCKS = ((64, 64), (128, 128), (256, 256, 256), (512, 512, 512), (512, 512, 512))
STYLE_LAYERS = ("relu1_1", "relu2_1", "relu3_1", "relu4_1", "relu5_1")
MIN_SIDE = 16  # four poolings come before the last block

Features = dict[str, torch.Tensor]


class Vgg(nn.Module):
    """The pretrained network, frozen. Its layers are "relu1_1" to "relu5_3"; block N has stride 2 ** (N - 1)."""

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.ModuleDict()
        inputs = 3
        for block, widths in enumerate(BLOCKS, 1):
            for index, width in enumerate(widths, 1):
                self.layers[f"conv{block}_{index}"] = nn.Conv2d(inputs, width, 3, padding=1, device="meta")
                self.layers[f"relu{block}_{index}"] = nn.ReLU(inplace=True)
                inputs = width
            self.layers[f"pool{block}"] = nn.MaxPool2d(2)
        # The checkpoint numbers the same layers in the same order.
        nn.ModuleDict({"features": nn.Sequential(*self.layers.values())}).load_state_dict(vgg_weights(), assign=True)
        self.requires_grad_(False).to(memory_format=torch.channels_last)

    def forward(self, pixels: torch.Tensor, layers: Collection[str] = STYLE_LAYERS) -> Features:
        """(N, 3, H, W) in 0..1 to the named (N, C, h, w) activations. Nothing past the last of them is computed."""
        found: Features = {}
        values = imagenet_normalise(pixels)
        for name, layer in self.layers.items():
            values = layer(values)
            if name in layers:
                found[name] = values
                if len(found) == len(set(layers)):
                    return found
        raise KeyError(f"VGG-16 has no layer {sorted(set(layers) - set(found))}")


@cache
def load_vgg(device: torch.device | str = "cpu") -> Vgg:
    """One shared network for each device. To change it or make it part of a module, build a `Vgg()` instead."""
    return Vgg().to(device) if isinstance(device, torch.device) else load_vgg(torch.device(device))


class _Products(torch.autograd.Function):
    """rows.mT @ rows. Being symmetric, its gradient takes one matrix product where autograd would use two."""

    @staticmethod
    def forward(context: Any, features: torch.Tensor) -> torch.Tensor:
        rows, context.size = features.permute(0, 2, 3, 1).flatten(1, 2), features.shape[2:]
        context.save_for_backward(rows)
        return rows.mT @ rows

    @staticmethod
    def backward(context: Any, gradient: torch.Tensor) -> torch.Tensor:
        (rows,) = context.saved_tensors
        result = (rows @ (gradient + gradient.mT).to(rows.dtype)).unflatten(1, context.size).permute(0, 3, 1, 2)
        return result.data  # not a view, so that autograd may add the deeper layers' gradient to it in place


def gram(features: torch.Tensor) -> torch.Tensor:
    """(N, C, H, W) to (N, C, C) in fp32: the product of every two channels, averaged over positions."""
    return _Products.apply(features.float()).float() / features[0, 0].numel()


def resize_to_area(picture: Image.Image, area: float) -> Image.Image:
    """`picture` in its own shape with about `area` pixels, and no side too short for the network."""
    scale = math.sqrt(area / (picture.width * picture.height))
    longest = max(MIN_SIDE, round(area / MIN_SIDE))
    width, height = (min(max(round(side * scale), MIN_SIDE), longest) for side in picture.size)
    return picture.resize((width, height), Image.Resampling.LANCZOS)
