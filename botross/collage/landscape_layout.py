"""A layout that reads as one scene, built like a stage set: an open sky, then ever lower and nearer layers of land."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from botross.collage.options import PieceSize
from botross.collage.regions import CROSS, Array, all_regions, to_lab
from botross.collage.sources import Piece, Sheet

STUDY = (80, 60)
"""Layers are judged at this size."""
LAYERS = {"small": 11, "medium": 6, "large": 3}
FARTHEST_SHARE, NEAREST_SHARE = 0.64, 0.08
LEAST_VISIBLE_SHARE = 0.006


@dataclass(frozen=True)
class _Layer:
    """Neighbouring regions of one sheet that reach down to its bottom edge, so that nothing hangs in the air."""

    sheet: int
    regions: Array
    inside: Array
    behind: Array
    """The rim just outside the layer."""
    merit: float

    def mask_on(self, cut: Array) -> Array:
        """The layer on the grid. A region that hangs together only by a thread is parted there, as in the study."""
        inside = self.inside.reshape(self.regions.shape)
        near = cv2.resize(cv2.dilate(inside.astype(np.float32), CROSS, iterations=2), cut.shape[::-1]) > 0.5
        return near & np.isin(cut, self.regions[inside])


def arrange_landscape(sheets: list[Sheet], piece_size: PieceSize, random: np.random.Generator) -> list[Piece]:
    """Pieces that tile the canvas, from the farthest to the nearest."""
    sheets = _most_usable(sheets)
    studies = np.array([to_lab(cv2.resize(sheet.pixels, STUDY, interpolation=cv2.INTER_AREA)) for sheet in sheets])
    cuts = [sheet.regions if sheet.regions.all() else all_regions(sheet.regions, 0.004) for sheet in sheets]
    sky = int(np.argmax([_merit_as_sky(study) for study in studies[: 1 + len(sheets) // 3]]))
    layers = [each for index, cut in enumerate(cuts) if index != sky for each in _layers(index, cut, studies[index])]
    chosen = _choose(layers, studies, sky, LAYERS[piece_size], random) if layers else []

    top = np.zeros(cuts[sky].shape, np.uint16)
    for depth, layer in enumerate(chosen, 1):
        top[layer.mask_on(cuts[layer.sheet])] = depth
    stack = [sheets[sky], *(sheets[layer.sheet] for layer in chosen)]
    regions = all_regions(top, LEAST_VISIBLE_SHARE)
    numbers = range(1, int(regions.max()) + 1)
    return [Piece(stack[np.bincount(top[regions == number]).argmax()], regions, number) for number in numbers]


def _most_usable(sheets: list[Sheet]) -> list[Sheet]:
    """Without the framed ones and the most blurred sixth, as long as that leaves enough."""
    unframed = [sheet for sheet in sheets if not _is_framed(sheet.pixels)]
    if len(unframed) >= max(3, len(sheets) / 2):
        sheets = unframed
    by_sharpness = np.argsort([_sharpness(sheet.pixels) for sheet in sheets], kind="stable")
    return [sheets[index] for index in sorted(by_sharpness[len(sheets) // 6 :])]


def _sharpness(pixels: Array) -> float:
    """The finest detail as a share of the coarser, so that a calm picture does not pass for a blurred one."""
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    fine = cv2.blur(grey, (3, 3))
    return cv2.norm(grey, fine, cv2.NORM_L1) / (1 + cv2.norm(fine, cv2.blur(grey, (9, 9)), cv2.NORM_L1))


def _is_framed(pixels: Array) -> bool:
    """Whether the corners are plain, as round an oval. Pieces of a mount would look like holes."""
    small = cv2.resize(pixels, STUDY, interpolation=cv2.INTER_NEAREST)
    ends = (slice(1, 6), slice(-6, -1))
    corners = np.array([small[rows, columns] for rows in ends for columns in ends]).reshape(4, -1, 3)
    plain, pale = corners.std(1).max(1) < 6, corners.mean(1).min(1) > 150
    return bool(plain.sum() >= 3 or (plain & pale)[2:].all())


def _length(vectors: Array) -> Array:
    return np.sqrt(vectors**2 @ np.ones(3, np.float32))  # several times quicker than numpy's norm


def _roughness(study: Array) -> Array:
    return _length(cv2.morphologyEx(study, cv2.MORPH_GRADIENT, CROSS))


def _appeal(study: Array) -> Array:
    """For each pixel: low if it is black, burnt out or grey."""
    light, colour = study[..., 0], np.hypot(study[..., 1], study[..., 2])
    return 0.4 * np.minimum(light, 35) - 0.8 * np.maximum(light - 90, 0) + 0.2 * np.minimum(colour, 30)


def _merit_as_sky(study: Array) -> float:
    """High if the top is smooth, light and colourful, and not the green or brown of a wood."""
    top = study[: STUDY[1] * 2 // 5]
    leafy = (top[..., 1] < 12) & (top[..., 2] > 8) & (top[..., 0] < 78)
    return float((_appeal(top) + 0.1 * top[..., 0] - 0.8 * np.maximum(_roughness(top), 5) - 15 * leafy).mean())


def _layers(sheet: int, cut: Array, study: Array) -> Iterator[_Layer]:
    regions = cv2.resize(cut, STUDY, interpolation=cv2.INTER_NEAREST_EXACT)
    roughness = np.minimum(_roughness(study), 35)
    appeal = _appeal(study) + 0.6 * np.minimum(roughness, 14)
    ceiling = np.linspace(1, -1.5, STUDY[1]).clip(0)[:, None] * np.hanning(STUDY[0])
    maps = np.dstack([roughness, study[..., 0], appeal, ceiling / ceiling.mean()])
    for inside in _standing_parts(regions):
        rim = inside - cv2.erode(inside, CROSS)
        behind = cv2.dilate(inside, CROSS, iterations=3) - inside
        wisps = inside - cv2.morphologyEx(inside, cv2.MORPH_OPEN, CROSS, iterations=3)
        overhung = np.maximum.accumulate(inside) - inside
        area, *flaws = (cv2.countNonZero(mask) for mask in (inside, rim, wisps, overhung))
        share = area / inside.size
        edge, edge_light, _, _ = cv2.mean(maps, rim)
        clutter, light_behind, _, _ = cv2.mean(maps, behind)
        _, _, charm, in_sky = cv2.mean(maps, inside)
        merit = (
            1.2 * min(edge, 29)  # cut along a real edge,
            - 0.9 * clutter  # against something calm
            + 0.15 * min(max(light_behind - edge_light, -30), 15)  # and paler, so farther;
            - np.dot(flaws, (2.5, 3, 2.5)) / area**0.5  # not in shreds;
            - 60 * in_sky * share  # leaving the sky open
            + charm
        )
        yield _Layer(sheet, regions, inside.view(bool).ravel(), behind.ravel(), merit)


def _standing_parts(regions: Array) -> list[Array]:
    """Masks of what stays standing as regions are taken away from the back. The lower a region reaches, the nearer."""
    rows = {number: np.nonzero(regions == number)[0] for number in np.flatnonzero(np.bincount(regions.ravel()))}
    nearness = np.zeros(max(rows) + 1)
    nearness[list(rows)] = [0.7 * each[len(each) * 9 // 10] + 0.3 * each.mean() for each in rows.values()]
    depths, parts = nearness[regions], {}
    for threshold in sorted(nearness[list(rows)])[1:]:
        # Only what opens on the top edge goes: a hollow such as a pond stays.
        gone = cv2.copyMakeBorder((depths < threshold).view(np.uint8), 1, 0, 0, 0, cv2.BORDER_CONSTANT, value=1)
        land = cv2.floodFill(gone, None, (0, 0), 2)[1][1:] != 2
        components = cv2.connectedComponents(land.view(np.uint8), connectivity=4)[1]
        for component in sorted(set(components[-1].tolist()) - {0}):
            part = (components == component).view(np.uint8)
            if 0.02 < cv2.countNonZero(part) / part.size < 0.85:
                parts[part.tobytes()] = part
    return list(parts.values())


def _choose(layers: list[_Layer], studies: Array, sky: int, count: int, random: np.random.Generator) -> list[_Layer]:
    """From back to front, take the layer that stood against what it will stand against here, and hides least."""
    colours = studies.reshape(len(studies), -1, 3)
    sheet = np.array([layer.sheet for layer in layers])
    inside = np.array([layer.inside for layer in layers], np.float32) / colours.shape[1]
    behind = np.array([layer.behind for layer in layers], np.float32)
    behind /= behind.sum(1, keepdims=True)
    share = inside.sum(1)
    merit = np.array([layer.merit for layer in layers]) + random.normal(0, 2, len(layers))
    # Snow goes with snow and dusk with dusk: the sky's own painting says which colours belong under it.
    tones = np.array([mask @ colours[layer.sheet] for layer, mask in zip(layers, inside, strict=True)])
    merit -= 0.35 * _length((tones - inside @ colours[sky]) * (0.6, 1, 1)) / share
    canvas, top = colours[sky].copy(), np.zeros(colours.shape[1], int)
    chosen: list[_Layer] = []
    for wanted in np.linspace(FARTHEST_SHARE, NEAREST_SHARE, count):
        mismatch = np.einsum("lp,lp->l", behind, _length(colours - canvas)[sheet])
        showing = (top[:, None] == np.arange(len(chosen) + 1)).astype(np.float32)
        before = showing.mean(0)
        needed = np.minimum(before, [0.3] + [0.7 / count] * len(chosen))
        buried = np.maximum(0, needed - (before - inside @ showing)).sum(1)
        best = layers[np.argmax(merit - 0.3 * mismatch - 70 * np.abs(share - wanted) - 130 * buried)]
        chosen.append(best)
        canvas[best.inside], top[best.inside] = colours[best.sheet, best.inside], len(chosen)
        merit[sheet == best.sheet] -= 30  # or one painting would rebuild itself
    return chosen
