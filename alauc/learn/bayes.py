"""Naive Bayes for numeric and categorical columns, with a look-ahead in closed form.

A class's log-likelihood is linear in the features (x², x, indicators), and its weights follow from the
sums of those features over the class. One more row changes the sums, so all the look-ahead models
score the pool in one matrix product.
"""

from collections.abc import Iterator
from functools import cached_property
from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import expit, softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

Array = NDArray[Any]

BLOCK = 300_000  # scores, or weights, of a look-ahead held at once
SINGLE = 1e5  # the largest sum of terms that single precision, which is twice as fast, may take


class NaiveBayes(ClassifierMixin, BaseEstimator):
    """scikit-learn's GaussianNB on the numeric columns, times its CategoricalNB on the others.

    It reads an encoded table. Neighbouring 0/1 columns with a single 1 in every row are one category,
    any other 0/1 column is a category of two levels, and the rest are numeric.

    Parameters
    ----------
    alpha : the count added to every level of a category
    var_smoothing : the share of the largest variance that is added to every variance. scikit-learn's
        default, 1e-9, lets a column that is constant over a few labelled rows overrule all others.
    """

    def __init__(self, alpha: float = 1.0, var_smoothing: float = 0.03) -> None:
        self.alpha = alpha
        self.var_smoothing = var_smoothing

    def start(self, X: Any, rows: Array, labels: Array, shared: dict[Any, Any]) -> "IncrementalBayes":
        key = (type(self), self.alpha, self.var_smoothing)
        if key not in shared:
            form = LinearForm(X, self.alpha, self.var_smoothing)
            shared[key] = form, form.features(X)
        form, features = shared[key]
        return IncrementalBayes(form, features, rows, labels)

    def fit(self, X: Any, y: Any) -> Self:
        X, y = validate_data(self, X, y, accept_sparse="csr", dtype=float)
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        self.form_ = LinearForm(X, self.alpha, self.var_smoothing)
        self.weights_ = self.form_.weights(np.eye(len(self.classes_))[codes].T @ self.form_.features(X))
        return self

    def predict_proba(self, X: Any) -> Array:
        return softmax(self._log_joint(X), axis=1)

    def predict(self, X: Any) -> Array:
        best = self._log_joint(X).argmax(1)
        return self.classes_[best]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _log_joint(self, X: Any) -> Array:
        check_is_fitted(self)
        X = validate_data(self, X, accept_sparse="csr", dtype=float, reset=False)
        return self.form_.features(X) @ self.weights_.T


class LinearForm:
    """Which columns of a table are of which kind. Constant ones favour no class, and are left out."""

    def __init__(self, X: Any, alpha: float, var_smoothing: float) -> None:
        for name, value in {"alpha": alpha, "var_smoothing": var_smoothing}.items():
            if not (isinstance(value, Real) and 0 < value < np.inf):
                raise ValueError(f"{name} must be a positive number, not {value!r}.")
        self.alpha, self.var_smoothing = alpha, var_smoothing
        if sparse.issparse(X):
            X = sparse.csr_array(X)
            varies = _dense(X.max(axis=0)).ravel() > _dense(X.min(axis=0)).ravel()
            numeric = np.bincount(X.indices[(X.data != 0) & (X.data != 1)], minlength=X.shape[1]) > 0
        else:
            varies, numeric = np.ptp(X, axis=0) > 0, ((X != 0) & (X != 1)).any(0)
        self.numeric, indicators = np.flatnonzero(varies & numeric), np.flatnonzero(varies & ~numeric)
        # Centring keeps x² from swamping a small variance, but would fill a sparse table.
        self.centre = None if sparse.issparse(X) else X[:, self.numeric].mean(0)
        widths = np.ones(len(indicators), int) if sparse.issparse(X) else _category_widths(X[:, indicators])
        self.binary, self.one_hot = indicators[widths == 1], indicators[widths > 1]
        self.levels = widths[widths > 1]

    def features(self, X: Any) -> Any:
        """x² and x of the numeric columns, the binary ones, the one-hot ones, and 1."""
        x = X[:, self.numeric] if self.centre is None else _dense(X[:, self.numeric]) - self.centre
        rest = [X[:, self.binary], X[:, self.one_hot], np.ones((X.shape[0], 1))]
        if self.centre is None:
            x = sparse.csr_array(x)
            return sparse.hstack([x * x, x, *map(sparse.csr_array, rest)], "csr", float)
        return np.hstack([x * x, x, *map(_dense, rest)])

    def weights(self, sums: Array) -> Array:
        """Each class's log joint probability as weights on the features. `sums`: (..., classes, features)."""
        d, b = len(self.numeric), len(self.binary)
        squares, totals = sums[..., :d], sums[..., d : 2 * d]
        ones, counts, n = sums[..., 2 * d : 2 * d + b], sums[..., 2 * d + b : -1], sums[..., -1:]
        n = np.maximum(n, 1e-300)
        everyone = n.sum(-2, keepdims=True)
        spread = squares.sum(-2, keepdims=True) / everyone - (totals.sum(-2, keepdims=True) / everyone) ** 2
        floor = self.var_smoothing * spread.max(-1, keepdims=True, initial=1e-12)
        mean = totals / n
        variance = np.maximum(squares / n - mean**2, 0) + floor
        on, off = np.log(ones + self.alpha), np.log(n - ones + self.alpha)
        level = np.log((counts + self.alpha) / (n + self.alpha * self.levels))
        bias = np.log(n / everyone) - b * np.log(n + 2 * self.alpha) + off.sum(-1, keepdims=True)
        bias -= (np.log(variance) + mean**2 / variance).sum(-1, keepdims=True) / 2
        return np.concatenate([-0.5 / variance, mean / variance, on - off, level, bias], -1)


def _category_widths(indicators: Array) -> Array:
    """For each 0/1 column, the number of columns in its category."""
    columns = np.ascontiguousarray(indicators.T, dtype=bool)
    widths, start = np.ones(len(columns), int), 0
    while start < len(columns):
        covered, stop = columns[start].copy(), start + 1
        while stop < len(columns) and not (covered & columns[stop]).any():
            covered |= columns[stop]
            stop += 1
        if covered.all():
            widths[start:stop] = stop - start
        start += widths[start]
    return widths


def _dense(X: Any) -> Array:
    return X.toarray() if sparse.issparse(X) else X


class IncrementalBayes:
    """The `Model` of alauc_core for `NaiveBayes`. Its scores are log-odds."""

    def __init__(self, form: LinearForm, features: Any, rows: Array, labels: Array) -> None:
        self.form, self.features = form, features
        self._h: Array | None = None
        self._labels = dict(zip(rows.tolist(), labels.tolist(), strict=True))
        self._accept(np.eye(2)[labels].T @ features[rows])

    def add(self, row: int, label: int) -> None:
        self._labels[row] = label
        self._accept(self._sums + np.eye(2)[:, [label]] * _dense(self.features[[row]]))

    def remove(self, row: int) -> None:
        if self._labels.pop(row, None) is None:
            raise ValueError(f"Row {row} is not labelled, so it cannot be removed.")
        self._accept(np.eye(2)[list(self._labels.values())].T @ self.features[list(self._labels)])

    def scores(self, rows: Array) -> Array:
        if self._h is None:
            self._h = _rounded(self.features @ self._log_odds(self._sums))
        return self._h[rows]

    def posteriors(self, rows: Array) -> Array:
        return expit(self.scores(rows))

    def look_ahead(self, candidates: Array, pool: Array, log_odds: bool = False) -> Iterator[Array]:
        U, h, present = self._single[pool].T, self.scores(pool), self._log_odds(self._sums)
        step = max(8, BLOCK // (2 * max(U.shape)))
        for start in range(0, len(candidates), step):
            x = _dense(self.features[candidates[start : start + step]])
            sums = self._sums + np.eye(2)[:, :, None] * x[:, None, None]  # candidate, its label, class
            change = self._log_odds(sums).reshape(2 * len(x), -1) - present
            if (np.abs(change) @ self._reach).max() < SINGLE:
                scores = change.astype(np.float32) @ U
                scores += h.astype(np.float32)
            else:
                scores = (change + present) @ self.features[pool].T
            yield np.ascontiguousarray(scores, np.float32).reshape(len(x), 2, len(pool))

    @cached_property
    def _single(self) -> Any:
        return self.features.astype(np.float32)

    @cached_property
    def _reach(self) -> Array:
        return _dense(abs(self.features).max(axis=0)).ravel()

    def snapshot(self) -> Array:
        return self._sums

    def scores_of(self, snapshots: list[Array], Z: Any) -> Array:
        return _rounded(self._log_odds(np.array(snapshots)) @ self.form.features(Z).T)

    def posteriors_of(self, snapshots: list[Array], Z: Any) -> Array:
        return expit(self.scores_of(snapshots, Z))

    def _accept(self, sums: Array) -> None:
        self._sums = sums
        self._h = None

    def _log_odds(self, sums: Array) -> Array:
        weights, n = self.form.weights(sums), sums[..., -1]
        odds = weights[..., 1, :] - weights[..., 0, :]
        if (lone := n.min(-1) == 0).any():  # one class so far: every row gets Laplace's estimate
            odds[lone] = 0
            odds[..., -1] += lone * np.log((n[..., 1] + 1) / (n[..., 0] + 1))
        return odds


def _rounded(scores: Array) -> Array:
    """Equal rows must tie, though a matrix product sums them in different orders."""
    return scores.round(9)
