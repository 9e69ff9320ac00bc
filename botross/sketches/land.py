"""Completes the lie of the land: ground, mountains, distant woods, water and paths."""

import numpy as np

from botross.sketches.ink import Ink
from botross.sketches.masks import (
    Edge,
    Mask,
    below,
    box_of,
    closed,
    components,
    grown,
    oval,
    share,
    smoothed,
    solid,
    spanned,
    thickness,
    top_edge,
    widened,
    without_holes,
)
from botross.sketches.scene import AIR, DISTANCE, LEVEL, WATER, Part, Scene


def ground_edge(ink: Ink, scene: Scene) -> Edge | None:
    """The top of the ground that this ink stands for, or None if it is only a patch, such as a pond or an island."""
    box, margin = ink.box, 0.06 * scene.width
    if ink.brush not in ("grass", "snow", "sea", "lake", "rock") or box.width < max(1.5 * ink.pen, 0.15 * scene.width):
        return None
    span, sides = box.width / scene.width, (box.left < margin) + (box.right > scene.width - margin)
    reaches_bottom = box.bottom > scene.height - margin
    rise = box.height - ink.pen
    is_outline = rise > 0.1 * scene.height and share(ink.mask, spanned(ink.core, 0)) < 0.6
    is_line = not is_outline and rise < 0.3 * box.width
    if ink.brush in ("lake", "rock"):
        is_ground = span > 0.6 and (is_line or reaches_bottom or (sides == 2 and ink.brush == "lake"))
    else:
        in_air = share(scene.where(*AIR), ink.mask) > (0.4 if is_outline else 0.15)
        is_ground = sides > 0 or in_air or (is_line and span > 0.3)
    if not is_ground:
        return None

    edge = smoothed(top_edge(ink.mask), 0.08 * scene.width)
    is_coast = reaches_bottom and np.ptp(edge) > 0.2 * scene.height
    if ink.brush in WATER and not is_coast:
        return np.full(scene.width, np.median(edge[box.left : box.right]))
    if span > 0.6 or (span > 0.3 and is_line and not sides):
        return edge
    return smoothed(_with_flanks(edge, box.left, box.right, 0.5), 0.05 * scene.width)


def ground(brush: str, edge: Edge, scene: Scene) -> list[Part]:
    """Everything from the edge down, behind what stands there. Land also spares the ponds and paths that lie on it."""
    area = below(scene.labels, edge)
    covered = scene.where(*AIR, *DISTANCE, *LEVEL)
    if brush not in WATER:
        for feature in components(scene.where("lake", "river", "path")):
            if share(area, feature) > 0.98:
                covered &= ~feature
    return [Part(brush, area & covered)]


def ridge(ink: Ink, scene: Scene) -> list[Part]:
    """A mountain or a wood, from its top line down to the ground, with slopes where the line stops short."""
    core = box_of(ink.core)
    edge = _with_flanks(_without_cliffs(top_edge(ink.core)), core.left, core.right, 0.85) - (core.top - ink.box.top)
    further = (*AIR, "mountain", ink.brush)
    if share(scene.where(*further), ink.mask) >= 0.4:
        return [Part(ink.brush, below(scene.labels, edge) & scene.where(*further))]
    # It was drawn on the ground, so it stands where its own line ends.
    least = (0.12 if ink.brush == "mountain" else 0.08) * scene.unit
    shape = below(scene.labels, edge - max(least - ink.box.height, 0)) & ~below(scene.labels, ink.box.bottom)
    return [Part(ink.brush, scene.behind(shape, ink.mask, *AIR, *DISTANCE, *LEVEL))]


def patch(ink: Ink, scene: Scene) -> list[Part]:
    """A pond, an island or a drift of snow."""
    box = ink.box
    shape = solid(ink.mask)
    if ink.brush == "snow" and share(scene.where(*AIR, "mountain"), ink.mask) > 0.7:
        cap = np.logical_or.accumulate(shape[::-1])[::-1] & scene.where("mountain")
        return [Part("snow", cap if share(cap, ink.mask) > 0.4 else shape)]
    if box.height > 1.5 * box.width:
        shape = widened(shape, max(0.1 * scene.unit - thickness(shape), 0) / 2, 0)
    elif thickness(shape) < max(0.2 * box.width, 0.07 * scene.unit):
        half_width = max(box.width / 2, 0.08 * scene.unit)
        shape |= oval(shape, box.x, box.y, half_width, max(0.22 * half_width, 0.035 * scene.unit))
    return _lying(ink, shape, scene)


def way(ink: Ink, scene: Scene) -> list[Part]:
    """A river or a path, from one line or from its two banks. It widens towards the viewer."""
    core = ink.core[box_of(ink.core).window()]
    runs = np.count_nonzero(np.diff(core, axis=1, prepend=False) & core, axis=1)
    has_banks = len(components(ink.core, limit=2)) == 2
    gap = (0.12 if has_banks else 0.03) * scene.unit
    shape = without_holes(closed(ink.mask, gap, gap))
    if (runs >= 2).mean() > 0.6 and core.shape[0] > 0.4 * core.shape[1]:
        shape = closed(shape, 0.5 * scene.unit, 0)
    elif has_banks and core.shape[0] < core.shape[1]:
        shape = closed(shape, 0, 0.25 * scene.unit)
    drawn = thickness(shape)
    for start in np.linspace(0, 1, 16, endpoint=False):
        wanted = np.interp(start, (0.5, 1), (0.04, 0.2)) * scene.unit
        if wanted > drawn:
            rows = below(shape, start * scene.height) & ~below(shape, (start + 1 / 16) * scene.height)
            shape = shape | widened(ink.mask & rows, (wanted - drawn) / 2, (wanted - drawn) / 6)
    return _lying(ink, shape, scene)


def mound(left: float, right: float, top: float, scene: Scene) -> Part:
    """A hill that rises into the air to carry something between these columns."""
    edge = _with_flanks(np.full(scene.width, float(top)), left, right, 0.55)
    return Part(scene.soil(), below(scene.labels, smoothed(edge, 0.08 * scene.unit)) & scene.where(*AIR, *DISTANCE))


def _lying(ink: Ink, shape: Mask, scene: Scene) -> list[Part]:
    """A flat thing stops at the horizon. If it was drawn in the air, the land rises to it."""
    air = scene.where(*AIR)
    shape = scene.behind(shape, ink.mask, *AIR, *DISTANCE, *LEVEL)
    if share(air, ink.mask) < 0.35:
        return [Part(ink.brush, shape & ~air)]
    box = box_of(grown(shape, 0.03 * scene.unit))
    return [mound(box.left, box.right, box.top, scene), Part(ink.brush, shape)]


def _without_cliffs(edge: Edge) -> Edge:
    """The edge, raised wherever it is too steep for a mountain."""
    rise = 2.2 * np.arange(len(edge))
    from_left = np.minimum.accumulate(edge - rise) + rise
    from_right = np.minimum.accumulate((edge + rise)[::-1])[::-1] - rise
    return np.minimum(from_left, from_right)


def _with_flanks(edge: Edge, left: float, right: float, slope: float) -> Edge:
    """The edge, falling away at `slope` beyond two columns."""
    columns = np.arange(len(edge))
    return edge + slope * np.maximum(np.maximum(left - columns, columns - right), 0)
