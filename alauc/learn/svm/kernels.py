"""Kernel values between rows, computed when they are needed."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.utils.extmath import row_norms, safe_sparse_dot

from alauc.learn.svm import lanes
from alauc.learn.svm.jit import hot, jit

Array = NDArray[Any]

KERNELS = ("linear", "poly", "rbf")
CACHED_POOL = 20_000  # beyond this many rows nothing is kept
CACHE_VALUES = 20_000_000  # of each precision
SMALL_TABLE = 1500  # a trial needs most of its rows in the end, and they are cheaper all at once
BLOCK_VALUES = 1_000_000
PANEL = 5 * lanes.SINGLES  # not a power of two, whose rows would compete for the same cache lines


@jit
def _fill_dense(A: Array, panels: Array, affine: Array, norms: Array, raised: bool, out: Array) -> None:
    """out = A Xᵀ + a norms + b, with (a, b) in `affine`, or 2 to that power if `raised`.

    `panels` holds Xᵀ in pieces of PANEL columns, each of which stays in the processor's cache for all of A.
    """
    features, sums = np.arange(A.shape[1]), lanes.aligned(np.empty((len(A) + 1) * PANEL), len(A), PANEL)
    for at in range(0, len(norms), PANEL):
        lanes.combine(A, panels[at // PANEL], features, affine, norms[at : at + PANEL], sums, 0, 0)
        _finish(sums, raised, out, at)


@hot
def _finish(sums: Array, raised: bool, out: Array, at: int) -> None:
    for i in range(len(sums)):
        source, row = sums[i], out[i, at : at + PANEL]
        for j in range(len(row)):
            row[j] = lanes.power(source[j] if source[j] < 0 else 0.0) if raised else source[j]


@jit
def _fill_rbf(X: Array, panels: Array, norms: Array, gamma: float, rows: Array, out: Array) -> None:
    scale, affine = gamma * lanes.LOG2_E, np.empty((len(rows), 2))
    for i, row in enumerate(rows):
        affine[i, 0], affine[i, 1] = -scale, -scale * norms[row]
    _fill_dense(2 * scale * X[rows], panels, affine, norms, True, out)


def _panels(X: Array) -> Array:
    count, n_features = -(-len(X) // PANEL), X.shape[1]
    panels = lanes.empty(count * n_features, PANEL, float).reshape(count, n_features, PANEL)
    for i, panel in enumerate(panels):
        part = X[i * PANEL : (i + 1) * PANEL]
        panel[:, : len(part)] = part.T
    return panels


@jit
def take(source: Array, rows: Array, columns: Array, out: Array) -> Array:
    """out = source[rows][:, columns]. A pool keeps most rows in their first place, so copy and then mend."""
    moved, count = np.empty(len(columns), np.uintp), 0
    for j in range(len(columns)):
        moved[count] = j
        count += columns[j] != j
        if not 0 <= columns[j] < source.shape[1]:
            raise IndexError("A row is outside the table.")
    _copy_and_mend(source, rows, columns, moved[:count], out)
    return out


@hot
def _copy_and_mend(source: Array, rows: Array, columns: Array, moved: Array, out: Array) -> None:
    n = min(out.shape[1], source.shape[1]) if len(moved) < out.shape[1] else 0
    for i in range(len(rows)):
        whole, row = source[rows[i]], out[i]
        for j in range(n):
            row[j] = whole[j]
        for at in moved:
            row[at] = whole[np.uintp(columns[at])]


@jit
def _accumulate(cache: Array, slots: Array, weights: Array, out: Array) -> None:
    for i in range(len(slots)):
        row, weight = cache[slots[i]], weights[i]
        for j in range(len(out)):
            out[j] += weight * row[j]


@jit
def _find(slot: Array, used: int, rows: Array) -> tuple[Array, Array]:
    """Each row's slot, and the rows that had none. Those get the slots from `used` on."""
    slots, missing, count = np.empty(len(rows), np.intp), np.empty(len(rows), np.intp), 0
    for i, row in enumerate(rows):
        if not 0 <= row < len(slot):
            slot[missing[:count]] = -1
            raise IndexError("A row is outside the table.")
        if slot[row] < 0:
            slot[row], missing[count] = used + count, row
            count += 1
        slots[i] = slot[row]
    return slots, missing[:count]


def pad(columns: Array) -> Array:
    """With row 0 repeated to the length that `lanes.combine` needs."""
    return np.concatenate([columns, np.zeros(-len(columns) % lanes.SINGLES, np.intp)])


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
    step = max(BLOCK_VALUES // max(height, 1) // lanes.SINGLES * lanes.SINGLES, 256)
    return [slice(start, start + step) for start in range(0, length, step)]


class RowCache:
    """Room for some rows of a square matrix, padded. It starts again when it is full."""

    def __init__(self, n: int, capacity: int, dtype: Any) -> None:
        self.values = lanes.empty(capacity, lanes.padded(n, lanes.SINGLES), dtype)
        self.slot, self.used = np.full(n, -1), 0

    def slots(self, rows: Array, fill: Callable[[Array, Array], None]) -> Array:
        """Where these rows are in `values`. `fill(rows, out)` computes those that are missing."""
        slots, missing = _find(self.slot, self.used, rows)
        if len(missing):
            if self.used + len(missing) > len(self.values):
                self.clear()
                slots, missing = _find(self.slot, 0, rows)
            try:
                fill(missing, self.values[self.used : self.used + len(missing)])
            except BaseException:  # after Ctrl-C the slots would point at nothing
                self.clear()
                raise
            self.used += len(missing)
        return slots

    def clear(self) -> None:
        self.slot[:], self.used = -1, 0


class KernelRows:
    """The kernel on one table, by row index. Rows of a small table are kept once computed.

    Only labelled rows are asked for in double precision, so that cache stays small.
    """

    def __init__(self, kernel: Kernel, X: Any) -> None:
        self.kernel, self.X = kernel, X
        n, norms = X.shape[0], row_norms(X, squared=True)
        self.diagonal = kernel.of(norms.copy(), norms, norms)
        self._capacity = min(n, CACHE_VALUES // n) if n <= CACHED_POOL else 0
        self._double = RowCache(n, self._capacity, float)
        self._single = RowCache(n, self._capacity, np.float32)
        self.every = pad(np.arange(n if self._capacity else 0))  # the columns of a kept row
        self._norms, kept = norms[self.every], X[self.every]
        self._transposed = kept.T.tocsr() if sparse.issparse(X) else _panels(kept)

    def __call__(self, rows: Array, columns: Array) -> Array:
        if len(rows) > self._capacity:
            return self.kernel(self.X[rows], self.X[columns])
        slots = self._double.slots(rows, self._fill)
        return take(self._double.values, slots, columns, np.empty((len(rows), len(columns))))

    def singles(self, rows: Array, columns: Array) -> tuple[Array, Array]:
        """A matrix whose rows at the slots are k(rows, columns), and those slots. `every` needs no copy."""
        if len(rows) > self._capacity:
            return np.ascontiguousarray(self.kernel(self.X[rows], self.X[columns], np.float32)), np.arange(
                len(rows)
            )
        if (
            len(self.diagonal) / 4
            < self._single.used
            < len(self.diagonal)
            <= min(SMALL_TABLE, self._capacity)
        ):
            self._single.slots(np.arange(len(self.diagonal)), self._fill)
        return select(self._single.values, self._single.slots(rows, self._fill), columns, self.every)

    def accumulate(self, rows: Array, weights: Array, out: Array) -> None:
        """out += weights @ k(rows, every row)."""
        if len(rows) > self._capacity:
            out += self.kernel.combine(weights, self.X[rows], self.X)
        else:
            _accumulate(self._double.values, self._double.slots(rows, self._fill), weights, out)

    def _fill(self, rows: Array, out: Array) -> None:
        if not isinstance(self.X, np.ndarray):
            products = (self.X[rows] @ self._transposed).toarray()
        elif self.kernel.kind == "rbf":
            return _fill_rbf(self.X, self._transposed, self._norms, self.kernel.gamma, rows, out)
        else:
            products = np.empty(out.shape)
            _fill_dense(
                self.X[rows], self._transposed, np.zeros((len(rows), 2)), self._norms, False, products
            )
        out[:] = self.kernel.of(products, self._norms[rows, None], self._norms)


def select(values: Array, slots: Array, columns: Array, every: Array) -> tuple[Array, Array]:
    """What `singles` returns, from rows that hold `every` column."""
    if columns is every:
        return values, slots
    return take(values, slots, columns, lanes.empty(len(slots), len(columns), np.float32)), np.arange(
        len(slots)
    )
