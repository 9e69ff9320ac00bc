"""`find_themes`, and the analysis that it returns."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from numbers import Integral
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from botross.core.errors import BotRossError
from botross.core.images import ImageSource, load_image
from botross.data.catalogue import Episode
from botross.data.collection import Collection, CollectionSource, Progress, open_collection
from botross.themes.clustering.recommend import Recommendation, recommend
from botross.themes.clustering.sweep import Clustering, sweep
from botross.themes.features import READ_SIDE, read_pictures
from botross.themes.geometry import Floats, centroids, principal_components, sample_indices, squared_lengths
from botross.themes.options import CLOSEST, METHODS, SAMPLE, SWEEP, Features, Method, ThemeOptions
from botross.themes.search import StyleIndex, index_styles
from botross.themes.tags import TagRecovery, tag_recovery, tag_table
from botross.themes.titles import Flags, Trait, find_traits, make_titles

MAP_PICTURES = 1_000
MAX_TITLE = 200


@dataclass(frozen=True)
class Theme:
    number: int
    """From 1, for the largest."""
    title: str
    members: tuple[int, ...]
    """Positions in the analysis's collection, from most to least typical."""
    average: Image.Image
    """The mean of the members, 60 x 40."""


@dataclass(frozen=True, eq=False)
class Analysis:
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
    """The user's own, by theme number."""

    @cached_property
    def recommendation(self) -> Recommendation:
        return recommend(self._worth_comparing(list(self.clusterings)))

    @cached_property
    def clustering(self) -> Clustering:
        """The one that the options ask for; the best of them where they leave a choice."""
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
        """Where the result is not quite what was asked for."""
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
        return tag_recovery(self.points, self.clustering.labels, self.episodes)

    def themes_of(self, clustering: Clustering) -> list[Theme]:
        centres, themes = centroids(self.points, clustering.labels), []
        for label, title in enumerate(make_titles(self.traits, clustering.labels)):
            members = np.flatnonzero(clustering.labels == label)
            members = members[squared_lengths(self.points[members] - centres[label]).argsort(stable=True)]
            average = self.thumbnails[members].mean(0, np.float32).round().astype(np.uint8)
            themes.append(Theme(label + 1, title, tuple(members.tolist()), Image.fromarray(average)))
        return themes

    def choose(self, method: Method | None = None, k: int | None = None) -> Self:
        """The same analysis with another of its clusterings chosen. Nothing is clustered again."""
        options = replace(self.options, method=method, k=k)
        if k and k not in (ks := sorted({each.k for each in self.clusterings})):
            raise BotRossError(f"k must be one of {', '.join(map(str, ks))}, which were tried, not {k}")
        return replace(self, options=options, titles={})

    def rename(self, titles: Mapping[int, str]) -> Self:
        """The same analysis with new titles for the themes with these numbers."""
        for number, title in titles.items():
            if number not in range(1, len(self.themes) + 1):
                raise BotRossError(f"There is no theme {number}: they run from 1 to {len(self.themes)}")
            if not 0 < len(title.strip()) <= MAX_TITLE:
                raise BotRossError(f"The title of theme {number} must have 1 to {MAX_TITLE} characters")
        renamed = replace(self, titles={**self.titles, **{number: title.strip() for number, title in titles.items()}})
        if len({theme.title.casefold() for theme in renamed.themes}) < len(self.themes):
            raise BotRossError("Two themes would have the same title")
        return renamed

    def search(
        self, picture: ImageSource, count: int = CLOSEST, index: StyleIndex | None = None
    ) -> tuple[Theme, list[int]]:
        """The theme of `picture` and the positions of the pictures closest to it in style.

        Its theme is the one that the closest five vote for, each by its closeness. `index` saves describing the
        collection again.
        """
        if not isinstance(count, Integral) or count < 1:
            raise BotRossError(f"count must be a whole number from 1 up, not {count!r}")
        query = load_image(picture, max_side=READ_SIDE)  # a bad one is refused before the slow part
        index = index or index_styles(self.collection)
        if index.skipped:  # its positions would no longer be ours
            raise BotRossError(f"{self.collection.label}: has changed since it was analysed. {index.skipped[0]}")
        closest, apart = index.closest(query)
        votes = np.bincount(self.clustering.labels[closest[:5]], 1 / (apart[:5] + 1e-9))
        return self.themes[votes.argmax()], closest[:count].tolist()

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write assignments.csv, statistics.csv, averages/*.png and report.html."""
        from botross.themes.page.report import save_analysis

        save_analysis(self, Path(folder))

    def _worth_comparing(self, candidates: list[Clustering]) -> list[Clustering]:
        """With most pictures alone in a theme, the criteria look splendid and mean nothing."""
        return [each for each in candidates if each.k <= len(self.collection) / 2] or candidates


def find_themes(
    collection: CollectionSource,
    *,
    method: Method | None = ThemeOptions.method,
    k: int | None = ThemeOptions.k,
    features: Features = ThemeOptions.features,
    components: int | None = ThemeOptions.components,
    seed: int = ThemeOptions.seed,
    progress: Progress | None = None,
) -> Analysis:
    """Cluster a folder, a list of pictures or `hf:OWNER/NAME` by three methods at every k from 4 to 25.

    `method` and `k` choose among the clusterings; left out, they are recommended. See ThemeOptions for the rest.
    """
    options = ThemeOptions(method, k, features, components, seed)
    collection = open_collection(collection)
    known, skipped = collection.read_episodes(), []
    if features == "tags":
        has_tags = [each.name in known and bool(known[each.name].tags) for each in collection.pictures]
        if not any(has_tags):
            raise BotRossError(f"{collection.label}: has no tags; choose the features pixels, style or content")
        skipped = [
            f"{each.name}: has no tags" for each, has in zip(collection.pictures, has_tags, strict=True) if not has
        ]
        collection = collection.subset(index for index, has in enumerate(has_tags) if has)

    mapped = set(sample_indices(len(collection), MAP_PICTURES, seed).tolist())
    readings, unreadable = read_pictures(collection, features, progress, mapped)
    episodes = tuple(known.get(each.picture.name) for each in readings)
    tags = tag_table(episodes)
    vectors = np.stack(list(tags.values()), 1) if features == "tags" else np.stack([each.vector for each in readings])
    points = principal_components(vectors, components)

    ks = sweep_range(len(vectors), len({vector.tobytes() for vector in vectors}), k)
    clusterings = []
    for clustering in sweep(points, ks, seed):
        clusterings.append(clustering)
        if progress:
            progress("Clustering", len(clusterings), len(ks) * len(METHODS))

    thumbnails = np.stack([each.thumbnail for each in readings])
    return Analysis(
        collection=replace(collection, pictures=tuple(each.picture for each in readings)),
        skipped=(*skipped, *unreadable),
        options=options,
        clusterings=tuple(clusterings),
        points=points,
        episodes=episodes,
        thumbnails=thumbnails,
        tiles={index: each.tile for index, each in enumerate(readings) if each.tile},
        traits=find_traits(thumbnails, tags),
    )


def sweep_range(count: int, distinct: int, k: int | None = None) -> list[int]:
    """SWEEP, or from 2 up if `count` pictures cannot fill it; and `k`, as far as the `distinct` ones allow."""
    most = min(distinct, max(count - 1, 2))
    ks = SWEEP if most >= SWEEP[-1] else range(min(2, most), most + 1)
    return sorted({*ks, min(k, distinct)} if k else ks)
