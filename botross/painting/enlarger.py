"""A small network that doubles a painting's size and keeps its edges crisp."""

import torch
from torch import nn
from torch.nn import functional

from botross.painting.filters import softened, with_coarse_part


class Enlarger(nn.Module):
    """(N, 3, H, W) in 0..1 to (N, 3, 2H, 2W): bicubic, plus a correction that is zero until it is trained."""

    def __init__(self, width: int = 32, depth: int = 6) -> None:
        super().__init__()
        self.settings = {"width": width, "depth": depth}
        self.layers = nn.Sequential()
        for inputs in (3, *[width] * (depth - 1)):
            conv = nn.Conv2d(inputs, width, 3, padding=1)
            nn.init.kaiming_normal_(conv.weight, 0.2)
            self.layers.extend([conv, nn.LeakyReLU(0.2, inplace=True)])
        self.correction = nn.Conv2d(width, 12, 3, padding=1, bias=False)
        nn.init.zeros_(self.correction.weight)

    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        phases = self.correction(self.layers(pixels - 0.5))
        # What a phase has in common with its neighbours would show as a checkerboard.
        correction = functional.pixel_shuffle(phases - functional.avg_pool2d(phases, 3, 1, 1), 2)
        return functional.interpolate(pixels, scale_factor=2, mode="bicubic") + 0.1 * correction

    def enlarge(self, pixels: torch.Tensor) -> torch.Tensor:
        """The network's finest octave over the picture as it was, sharpened a little."""
        large = self(pixels).float()
        with torch.autocast(pixels.device.type, enabled=False):
            return softened(with_coarse_part(large, pixels), -0.2)
