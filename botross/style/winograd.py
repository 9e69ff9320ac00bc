"""3 x 3 convolutions by Winograd's F(4 x 4, 3 x 3), which needs a quarter of the multiplications.

Style transfer uses them on CPUs without bf16. cuDNN has the method built in, but torch's CPU kernels do not. See Lavin
and Gray, "Fast Algorithms for Convolutional Neural Networks".
"""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from torch import nn

from botross.core.threads import single_core_pool

if TYPE_CHECKING:  # importing it compiles it, which other devices need not wait for
    from botross.style.winograd_tiles import Floats, Gate

TILES_AT_ONCE = 192  # keeps the temporaries in the processor's cache

_INPUT = np.array(
    [
        [4, 0, -5, 0, 1, 0],
        [0, -4, -4, 1, 1, 0],
        [0, 4, -4, -1, 1, 0],
        [0, -2, -1, 2, 1, 0],
        [0, 2, -1, -2, 1, 0],
        [0, 4, 0, -5, 0, 1],
    ],
    np.float32,
)
_KERNEL = torch.tensor([[6, 0, 0], [-4, -4, -4], [-4, 4, -4], [1, 2, 4], [1, -2, 4], [0, 0, 24]]) / 24
_OUTPUT = np.array([[1, 1, 1, 1, 1, 0], [0, 1, -1, 2, -2, 0], [0, 1, 1, 4, 4, 0], [0, 1, -1, 8, -8, 1]], np.float32)
_NO_GATE = np.empty((0, 0, 0), np.bool_)


class WinogradLayer(nn.Module):
    """Stands in for a frozen 3 x 3 convolution, its ReLU and an average over `pool` x `pool` pixels (1 or 2).

    It takes one fp32 picture on the CPU.
    """

    def __init__(self, weight: torch.Tensor, bias: torch.Tensor, padding: int, pool: int) -> None:
        super().__init__()
        from botross.style.winograd_tiles import gather, spread

        taps = weight.detach().permute(2, 3, 1, 0)
        self.kernels = (torch.kron(_KERNEL, _KERNEL) @ taps.reshape(9, -1)).view(36, *taps.shape[2:])
        self.bias, self.margin, self.pool = bias.detach().numpy(), padding, pool
        self.spread, self.gather = spread, gather

    def forward(self, values: torch.Tensor) -> torch.Tensor:
        return _Layer.apply(values, self)

    def convolve(self, source: Floats, gate: Gate, target: Floats, *, backward: bool = False) -> None:
        """Fill `target` with the layer's output, or if `backward` with the gradient of its input.

        `gate` records where the ReLU let a value through. The gradient is a convolution with the mirrored kernel;
        mirroring each tile instead saves a second set of kernels.
        """
        if backward:
            kernels, into, back = self.kernels.mT, _INPUT[:, ::-1].copy(), _OUTPUT[::-1].copy()
            reading, bias, pool = (gate, self.pool, 2 - self.margin), np.zeros_like(target[0, 0]), 1
            gate = _NO_GATE
        else:
            kernels, into, back = self.kernels, _INPUT, _OUTPUT
            reading, bias, pool = (_NO_GATE, 1, self.margin), self.bias, self.pool
        rows, columns = (math.ceil(side * pool / 4) for side in target.shape[:2])
        count, threads = rows * columns, torch.get_num_threads()

        def work(first: int, end: int) -> None:
            tiles = np.empty((36, end - first, source.shape[2]), np.float32)
            self.spread(source, *reading, first, columns, into, tiles)
            self.gather((torch.from_numpy(tiles) @ kernels).numpy(), back, bias, first, columns, pool, gate, target)

        if threads == 1 or count <= TILES_AT_ONCE:
            for first in range(0, count, TILES_AT_ONCE):
                work(first, min(first + TILES_AT_ONCE, count))
        else:
            runs = threads * math.ceil(count / threads / TILES_AT_ONCE)
            edges = [index * count // runs for index in range(runs + 1)]
            list(single_core_pool("winograd", threads).map(work, edges, edges[1:]))


class _Layer(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, values: torch.Tensor, layer: WinogradLayer) -> torch.Tensor:
        source = _array(values)
        height, width = ((side + 2 * layer.margin - 2) // layer.pool for side in source.shape[:2])
        # NumPy allocates in huge pages, which is quicker than torch's allocator for arrays of this size.
        result = np.empty((height, width, len(layer.bias)), np.float32)
        gate = np.empty(np.multiply(result.shape, (layer.pool, layer.pool, 1)), np.bool_)
        layer.convolve(source, gate, result)
        context.layer, context.shape = layer, source.shape
        context.save_for_backward(torch.from_numpy(gate))
        return _tensor(result)

    @staticmethod
    def backward(context: Any, gradient: torch.Tensor) -> tuple[torch.Tensor, None]:
        result = np.empty(context.shape, np.float32)
        context.layer.convolve(_array(gradient), context.saved_tensors[0].numpy(), result, backward=True)
        return _tensor(result), None


def _array(values: torch.Tensor) -> Floats:
    return values.detach()[0].permute(1, 2, 0).contiguous().numpy()


def _tensor(picture: Floats) -> torch.Tensor:
    return torch.from_numpy(picture[None].transpose(0, 3, 1, 2))
