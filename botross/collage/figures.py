"""Patches as DINOv2 sees them: those of one thing resemble each other whatever their colours."""

import cv2
import numpy as np
import torch
from PIL import Image

from botross.collage.regions import Array
from botross.core.dino import PATCH, dino_tokens


def describe_patches(pixels: Array) -> Array:
    """(H, W, 3) 8-bit RGB as unit vectors, one for each patch of about 14 x 14 pixels: (H / 14, W / 14, 384)."""
    rows, columns = (int(np.clip(round(side / PATCH), 1, 64)) for side in pixels.shape[:2])
    picture = Image.fromarray(cv2.resize(pixels, (columns * PATCH, rows * PATCH)))
    # On the CPU wherever it runs: a cached cut must not depend on the device, and a Space's GPU is rationed.
    _, patches = dino_tokens(picture, torch.device("cpu"))
    return torch.nn.functional.normalize(patches).reshape(rows, columns, -1).numpy()
