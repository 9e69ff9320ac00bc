"""The baselines: pix2pix as in Isola et al. (2017), and its U-Net with the L1 loss alone."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from PIL import Image
from torch import Tensor, nn
from torch.nn import functional

from botross.core.brushes import Brush, Labels, brush_indices
from botross.core.runtime import to_picture
from botross.train.data.batches import Batch
from botross.train.gan.loss import real_pixels
from botross.train.gan.step import Losses

SIDE = 256
_WIDTHS = (64, 128, 256, 512, 512, 512, 512, 512)


def _norm(width: int) -> nn.Module:
    return nn.InstanceNorm2d(width, affine=True)  # what the paper's batch norm is, with its batches of one


class UNet(nn.Module):
    """54 million weights. Sides must be multiples of 256; the output is in -1..1."""

    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.downs, self.ups = nn.ModuleList(), nn.ModuleList()
        for level, (outer, inner) in enumerate(pairwise((inputs, *_WIDTHS))):
            first, last = level == 0, level == len(_WIDTHS) - 1
            down = [nn.Identity() if first else nn.LeakyReLU(0.2), nn.Conv2d(outer, inner, 4, 2, 1)]
            self.downs.append(nn.Sequential(*down, nn.Identity() if first or last else _norm(inner)))
            up = [nn.ReLU(), nn.ConvTranspose2d(inner if last else 2 * inner, 3 if first else outer, 4, 2, 1)]
            dropout = nn.Dropout(0.5 if 4 <= level < 7 else 0)
            self.ups.insert(0, nn.Sequential(*up, nn.Tanh() if first else _norm(outer), dropout))

    def forward(self, values: Tensor) -> Tensor:
        skips = []
        for down in self.downs:
            skips.append(values := down(values))
        for up, skip in zip(self.ups, reversed(skips), strict=True):
            values = up(values if values is skip else torch.cat([values, skip], 1))
        return values


def _one_hot(indices: Tensor, brushes: int) -> Tensor:
    square = functional.interpolate(indices[:, None], (SIDE, SIDE), mode="nearest-exact")
    return (square[:, 0, ..., None] == torch.arange(brushes, device=indices.device)).permute(0, 3, 1, 2).float()


class Pix2Pix(nn.Module):
    """The U-Net as a painter: it paints 256 x 256 from the labels alone, which is then resized to the canvas."""

    def __init__(self, brushes: Sequence[Brush]) -> None:
        super().__init__()
        self.brushes = brushes
        self.unet = UNet(len(brushes))

    def forward(self, indices: Tensor) -> Tensor:
        pixels = self.unet(_one_hot(indices, len(self.brushes))).float() / 2 + 0.5
        size = (2 * indices.shape[1], 2 * indices.shape[2])
        return pixels if size == (SIDE, SIDE) else functional.interpolate(pixels, size, mode="bicubic")

    @torch.no_grad()
    def paint(self, labels: Labels) -> Image.Image:
        indices = torch.from_numpy(brush_indices(labels[::2, ::2], self.brushes))
        return to_picture(self(indices[None].to(next(self.parameters()).device)))


class Pix2PixLoss:
    """A 70 x 70 PatchGAN with cross-entropy, plus 100 x L1; or, if not `adversarial`, the L1 term alone."""

    def __init__(self, brushes: int, adversarial: bool) -> None:
        self.brushes, self.adversarial = brushes, adversarial
        critic = nn.Sequential(nn.Conv2d(brushes + 3, 64, 4, 2, 1), nn.LeakyReLU(0.2))
        for inputs, stride in ((64, 2), (128, 2), (256, 1)):
            critic.extend([nn.Conv2d(inputs, 2 * inputs, 4, stride, 1), _norm(2 * inputs), nn.LeakyReLU(0.2)])
        self.critic: nn.Module = critic.append(nn.Conv2d(512, 1, 4, 1, 1))

    def play(self, generator: nn.Module, batch: Batch) -> tuple[Tensor, Tensor]:
        """The real and the painted pictures in -1..1, each stacked on its labels as the critic takes them."""
        real, fake = (torch.where(batch.kept[:, None], x, 0.5) for x in (real_pixels(batch), generator(batch.indices)))
        labels = _one_hot(batch.indices, self.brushes)
        return torch.cat([labels, 2 * real - 1], 1), torch.cat([labels, 2 * fake - 1], 1)

    def critic_losses(self, critic: nn.Module, played: tuple[Tensor, Tensor]) -> Losses:
        if not self.adversarial:
            return {}
        return {
            "critic/real": functional.softplus(-critic(played[0]).float()).mean() / 2,
            "critic/fake": functional.softplus(critic(played[1].detach()).float()).mean() / 2,
        }

    def generator_losses(self, critic: nn.Module, played: tuple[Tensor, Tensor], _: Tensor) -> Losses:
        losses = {"generator/l1": 100 * functional.l1_loss(played[1][:, -3:], played[0][:, -3:])}
        if self.adversarial:
            losses["generator/adversarial"] = functional.softplus(-critic(played[1]).float()).mean()
        return losses
