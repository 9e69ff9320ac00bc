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
from botross.style.calming import calm_map, calmed
from botross.style.colour import match_colours, recoloured, with_hues_of
from botross.style.descent import blur_colours, descend
from botross.style.mask import read_mask
from botross.style.network import StyleNetwork, load_network
from botross.style.objective import Objective, Style
from botross.style.options import DEFAULTS, Method, StyleOptions, blend_shares
from botross.style.regions import OTHER, at_size, find_regions, matched_regions
from botross.style.schedule import COARSE_LAYERS, Level, plan

PHOTO_DETAIL = 0.5
OTHER_DETAIL = 0.65
"""How much of the photo's finer detail joins a picture that is enlarged, at strength 1: in general, and in a
landscape's buildings and people."""
START_NOISE = 0.01
THIN_SHARE = 0.5
THINNING_AREA = 160 * 120
PREVIEW_SECONDS = 1.0

Preview = tuple[float, Image.Image]
"""The share of a run that is done, and its picture so far."""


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
        self.regions: torch.Tensor | None = None
        """Once the run has begun, the photo's regions if it is painted region by region."""
        self._style_regions: list[torch.Tensor | None] = [None] * len(self.styles)
        self._underpainting, self._is_prepared = self.photo, False
        self._pixels: torch.Tensor | None = None

    def steps(self, device: torch.device | str | None = None, resume: Preview | None = None) -> Iterator[float]:
        """Do the work, yielding the share that is done after each step. `resume` goes on from an earlier preview."""
        if self.options.strength == 0:
            yield 1.0
            return
        network = load_network(device or best_device())
        self.prepare(network.device)
        total = sum(level.cost * level.steps for level in self.levels)
        done, level_end = round(resume[0] * total) if resume else 0, 0
        self._pixels, thin = None, None
        for level in self.levels:
            level_end += level.cost * level.steps
            if level_end <= done:
                continue
            if level.thinned:
                network = thin = thin or self._thinned(network)
            if self._pixels is not None:
                start = self._enlarged(level.area)
            elif resume:
                start = _at_area(resume[1].convert("RGB"), level.area, network.device)
            else:
                start = self._start(level).to(network.device)
            precondition = torch.clone if self.options.method == "paper" else blur_colours
            descent = descend(self.objective(network, level), start.contiguous(), precondition)
            for self._pixels, self.loss in islice(descent, (level_end - done) // level.cost):
                done += level.cost
                yield done / total

    def prepare(self, device: torch.device) -> None:
        """Find the regions and the underpainting: the photo in the styles' colours, which saves the slowest steps."""
        if self.options.method == "paper" or self._is_prepared:
            return
        if self.options.finds_regions:
            self._style_regions = [find_regions(style, device) for style in self.styles]
            if any(regions is not None for regions in self._style_regions):
                self.regions = matched_regions(find_regions(self.photo, device), self._style_regions)
        blend = zip(self.styles, self.shares, self._style_regions, strict=True)
        colours = sum(share * recoloured(self.photo, style, self.regions, regions) for style, share, regions in blend)
        self._underpainting = to_picture(
            to_tensor(self.photo).lerp(torch.as_tensor(colours), min(self.options.strength, 1))
        )
        self._is_prepared = True

    def previews(self, device: torch.device | str | None = None, resume: Preview | None = None) -> Iterator[Preview]:
        """Do the work, yielding the share done and the picture at the start, every second, and at the end."""
        due = 0.0
        if self.options.method == "fast" and self.options.strength and not resume:
            self.prepare(load_network(device or best_device()).device)
            yield 0.0, self.picture()
            due = time.monotonic() + PREVIEW_SECONDS / 2
        for done in self.steps(device, resume):
            if done == 1 or time.monotonic() >= due:
                yield done, self.picture()
                due = time.monotonic() + PREVIEW_SECONDS

    def picture(self) -> Image.Image:
        """The result so far, at full size and with the photo's transparency."""
        picture = self._underpainting if self._pixels is None else self._painted()
        if self.options.keep_colours and picture is not self.photo:
            picture = with_hues_of(picture, self.photo)
        if self.mask:
            picture = Image.composite(picture, self.photo, self.mask)
        return Image.merge("RGBA", [*picture.split(), self.alpha]) if self.alpha else picture

    def _painted(self) -> Image.Image:
        pixels = self._enlarged(self.levels[-1].area)
        picture = to_picture(pixels).resize(self.photo.size, Image.Resampling.LANCZOS)
        if self.regions is not None and pixels is self._pixels:  # early previews do without, to be shown sooner
            calm = calm_map(self.regions, zip(self.styles, self.shares, self._style_regions, strict=True))
            picture = calmed(picture, min(self.options.strength, 1) * calm)
        return picture

    def objective(self, network: StyleNetwork, level: Level) -> Objective:
        """The loss that `level` lowers. It needs `prepare` to have run."""
        area = level.area * self.options.stroke_size**2
        styles = (
            Style(_at_area(style, area, network.device), share, regions)
            for style, share, regions in zip(self.styles, self.shares, self._style_regions, strict=True)
        )
        photo = _at_area(self._subject, level.area, network.device)
        return Objective(network, photo, styles, level.layers, self.options.strength, self.regions)

    @property
    def _subject(self) -> Image.Image:
        """The picture whose content is kept. A sky's own colours would fight those that its region is given."""
        return self.photo if self.regions is None else self._underpainting

    def _thinned(self, network: StyleNetwork) -> StyleNetwork:
        samples = (_at_area(picture, THINNING_AREA, network.device) for picture in (self._underpainting, *self.styles))
        return network.thinned(samples, max(COARSE_LAYERS.names), THIN_SHARE)

    def _start(self, level: Level) -> torch.Tensor:
        """Noise for the paper's method, and otherwise the underpainting with a little noise."""
        photo = to_tensor(resize_to_area(self._underpainting, level.area))
        noise = torch.randn(photo.shape, generator=torch.Generator().manual_seed(self.options.seed))
        start = 0.5 + 0.1 * noise if self.options.method == "paper" else photo + START_NOISE * noise[:, :1]
        return photo.lerp(start, min(self.options.strength, 1)).clamp(0, 1)

    def _enlarged(self, area: int) -> torch.Tensor:
        """The pixels so far at `area`, with some of the photo's detail that they were too small to hold."""
        assert self._pixels is not None
        fine, (height, width) = _at_area(self._subject, area, self._pixels.device), self._pixels.shape[2:]
        if fine.shape == self._pixels.shape:
            return self._pixels
        coarse = to_tensor(self._subject.resize((width, height), Image.Resampling.LANCZOS)).to(fine.device)
        enlarged, blurred = interpolate(torch.cat([self._pixels, coarse]), fine.shape[2:], mode="bicubic").split(1)
        other = torch.zeros(1) if self.regions is None else at_size(self.regions[OTHER, None], fine.shape[2:])
        detail = (PHOTO_DETAIL + (OTHER_DETAIL - PHOTO_DETAIL) * other.to(fine.device)) ** self.options.strength
        return (enlarged + detail * (fine - blurred)).clamp(0, 1)


def _at_area(picture: Image.Image, area: float, device: torch.device) -> torch.Tensor:
    return to_tensor(resize_to_area(picture, area)).to(device)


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
    regions: bool = DEFAULTS.regions,
    device: torch.device | str | None = None,
    progress: Callable[[float], object] | None = None,
) -> Image.Image:
    """Paint `photo` in the style of one picture, or of a blend of several in proportion to `weights`.

    The result has the photo's shape and `size` pixels on its longer side. Only the white part of `mask` is painted.
    `progress` hears the share that is done after each step. `botross.style.options` has the ranges.
    """
    options = StyleOptions(size, strength, stroke_size, keep_colours, effort, method, seed, regions)
    transfer = Transfer(photo, styles, options, weights=weights, mask=mask)
    for done in transfer.steps(device):
        if progress:
            progress(done)
    return transfer.picture()
