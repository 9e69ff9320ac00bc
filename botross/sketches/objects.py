"""Completes single things other than trees: cabins, rocks, bushes, fences, waterfalls, clouds and the sun."""

import cv2
import numpy as np

from botross.sketches.ink import Ink
from botross.sketches.land import mound
from botross.sketches.masks import (
    Mask,
    below,
    box_of,
    closed,
    components,
    depth_in,
    grown,
    hull,
    oval,
    polygon,
    share,
    solid,
    spanned,
    thickness,
    top_edge,
    union,
    widened,
    without_holes,
)
from botross.sketches.scene import AIR, DISTANCE, WATER, Part, Scene


def cabin(ink: Ink, scene: Scene) -> list[Part]:
    """A house with straight walls, in the proportions that were drawn. A box gets a roof, and a dab or a line both."""
    box, shape, least = ink.box, solid(ink.mask), 0.14 * scene.unit
    is_dab = max(box.width, box.height) < max(1.4 * ink.pen, least)
    if is_dab or not 0.5 < box.width / box.height < 3 or shape[box.window()].mean() < 0.4:
        height = np.clip(max(box.height, 0.5 * box.width), least, 0.45 * scene.unit)
        half = np.clip(0.5 * box.width, 0.65 * height, height)
        return [Part("cabin", _house(shape, box.x, half, box.bottom - height, box.bottom - 0.55 * height, box.bottom))]

    walls = box_of(shape & below(shape, box.top + 0.6 * box.height))
    half = (walls.width + box.width) / 4.2
    if np.percentile(top_edge(shape)[box.left : box.right], 75) - box.top < 0.12 * box.height:
        peak = box.top - min(0.35 * box.width, 0.7 * box.height)
        return [Part("cabin", _house(shape, box.x, half, peak, box.top + 0.05 * box.height, box.bottom))]
    houses = (
        _house(shape, (box.x + walls.x) / 2, half, box.top, box.top + roof * box.height, box.bottom, ridge)
        for roof in (0.35, 0.5)
        for ridge in (0, 0.6)
    )
    return [Part("cabin", min(houses, key=lambda house: np.count_nonzero(house ^ shape)))]


def lump(ink: Ink, scene: Scene) -> list[Part]:
    """A rock or a bush. A large arc is the top of one that reaches down to the arc's lower end."""
    shape, box = _plump(ink, 0.1 * scene.unit, 1.4), ink.box
    if box.width > 0.2 * scene.unit and box.height > ink.pen + 0.15 * scene.unit and shape[box.window()].mean() < 0.65:
        shape |= np.logical_or.accumulate(shape) & ~below(shape, box.bottom)
    return [Part(ink.brush, shape)]


def fence(ink: Ink, scene: Scene) -> list[Part]:
    """A band along the rails or the posts."""
    shape = spanned(closed(ink.mask, 0.16 * scene.unit, 0), 0)
    lack = max(0.09 * scene.unit - np.median(shape.sum(axis=0)[shape.any(axis=0)]), 0)
    return [Part("fence", widened(shape, max(0.16 * scene.unit - ink.box.width, 0) / 2, lack / 2))]


def waterfall(ink: Ink, scene: Scene) -> list[Part]:
    """A sheet of water, with a cliff to fall from and a pool to fall into."""
    box = ink.box
    foot = scene.floor(box.x, box.bottom)
    half, top = max(box.width / 2, 0.045 * scene.unit), min(box.top, foot - 0.12 * scene.unit)
    sheet = solid(ink.mask) | _rectangle(ink.mask, box.x - 0.8 * half, top, box.x + 0.8 * half, foot)
    if box.height > 1.5 * box.width:
        sheet = widened(solid(ink.mask), max(0.08 * scene.unit - thickness(ink.mask), 0) / 2, 0)
        sheet |= _rectangle(sheet, box.x - 0.8 * half, box.bottom - ink.pen, box.x + 0.8 * half, foot)
    sides = half + 0.08 * scene.unit
    flare = sides + 0.5 * (foot - top)
    cliff = polygon(sheet, [(box.x - flare, foot), (box.x - sides, top), (box.x + sides, top), (box.x + flare, foot)])
    cliff = cliff & scene.where(*AIR, "grass", "snow", *DISTANCE)
    pool = oval(sheet, box.x, foot + 0.02 * scene.unit, half + 0.14 * scene.unit, 0.05 * scene.unit)
    needs_pool = share(scene.where(*WATER), pool) < 0.3
    return [Part("rock", cliff), Part("river", pool & needs_pool), Part("waterfall", sheet)]


def cloud(ink: Ink, scene: Scene) -> list[Part]:
    return [Part("cloud", scene.behind(_plump(ink, 0.09 * scene.unit, 2), ink.mask, "sky", "cloud", "sun"))]


def sun(ink: Ink, scene: Scene) -> list[Part]:
    """A disc without its rays, or a crescent as it was drawn."""
    seal = 0.008 * scene.unit
    body = without_holes(components(grown(ink.mask, seal), limit=1)[0])
    dents = hull(body) & ~body
    is_bitten = share(dents, hull(body)) > 0.12 and share(components(dents, limit=1)[0], dents) > 0.75
    if is_bitten and thickness(body) > 1.15 * (ink.pen + 2 * seal):
        return [Part("sun", scene.behind(body, body, *AIR))]
    _, radius, _, deepest = cv2.minMaxLoc(depth_in(body))
    x, y = map(float, deepest)
    if is_bitten or radius < 0.15 * max(box_of(body)[2:]):  # A circle that was left open.
        (x, y), radius = cv2.minEnclosingCircle(np.argwhere(body)[:, ::-1].astype(np.int32))
    radius = np.clip(radius - seal, 0.04 * scene.unit, 0.16 * scene.unit)
    disc = oval(body, x, y, radius, radius)
    return [Part("sun", scene.behind(disc, disc, *AIR))]


def footing(thing: list[Part], scene: Scene) -> list[Part]:
    """A hill under a thing that would float in the air, or an islet under one that would stand in water."""
    whole = union((part.mask for part in thing), scene.labels)
    bottom, unit = box_of(whole).bottom, scene.unit
    foot = whole & below(whole, bottom - 0.02 * unit)
    box = box_of(foot)
    if thing[-1].brush != "trunk" and (scene.where("trunk") & widened(foot, 0, 0.03 * unit)).any():
        return []
    if share(scene.where(*AIR), foot) > 0.5:
        return [mound(box.left - 0.04 * unit, box.right + 0.04 * unit, bottom - 0.04 * unit, scene)]
    water = scene.where(*WATER)
    if share(water, foot) > 0.7 and thing[-1].brush not in ("rock", "waterfall"):
        return [Part(scene.soil(), oval(foot, box.x, bottom, 0.6 * box.width + 0.06 * unit, 0.035 * unit) & water)]
    return []


def _plump(ink: Ink, least: float, stretch: float) -> Mask:
    """The ink filled in, and fattened to a thickness of `least`. A dab becomes an oval `stretch` times as wide."""
    shape, box = solid(ink.mask) & below(ink.mask, top_edge(ink.mask)), ink.box
    if max(box.width, box.height) < stretch * least:
        return shape | oval(shape, box.x, box.y, stretch * least / 2, least / 2)
    return grown(shape, max(least - thickness(shape), 0) / 2)


def _rectangle(canvas: Mask, left: float, top: float, right: float, bottom: float) -> Mask:
    return polygon(canvas, [(left, top), (right - 1, top), (right - 1, bottom - 1), (left, bottom - 1)])


def _house(canvas: Mask, x: float, half: float, top: float, eaves: float, foot: float, ridge: float = 0) -> Mask:
    """`ridge` is the share of the width that the roof's top spans."""
    right = [(ridge, top), (1.14, eaves), (1, eaves), (1, foot)]
    return polygon(canvas, [(x + side * half, y) for side, y in right + [(-side, y) for side, y in reversed(right)]])
