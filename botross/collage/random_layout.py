"""The essay's layout: random pieces, each pasted where it lay, until the canvas is covered."""

import numpy as np

from botross.collage.sources import Piece, Sheet


def arrange_randomly(sheets: list[Sheet], random: np.random.Generator) -> list[Piece]:
    """Pieces in pasting order, after one whole sheet that shows through any gap that no piece can fill.

    No piece is drawn twice, so this always ends. One that would cover nothing new is put aside.
    """
    heap = [Piece(sheet, sheet.regions, number) for sheet in sheets for number in range(1, sheet.regions.max() + 1)]
    bare = np.ones(sheets[0].regions.shape, bool)
    pieces = [Piece(sheets[0], bare.astype(np.uint16), 1)]
    for index in random.permutation(len(heap)):
        mask = heap[index].mask
        if (bare & mask).any():
            bare &= ~mask
            pieces.append(heap[index])
    return pieces
