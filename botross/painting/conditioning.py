"""What the generator is told about each place of the canvas: its brushes, its colour, and what water reflects there."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

_STILL_WATER = ("lake", "river")


def coverage_of(indices: Tensor, brushes: int) -> Tensor:
    """(N, H, W) brush indices as each brush's share of every 2 x 2 block, (N, brushes, H / 2, W / 2)."""
    one_hot = indices[..., None] == torch.arange(brushes, device=indices.device)
    return functional.avg_pool2d(one_hot.permute(0, 3, 1, 2).float(), 2)


def colour_map(coverage: Tensor, palette: Tensor, place: Tensor) -> Tensor:
    """Each brush's colour over its region, (N, 3, h, w), shading from its top colour to its bottom colour."""
    ends = torch.einsum("nkhw,nkec->nechw", coverage, palette)
    return ends[:, 0] + (ends[:, 1] - ends[:, 0]) * _heights(place, coverage.shape[2])


def whole_canvas(indices: Tensor) -> Tensor:
    """The `place` of pictures that are neither cropped nor mirrored."""
    return torch.tensor([0.0, 1.0, 1.0], device=indices.device).expand(indices.shape[0], 3)


def condition_channels(brushes: int) -> int:
    """One for each brush and nine more, rounded up to a multiple of eight for the GPU's tensor cores."""
    return -(-(brushes + 9) // 8) * 8


def condition(indices: Tensor, palette: Tensor, place: Tensor, names: Sequence[str], emphasis: bool) -> Tensor:
    """The generator's input, at half the size of `indices`. `names` are the brushes'.

    `emphasis` overstates reflections and the difference between sky and cloud, for models that understate them.
    """
    coverage = coverage_of(indices, len(names))
    colours = colour_map(coverage, palette, place).float() * 4 - 2
    water = (coverage[:, index : index + 1] for index, name in enumerate(names) if name in _STILL_WATER)
    wet = sum(water, torch.zeros_like(coverage[:, :1]))
    # The shore is the lowest dry row at or above each row. A cumulative maximum would not export to ONNX.
    row = torch.arange(coverage.shape[2], device=coverage.device)[:, None]
    shore = (torch.where(wet > 0.5, 0, row).float() * (row >= row.T)[..., None]).amax(2)[:, None]
    reflected = wet * colours.gather(2, (2 * shore - row).clamp(min=0).long().expand_as(colours))
    offshore = (shore - row).div(8).tanh()
    if emphasis:
        colours, offshore = colours + 0.25 * (reflected - wet * colours), 0.1 * wet
    if emphasis and "sky" in names and "cloud" in names:
        sky, cloud = names.index("sky"), names.index("cloud")
        clear = coverage[:, sky] - coverage[:, cloud]
        coverage[:, sky] += 0.5 * clear
        coverage[:, cloud] -= 0.9 * clear
    position = [_heights(place, coverage.shape[2]) * 2 - 1, place[:, 2, None, None, None] / 2]
    stacked = torch.cat([2 * coverage, colours, reflected, offshore, *(part.expand_as(wet) for part in position)], 1)
    padded = functional.pad(stacked, (0, 0, 0, 0, 0, condition_channels(len(names)) - stacked.shape[1]))
    return padded.contiguous(memory_format=torch.channels_last)


def _heights(place: Tensor, rows: int) -> Tensor:
    """Where each row lies on the whole canvas, from 0 at the top to 1 at the bottom."""
    steps = (torch.arange(rows, device=place.device) + 0.5) / rows
    return (place[:, :1] + (place[:, 1:2] - place[:, :1]) * steps)[:, None, :, None]
