"""The Gaussian mixture with equal volumes and diagonal covariances, which mclust calls EVI."""

from dataclasses import dataclass

import numpy as np

from botross.themes.geometry import Floats

FLOOR = 1e-8
"""The least scatter of a cluster along an axis, as a share of all points' variance there. At 0 its volume collapses."""


@dataclass(frozen=True)
class Mixture:
    weights: Floats
    """(k,), summing to 1."""
    means: Floats
    """(k, p)."""
    variances: Floats
    """(k, p). Every row has the same product."""

    def expect(self, points: Floats, squares: Floats | None = None) -> tuple[Floats, float]:
        """The (n, k) responsibilities and the log likelihood. Pass `points**2` to save working it out again."""
        squares = points**2 if squares is None else squares
        precisions = 1 / self.variances
        constants = (self.means**2 * precisions + np.log(2 * np.pi * self.variances)).sum(1)
        logs = np.log(self.weights) + points @ (self.means * precisions).T - (squares @ precisions.T + constants) / 2
        totals = np.logaddexp.reduce(logs, axis=1)
        return np.exp(logs - totals[:, None]), float(totals.sum())

    def bic(self, log_likelihood: float, count: int) -> float:
        """With mclust's sign: higher is better."""
        k, p = self.means.shape
        parameters = (k - 1) + k * p + 1 + k * (p - 1)
        return float(2 * log_likelihood - parameters * np.log(count))


def fit_mixture(points: Floats, responsibilities: Floats, tolerance: float = 1e-5, rounds: int = 1000) -> Mixture:
    """EM from (n, k) responsibilities, until the log likelihood changes by less than `tolerance` of itself."""
    squares = points**2
    variances = points.var(0)
    floor = FLOOR * np.maximum(variances, FLOOR * (variances.max() or 1))
    before = -np.inf
    for _ in range(rounds):
        sizes = np.maximum(responsibilities.sum(0), 1e-12)[:, None]
        means = responsibilities.T @ points / sizes
        scatter = np.maximum(responsibilities.T @ squares - sizes * means**2, floor)
        volumes = np.exp(np.log(scatter).mean(1, keepdims=True))
        mixture = Mixture(sizes[:, 0] / len(points), means, scatter / volumes * volumes.sum() / len(points))
        responsibilities, log_likelihood = mixture.expect(points, squares)
        if abs(log_likelihood - before) <= tolerance * (1 + abs(log_likelihood)):
            break
        before = log_likelihood
    return mixture
