"""3 x 3 convolutions by Winograd's F(4 x 4, 3 x 3), which needs a quarter of the multiplications.

cuDNN has this built in; torch's CPU kernels do not. See Lavin and Gray, "Fast Algorithms for Convolutional Neural
Networks".
"""

from typing import Any

import torch
from torch import nn

MIN_CHANNELS = 128  # with fewer, moving tiles about costs what the products save
TILES_AT_ONCE = 192  # keeps the temporaries in the processor's cache


def _in_two_dimensions(rows: list[list[float]]) -> torch.Tensor:
    matrix = torch.tensor(rows, dtype=torch.float32)
    return torch.kron(matrix, matrix)


_INPUT = _in_two_dimensions(
    [
        [4, 0, -5, 0, 1, 0],
        [0, -4, -4, 1, 1, 0],
        [0, 4, -4, -1, 1, 0],
        [0, -2, -1, 2, 1, 0],
        [0, 2, -1, -2, 1, 0],
        [0, 4, 0, -5, 0, 1],
    ]
)
_KERNEL = _in_two_dimensions([[6, 0, 0], [-4, -4, -4], [-4, 4, -4], [1, 2, 4], [1, -2, 4], [0, 0, 24]]) / 24**2
_OUTPUT = _in_two_dimensions([[1, 1, 1, 1, 1, 0], [0, 1, -1, 2, -2, 0], [0, 1, 1, 4, 4, 0], [0, 1, -1, 8, -8, 1]])


def _convolve(values: torch.Tensor, kernels: torch.Tensor, into: torch.Tensor, back: torch.Tensor) -> torch.Tensor:
    """(1, C, H, W) and (36, C, K) to (1, K, H, W). `into` and `back` take a tile to Winograd's domain and back."""
    _, channels, height, width = values.shape
    padded = nn.functional.pad(values[0].permute(1, 2, 0), (0, 0, 1, 1 + -width % 4, 1, 1 + -height % 4))
    tiles = padded.unfold(0, 6, 4).unfold(1, 6, 4).permute(3, 4, 0, 1, 2)
    rows, columns = tiles.shape[2:4]
    result = values.new_empty(rows, 4, columns, 4, kernels.shape[2])
    band = max(1, TILES_AT_ONCE // columns)
    for source, target in zip(tiles.split(band, 2), result.split(band), strict=True):
        products = (into @ source.reshape(36, -1)).view(36, -1, channels) @ kernels
        target.copy_((back @ products.view(36, -1)).view(4, 4, len(target), columns, -1).permute(2, 0, 3, 1, 4))
    return result.view(1, rows * 4, columns * 4, -1)[:, :height, :width].permute(0, 3, 1, 2)


class _Convolution(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, values: torch.Tensor, kernels: torch.Tensor, bias: torch.Tensor) -> torch.Tensor:
        context.kernels = kernels
        return _convolve(values, kernels, _INPUT, _OUTPUT).add(bias[:, None, None])

    @staticmethod
    def backward(context: Any, gradient: torch.Tensor) -> tuple[torch.Tensor, None, None]:
        # The gradient is a convolution with the mirrored kernel. Mirroring each tile instead reuses the kernels.
        return _convolve(gradient, context.kernels.mT, _INPUT.flip(1), _OUTPUT.flip(0)), None, None


class WinogradConvolution(nn.Module):
    """Stands in for a frozen 3 x 3 convolution with padding 1, on one fp32 picture on the CPU."""

    def __init__(self, convolution: nn.Conv2d) -> None:
        super().__init__()
        taps = convolution.weight.detach().permute(2, 3, 1, 0)
        self.kernels = (_KERNEL @ taps.reshape(9, -1)).view(36, *taps.shape[2:])
        self.bias = convolution.bias

    def forward(self, values: torch.Tensor) -> torch.Tensor:
        return _Convolution.apply(values, self.kernels, self.bias)
