"""The essay's layout: random pieces, each pasted where it lay, until the canvas is covered."""

import numpy as np

from botross.collage.sources import Piece, Source


def arrange_randomly(sources: list[Source], random: np.random.Generator) -> list[Piece]:
    """Pieces in pasting order, after one whole source that shows in any gaps.

    Each piece is considered once, and left out if it would cover nothing new.
    """
    pool = [Piece(each, each.regions, number) for each in sources for number in range(1, each.regions.max() + 1)]
    bare = np.ones(sources[0].regions.shape, bool)
    pieces = [Piece(sources[0], bare.astype(np.uint16), 1)]
    for index in random.permutation(len(pool)):
        mask = pool[index].mask
        if (bare & mask).any():
            bare &= ~mask
            pieces.append(pool[index])
    return pieces
