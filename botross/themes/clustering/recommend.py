"""Choosing a method and a k, and saying why."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from botross.themes.clustering.sweep import Clustering

CRITERIA = ("avg.silwidth", "ch", "pearsongamma", "dunn", "dunn2")
"""These weigh tightness against separation. The rest measure one of the two, and so drift as k grows."""


class Recommendation(NamedTuple):
    clustering: Clustering
    why: str


def recommend(candidates: Sequence[Clustering]) -> Recommendation:
    """The candidate with the highest product of `ch` and `avg.silwidth`; the first one in a tie.

    Both average over every picture, so a small change to the collection changes the product little. `dunn` and `dunn2`
    hang on one pair of pictures or of themes, so the other criteria are only reported.
    """
    values = np.array([[each.statistics[name] for name in CRITERIA] for each in candidates])
    if not np.isfinite(values).all(1).any():
        return Recommendation(candidates[0], "There are too few different pictures to compare clusterings.")
    scores = [each.statistics["ch"] * each.statistics["avg.silwidth"] for each in candidates]
    best = int(np.nanargmax(scores))
    why = f"Of {len(candidates)} clusterings, {candidates[best]} has the highest product of ch and "
    why += "avg.silwidth, which weigh tight themes against distinct ones."
    dissent = [
        f"{name} prefers {candidates[int(np.nanargmax(column))]}"
        for name, column in zip(CRITERIA, values.T, strict=True)
        if np.nanmax(column) > column[best]
    ]
    why += f" The criteria disagree: {'; '.join(dissent)}." if dissent else " All five criteria agree."
    if (silhouette := candidates[best].statistics["avg.silwidth"]) < 0.25:
        why += f" A silhouette of {silhouette:.2f} means that the themes shade into one another: try other values of k."
    return Recommendation(candidates[best], why)
