"""The painter as a diffusers pipeline. A published model carries this class and the code that it uses."""

from pathlib import Path
from typing import Any

from diffusers.pipelines.pipeline_utils import DiffusionPipeline, ImagePipelineOutput
from PIL import Image

from botross.painting.enlarger import Enlarger
from botross.painting.generator import Generator
from botross.painting.painter import Painter

Sketch = Image.Image | str | Path


class BotRossPipeline(DiffusionPipeline):
    """One pass of a GAN from a sketch to a painting: there are no steps and no scheduler."""

    generator: Generator
    enlarger: Enlarger

    # No annotations: diffusers would hold them against its own copies of these classes, and warn.
    def __init__(self, generator, enlarger):  # type: ignore[no-untyped-def]
        super().__init__()
        self.register_modules(generator=generator, enlarger=enlarger)

    def __call__(self, sketch: Sketch | list[Sketch], **options: Any) -> ImagePipelineOutput:
        """Paint a sketch, or each of a list. `options` are those of `Painter.paint`: seed, mood, colours and scale."""
        painter = Painter(self.generator.float(), self.enlarger.float(), self.device)
        sketches = sketch if isinstance(sketch, list) else [sketch]
        pictures = (Image.open(each) if isinstance(each, str | Path) else each for each in sketches)
        return ImagePipelineOutput(images=[painter.paint(picture, **options) for picture in pictures])
