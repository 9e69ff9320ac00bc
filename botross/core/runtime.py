"""Which device and precision to compute in, and pictures as tensors."""

import numpy as np
import torch
from PIL import Image

from botross.core.startup import on_zero_gpu


def best_device() -> torch.device:
    """CUDA or MPS where present, otherwise the CPU. On ZeroGPU, the GPU exists only inside a GPU call."""
    if on_zero_gpu():
        return torch.device("cpu")
    if torch.cuda.is_available():
        return torch.device("cuda")
    return torch.device("mps" if torch.backends.mps.is_available() else "cpu")


def has_fast_bf16(device: torch.device) -> bool:
    """Whether bf16 is native on `device`. Emulated, it is many times slower than fp32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and bool(torch.cpu._is_avx512_bf16_supported())


def fast_precision(device: torch.device, network: torch.nn.Module | None = None) -> torch.autocast:
    """Autocast to bf16 where that is fast. A `network` whose weights were cast to 16 bits computes in their type."""
    dtype = next(network.parameters()).dtype if network else torch.float32
    if dtype != torch.float32:
        return torch.autocast(device.type, dtype)
    return torch.autocast(device.type, torch.bfloat16, enabled=has_fast_bf16(device))


def to_tensor(picture: Image.Image) -> torch.Tensor:
    """An RGB picture as (1, 3, H, W) in 0..1, channels last."""
    return torch.from_numpy(np.array(picture))[None].permute(0, 3, 1, 2) / 255


def to_picture(pixels: torch.Tensor) -> Image.Image:
    """(3, H, W) or (1, 3, H, W) in 0..1 as an RGB picture."""
    levels = pixels.detach().float().mul(255).round_().clamp_(0, 255).byte()
    return Image.fromarray(levels.reshape(levels.shape[-3:]).permute(1, 2, 0).cpu().numpy())
