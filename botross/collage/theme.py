"""Limiting the sources to one of the themes that `botross cluster` found."""

from dataclasses import replace
from pathlib import Path

from botross.core.errors import BotRossError
from botross.data.collection import Collection
from botross.data.tables import name_finder, read_table


def limit_to_theme(collection: Collection, assignments: Path, theme: str) -> Collection:
    """The pictures that `assignments` puts in `theme`, which is a cluster's number or its title."""
    rows = read_table(assignments, ("file", "cluster", "title"))
    titles = {row.whole_number("cluster"): row.cells["title"].removeprefix("'") for row in rows}
    asked = theme.strip().casefold()
    numbers = [number for number, title in titles.items() if asked in (str(number), title.casefold())]
    if not numbers:
        known = "; ".join(f"{number} {title}" for number, title in sorted(titles.items()))
        raise BotRossError(f"{assignments}: has no theme {theme!r}, only: {known}")
    find = name_finder([picture.name for picture in collection.pictures])
    found = {row.cells["file"]: find(row.cells["file"]) for row in rows if row.whole_number("cluster") in numbers}
    missing = [name for name, index in found.items() if index is None]
    members = sorted({index for index in found.values() if index is not None})
    if not members:
        raise BotRossError(f"{assignments}: no file of the theme, such as {missing[0]}, is in {collection.label}")
    reasons = (f"{name}: is named in {assignments}, but is not in {collection.label}" for name in missing)
    return replace(collection.subset(members, f"Theme: {titles[numbers[0]]}"), skipped=(*collection.skipped, *reasons))
