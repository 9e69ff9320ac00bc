"""A picture's style and content as vectors, from pretrained networks."""

from functools import cache
from threading import Lock

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image
from torch.nn.functional import normalize

from botross.core.dino import dino_tokens, load_dino
from botross.core.runtime import best_device, to_tensor
from botross.core.threads import single_core_pool
from botross.core.vgg import STYLE_LAYERS, gram, load_vgg, resize_to_area
from botross.themes.options import Features

STYLE_AREA = 96 * 96
LAYERS = STYLE_LAYERS[:4]
"""All five layers at 128 x 128 take nearly three times as long, and recover the tags with an AUC only 0.01 higher."""
GRAM_ENTRIES = 600
"""How many entries of each Gram matrix are kept. This fixed random sample roughly preserves distances."""
CONTENT_SIZE = (182, 140)  # 13 x 10 of the network's patches

_starting = Lock()


def describe(picture: Image.Image, features: Features, at_once: int) -> NDArray[np.float32]:
    """Each of `at_once` threads takes one picture on one core, which is faster than sharing cores at this size."""
    load, work = (load_vgg, _style) if features == "style" else (load_dino, _content)
    with _starting:
        load(best_device())
        workers = single_core_pool("describing", at_once)
    return workers.submit(work, picture).result()


@torch.no_grad()
def _style(picture: Image.Image) -> NDArray[np.float32]:
    """Entries of VGG-16's Gram matrices at four layers. Each layer's part has length 1, so that none dominates."""
    layers = load_vgg(best_device())(to_tensor(resize_to_area(picture, STYLE_AREA)).to(best_device()), LAYERS)
    # The square root keeps a few strongly firing channels from deciding every distance.
    parts = [gram(layer).flatten()[_entries(layer.shape[1])].sqrt() for layer in layers.values()]
    return torch.cat([normalize(part, dim=0) for part in parts]).cpu().numpy()


def _content(picture: Image.Image) -> NDArray[np.float32]:
    """DINOv2's class token and the mean of its patch tokens, each of length 1: 768 numbers."""
    whole, patches = dino_tokens(picture.resize(CONTENT_SIZE, Image.Resampling.LANCZOS), best_device())
    return normalize(torch.stack([whole, patches.mean(0)]), dim=1).flatten().cpu().numpy()


@cache
def _entries(channels: int) -> torch.Tensor:
    # NumPy promises that RandomState's numbers never change, so cached vectors stay comparable with new ones.
    return torch.from_numpy(np.random.RandomState(0).permutation(channels**2)[:GRAM_ENTRIES])
