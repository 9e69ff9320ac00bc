"""Reading CSV tables as spreadsheets save them, and writing tables that spreadsheets open correctly."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from unicodedata import normalize

from botross.core.errors import BotRossError
from botross.core.files import written_whole

_FLAGS = {"1": True, "true": True, "yes": True, "0": False, "false": False, "no": False, "": False}


@dataclass(frozen=True)
class Row:
    """One line of a table. Column names are lower case with underscores; values are stripped."""

    place: str  # the file and line, for messages
    cells: dict[str, str]

    def error(self, column: str, expected: str) -> BotRossError:
        return BotRossError(f"{self.place}: {column} is {self.cells[column]!r}, but must be {expected}")

    def whole_number(self, column: str) -> int:
        digits = self.cells[column].removesuffix(".0")
        if not digits.isdecimal():
            raise self.error(column, "a whole number")
        return int(digits)

    def flag(self, column: str) -> bool:
        value = self.cells[column].lower().removesuffix(".0")
        if value not in _FLAGS:
            raise self.error(column, "0 or 1")
        return _FLAGS[value]


def read_table(path: Path, required: Sequence[str]) -> list[Row]:
    """The rows under the first line that names all `required` columns, split by comma, semicolon or tab."""
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            lines = list(file)
        for delimiter in ",;\t":
            records = _records(path, lines, delimiter)
            for place, cells in records:
                header = ["_".join(cell.lower().split()) for cell in cells]
                if set(required) <= set(header):
                    return _rows(place, header, records)
    except UnicodeDecodeError:
        raise BotRossError(f'{path}: is not UTF-8 text; save it as "CSV UTF-8"') from None
    except (OSError, csv.Error) as error:
        raise BotRossError(f"{path}: {getattr(error, 'strerror', None) or error}") from error
    raise BotRossError(f"{path}: no line names the columns {', '.join(required)}")


def write_table(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write UTF-8 with a byte order mark, without which Excel garbles accents. None is an empty cell."""
    with written_whole(path) as scratch, scratch.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows(
            [_escaped(cell) if isinstance(cell, str) else cell for cell in row] for row in (header, *rows)
        )


def name_finder(names: Sequence[str]) -> Callable[[str], int | None]:
    """A function from a cell to its position in `names`. It accepts a name with or without our leading apostrophe."""
    plain = [normalize("NFC", name) for name in names]  # macOS stores an accent apart from its letter
    positions = {spell(name).strip(): index for spell in (_escaped, str) for index, name in enumerate(plain)}
    return lambda cell: positions.get(normalize("NFC", cell))


def _escaped(cell: str) -> str:
    """`cell`, behind an apostrophe if a spreadsheet would take it for a formula."""
    return f"'{cell}" if re.match(r"\s*[=+\-@]|[\t\r]", cell) else cell


def _records(path: Path, lines: list[str], delimiter: str) -> Iterator[tuple[str, list[str]]]:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    for record in reader:
        cells = [cell.strip() for cell in record]
        if any(cells):
            yield f"{path}, line {reader.line_num}", cells


def _rows(header_place: str, header: list[str], records: Iterator[tuple[str, list[str]]]) -> list[Row]:
    names = [name for name in header if name]
    if repeated := {name for name in names if names.count(name) > 1}:
        raise BotRossError(f"{header_place}: more than one column is named {', '.join(sorted(repeated))}")
    width = header.index(names[-1]) + 1
    rows = []
    for place, cells in records:
        if len(cells) < width or any(cells[len(header) :]):
            raise BotRossError(f"{place}: has {len(cells)} cells, but the header has {width}")
        rows.append(Row(place, {name: cell for name, cell in zip(header, cells, strict=False) if name}))
    if not rows:
        raise BotRossError(f"{header_place}: no rows follow this header")
    return rows
