"""The learning rate schedule, the weight average and the optimiser's groups, which all kinds of training share."""

from collections.abc import Iterable

import torch
from torch import Tensor, nn


def rate_share(step: int, warm_up: float, done: float) -> float:
    """The share of the full learning rate. It rises for `warm_up` steps, holds until half is `done`, and then falls."""
    return min((step + 1) / warm_up, 1, max(2 * (1 - done), 0.05))


def average_blend(step: int, decay: float) -> float:
    """The share of the averaged weights that a step replaces. It starts high, so the first weights are soon gone."""
    return max(1 - decay, 8 / (step + 8))


@torch.no_grad()
def update_average(average: nn.Module, network: nn.Module, blend: Tensor | float) -> None:
    """One step of the exponential moving average. A CUDA graph needs `blend` as a tensor, which `lerp_` won't batch."""
    averaged: list[Tensor] = [*average.parameters()]
    change = torch._foreach_sub([*network.parameters()], averaged)
    torch._foreach_mul_(change, blend)
    torch._foreach_add_(averaged, change)


def by_fan_in(weights: Iterable[Tensor]) -> dict[float, list[Tensor]]:
    """Weights by their share of the learning rate, which is such that every layer changes at the same relative pace."""
    groups: dict[float, list[Tensor]] = {}
    for weight in weights:
        fan_in = weight[0].numel() if weight.ndim > 1 else 64
        groups.setdefault(fan_in**-0.5, []).append(weight)
    return groups


def one_group(weights: Iterable[Tensor]) -> dict[float, list[Tensor]]:
    """All weights at the full learning rate."""
    return {1.0: [*weights]}
