"""`find_themes`, and the analysis that it returns."""

import os
from dataclasses import replace
from numbers import Integral
from pathlib import Path

import numpy as np

from botross.core.errors import BotRossError
from botross.core.images import ImageSource, load_image
from botross.data.collection import CollectionSource, NoPicturesError, Progress, open_collection
from botross.themes.clustering.sweep import sweep
from botross.themes.features import READ_SIDE, read_pictures
from botross.themes.findings import Findings, Theme
from botross.themes.geometry import principal_components, sample_indices
from botross.themes.options import CLOSEST, METHODS, SWEEP, Features, Method, ThemeOptions
from botross.themes.page.report import save_report
from botross.themes.search import StyleIndex, index_styles
from botross.themes.tags import tag_table
from botross.themes.titles import find_traits

MAP_PICTURES = 1_000


class Analysis(Findings):
    """What `find_themes` returns: findings that can be searched and saved."""

    def search(
        self, picture: ImageSource, count: int = CLOSEST, index: StyleIndex | None = None
    ) -> tuple[Theme, list[int]]:
        """The theme of `picture` and the positions of the pictures closest to it in style.

        Its theme is the one that the closest five vote for, each by its closeness. `index` saves describing the
        collection again.
        """
        if not isinstance(count, Integral) or count < 1:
            raise BotRossError(f"count must be a whole number from 1 up, not {count!r}")
        query = load_image(picture, max_side=READ_SIDE)  # first, so that a bad picture is refused quickly
        index = index or index_styles(self.collection)
        if index.skipped:  # the index's positions would not match the analysis's
            raise BotRossError(f"{self.collection.label}: has changed since it was analysed. {index.skipped[0]}")
        closest, apart = index.closest(query)
        votes = np.bincount(self.clustering.labels[closest[:5]], 1 / (apart[:5] + 1e-9))
        return self.themes[votes.argmax()], closest[:count].tolist()

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write assignments.csv, statistics.csv, averages/*.png and report.html."""
        save_report(self, Path(folder))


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
    known = collection.read_episodes()
    if features == "tags":
        tagged = {name for name, episode in known.items() if episode.tags}
        pictures = tuple(each for each in collection.pictures if each.name in tagged)
        if not pictures:
            raise NoPicturesError(f"{collection.label}: has no tags; compare by pixels, style or content")
        untagged = (f"{each.name}: has no tags" for each in collection.pictures if each.name not in tagged)
        collection = replace(collection, pictures=pictures, skipped=(*collection.skipped, *untagged))

    mapped = set(sample_indices(len(collection), MAP_PICTURES, seed).tolist())
    readings, skipped = read_pictures(collection, features, progress, mapped)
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
        collection=replace(collection, pictures=tuple(each.picture for each in readings), skipped=()),
        skipped=tuple(skipped),
        options=options,
        clusterings=tuple(clusterings),
        points=points,
        episodes=episodes,
        thumbnails=thumbnails,
        tiles={index: each.tile for index, each in enumerate(readings) if each.tile},
        traits=find_traits(thumbnails, tags),
    )


def sweep_range(count: int, distinct: int, k: int | None = None) -> list[int]:
    """The values of k to try: SWEEP, or from 2 up in a small collection, and `k`. None is above `distinct`."""
    most = min(distinct, max(count - 1, 2))
    ks = SWEEP if most >= SWEEP[-1] else range(min(2, most), most + 1)
    return sorted({*ks, min(k, distinct)} if k else ks)
