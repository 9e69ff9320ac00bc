"""VGG-16 as style transfer uses it: with average pooling, in the quickest form for the device, and thinned at will."""

from collections.abc import Collection, Iterable, Mapping
from functools import cache
from itertools import takewhile
from typing import Any

import torch
from torch import nn
from torch.nn import functional

from botross.core.backbones import DINO, imagenet_normalise, is_downloaded
from botross.core.runtime import has_fast_bf16
from botross.core.vgg import BLOCKS, Features, Vgg, gram
from botross.core.vgg_weights import is_vgg_downloaded
from botross.style.options import StyleOptions
from botross.style.thinning import Kernel, thin_kernels
from botross.style.winograd import WinogradLayer


class StyleNetwork:
    """`kernels` holds the convolution before each named ReLU. With `plain`, all is left to torch, in fp32.

    A block's last layer is seen only after its pooling, which averages as in the paper.
    """

    def __init__(self, kernels: Mapping[str, Kernel], device: torch.device, *, plain: bool = False) -> None:
        self.device, self.plain = device, plain
        self.kernels = {name: Kernel(weight.to(device), bias.to(device)) for name, (weight, bias) in kernels.items()}
        # On a GPU the time goes into launching kernels, so neither of the CPU's forms would gain anything.
        kind = _PlainLayer if plain or device.type != "cpu" else _Bf16Layer if has_fast_bf16(device) else WinogradLayer
        self.layers: dict[str, nn.Module] = {}
        for name, (weight, bias) in self.kernels.items():
            block, index = map(int, name.removeprefix("relu").split("_"))
            pool = 2 if index == len(BLOCKS[block - 1]) else 1
            self.layers[name] = kind(weight, bias, padding=1 if self.layers else 0, pool=pool)

    def features(self, pixels: torch.Tensor, layers: Collection[str]) -> Features:
        """(1, 3, H, W) in 0..1 to the named activations, which may be in bf16."""
        # Padding with zeros would be painted as a frame, so the first layer gets the picture's own edge.
        values = imagenet_normalise(functional.pad(pixels, [1] * 4, "replicate"))
        found = {}
        for name in self._names_up_to(max(layers)):
            values = self.layers[name](values)
            if name in layers:
                found[name] = values
        return found

    @torch.no_grad()
    def thinned(self, samples: Iterable[torch.Tensor], last: str, share: float) -> "StyleNetwork":
        """The layers up to `last`, with the `share` of their channels that best describes the pictures `samples`."""
        names = self._names_up_to(last)
        seen = [self.features(sample, names) for sample in samples]
        grams = [torch.cat([gram(features[name]) for features in seen]).mean(0) for name in names]
        kernels = thin_kernels([self.kernels[name] for name in names], grams, share)
        return StyleNetwork(dict(zip(names, kernels, strict=True)), self.device, plain=self.plain)

    def _names_up_to(self, last: str) -> list[str]:
        return list(takewhile(last.__ge__, self.layers))


class _PlainLayer(nn.Module):
    """A frozen 3 x 3 convolution, its ReLU and an average over `pool` x `pool` pixels (1 or 2)."""

    def __init__(self, weight: torch.Tensor, bias: torch.Tensor, padding: int, pool: int) -> None:
        super().__init__()
        self.weight, self.bias = weight.contiguous(memory_format=torch.channels_last), bias
        self.padding, self.pool = padding, pool

    def forward(self, values: torch.Tensor) -> torch.Tensor:
        values = functional.conv2d(values, self.weight, self.bias, padding=self.padding).relu_()
        return _Pool.apply(values) if self.pool == 2 else values


class _Bf16Layer(_PlainLayer):
    """The weights are converted once. Autocast would convert them again at every step."""

    def __init__(self, weight: torch.Tensor, bias: torch.Tensor, padding: int, pool: int) -> None:
        super().__init__(weight.bfloat16(), bias.bfloat16(), padding, pool)

    def forward(self, values: torch.Tensor) -> torch.Tensor:
        return super().forward(values.bfloat16())


class _Pool(torch.autograd.Function):
    """The average over 2 x 2 pixels. On the CPU, torch's own gradient of it takes several times as long."""

    @staticmethod
    def forward(context: Any, values: torch.Tensor) -> torch.Tensor:
        context.size = values.shape[2:]
        return functional.avg_pool2d(values, 2)

    @staticmethod
    def backward(context: Any, gradient: torch.Tensor) -> torch.Tensor:
        height, width = context.size
        spread = functional.interpolate(gradient / 4, scale_factor=2)
        return functional.pad(spread, [0, width % 2, 0, height % 2]) if height % 2 or width % 2 else spread


def load_network(device: torch.device | str, *, plain: bool = False) -> StyleNetwork:
    """One shared network for each device. The first call on a machine downloads the weights."""
    return _load(torch.device(device), plain)


@cache
def _load(device: torch.device, plain: bool) -> StyleNetwork:
    kernels = {
        name.replace("conv", "relu"): Kernel(*layer.parameters())
        for name, layer in Vgg().layers.items()
        if isinstance(layer, nn.Conv2d) and name <= "conv5_1"
    }
    return StyleNetwork(kernels, device, plain=plain)


def download_notice(options: StyleOptions) -> str | None:
    """What to tell the user before a run that must first fetch its networks."""
    missing = [] if is_vgg_downloaded() else ["VGG-16 (59 MB)"]
    if options.finds_regions and not is_downloaded(DINO):
        missing.append("DINOv2-small (84 MB)")
    return f"Downloading {' and '.join(missing)}. This happens only once." if missing else None
