"""Frozen pretrained networks from the Hub. Random weights are never a fallback."""

from typing import Any

import torch
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from safetensors import SafetensorError
from safetensors.torch import load_file

from botross.core.hub import hub_errors

CONVNEXT = "timm/convnext_tiny.fb_in22k"
DINO = "timm/vit_small_patch14_reg4_dinov2.lvd142m"
RESNET = "timm/resnet18.a1_in1k"
VGG = "timm/vgg16.tv_in1k"
WEIGHTS_FILE = "model.safetensors"


def is_downloaded(repo: str) -> bool:
    return isinstance(try_to_load_from_cache(repo, WEIGHTS_FILE), str)


def pretrained_weights(repo: str) -> dict[str, torch.Tensor]:
    """The tensors of `repo`. Once they are cached, no request is made."""
    try:
        return _read(_download(repo, local_files_only=is_downloaded(repo)))
    except SafetensorError:  # the cached file is cut short
        return _read(_download(repo, force_download=True))


def _download(repo: str, *, local_files_only: bool = False, force_download: bool = False) -> str:
    with hub_errors(f"The pretrained network {repo} could not be downloaded"):
        return hf_hub_download(repo, WEIGHTS_FILE, local_files_only=local_files_only, force_download=force_download)


def _read(path: str) -> dict[str, torch.Tensor]:
    return {name: tensor.float() for name, tensor in load_file(path).items()}


def timm_backbone(repo: str, **options: Any) -> Any:
    """The timm model of `repo`, frozen and in eval mode. `options` go to `timm.create_model`."""
    import timm  # takes seconds, and painting does not need it

    weights = pretrained_weights(repo)
    model = timm.create_model(repo.removeprefix("timm/"), **options)
    model.load_state_dict(weights)
    return model.eval().requires_grad_(False)


def imagenet_normalise(pixels: torch.Tensor) -> torch.Tensor:
    """(N, 3, H, W) in 0..1 as these networks expect it."""
    # Python scalars, because a tensor built here would be copied to the device on every call.
    statistics = ((0.485, 0.229), (0.456, 0.224), (0.406, 0.225))
    channels = [(pixels[:, index] - mean) / std for index, (mean, std) in enumerate(statistics)]
    return torch.stack(channels, -1).permute(0, 3, 1, 2)
