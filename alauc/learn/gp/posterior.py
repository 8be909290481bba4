"""What the labels imply about f."""

from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import solve_triangular

from alauc.learn.gp.basis import Array, Points, joined
from alauc.learn.gp.inference import moments, times_root
from alauc.learn.gp.kernel import Kernel

_VALUES_AT_ONCE = 2_000_000


class Fit(NamedTuple):
    """The mean of f is k(x, points) @ weights, and its variance k(x, x) − |root @ k(points, x)|²."""

    kernel: Kernel
    points: Points
    weights: Array
    root: Array  # lower triangular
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
        explained = times_root(K, root)
        variance = np.maximum(kernel.diagonal(points) - np.vecdot(explained, explained), 0)
        return self.caught_up(Belief(points, explained, K @ weights, variance))

    def caught_up(self, belief: Belief) -> Belief:
        """From the belief under this fit and only the first of the updates, or none."""
        points, explained, mean, variance = belief
        width = explained.shape[1]
        told = width - len(self.fit.root)
        if told == len(self.updates):
            return belief
        later, rows, steps = self._stacked()
        unexplained = self.fit.kernel(points, later[told:]) - explained @ rows[told:, :width].T
        new = solve_triangular(rows[told:, width:], unexplained.T, lower=True, check_finite=False).T
        variance = np.maximum(variance - np.vecdot(new, new), 0)
        return Belief(points, np.hstack([explained, new]), mean + new @ steps[told:], variance)

    def follows(self, other: "Posterior") -> bool:
        """Whether this is the other, plus any later updates."""
        known = len(other.updates)
        return self.fit is other.fit and [*map(id, self.updates[:known])] == [*map(id, other.updates)]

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

    def _stacked(self) -> tuple[Points, Array, Array]:
        rank, n = len(self.fit.root), len(self.updates)
        rows = np.zeros((n, rank + n))
        for row, update in zip(rows, self.updates, strict=True):
            row[: len(update.explained) + 1] = np.append(update.explained, update.shrink**-0.5)
        steps = np.array([update.pull for update in self.updates]) * rows[:, rank:].diagonal()
        return joined([update.point for update in self.updates]), rows, steps


class Watched:
    """Rows that are scored again and again. Only the labels told since the last time cost anything."""

    def __init__(self, points: Points) -> None:
        self.points = points
        self._last: tuple[Posterior, Belief] | None = None

    def scores(self, posterior: Posterior) -> Array:
        if self._last and posterior.follows(self._last[0]):
            self._last = posterior, posterior.caught_up(self._last[1])
        else:
            self._last = posterior, posterior.believe(self.points)
        return self._last[1].scores


def scores_from(mean: Array, variance: Array) -> Array:
    """z, with P(+ | x) = Φ(z). Rounded, so that equal rows tie whatever the order of the sums."""
    return np.round(mean / np.sqrt(1 + variance), 9)


def log_odds_from(z: Array) -> Array:
    """Those of Φ(z), by Page's (1977) cubic, which is within 0.0002 in probability and far faster."""
    return z * (1.5976 + 0.070566 * z * z)


def _totals_from(values: Array) -> Array:
    """Row t is the sum of columns t onwards."""
    return values.T[::-1].cumsum(0)[::-1]
