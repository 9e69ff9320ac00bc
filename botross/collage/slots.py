"""Taking a sketch apart into slots: the places that pieces must fill, from back to front."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np

from botross.collage.options import PieceSize
from botross.collage.regions import Array, distance_to, smooth_noise
from botross.core.brushes import BRUSH_IDS

SKY = ("sky", "cloud")
WATER = ("lake", "river", "sea", "waterfall")
RIDGES = ("mountain", "woods")
FIGURES = ("pine", "leafy", "cabin", "bush")
WHOLE = ("pine", "cabin")
"""The figures that are taken whole from a painting, and not cut out of a larger mass."""
UPRIGHTS = ("trunk", "fence", "waterfall")
"""These stand among the figures, but their shape comes from the sketch and not from a source."""
STRIP_HEIGHTS = {"small": 0.12, "medium": 0.34, "large": 1.0}
"""Ground that is taller than this share of the canvas is filled in several strips."""
TALLER_STRIPS = {"lake": 1.5, "sea": 3, "rock": 3}
"""Multiplies that height where a seam shows: across still water, through a wave or up a cliff."""
MIN_SHARE = 0.0005
MAX_SLOTS = 60

_NAMES = {number: name for name, number in BRUSH_IDS.items()}


@dataclass(frozen=True, eq=False)
class Slot:
    brush: str
    kind: Literal["area", "ridge", "figure"]
    """An area is cut in the drawn shape, a ridge keeps its source's skyline and a figure keeps its whole outline."""
    shape: Array
    """(H, W) mask of where the source should show the brush."""
    around: Array
    """(H, W) mask of where it should show something else, so that the cut does not go through the thing itself."""


def find_slots(labels: Array, piece_size: PieceSize, random: np.random.Generator) -> list[Slot]:
    """The slots of a label map. The first is the sky, which lies behind the whole canvas."""
    labels = _with_finer_trees(labels)
    backdrop = _wobbled(_behind_figures(labels), random)
    sky, nowhere = has(backdrop, *SKY), np.zeros(labels.shape, bool)
    slots, behind = [_area("sun", part) for part in _parts(has(labels, "sun"))], sky
    for name in RIDGES:
        for part in _parts(has(backdrop, name)):
            shape = part | (_grown(part, 0.02) & behind)  # The segmenter draws ridges a little too large.
            above = _grown(part, 0.09) & behind & ~shape
            slots.append(Slot(name, "ridge", shape, above) if above.any() else _area(name, part))
        behind = behind | has(backdrop, name)
    ground = [(_NAMES[number], part) for number in np.unique(backdrop[~behind]) for part in _parts(backdrop == number)]
    for name, part in sorted(ground, key=lambda each: -np.count_nonzero(each[1])):
        most = STRIP_HEIGHTS[piece_size] * TALLER_STRIPS.get(name, 1)
        slots += [_area(name, strip) for strip in _strips(part, most, random)]
    slots += [slot for _, slot in sorted(_standing(labels, random), key=lambda each: each[0])]
    largest = sorted(slots, key=lambda slot: -np.count_nonzero(slot.shape))[:MAX_SLOTS]
    open_sky = _grown(sky, 0.05) if sky.any() else ~nowhere
    return [_area("sky", open_sky), *(slot for slot in slots if slot in largest)]


def has(labels: Array, *names: str) -> Array:
    """Where `labels` has any of these brushes."""
    return np.isin(labels, [BRUSH_IDS[name] for name in names if name in BRUSH_IDS])


def _area(brush: str, shape: Array) -> Slot:
    return Slot(brush, "area", shape, np.zeros_like(shape))


def _grown(mask: Array, share: float) -> Array:
    """`mask` and all that lies within this share of the canvas's height from it."""
    return distance_to(mask) <= share * len(mask)


def _parts(mask: Array) -> list[Array]:
    """The connected parts of `mask` that are large enough for a piece."""
    _, parts, stats, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8), connectivity=4)
    areas = stats[1:, cv2.CC_STAT_AREA]
    return [parts == index + 1 for index in np.argsort(-areas)[:MAX_SLOTS] if areas[index] >= MIN_SHARE * mask.size]


def _with_finer_trees(labels: Array) -> Array:
    """`labels` with each plain tree as a pine or a leafy tree, and with the stem of a lollipop as a trunk."""
    finer = np.where(has(labels, "tree"), BRUSH_IDS["leafy"], labels).astype(np.uint8)
    for part in _parts(has(labels, "tree")):
        widths = part.sum(1)[part.any(1)]
        if widths.max() < len(widths) and widths[len(widths) // 5] < 0.45 * widths.max():
            finer[part] = BRUSH_IDS["pine"]
    foliage = has(finer, "leafy")
    for thin in _parts(foliage & ~_grown(~_grown(~foliage, 0.03), 0.035)):
        _, _, width, height = cv2.boundingRect(thin.view(np.uint8))
        if height > 2 * width and (foliage & ~thin & _grown(thin, 0.01)).any():
            finer[thin] = BRUSH_IDS["trunk"]
    return finer


def _behind_figures(labels: Array) -> Array:
    """`labels` with each figure replaced by the nearest land or sky in the same row."""
    labels = np.where(has(labels, "cloud", "sun"), BRUSH_IDS["sky"], labels).astype(np.uint8)
    hidden, (height, width) = has(labels, *FIGURES, *UPRIGHTS), labels.shape
    columns = np.arange(width)
    left = np.maximum.accumulate(np.where(hidden, -width, columns), axis=1)
    right = np.minimum.accumulate(np.where(hidden, 2 * width, columns)[:, ::-1], axis=1)[:, ::-1]
    backdrop = np.take_along_axis(labels, np.where(columns - left < right - columns, left, right).clip(0, width - 1), 1)
    plain = np.where(np.arange(height) < 0.6 * height, BRUSH_IDS["sky"], BRUSH_IDS["grass"])
    return np.where(hidden.all(1)[:, None], plain[:, None], backdrop).astype(np.uint8)


def _wobbled(labels: Array, random: np.random.Generator) -> Array:
    """Straight lines and ellipses as a shore would have them: frayed sideways, and only gently up and down."""
    height, width = labels.shape
    down, across = np.indices(labels.shape, np.float32)
    across += 0.018 * height * smooth_noise((width, height), (width // 60 + 2, height // 7 + 2), random)
    down += 0.008 * height * smooth_noise((width, height), (width // 30 + 2, height // 60 + 2), random)
    return cv2.remap(labels, across, down, cv2.INTER_NEAREST, borderMode=cv2.BORDER_REPLICATE)


def _strips(part: Array, most: float, random: np.random.Generator) -> list[Array]:
    """`part` in rolling strips that are each at most `most` of the canvas high."""
    _, top, _, height = cv2.boundingRect(part.view(np.uint8))
    count = int(np.ceil(part.sum(0).max() / (most * len(part))))
    roll = 0.3 * smooth_noise(part.shape[::-1], (4, count + 1), random)
    numbers = ((np.arange(len(part))[:, None] - top) * count / height + roll).clip(0, count - 1).astype(int)
    return [strip for number in range(count) if (strip := part & (numbers == number)).any()]


def _standing(labels: Array, random: np.random.Generator) -> Iterator[tuple[float, Slot]]:
    """Each figure and upright, with the row that it stands on. A lower one is nearer."""
    trunks = _parts(has(labels, "trunk"))
    for trunk in trunks:
        yield _foot(trunk) - 0.5, _area("trunk", _slender_trunk(trunk, has(labels, *FIGURES), random))
    for part in _parts(has(labels, "fence")):
        yield _foot(part), _area("fence", _posts_and_rails(part))
    for part in _parts(_wobbled(has(labels, "waterfall").view(np.uint8), random).view(bool)):
        yield 0, _area("waterfall", part)
    for name in FIGURES:
        for group in _parts(has(labels, name)):
            for part in [group] if name == "cabin" else _crowns(group) if name == "leafy" else _split_at_valleys(group):
                shape = _whole_pine(part) if name == "pine" else _hull(part)
                foot = _foot(part)
                around = _grown(shape, 0.06) & ~_grown(shape, 0.015)
                around[foot - round(0.15 * part.any(1).sum()) :] &= name == "cabin"  # Plants merge with the ground.
                if name == "leafy":
                    foot = max([foot, *(_foot(trunk) for trunk in trunks if (_grown(trunk, 0.01) & part).any())])
                if name == "cabin":  # A wider tree than was drawn must not hide it.
                    foot += len(part) // 6
                yield foot, Slot(name, "figure", shape, around)


def _slender_trunk(trunk: Array, foliage: Array, random: np.random.Generator) -> Array:
    """A trunk that tapers and sways. It reaches up into its crown, whose outline will not be the drawn one."""
    height, width = trunk.shape
    shape = trunk | (np.maximum.accumulate(trunk[::-1])[::-1] & _grown(trunk, 0.2) & foliage)
    depth, rise = distance_to(~shape), (_foot(trunk) - np.arange(height)[:, None]) / shape.any(1).sum()
    across, down = np.meshgrid(np.arange(width, dtype=np.float32), np.arange(height, dtype=np.float32))
    across += 0.008 * height * smooth_noise((width, height), (2, height // 35 + 2), random)
    slender = shape & (depth > 0.75 * rise.clip(0, 1) ** 0.6 * (depth.max() - 1.5))
    return cv2.remap(slender.view(np.uint8), across, down, cv2.INTER_NEAREST).view(bool) if depth.max() > 2 else shape


def _posts_and_rails(band: Array) -> Array:
    """A fence within the drawn `band`: two rails, and posts that are as far apart as the band is high."""
    heights = np.maximum(band.sum(0), 1)
    depth = band.cumsum(0) / heights
    rails = (np.abs(depth - 0.33) < 0.09) | (np.abs(depth - 0.7) < 0.09)
    along = np.cumsum(band.any(0) / heights)
    spans = max(round(along[-1]), 1)
    posts = along * (spans + 0.2) / along[-1] % 1 <= 0.2
    return band & (rails | posts) if heights.max() > 0.04 * len(band) else band


def _foot(mask: Array) -> int:
    return int(np.flatnonzero(mask.any(1))[-1])


def _crowns(group: Array) -> list[Array]:
    """Overlapping round crowns, found as the largest discs that fit, one after another."""
    margin = len(group) // 10  # A crown at the canvas's edge is taken to go on this far beyond it.
    padded = np.pad(np.pad(group, margin, "edge"), 1)
    depth = distance_to(~padded)[margin + 1 : -margin - 1, margin + 1 : -margin - 1]
    smallest, places, crowns = max(0.35 * depth.max(), 0.03 * len(group)), np.indices(group.shape), []
    depth[:margin] = depth[:, :margin] = depth[:, -margin:] = 0  # The corners of a cut-off crown are not new ones.
    while (radius := depth.max()) >= smallest:
        row, column = np.unravel_index(depth.argmax(), depth.shape)
        apart = np.hypot(places[0] - row, places[1] - column)
        crowns.append(group & (apart < 1.35 * radius))
        depth[apart < 1.2 * radius] = 0
    return crowns or [group]


def _split_at_valleys(group: Array) -> list[Array]:
    """Overlapping trees or bushes, cut apart where their skyline dips. A long hedge is also cut into even lengths."""
    left, _, width, height = cv2.boundingRect(group.view(np.uint8))
    skyline = cv2.blur(len(group) - group[:, left : left + width].argmax(0)[None].astype(np.float32), (5, 1))[0]
    dip = np.minimum(np.maximum.accumulate(skyline), np.maximum.accumulate(skyline[::-1])[::-1]) - skyline
    cuts = [0, width]
    while dip.max() > 0.07 * height:
        cuts.append(column := int(dip.argmax()))
        cuts.sort()
        for start, stop in itertools.pairwise(cuts):
            span = skyline[start:stop]
            dip[start:stop] = np.minimum(np.maximum.accumulate(span), np.maximum.accumulate(span[::-1])[::-1]) - span
        dip[column] = 0
    parts = []
    for start, stop in itertools.pairwise(cuts):
        for columns in np.array_split(np.arange(left + start, left + stop), (stop - start) * 5 // (3 * len(group)) + 1):
            parts.append(part := np.zeros_like(group))
            part[:, columns] = group[:, columns]
    return [part for part in parts if np.count_nonzero(part) >= MIN_SHARE * part.size]


def _whole_pine(part: Array) -> Array:
    """`part` with the side that another tree hides, which is taken to mirror the side that shows."""
    columns, top = np.flatnonzero(part.any(0)), int(part.any(1).argmax())
    apex = np.flatnonzero(part[top]).mean()
    mirrored = np.zeros_like(part)
    targets = np.round(2 * apex - columns).astype(int)
    inside = (targets >= 0) & (targets < part.shape[1])
    mirrored[:, targets[inside]] = part[:, columns[inside]]
    return _hull(part | mirrored)


def _hull(part: Array) -> Array:
    hull = np.zeros(part.shape, np.uint8)
    cv2.fillConvexPoly(hull, cv2.convexHull(cv2.findNonZero(part.view(np.uint8))), 1)
    return hull.view(bool)
