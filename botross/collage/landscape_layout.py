"""The layout that looks like one scene: one picture's sky, then ever lower and nearer layers of land from others."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from botross.collage.options import PieceSize
from botross.collage.regions import CROSS, Array, all_regions, to_lab
from botross.collage.sources import Piece, Source, is_framed

THUMBNAIL = (80, 60)
"""Layers are scored on CIELAB thumbnails of this size."""
LAYERS = {"small": 11, "medium": 6, "large": 3}
FARTHEST_SHARE, NEAREST_SHARE = 0.64, 0.08
MIN_VISIBLE_SHARE = 0.006


@dataclass(frozen=True)
class _Layer:
    """Neighbouring regions of one source that reach down to its bottom edge, so that nothing hangs in the air."""

    source: int
    regions: Array
    inside: Array
    behind: Array
    """The band just outside the layer. Both masks are flattened thumbnails."""
    score: float

    def mask_on(self, cut: Array) -> Array:
        """The layer's mask on the grid, without any parts of its regions that the thumbnail shows as detached."""
        inside = self.inside.reshape(self.regions.shape)
        near = cv2.resize(cv2.dilate(inside.astype(np.float32), CROSS, iterations=2), cut.shape[::-1]) > 0.5
        return near & np.isin(cut, self.regions[inside])


def arrange_landscape(sources: list[Source], piece_size: PieceSize, random: np.random.Generator) -> list[Piece]:
    """Pieces that tile the canvas, from the farthest to the nearest."""
    sources = _most_usable(sources)
    thumbs = np.array([to_lab(cv2.resize(each.pixels, THUMBNAIL, interpolation=cv2.INTER_AREA)) for each in sources])
    cuts = [source.regions if source.regions.all() else all_regions(source.regions, 0.004) for source in sources]
    sky = int(np.argmax([_sky_score(thumb) for thumb in thumbs[: 1 + len(sources) // 3]]))
    layers = [each for index, cut in enumerate(cuts) if index != sky for each in _layers(index, cut, thumbs[index])]
    chosen = _choose(layers, thumbs, sky, LAYERS[piece_size], random) if layers else []

    top = np.zeros(cuts[sky].shape, np.uint16)
    for depth, layer in enumerate(chosen, 1):
        top[layer.mask_on(cuts[layer.source])] = depth
    stack = [sources[sky], *(sources[layer.source] for layer in chosen)]
    regions = all_regions(top, MIN_VISIBLE_SHARE)
    numbers = range(1, int(regions.max()) + 1)
    return [Piece(stack[np.bincount(top[regions == number]).argmax()], regions, number) for number in numbers]


def _most_usable(sources: list[Source]) -> list[Source]:
    """Drop the framed sources, if enough remain, and then the most blurred sixth."""
    unframed = [source for source in sources if not is_framed(source.pixels)]
    if len(unframed) >= max(3, len(sources) / 2):
        sources = unframed
    by_sharpness = np.argsort([_sharpness(source.pixels) for source in sources], kind="stable")
    return [sources[index] for index in sorted(by_sharpness[len(sources) // 6 :])]


def _sharpness(pixels: Array) -> float:
    """The ratio of fine to coarser detail, which is low for a blurred picture but not for a merely plain one."""
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    fine = cv2.blur(grey, (3, 3))
    return cv2.norm(grey, fine, cv2.NORM_L1) / (1 + cv2.norm(fine, cv2.blur(grey, (9, 9)), cv2.NORM_L1))


def _length(vectors: Array) -> Array:
    return np.sqrt(vectors**2 @ np.ones(3, np.float32))  # This is several times quicker than `np.linalg.norm`.


def _roughness(thumb: Array) -> Array:
    return _length(cv2.morphologyEx(thumb, cv2.MORPH_GRADIENT, CROSS))


def _colour_score(thumb: Array) -> Array:
    """A score for each pixel, which is low for black, overexposed or grey ones."""
    light, colour = thumb[..., 0], np.hypot(thumb[..., 1], thumb[..., 2])
    return 0.4 * np.minimum(light, 35) - 0.8 * np.maximum(light - 90, 0) + 0.2 * np.minimum(colour, 30)


def _sky_score(thumb: Array) -> float:
    """High if the top is smooth, light and colourful, and not the green or brown of a wood."""
    top = thumb[: THUMBNAIL[1] * 2 // 5]
    leafy = (top[..., 1] < 12) & (top[..., 2] > 8) & (top[..., 0] < 78)
    return (_colour_score(top) + 0.1 * top[..., 0] - 0.8 * np.maximum(_roughness(top), 5) - 15 * leafy).mean()


def _layers(source: int, cut: Array, thumb: Array) -> Iterator[_Layer]:
    regions = cv2.resize(cut, THUMBNAIL, interpolation=cv2.INTER_NEAREST_EXACT)
    roughness = np.minimum(_roughness(thumb), 35)
    appeal = _colour_score(thumb) + 0.6 * np.minimum(roughness, 14)
    top_middle = np.linspace(1, -1.5, THUMBNAIL[1]).clip(0)[:, None] * np.hanning(THUMBNAIL[0])
    maps = np.dstack([roughness, thumb[..., 0], appeal, top_middle / top_middle.mean()])
    for inside in _foregrounds(regions):
        rim = inside - cv2.erode(inside, CROSS)
        behind = cv2.dilate(inside, CROSS, iterations=3) - inside
        thin_parts = inside - cv2.morphologyEx(inside, cv2.MORPH_OPEN, CROSS, iterations=3)
        under_overhangs = np.maximum.accumulate(inside) - inside
        area, *flaws = (cv2.countNonZero(mask) for mask in (inside, rim, thin_parts, under_overhangs))
        edge, edge_light, _, _ = cv2.mean(maps, rim)
        clutter, light_behind, _, _ = cv2.mean(maps, behind)
        _, _, mean_appeal, in_sky = cv2.mean(maps, inside)
        score = (
            1.2 * min(edge, 29)  # The outline follows a real edge.
            - 0.9 * clutter  # What lay behind it was smooth.
            + 0.15 * min(max(light_behind - edge_light, -30), 15)  # It was also paler, and so probably farther away.
            - np.dot(flaws, (2.5, 3, 2.5)) / area**0.5  # The shape is compact.
            - 60 * in_sky * area / inside.size  # It leaves the top middle of the canvas open.
            + mean_appeal
        )
        yield _Layer(source, regions, inside.view(bool).ravel(), behind.ravel(), score)


def _foregrounds(regions: Array) -> list[Array]:
    """The masks that remain as regions are removed from back to front. A region that reaches lower is nearer."""
    rows = {number: np.nonzero(regions == number)[0] for number in np.flatnonzero(np.bincount(regions.ravel()))}
    nearness = np.zeros(max(rows) + 1)
    nearness[list(rows)] = [0.7 * each[len(each) * 9 // 10] + 0.3 * each.mean() for each in rows.values()]
    depths, parts = nearness[regions], {}
    for threshold in sorted(nearness[list(rows)])[1:]:
        # Only areas that connect to the top edge are removed, so an enclosed pond stays.
        gone = cv2.copyMakeBorder((depths < threshold).view(np.uint8), 1, 0, 0, 0, cv2.BORDER_CONSTANT, value=1)
        land = cv2.floodFill(gone, None, (0, 0), 2)[1][1:] != 2
        components = cv2.connectedComponents(land.view(np.uint8), connectivity=4)[1]
        for component in sorted(set(components[-1].tolist()) - {0}):
            part = (components == component).view(np.uint8)
            if 0.02 < cv2.countNonZero(part) / part.size < 0.85:
                parts[part.tobytes()] = part
    return list(parts.values())


def _choose(layers: list[_Layer], thumbs: Array, sky: int, count: int, random: np.random.Generator) -> list[_Layer]:
    """Choose greedily from back to front, favouring layers whose old background matches the canvas so far."""
    colours = thumbs.reshape(len(thumbs), -1, 3)
    source = np.array([layer.source for layer in layers])
    inside = np.array([layer.inside for layer in layers], np.float32) / colours.shape[1]
    behind = np.array([layer.behind for layer in layers], np.float32)
    behind /= behind.sum(1, keepdims=True)
    share = inside.sum(1)
    score = np.array([layer.score for layer in layers]) + random.normal(0, 2, len(layers))
    # Favour the colours that the sky's own painting has in the same place, so that snow goes with a winter sky.
    tones = np.array([mask @ colours[layer.source] for layer, mask in zip(layers, inside, strict=True)])
    score -= 0.35 * _length((tones - inside @ colours[sky]) * (0.6, 1, 1)) / share
    canvas, top = colours[sky].copy(), np.zeros(colours.shape[1], int)
    chosen: list[_Layer] = []
    for wanted in np.linspace(FARTHEST_SHARE, NEAREST_SHARE, count):
        mismatch = np.einsum("lp,lp->l", behind, _length(colours - canvas)[source])
        showing = (top[:, None] == np.arange(len(chosen) + 1)).astype(np.float32)
        before = showing.mean(0)
        needed = np.minimum(before, [0.3] + [0.7 / count] * len(chosen))
        hidden = np.maximum(0, needed - (before - inside @ showing)).sum(1)
        best = layers[np.argmax(score - 0.3 * mismatch - 70 * np.abs(share - wanted) - 130 * hidden)]
        chosen.append(best)
        canvas[best.inside], top[best.inside] = colours[best.source, best.inside], len(chosen)
        score[source == best.source] -= 30  # This stops one painting from supplying every layer.
    return chosen
