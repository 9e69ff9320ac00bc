"""Choosing a method and a k, and saying why."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from botross.themes.clustering.sweep import Clustering
from botross.themes.options import METHODS

CRITERIA = ("avg.silwidth", "ch", "pearsongamma", "dunn", "dunn2")
"""These weigh tightness against separation. The rest measure one of the two, and so drift as k grows."""


@dataclass(frozen=True)
class Recommendation:
    clustering: Clustering
    why: str


def describe_choice(clustering: Clustering) -> str:
    return f"{METHODS[clustering.method]} with k = {clustering.k}"


def recommend(candidates: Sequence[Clustering]) -> Recommendation:
    """The candidate with the best mean rank over CRITERIA. Of equals, the first."""
    values = np.array([[each.statistics[name] for name in CRITERIA] for each in candidates])
    if not np.isfinite(values).all(1).any():
        return Recommendation(candidates[0], "There are too few different pictures to compare clusterings.")
    values = np.nan_to_num(values, nan=-np.inf)
    ranks = 1 + (values[None] > values[:, None]).sum(1)
    best = int(ranks.mean(1).argmin())
    places = ", ".join(f"{name} {rank}" for name, rank in zip(CRITERIA, ranks[best], strict=True))
    why = f"Of {len(candidates)} clusterings, {describe_choice(candidates[best])} has the best mean rank on five "
    why += f"criteria that weigh tight themes against distinct ones (its places: {places})."
    dissent = [
        f"{name} prefers {describe_choice(candidates[column.argmin()])}"
        for name, column in zip(CRITERIA, ranks.T, strict=True)
        if column[best] > 1
    ]
    why += f" The criteria disagree: {'; '.join(dissent)}." if dissent else " All five agree."
    if (silhouette := candidates[best].statistics["avg.silwidth"]) < 0.25:
        why += f" A silhouette of {silhouette:.2f} means that the themes shade into one another: try other values of k."
    return Recommendation(candidates[best], why)
