"""The painter as a diffusers pipeline. A published model carries this class and the code that it uses."""

import inspect
import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

import diffusers
import numpy as np
import torch
from diffusers.pipelines.pipeline_utils import DiffusionPipeline, ImagePipelineOutput
from PIL import Image

from botross.core.errors import BotRossError
from botross.core.images import ImageSource
from botross.core.options import SEEDS
from botross.painting.enlarger import Enlarger
from botross.painting.generator import Generator
from botross.painting.options import PaintOptions
from botross.painting.painter import Painter
from botross.publish.inputs import as_sketches

Generators = torch.Generator | list[torch.Generator]


class BotRossPipeline(DiffusionPipeline):
    """One pass of a GAN from a sketch to a painting: there are no steps and no scheduler."""

    generator: Generator
    enlarger: Enlarger

    # No annotations: diffusers would compare them with its own copies of these classes, and warn.
    def __init__(self, generator, enlarger):  # type: ignore[no-untyped-def]
        super().__init__()
        self.register_modules(generator=generator, enlarger=enlarger)

    def __call__(
        self,
        image: Any,
        *,
        num_images_per_prompt: int = 1,
        generator: Generators | None = None,
        seed: int | None = None,
        mood: str | ImageSource = PaintOptions.mood,
        colours: Mapping[str, str] | None = None,
        scale: int = PaintOptions.scale,
        output_type: Literal["pil", "np", "pt"] = "pil",
        return_dict: bool = True,
    ) -> ImagePipelineOutput | tuple[Any]:
        """Paint a sketch, or a batch of them. Sketches of one shape go through the generator together.

        Args:
            image: A picture, a path, an array or a tensor, or a list of these. See `as_sketches` for the shapes.
            num_images_per_prompt: How many takes of each sketch to paint. A sketch's takes come one after another.
            generator: Draws each painting's seed. Give one, or a list with one for each painting.
            seed: In place of `generator`: each sketch's takes get this seed, the next, and so on. By default it is 0.
            mood: "auto", the name of a mood, or a picture to take the colours from.
            colours: Colours for single brushes, as in `{"sky": "#ff8800"}`.
            scale: How many times larger than the generator's own size the paintings are.
            output_type: "np" is (N, H, W, 3) and "pt" is (N, 3, H, W), both in 0..1.
            return_dict: If false, return `(images,)`.
        """
        if output_type not in ("pil", "np", "pt"):
            raise BotRossError(f"output_type: must be one of pil, np, pt, not {output_type!r}")
        takes, sketches = num_images_per_prompt, as_sketches(image)
        if takes < 1 or not sketches:
            raise BotRossError("Give at least one image, and at least 1 as num_images_per_prompt")
        pictures = Painter(self.generator, self.enlarger, self.device).paint_batch(
            [sketch for sketch in sketches for _ in range(takes)],
            _seeds(len(sketches), takes, generator, seed),
            mood=mood,
            colours=colours,
            scale=scale,
        )
        images = pictures if output_type == "pil" else _stacked(pictures)
        if output_type == "pt":
            images = torch.as_tensor(images).permute(0, 3, 1, 2).to(self.device, self.dtype)
        return ImagePipelineOutput(images=images) if return_dict else (images,)

    def save_config(self, save_directory: str | os.PathLike[str], push_to_hub: bool = False, **options: Any) -> None:
        """`save_pretrained` calls this last. diffusers saves no code, so this adds it and points the index at it."""
        classes = {part: type(getattr(model, "_orig_mod", model)) for part, model in self.components.items()}
        for name, kind in code_files(type(self), classes).items():
            code, target = Path(inspect.getfile(kind)).read_bytes(), Path(save_directory, name)
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(code)
        Path(save_directory, self.config_name).write_bytes(model_index(type(self), classes))


def code_files(pipeline: type, parts: Mapping[str, type]) -> dict[str, type]:
    """Where diffusers looks for the code of each class."""
    return {"pipeline.py": pipeline} | {f"{part}/modeling_{part}.py": kind for part, kind in parts.items()}


def model_index(pipeline: type, parts: Mapping[str, type]) -> bytes:
    """The `model_index.json` that names the classes in `code_files`."""
    index = {"_class_name": ["pipeline", pipeline.__name__], "_diffusers_version": diffusers.__version__}
    index |= {part: [f"modeling_{part}", kind.__name__] for part, kind in parts.items()}
    return json.dumps(index, indent=2).encode()


def _seeds(sketches: int, takes: int, generator: Generators | None, seed: int | None) -> list[int]:
    _, last = SEEDS
    if generator is None:
        first = PaintOptions().seed if seed is None else PaintOptions(seed=seed).seed
        return [(first + take) % (last + 1) for take in range(takes)] * sketches
    if seed is not None:
        raise BotRossError("Give generator or seed, not both")
    generators = generator if isinstance(generator, list) else [generator] * (sketches * takes)
    if len(generators) != sketches * takes:
        raise BotRossError(f"generator: give one, or one for each painting ({sketches * takes}), not {len(generators)}")
    return [int(torch.randint(last + 1, (), generator=each, device=each.device)) for each in generators]


def _stacked(pictures: list[Image.Image]) -> Any:
    if len({picture.size for picture in pictures}) > 1:
        raise BotRossError("Sketches of different shapes cannot be stacked; use output_type='pil'")
    return np.stack([np.asarray(picture, np.float32) for picture in pictures]) / 255
