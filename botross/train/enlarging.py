"""Training the enlarger to restore paintings that were shrunk and softened."""

from collections.abc import Sequence

import cv2
import numpy as np
import torch
from torch.nn import functional
from tqdm.auto import trange

from botross.core.runtime import fast_precision
from botross.painting.enlarger import Enlarger
from botross.train.samples import Sample

_PATCH, _BATCH = 64, 16


def train_enlarger(enlarger: Enlarger, samples: Sequence[Sample], steps: int, device: torch.device, seed: int) -> None:
    rng = np.random.default_rng(seed)
    # A shrunk painting is sharper, pixel for pixel, than the scan, and so a better thing to aim for.
    pictures = [cv2.resize(sample.painting, None, fx=0.7, fy=0.7, interpolation=cv2.INTER_AREA) for sample in samples]
    patch = min(_PATCH, *(min(picture.shape[:2]) // 2 * 2 for picture in pictures))
    optimiser = torch.optim.Adam(enlarger.to(device).train().parameters(), 2e-3, (0.9, 0.99))
    for step in trange(steps, desc="Enlarger"):
        optimiser.param_groups[0]["lr"] = 2e-3 * min((step + 1) / 50, 1 - step / steps)
        patches = []
        for index in rng.integers(len(pictures), size=_BATCH):
            top, left = rng.integers(np.array(pictures[index].shape[:2]) - patch + 1)
            patches.append(pictures[index][top : top + patch, left : left + patch])
        sharp = torch.from_numpy(np.stack(patches)).to(device).permute(0, 3, 1, 2) / 255
        small = functional.interpolate(sharp, scale_factor=0.5, mode="bilinear", antialias=True)
        with fast_precision(device):
            restored = enlarger(small)
        optimiser.zero_grad()
        functional.l1_loss(restored.float(), sharp).backward()
        optimiser.step()
    enlarger.eval()
