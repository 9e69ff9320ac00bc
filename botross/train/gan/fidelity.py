"""Losses that hold a painting to its sketch and its palette. They need no real painting to compare with."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

from botross.painting.conditioning import colour_map, coverage_of

# How far a patch of each brush may stray from its palette. Sky showing through a tree strays further.
_PATCH_SLACK = {"sky": 0.09, "sun": 0.08, "pine": 0.16, "leafy": 0.16, "trunk": 0.16, "grass": 0.16, "snow": 0.16}
_PATCH_SLACK |= {"lake": 0.2, "river": 0.22, "rock": 0.2, "bush": 0.2, "path": 0.16, "cabin": 0.26, "mountain": 0.28}
# How much darker than its left and right a thin upright line may be.
_STICK_SLACK = {"sky": 0.03, "cloud": 0.05, "sun": 0.03, "snow": 0.12, "lake": 0.16, "grass": 0.16}


def inside_of(coverage: Tensor) -> Tensor:
    """1 away from a region's border, where the generator is free to paint a silhouette of its own."""
    return -functional.max_pool2d(-coverage, 3, 1, 1)


def colour_error(
    painted: Tensor, indices: Tensor, palette: Tensor, place: Tensor, kept: Tensor, names: Sequence[str]
) -> Tensor:
    """How far each region's inside is from its palette, on average. A fence's region is mostly what lies behind it."""
    coverage = coverage_of(indices, len(names))
    with torch.autocast(coverage.device.type, enabled=False):
        error = functional.avg_pool2d(painted, 4) - colour_map(coverage, palette, place)
        inside = inside_of(coverage) * kept[:, None, ::4, ::4]
        if "fence" in names:
            inside[:, names.index("fence")].zero_()
        areas = inside.sum((2, 3))
        means = torch.einsum("nkhw,nchw->nkc", inside, error) / (areas[..., None] + 1)
    return (means.abs().mean(2) * areas.sqrt()).sum() / (areas.sqrt().sum() + 1)


def stray_error(painted: Tensor, indices: Tensor, palette: Tensor, place: Tensor, names: Sequence[str]) -> Tensor:
    """Penalises what nobody drew in a landscape: holes in trees, blots in the sky, and sticks in the open."""
    coverage = coverage_of(indices, len(names))

    def slack(shares: Tensor, table: dict[str, float]) -> Tensor:
        listed = [(shares[:, index], table[name]) for index, name in enumerate(names) if name in table]
        return sum((share * (value - 1) for share, value in listed), torch.ones_like(shares[:, 0]))

    with torch.autocast(coverage.device.type, enabled=False):
        error = functional.avg_pool2d(painted, 4) - colour_map(coverage, palette, place)
        patches = functional.avg_pool2d(error, 3, 1, 1, count_include_pad=False).abs().mean(1)
        grey = functional.avg_pool2d(painted.mean(1, keepdim=True), (4, 1))[:, 0]
        darkness = torch.minimum(grey[..., :-8], grey[..., 8:]) - grey[..., 4:-4]
        allowed = slack(inside_of(coverage), _STICK_SLACK)[..., 1:-1, None]
        sticks = (darkness.unflatten(2, (-1, 4)) - allowed).relu().mean()
        return (patches - slack(coverage, _PATCH_SLACK)).relu().mean() + 4 * sticks
