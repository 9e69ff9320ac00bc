"""The network that paints.

Nothing in it pools over the picture, so a stroke changes only its surroundings. Labels reach it at a quarter of the
picture's size and only its coarse levels, so it has to invent every silhouette rather than trace the sketch's.
"""

from collections.abc import Sequence

import torch
from diffusers.configuration_utils import ConfigMixin, register_to_config
from diffusers.models.modeling_utils import ModelMixin
from torch import Tensor, nn
from torch.nn import functional

from botross.core.brushes import Brush
from botross.painting.filters import softened, without_grid

FORMAT = 1
SIDE_MULTIPLE = 8
LAYOUT_BANDS = 3
_NOISE = 8
_MIRRORS = ("lake", "river")


def coverage_of(indices: Tensor, brushes: int) -> Tensor:
    """(N, H, W) brush indices as (N, brushes, H / 2, W / 2) shares."""
    one_hot = indices[..., None] == torch.arange(brushes, device=indices.device)
    return functional.avg_pool2d(one_hot.permute(0, 3, 1, 2).float(), 2)


def colour_map(coverage: Tensor, palette: Tensor, place: Tensor) -> Tensor:
    """Each brush's colour over its region, (N, 3, h, w), shading from its top colour to its bottom colour."""
    ends = torch.einsum("nkhw,nkec->nechw", coverage, palette)
    return ends[:, 0] + (ends[:, 1] - ends[:, 0]) * _rows(place, coverage.shape[2])


def whole_canvas(indices: Tensor) -> Tensor:
    """The `place` of pictures that are neither cropped nor mirrored."""
    return torch.tensor([0.0, 1.0, 1.0], device=indices.device).expand(len(indices), 3)


def _rows(place: Tensor, count: int) -> Tensor:
    steps = (torch.arange(count, device=place.device) + 0.5) / count
    return (place[:, :1] + (place[:, 1:2] - place[:, :1]) * steps)[:, None, :, None]


def _conv(inputs: int, outputs: int, kernel: int = 3, stride: int = 1, gain: float = 1) -> nn.Conv2d:
    conv = nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2)
    nn.init.normal_(conv.weight, std=gain / (inputs * kernel**2) ** 0.5)
    nn.init.constant_(conv.get_parameter("bias"), 0)
    return conv


def _act(values: Tensor) -> Tensor:
    return functional.leaky_relu(values, 0.2, inplace=True)


def _doubled(values: Tensor) -> Tensor:
    return functional.interpolate(values, scale_factor=2, mode="bilinear")


def _as_pixels(values: Tensor) -> Tensor:
    return values.float().mul(0.1).add_(0.5)


class _Block(nn.Module):
    """A residual block, normalised pixel by pixel and steered by `guide`."""

    def __init__(self, width: int, guides: int) -> None:
        super().__init__()
        self.scale = _conv(guides, width, 1, gain=0.5) if guides > _NOISE else None
        self.shift = _conv(guides, width, 1, gain=0.5 if guides > _NOISE else 0.1)
        self.first = _conv(width, width, gain=1.4)
        self.second = _conv(width, width, gain=0.5)

    def forward(self, values: Tensor, guide: Tensor) -> Tensor:
        normal = functional.layer_norm(values.permute(0, 2, 3, 1), values.shape[1:2]).permute(0, 3, 1, 2)
        steered = self.shift(guide) + normal
        if self.scale:
            steered = torch.addcmul(steered, normal, self.scale(guide))
        return values + self.second(_act(self.first(_act(steered))))


class _Level(nn.ModuleList):
    """Blocks at one resolution, which share the sketch's description and a draw of noise."""

    def __init__(self, width: int, depth: int, described: int = 0) -> None:
        super().__init__(_Block(width, described + _NOISE) for _ in range(depth))

    def forward(self, values: Tensor, sketch: Tensor | None, rng: torch.Generator | None) -> Tensor:
        shape = (len(values), *values.shape[2:], _NOISE)
        # A seeded draw is made on the CPU, so that a seed gives the same picture on every device.
        noise = torch.randn(shape, generator=rng).to(values.device) if rng else torch.randn(shape, device=values.device)
        guide = noise.permute(0, 3, 1, 2)
        if sketch is not None:
            guide = torch.cat([sketch, guide], 1)
        for block in self:
            values = block(values, guide)
        return values


class Generator(ModelMixin, ConfigMixin):  # type: ignore[misc]
    """A U-Net from brushes and their colours to a painting, with a quick exit for drafts.

    `brushes` holds (name, id, colour) triples, `widths` the channels at strides 2, 4, 8, 16 and 32, and `side` the side
    of a square with the area that it paints. It carries `palettes` sets of colours from its training paintings.
    """

    palette_bank: Tensor
    layout_bank: Tensor

    @register_to_config
    def __init__(
        self,
        brushes: Sequence[tuple[str, int, str]],
        widths: Sequence[int] = (48, 96, 128, 192, 288),
        side: int = 388,
        palettes: int = 1,
        format: int = FORMAT,
    ) -> None:
        super().__init__()
        self.brush_set = tuple(Brush(*brush) for brush in brushes)
        self.mirror_indices = [index for index, brush in enumerate(self.brush_set) if brush.name in _MIRRORS]
        self.register_buffer("palette_bank", torch.full((palettes, len(brushes), 2, 3), 0.5))
        self.register_buffer("layout_bank", torch.zeros(palettes, len(brushes), LAYOUT_BANDS))

        w2, w4, w8, w16, w32 = widths
        described = len(brushes) + 9
        described += -described % 8  # tensor cores want channels in eights
        self.described = described
        self.into8, self.into16 = _conv(4 * described, w8), _conv(w8, w16, stride=2, gain=1.4)
        self.down16, self.into32 = _Level(w16, 1, described), _conv(w16, w32, stride=2)
        self.level32, self.from32 = _Level(w32, 2, described), _conv(w32, w16, 1)
        self.level16, self.from16 = _Level(w16, 4, described), _conv(w16, w8, 1)
        self.level8 = _Level(w8, 2, described)
        self.detail8, self.from8 = _Level(w8, 2), _conv(w8, w4, 1)
        self.detail4, self.from4 = _Level(w4, 2), _conv(w4, w2, 1)
        self.detail2, self.to_pixels = _Level(w2, 2), _conv(w2, 16, gain=0.3)
        self.drafter = nn.Sequential(
            _conv(w8, 4 * 32, 1, gain=0.3),
            nn.PixelShuffle(2),
            nn.LeakyReLU(0.2),
            _conv(32, 32, gain=1.4),
            nn.LeakyReLU(0.2),
            _conv(32, 48, gain=0.5),
            nn.PixelShuffle(4),
        )
        with torch.no_grad():  # the pixels that one position becomes start out alike, or they show as a checkerboard
            for conv, group in ((self.to_pixels, 4), (self.drafter[0], 4), (self.drafter[5], 16)):
                weight = conv.get_parameter("weight")
                weight.copy_(weight[::group].repeat_interleave(group, 0))

    def forward(self, indices: Tensor, palette: Tensor, place: Tensor) -> tuple[Tensor, Tensor]:
        """For training: the painting, and its draft, which takes no gradient back into the layers they share.

        `indices` is (N, H / 2, W / 2), with H and W multiples of `SIDE_MULTIPLE`. `palette` is (N, brushes, 2, 3) in
        0..1: top and bottom colours. `place` is (N, 3): the rows of the canvas that the picture spans (0 and 1 for all
        of it), and -1 if it is mirrored or else 1. Pictures are (N, 3, H, W), roughly in 0..1.
        """
        shapes = self._shapes(self._describe(indices, palette, place), None)
        return self._details(shapes, None), self.draft(shapes.detach())

    def block_in(self, indices: Tensor, palette: Tensor, rng: torch.Generator | None = None) -> Tensor:
        """The shapes of whole canvases, for `draft` or `finish`, with the noise drawn from `rng`."""
        return self._shapes(self._emphasise(self._describe(indices, palette, whole_canvas(indices))), rng)

    def draft(self, shapes: Tensor) -> Tensor:
        return _as_pixels(self.drafter(shapes))

    def finish(self, shapes: Tensor, rng: torch.Generator | None = None) -> Tensor:
        """Training crops are resampled, which sharpens them; softening takes the grain back to the paintings'."""
        return softened(without_grid(self._details(shapes, rng)), 0.4)

    def _describe(self, indices: Tensor, palette: Tensor, place: Tensor) -> Tensor:
        """At stride 4: the brushes, their colours, what water would reflect and how far out, the row and the side."""
        coverage = coverage_of(indices, len(self.brush_set))
        colours = colour_map(coverage, palette, place).float() * 4 - 2
        wet = sum((coverage[:, index : index + 1] for index in self.mirror_indices), 0 * coverage[:, :1])
        row = torch.arange(coverage.shape[2], device=coverage.device)[:, None]
        shore = torch.where(wet > 0.5, 0, row).cummax(2).values
        reflected = colours.gather(2, (2 * shore - row).clamp(min=0).expand_as(colours))
        position = [_rows(place, len(row)) * 2 - 1, place[:, 2, None, None, None] / 2]
        parts = [2 * coverage, colours, wet * reflected, (shore - row).div(8).tanh()]
        description = torch.cat([*parts, *(part.expand_as(wet) for part in position)], 1)
        padded = functional.pad(description, (0, 0, 0, 0, 0, self.described - description.shape[1]))
        return padded.contiguous(memory_format=torch.channels_last)

    def _emphasise(self, description: Tensor) -> Tensor:
        """Overstate what people expect of sky and water, where training leaves the network too much freedom.

        Left alone, it fills a clear sky with clouds and runs a spit of land across a wide lake.
        """
        names = [brush.name for brush in self.brush_set]
        coverage, rest = description[:, : len(names)], description[:, len(names) :]
        colours, reflected, depth = rest[:, :3], rest[:, 3:6], rest[:, 6:7]
        wet = coverage[:, self.mirror_indices].sum(1, keepdim=True) / 2
        colours += 0.25 * (reflected - wet * colours)
        depth.copy_(0.1 * wet)  # as if just off the shore, where reflections are
        if "sky" in names and "cloud" in names:
            sky, cloud = coverage[:, names.index("sky")], coverage[:, names.index("cloud")]
            clear = sky - cloud
            sky += 0.5 * clear
            cloud -= 0.9 * clear
        return description

    def _shapes(self, sketch4: Tensor, rng: torch.Generator | None) -> Tensor:
        sketch8 = functional.avg_pool2d(sketch4, 2)
        sketch16 = functional.avg_pool2d(sketch8, 2, ceil_mode=True)
        sketch32 = functional.avg_pool2d(sketch16, 2, ceil_mode=True)
        at8 = self.into8(functional.pixel_unshuffle(sketch4, 2))
        at16 = self.down16(self.into16(functional.leaky_relu(at8, 0.2)), sketch16, rng)
        at32 = self.level32(self.into32(at16), sketch32, rng)
        at16 = self.level16(at16 + _doubled(self.from32(at32))[..., : at16.shape[2], : at16.shape[3]], sketch16, rng)
        return self.level8(at8 + _doubled(self.from16(at16))[..., : at8.shape[2], : at8.shape[3]], sketch8, rng)

    def _details(self, shapes: Tensor, rng: torch.Generator | None) -> Tensor:
        at4 = self.detail4(_doubled(self.from8(self.detail8(shapes, None, rng))), None, rng)
        at2 = self.detail2(_doubled(self.from4(at4)), None, rng)
        return _as_pixels(functional.pixel_shuffle(self.to_pixels(at2), 2)[:, :3])
