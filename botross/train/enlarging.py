"""Training the enlarger to restore the fine detail that halving a painting takes away."""

from collections.abc import Sequence

import numpy as np
import torch
from PIL import Image
from scipy.fft import dct
from torch import Tensor
from torch.nn import functional
from tqdm.auto import trange

from botross.painting.enlarger import Enlarger
from botross.painting.filters import halved, softened, with_coarse_part
from botross.train.data.samples import Sample
from botross.train.optimising import rate_share

_PATCH, _BATCH = 48, 16
_GRAIN_WEIGHT = 4.0


def train_enlarger(enlarger: Enlarger, samples: Sequence[Sample], steps: int, device: torch.device, seed: int) -> None:
    rng = np.random.default_rng(seed)
    # A shrunk painting is sharper, pixel for pixel, than the scan, and so a better thing to aim for.
    scans = (Image.fromarray(sample.painting) for sample in samples)
    pictures = [np.array(scan.resize((scan.width * 3 // 5, scan.height * 3 // 5))) for scan in scans]
    patch = min(_PATCH, *(min(picture.shape[:2]) // 2 * 2 for picture in pictures))
    optimiser = torch.optim.Adam(enlarger.to(device).train().parameters(), 2e-3, (0.9, 0.99))
    for step in trange(steps, desc="Enlarger"):
        optimiser.param_groups[0]["lr"] = 2e-3 * rate_share(step, 50, step / steps)
        patches = []
        for index in rng.integers(len(pictures), size=_BATCH):
            top, left = rng.integers(np.array(pictures[index].shape[:2]) - patch + 1)
            patches.append(pictures[index][top : top + patch, left : left + patch])
        sharp = torch.from_numpy(np.stack(patches)).to(device).permute(0, 3, 1, 2) / 255
        # The painter's pictures are as soft as the scans, and should come out with crisp edges all the same.
        softness = torch.tensor(rng.uniform(0.2, 0.8, (_BATCH, 1, 1, 1)), dtype=sharp.dtype, device=device)
        small = softened(halved(sharp), softness)
        restored, goal = with_coarse_part(enlarger(small), small), with_coarse_part(sharp, small)
        optimiser.zero_grad()
        grain_error = functional.l1_loss(grain(restored), grain(goal))
        error = functional.l1_loss(restored, goal) + functional.l1_loss(halved(restored), small)
        (error + _GRAIN_WEIGHT * grain_error).backward()
        optimiser.step()
    enlarger.eval()


def grain(pixels: Tensor) -> Tensor:
    """The local strength of the brightness in each of 15 bands of a 4 x 4 cosine transform, whatever its phase.

    A loss on the pixels alone leaves out every detail whose exact place is uncertain, which is blur.
    """
    waves = torch.tensor(dct(np.eye(4), axis=0, norm="ortho"), dtype=pixels.dtype, device=pixels.device)
    bands = functional.conv2d(pixels.mean(1, keepdim=True), torch.kron(waves, waves)[1:].view(-1, 1, 4, 4))
    return functional.avg_pool2d(bands.abs(), 4, 2)
