"""DINOv2-small's view of a picture, from one copy of the network that the features share."""

from functools import cache
from typing import Any

import torch
from PIL import Image

from botross.core.backbones import DINO, imagenet_normalise, timm_backbone
from botross.core.runtime import to_tensor

PATCH = 14


@cache
def load_dino(device: torch.device) -> Any:
    return timm_backbone(DINO, dynamic_img_size=True).to(device)


@torch.inference_mode()
def dino_tokens(picture: Image.Image, device: torch.device) -> tuple[torch.Tensor, torch.Tensor]:
    """The class token (384,) and the patch tokens (rows * columns, 384). Both sides must be multiples of PATCH."""
    network = load_dino(device)
    tokens = network.forward_features(imagenet_normalise(to_tensor(picture).to(device)))[0]
    return tokens[0], tokens[network.num_prefix_tokens :]
