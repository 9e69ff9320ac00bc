"""The clusterings of a collection, and the themes of the one that is chosen."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from botross.core.errors import BotRossError
from botross.data.catalogue import Episode
from botross.data.collection import Collection
from botross.themes.clustering.recommend import Recommendation, recommend
from botross.themes.clustering.sweep import Clustering
from botross.themes.geometry import Floats, centroids, squared_lengths
from botross.themes.options import SAMPLE, Method, ThemeOptions
from botross.themes.tags import TagRecovery, tag_recovery
from botross.themes.titles import Flags, Trait, make_titles

MAX_TITLE = 200


@dataclass(frozen=True)
class Theme:
    number: int
    """The largest theme is number 1."""
    title: str
    members: tuple[int, ...]
    """Positions in the collection, from most to least typical."""
    average: Image.Image
    """The mean of the members, 60 x 40."""


@dataclass(frozen=True, eq=False)
class Findings:
    """Every clustering of a collection, of which one is chosen."""

    collection: Collection
    """The pictures that could be read. Everything with a row for each picture is in this order."""
    skipped: tuple[str, ...]
    """The name of each file that was left out, and why."""
    options: ThemeOptions
    clusterings: tuple[Clustering, ...] = field(repr=False)
    points: Floats = field(repr=False)
    """(n, p) principal-component scores."""
    episodes: tuple[Episode | None, ...] = field(repr=False)
    thumbnails: NDArray[np.uint8] = field(repr=False)
    tiles: dict[int, Image.Image] = field(repr=False)
    """The pictures on the map, by position."""
    traits: dict[Trait, Flags] = field(repr=False)
    titles: Mapping[int, str] = field(default_factory=dict)
    """The titles that the user has given, by theme number."""

    @cached_property
    def recommendation(self) -> Recommendation:
        return recommend(self._worth_comparing(list(self.clusterings)))

    @cached_property
    def clustering(self) -> Clustering:
        """The clustering that the options ask for. Where they leave the method or k open, the best that fits."""
        ks = {each.k for each in self.clusterings}
        k = self.options.k and min(self.options.k, max(ks))
        allowed = [
            each for each in self.clusterings if self.options.method in (None, each.method) and k in (None, each.k)
        ]
        return recommend(self._worth_comparing(allowed)).clustering

    @cached_property
    def themes(self) -> tuple[Theme, ...]:
        return tuple(
            replace(theme, title=self.titles.get(theme.number, theme.title))
            for theme in self.themes_of(self.clustering)
        )

    @property
    def notes(self) -> list[str]:
        """A sentence for each way in which the result differs from what was asked for."""
        notes, k = [], self.clustering.k
        if self.options.k and self.options.k > k:
            notes.append(f"k is {k}, not {self.options.k}: that is how many different pictures there are.")
        if len(self.themes) < k:
            notes.append(f"The mixture left {k - len(self.themes)} of its {k} components without a picture.")
        if len(self.collection) > SAMPLE:
            notes.append(
                f"Only entropy, within.cluster.ss, ch and bic use all {len(self.collection):,} pictures. The other "
                f"statistics are estimated from a sample of {SAMPLE:,}, on which the mixture is also fitted."
            )
        return notes

    @cached_property
    def tag_recovery(self) -> TagRecovery | None:
        """None without enough tags, or when the features are the tags."""
        if self.options.features == "tags":
            return None
        return tag_recovery(self.points, self.clustering, self.episodes)

    def themes_of(self, clustering: Clustering) -> list[Theme]:
        centres, themes = centroids(self.points, clustering.labels), []
        for label, title in enumerate(make_titles(self.traits, clustering.labels)):
            members = np.flatnonzero(clustering.labels == label)
            members = members[squared_lengths(self.points[members] - centres[label]).argsort(stable=True)]
            average = self.thumbnails[members].mean(0, np.float32).round().astype(np.uint8)
            themes.append(Theme(label + 1, title, tuple(members.tolist()), Image.fromarray(average)))
        return themes

    def choose(self, method: Method | None = None, k: int | None = None) -> Self:
        """The same findings with another of its clusterings chosen. Nothing is clustered again."""
        options = replace(self.options, method=method, k=k)
        if k and k not in (ks := sorted({each.k for each in self.clusterings})):
            raise BotRossError(f"k must be one of {', '.join(map(str, ks))}, which were tried, not {k}")
        return replace(self, options=options, titles={})

    def rename(self, titles: Mapping[int, str]) -> Self:
        """The same findings with new titles for the themes with these numbers."""
        for number, title in titles.items():
            if number not in range(1, len(self.themes) + 1):
                raise BotRossError(f"There is no theme {number}: they run from 1 to {len(self.themes)}")
            if not 0 < len(title.strip()) <= MAX_TITLE:
                raise BotRossError(f"The title of theme {number} must have 1 to {MAX_TITLE} characters")
        renamed = replace(self, titles={**self.titles, **{number: title.strip() for number, title in titles.items()}})
        if len({theme.title.casefold() for theme in renamed.themes}) < len(self.themes):
            raise BotRossError("Two themes would have the same title")
        return renamed

    def _worth_comparing(self, candidates: list[Clustering]) -> list[Clustering]:
        """Leave out clusterings with under two pictures a theme, whose statistics are high but meaningless."""
        return [each for each in candidates if each.k <= len(self.collection) / 2] or candidates
