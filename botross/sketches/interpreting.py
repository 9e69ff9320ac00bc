"""The one reader for a picture that is to be painted: a sketch, a doodle or a drawing from anywhere."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from PIL import Image

from botross.core.brushes import Brush, Labels
from botross.core.images import ImageSource, decode_image, name_of, shrink, size_at, to_rgb
from botross.sketches.blanks import fill_blanks, paints_landscapes
from botross.sketches.doodles import WORKING_SIDE, complete_doodle
from botross.sketches.drawings.guessing import guess_labels
from botross.sketches.drawings.page import inside_bars, on_white_paper
from botross.sketches.drawings.photos import is_drawing
from botross.sketches.drawings.pigments import separate
from botross.sketches.reading import MAX_SIDE, NotASketchError, UnknownIdsError, read_marks, read_sketch

_NARROWEST = 32
"""A drawing's short side is stretched to this many pixels, so that the filters fit on it."""


class Interpretation(NamedTuple):
    labels: Labels
    guessed: bool
    """Whether the picture was not in brush colours, so that its things were told by colour, place and shape."""


def interpret_sketch(source: ImageSource, brushes: Sequence[Brush], *, name: str | None = None) -> Interpretation:
    """The label map that a picture stands for. A photograph or a painting raises `NotASketchError`.

    Filled sketches in brush colours and maps of brush ids are read as they are, lines in brush colours are completed
    into things, and any other drawing is guessed at. Painters of something other than landscapes get only the first.
    """
    name = name or name_of(source)
    if not paints_landscapes(brushes):
        return Interpretation(read_sketch(source, brushes, name=name), guessed=False)

    def as_sketch(image: Image.Image) -> Interpretation:
        marks, is_id_map = read_marks(image, brushes, name, strict=True)
        return Interpretation((fill_blanks if is_id_map else complete_doodle)(marks, brushes), guessed=False)

    image, unknown_ids = decode_image(source, min_side=MAX_SIDE, name=name), None
    try:
        return as_sketch(image)
    except NotASketchError:
        pass
    except UnknownIdsError as error:
        unknown_ids = error

    picture = shrink(to_rgb(image), 2 * MAX_SIDE, Image.Resampling.BOX)
    inner = picture.crop(inside_bars(np.asarray(picture)))
    if inner.size != picture.size:
        with suppress(NotASketchError, UnknownIdsError):
            return as_sketch(inner)

    width, height = (max(side, _NARROWEST) for side in size_at(inner.size, WORKING_SIDE))
    page = on_white_paper(np.asarray(inner.resize((width, height), Image.Resampling.BOX)))
    if not is_drawing(page):
        raise NotASketchError(name)
    pigments = separate(page)
    # Grey lines on paper are a pencil drawing, but flat grey areas are a label map with mistakes in it.
    if unknown_ids and not (pigments and (pigments[0].is_thin or np.median(page) > 235)):
        raise unknown_ids
    return Interpretation(guess_labels(pigments, page.shape[:2], brushes), guessed=True)
