"""The one reader for a picture that is to be painted: a sketch, a doodle or a drawing from anywhere."""

from collections.abc import Sequence
from typing import NamedTuple

from botross.core.brushes import Brush, Labels
from botross.core.images import ImageSource, name_of
from botross.painting.sketches.blanks import fill_blanks, paints_landscapes
from botross.painting.sketches.doodles import complete_doodle
from botross.painting.sketches.reading import open_sketch, read_marks


class Interpretation(NamedTuple):
    labels: Labels
    guessed: bool
    """Whether the picture was not in brush colours, so that its things were told by colour, place and shape."""


def interpret_sketch(source: ImageSource, brushes: Sequence[Brush], *, name: str | None = None) -> Interpretation:
    """The label map that a picture stands for. A photograph raises `NotASketchError`."""
    name = name or name_of(source)
    marks = read_marks(open_sketch(source, name), brushes, name)
    return Interpretation((complete_doodle if paints_landscapes(brushes) else fill_blanks)(marks, brushes), False)
