"""Exact incremental and decremental SVM updates, after Cauwenberghs and Poggio (2000).

Write β_i = y_i α_i and r_i = f(x_i) − y_i. At the optimum r_i ≥ 0 where β_i is at its lower
bound, r_i ≤ 0 at its upper bound, and r_i = 0 in between. Index 0 is the bias: with the Gram
matrix bordered by ones, r = Aβ − y, and r_0 = 0 is the constraint Σβ = 0.

The *basis* is the bias and the margin vectors. The *tableau* T is A swept on the basis, so that
(−β_basic, r_other) = T (r_basic, β_other). Moving one coefficient moves everything else along a
column of T, until some row must enter or leave the basis: one more sweep. A path keeps its
sweeps as rank-one terms beside T, which is how all look-ahead models share one factorisation.

A row that depends linearly on the basis has a residual that does not move, so it never enters:
duplicates and singular margin sets need no ridge.

Arrays are padded with zeros, so that loops can step through whole vectors (see `lanes`).
"""

from typing import Any, NamedTuple

import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

from alauc.learn.svm import lanes
from alauc.learn.svm.jit import hot, inline, jit
from alauc.learn.svm.lanes import DOUBLES, full, larger, least, load, magnitude, smaller, store, total, where

Array = NDArray[Any]

STILL = 1e-10  # a rate this small, over the whole range of a coefficient, is rounding noise
SINGULAR = 1e-10  # smallest pivot, relative to the kernel's diagonal
TOLERANCE = 1e-5  # on the optimality conditions; libsvm's default is 1e-3 on each row
DRIFT = 1e-13  # refining a smaller error would only amplify noise
AT_BOUND = 1e-9  # relative to C
INDEX_BITS = (1 << 14) - 1  # the ratio test keeps a row's index in the low bits of its step
TINY, HUGE = 1e-300, 1e300  # a step of 0 or infinity with an index in it would be subnormal or NaN
SHARED, FAILED = 0, -1  # in place of an anchor row: the path began at T; the path broke down


class Solution(NamedTuple):
    gram: Array  # A
    tableau: Array  # T; unused while the basis is empty
    y: Array
    beta: Array
    residual: Array
    basic: Array


class Path(NamedTuple):
    """Scratch space for following one coefficient."""

    value: Array  # −β of a basic row, r of any other
    low: Array  # the interval in which `value` may move
    high: Array
    rate: Array  # of `value`, per unit of the driven coefficient
    beta: Array  # of the rows outside the basis
    basic: Array  # 1 or 0
    terms: Array  # the tableau is now (its start) − Σ outer(term, term) / pivot
    inverse_pivots: Array
    swept: Array  # each term's row: positive if it entered, negative if it left
    weights: Array


@register_jitable
def padded(n: int) -> int:
    return lanes.padded(n, DOUBLES)


@jit
def _empty(height: int, width: int) -> Array:
    return lanes.aligned(np.empty(height * width + DOUBLES), height, width)


@jit
def _new_path(n: int) -> Path:
    width, most = padded(n + 1), 2 * n + 64
    rows = _empty(6, width)
    rows[:] = 0.0
    return Path(
        rows[0], rows[1], rows[2], rows[3], rows[4], rows[5], _empty(most, width),
        np.empty(most), np.empty(most, np.int64), np.empty(most),
    )  # fmt: skip


@inline
def _box(y: float, C: float) -> tuple[float, float]:
    return (0.0, C) if y > 0 else (-C, 0.0)


@inline
def _room(basic: bool, beta: float, residual: float, y: float, C: float) -> tuple[float, float, float]:
    """A row's `value`, `low` and `high`."""
    low, high = _box(y, C)
    if basic:
        return -beta, -high, -low
    return residual, -np.inf if beta >= high else 0.0, np.inf if beta <= low else 0.0


@jit
def _start(s: Solution, n: int, C: float) -> Array:
    """The `value`, `low`, `high`, `beta` and `basic` of the current solution, where every path begins."""
    start = _empty(5, padded(n))
    start[:] = 0.0
    for i in range(n):
        start[0, i], start[1, i], start[2, i] = _room(s.basic[i], s.beta[i], s.residual[i], s.y[i], C)
        start[3, i], start[4, i] = s.beta[i], s.basic[i]
    start[0, 0], start[1, 0], start[2, 0] = -s.beta[0], -np.inf, np.inf
    return start


@inline
def _begin(start: Array, swept: Array, path: Path) -> int:
    """Put the path at its start. Returns the number of margin vectors."""
    count = full(start, 0)
    for i in range(0, start.shape[1], DOUBLES):
        store(path.value, i, load(start, (0, i)))
        store(path.low, i, load(start, (1, i)))
        store(path.high, i, load(start, (2, i)))
        store(path.beta, i, load(start, (3, i)))
        store(path.basic, i, load(start, (4, i)))
        store(path.rate, i, load(swept, i))
        count += load(start, (4, i))
    return int(total(count)) - 1


@inline
def _amended(source: Array, path: Path, m: int, k: int, out: Array, n: int) -> None:
    """Row k of the tableau, `source`, after the path's first m sweeps, but for its diagonal entry."""
    terms, weights, last = path.terms, path.weights, padded(n) - DOUBLES
    for j in range(m):
        weights[j] = terms[j, np.uintp(k)] * path.inverse_pivots[j]
    for i in range(0, n, 2 * DOUBLES):
        after = min(i + DOUBLES, last)  # two sums at once, as each waits on its last step
        first, second = load(source, i), load(source, after)
        for j in range(m):
            first, second = (
                first - weights[j] * load(terms, (j, i)),
                second - weights[j] * load(terms, (j, after)),
            )
        store(out, i, first)
        store(out, after, second)


@inline
def _add_multiple(weight: float, row: Array, out: Array, n: int) -> None:
    for i in range(0, n, DOUBLES):
        store(out, i, load(out, i) + weight * load(row, i))


@inline
def _dot(a: Array, b: Array, n: int) -> float:
    products = full(a, 0)
    for i in range(0, n, DOUBLES):
        products += load(a, i) * load(b, i)
    return total(products)


@jit
def _swept_columns(s: Solution, n: int, start: Array, columns: Array, own: Array) -> tuple[Array, Array]:
    """New rows' columns of A swept on the basis, and their pivots. `own` holds each k(x, x)."""
    basis, width = np.flatnonzero(s.basic[:n]), padded(n)
    weights, swept, pivots = np.empty((len(own), len(basis))), _empty(len(own), width), own.copy()
    for c in range(len(own)):
        for j in range(len(basis)):
            weights[c, j] = -columns[c, np.uintp(basis[j])]
    lanes.combine(weights, s.tableau, basis, np.zeros((len(own), 2)), np.zeros(width), swept, 0, 0)
    for c in range(len(own)):
        explained = full(swept, 0)
        for i in range(0, n, DOUBLES):
            column, basic, part = load(columns, (c, i)), load(start, (4, i)), load(swept, (c, i))
            explained += basic * column * part
            store(swept, (c, i), part + (1 - basic) * column)
        pivots[c] -= total(explained)
        swept[c, n:] = 0.0
    return swept, pivots


@hot
def _anchored_column(gram: Array, n: int, anchor: int, column: Array, out: Array) -> None:
    """A column of A swept on the bias and one row, the anchor, which has a closed form."""
    shift = gram[anchor, anchor] - column[anchor]
    for i in range(n):
        out[i] = column[i] - gram[anchor, i] + shift
    out[0], out[anchor] = -shift, 1.0
    for i in range(n, padded(n)):
        out[i] = 0.0


@jit
def _anchor_tableau(s: Solution, n: int, anchor: int) -> None:
    T = s.tableau
    for k in range(1, n):
        _anchored_column(s.gram, n, anchor, s.gram[k], T[k])
    T[anchor, :n] = 1.0
    T[anchor, 0], T[anchor, anchor] = -1.0, 0.0
    T[0, 1:n] = T[1:n, 0]
    T[0, 0] = s.gram[anchor, anchor]


@jit
def _sweep(s: Solution, n: int, k: int) -> None:
    """Move row k into the basis, or out of it."""
    T, side = s.tableau, -1.0 if s.basic[k] else 1.0
    pivot, term = T[k, k], T[k, : padded(n)].copy()
    term[k] -= side
    for i in range(n):
        _add_multiple(-term[i] / pivot, term, T[i], n)
    T[k, k] = -1 / pivot
    s.basic[k] = not s.basic[k]


@inline
def _first_to_block(
    value: Array, low: Array, high: Array, rate: Array, sign: float, still: float, width: int
) -> int:
    shortest = full(value, np.inf)
    for i in range(0, width, DOUBLES):
        speed = sign * load(rate, i)
        step = (where(speed > 0, load(high, i), load(low, i)) - load(value, i)) / speed
        step = where(magnitude(speed) > still, smaller(larger(step, TINY), HUGE), HUGE)
        shortest = smaller(shortest, lanes.tagged(step, i, INDEX_BITS))
    bits: Any = np.float64(least(shortest)).view(np.int64)
    return bits & INDEX_BITS


@hot
def _move_bias(s: Solution, n: int, C: float, path: Path, sign: float, limit: float) -> tuple[float, int]:
    """With no margin vector only the bias can move: until a row can balance the driven one."""
    anchor = 0
    for i in range(1, n):
        low, high = _box(s.y[i], C)
        if (path.beta[i] > low if sign > 0 else path.beta[i] < high) and -sign * path.value[i] < limit:
            limit, anchor = -sign * path.value[i], i
    shift = sign * max(limit, 0.0) if limit < np.inf else 0.0
    for i in range(1, n):
        path.value[i] += shift
    path.value[0] -= shift
    return shift, anchor


@inline
def _follow(
    s: Solution, n: int, C: float, start: Array, path: Path, column: Array, own: float,
    swept: Array, pivot: float, beta: float, residual: float, target: float,
) -> tuple[float, float, float, int, int]:  # fmt: skip
    """Drive a row that is not among the n from `beta` to `target`, keeping the n optimal.

    Unless the target is zero, stop early when the row's own residual reaches zero. `swept`
    and `pivot` come from `_swept_columns`. Returns the row's β, residual and pivot, then the anchor
    of the tableau that the path's terms amend, and how many terms there are.
    """
    value, low, high, rate, terms = path.value, path.low, path.high, path.rate, path.terms
    count, width = _begin(start, swept, path), padded(n)
    sign, adding = 1.0 if target > beta else -1.0, target != 0
    anchor, m = SHARED, 0
    if beta == target or (adding and sign * residual >= 0):
        return beta, residual, pivot, anchor, m
    for _ in range(len(terms)):
        if count == 0:
            shift, anchor = _move_bias(s, n, C, path, sign, -sign * residual if adding else np.inf)
            residual += shift
            if anchor == 0:
                return beta, residual, pivot, SHARED, 0
            count, m, path.basic[anchor] = 1, 0, True
            value[anchor], low[anchor], high[anchor] = _room(True, path.beta[anchor], 0.0, s.y[anchor], C)
            _anchored_column(s.gram, n, anchor, column, rate)
            pivot = own - 2 * column[anchor] + s.gram[anchor, anchor]

        k = _first_to_block(value, low, high, rate, sign, STILL * min(1.0, 1 / C), width)
        bound = high[k] if sign * rate[k] > 0 else low[k]
        blocked = max((bound - value[k]) / (sign * rate[k]), 0.0) if k else np.inf
        to_target = abs(target - beta)
        to_margin = max(-sign * residual, 0.0) / pivot if adding and pivot > SINGULAR * own else np.inf
        step = sign * min(blocked, to_target, to_margin)
        _add_multiple(step, rate, value, width)
        beta, residual = beta + step, residual + step * pivot
        if min(to_target, to_margin) <= blocked:
            return target if to_target <= to_margin else beta, residual, pivot, anchor, m

        side = -1 if path.basic[k] else 1
        if side < 0:
            count, path.basic[k], path.beta[k] = count - 1, False, -bound
            value[k], low[k], high[k] = _room(False, -bound, 0.0, s.y[k], C)
            if count == 0:
                continue

        source = term = terms[m]
        if anchor == SHARED:
            source = s.tableau[k]
        elif k != anchor:
            _anchored_column(s.gram, n, anchor, s.gram[k], term)
        else:
            for i in range(width):
                term[i] = i < n
            term[0], term[k] = -1.0, 0.0
        _amended(source, path, m, k, term, width)
        was_basic = start[4, k] if anchor == SHARED else k == anchor
        k_pivot = term[k] - 2.0 * ((side < 0) - was_basic)  # the one entry that rank-one terms get wrong
        if side > 0:
            if k_pivot <= SINGULAR * s.gram[k, k]:
                rate[k] = 0.0  # the row depends on the basis, so this was noise
                continue
            count, path.basic[k] = count + 1, True
            value[k], low[k], high[k] = _room(True, path.beta[k], 0.0, s.y[k], C)
        elif not k_pivot < 0:
            break
        weight = rate[k] / k_pivot
        pivot -= weight * rate[k]
        term[k] = k_pivot - side
        _add_multiple(-weight, term, rate, width)
        path.inverse_pivots[m], path.swept[m] = 1 / k_pivot, side * k
        m += 1
    return beta, residual, pivot, FAILED, m


@inline
def _read(path: Path, n: int, beta: Array, residual: Array) -> None:
    """Also overwrites the padding after the n rows."""
    for i in range(0, n, DOUBLES):
        value, basic = load(path.value, i), load(path.basic, i) > 0
        store(beta, i, where(basic, 0 - value, load(path.beta, i)))
        store(residual, i, where(basic, 0, value))


@inline
def _centre_bias(y: Array, beta: Array, residual: Array, n: int, C: float) -> bool:
    """With every β at a bound the bias has an interval: take its middle, as libsvm does."""
    down, up = -np.inf, np.inf
    for i in range(1, n):
        low, high = _box(y[i], C)
        if abs(beta[i] - low) <= AT_BOUND * C:
            down = max(down, -residual[i])
        elif abs(beta[i] - high) <= AT_BOUND * C:
            up = min(up, -residual[i])
        else:
            return False
    shift = 0.0 if n == 1 else down if up == np.inf else up if down == -np.inf else (down + up) / 2
    beta[0] += shift
    for i in range(1, n):
        beta[i] = C * np.rint(beta[i] / C)
        residual[i] += shift
    return True


@jit
def _update_residuals(s: Solution, n: int) -> None:
    for i in range(len(s.y)):
        s.residual[i] = -s.y[i]
    for i in range(n):
        if s.beta[i]:
            _add_multiple(s.beta[i], s.gram[i], s.residual, n)
    s.residual[n:] = 0.0


@jit
def _settle(s: Solution, n: int, C: float) -> float:
    """Clear rounding drift by one step of refinement. Returns the worst breach of optimality."""
    _update_residuals(s, n)
    basis = np.flatnonzero(s.basic[:n])
    errors = s.residual[basis]
    if len(basis) > 1 and np.abs(errors).max() > DRIFT:
        for i in basis:
            for j in range(len(basis)):
                s.beta[i] += s.tableau[i, basis[j]] * errors[j]
        _update_residuals(s, n)
    if _centre_bias(s.y, s.beta, s.residual, n, C):
        s.basic[1:] = False
        _update_residuals(s, n)
    if not np.isfinite(s.residual[:n].sum()):
        return np.inf
    return max(abs(s.residual[0]) / C, _breach(s.y, s.beta, s.residual, n, C))


@inline
def _breach(y: Array, beta: Array, residual: Array, n: int, C: float) -> float:
    """How far the rows are from the optimality conditions, as a root sum of squares. The bias has y = 0."""
    squares = full(y, 0)
    for i in range(0, n, DOUBLES):
        alpha, margin = load(y, i) * load(beta, i) * (1 / C), load(y, i) * load(residual, i)
        outside = alpha - smaller(larger(alpha, 0), 1)
        wrong = ((margin > 0) & (alpha > AT_BOUND)) | ((margin < 0) & (alpha < 1 - AT_BOUND))
        squares += outside * outside + where(wrong, margin * margin, 0)
    return np.sqrt(total(squares))


@jit
def _drive_last(s: Solution, n: int, C: float, target: float) -> tuple[bool, float]:
    """Follow row n to its target and keep the outcome, with the row swept into T."""
    path, T, column, start = _new_path(n), s.tableau, s.gram[n], _start(s, n, C)
    swept, pivots = _swept_columns(s, n, start, s.gram[n : n + 1], column[n : n + 1])
    residual = _dot(column, s.beta, n + 1) - s.y[n]
    beta, _, pivot, anchor, m = _follow(
        s, n, C, start, path, column, column[n], swept[0], pivots[0], s.beta[n], residual, target
    )
    if anchor == FAILED:
        return False, pivot
    _read(path, n, s.beta, s.residual)
    s.beta[n], s.basic[:n] = beta, path.basic[:n] > 0
    if anchor != SHARED:
        _anchor_tableau(s, n, anchor)
    for i in range(n):
        _amended(T[i], path, m, i, T[i], n)
    for k in path.swept[:m]:
        T[abs(k), abs(k)] -= 2 * np.sign(k)
    T[n, :n] = T[:n, n] = path.rate[:n]
    T[n, n] = pivot
    return True, pivot


@jit
def add(s: Solution, n: int, C: float, column: Array, y: float) -> float:
    """Learn a row, given its kernel values with rows 1 to n − 1 and itself. Returns the breach."""
    s.gram[n, 1 : n + 1] = s.gram[1 : n + 1, n] = column
    s.gram[n, 0] = s.gram[0, n] = 1.0
    s.y[n], s.beta[n], s.basic[n] = y, 0.0, False
    followed, pivot = _drive_last(s, n, C, y * C)
    if not followed:
        return np.inf
    if 0 < abs(s.beta[n]) < C and pivot > SINGULAR * column[-1] and s.basic[1:n].any():
        _sweep(s, n + 1, n)
    return _settle(s, n + 1, C)


@jit
def remove_last(s: Solution, n: int, C: float) -> float:
    """Unlearn row n. Returns the breach."""
    if s.basic[n] and s.basic[1:n].any():
        _sweep(s, n + 1, n)
    s.basic[n], s.tableau[:, n] = False, 0.0
    followed, _ = _drive_last(s, n, C, 0.0)
    s.y[n], s.beta[n], s.tableau[:, n] = 0.0, 0.0, 0.0
    return _settle(s, n, C) if followed else np.inf


@jit
def factorise(s: Solution, n: int, C: float) -> float:
    """Rebuild the basis and T from β alone. Returns the breach."""
    size = np.abs(s.beta[1:n])
    free = 1 + np.flatnonzero((size > 0) & (size < C))
    s.basic[1:] = False
    s.tableau[:] = 0.0
    if len(free):
        _anchor_tableau(s, n, free[0])
        s.basic[free[0]] = True
    for _ in free[1:]:
        # The largest pivot first, which leaves dependent rows out.
        pivots = np.diag(s.tableau)[free]
        k = free[pivots.argmax()]
        if pivots.max() <= 100 * SINGULAR * s.gram[k, k]:
            break
        _sweep(s, n, k)
    return _settle(s, n, C)


@jit
def look_ahead(s: Solution, n: int, C: float, kernel: Array, own: Array) -> tuple[Array, Array, Array]:
    """Learn each candidate with each label, from the current solution and without changing it.

    `kernel` holds k(labelled rows, candidates) and `own` each k(x, x). Row 2c + label of the first two
    results is a model's β and residuals, with the candidate at index n. The third lists failed paths.
    """
    k, width, path, start = len(own), padded(n + 1), _new_path(n), _start(s, n, C)
    betas, residuals, columns = _empty(2 * k, width), _empty(2 * k, width), _empty(k, width)
    for c in range(k):
        store(columns, (c, width - DOUBLES), full(columns, 0))
        columns[c, 0] = 1.0
        for i in range(n - 1):
            columns[c, i + 1] = kernel[i, c]
    swept, pivots = _swept_columns(s, n, start, columns, own)
    y, probe, projected = s.y[:width].copy(), np.zeros(width), np.zeros(width)
    for i in range(n):
        probe[i] = (i * i * 0.6180339887498949 + 0.9) % 1 * 2 - 1
        _add_multiple(probe[i], s.gram[i], projected, n)
    projected[n:] = 0.0
    failed, probed_y = np.zeros(2 * k, np.bool_), _dot(probe, y, n)
    for at in range(2 * k):
        c, y[n], beta, residual = at // 2, 2.0 * (at % 2) - 1, betas[at], residuals[at]
        column = columns[c]
        error = _dot(column, s.beta, n) - y[n]
        outcome = _follow(s, n, C, start, path, column, own[c], swept[c], pivots[c], 0.0, error, y[n] * C)
        _read(path, n + 1, beta, residual)
        # An ill-conditioned path can drift from r = Aβ − y. One projection shows it (Freivalds).
        drift = outcome[0] * _dot(column, probe, n) + _dot(projected, beta, n) - _dot(probe, residual, n)
        beta[n], residual[n] = outcome[0], outcome[1]
        _centre_bias(y, beta, residual, n + 1, C)
        sound = abs(drift - probed_y) + _breach(y, beta, residual, n + 1, C) < 10 * TOLERANCE
        failed[at] = outcome[3] == FAILED or not sound
    return betas, residuals, np.flatnonzero(failed)
