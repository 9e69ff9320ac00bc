"""A picture's style and content as vectors, from pretrained networks."""

from functools import cache
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image
from torch.nn.functional import normalize

from botross.core.backbones import DINO, imagenet_normalise, timm_backbone
from botross.core.runtime import best_device, to_tensor
from botross.core.vgg import gram, load_vgg, resize_to_area

STYLE_AREA = 128 * 128
GRAM_ENTRIES = 600
"""Of each layer. A fixed random sample keeps distances about right, in 3,000 numbers rather than 610,304."""
CONTENT_SIZE = (182, 140)  # 13 x 10 of the network's patches


@torch.no_grad()
def describe_style(picture: Image.Image) -> NDArray[np.float32]:
    """Entries of VGG-16's Gram matrices at five layers. Each layer's part has length 1, so that none dominates."""
    layers = load_vgg(best_device())(to_tensor(resize_to_area(picture, STYLE_AREA)).to(best_device()))
    # The root keeps a few strongly firing channels from deciding every distance.
    parts = [gram(layer).flatten()[_entries(layer.shape[1])].sqrt() for layer in layers.values()]
    return torch.cat([normalize(part, dim=0) for part in parts]).cpu().numpy()


@torch.no_grad()
def describe_content(picture: Image.Image) -> NDArray[np.float32]:
    """DINOv2's class token and the mean of its patch tokens, each of length 1: 768 numbers."""
    pixels = to_tensor(picture.resize(CONTENT_SIZE, Image.Resampling.LANCZOS)).to(best_device())
    tokens = _dino().forward_features(imagenet_normalise(pixels))[0]
    parts = torch.stack([tokens[0], tokens[_dino().num_prefix_tokens :].mean(0)])
    return normalize(parts, dim=1).flatten().cpu().numpy()


@cache
def _entries(channels: int) -> torch.Tensor:
    # RandomState, because its stream is frozen: vectors in the cache must match tomorrow's.
    return torch.from_numpy(np.random.RandomState(0).permutation(channels**2)[:GRAM_ENTRIES])


@cache
def _dino() -> Any:
    return timm_backbone(DINO, dynamic_img_size=True).to(best_device())
