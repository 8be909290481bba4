"""Weka's min-max scaling on the labelled rows, and the kernel on a table so scaled."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.utils.sparsefuncs import mean_variance_axis

from alauc.learn.svm.kernels import Kernel, KernelRows

Array = NDArray[Any]

SCALINGS = ("once", "labelled")


@dataclass(frozen=True, eq=False)
class Range:
    """The least and the greatest value of each column, among some rows."""

    low: Array
    high: Array

    @classmethod
    def of(cls, X: Any) -> Self:
        if X.shape[0] == 0:
            return cls(np.zeros(X.shape[1]), np.zeros(X.shape[1]))
        if sparse.issparse(X):
            return cls(X.min(axis=0).toarray().ravel(), X.max(axis=0).toarray().ravel())
        return cls(X.min(axis=0), X.max(axis=0))

    @property
    def factors(self) -> Array:
        """Zero for a constant column, which Weka sets to 0 in every row."""
        span = self.high - self.low
        return np.divide(1, span, out=np.zeros(len(span)), where=span > 0)

    def differences(self, other: "Range") -> Array:
        """The columns whose range is not the same in the other."""
        return np.flatnonzero((self.low != other.low) | (self.high != other.high))

    def excludes(self, X: Any) -> Array:
        """Whether each row has a value outside the range."""
        if sparse.issparse(X):
            return np.array([self.excludes(X[[i]].toarray())[0] for i in range(X.shape[0])], bool)
        return ((self.low > X) | (self.high < X)).any(axis=1)

    def scale(self, X: Any, kernel: Kernel) -> Any:
        factors, low = self.factors, self.low
        if kernel.kind != "poly":
            # A shift changes no score. Leave it out where 0 is in the range, and sparse rows stay sparse.
            low = np.where((low <= 0) & (self.high >= 0), 0.0, low)
        if not sparse.issparse(X):
            return (X - low) * factors
        shift = sparse.csr_array(np.ones((X.shape[0], 1))) @ sparse.csr_array(low[None])
        return (sparse.csr_array(X) - shift).multiply(factors[None]).tocsr()

    def scaled_variance(self, X: Any) -> float:
        """The variance of all of X's values after min-max scaling."""
        means, variances = mean_variance_axis(X, 0) if sparse.issparse(X) else (X.mean(0), X.var(0))
        return float(np.mean(variances * self.factors**2) + np.var((means - self.low) * self.factors))


class ScaledRows(KernelRows):
    """`KernelRows` on any table and kernel, begun afresh for each range."""

    def __init__(self, kernel: Kernel, unscaled: Any, span: Range) -> None:
        super().__init__(kernel, span.scale(unscaled, kernel))
        self.unscaled, self.span = unscaled, span

    def rescaled(self, span: Range, keep: Array) -> "ScaledRows":
        return ScaledRows(self.kernel, self.unscaled, span)

    def widened(self, rows: Array, at: int, candidates: Array, pool: Array) -> "Widened":
        return Widened(self, rows, at, candidates, pool)


class Widened:
    """The kernels that result when one candidate, outside the labelled range, widens it.

    `rows` are labelled, and a candidate takes the place of `rows[at]`.
    """

    def __init__(self, table: ScaledRows, rows: Array, at: int, candidates: Array, pool: Array) -> None:
        self.kernel, self.X, self.pool = table.kernel, table.unscaled, table.unscaled[pool]
        self.rows = [np.concatenate([rows[:at], [row], rows[at + 1 :]]) for row in candidates]
        # What to multiply each candidate's present kernel values by, for a guess at its solution.
        self.damping = np.zeros(len(candidates))
        self.stretches = np.ones(len(candidates), bool)  # False where that guess is exact

    def gram(self, c: int) -> Array:
        X = self.X[self.rows[c]]
        Z = Range.of(X).scale(X, self.kernel)
        return self.kernel(Z, Z)

    def rescore(self, c: int, weights: Array, biases: Array, out: Array) -> None:
        """Make `out` weights @ k(rows, pool) + biases. It holds the same under the present kernel."""
        X = self.X[self.rows[c]]
        span = Range.of(X)
        scaled = span.scale(X, self.kernel), span.scale(self.pool, self.kernel)
        out[:] = self.kernel.combine(weights, *scaled) + biases[:, None]
