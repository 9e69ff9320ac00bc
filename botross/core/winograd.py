"""3 x 3 convolutions by Winograd's F(4 x 4, 3 x 3), which needs a quarter of the multiplications.

cuDNN has this built in; torch's CPU kernels do not. See Lavin and Gray, "Fast Algorithms for Convolutional Neural
Networks".
"""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cache, partial
from importlib import import_module
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from torch import nn

from botross.core.runtime import has_fast_bf16
from botross.core.threads import lone_workers

if TYPE_CHECKING:  # importing it compiles it, which other devices need not wait for
    from botross.core.tiles import Floats, Gate

TILES_AT_ONCE = 192  # keeps the temporaries in the processor's cache
FEWEST_PIXELS = 200  # for fewer, reading the larger kernels takes longer than the multiplications saved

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


def suits(device: torch.device) -> bool:
    """Whether this is the quickest way on `device`."""
    return device.type == "cpu" and not has_fast_bf16(device)


def speed_up(network: nn.Module) -> None:
    """Where it suits, have a network whose weights are final convolve single pictures this way, when not learning.

    Its results change only by rounding, and the weights that are used take five times their memory.
    """
    if not suits(next(network.parameters()).device):
        return
    import_module("botross.core.tiles")
    for layer in network.modules():
        match layer:
            case nn.Conv2d(kernel_size=(3, 3), stride=(1, 1), dilation=(1, 1), groups=1, bias=torch.Tensor()) if (
                layer.padding_mode == "zeros" and layer.padding == (1, 1)
            ):
                layer.forward = partial(_infer, layer, cache(partial(WinogradLayer, layer)))  # type: ignore[method-assign]


def _infer(plain: nn.Conv2d, quick: Callable[[], WinogradLayer], values: torch.Tensor) -> torch.Tensor:
    if torch.is_grad_enabled() or len(values) > 1 or values[0, 0].numel() < FEWEST_PIXELS:
        return nn.Conv2d.forward(plain, values)
    result = quick().room_for(source := _array(values))
    quick().convolve(source, _NO_GATE, result)
    return _tensor(result)


class WinogradLayer(nn.Module):
    """Stands in for a frozen 3 x 3 convolution, its ReLU and an average over `pool` x `pool` pixels (1 or 2).

    It takes one fp32 picture on the CPU.
    """

    def __init__(self, convolution: nn.Conv2d, pool: int = 1) -> None:
        super().__init__()
        from botross.core.tiles import gather, spread

        assert convolution.bias is not None
        taps = convolution.weight.detach().permute(2, 3, 1, 0)
        self.kernels = (torch.kron(_KERNEL, _KERNEL) @ taps.reshape(9, -1)).view(36, *taps.shape[2:])
        self.bias, self.margin, self.pool = convolution.bias.detach().numpy(), int(convolution.padding[0]), pool
        self.spread, self.gather = spread, gather

    def forward(self, values: torch.Tensor) -> torch.Tensor:
        return _Layer.apply(values, self)

    def room_for(self, source: Floats) -> Floats:
        """For the output. NumPy asks for huge pages; torch's small ones take as long to hand out as to fill."""
        height, width = ((side + 2 * self.margin - 2) // self.pool for side in source.shape[:2])
        return np.empty((height, width, len(self.bias)), np.float32)

    def convolve(self, source: Floats, gate: Gate, target: Floats, *, backward: bool = False) -> None:
        """The gradient is a convolution with the mirrored kernel, for which each tile is mirrored instead."""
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
            list(lone_workers("winograd", threads).map(work, edges, edges[1:]))


class _Layer(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, values: torch.Tensor, layer: WinogradLayer) -> torch.Tensor:
        result = layer.room_for(source := _array(values))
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
