"""What the labels imply about f."""

from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import solve_triangular

from alauc.learn.gp.basis import Array, Points, joined
from alauc.learn.gp.inference import moments
from alauc.learn.gp.kernel import Kernel

_VALUES_AT_ONCE = 2_000_000


class Fit(NamedTuple):
    """The mean of f is k(x, points) @ weights, and its variance k(x, x) − |root @ k(points, x)|²."""

    kernel: Kernel
    points: Points
    weights: Array
    root: Array
    left_out: Array  # the score of each labelled row, given the other labels


class Update(NamedTuple):
    """One later label. See `moments` for `pull` and `shrink`."""

    point: Points
    explained: Array
    pull: float
    shrink: float
    score: float  # of its row, just before


class Belief(NamedTuple):
    """The posterior at some rows. Its covariance is the prior's less explained @ explained.T."""

    points: Points
    explained: Array
    mean: Array
    variance: Array

    @property
    def scores(self) -> Array:
        return scores_from(self.mean, self.variance)


class Posterior:
    """A fit, and the labels told since, each a rank-one update. It never changes: `told` returns another."""

    def __init__(self, fit: Fit, updates: tuple[Update, ...] = ()) -> None:
        self.fit, self.updates = fit, updates

    def believe(self, points: Points) -> Belief:
        kernel, labelled, weights, root, _ = self.fit
        K = kernel(points, labelled)
        explained, mean = K @ root.T, K @ weights
        if self.updates:
            later, known, triangle, steps = self._stacked()
            new = solve_triangular(triangle, (kernel(points, later) - explained @ known.T).T, lower=True).T
            explained, mean = np.hstack([explained, new]), mean + new @ steps
        variance = np.maximum(kernel.diagonal(points) - np.vecdot(explained, explained), 0)
        return Belief(points, explained, mean, variance)

    def covariance(self, a: Belief, b: Belief) -> Array:
        return self.fit.kernel(a.points, b.points) - a.explained @ b.explained.T

    def told(self, points: Points, labels: Array) -> "Posterior":
        """After more labels, in order. Each is a step that matches the new mean and variance."""
        belief, n = self.believe(points), len(labels)
        covariance, mean, updates = self.covariance(belief, belief), belief.mean.copy(), []
        new = np.zeros((n, n))
        for i, label in enumerate(labels):
            column = covariance[i] - new[:, :i] @ new[i, :i]
            pull, shrink = moments(2.0 * label - 1, mean[i], max(column[i], 0))
            shrink = max(shrink, 1e-12)
            explained, score = np.append(belief.explained[i], new[i, :i]), mean[i] / np.sqrt(1 + column[i])
            updates.append(Update(points[i : i + 1], explained, pull, shrink, score))
            new[:, i] = column * np.sqrt(shrink)
            mean += pull * column
        return Posterior(self.fit, (*self.updates, *updates))

    def score_history(self, Z: Any) -> Array:
        """The scores of encoded rows under the fit, then after each update: shape (1 + updates, rows)."""
        step = max(100, _VALUES_AT_ONCE // max(1, len(self.fit.points), self.fit.points.dense.shape[1]))
        steps = np.array([update.pull / np.sqrt(update.shrink) for update in self.updates])
        parts = [np.zeros((1 + len(steps), 0))]
        for start in range(0, Z.shape[0], step):
            belief = self.believe(self.fit.kernel.basis(Z[start : start + step]))
            new = belief.explained[:, len(self.fit.root) :]
            mean = np.vstack([belief.mean - _totals_from(new * steps), belief.mean])
            parts.append(
                scores_from(mean, np.vstack([belief.variance + _totals_from(new**2), belief.variance]))
            )
        return np.hstack(parts)

    def _stacked(self) -> tuple[Points, Array, Array, Array]:
        rank, n = len(self.fit.root), len(self.updates)
        rows = np.zeros((n, rank + n))
        for row, update in zip(rows, self.updates, strict=True):
            row[: len(update.explained) + 1] = np.append(update.explained, update.shrink**-0.5)
        steps = np.array([update.pull for update in self.updates]) * rows[:, rank:].diagonal()
        return joined([update.point for update in self.updates]), rows[:, :rank], rows[:, rank:], steps


def scores_from(mean: Array, variance: Array) -> Array:
    """z, with P(+ | x) = Φ(z). Rounded, so that equal rows tie whatever the order of the sums."""
    return np.round(mean / np.sqrt(1 + variance), 9)


def log_odds_from(z: Array) -> Array:
    """Those of Φ(z), by Page's (1977) cubic, which is within 0.0002 in probability and far faster."""
    return z * (1.5976 + 0.070566 * z * z)


def _totals_from(values: Array) -> Array:
    """Row t is the sum of columns t onwards."""
    return values.T[::-1].cumsum(0)[::-1]
