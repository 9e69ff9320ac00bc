"""The painter: a sketch in, a painting out."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Self

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image

from botross.core.brushes import Labels, brush_indices
from botross.core.errors import BotRossError
from botross.core.hub import model_folder
from botross.core.images import ImageSource, load_image
from botross.core.runtime import best_device, fast_precision, to_picture, to_tensor
from botross.painting.colours.moods import MOODS
from botross.painting.colours.palettes import Colourist, Palette, layout_of
from botross.painting.enlarger import Enlarger
from botross.painting.generator import FORMAT, SIDE_MULTIPLE, Generator
from botross.painting.sketches.reading import read_sketch

BUNDLED = Path(__file__).with_name("weights")
DRAFT_SCALE = 0.715  # half of the pixels
MAX_ASPECT = 16  # a longer canvas is painted at this shape and stretched


def painter_folder(model: str | Path | None) -> Path:
    return BUNDLED if model is None else model_folder(model)


class Painter:
    """
    >>> from botross import Painter
    >>> Painter.from_pretrained().paint("sketch.png", mood="winter").save("painting.png")  # doctest: +SKIP
    """

    moods = ("auto", *MOODS)

    def __init__(self, generator: Generator, enlarger: Enlarger, device: torch.device | str | None = None) -> None:
        self.device = torch.device(device or best_device())
        self.generator = generator.to(self.device).to(memory_format=torch.channels_last)
        self.enlarger = enlarger.to(self.device).to(memory_format=torch.channels_last)
        self.brushes = generator.brush_set
        banks = (bank.float().cpu().numpy() for bank in (generator.palette_bank, generator.layout_bank))
        self.colourist = Colourist(self.brushes, *banks)

    @classmethod
    def from_pretrained(cls, model: str | Path | None = None, device: torch.device | str | None = None) -> Self:
        """The bundled model, a folder or a Hub id (`owner/name[@revision]`). No remote code is run."""
        folder = painter_folder(model)
        try:
            if json.loads((folder / "generator" / "config.json").read_bytes())["format"] > FORMAT:
                raise BotRossError(f"{model}: was saved by a newer Bot Ross; upgrade the package")
            options = {"use_safetensors": True, "torch_dtype": torch.float32}
            generator = Generator.from_pretrained(folder / "generator", **options)
            enlarger = Enlarger.from_pretrained(folder / "enlarger", **options)
        except (OSError, ValueError, KeyError) as error:
            raise BotRossError(f"{model}: is not a whole Bot Ross model ({' '.join(str(error).split())})") from error
        return cls(generator, enlarger, device)

    def save_pretrained(self, folder: str | Path) -> None:
        """Write what `from_pretrained` reads, in half precision."""
        for name, network in (("generator", self.generator), ("enlarger", self.enlarger)):
            config = {key: value for key, value in network.config.items() if not key.startswith("_")}
            stored = type(network)(**config)  # without the path that it was loaded from
            stored.load_state_dict(network.state_dict())
            stored.half().save_pretrained(Path(folder) / name)

    def paint(
        self,
        sketch: ImageSource | Labels,
        *,
        seed: int = 0,
        mood: str | ImageSource = "auto",
        colours: Mapping[str, str] | None = None,
        scale: int = 2,
    ) -> Image.Image:
        """Paint a sketch in brush colours or a label map, in its shape: 448 x 336 at 4:3, times `scale` (1 or 2).

        `mood` is one of `moods`, or a picture (a PIL image or a `Path`) to take the colours from. `colours` sets single
        brushes, as in `{"sky": "#ff8800"}`. Another `seed` is another take.
        """
        if scale not in (1, 2):
            raise BotRossError(f"The scale must be 1 or 2, not {scale}")
        labels = sketch if isinstance(sketch, np.ndarray) else read_sketch(sketch, self.brushes)
        picture = self.render(labels, self.choose_palette(labels, mood=mood, seed=seed, colours=colours), seed=seed)
        return self.enlarge(picture) if scale == 2 else picture

    def choose_palette(
        self,
        labels: Labels,
        *,
        mood: str | ImageSource = "auto",
        seed: int = 0,
        colours: Mapping[str, str] | None = None,
    ) -> Palette:
        """The colours for one take. Keep them while the sketch changes, and the rest of the painting holds still."""
        rng = np.random.default_rng(_unsigned(seed))
        if not isinstance(mood, str):
            palette = self.colourist.from_picture(load_image(mood, max_side=128), rng)
        elif mood == "auto":
            palette = self.colourist.for_layout(layout_of(self._indices(labels), len(self.brushes)), _unsigned(seed))
        elif mood in MOODS:
            palette = self.colourist.named(mood, rng)
        else:
            raise BotRossError(f"There is no mood called {mood!r}; choose from {', '.join(self.moods)}")
        return self.colourist.recoloured(palette, colours or {}).clip(0, 1)

    @torch.inference_mode()
    def render(self, labels: Labels, palette: Palette, *, seed: int = 0, draft: bool = False) -> Image.Image:
        """The painting for given colours and noise. A `draft` is a blurred sketch of it in a quarter of the time."""
        indices = torch.from_numpy(self._indices(labels, DRAFT_SCALE if draft else 1))[None].to(self.device)
        colours = torch.tensor(palette, dtype=torch.float32, device=self.device)[None]
        rng = torch.Generator().manual_seed(_unsigned(seed))
        with fast_precision(self.device):
            shapes = self.generator.block_in(indices, colours, rng)
            pixels = self.generator.draft(shapes) if draft else self.generator.finish(shapes, rng)
        picture, size = to_picture(pixels), self._size(labels.shape[1] / labels.shape[0])
        return picture.resize(size, Image.Resampling.LANCZOS)

    @torch.inference_mode()
    def enlarge(self, picture: Image.Image) -> Image.Image:
        """A painting at twice its size."""
        with fast_precision(self.device):
            return to_picture(self.enlarger.enlarge(to_tensor(picture).to(self.device)))

    def _size(self, aspect: float) -> tuple[int, int]:
        """The model's area in this shape, or the nearest size that the generator takes if that is within 1%."""
        side = self.generator.config.side
        exact = (max(round(side * aspect**0.5), 1), max(round(side / aspect**0.5), 1))
        native = self.native_size(aspect)
        return native if abs(native[0] / native[1] / aspect - 1) < 0.01 else exact

    def native_size(self, aspect: float, scale: float = 1) -> tuple[int, int]:
        """The size that the generator paints for this shape."""
        stretch = min(max(aspect, 1 / MAX_ASPECT), MAX_ASPECT) ** 0.5
        steps = scale * self.generator.config.side / SIDE_MULTIPLE
        return max(round(steps * stretch), 1) * SIDE_MULTIPLE, max(round(steps / stretch), 1) * SIDE_MULTIPLE

    def _indices(self, labels: Labels, scale: float = 1) -> NDArray[np.uint8]:
        """The label map as positions in `brushes`, at half the size that is painted."""
        indices = Image.fromarray(brush_indices(labels, self.brushes))
        width, height = self.native_size(indices.width / indices.height, scale)
        return np.array(indices.resize((width // 2, height // 2), Image.Resampling.NEAREST))


def _unsigned(seed: int) -> int:
    return int(seed) % 2**64
