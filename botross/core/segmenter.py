"""The painter in reverse: a small head on DINOv2 features reads a picture as brushes."""

from functools import cache
from pathlib import Path
from typing import Self

import numpy as np
import torch
from PIL import Image
from safetensors.torch import load_file
from torch import nn
from torch.nn import functional

from botross.core.backbones import imagenet_normalise
from botross.core.brushes import BRUSHES, Labels, draw_labels
from botross.core.dino import PATCH, load_dino
from botross.core.images import ImageSource, load_image
from botross.core.runtime import best_device, to_tensor

HEAD_FILE = Path(__file__).with_name("segmenter.safetensors")
# Plain "tree" stands for any of four finer brushes, and the segmenter always says which.
# Suns and fences are too rare in the paintings for it to learn.
CLASSES = tuple(brush for brush in BRUSHES if brush.name not in ("tree", "sun", "fence"))
CLASS_IDS = np.array([brush.id for brush in CLASSES], np.uint8)
MAX_SIDE = 1024
UNSURE = 0.75
"""Under this confidence, large parts of a label map are often wrong."""
_PATCHES = 1200


class Head(nn.Sequential):
    """(N, 768, h, w) features to (N, len(CLASSES), 2h, 2w) logits."""

    def __init__(self) -> None:
        super().__init__(
            nn.Conv2d(768, 96, 1),
            nn.GELU(),
            nn.Dropout2d(0.1),
            nn.Conv2d(96, 96, 3, padding=1),
            nn.GELU(),
            nn.Conv2d(96, 4 * len(CLASSES), 1),
            nn.PixelShuffle(2),
        )


class Segmenter:
    def __init__(self, head: Head, device: torch.device | str | None = None) -> None:
        self.device = torch.device(device or best_device())
        self.backbone = load_dino(self.device)
        self.head = head.to(self.device).eval()

    @classmethod
    @cache
    def from_pretrained(cls, device: torch.device | str | None = None) -> Self:
        """The bundled head. DINOv2-small (84 MB) is downloaded on first use."""
        head = Head()
        head.load_state_dict(load_file(HEAD_FILE))
        return cls(head, device)

    @torch.no_grad()
    def features(self, picture: Image.Image, patches: int | None = None) -> torch.Tensor:
        """(1, 768, h, w) from a middle and the last block, with about 1,200 `patches` whatever the picture's shape."""
        patches = patches or _PATCHES
        rows = min(max(round((patches * picture.height / picture.width) ** 0.5), 4), patches // 4)
        size = (round(patches / rows) * PATCH, rows * PATCH)
        pixels = imagenet_normalise(to_tensor(picture.resize(size, Image.Resampling.BICUBIC)).to(self.device))
        blocks = self.backbone.forward_intermediates(pixels, indices=[7, 11], norm=True, intermediates_only=True)
        return torch.cat(blocks, 1)

    @torch.no_grad()
    def probabilities(self, picture: Image.Image, features: torch.Tensor | None = None) -> torch.Tensor:
        """(len(CLASSES), H, W) on the CPU for an RGB picture, with borders drawn to the picture's own edges."""
        features = self.features(picture) if features is None else features.float().to(self.device)
        sharp = self.sharpened(self.head(features).softmax(1), picture)
        return functional.interpolate(sharp, picture.size[::-1], mode="bilinear")[0].cpu()

    def sharpened(self, probabilities: torch.Tensor, picture: Image.Image) -> torch.Tensor:
        """(1, C, h, w) probabilities at three times their size, with their borders moved to the picture's edges."""
        coarse = functional.interpolate(probabilities, scale_factor=3, mode="bilinear")
        guide = picture.resize((coarse.shape[3], coarse.shape[2]), Image.Resampling.BICUBIC)
        return _snap(coarse, to_tensor(guide).to(self.device))

    def label(self, picture: ImageSource) -> Labels:
        """The picture's label map, in its shape and at most `MAX_SIDE` long."""
        return self.label_with_confidence(load_image(picture, max_side=MAX_SIDE))[0]

    @torch.no_grad()
    def label_with_confidence(self, picture: Image.Image) -> tuple[Labels, float]:
        """An RGB picture's label map, and the mean probability that the head gives to its choices."""
        features = self.features(picture)
        return most_likely(self.probabilities(picture, features)), float(self.head(features).softmax(1).amax(1).mean())


def most_likely(probabilities: torch.Tensor) -> Labels:
    return CLASS_IDS[probabilities.max(0).indices.numpy()]


def blobify(picture: ImageSource) -> Image.Image:
    """A photo or painting as a sketch in brush colours."""
    loaded = load_image(picture, max_side=MAX_SIDE)  # first, so that a bad file is refused before any download
    return draw_labels(Segmenter.from_pretrained().label(loaded))


def _snap(probabilities: torch.Tensor, guide: torch.Tensor) -> torch.Tensor:
    """Average each pixel with those neighbours that have a similar colour in `guide`, at shrinking distances."""
    height, width = guide.shape[2:]
    for reach in (4, 2, 1):
        padded = functional.pad(torch.cat([guide, probabilities], 1).contiguous(), [reach] * 4, mode="replicate")
        total = torch.zeros_like(probabilities)
        for top in (0, reach, 2 * reach):
            for left in (0, reach, 2 * reach):
                neighbour = padded[:, :, top : top + height, left : left + width]
                likeness = (-(neighbour[:, :3] - guide).square().sum(1, keepdim=True) / 0.05).exp()
                total.addcmul_(likeness, neighbour[:, 3:])
        probabilities = total / total.sum(1, keepdim=True)
    return probabilities
