"""`stylize`: optimise a picture's pixels from coarse to fine."""

import time
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from os import PathLike

import torch
from PIL import Image
from torch.nn.functional import interpolate

from botross.core.images import ImageSource, alpha_of, decode_image, load_image, size_at, to_rgb
from botross.core.runtime import best_device, to_picture, to_tensor
from botross.core.vgg import resize_to_area
from botross.style.colour import match_colours, with_hues_of
from botross.style.descent import descend
from botross.style.mask import read_mask
from botross.style.network import StyleNetwork, load_network
from botross.style.objective import Objective
from botross.style.options import DEFAULTS, Method, StyleOptions, blend_shares
from botross.style.schedule import Level, plan

PHOTO_DETAIL = 0.5
"""How much of the photo's finer detail joins a picture that is enlarged, at strength 1."""
START_NOISE = 0.01
FIRST_PREVIEW_STEP = 6
PREVIEW_SECONDS = 2.0


class Transfer:
    """One run, for callers that show previews or stop early: iterate over `previews()` or `steps()`.

    Making one reads and checks the pictures, and needs no network. It can be pickled until it is run.
    """

    def __init__(
        self,
        photo: ImageSource,
        styles: ImageSource | Sequence[ImageSource],
        options: StyleOptions = DEFAULTS,
        *,
        weights: Sequence[float] | None = None,
        mask: ImageSource | None = None,
    ) -> None:
        sources = [styles] if isinstance(styles, str | bytes | PathLike | Image.Image) else list(styles)
        self.shares = blend_shares(len(sources), weights)
        self.options = options
        decoded = decode_image(photo, min_side=2 * int(options.size))
        size = size_at(decoded.size, options.size)
        self.photo = to_rgb(decoded).resize(size, Image.Resampling.LANCZOS, reducing_gap=3)
        alpha = alpha_of(decoded)
        self.alpha = alpha.resize(size, Image.Resampling.LANCZOS) if alpha and any(alpha.histogram()[:255]) else None
        self.mask = None if mask is None else read_mask(mask, self.photo.size)
        style_side = round(1.5 * options.size * options.stroke_size)
        self.styles = [load_image(source, max_side=style_side) for source in sources]
        if options.keep_colours:
            self.styles = [match_colours(style, self.photo) for style in self.styles]
        self.levels = plan(self.photo.width * self.photo.height, options)
        self.loss = torch.tensor(torch.inf)
        self._pixels: torch.Tensor | None = None

    def steps(self, device: torch.device | str | None = None) -> Iterator[float]:
        """Do the work, yielding the share that is done after each step."""
        if self.options.strength == 0:
            yield 1.0
            return
        network = load_network(device or best_device())
        total, done = sum(level.steps * level.area for level in self.levels), 0
        self._pixels = None
        for level in self.levels:
            objective = self.objective(network, level)
            start = self._start(level).to(network.device) if self._pixels is None else self._enlarged(level.area)
            for self._pixels, self.loss in islice(descend(objective, start.contiguous()), level.steps):
                done += level.area
                yield done / total

    def previews(self, device: torch.device | str | None = None) -> Iterator[tuple[float, Image.Image]]:
        """Do the work, yielding the share done and the picture: soon, then about every 2 s, then the result."""
        due = 0.0
        for step, done in enumerate(self.steps(device), 1):
            if done == 1 or (step >= FIRST_PREVIEW_STEP and time.monotonic() >= due):
                yield done, self.picture()
                due = time.monotonic() + PREVIEW_SECONDS

    def picture(self) -> Image.Image:
        """The result so far, at full size and with the photo's transparency."""
        picture = self.photo if self._pixels is None else self._painted()
        return Image.merge("RGBA", [*picture.split(), self.alpha]) if self.alpha else picture

    def _painted(self) -> Image.Image:
        picture = to_picture(self._enlarged(self.levels[-1].area)).resize(self.photo.size, Image.Resampling.LANCZOS)
        if self.options.keep_colours:
            picture = with_hues_of(picture, self.photo)
        return Image.composite(picture, self.photo, self.mask) if self.mask else picture

    def objective(self, network: StyleNetwork, level: Level) -> Objective:
        """The loss that `level` lowers."""
        area = level.area * self.options.stroke_size**2
        styles = (to_tensor(resize_to_area(style, area)).to(network.device) for style in self.styles)
        photo = to_tensor(resize_to_area(self.photo, level.area)).to(network.device)
        return Objective(network, photo, zip(styles, self.shares, strict=True), level.layers, self.options.strength)

    def _start(self, level: Level) -> torch.Tensor:
        """Noise for the paper's method; otherwise the photo in the styles' colours, which saves the slowest steps."""
        photo = resize_to_area(self.photo, level.area)
        generator = torch.Generator().manual_seed(int(self.options.seed))
        noise = torch.randn(1, 3, photo.height, photo.width, generator=generator)
        if self.options.method == "paper":
            start = 0.5 + 0.1 * noise
        else:
            blend = zip(self.styles, self.shares, strict=True)
            start = START_NOISE * noise + sum(share * to_tensor(match_colours(photo, style)) for style, share in blend)
        return to_tensor(photo).lerp(start, min(self.options.strength, 1)).clamp(0, 1)

    def _enlarged(self, area: int) -> torch.Tensor:
        """The pixels so far at `area`, with some of the photo's detail that they were too small to hold."""
        assert self._pixels is not None
        photo, (height, width) = resize_to_area(self.photo, area), self._pixels.shape[2:]
        if photo.size == (width, height):
            return self._pixels
        small = self.photo.resize((width, height), Image.Resampling.LANCZOS)
        fine, coarse = (to_tensor(picture).to(self._pixels.device) for picture in (photo, small))
        detail = PHOTO_DETAIL**self.options.strength
        enlarged = interpolate(self._pixels - detail * coarse, fine.shape[2:], mode="bicubic")
        return (enlarged + detail * fine).clamp(0, 1)


def stylize(
    photo: ImageSource,
    styles: ImageSource | Sequence[ImageSource],
    *,
    size: int = DEFAULTS.size,
    strength: float = DEFAULTS.strength,
    stroke_size: float = DEFAULTS.stroke_size,
    keep_colours: bool = DEFAULTS.keep_colours,
    weights: Sequence[float] | None = None,
    mask: ImageSource | None = None,
    effort: float = DEFAULTS.effort,
    method: Method = DEFAULTS.method,
    seed: int = DEFAULTS.seed,
    device: torch.device | str | None = None,
    progress: Callable[[float], object] | None = None,
) -> Image.Image:
    """Paint `photo` in the style of one picture, or of a blend of several in proportion to `weights`.

    The result has the photo's shape and `size` pixels on its longer side. Only the white part of `mask` is painted.
    `progress` hears the share that is done after each step. `botross.style.options` has the ranges.
    """
    options = StyleOptions(size, strength, stroke_size, keep_colours, effort, method, seed)
    transfer = Transfer(photo, styles, options, weights=weights, mask=mask)
    for done in transfer.steps(device):
        if progress:
            progress(done)
    return transfer.picture()
