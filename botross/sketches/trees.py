"""Completes trees into the shapes that the painter knows best: triangles for pines, and crowns on trunks."""

import numpy as np

from botross.sketches.ink import Ink
from botross.sketches.masks import (
    Box,
    Mask,
    below,
    box_of,
    closed,
    components,
    grown,
    line,
    oval,
    polygon,
    share,
    solid,
    spanned,
    thickness,
    without_holes,
)
from botross.sketches.scene import Part, Scene

_SMALLEST = 0.25
"""The height of the tree that a dab makes, as a share of the canvas's unit."""
_ROOTS = 0.025
"""How far a tree reaches into the ground that it is brought down to."""


def single_trees(ink: Ink, scene: Scene) -> list[Ink]:
    """The ink of each tree, where several touch or a level line stands for a row of them."""
    if ink.box.width < 1.5 * ink.box.height and len(components(_stem(ink, scene))) == 1:
        return [ink]
    trees = []
    for part in ink.side_by_side(ink.core, 0.15) if ink.brush == "pine" else ink.side_by_side(ink.mask, 0.2):
        spacing = max(part.box.height, _SMALLEST * scene.unit) * (0.5 if ink.brush == "pine" else 0.9)
        count = round(part.box.width / spacing) if part.box.width > 1.7 * part.box.height else 1
        trees += part.cut_at([part.box.left + part.box.width * step // count for step in range(1, count)])
    return trees


def trunk(ink: Ink, scene: Scene) -> list[Part]:
    """A trunk from one line or from its two sides, reaching the ground."""
    shape = without_holes(closed(ink.mask, 0.08 * scene.unit, 0.02 * scene.unit))
    if ink.box.height < 0.1 * scene.unit > ink.box.width:
        shape |= line(shape, [(ink.box.x, ink.box.y), (ink.box.x, ink.box.bottom - 0.1 * scene.unit)], ink.box.width)
    shape = grown(shape, max(0.034 * scene.unit - thickness(shape), 0) / 2)
    foot = box_of(shape & below(shape, ink.box.bottom - max(0.5 * ink.pen, 3)))
    floor = scene.floor(foot.x, ink.box.bottom, "mountain")
    if floor > ink.box.bottom:
        shape |= line(shape, [(foot.x, foot.top), (foot.x, floor + _ROOTS * scene.unit)], min(foot.width, ink.pen * 2))
    return [Part("trunk", shape)]


def pine(ink: Ink, scene: Scene) -> list[Part]:
    box, core = ink.box, box_of(ink.core)
    tip = box_of(ink.core & ~below(ink.core, core.top + 0.05 * core.height + 1)).x
    base = box_of(ink.core & below(ink.core, core.top + 0.5 * core.height - 1))
    if core.width > core.height:
        tip = core.x
    floor = scene.floor(base.x, box.bottom)
    foot = floor + _ROOTS * scene.unit if floor > box.bottom else box.bottom
    height = max(foot - box.top, _SMALLEST * scene.unit, 1.2 * box.width)
    half_width = max(0.22 * height, 0.55 * box.width)
    corners = [(base.x - half_width, foot), (tip, foot - height), (base.x + half_width, foot)]
    return [Part(ink.brush, polygon(ink.mask, corners))]


def leafy_tree(ink: Ink, scene: Scene) -> list[Part]:
    """A crown on a trunk, from a lollipop, an outline, a lone crown, a line or a dab."""
    box, canvas = ink.box, ink.mask
    stem, neck = _stem(ink, scene), _neck(ink)
    if stem.any():
        crown = solid(ink.mask) | oval(canvas, box.x, box.y, *[max(0.4 * box.width, 0.085 * scene.unit)] * 2)
        top = box_of(stem)
        joint = line(canvas, [(box.x, box.y), (top.x, top.top)], min(thickness(stem), 0.2 * box.width))
        return [Part("trunk", joint), Part(ink.brush, crown)]

    if neck is None and box.height < 1.5 * box.width:  # Only the crown was drawn.
        neck, foot = box.bottom, box.bottom + 0.4 * max(box.height, 0.12 * scene.unit)
    else:
        neck, foot = max(neck or 0, box.top + 0.6 * box.height), box.bottom
    drawn = solid(ink.mask & ~below(canvas, neck))
    leaves = box_of(drawn)
    radius = max((neck - box.top) / 2, 0.085 * scene.unit)
    crown = drawn | oval(canvas, leaves.x, neck - radius, max(0.48 * leaves.width, 0.85 * radius), radius)

    roots = ink.mask & below(canvas, neck)
    x = box_of(roots & below(canvas, box.bottom - ink.pen)).x if roots.any() else leaves.x
    x = np.clip(x, leaves.x - 0.4 * radius, leaves.x + 0.4 * radius)
    floor = scene.floor(x, foot, "mountain")
    foot = max(floor + _ROOTS * scene.unit if floor > foot else foot, neck + 0.8 * radius)
    width = max(0.065 * (foot - neck + 2 * radius), 0.022 * scene.unit)
    stem = line(canvas, [(leaves.x, neck - radius), ((leaves.x + 3 * x) / 4, neck), (x, foot - width / 2)], width)
    return [Part("trunk", stem), Part(ink.brush, crown)]


def any_tree(ink: Ink, scene: Scene) -> list[Part]:
    """A pine if the ink is wider below than above, and otherwise a leafy tree."""
    pointed = share(below(ink.mask, ink.box.y), spanned(ink.mask, 1)) > 0.6
    return (pine if pointed else leafy_tree)(ink, scene)


def _stem(ink: Ink, scene: Scene) -> Mask:
    """The top of any trunk that is already there, under the middle of these leaves."""
    box, stem = ink.box, np.zeros_like(ink.mask)
    area = Box(box.left + box.width // 5, round(box.y), 3 * box.width // 5, round(box.height / 2 + 0.06 * scene.unit))
    stem[area.window()] = scene.where("trunk")[area.window()]
    return stem


def _neck(ink: Ink) -> float | None:
    """The row at which a crown narrows into a trunk, if one was drawn."""
    is_tall = ink.box.height > 1.2 * ink.box.width
    widths = (spanned(ink.mask, 1) if is_tall else solid(ink.mask))[ink.box.window()].sum(axis=1)
    widest = int(widths[: int(0.55 * len(widths)) + 1].argmax())
    narrow = widths[widest:] < 0.6 * widths[widest]
    return (
        ink.box.top + widest + int(narrow.argmax()) if narrow.sum() > (0.15 if is_tall else 0.2) * len(widths) else None
    )
