"""The discriminator: small trained heads on the pixels and on frozen pretrained features."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.parametrizations import spectral_norm

from botross.core.backbones import DINO, RESNET, imagenet_normalise, timm_backbone
from botross.core.vgg import Vgg

_VGG_LAYERS = ("relu2_2", "relu3_3", "relu4_3")


class FeatureExtractor(nn.Module):
    """Pictures in 0..1 to a list of views: the pixels, then frozen feature maps, standardised on `examples`."""

    def __init__(self, backbones: Sequence[str], examples: Tensor) -> None:
        super().__init__()
        self.vgg = Vgg() if "vgg" in backbones else None
        self.resnet = timm_backbone(RESNET) if "resnet" in backbones else None
        self.dino = timm_backbone(DINO) if "dino" in backbones else None
        if self.dino:
            self.dino.set_input_size(tuple(examples.shape[2:]))
        self.requires_grad_(False)
        self.to(examples.device)
        with torch.no_grad():
            views = self._views(examples)
        self.means = [view.mean((0, 2, 3), keepdim=True) for view in views]
        deviations = [view.std((0, 2, 3), keepdim=True) for view in views]
        self.gains = [1 / (deviation + 0.1 * deviation.mean() + 1e-3) for deviation in deviations]
        self.channels = [view.shape[1] for view in views]
        self.strides = [examples.shape[3] / view.shape[3] for view in views]

    def forward(self, pixels: Tensor) -> list[Tensor]:
        views = zip(self._views(pixels), self.means, self.gains, strict=True)
        return [(view - mean.to(view.dtype)) * gain.to(view.dtype) for view, mean, gain in views]

    def _views(self, pixels: Tensor) -> list[Tensor]:
        views, normal = [pixels], imagenet_normalise(pixels)
        if self.vgg:
            views += self.vgg(pixels, _VGG_LAYERS).values()
        if self.resnet:
            views += self.resnet.forward_intermediates(normal, [1, 2, 3], stop_early=True, intermediates_only=True)
        if self.dino:
            tokens = self.dino.forward_intermediates(
                normal, [3, 7, 11], norm=True, output_fmt="NLC", intermediates_only=True
            )
            views += [layer.unflatten(1, self.dino.patch_embed.grid_size).permute(0, 3, 1, 2) for layer in tokens]
        return views


class Critic(nn.Module):
    """A head for each view. At each position it gives one score for being real, and one for being each brush.

    It never sees the label map, which only picks among its scores, so a crude sketch gives a fake away only if the
    painting is crude too.
    """

    def __init__(self, extractor: FeatureExtractor, brushes: int) -> None:
        super().__init__()
        self.heads = nn.ModuleList(
            _head(channels, stride, 1 + brushes)
            for channels, stride in zip(extractor.channels, extractor.strides, strict=True)
        )
        self.reader = nn.Conv2d(extractor.channels[-1], brushes, 1)

    def forward(self, views: Sequence[Tensor]) -> tuple[list[Tensor], Tensor]:
        """Each head's (N, 1 + brushes, h, w) scores, and logits for the brush that the last view shows."""
        return [head(view).float() for head, view in zip(self.heads, views, strict=True)], self.reader(
            views[-1]
        ).float()


def _head(channels: int, stride: float, scores: int) -> nn.Sequential:
    if stride < 2:
        plan = [(32, 4, 2), (64, 4, 2), (96, 3, 1)]
    elif stride < 6:
        width = min(channels, 128)
        plan = [(width, 4, 2), (width, 4, 2)]
    else:
        width = min(channels, 192)
        plan = [(width, 1, 1), (width, 3, 1)] + [(width, 4, 2)] * (stride < 10)
    head = nn.Sequential()
    for width, kernel, step in plan:
        head.extend(
            [spectral_norm(nn.Conv2d(channels, width, kernel, step, (kernel - 1) // 2)), nn.LeakyReLU(0.2, True)]
        )
        channels = width
    return head.append(spectral_norm(nn.Conv2d(channels, scores, 3, padding=1)))


def shares_at(coverage: Tensor, like: Tensor) -> Tensor:
    """`coverage` averaged down to the size of `like`."""
    return functional.adaptive_avg_pool2d(coverage, (like.shape[2], like.shape[3]))
