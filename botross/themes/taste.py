"""Learning a taste from choices between two pictures, and comparing several people's."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import scipy

from botross.core.errors import BotRossError
from botross.data.collection import Collection
from botross.data.tables import name_finder, read_table, write_table
from botross.themes.geometry import Floats, Indices, distances, principal_components, squared_lengths
from botross.themes.search import StyleIndex

COLUMNS = ("winner", "loser")
DIMENSIONS = 32
PRIOR = 0.25
"""How strongly the weights are pulled to zero, so that a handful of choices gives a mild taste."""
FOLDS = 10

Choice = tuple[int, int]
"""The positions in a collection of the picture preferred and of the other."""


@dataclass(frozen=True)
class Rater:
    name: str
    choices: int
    own_accuracy: float
    """Held-out accuracy on their choices, of a model of theirs alone. NaN with a single pair."""
    pooled_accuracy: float
    """Held-out accuracy on their choices, of the model of everyone's."""
    standings: Floats
    """(n,): each picture's place in their own ranking, from 0 for the last to 1 for the first."""


@dataclass(frozen=True)
class PooledTaste:
    scores: Floats
    """(n,): the difference of two scores is the log odds that the first picture is preferred."""
    accuracy: float
    raters: tuple[Rater, ...]

    @property
    def agreements(self) -> dict[tuple[str, str], float]:
        """The rank correlation of every two raters, lowest first."""
        with np.errstate(invalid="ignore"):
            pairs = {
                (one.name, other.name): float(np.corrcoef(one.standings, other.standings)[0, 1])
                for one, other in itertools.combinations(self.raters, 2)
            }
        return dict(sorted(pairs.items(), key=lambda item: item[1]))

    @property
    def disagreement(self) -> Floats:
        """(n,): the standard deviation of each picture's standing among the raters, from 0 to 0.5."""
        return np.std([rater.standings for rater in self.raters], axis=0)


def taste_space(index: StyleIndex) -> Floats:
    """(n, at most DIMENSIONS): the styles' leading components, with a mean squared length of 1."""
    points = principal_components(index.vectors, DIMENSIONS)
    return points / (np.sqrt(squared_lengths(points).mean()) or 1)


def learn_scores(points: Floats, choices: Sequence[Choice] | Indices) -> Floats:
    """(n,) scores from a Bradley-Terry model that is linear in `points`."""
    from sklearn.linear_model import LogisticRegression  # slow to import

    winners, losers = np.reshape(choices, (-1, 2)).astype(int).T
    gaps = points[winners] - points[losers]
    if not len(gaps):
        return np.zeros(len(points))
    # Each choice goes in both ways round, which gives the regression its two classes and doubles its loss.
    model = LogisticRegression(alpha=2 * PRIOR, fit_intercept=False)
    return points @ model.fit(np.r_[gaps, -gaps], np.repeat([1, 0], len(gaps))).coef_[0]


def next_pair(points: Floats, choices: Sequence[Choice], random: np.random.Generator) -> Choice:
    """Of a few random pairs, the one whose answer would teach most: unlike in style, yet hard to call."""
    if len(points) < 2:
        raise BotRossError("Choosing a favourite takes at least two pictures.")
    few = random.permutation(len(points))[:12]
    scores = learn_scores(points, choices)[few]
    odds = scipy.special.expit(scores[:, None] - scores)
    unseen = ~np.isin(few, choices)
    worth = (distances(points[few], points[few]) + 1e-9) * odds * (1 - odds) * (0.1 + np.outer(unseen, unseen))
    np.fill_diagonal(worth, -1)
    first, second = np.unravel_index(worth.argmax(), worth.shape)
    return int(few[first]), int(few[second])


def held_out_hits(points: Floats, choices: Indices) -> Floats:
    """For each of (m, 2) choices, 1 if a model that never saw that pair, from anyone, gets it right; 0.5 for a tie."""
    _, pairs = np.unique(np.sort(choices), axis=0, return_inverse=True)
    hits = np.full(len(choices), np.nan)
    if pairs.max() > 0:
        folds = np.random.default_rng(0).permutation(pairs.max() + 1)[pairs] % FOLDS
        for fold in set(folds):
            scores = learn_scores(points, choices[folds != fold])[choices[folds == fold]]
            hits[folds == fold] = (1 + np.sign(scores[:, 0] - scores[:, 1])) / 2
    return hits


def pool_tastes(points: Floats, ratings: Mapping[str, Sequence[Choice]]) -> PooledTaste:
    """One model of everyone's choices, and one of each rater's to compare them by."""
    from scipy.stats import rankdata  # slow to import

    everyone = np.concatenate(list(ratings.values()))
    hits = held_out_hits(points, everyone)
    shares = np.split(hits, np.cumsum([len(choices) for choices in ratings.values()]))
    raters = tuple(
        Rater(
            name,
            len(choices),
            own_accuracy=float(held_out_hits(points, np.array(choices)).mean()),
            pooled_accuracy=float(share.mean()),
            standings=(rankdata(learn_scores(points, choices)) - 1) / (len(points) - 1),
        )
        for (name, choices), share in zip(ratings.items(), shares, strict=False)
    )
    return PooledTaste(learn_scores(points, everyone), float(hits.mean()), raters)


def save_ratings(path: Path, collection: Collection, choices: Sequence[Choice]) -> None:
    write_table(path, COLUMNS, ([collection.pictures[index].name for index in choice] for choice in choices))


def read_ratings(path: Path, collection: Collection) -> list[Choice]:
    """The choices in a table whose columns `winner` and `loser` name pictures of `collection`."""
    find, choices = name_finder([picture.name for picture in collection.pictures]), []
    for row in read_table(path, COLUMNS):
        winner, loser = (find(row.cells[column]) for column in COLUMNS)
        if winner is None or loser is None:
            column = "winner" if winner is None else "loser"
            raise row.error(column, f"the name of a readable picture in {collection.label}")
        if winner == loser:
            raise row.error("loser", "another picture than the winner")
        choices.append((winner, loser))
    return choices
