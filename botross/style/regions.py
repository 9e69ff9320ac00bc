"""Where a picture has sky, water, plants, ground and mountains, and which part of a style paints each of them.

The segmenter gives every pixel a landscape class, even a face. So each patch's DINOv2 features are also compared with
those of a typical patch of each class, its prototype. What resembles none of them is "other".
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import cv2
import numpy as np
import torch
from PIL import Image
from safetensors.torch import load_file
from torch.nn import functional

from botross.core.runtime import fast_precision, to_tensor
from botross.core.segmenter import CLASSES, Segmenter
from botross.core.vgg import resize_to_area

REGIONS = {
    "other": ("cabin", "fence"),
    "sky": ("sky", "cloud", "sun"),
    "water": ("lake", "river", "sea", "waterfall"),
    "plants": ("woods", "pine", "leafy", "trunk", "bush"),
    "ground": ("grass", "path", "snow"),
    "mountain": ("mountain", "rock"),
}
"""The segmenter's classes in each region."""
OTHER, SKY, WATER, PLANTS, GROUND, MOUNTAIN = range(len(REGIONS))
STAND_INS = {WATER: SKY, GROUND: PLANTS}
"""The part of a style that paints a region which the style lacks."""

PROTOTYPES_FILE = Path(__file__).with_name("prototypes.safetensors")
PATCHES = 432
MAP_AREA = 256 * 192
LIKENESS_WEIGHT = 25
"""Turns the cosine similarity to a region's prototypes into a logit, which is added to the segmenter's."""
SKY_PRIOR = 3
"""Added to the sky's logit at the top of a picture, and taken from it at the bottom."""
FAMILIAR = 0.6
FAMILIAR_RANGE = (0.12, 0.3)
"""A patch is familiar from this share of the picture's typical similarity, which is lower in photos than in paintings.
The threshold stays within this range."""
EDGE = 0.045
"""The difference between neighbours, with colours in 0..1, at which sky and water stop spreading."""
FLOOD_REACH = 40
_NINE = np.ones((3, 3), np.uint8)
LANDSCAPE_SHARE = 0.16
"""A landscape has at least this share outside "other"."""
SMALLEST_SHARE = 0.03
"""A smaller region is often a mistake. In a style it has too little texture, and in a photo it turns to speckle."""


@torch.no_grad()
def find_regions(picture: Image.Image, device: torch.device) -> torch.Tensor | None:
    """Each region's probability as a small (len(REGIONS), h, w) tensor on the CPU, or None if it is no landscape."""
    segmenter = Segmenter.from_pretrained(device)
    with fast_precision(device):
        features = segmenter.features(picture, PATCHES).float()
    names = [brush.name for brush in CLASSES]
    logits = segmenter.head(features)[0].cpu()
    logits = torch.stack([logits[[name in group for name in names]].logsumexp(0) for group in REGIONS.values()])
    logits[SKY] += torch.linspace(SKY_PRIOR, -SKY_PRIOR, logits.shape[1])[:, None]

    patches = patch_directions(features).cpu()
    likeness = torch.stack([torch.tensordot(group, patches, 1).amax(0) for group in _prototypes()])
    threshold = (FAMILIAR * likeness.amax(0).quantile(0.8)).clamp(*FAMILIAR_RANGE)
    likeness = at_size(likeness, logits.shape[1:])
    regions = (logits + LIKENESS_WEIGHT * likeness).softmax(0) * ((likeness - threshold) / 0.02).sigmoid()
    regions[OTHER] += 1 - regions.sum(0)
    if not _is_landscape(regions):
        return None
    guide = to_tensor(resize_to_area(picture, MAP_AREA))[0].contiguous()
    return _mean_of_nine(_flood_calm(_follow_colours(regions.clamp(min=0), guide), guide))


def patch_directions(features: torch.Tensor) -> torch.Tensor:
    """The segmenter's (1, 768, h, w) features as (384, h, w) unit vectors from DINOv2's last block."""
    return functional.normalize(features[0].chunk(2)[1], dim=0)


def source_region(region: int, style: torch.Tensor | None) -> int | None:
    """The region of a style that paints the photo's `region`. None stands for the whole style."""
    if style is None or region == OTHER:
        return None
    if float(style[region].mean()) >= SMALLEST_SHARE:
        return region
    return source_region(STAND_INS.get(region, OTHER), style)


def matched_regions(photo: torch.Tensor | None, styles: Sequence[torch.Tensor | None]) -> torch.Tensor | None:
    """The photo's regions, where one that is tiny or that no style can paint joins "other". None for no landscape."""
    if photo is None:
        return None
    targets = []
    for region, part in enumerate(photo):
        has_source = any(source_region(region, style) is not None for style in styles)
        targets.append(region if has_source and part.mean() >= SMALLEST_SHARE else OTHER)
    matched = torch.zeros_like(photo).index_add_(0, torch.tensor(targets), photo)
    return matched if _is_landscape(matched) else None


def at_size(regions: torch.Tensor, size: tuple[int, ...]) -> torch.Tensor:
    """(N, h, w) maps at another height and width."""
    return functional.interpolate(regions[None], size, mode="bilinear", antialias=True)[0]


def _is_landscape(regions: torch.Tensor) -> bool:
    return bool(1 - regions[OTHER].mean() >= LANDSCAPE_SHARE)


@cache
def _prototypes() -> list[torch.Tensor]:
    """For each region, (classes, 384)."""
    known = load_file(PROTOTYPES_FILE)
    return [torch.stack([known[name] for name in group if name in known]) for group in REGIONS.values()]


def _follow_colours(regions: torch.Tensor, guide: torch.Tensor) -> torch.Tensor:
    """Move the blurred borders to the edges of `guide`: each pixel leans to the nearby region that has its colour."""
    red, green, blue = (guide * 15).round().long()
    bins = (256 * red + 16 * green + blue).flatten()
    refined = nearby = at_size(_mean_of_nine(regions), red.shape).flatten(1)
    for _ in range(2):
        counts = torch.zeros(len(regions), 16**3).index_add_(1, bins, refined) + 0.01
        refined = functional.normalize(nearby * (counts / counts.sum(1, keepdim=True).sqrt())[:, bins], p=1, dim=0)
    return refined.unflatten(1, red.shape)


def _flood_calm(regions: torch.Tensor, guide: torch.Tensor) -> torch.Tensor:
    """Let sky and water spread into "other" until they meet an edge. The sky beside a tower is as unfamiliar as it."""
    changes = cv2.morphologyEx(guide.permute(1, 2, 0).numpy(), cv2.MORPH_GRADIENT, _NINE).max(2)
    is_open = (changes < EDGE) & (regions[OTHER] > 0.1).numpy()
    for region in (SKY, WATER):
        flooded = (regions[region] > 0.8).numpy().astype(np.uint8)
        for _ in range(FLOOD_REACH):
            flooded |= cv2.dilate(flooded, _NINE) & is_open
        moved = regions[OTHER] * torch.from_numpy(cv2.dilate(flooded, _NINE))
        regions[region] += moved
        regions[OTHER] -= moved
    return regions


def _mean_of_nine(maps: torch.Tensor) -> torch.Tensor:
    return functional.avg_pool2d(maps, 3, 1, 1, count_include_pad=False)
