"""Writing a CSV table whose text stays text in a spreadsheet, and knowing that text when it comes back."""

import csv
import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from unicodedata import normalize

from botross.core.files import written_whole


def as_text(cell: str) -> str:
    """`cell`, behind an apostrophe if a spreadsheet would take it for a formula."""
    return f"'{cell}" if re.match(r"\s*[=+\-@]|[\t\r]", cell) else cell


def name_finder(names: Sequence[str]) -> Callable[[str], int | None]:
    """A function from a cell to the position of the name in it. A spreadsheet may drop the apostrophe of `as_text`."""
    plain = [normalize("NFC", name) for name in names]  # macOS spells accents its own way
    positions = {spell(name).strip(): index for spell in (as_text, str) for index, name in enumerate(plain)}
    return lambda cell: positions.get(normalize("NFC", cell))


def write_table(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write UTF-8, whole or not at all. None is an empty cell."""
    with written_whole(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(
            [as_text(cell) if isinstance(cell, str) else cell for cell in row] for row in (header, *rows)
        )
