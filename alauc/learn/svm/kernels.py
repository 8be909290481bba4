"""Kernel values between rows, computed when they are needed."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.utils.extmath import row_norms, safe_sparse_dot

from alauc.learn.svm.jit import jit

Array = NDArray[Any]

KERNELS = ("linear", "poly", "rbf")
CACHED_POOL = 20_000  # beyond this many rows nothing is kept
CACHE_VALUES = 20_000_000  # 12 bytes each: a double, and a single for the look-ahead
BLOCK_VALUES = 1_000_000


@jit
def _products(A: Array, B: Array) -> Array:
    """A @ B with every sum in the same order, which BLAS does not promise.

    Equal rows then score equally, and results do not depend on what the cache held.
    """
    out = np.zeros((len(A), B.shape[1]))
    for first in range(0, len(A), 4):  # a few rows of `out` at a time stay in the fastest cache
        for k in range(len(B)):
            for i in range(first, min(first + 4, len(A))):
                weight, source, row = A[i, k], B[k], out[i]
                for j in range(len(row) if weight else 0):
                    row[j] += weight * source[j]
    return out


@jit
def _take(cache: Array, slots: Array, columns: Array) -> Array:
    out = np.empty((len(slots), len(columns)), cache.dtype)
    # A pool keeps most rows in their first place, so copy and then mend the rest.
    n = min(len(columns), cache.shape[1])
    moved = np.flatnonzero(columns != np.arange(len(columns)))
    for i in range(len(slots)):
        source, row = cache[slots[i]], out[i]
        for j in range(n if len(moved) < len(columns) else 0):
            row[j] = source[j]
        for at in moved:
            row[at] = source[columns[at]]
    return out


@jit
def _accumulate(cache: Array, slots: Array, weights: Array, out: Array) -> None:
    for i in range(len(slots)):
        row, weight = cache[slots[i]], weights[i]
        for j in range(len(out)):
            out[j] += weight * row[j]


@dataclass(frozen=True)
class Kernel:
    kind: str
    gamma: float
    degree: int
    coef0: float

    def __call__(self, A: Any, B: Any, dtype: Any = float) -> Array:
        """k(a, b) for all pairs."""
        products = safe_sparse_dot(A, B.T, dense_output=True)
        return self.of(products, row_norms(A, squared=True)[:, None], row_norms(B, squared=True), dtype)

    def of(self, products: Array, norms_a: Array, norms_b: Array, dtype: Any = float) -> Array:
        """The kernel from inner products, which it overwrites, and squared norms."""
        if self.kind == "rbf":
            products *= 2 * self.gamma
            products -= self.gamma * norms_a
            products -= self.gamma * norms_b
            products = products.astype(dtype, copy=False)
            return np.exp(np.minimum(products, 0, out=products), out=products)
        if self.kind == "poly":
            products = (self.gamma * products + self.coef0) ** self.degree
        return products.astype(dtype, copy=False)

    def combine(self, weights: Array, A: Any, B: Any) -> Array:
        """weights @ k(A, B), without holding all of k(A, B)."""
        out = np.empty((*weights.shape[:-1], B.shape[0]))
        for block in blocks(B.shape[0], A.shape[0]):
            out[..., block] = weights @ self(A, B[block])
        return out


def blocks(length: int, height: int) -> list[slice]:
    """Slices of range(length) that keep a block of this height small."""
    step = max(BLOCK_VALUES // max(height, 1), 256)
    return [slice(start, start + step) for start in range(0, length, step)]


class KernelRows:
    """The kernel on one table, by row index. Rows of a small table are kept once computed."""

    def __init__(self, kernel: Kernel, X: Any) -> None:
        self.kernel, self.X = kernel, X
        n = X.shape[0]
        self._norms = row_norms(X, squared=True)
        self.diagonal = kernel.of(self._norms.copy(), self._norms, self._norms)
        capacity = min(n, CACHE_VALUES // n) if n <= CACHED_POOL else 0
        self._double, self._single = np.empty((capacity, n)), np.empty((capacity, n), np.float32)
        self._transposed = X[: n if capacity else 0].T.copy()
        self._slot = np.full(n, -1)
        self._used = 0

    def __call__(self, rows: Array, columns: Array, single: bool = False) -> Array:
        if not self.keeps(len(rows)):
            return self.kernel(self.X[rows], self.X[columns], np.float32 if single else float)
        return _take(self._single if single else self._double, self._slots(rows), columns)

    def keeps(self, n_rows: int) -> bool:
        return n_rows <= len(self._double)

    def accumulate(self, rows: Array, weights: Array, out: Array) -> None:
        """out += weights @ k(rows, every row)."""
        if self.keeps(len(rows)):
            _accumulate(self._double, self._slots(rows), weights, out)
        else:
            out += self.kernel.combine(weights, self.X[rows], self.X)

    def _slots(self, rows: Array) -> Array:
        slots = self._slot[rows]
        if len(slots) == 0 or slots[slots.argmin()] >= 0:
            return slots
        missing = np.unique(rows[slots < 0])
        if self._used + len(missing) > len(self._double):
            self._slot[:], self._used, missing = -1, 0, np.unique(rows)
        new = slice(self._used, self._used + len(missing))
        A = self.X[missing]
        products = (A @ self._transposed).toarray() if sparse.issparse(A) else _products(A, self._transposed)
        self._single[new] = self._double[new] = self.kernel.of(
            products, self._norms[missing, None], self._norms
        )
        self._slot[missing], self._used = np.arange(new.start, new.stop), new.stop
        return self._slot[rows]
