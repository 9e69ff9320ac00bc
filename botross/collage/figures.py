"""DINOv2's view of a picture, in which the patches of one thing resemble each other whatever their colours."""

import functools
from typing import Any

import cv2
import numpy as np
import torch
from PIL import Image

from botross.collage.regions import Array
from botross.core.backbones import DINO, imagenet_normalise, timm_backbone
from botross.core.runtime import to_tensor

PATCH = 14


@functools.cache
def _network() -> Any:
    # On the CPU wherever it runs: a cached cut must not depend on the device, and a Space's GPU is rationed.
    return timm_backbone(DINO, dynamic_img_size=True)


@torch.inference_mode()
def describe_patches(pixels: Array) -> Array:
    """(H, W, 3) 8-bit RGB as unit vectors, one for each patch of about 14 x 14 pixels: (H / 14, W / 14, 384)."""
    rows, columns = (int(np.clip(round(side / PATCH), 1, 64)) for side in pixels.shape[:2])
    picture = Image.fromarray(cv2.resize(pixels, (columns * PATCH, rows * PATCH)))
    tokens = _network().forward_features(imagenet_normalise(to_tensor(picture)))[0, -rows * columns :]
    return torch.nn.functional.normalize(tokens).reshape(rows, columns, -1).numpy()
