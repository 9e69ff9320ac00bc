"""3 x 3 convolutions by Winograd's F(4 x 4, 3 x 3), which needs a quarter of the multiplications.

cuDNN has this built in; torch's CPU kernels do not. See Lavin and Gray, "Fast Algorithms for Convolutional Neural
Networks".
"""

import math
from typing import Any

import numpy as np
import torch
from torch import nn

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


def _convolve(
    values: torch.Tensor, kernels: torch.Tensor, bias: torch.Tensor | None = None, gate: torch.Tensor | None = None
) -> torch.Tensor:
    """(1, C, H, W) and (36, C, K) to (1, K, H, W), a band of rows at a time, so that each is read and written once.

    With a `bias` it is the layer and its ReLU. With that layer's output as `gate` it is their gradient: a convolution
    with the mirrored kernel, for which each tile is mirrored instead.
    """
    into, back = (_INPUT, _OUTPUT) if gate is None else (_INPUT.flip(1), _OUTPUT.flip(0))
    _, channels, height, width = values.shape
    rows, columns = math.ceil(height / 4), math.ceil(width / 4)
    # NumPy asks the system for huge pages; torch's small ones take as long to hand out as to fill.
    result = torch.from_numpy(np.empty((rows, 4, columns, 4, kernels.shape[2]), np.float32))
    # Threads meet after every operation, so several need larger bands than their caches alone would ask for.
    band = min(max(1, TILES_AT_ONCE * min(torch.get_num_threads(), 4) ** 2 // columns), rows)
    padded = values.new_zeros(4 * band + 2, 4 * columns + 2, channels)
    for index, target in enumerate(result.split(band)):
        top = 4 * band * index - 1
        span = np.s_[0, :, max(top, 0) : top + len(padded)]
        source = values[span].permute(1, 2, 0)
        start = max(-top, 0)
        inside, padded[start + len(source) :] = padded[start : start + len(source), 1 : width + 1], 0
        if gate is None:
            inside.copy_(source)
        else:
            torch.ops.aten.threshold_backward(source, gate[span].permute(1, 2, 0), 0, grad_input=inside)
        tiles = padded.unfold(0, 6, 4).unfold(1, 6, 4)[: len(target)].permute(3, 4, 0, 1, 2)
        products = (into @ tiles.reshape(36, -1)).view(36, -1, channels) @ kernels
        blocks = (back @ products.view(36, -1)).view(4, 4, len(target), columns, -1)
        if bias is not None:
            blocks.add_(bias).relu_()
        target.copy_(blocks.permute(2, 0, 3, 1, 4))
    return result.view(1, rows * 4, columns * 4, -1)[:, :height, :width].permute(0, 3, 1, 2)


class _Layer(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, values: torch.Tensor, kernels: torch.Tensor, bias: torch.Tensor) -> torch.Tensor:
        result = _convolve(values, kernels, bias)
        context.save_for_backward(kernels, result)
        return result

    @staticmethod
    def backward(context: Any, gradient: torch.Tensor) -> tuple[torch.Tensor, None, None]:
        kernels, result = context.saved_tensors
        return _convolve(gradient, kernels.mT, gate=result), None, None


class WinogradLayer(nn.Module):
    """Stands in for a frozen 3 x 3 convolution with padding 1 and its ReLU, on one fp32 picture on the CPU."""

    def __init__(self, convolution: nn.Conv2d) -> None:
        super().__init__()
        taps = convolution.weight.detach().permute(2, 3, 1, 0)
        self.kernels = (_KERNEL @ taps.reshape(9, -1)).view(36, *taps.shape[2:])
        self.bias = convolution.bias

    def forward(self, values: torch.Tensor) -> torch.Tensor:
        return _Layer.apply(values, self.kernels, self.bias)
