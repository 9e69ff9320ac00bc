"""Writing a CSV table whose text stays text in a spreadsheet."""

import csv
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from botross.core.files import written_whole


def as_text(cell: str) -> str:
    """`cell`, behind an apostrophe if a spreadsheet would take it for a formula."""
    return f"'{cell}" if re.match(r"\s*[=+\-@]|[\t\r]", cell) else cell


def write_table(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write UTF-8, whole or not at all. None is an empty cell."""
    with written_whole(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(
            [as_text(cell) if isinstance(cell, str) else cell for cell in row] for row in (header, *rows)
        )
