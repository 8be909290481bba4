"""Any scikit-learn classifier or pipeline as a `Model`, by fitting it again for every change."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.base import clone

Array = NDArray[Any]


class Fitted(NamedTuple):
    estimator: Any  # None while the labels hold one class, which most classifiers refuse
    logistic: Array | None  # None if the estimator has probabilities of its own
    constant: float = 0.0

    def scores(self, Z: Any) -> Array:
        if self.estimator is None:
            return np.full(Z.shape[0], self.constant)
        if hasattr(self.estimator, "decision_function"):
            return np.asarray(self.estimator.decision_function(Z), dtype=float)
        if hasattr(self.estimator, "predict_proba"):
            return self._own_log_odds(Z)
        return self.estimator.predict(Z) - 0.5

    def log_odds(self, Z: Any) -> Array:
        if self.logistic is None:
            return self._own_log_odds(Z)
        return self.logistic[0] * self.scores(Z) + self.logistic[1]

    def _own_log_odds(self, Z: Any) -> Array:
        # From both columns, since 1 − p rounds to zero long before the other column does.
        p = np.asarray(self.estimator.predict_proba(Z), dtype=float)
        log_p = np.log(np.maximum(p, np.finfo(float).tiny))
        return log_p[:, 1] - log_p[:, 0]


class RefitModel:
    def __init__(self, learner: Any, X: Any, rows: Array, labels: Array) -> None:
        self.learner, self.X = clone(learner), X
        unseeded = [k for k, v in learner.get_params().items() if k.endswith("random_state") and v is None]
        self.learner.set_params(**dict.fromkeys(unseeded, 0))  # or no run could be repeated
        self._labels = dict(zip(rows.tolist(), labels.tolist(), strict=True))
        self._kept: Fitted | None = None

    def add(self, row: int, label: int) -> None:
        self._labels[row] = label
        self._kept = None

    def remove(self, row: int) -> None:
        if self._labels.pop(row, None) is None:
            raise ValueError(f"Row {row} is not labelled, so it cannot be removed.")
        self._kept = None

    def scores(self, rows: Array) -> Array:
        return self._fitted.scores(self.X[rows]) if len(rows) else np.zeros(0)

    def posteriors(self, rows: Array) -> Array:
        return expit(self._fitted.log_odds(self.X[rows])) if len(rows) else np.zeros(0)

    def look_ahead(self, candidates: Array, pool: Array, log_odds: bool = False) -> Iterator[Array]:
        U, read = self.X[pool], Fitted.log_odds if log_odds else Fitted.scores
        for x in candidates:
            yield np.array([[read(self._fit({**self._labels, x: y}), U) for y in (0, 1)]])

    def snapshot(self) -> Fitted:
        return self._fitted

    def scores_of(self, snapshots: list[Fitted], Z: Any) -> Array:
        return np.array([fitted.scores(Z) for fitted in snapshots])

    def posteriors_of(self, snapshots: list[Fitted], Z: Any) -> Array:
        return expit([fitted.log_odds(Z) for fitted in snapshots])

    @property
    def _fitted(self) -> Fitted:
        """Fitted only when asked, so that the guesses of a batch cost nothing unless a sampler looks."""
        if self._kept is None:
            self._kept = self._fit(self._labels)
        return self._kept

    def _fit(self, labels: dict[int, int]) -> Fitted:
        X, y = self.X[list(labels)], np.array(list(labels.values()))
        if y.min() == y.max():
            fitted = Fitted(None, None, 2.0 * y[0] - 1)
        else:
            fitted = Fitted(clone(self.learner).fit(X, y), None)
        if hasattr(fitted.estimator, "predict_proba"):
            return fitted
        return fitted._replace(logistic=_platt(fitted.scores(X), y))


def _platt(scores: Array, y: Array) -> Array:
    """The slope, never negative, and intercept of Platt's map. The SVM's own fit would load numba."""
    positives, spread = y.sum(), scores.std() or 1.0
    target = np.where(y, (positives + 1) / (positives + 2), 1 / (len(y) - positives + 2))
    A = np.column_stack([(scores - scores.mean()) / spread, np.ones(len(y))])

    def loss(line: Array) -> tuple[float, Array]:
        z = A @ line
        return np.logaddexp(0, z).sum() - target @ z, (expit(z) - target) @ A

    slope, level = minimize(loss, np.zeros(2), jac=True, bounds=[(0, None), (None, None)], tol=1e-12).x
    return np.array([slope / spread, level - slope * scores.mean() / spread])
