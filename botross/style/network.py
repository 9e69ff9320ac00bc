"""VGG as style transfer uses it."""

from functools import cache

import torch
from torch import nn

from botross.core.backbones import VGG, is_downloaded
from botross.core.runtime import has_fast_bf16
from botross.core.vgg import STYLE_LAYERS, Features, Vgg
from botross.style.winograd import WinogradLayer


class StyleNetwork(Vgg):
    """With `plain`, it runs torch's own fp32 convolutions; otherwise the quickest ones for the device."""

    def __init__(self, device: torch.device, *, plain: bool = False) -> None:
        super().__init__()
        self.device = device
        # On a GPU the time goes into launching kernels, so lower precision would gain nothing.
        self.bf16 = device.type == "cpu" and not plain and has_fast_bf16(device)
        names = list(self.layers)
        for name in names[names.index(STYLE_LAYERS[-1]) + 1 :]:
            del self.layers[name]
        # Zeros would be painted as a frame, so `features` pads the picture with its own edge.
        self.layers["conv1_1"].padding = (0, 0)  # type: ignore[assignment]
        for name, layer in list(self.layers.items()):
            if isinstance(layer, nn.MaxPool2d):
                self.layers[name] = nn.AvgPool2d(2)  # as in the paper: the gradient reaches every pixel
        if device.type == "cpu" and not self.bf16 and not plain:
            self._use_winograd()
        self.to(device)

    def _use_winograd(self) -> None:
        """Have each convolution do its ReLU and any pooling after it, so a block's last layer is seen only pooled."""
        names = list(self.layers)
        for index, name in enumerate(names):
            layer = self.layers[name]
            if isinstance(layer, nn.Conv2d):
                pools = any(later.startswith("pool") for later in names[index : index + 3])
                self.layers[name] = WinogradLayer(layer, 2 if pools else 1)
            else:
                self.layers[name] = nn.Identity()

    def features(self, pixels: torch.Tensor, layers: set[str]) -> Features:
        """(1, 3, H, W) in 0..1 to the named activations, in fp32."""
        with torch.autocast("cpu", torch.bfloat16, enabled=self.bf16):
            return {
                name: values.float()
                for name, values in self(nn.functional.pad(pixels, [1] * 4, "replicate"), layers).items()
            }


@cache
def load_network(device: torch.device | str) -> StyleNetwork:
    """One shared network for each device. The first call on a machine downloads the weights."""
    return StyleNetwork(device) if isinstance(device, torch.device) else load_network(torch.device(device))


def download_notice() -> str | None:
    """What to tell the user before a run that must first fetch the weights."""
    return None if is_downloaded(VGG) else "Downloading VGG-16 (553 MB). This happens only once."
