"""Turns ink into whole things and puts them into a scene, each at its natural depth, in whatever order they came."""

from collections.abc import Callable, Sequence

import numpy as np

from botross.core.brushes import Brush, Labels
from botross.sketches.blanks import HORIZON, empty_landscape
from botross.sketches.ink import Ink
from botross.sketches.land import ground, ground_edge, patch, ridge, way
from botross.sketches.masks import Edge, below, box_of, grown, share, top_edge
from botross.sketches.objects import cabin, cloud, fence, footing, lump, sun, waterfall
from botross.sketches.scene import DISTANCE, Part, Scene
from botross.sketches.trees import any_tree, leafy_tree, pine, single_trees, trunk

Completer = Callable[[Ink, Scene], list[Part]]

_BACKDROP: dict[str, Completer] = {"sun": sun, "cloud": cloud, "mountain": ridge, "woods": ridge}
"""From back to front."""
_LYING: dict[str, Completer] = {"grass": patch, "snow": patch, "sea": patch, "lake": patch, "river": way, "path": way}
_TREES: dict[str, Completer] = {"pine": pine, "leafy": leafy_tree, "tree": any_tree}
_STANDING: dict[str, Completer] = {"cabin": cabin, "rock": lump, "bush": lump, "fence": fence, "waterfall": waterfall}


def complete(inks: Sequence[Ink], base: Labels | None, brushes: Sequence[Brush]) -> Labels:
    """`base` with the thing that each ink stands for. Without a base, the land is laid out to suit the inks."""
    size = inks[0].mask.shape[::-1]
    scene = Scene(empty_landscape(size, brushes, _horizon(inks)) if base is None else base, brushes)
    rest = _lay_ground(inks, scene, replace=base is None)
    behind = [ink for brush in _BACKDROP for ink in rest if ink.brush == brush]
    lying = sorted((ink for ink in rest if ink.brush in _LYING), key=lambda ink: (ink.turn, -ink.box.width))
    things = []
    for ink in behind + lying:
        things.append((_BACKDROP | _LYING)[ink.brush](ink, scene))
        scene.paint(things[-1])
    if not inks[0].turn:  # In a picture, scraps of the land show through outlines. They are not hidden things.
        things.clear()
    things += _stand_up([ink for ink in rest if ink not in behind + lying], scene)

    # Nothing that was drawn may vanish, so whatever ended up hidden comes to the front.
    hidden = [thing for thing in things if share(scene.where(thing[-1].brush), thing[-1].mask) < 0.15]
    for thing in sorted(hidden, key=lambda thing: -np.count_nonzero(thing[-1].mask)):
        scene.paint(thing[-1:])
    return scene.labels


def _lay_ground(inks: Sequence[Ink], scene: Scene, *, replace: bool) -> list[Ink]:
    """Paint the lines of ground, the lowest last, and return the other inks.

    With `replace`, a line that runs across the canvas takes the place of the ground that the scene has.
    """
    found = {ink: ground_edge(ink, scene) for ink in inks if not _is_cap(ink, inks, scene)}
    edges = {ink: edge for ink, edge in found.items() if edge is not None}
    if replace and any(_runs_across(ink, edge, scene) for ink, edge in edges.items()):
        scene.labels[:] = scene.ids["sky"]
    for ink in sorted(edges, key=lambda ink: ink.box.y):
        later = [other for other in edges if other.turn > ink.turn]
        if not any(share(grown(other.mask, ink.pen / 2), ink.core) > 0.7 for other in later):  # It was not redrawn.
            scene.paint(ground(ink.brush, edges[ink], scene))
    return [ink for ink in inks if ink not in edges]


def _runs_across(ink: Ink, edge: Edge, scene: Scene) -> bool:
    """Whether the edge reaches both sides of the canvas, unlike a hill's or a bank's."""
    return bool(
        edge.max() <= ink.box.bottom and (edge.max() < 0.95 * scene.height or np.ptp(edge) < 0.1 * scene.height)
    )


def _stand_up(inks: Sequence[Ink], scene: Scene) -> list[list[Part]]:
    """Paint what stands on the ground, the nearest last. Returns those things, but for bare trunks."""
    trunks = [trunk(ink, scene) for ink in inks if ink.brush == "trunk"]
    for thing in trunks:
        scene.paint([*footing(thing, scene), *thing])  # They come first, so that crowns find them.
    things = []
    for ink in inks:
        if ink.brush in _TREES:
            things += [_TREES[ink.brush](tree, scene) for tree in single_trees(ink, scene)]
        elif ink.brush != "trunk":
            things.append(_STANDING[ink.brush](ink, scene) if ink.brush in _STANDING else [Part(ink.brush, ink.mask)])
    for thing in things:
        scene.paint(footing(thing, scene))

    def foot(thing: list[Part]) -> int:
        carriers = [part for [part] in trunks if thing[-1].brush in _TREES and (part.mask & thing[-1].mask).any()]
        return max(box_of(part.mask).bottom for part in [*thing, *carriers])

    for thing in sorted(trunks + things, key=foot):
        scene.paint(thing)
    return things


def _horizon(inks: Sequence[Ink]) -> float:
    """A share of the height: at the foot of the mountains, but above whatever should be on the ground."""
    height = inks[0].mask.shape[0]
    ridges = [ink.box for ink in inks if ink.brush in DISTANCE and ink.box.top < (HORIZON - 0.1) * height]
    feet = [min(box.bottom / height, 0.8) for box in ridges]
    limits = [ink.box.top / height - 0.03 for ink in inks if ink.brush in ("lake", "river", "path")]
    limits += [ink.box.bottom / height - 0.05 for ink in inks if ink.brush in (*_STANDING, "pine", "trunk")]
    return min([max([HORIZON, *feet]), *(limit for limit in limits if limit > 0.38)])


def _is_cap(ink: Ink, inks: Sequence[Ink], scene: Scene) -> bool:
    """Whether this is snow high on a mountain rather than on the ground."""
    if ink.brush != "snow" or ink.box.bottom > 0.5 * scene.height or ink.box.width > 0.7 * scene.width:
        return False
    drawn = [below(other.mask, top_edge(other.mask)) for other in inks if other.brush == "mountain"]
    return share(np.logical_or.reduce([scene.where("mountain"), *drawn]), ink.mask) > 0.5
