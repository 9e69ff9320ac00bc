"""A thinner copy of a stack of convolutions, made without training.

A layer's channels overlap in what they respond to. So each layer keeps only some, and the next one reads the others as
least-squares mixtures of those. Half the channels cost a quarter of the multiplications. The method is channel pruning
by interpolative decomposition.
"""

from collections.abc import Sequence
from typing import NamedTuple

import torch

RIDGE = 1e-4
"""Added to a Gram matrix's diagonal, relative to its mean, so that flat pictures leave it invertible."""


class Kernel(NamedTuple):
    weight: torch.Tensor
    bias: torch.Tensor


def thin_kernels(kernels: Sequence[Kernel], grams: Sequence[torch.Tensor], share: float) -> list[Kernel]:
    """`grams` holds the (C, C) Gram matrix of each layer's output on typical pictures."""
    thin: list[Kernel] = []
    mixtures = torch.eye(kernels[0].weight.shape[1], device=grams[0].device)
    for (weight, bias), matrix in zip(kernels, grams, strict=True):
        kept, next_mixtures = (part.to(weight.device) for part in choose_channels(matrix.cpu(), share))
        thin.append(Kernel(torch.einsum("oihw,ki->okhw", weight[kept], mixtures), bias[kept]))
        mixtures = next_mixtures
    return thin


def choose_channels(gram: torch.Tensor, share: float) -> tuple[torch.Tensor, torch.Tensor]:
    """The K channels to keep, and the (K, C) matrix that rebuilds every channel from them.

    Each pick is the channel that explains the most of what the earlier picks leave unexplained.
    """
    gram = gram + RIDGE * (gram.diagonal().mean() + RIDGE) * torch.eye(len(gram))
    left, kept = gram.clone(), torch.zeros(len(gram), dtype=torch.bool)
    for _ in range(round(share * len(gram))):
        best = int((left.norm(dim=1) ** 2 / left.diagonal()).masked_fill_(kept, -1).argmax())
        left.addr_(-left[best], left[best] / left[best, best])
        kept[best] = True
    return kept.nonzero()[:, 0], torch.linalg.solve(gram[kept][:, kept], gram[kept])
