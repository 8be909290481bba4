"""The Gaussian process as the `Model` that samplers query."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import expit

from alauc.learn.gp.basis import Array, Basis, Points
from alauc.learn.gp.fitting import fit_labels
from alauc.learn.gp.inference import moments
from alauc.learn.gp.posterior import Belief, Posterior, log_odds_from, scores_from

GROWTH = 1.1  # the model is fitted afresh when its labels have grown by this factor
MOST_UPDATES = 500  # or by this many, since each update slows every later question
_KEPT_VALUES = 6_000_000
_VALUES_AT_ONCE = 200_000


class PointsOf:
    """The `Points` of a table's rows, by position. Those of a large table are made as they are asked for."""

    def __init__(self, X: Any) -> None:
        self.X = sparse.csr_array(X) if sparse.issparse(X) else np.asarray(X)
        self.basis = Basis(self.X)
        small = X.shape[0] * (len(self.basis.kinds) + len(self.basis.bag)) <= _KEPT_VALUES
        self._kept = self.basis(self.X) if small else None

    def __getitem__(self, rows: Any) -> Points:
        rows = np.asarray(rows, dtype=np.intp)
        return self.basis(self.X[rows]) if self._kept is None else self._kept[rows]


class IncrementalGP:
    """Adding a label costs nothing until the model is next asked, and then one rank-one update."""

    def __init__(self, points: PointsOf, rows: Array, labels: Array) -> None:
        self.points = points
        self._rows, self._labels = rows.tolist(), labels.tolist()
        self._first = len(rows)  # the size of the first fit, from which the sizes of later ones follow
        self._fits: dict[int, Posterior] = {}  # by the number of labels fitted

    def __len__(self) -> int:
        return len(self._rows)

    @property
    def posterior(self) -> Posterior:
        n, fitted = len(self._rows), self._first
        while (due := min(int(fitted * GROWTH), fitted + MOST_UPDATES) + 1) <= n:
            fitted = due
        if fitted not in self._fits:
            fit = fit_labels(self.points.basis, *self._between(0, fitted))
            self._fits[fitted] = Posterior(fit)
        if (known := fitted + len(self._fits[fitted].updates)) < n:
            self._fits[fitted] = self._fits[fitted].told(*self._between(known, n))
        return self._fits[fitted]

    def add(self, row: int, label: int) -> None:
        self._rows.append(int(row))
        self._labels.append(int(label))

    def remove(self, row: int) -> None:
        if row not in self._rows:
            raise ValueError(f"Row {row} is not labelled, so it cannot be removed.")
        at = self._rows.index(row)
        del self._rows[at], self._labels[at]
        self._first -= at < self._first
        self._fits = {n: Posterior(p.fit, p.updates[: at - n]) for n, p in self._fits.items() if n <= at}

    def believe(self, rows: Array) -> Belief:
        return self.posterior.believe(self.points[rows])

    def left_out(self) -> tuple[Array, Array, Array]:
        """The labelled rows, their labels, and for each a score that does not rest on its own label."""
        later = [update.score for update in self.posterior.updates]
        return np.array(self._rows), np.array(self._labels), np.append(self.posterior.fit.left_out, later)

    def scores(self, rows: Array) -> Array:
        parts = np.array_split(rows, 1 + len(rows) // 2_000)
        return np.concatenate([self.believe(part).scores for part in parts])

    def posteriors(self, rows: Array) -> Array:
        return expit(log_odds_from(self.scores(rows)))

    def look_ahead(self, candidates: Array, pool: Array, log_odds: bool = False) -> Iterator[Array]:
        """The rank-one update for each label, with the kernel's settings held."""
        x, others = self.believe(candidates), self.believe(pool)
        covariance = self.posterior.covariance(x, others)[:, None]
        pull, shrink = moments(np.array([[-1.0], [1.0]]), x.mean[:, None, None], x.variance[:, None, None])
        step = max(1, _VALUES_AT_ONCE // max(1, len(pool)))
        for start in range(0, len(candidates), step):
            some = slice(start, start + step)
            variance = np.maximum(others.variance - shrink[some] * covariance[some] ** 2, 0)
            scores = scores_from(others.mean + pull[some] * covariance[some], variance)
            yield log_odds_from(scores) if log_odds else scores

    def snapshot(self) -> Posterior:
        return self.posterior

    def scores_of(self, snapshots: list[Posterior], Z: Any) -> Array:
        Z = sparse.csr_array(Z) if sparse.issparse(Z) else np.asarray(Z)
        scores = []
        for run in _runs(snapshots):
            scores.append(run[-1].score_history(Z)[[len(posterior.updates) for posterior in run]])
        return np.concatenate(scores)

    def posteriors_of(self, snapshots: list[Posterior], Z: Any) -> Array:
        return expit(log_odds_from(self.scores_of(snapshots, Z)))

    def _between(self, start: int, stop: int) -> tuple[Points, Array]:
        return self.points[self._rows[start:stop]], np.array(self._labels[start:stop], dtype=np.intp)


def _runs(snapshots: list[Posterior]) -> list[list[Posterior]]:
    """Split wherever a snapshot is not the one before plus updates. A run is scored in one pass."""
    runs: list[list[Posterior]] = []
    for posterior in snapshots:
        if runs and posterior.follows(runs[-1][-1]):
            runs[-1].append(posterior)
        else:
            runs.append([posterior])
    return runs
