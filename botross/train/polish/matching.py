"""A loss that matches the distribution of the painter's pictures to that of the real paintings, with no critic."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from botross.core.backbones import CONVNEXT, DINO, imagenet_normalise, timm_backbone

WINDOW = 64  # the number of recent pictures that stand for the painter
PATCH_WEIGHT = 2.0
_DINO_SCALE = 0.73


class Summary(NamedTuple):
    """The feature statistics of one picture."""

    scenes: list[Tensor]  # for each network, the whole picture's features as a unit vector
    moments: list[Tensor]  # for each layer, (C + 1, C + 1): second moments of the patch features, padded with a 1


class FeatureNetworks(nn.Module):
    """Two frozen networks that differ in architecture and training, so that exploiting one of them gains little."""

    def __init__(self, height: int, width: int) -> None:
        super().__init__()
        self.dino, self.convnext = timm_backbone(DINO), timm_backbone(CONVNEXT)
        self.dino_size = tuple(round(side * _DINO_SCALE / 14 - 0.3) * 14 for side in (height, width))
        self.dino.set_input_size(self.dino_size)
        self.to(memory_format=torch.channels_last)

    def forward(self, pixels: Tensor, rng: np.random.Generator) -> tuple[list[Tensor], list[Tensor]]:
        """(1, 3, H, W) in 0..1 to the scenes, and each layer's (patches, C) features. The view shifts at random."""
        normal, (height, width) = imagenet_normalise(pixels), pixels.shape[2:]

        def window(rows: int, columns: int) -> Tensor:
            top, left = rng.integers([height - rows + 1, width - columns + 1])
            return normal[..., top : top + rows, left : left + columns]

        small = functional.interpolate(window(height - 8, width - 8), self.dino_size, mode="bilinear", antialias=True)
        tokens, blocks = self.dino.forward_intermediates(small, [3, 7, 11], norm=True, output_fmt="NLC")
        top, stages = self.convnext.forward_intermediates(window((height - 1) & -32, (width - 1) & -32), [0, 1, 2])
        scenes = tokens[0, 0], self.convnext.forward_head(top, pre_logits=True)[0]
        patches = [functional.layer_norm(stage[0].flatten(1).T, stage.shape[1:2]) for stage in stages]
        return [functional.normalize(scene, dim=0) for scene in scenes], [block[0] for block in blocks] + patches


def summarise(scenes: list[Tensor], patches: list[Tensor]) -> Summary:
    padded = [functional.pad(layer.detach(), (0, 1), value=1) for layer in patches]
    return Summary([scene.detach() for scene in scenes], [layer.T @ layer / len(layer) for layer in padded])


class RunningStatistics(nn.Module):
    """The last `WINDOW` pictures' scenes, and a moving average of their moments."""

    count: Tensor

    def __init__(self, like: Summary) -> None:
        super().__init__()
        self.register_buffer("count", torch.tensor(0))
        self.scenes = nn.ParameterList(scene.new_zeros(WINDOW, len(scene)) for scene in like.scenes)
        self.moments = nn.ParameterList(map(torch.zeros_like, like.moments))
        self.requires_grad_(False)

    def add(self, picture: Summary) -> None:
        count = int(self.count)
        for recent, scene in zip(self.scenes, picture.scenes, strict=True):
            recent[count % WINDOW] = scene
        for average, moments in zip(self.moments, picture.moments, strict=True):
            average.lerp_(moments, 1 / min(count + 1, WINDOW))
        self.count += 1

    def recent(self) -> list[Tensor]:
        return [scenes[: int(self.count)] for scenes in self.scenes]


def matching_loss(
    scenes: list[Tensor], patches: list[Tensor], made: RunningStatistics, real: RunningStatistics
) -> Tensor:
    """Its gradient is one new picture's part in lowering the distances between `made` and `real`.

    If both sides gather pictures of the same layouts, the differences that are due to the layouts cancel.
    """
    whole = sum(map(scene_loss, scenes, made.recent(), real.recent()))
    return whole + PATCH_WEIGHT * torch.stack([*map(patch_loss, patches, made.moments, real.moments)]).mean()


def scene_loss(scene: Tensor, made: Tensor, real: Tensor) -> Tensor:
    """The witness of the kernel distance: how much nearer `scene` is to the made pictures than to the real ones."""
    witness = (made @ scene - 1).exp().mean() - (real @ scene - 1).exp().mean()
    return witness / ((made.mean(0) - real.mean(0)).norm() + 1e-6)


def patch_loss(patches: Tensor, made: Tensor, real: Tensor) -> Tensor:
    """Pulls each patch along the optimal transport between two Gaussians, which lowers their Fréchet distance."""
    (mean, spread), (goal, goal_spread) = _gaussian(made), _gaussian(real)
    lower = torch.linalg.cholesky(spread)
    values, vectors = torch.linalg.eigh(lower.T @ goal_spread @ lower)
    basis = torch.linalg.solve_triangular(lower.T, vectors, upper=True)
    transport = (basis * values.sqrt()) @ basis.T
    distance = (mean - goal).square().sum() + spread.trace() + goal_spread.trace() - 2 * values.sqrt().sum()
    moved = (patches.detach() - mean.to(patches)) @ transport.to(patches) + goal.to(patches)
    scale = float(distance.clamp(min=1e-9) * goal_spread.trace()) ** -0.5
    return scale * ((patches.detach() - moved) * patches).sum(1).mean()


def _gaussian(moments: Tensor) -> tuple[Tensor, Tensor]:
    exact = moments.cpu().double()
    mean = exact[-1, :-1]
    spread = exact[:-1, :-1] - mean.outer(mean)
    return mean, spread + 1e-3 * spread.diagonal().mean() * torch.eye(len(mean))
