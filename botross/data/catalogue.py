"""What the public tables say about each painting."""

import re
from dataclasses import dataclass
from pathlib import Path

from botross.core.errors import BotRossError
from botross.data.tables import read_table

PAINTINGS_TABLE = "bob_ross_paintings.csv"
TAGS_TABLE = "elements-by-episode.csv"


@dataclass(frozen=True)
class Episode:
    title: str
    season: int
    episode: int
    video: str  # the episode's address
    paints: tuple[str, ...]  # such as "Titanium White"
    tags: frozenset[str]  # such as "SNOWY_MOUNTAIN"


def read_catalogue(folder: Path) -> dict[str, Episode]:
    """Episodes by the painting's file name. With no table of paintings it is empty; with none of tags, they are."""
    if not (folder / PAINTINGS_TABLE).exists():
        return {}
    tags = _read_tags(folder / TAGS_TABLE) if (folder / TAGS_TABLE).exists() else {}
    catalogue = {}
    for row in read_table(folder / PAINTINGS_TABLE, ("painting_index", "painting_title", "season", "episode")):
        name = f"painting{row.whole_number('painting_index')}.png"
        if name in catalogue:
            raise BotRossError(f"{row.place}: {name} is listed twice")
        season, episode = row.whole_number("season"), row.whole_number("episode")
        catalogue[name] = Episode(
            title=row.cells["painting_title"],
            season=season,
            episode=episode,
            video=row.cells.get("youtube_src", ""),
            paints=tuple(re.findall(r"\w[\w ]*", row.cells.get("colors", ""))),
            tags=tags.get((season, episode), frozenset()),
        )
    return catalogue


def _read_tags(path: Path) -> dict[tuple[int, int], frozenset[str]]:
    tags = {}
    for row in read_table(path, ("episode", "title")):
        code = re.fullmatch(r"S(\d+)E(\d+)", row.cells["episode"], re.IGNORECASE)
        if not code:
            raise row.error("episode", "a code like S01E02")
        key = int(code[1]), int(code[2])
        if key in tags:
            raise BotRossError(f"{row.place}: {code[0]} is listed twice")
        tags[key] = frozenset(name.upper() for name in row.cells if name not in ("episode", "title") and row.flag(name))
    return tags
