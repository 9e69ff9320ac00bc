"""Filling a sketch by meaning: a real mountain where one was drawn, and whole trees and cabins where they stand."""

from dataclasses import replace
from functools import cache

import cv2
import numpy as np

from botross.collage.figures import best_figures, find_figures
from botross.collage.inventory import MAP_SIZE, Inventory
from botross.collage.matching import Match, best_match, suitability
from botross.collage.moods import Mood, sky_bias
from botross.collage.options import PieceSize, Size
from botross.collage.outlining import outline
from botross.collage.regions import Array
from botross.collage.slots import WHOLE, Slot, find_slots, has
from botross.collage.sources import GRID_PIXELS, Piece, load_source

SOURCE_GRID = (360, 270)
MIN_PURITY = 0.2
"""A figure is left out if nothing in the collection suits it this well."""
REUSE = 0.2
"""What each piece costs its source in later scores, so that one painting does not supply them all."""


def arrange_sketch(
    sketch: Array, size: Size, inventory: Inventory, piece_size: PieceSize, random: np.random.Generator
) -> tuple[list[Piece], list[str]]:
    """Pieces for the label map `sketch`, from back to front; and the brushes for which nothing was found."""
    aspect = min(max(size[0] / size[1], 1 / 4), 4)
    grid = round((GRID_PIXELS * aspect) ** 0.5), round((GRID_PIXELS / aspect) ** 0.5)
    sketch = cv2.resize(sketch, grid, interpolation=cv2.INTER_NEAREST_EXACT)
    source_of = cache(lambda index: load_source(inventory.pictures[index], SOURCE_GRID, None, piece_size))
    figures_of = cache(lambda brush: list(find_figures(inventory, brush)) if brush in WHOLE else [])
    clouds, (sky, *slots) = has(sketch, "cloud"), find_slots(sketch, piece_size, random)

    def uncut(match: Match) -> Piece:
        scale = SOURCE_GRID[0] / MAP_SIZE[0]
        step, shift = ((scale * rows, scale * columns) for rows, columns in (match.step, match.shift))
        return Piece(source_of(match.source), np.ones(sketch.shape, np.uint8), 1, shift, step)

    def cut(slot: Slot, match: Match) -> Piece:
        piece = uncut(match)
        labelled = suitability(slot.brush)[inventory.labels[match.source]] if match.figure is None else match.figure
        labelled = piece.moved(labelled.astype(np.float32).clip(0), grid) > 0.35
        return replace(piece, regions=outline(slot, piece.moved(piece.source.pixels, grid), labelled).view(np.uint8))

    match = best_match(sky, clouds, inventory, None, sky_bias(inventory, sketch, random), random)
    pieces, missing, mood = [uncut(match)], set(), Mood(inventory, sketch, match.source, random)
    for slot in slots:
        if figures := figures_of(slot.brush):
            matches = list(best_figures(slot, figures, mood.colour(slot.brush), mood.bias, random))
        else:
            matches = [best_match(slot, clouds, inventory, mood.colour(slot.brush), mood.bias, random)]
        if matches[0].purity < MIN_PURITY and slot.kind == "figure":
            missing.add(slot.brush)
            continue
        cuts = [(match, cut(slot, match)) for match in matches]
        match, piece = max(cuts, key=lambda each: each[0].score + 2.5 * _overlap(each[1].mask, slot.shape))
        mood.bias[match.source] -= REUSE * (3 if slot.kind == "figure" else 1)  # Twin trees catch the eye.
        pieces.append(piece)
    return pieces, sorted(missing)


def _overlap(one: Array, other: Array) -> float:
    """The intersection of two masks over their union."""
    return np.count_nonzero(one & other) / np.count_nonzero(one | other)
