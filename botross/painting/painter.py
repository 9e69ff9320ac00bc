"""The painter: a sketch in, a painting out."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import Self

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image
from safetensors import SafetensorError

from botross.core.brushes import Labels, brush_indices
from botross.core.errors import BotRossError
from botross.core.hub import model_folder
from botross.core.images import ImageSource, load_image
from botross.core.runtime import best_device, fast_precision, to_picture, to_tensor
from botross.painting.bundled import BUNDLED
from botross.painting.colours.layouts import layout_of
from botross.painting.colours.moods import MOODS
from botross.painting.colours.palettes import Colourist, Palette
from botross.painting.enlarger import Enlarger
from botross.painting.generator import SIDE_MULTIPLE, Generator, draw_noise
from botross.painting.oil.finish import oil_finish
from botross.painting.options import PaintOptions
from botross.painting.storage import load_network, save_network
from botross.sketches.interpreting import interpret_sketch

MAX_ASPECT = 16  # a longer canvas is painted at this shape and stretched


def painter_folder(model: str | Path | None) -> Path:
    return BUNDLED if model is None else model_folder(model)


class Painter:
    """
    >>> from botross import Painter
    >>> Painter.from_pretrained().paint("sketch.png", mood="winter").save("painting.png")  # doctest: +SKIP
    """

    moods: tuple[str, ...] = ("auto", *MOODS)

    def __init__(self, generator: Generator, enlarger: Enlarger, device: torch.device | str | None = None) -> None:
        self.device = torch.device(device or best_device())
        self.generator = generator.to(self.device).to(memory_format=torch.channels_last)
        self.enlarger = enlarger.to(self.device).to(memory_format=torch.channels_last)
        self.brushes = generator.brushes
        if MOODS["summer"].keys().isdisjoint(generator.names):  # a named mood is only colours for sky, grass and so on
            self.moods = ("auto",)
        palettes, layouts = (bank.float().cpu().numpy() for bank in (generator.palette_bank, generator.layout_bank))
        self.colourist = Colourist(self.brushes, palettes, layouts, generator.highlights, generator.variety)

    @classmethod
    def from_pretrained(cls, model: str | Path | None = None, device: torch.device | str | None = None) -> Self:
        """The bundled model, a folder or a Hub id (`owner/name[@revision]`). No remote code is run."""
        folder = painter_folder(model)
        try:
            generator = load_network(Generator, folder / "generator")
            enlarger = load_network(Enlarger, folder / "enlarger")
        except (OSError, ValueError, KeyError, TypeError, RuntimeError, SafetensorError) as error:
            raise BotRossError(f"{model}: is not a whole Bot Ross model ({' '.join(str(error).split())})") from error
        return cls(generator, enlarger, device)

    def save_pretrained(self, folder: str | Path) -> None:
        """Write what `from_pretrained` reads, in half precision."""
        save_network(self.generator, Path(folder) / "generator")
        save_network(self.enlarger, Path(folder) / "enlarger")

    def paint(
        self,
        sketch: ImageSource | Labels,
        *,
        seed: int = 0,
        mood: str | ImageSource = "auto",
        colours: Mapping[str, str] | None = None,
        scale: int = 2,
    ) -> Image.Image:
        """Paint a sketch, a drawing or a label map, in its shape: 448 x 336 at 4:3, times `scale` (1, 2, 4 or 8).

        `mood` is one of `moods`, or a picture (a PIL image or a `Path`) to take the colours from. `colours` sets single
        brushes, as in `{"sky": "#ff8800"}`. Another `seed` is another take.
        """
        return self.paint_batch([sketch], [seed], mood=mood, colours=colours, scale=scale)[0]

    def paint_batch(
        self,
        sketches: Sequence[ImageSource | Labels],
        seeds: Sequence[int],
        *,
        mood: str | ImageSource = "auto",
        colours: Mapping[str, str] | None = None,
        scale: int = 2,
    ) -> list[Image.Image]:
        """`paint` for each sketch and its seed. Neighbours of one shape go through the generator together."""
        maps = [self.read(sketch) for sketch in sketches]
        takes = [
            (labels, self.choose_palette(labels, mood=mood, seed=seed, colours=colours), seed)
            for labels, seed in zip(maps, seeds, strict=True)
        ]
        batches = groupby(takes, lambda take: take[0].shape)
        pictures = [picture for _, batch in batches for picture in self._render_batch(list(batch))]
        return [
            self.at_scale(picture, labels, scale, seed=seed)
            for picture, labels, seed in zip(pictures, maps, seeds, strict=True)
        ]

    def read(self, sketch: ImageSource | Labels) -> Labels:
        """The label map that `paint` makes of a sketch."""
        return sketch if isinstance(sketch, np.ndarray) else interpret_sketch(sketch, self.brushes).labels

    def at_scale(self, picture: Image.Image, labels: Labels, scale: int, *, seed: int = 0) -> Image.Image:
        """What `render` made of `labels`, times `scale`. At 4 and 8 it gets the brushwork of oil on canvas."""
        options = PaintOptions(seed=seed, scale=scale)
        if options.scale > 1:
            picture = self.enlarge(picture)
        if options.scale > 2:
            picture = oil_finish(picture, labels, self.brushes, scale=options.scale, seed=options.seed)
        return picture

    def choose_palette(
        self,
        labels: Labels,
        *,
        mood: str | ImageSource = "auto",
        seed: int = 0,
        colours: Mapping[str, str] | None = None,
    ) -> Palette:
        """The colours for one take. Keep them while the sketch changes, and the rest of the painting holds still."""
        seed = PaintOptions(seed=seed).seed
        if not isinstance(mood, str):
            palette = self.colourist.from_picture(load_image(mood, max_side=128), np.random.default_rng(seed))
        elif mood == "auto":
            palette = self.colourist.for_layout(layout_of(self.indices(labels), len(self.brushes)), seed)
        elif mood in self.moods:
            palette = self.colourist.named(mood, seed)
        else:
            raise BotRossError(f"There is no mood called {mood!r}; choose from {', '.join(self.moods)}")
        return self.colourist.recoloured(palette, colours or {}).clip(0, 1)

    def render(self, labels: Labels, palette: Palette, *, seed: int = 0, zoom: float = 1) -> Image.Image:
        """The painting at scale 1, in the given colours and with the noise that `seed` gives.

        A `zoom` below 1 gives a quick draft. It is painted that much smaller and stretched, so its details differ.
        """
        return self._render_batch([(labels, palette, seed)], zoom)[0]

    @torch.inference_mode()
    def _render_batch(self, takes: Sequence[tuple[Labels, Palette, int]], zoom: float = 1) -> list[Image.Image]:
        """`render` for label maps of one shape. Each take draws its own noise, so the batch does not change it."""
        maps, palettes, seeds = zip(*takes, strict=True)
        indices = torch.from_numpy(np.stack([self.indices(labels, zoom) for labels in maps])).to(self.device)
        colours = torch.tensor(np.stack(palettes), dtype=torch.float32, device=self.device)
        draws = [draw_noise(indices[:1], torch.Generator().manual_seed(PaintOptions(seed=seed).seed)) for seed in seeds]
        with fast_precision(self.device, self.generator):
            pixels = self.generator(indices, colours, noise=[torch.cat(level) for level in zip(*draws, strict=True)])
        size = self.size(maps[0].shape[1] / maps[0].shape[0])
        return [to_picture(each).resize(size, Image.Resampling.LANCZOS) for each in pixels]

    @torch.inference_mode()
    def enlarge(self, picture: Image.Image) -> Image.Image:
        """A painting at twice its size."""
        with fast_precision(self.device, self.enlarger):
            return to_picture(self.enlarger.enlarge(to_tensor(picture).to(self.device)))

    def size(self, aspect: float) -> tuple[int, int]:
        """The model's area in this shape, or the nearest size that the generator takes if that is within 1%."""
        side = self.generator.side
        exact = (max(round(side * aspect**0.5), 1), max(round(side / aspect**0.5), 1))
        native = self.native_size(aspect)
        return native if abs(native[0] / native[1] / aspect - 1) < 0.01 else exact

    def native_size(self, aspect: float, zoom: float = 1) -> tuple[int, int]:
        """The size that the generator paints for this shape."""
        stretch = min(max(aspect, 1 / MAX_ASPECT), MAX_ASPECT) ** 0.5
        steps = zoom * self.generator.side / SIDE_MULTIPLE
        return max(round(steps * stretch), 1) * SIDE_MULTIPLE, max(round(steps / stretch), 1) * SIDE_MULTIPLE

    def indices(self, labels: Labels, zoom: float = 1) -> NDArray[np.uint8]:
        """The label map as positions in `brushes`, at half the size that is painted."""
        indices = Image.fromarray(brush_indices(labels, self.brushes))
        width, height = self.native_size(indices.width / indices.height, zoom)
        return np.array(indices.resize((width // 2, height // 2), Image.Resampling.NEAREST))
