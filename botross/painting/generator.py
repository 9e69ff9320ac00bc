"""The network that paints.

Nothing in it pools over the picture, so a stroke changes only its surroundings. Labels reach it at a quarter of the
picture's size and only its coarse levels, so it has to invent every silhouette rather than trace the sketch's.
A generator for exact label maps, with `tracing`, is the exception.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from botross.core.brushes import Brush
from botross.painting.colours.layouts import LAYOUT_BANDS
from botross.painting.conditioning import colour_map, condition, condition_channels, coverage_of, whole_canvas
from botross.painting.filters import softened, without_grid

SIDE_MULTIPLE = 8
NOISE_CHANNELS = 8
NOISE_STRIDES = (16, 32, 16, 8, 8, 4, 2)  # of the seven levels, in the order in which they run


def _conv(inputs: int, outputs: int, kernel: int = 3, stride: int = 1, gain: float = 1) -> nn.Conv2d:
    conv = nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2)
    nn.init.normal_(conv.weight, std=gain / (inputs * kernel**2) ** 0.5)
    nn.init.constant_(conv.get_parameter("bias"), 0)
    return conv


def _act(values: Tensor) -> Tensor:
    return functional.leaky_relu(values, 0.2, inplace=True)


def _doubled(values: Tensor) -> Tensor:
    return functional.interpolate(values, scale_factor=2, mode="bilinear")


def _repeated(values: Tensor) -> Tensor:
    return values.repeat_interleave(2, -2).repeat_interleave(2, -1)


class _Block(nn.Module):
    """A residual block, normalised pixel by pixel, and then scaled and shifted by `guide` as in SPADE."""

    def __init__(self, width: int, hidden: int, conditions: int) -> None:
        super().__init__()
        self.scale = _conv(conditions + NOISE_CHANNELS, width, 1, gain=0.5) if conditions else None
        self.shift = _conv(conditions + NOISE_CHANNELS, width, 1, gain=0.5 if conditions else 0.1)
        self.first = _conv(width, hidden, gain=1.4)
        self.second = _conv(hidden, width, gain=0.5)

    def forward(self, values: Tensor, guide: Tensor) -> Tensor:
        normal = functional.layer_norm(values.permute(0, 2, 3, 1), values.shape[1:2]).permute(0, 3, 1, 2)
        steered = self.shift(guide) + normal
        if self.scale:
            steered = torch.addcmul(steered, normal, self.scale(guide))
        return values + self.second(_act(self.first(_act(steered))))


class _Level(nn.ModuleList):
    """Blocks at one resolution, which share a draw of noise and, at the coarse levels, the sketch."""

    def __init__(self, width: int, hidden: Sequence[int], conditions: int = 0) -> None:
        super().__init__(_Block(width, each, conditions) for each in hidden)

    def forward(self, values: Tensor, noise: Tensor, sketch: Tensor | None = None) -> Tensor:
        guide = noise if sketch is None else torch.cat([sketch, noise], 1)
        for block in self:
            values = block(values, guide)
        return values


class Generator(nn.Module):
    """A U-Net from brushes and their colours to a painting. Its arguments are a saved model's config.

    Args:
        brushes: (name, id, colour) triples.
        widths: The channels at strides 2, 4, 8, 16 and 32.
        side: The side of a square with the area that it paints.
        palettes: How many sets of colours it carries for the "auto" mood, each with the layout that it suits.
        blocks: For each of the seven levels, its blocks' hidden channels. By default they are as wide as the level.
        emphasis: Whether its input overstates reflections and clear sky.
        softening: How far its output is blurred, from 0 to 1.
        degrid: Whether its output is cleared of patterns that repeat every two pixels.
        highlights: The palest level that moods and chosen colours ask of it.
        variety: How many of the palettes that suit a sketch best may be its first take.
        tracing: Whether the finest levels see the sketch too, and paint over its flat colours, which keeps its edges.
    """

    palette_bank: Tensor
    layout_bank: Tensor

    def __init__(
        self,
        brushes: Sequence[tuple[str, int, str]],
        widths: Sequence[int] = (48, 96, 128, 192, 288),
        side: int = 388,
        palettes: int = 1,
        blocks: Sequence[Sequence[int]] | None = None,
        emphasis: bool = False,
        softening: float = 0,
        degrid: bool = False,
        highlights: float = 1,
        variety: int = 1,
        tracing: bool = False,
    ) -> None:
        super().__init__()
        w2, w4, w8, w16, w32 = widths
        blocks = blocks or [[w16], [w32] * 2, [w16] * 4, [w8] * 2, [w8] * 2, [w4] * 2, [w2] * 2]
        self.settings: dict[str, Any] = {"brushes": brushes, "widths": widths, "side": side, "palettes": palettes}
        self.settings |= {"blocks": blocks, "emphasis": emphasis, "softening": softening, "degrid": degrid}
        self.settings |= {"highlights": highlights, "variety": variety, "tracing": tracing}
        self.brushes = tuple(Brush(*brush) for brush in brushes)
        self.names, self.widths, self.side = [brush.name for brush in self.brushes], tuple(widths), side
        self.blocks = tuple(tuple(level) for level in blocks)
        self.emphasis, self.softening, self.degrid = emphasis, softening, degrid
        self.highlights, self.variety, self.tracing = highlights, variety, tracing
        self.register_buffer("palette_bank", torch.full((palettes, len(brushes), 2, 3), 0.5))
        self.register_buffer("layout_bank", torch.zeros(palettes, len(brushes), LAYOUT_BANDS))

        conditions = condition_channels(len(brushes))
        self.into8, self.into16 = _conv(4 * conditions, w8), _conv(w8, w16, stride=2, gain=1.4)
        self.down16, self.into32 = _Level(w16, blocks[0], conditions), _conv(w16, w32, stride=2)
        self.level32, self.from32 = _Level(w32, blocks[1], conditions), _conv(w32, w16, 1)
        self.level16, self.from16 = _Level(w16, blocks[2], conditions), _conv(w16, w8, 1)
        self.level8 = _Level(w8, blocks[3], conditions)
        self.detail8, self.from8 = _Level(w8, blocks[4]), _conv(w8, w4, 1)
        self.detail4, self.from4 = _Level(w4, blocks[5], conditions * tracing), _conv(w4, w2, 1)
        self.detail2, self.to_pixels = _Level(w2, blocks[6], conditions * tracing), _conv(w2, 16, gain=0.3)
        with torch.no_grad():  # the four pixels that one position becomes start alike, or they show as a checkerboard
            self.to_pixels.weight.copy_(self.to_pixels.weight[::4].repeat_interleave(4, 0))

    def forward(
        self, indices: Tensor, palette: Tensor, place: Tensor | None = None, noise: Sequence[Tensor] | None = None
    ) -> Tensor:
        """Paintings, (N, 3, H, W) and roughly in 0..1. H and W are multiples of `SIDE_MULTIPLE`.

        Args:
            indices: (N, H / 2, W / 2) positions in `brushes`.
            palette: (N, brushes, 2, 3) in 0..1: each brush's colours at the top and at the bottom of the canvas.
            place: For crops, (N, 3): the heights of their top and bottom on the canvas, and -1 if mirrored or else 1.
            noise: From `draw_noise`. By default it is drawn afresh.
        """
        place = whole_canvas(indices) if place is None else place
        noise = draw_noise(indices) if noise is None else noise
        sketch4 = condition(indices, palette, place, self.names, self.emphasis)
        sketch2 = condition(_repeated(indices), palette, place, self.names, self.emphasis) if self.tracing else None
        sketch8 = functional.avg_pool2d(sketch4, 2)
        sketch16 = functional.avg_pool2d(sketch8, 2, ceil_mode=True)
        sketch32 = functional.avg_pool2d(sketch16, 2, ceil_mode=True)

        at8 = self.into8(functional.pixel_unshuffle(sketch4, 2))
        at16 = self.down16(self.into16(functional.leaky_relu(at8, 0.2)), noise[0], sketch16)
        at32 = self.level32(self.into32(at16), noise[1], sketch32)
        at16 = at16 + _doubled(self.from32(at32))[..., : at16.shape[2], : at16.shape[3]]
        at16 = self.level16(at16, noise[2], sketch16)
        at8 = at8 + _doubled(self.from16(at16))[..., : at8.shape[2], : at8.shape[3]]
        at8 = self.detail8(self.level8(at8, noise[3], sketch8), noise[4])
        at4 = self.detail4(_doubled(self.from8(at8)), noise[5], sketch4 if self.tracing else None)
        at2 = self.detail2(_doubled(self.from4(at4)), noise[6], sketch2)

        pixels = functional.pixel_shuffle(self.to_pixels(at2), 2)[:, :3].float() * 0.1
        if self.tracing:
            pixels = pixels + _repeated(colour_map(coverage_of(_repeated(indices), len(self.names)), palette, place))
        else:
            pixels = pixels + 0.5
        pixels = without_grid(pixels) if self.degrid else pixels
        return softened(pixels, self.softening) if self.softening else pixels


def draw_noise(indices: Tensor, rng: torch.Generator | None = None) -> list[Tensor]:
    """Each level's (N, 8, h, w) noise. A CPU's `rng` gives the same picture on every device."""
    count, rows, columns = indices.shape
    shapes = [(count, -(-2 * rows // stride), -(-2 * columns // stride), NOISE_CHANNELS) for stride in NOISE_STRIDES]
    draws = [
        torch.randn(shape, generator=rng, device=rng.device) if rng else torch.randn(shape, device=indices.device)
        for shape in shapes
    ]
    return [draw.to(indices.device).permute(0, 3, 1, 2) for draw in draws]
