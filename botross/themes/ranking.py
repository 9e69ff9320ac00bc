"""`rank_by_taste`: from people's tables of choices to one ranking of a collection."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from botross.core.errors import BotRossError
from botross.core.files import refuse_overwriting
from botross.data.collection import Collection, CollectionSource, Progress, open_collection
from botross.data.tables import write_table
from botross.themes.search import index_styles
from botross.themes.taste import PooledTaste, pool_tastes, read_ratings, taste_space

Table = str | os.PathLike[str]


@dataclass(frozen=True, eq=False)
class Ranking:
    collection: Collection
    """The pictures that could be read. The arrays of `taste` are in this order."""
    skipped: tuple[str, ...]
    taste: PooledTaste
    """Each of its raters is named by the path of their table."""

    @property
    def favourites(self) -> list[str]:
        """Every picture's name, best first."""
        return [self.collection.pictures[index].name for index in self.order]

    def save(self, path: Table) -> None:
        """A CSV file with the columns `file`, `score` and `disagreement`, best first."""
        refuse_overwriting([Path(path)], [*(Path(rater.name) for rater in self.taste.raters), *self.collection.files])
        columns = (values[self.order].round(4) for values in (self.taste.scores, self.taste.disagreement))
        write_table(Path(path), ("file", "score", "disagreement"), zip(self.favourites, *columns, strict=True))

    @property
    def order(self) -> list[int]:
        """Every position in the collection, best first."""
        return (-self.taste.scores).argsort(stable=True).tolist()


def rank_by_taste(
    ratings: Table | Iterable[Table], collection: CollectionSource, *, progress: Progress | None = None
) -> Ranking:
    """Pool the choices in `ratings`, a CSV file for each person with the columns `winner` and `loser`.

    `collection` is the pictures that they rated: a folder, a list or `hf:OWNER/NAME`.
    """
    tables = [Path(ratings)] if isinstance(ratings, str | os.PathLike) else list(map(Path, ratings))
    if not tables:
        raise BotRossError("ratings: give at least one CSV file")
    collection = open_collection(collection)
    for path in tables:  # first, so that a bad table is refused quickly
        read_ratings(path, collection)
    index = index_styles(collection, progress)
    choices = {str(path): read_ratings(path, index.collection) for path in tables}
    return Ranking(index.collection, index.skipped, pool_tastes(taste_space(index), choices))
