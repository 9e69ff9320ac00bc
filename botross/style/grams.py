"""A Gram matrix for each region of a picture (the guided Gram matrices of Gatys et al., 2017, with hard borders)."""

from typing import Any

import torch


class Partition:
    """A layer's positions, sorted by region. `regions` is an (h, w) tensor on the CPU with values under `count`."""

    def __init__(self, regions: torch.Tensor, count: int, device: torch.device) -> None:
        self.sizes: list[int] = regions.flatten().bincount(minlength=count).tolist()
        self.orders = None
        if max(self.sizes) < regions.numel():
            order = regions.flatten().argsort(stable=True)
            inverse = torch.empty_like(order).scatter_(0, order, torch.arange(len(order)))
            self.orders = order.to(device), inverse.to(device)

    def products(self, features: torch.Tensor) -> torch.Tensor:
        """(1, C, h, w) to (count, C, C): the product of every two channels, summed over each region.

        A loss must weigh entries (i, j) and (j, i) alike.
        """
        return _Products.apply(features, self)


def _reordered(rows: torch.Tensor, order: torch.Tensor) -> torch.Tensor:
    """The rows are moved as 8-byte words, because torch is many times slower on short rows of bf16."""
    return rows.contiguous().view(torch.int64).index_select(0, order).view(rows.dtype)


class _Products(torch.autograd.Function):
    """Being symmetric, a Gram matrix has a gradient that takes one matrix product where autograd would use two."""

    @staticmethod
    def forward(context: Any, features: torch.Tensor, partition: Partition) -> torch.Tensor:
        rows = features[0].permute(1, 2, 0).flatten(0, 1)
        if partition.orders:
            rows = _reordered(rows, partition.orders[0])
        context.partition, context.size = partition, features.shape[2:]
        context.save_for_backward(rows)
        return torch.stack([part.T @ part for part in rows.split(partition.sizes)])

    @staticmethod
    def backward(context: Any, gradient: torch.Tensor) -> tuple[torch.Tensor, None]:
        (rows,), partition = context.saved_tensors, context.partition
        result = torch.empty_like(rows)
        for part, matrix, out in zip(rows.split(partition.sizes), gradient, result.split(partition.sizes), strict=True):
            out.addmm_(part, matrix, beta=0, alpha=2)
        if partition.orders:
            result = _reordered(result, partition.orders[1])
        # `data` is no view, so autograd may add the deeper layers' gradient to it in place.
        return result.view(1, *context.size, -1).permute(0, 3, 1, 2).data, None
