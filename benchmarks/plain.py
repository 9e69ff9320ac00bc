"""The two baselines that run on torch: pix2pix for the painter, and plain L-BFGS for style transfer."""

from collections.abc import Callable, Iterator

import torch
from PIL import Image

from botross.core.runtime import fast_precision, to_picture
from botross.train.baselines.pix2pix import UNet


def pix2pix(device: torch.device) -> Callable[[int, int], Image.Image]:
    """One pass of its U-Net at a width and a height, which must be multiples of 256. The weights are random.

    It gets the same precision and memory layout as our painter, and the paper's three input channels.
    """
    unet = UNet(3).eval().to(device).to(memory_format=torch.channels_last)

    @torch.inference_mode()
    def paint(width: int, height: int) -> Image.Image:
        sketch = torch.rand(1, height, width, 3, device=device).permute(0, 3, 1, 2)
        with fast_precision(device):
            return to_picture(unet(sketch))

    return paint


def lbfgs_losses(objective: Callable[[torch.Tensor], torch.Tensor], start: torch.Tensor) -> Iterator[float]:
    """The loss before each step of torch's L-BFGS, without end. Its pixels may leave 0..1."""
    pixels = start.contiguous().clone().requires_grad_()
    optimiser = torch.optim.LBFGS([pixels], max_iter=1, tolerance_change=0)

    def evaluate() -> torch.Tensor:
        optimiser.zero_grad()
        scaled = objective(pixels) * pixels.numel()  # clear of the optimiser's absolute thresholds
        scaled.backward()
        return scaled

    while True:
        yield optimiser.step(evaluate).item() / pixels.numel()
