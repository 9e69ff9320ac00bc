"""Episode tags as a table, and how well other features recover them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from botross.data.catalogue import Episode
from botross.themes.clustering.sweep import Clustering, kmeans_of
from botross.themes.geometry import Floats, Indices, neighbours, principal_components, sample_indices
from botross.themes.options import SAMPLE

VOTERS = 10
"""The nearest pictures that vote on a picture's tags. A tag is scored if this many have it and this many lack it."""


@dataclass(frozen=True)
class TagRecovery:
    by_tag: dict[str, float]
    """The ROC AUC of predicting each tag from a picture's neighbours: 0.5 is chance and 1 is perfect."""
    agreement: float
    """The adjusted Rand index between the themes and k-means on the tags at the same k: 0 is chance, 1 the same."""

    @property
    def auc(self) -> float:
        return float(np.mean(list(self.by_tag.values())))


def tag_table(episodes: Sequence[Episode | None]) -> dict[str, NDArray[np.bool_]]:
    """For each tag, most frequent first, which pictures have it."""
    sets = [episode.tags if episode else frozenset() for episode in episodes]
    table = {tag: np.array([tag in each for each in sets]) for tag in sorted(frozenset().union(*sets))}
    return dict(sorted(table.items(), key=lambda item: -item[1].sum()))


def tag_recovery(points: Floats, clustering: Clustering, episodes: Sequence[Episode | None]) -> TagRecovery | None:
    """How much of the tags is in `points` and in their clusters. None if too few pictures are tagged."""
    tagged, table = _tagged_sample(episodes)
    common = {tag: has for tag, has in table.items() if VOTERS <= has.sum() <= len(has) - VOTERS}
    if not common:
        return None
    from sklearn.metrics import roc_auc_score  # slow to import

    nearest = neighbours(points[tagged], VOTERS)
    by_tag = {tag: float(roc_auc_score(has, has[nearest].sum(1))) for tag, has in common.items()}
    return TagRecovery(by_tag, tag_agreements([clustering], episodes)[0])


def tag_agreements(clusterings: Sequence[Clustering], episodes: Sequence[Episode | None]) -> list[float]:
    """`TagRecovery.agreement` for each clustering. Some of the pictures must have tags."""
    from sklearn.metrics import adjusted_rand_score  # slow to import

    tagged, table = _tagged_sample(episodes)
    vectors = np.stack(list(table.values()), 1)
    distinct, by_tags = len(np.unique(vectors, axis=0)), cache(kmeans_of(principal_components(vectors), seed=0))
    labels = [clustering.labels[tagged] for clustering in clusterings]
    return [adjusted_rand_score(by_tags(min(len(set(each)), distinct)), each) for each in labels]


def _tagged_sample(episodes: Sequence[Episode | None]) -> tuple[Indices, dict[str, NDArray[np.bool_]]]:
    """The positions of up to SAMPLE pictures that have tags, and their `tag_table`."""
    tagged = np.flatnonzero([bool(episode and episode.tags) for episode in episodes])
    tagged = tagged[sample_indices(len(tagged), SAMPLE, 0)]
    return tagged, tag_table([episodes[index] for index in tagged.tolist()])
