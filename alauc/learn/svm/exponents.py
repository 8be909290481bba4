"""The RBF kernel on a small dense table whose scaling changes a few columns at a time.

The kernel is 2 ** −‖z − z'‖², where z is a row after min-max scaling, times √(γ / ln 2). The exponent
is a sum over columns, so a new range needs only the changed columns' terms taken out and put in again.

A row can lie so far outside the labelled range that taking its term out would leave only rounding noise.
So z is clipped to FAR beyond the range, where the kernel with any labelled row is zero anyway.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from alauc.learn.svm import lanes
from alauc.learn.svm.jit import hot, inline, jit
from alauc.learn.svm.kernels import PANEL, Kernel, RowCache, pad, select, take
from alauc.learn.svm.scaling import Range

Array = NDArray[Any]

MAX_ROWS = 10_000  # the exponents of a row are kept once computed, 8 bytes each
FAR = 7.5  # 2 ** −FAR² is 1e-17


@inline
def _scaled(x: float, low: float, factor: float, unit: float) -> float:
    z = (x - low) * factor
    z = z if z > -FAR else -FAR
    return z if z < unit + FAR else unit + FAR


@inline
def _factor(low: float, high: float, unit: float) -> float:
    return unit / (high - low) if high > low else 0.0


@hot
def _raise(flat: Array) -> None:
    for j in range(len(flat)):
        flat[j] = lanes.power(flat[j])


@hot
def _raise_single(flat: Array) -> None:
    for j in range(len(flat)):
        flat[j] = lanes.single_power(flat[j])


@hot
def _raise_rows(exponents: Array, slots: Array, out: Array) -> None:
    for i in range(len(slots)):
        source, row = exponents[slots[i]], out[i]
        for j in range(len(source)):
            row[j] = lanes.single_power(np.float32(source[j]))


@hot
def _accumulate(exponents: Array, slots: Array, weights: Array, out: Array) -> None:
    for i in range(len(slots)):
        row, weight = exponents[slots[i]], weights[i]
        for j in range(len(out)):
            out[j] += weight * lanes.power(row[j])


@jit
def _fill(Z: Array, norms: Array, rows: Array, out: Array) -> None:
    weights, affine = np.empty((len(rows), len(Z))), np.empty((len(rows), 2))
    for i, row in enumerate(rows):
        affine[i, 0], affine[i, 1] = -1.0, -norms[row]
        for j in range(len(Z)):
            weights[i, j] = 2 * Z[j, row]
    for at in range(0, len(norms), PANEL):
        lanes.combine(weights, Z[:, at:], np.arange(len(Z)), affine, norms[at : at + PANEL], out, at, 0)


@inline
def _replace_term(exponents: Array, old: Array, new: Array, own_old: float, own_new: float) -> None:
    for j in range(len(exponents)):
        before, after = old[j] - own_old, new[j] - own_new
        exponents[j] += before * before - after * after


@jit
def _rescale(
    X: Array, Z: Array, norms: Array, changed: Array, low: Array, high: Array, unit: float,
    exponents: Array, rows: Array, slots: Array,
) -> None:  # fmt: skip
    """Bring Z, its norms and the rows' exponents to a new range. Their slots become 0, 1, 2, ..."""
    old = Z[changed]
    for j, column in enumerate(changed):
        factor, x, z = _factor(low[column], high[column], unit), X[column], Z[column]
        least, before = low[column], old[j]
        for u in range(len(z)):
            z[u] = _scaled(x[u], least, factor, unit)
            norms[u] += z[u] * z[u] - before[u] * before[u]
    for i, row in enumerate(rows):
        source, own = exponents[slots[i]], exponents[i]
        for u in range(len(own) if slots[i] != i else 0):
            own[u] = source[u]
        for j, column in enumerate(changed):
            _replace_term(own, old[j], Z[column], old[j, row], Z[column, row])


@jit
def _widen(
    X: Array, Z: Array, x: Array, low: Array, high: Array, unit: float, rows: Array
) -> tuple[Array, Array]:
    """The rows' z before and after x widens the range, in the columns where it does."""
    changed = np.flatnonzero((x < low) | (x > high))
    old, new = np.empty((len(changed), len(rows))), np.empty((len(changed), len(rows)))
    for j, column in enumerate(changed):
        least = min(low[column], x[column])
        factor = _factor(least, max(high[column], x[column]), unit)
        unscaled, z, before, after = X[column], Z[column], old[j], new[j]
        for u in range(len(rows)):
            before[u], after[u] = (
                z[np.uintp(rows[u])],
                _scaled(unscaled[np.uintp(rows[u])], least, factor, unit),
            )
    return old, new


@hot
def _fill_gram(exponents: Array, own: Array, at: int, old: Array, new: Array, gram: Array) -> None:
    n, last = len(gram), len(old) - 1
    own[at] = 0.0
    for i in range(n):
        exponents[i, at] = own[i]
    for i in range(n):
        source, row = own if i == at else exponents[i], gram[i]
        a, b, za, zb = old[last], new[last], old[last, i], new[last, i]
        for u in range(n):
            row[u] = source[u] + (a[u] - za) ** 2 - (b[u] - zb) ** 2
        for j in range(last):
            _replace_term(row, old[j], new[j], old[j, i], new[j, i])


@jit
def _widened_gram(
    X: Array, Z: Array, x: Array, low: Array, high: Array, unit: float,
    rows: Array, at: int, exponents: Array, own: Array, gram: Array,
) -> None:  # fmt: skip
    old, new = _widen(X, Z, x, low, high, unit, rows)
    _fill_gram(exponents, own, at, old, new, gram)
    _raise(gram.reshape(-1))


@hot
def _add_kernel_row(
    exponents: Array, shift: Array, own: Any, one: Array, a: Any, other: Array, b: Any,
    first: Array, first_weight: Any, second: Array, second_weight: Any,
) -> None:  # fmt: skip
    for u in range(len(first)):
        k = lanes.single_power(exponents[u] + shift[u] + own + a * one[u] + b * other[u])
        first[u] += first_weight * k
        second[u] += second_weight * k


@hot
def _add_labelled_rows(
    exponents: Array, at: int, old: Array, squares: Array, cross: Array, w: Array,
    work: Array, terms: Array, z: Array,
) -> None:  # fmt: skip
    shift, partial, first, second, width = work[0], work[1], work[2], work[3], work.shape[1]
    for i in range(len(squares)):
        if i == at or (w[0, i] == 0 and w[1, i] == 0):
            continue
        count = 0  # a column in which this row is the least has no cross term
        for j in range(len(old)):
            terms[count], z[count] = j, old[j, i]
            count += old[j, i] != 0
        z[count] = z[count + 1] = z[count + 2] = z[count + 3] = 0
        source = exponents[i]
        for j in range(2, count, 4):
            a, b, c, d = cross[terms[j]], cross[terms[j + 1]], cross[terms[j + 2]], cross[terms[j + 3]]
            za, zb, zc, zd = z[j], z[j + 1], z[j + 2], z[j + 3]
            if j == 2:
                for u in range(width):
                    partial[u] = source[u] + za * a[u] + zb * b[u] + zc * c[u] + zd * d[u]
            else:
                for u in range(width):
                    partial[u] += za * a[u] + zb * b[u] + zc * c[u] + zd * d[u]
        _add_kernel_row(
            partial if count > 2 else source, shift, np.float32(squares[i]),
            cross[terms[0]], z[0], cross[terms[1]], z[1], first, w[0, i], second, w[1, i],
        )  # fmt: skip


@jit
def _widened_combine(
    X: Array, Z: Array, x: Array, low: Array, high: Array, unit: float,
    rows: Array, at: int, pool: Array, exponents: Array, own: Array,
    weights: Array, biases: Array, out: Array,
) -> None:  # fmt: skip
    """A labelled row's new z is s z + t, so a column adds (1 − s²) z² + z cross + shift to its exponents."""
    old, new = _widen(X, Z, x, low, high, unit, rows)
    pool_old, pool_new = _widen(X, Z, x, low, high, unit, pool)
    changed, width, zero = np.flatnonzero((x < low) | (x > high)), len(pool), np.float32(0)
    work, cross, squares = lanes.scratch(5, width), lanes.scratch(len(changed), width), np.zeros(len(rows))
    work[:] = 0
    shift, first, second, candidate = work[0], work[2], work[3], work[4]
    for j, column in enumerate(changed):
        least = min(low[column], x[column])
        span = max(high[column], x[column]) - least
        s, t = (high[column] - low[column]) / span, unit * (low[column] - least) / span
        before, after, mixed, own_old, own_new = pool_old[j], pool_new[j], cross[j], old[j, at], new[j, at]
        for u in range(width):
            mixed[u] = 2 * (s * (after[u] - t) - before[u])
            shift[u] += before[u] ** 2 - (after[u] - t) ** 2
            candidate[u] += (before[u] - own_old) ** 2 - (after[u] - own_new) ** 2
        for i in range(len(rows)):
            squares[i] += (1 - s * s) * old[j, i] ** 2
    w = weights.astype(np.float32)
    _add_kernel_row(own, candidate, zero, shift, zero, shift, zero, first, w[0, at], second, w[1, at])
    terms, z = np.zeros(len(changed) + 4, np.intp), np.zeros(len(changed) + 4, np.float32)
    _add_labelled_rows(exponents, at, old, squares, cross, w, work, terms, z)
    for u in range(out.shape[1]):
        out[0, u], out[1, u] = first[u] + biases[0], second[u] + biases[1]


@jit
def _damp(
    X: Array, Z: Array, x: Array, low: Array, high: Array, unit: float,
    pool: Array, own: Array, weights: Array, biases: Array, out: Array,
) -> None:  # fmt: skip
    """Amend the scores in `out` for columns that were constant: they damp all labelled rows alike."""
    _, new = _widen(X, Z, x, low, high, unit, pool)
    labelled, candidate = np.zeros(len(pool), np.float32), own.copy()
    for j, column in enumerate(np.flatnonzero((x < low) | (x > high))):
        z, after = unit * (x[column] > high[column]), new[j]
        for u in range(len(pool)):
            labelled[u] -= (after[u] - (unit - z)) ** 2
            candidate[u] -= (after[u] - z) ** 2
    for exponents in (labelled, candidate, own):
        _raise_single(exponents)
    for m in range(2):
        row, weight, bias = out[m], np.float32(weights[m]), np.float32(biases[m])
        for u in range(len(row)):
            row[u] = labelled[u] * (row[u] - bias - weight * own[u]) + weight * candidate[u] + bias


class ExponentRows:
    """A `ScaledRows` that updates in place."""

    def __init__(self, kernel: Kernel, unscaled: Array, span: Range) -> None:
        n = len(unscaled)
        self.kernel, self.unscaled, self.diagonal = kernel, unscaled, np.ones(n)
        self.unit = float(np.sqrt(kernel.gamma * lanes.LOG2_E))  # the z of a column's greatest labelled value
        self.every = pad(np.arange(n))
        width = len(self.every)
        self.columns, self._norms = np.ascontiguousarray(unscaled[self.every].T), np.zeros(width)
        self.Z = lanes.empty(len(self.columns), width, float)
        self.Z[:] = 0
        self._exponents, self._single = RowCache(n, n, float), RowCache(n, n, np.float32)
        self.span = Range.of(unscaled[:0])
        self.rescaled(span, self.every[:0])

    def __call__(self, rows: Array, columns: Array) -> Array:
        out = self.exponents(rows, columns, np.empty((len(rows), len(columns))))
        _raise(out.reshape(-1))
        return out

    def singles(self, rows: Array, columns: Array) -> tuple[Array, Array]:
        slots = self._single.slots(
            rows, lambda new, out: _raise_rows(self._exponents.values, self._slots(new), out)
        )
        return select(self._single.values, slots, columns, self.every)

    def exponents(self, rows: Array, columns: Array, out: Array) -> Array:
        return take(self._exponents.values, self._slots(rows), columns, out)

    def accumulate(self, rows: Array, weights: Array, out: Array) -> None:
        _accumulate(self._exponents.values, self._slots(rows), weights, out)

    def rescaled(self, span: Range, keep: Array) -> "ExponentRows":
        """Of the rows computed so far, only those in `keep` are updated."""
        slots, first = np.unique(self._exponents.slot[keep], return_index=True)
        rows, slots = keep[first[slots >= 0]], slots[slots >= 0]
        changed = span.differences(self.span)
        _rescale(
            self.columns,
            self.Z,
            self._norms,
            changed,
            span.low,
            span.high,
            self.unit,
            self._exponents.values,
            rows,
            slots,
        )
        self._single.clear()
        self._exponents.clear()
        self._exponents.slot[rows], self._exponents.used, self.span = np.arange(len(rows)), len(rows), span
        return self

    def widened(self, rows: Array, at: int, candidates: Array, pool: Array) -> "WidenedExponents":
        return WidenedExponents(self, rows, at, candidates, pool)

    def _slots(self, rows: Array) -> Array:
        return self._exponents.slots(rows, lambda new, out: _fill(self.Z, self._norms, new, out))


class WidenedExponents:
    """The `Widened` of `ExponentRows`."""

    def __init__(self, table: ExponentRows, rows: Array, at: int, candidates: Array, pool: Array) -> None:
        low, high, x = table.span.low, table.span.high, table.unscaled[candidates]
        self._rows, self._at, self._candidates = rows.copy(), at, candidates
        self._widening = [(table.columns, table.Z, row, low, high, table.unit) for row in x]
        widens, constant = (x < low) | (x > high), low == high
        # A column that was constant puts the candidate at distance 1 from every labelled row alike.
        self.damping = np.exp(-table.kernel.gamma * (widens & constant).sum(axis=1))
        self.stretches = (widens & ~constant).any(axis=1)
        self._pool = pool
        both = np.concatenate([candidates, rows if self.stretches.any() else rows[:0]])
        to_rows = table.exponents(both, rows, np.empty((len(both), len(rows))))
        to_pool = table.exponents(both, self._pool, lanes.scratch(len(both), len(self._pool)))
        self._own_to_rows, self._to_rows = to_rows[: len(x)], to_rows[len(x) :]
        self._own_to_pool, self._to_pool = to_pool[: len(x)], to_pool[len(x) :]
        self._gram = np.empty((len(rows), len(rows)))

    def gram(self, c: int) -> Array:
        rows, at = self._rows, self._at
        rows[at] = self._candidates[c]
        _widened_gram(*self._widening[c], rows, at, self._to_rows, self._own_to_rows[c], self._gram)
        return self._gram

    def rescore(self, c: int, weights: Array, biases: Array, out: Array) -> None:
        rows, at, pool, own = self._rows, self._at, self._pool, self._own_to_pool[c]
        rows[at] = self._candidates[c]
        if self.stretches[c]:
            _widened_combine(*self._widening[c], rows, at, pool, self._to_pool, own, weights, biases, out)
        else:
            _damp(*self._widening[c], pool, own, weights[:, at], biases, out)
