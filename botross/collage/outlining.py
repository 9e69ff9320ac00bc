"""Cutting a chosen piece out along the edges in its own paint."""

import cv2
import numpy as np

from botross.collage.regions import CROSS, Array, distance_to, to_lab
from botross.collage.slots import RIDGES, Slot

REACH = {"mountain": 0.14, "cabin": 0.2, "pine": 0.08, "leafy": 0.08}
"""How far an outline may stray from the drawn one, as a share of the canvas's height."""
USUAL_REACH = 0.05
STEEPEST = 2
"""The steepest slope of a mountain's skyline."""
MARGIN = 14
"""How many pixels around a piece serve as samples of its background."""


def outline(slot: Slot, pixels: Array, labelled: Array) -> Array:
    """The piece's mask. `pixels` is its source, moved into place, and `labelled` is where that shows the thing."""
    if slot.kind == "area":
        return cv2.dilate(slot.shape.view(np.uint8), np.ones((3, 3), np.uint8)).view(bool)
    reach = REACH.get(slot.brush, USUAL_REACH) * len(pixels)
    if slot.kind == "ridge":
        return _under_skyline(slot, _separate(slot.brush, pixels, labelled, distance_to(slot.shape) < reach), reach)
    allowed = distance_to(slot.shape) < reach
    mask = _tidied(_separate(slot.brush, pixels, labelled, allowed))
    if np.count_nonzero(mask) < 0.2 * np.count_nonzero(slot.shape):
        return slot.shape
    if slot.brush == "cabin":  # A snowy roof can look just like the snow behind it.
        hull = cv2.convexHull(cv2.findNonZero((mask | (distance_to(~labelled) > 6)).view(np.uint8)))
        return cv2.fillConvexPoly(mask.view(np.uint8), hull, 1).view(bool)
    return mask


def _under_skyline(slot: Slot, mask: Array, reach: float) -> Array:
    """All that lies under the top of `mask`, so that no sky shows between a ridge and the land in front of it."""
    rows = np.arange(len(mask))[:, None]
    top, thickness = slot.shape.argmax(0), slot.shape.sum(0)
    leeway = np.minimum(reach, 0.7 * thickness)  # Where the drawn ridge tapers, the piece must taper too.
    below = np.maximum.accumulate(_tidied(mask | (slot.shape & (rows > top + np.minimum(2 * reach, 0.85 * thickness)))))
    piece = below & (rows >= top - leeway) & (rows < top + thickness + reach) & (thickness > 0)
    return piece & (rows >= _sloped(piece, slot.shape)) if slot.brush == "mountain" else piece


def _sloped(piece: Array, drawn: Array) -> Array:
    """The row of the skyline in each column, lowered wherever the piece would end in a sheer cut."""
    skyline = np.where(piece.any(0), piece.argmax(0), np.flatnonzero(drawn.any(1))[-1])
    columns = np.arange(len(skyline))
    return (skyline - STEEPEST * np.abs(columns[:, None] - columns)).max(1)


def _separate(brush: str, pixels: Array, labelled: Array, allowed: Array) -> Array:
    """The part of `allowed` that shows the labelled thing. Labels are loose, so they take in a halo of background."""
    rough = labelled & allowed
    left, top, width, height = cv2.boundingRect(rough.view(np.uint8))
    box = np.s_[max(top - MARGIN, 0) : top + height + MARGIN, max(left - MARGIN, 0) : left + width + MARGIN]
    if not rough.any() or labelled[box].all():
        return rough
    lab, depth = to_lab(pixels[box]), distance_to(~labelled[box])
    unlike = np.linalg.norm(lab - _background(lab, ~labelled[box]), axis=2)
    standing_out = unlike > 0.55 * np.percentile(unlike[rough[box]], 70)
    if brush in ("pine", "woods"):  # These are of one dark colour, so whatever is much paler shows through them.
        core = lab[depth > 0.35 * depth.max()]
        apart = np.linalg.norm(lab - np.median(core[core[:, 0] <= np.median(core[:, 0])], 0), axis=2)
        limit, _ = cv2.threshold(apart[rough[box]].astype(np.uint8), 0, 1, cv2.THRESH_OTSU)
        standing_out &= apart < max(limit, 27)
        # The rim of a label is nearly all background, and its very middle is never.
        standing_out = (standing_out & (depth > 0.12 * depth.max())) | (depth > 0.7 * depth.max())
    seeds = np.where(distance_to(labelled[box]) < 5, cv2.GC_PR_BGD, cv2.GC_BGD).astype(np.uint8)
    seeds[labelled[box] & standing_out] = cv2.GC_PR_FGD
    seeds[(depth > 0.3 * depth.max()) & standing_out] = cv2.GC_FGD
    # GrabCut needs samples of both sides, and it would smooth a pine's branches away.
    if brush != "pine" and 10 < np.count_nonzero(seeds & 1) < seeds.size - 10:
        cv2.setRNGSeed(1)
        models = np.zeros((2, 1, 65))
        cv2.grabCut(pixels[box].copy(), seeds, (0, 0, 0, 0), models[0], models[1], 1, cv2.GC_INIT_WITH_MASK)
    rough[box] = (seeds & 1).view(bool) & allowed[box]
    if brush in RIDGES:
        rough[box] &= ~_open_sky(lab) | (depth > 0.6 * depth.max())
    return rough


def _open_sky(lab: Array) -> Array:
    """All that can be reached from the top row without crossing an edge."""
    edges = cv2.morphologyEx(cv2.blur(lab, (3, 3)), cv2.MORPH_GRADIENT, CROSS)
    _, areas = cv2.connectedComponents((np.linalg.norm(edges, axis=2) < 4).view(np.uint8), connectivity=4)
    return distance_to(np.isin(areas, areas[0]) & (areas > 0)) < 2


def _background(lab: Array, known: Array) -> Array:
    """A guess at what lies behind: a mean of the nearest `known` colours, mostly from the same rows."""
    weighted = np.dstack([lab, np.ones(known.shape, np.float32)]) * known[..., None]
    total = np.sum([cv2.blur(weighted, (4 * side + 1, side + 1)) / side**3 for side in (4, 12, 36, 108)], 0)
    return total[..., :3] / (total[..., 3:] + 1e-12)


def _tidied(mask: Array) -> Array:
    """`mask` without its specks and holes."""
    closed = cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
    contours, _ = cv2.findContours(closed, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    areas = [cv2.contourArea(contour) for contour in contours]
    large = [contour for contour, area in zip(contours, areas, strict=True) if area >= 0.15 * max(areas)]
    return cv2.drawContours(np.zeros(mask.shape, np.uint8), large, -1, 1, cv2.FILLED).view(bool)
