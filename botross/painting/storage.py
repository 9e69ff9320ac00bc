"""A model's folder: `generator/` and `enlarger/`, each with a config and weights named as diffusers names them."""

import json
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file, save_file

from botross.core.errors import BotRossError
from botross.painting.colours.mending import mended_bank
from botross.painting.enlarger import Enlarger
from botross.painting.generator import Generator

FORMAT = 2
CONFIG, WEIGHTS = "config.json", "diffusion_pytorch_model.safetensors"


def load_network[Network: (Generator, Enlarger)](kind: type[Network], folder: Path) -> Network:
    """In single precision, on the CPU."""
    settings = {key: value for key, value in json.loads((folder / CONFIG).read_bytes()).items() if key[0] != "_"}
    version = settings.pop("format", FORMAT)
    if version > FORMAT:
        raise BotRossError(f"{folder.parent}: was saved by a newer Bot Ross; upgrade the package")
    weights = {name: weight.float() for name, weight in load_file(folder / WEIGHTS).items()}
    if version == 1:
        settings, weights = _from_format_1(settings, weights)
    network = kind(**settings)
    network.load_state_dict(weights)
    return network.eval()


def save_network(network: Generator | Enlarger, folder: Path) -> None:
    """In half precision."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / CONFIG).write_text(json.dumps(network.settings | {"format": FORMAT}) + "\n")
    weights = {name: weight.half().contiguous() for name, weight in network.state_dict().items()}
    save_file(weights, folder / WEIGHTS, {"format": "pt"})


def _from_format_1(settings: dict[str, Any], weights: dict[str, torch.Tensor]) -> tuple[dict[str, Any], ...]:
    """A generator of format 1 had layers for drafts, left its filters to the code, and carried unmended palettes."""
    names = [name for name, _, _ in settings["brushes"]]
    palettes, layouts = mended_bank(names, weights["palette_bank"].numpy(), weights["layout_bank"].numpy())
    weights = {name: weight for name, weight in weights.items() if not name.startswith("drafter.")}
    weights |= {"palette_bank": torch.from_numpy(palettes), "layout_bank": torch.from_numpy(layouts)}
    return settings | {"palettes": len(palettes), "emphasis": True, "softening": 0.4, "degrid": True}, weights
