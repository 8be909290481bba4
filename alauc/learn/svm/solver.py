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

Arrays are padded with zeros to a multiple of LANES, so that loops have no scalar remainder.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from alauc.learn.svm.jit import hot, inline, jit

Array = NDArray[Any]

LANES = 8
STILL = 1e-10  # a rate this small, over the whole range of a coefficient, is rounding noise
SINGULAR = 1e-10  # smallest pivot, relative to the kernel's diagonal
TOLERANCE = 1e-5  # on the optimality conditions; libsvm's default is 1e-3 on each row
DRIFT = 1e-13  # refining a smaller error would only amplify noise
AT_BOUND = 1e-9  # relative to C
INDEX_BITS = (1 << 14) - 1  # the ratio test keeps a row's index in the low bits of its step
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
    basic: Array
    terms: Array  # the tableau is now (its start) − Σ outer(term, term) / pivot
    inverse_pivots: Array
    swept: Array  # each term's row: positive if it entered, negative if it left
    weights: Array
    order: Array  # 0, 1, 2, ...


@inline
def padded(n: int) -> int:
    return (n + LANES - 1) // LANES * LANES


@jit
def _aligned(height: int, width: int) -> Array:
    """Rows that start on a cache line, so that no vector load spans two."""
    flat = np.empty(height * width + LANES)
    start = -(np.int64(flat.ctypes.data) // 8) % LANES
    return flat[start : start + height * width].reshape((height, width))


@jit
def _new_path(n: int) -> Path:
    width, most = padded(n + 1), 2 * n + 64
    rows = _aligned(5, width)
    rows[:] = 0.0
    return Path(
        rows[0], rows[1], rows[2], rows[3], rows[4], np.zeros(width, np.bool_), _aligned(most, width),
        np.empty(most), np.empty(most, np.int64), np.empty(most), np.arange(most),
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
    """The `value`, `low` and `high` of the current solution, where every path begins."""
    start = _aligned(3, padded(n))
    start[:] = 0.0
    for i in range(1, n):
        start[0, i], start[1, i], start[2, i] = _room(s.basic[i], s.beta[i], s.residual[i], s.y[i], C)
    start[0, 0], start[1, 0], start[2, 0] = -s.beta[0], -np.inf, np.inf
    return start


@inline
def _copy(source: Array, out: Array, width: int) -> None:
    for i in range(width):
        out[i] = source[i]


@hot
def _begin(s: Solution, start: Array, path: Path) -> int:
    """Put the path at its start. Returns the number of margin vectors."""
    width, count = start.shape[1], 0
    _copy(start[0], path.value, width)
    _copy(start[1], path.low, width)
    _copy(start[2], path.high, width)
    _copy(s.beta, path.beta, width)
    for i in range(width):
        path.basic[i] = s.basic[i]
        count += s.basic[i]
    return count - 1


@hot
def _subtract_rows(out: Array, rows: Array, which: Array, weights: Array, m: int, width: int) -> None:
    """out −= Σ weights[j] rows[which[j]], four rows a pass to save loads and stores."""
    for j in range(0, m, 4):
        j1, j2, j3 = min(j + 1, m - 1), min(j + 2, m - 1), min(j + 3, m - 1)
        a, b, c, d = rows[which[j]], rows[which[j1]], rows[which[j2]], rows[which[j3]]
        wa, wb, wc, wd = (
            weights[j],
            weights[j1] * (j + 1 < m),
            weights[j2] * (j + 2 < m),
            weights[j3] * (j + 3 < m),
        )
        for i in range(width):
            out[i] -= wa * a[i] + wb * b[i] + wc * c[i] + wd * d[i]


@hot
def _swept_column(
    s: Solution, n: int, basis: Array, column: Array, own: float, path: Path, out: Array
) -> float:
    """Sweep a new row's column of A into `out`. Returns its pivot; `own` is its k(x, x)."""
    for i in range(n):
        out[i] = column[i] * (not s.basic[i])
    for j, i in enumerate(basis):
        path.weights[j] = column[i]
    _subtract_rows(out, s.tableau, basis, path.weights, len(basis), padded(n))
    for i in range(n):
        own -= column[i] * out[i] * s.basic[i]
    return own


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
        weight, row = term[i] / pivot, T[i]
        for j in range(padded(n)):
            row[j] -= weight * term[j]
    T[k, k] = -1 / pivot
    s.basic[k] = not s.basic[k]


@inline
def _first_to_block(
    value: Array, low: Array, high: Array, rate: Array, sign: float, still: float, width: int
) -> int:
    # Non-negative floats order as their bits do, and an integer minimum vectorises; argmin does not.
    least: Any = np.float64(np.inf).view(np.int64)
    for i in range(width):
        speed, down, up = sign * rate[i], low[i], high[i]
        step = ((up if speed > 0 else down) - value[i]) / speed
        bits: Any = np.float64(step if abs(speed) > still else np.inf).view(np.int64)
        least = min(least, (max(bits, 0) & ~INDEX_BITS) | i)
    return least & INDEX_BITS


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


@hot
def _follow(
    s: Solution, n: int, C: float, start: Array, path: Path, column: Array, own: float, pivot: float,
    beta: float, residual: float, target: float,
) -> tuple[float, float, float, int, int]:  # fmt: skip
    """Drive a row that is not among the n from `beta` to `target`, keeping the n optimal.

    Unless the target is zero, stop early when the row's own residual reaches zero. `path.rate`
    and `pivot` come from `_swept_column`. Returns the row's β, residual and pivot, then the anchor
    of the tableau that the path's terms amend, and how many terms there are.
    """
    value, low, high, rate, terms = path.value, path.low, path.high, path.rate, path.terms
    count, width = _begin(s, start, path), padded(n)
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
        for i in range(width):
            value[i] += step * rate[i]
        beta, residual = beta + step, residual + step * pivot
        if min(to_target, to_margin) <= blocked:
            return target if to_target <= to_margin else beta, residual, pivot, anchor, m

        side = -1 if path.basic[k] else 1
        if side < 0:
            count, path.basic[k], path.beta[k] = count - 1, False, -bound
            value[k], low[k], high[k] = _room(False, -bound, 0.0, s.y[k], C)
            if count == 0:
                continue

        term = terms[m]
        if anchor == SHARED:
            _copy(s.tableau[k], term, width)
        elif k != anchor:
            _anchored_column(s.gram, n, anchor, s.gram[k], term)
        else:
            for i in range(width):
                term[i] = i < n
            term[0], term[k] = -1.0, 0.0
        diagonal = 0.0  # the one entry that a sweep's rank-one term gets wrong
        for j in range(m):
            path.weights[j] = terms[j, k] * path.inverse_pivots[j]
            diagonal += (path.swept[j] == k) * 2.0 - (path.swept[j] == -k) * 2.0
        _subtract_rows(term, terms, path.order, path.weights, m, width)
        k_pivot = term[k] - diagonal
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
        for i in range(width):
            rate[i] -= weight * term[i]
        path.inverse_pivots[m], path.swept[m] = 1 / k_pivot, side * k
        m += 1
    return beta, residual, pivot, FAILED, m


@hot
def _read(path: Path, n: int, beta: Array, residual: Array) -> None:
    for i in range(n):
        value, fixed = path.value[i], path.beta[i]
        beta[i] = -value if path.basic[i] else fixed
        residual[i] = 0.0 if path.basic[i] else value


@hot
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
    support = np.flatnonzero(s.beta[:n])
    s.residual[:] = -s.y
    _subtract_rows(s.residual, s.gram, support, -s.beta[support], len(support), n)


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


@hot
def _breach(y: Array, beta: Array, residual: Array, n: int, C: float) -> float:
    """How far rows 1 to n − 1 are from the optimality conditions, as a root sum of squares."""
    total = 0.0
    for i in range(n - 1):
        alpha, margin = y[i + 1] * beta[i + 1] * (1 / C), y[i + 1] * residual[i + 1]
        outside = (alpha < 0) * alpha + (alpha > 1) * (alpha - 1)
        wrong = ((margin > 0) & (alpha > AT_BOUND)) | ((margin < 0) & (alpha < 1 - AT_BOUND))
        total += outside * outside + wrong * margin * margin
    return np.sqrt(total)


@jit
def _drive_last(s: Solution, n: int, C: float, target: float) -> tuple[bool, float]:
    """Follow row n to its target and keep the outcome, with the row swept into T."""
    path, T, column = _new_path(n), s.tableau, s.gram[n]
    pivot = _swept_column(s, n, np.flatnonzero(s.basic), column, column[n], path, path.rate)
    residual = (column[: n + 1] * s.beta[: n + 1]).sum() - s.y[n]
    s.beta[n], _, pivot, anchor, m = _follow(
        s, n, C, _start(s, n, C), path, column, column[n], pivot, s.beta[n], residual, target
    )
    if anchor == FAILED:
        return False, pivot
    _read(path, n, s.beta, s.residual)
    s.basic[:n] = path.basic[:n]
    if anchor != SHARED:
        _anchor_tableau(s, n, anchor)
    for i in range(n):
        for j in range(m):
            path.weights[j] = path.terms[j, i] * path.inverse_pivots[j]
        _subtract_rows(T[i], path.terms, path.order, path.weights, m, padded(n))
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
def look_ahead(s: Solution, n: int, C: float, columns: Array, own: Array) -> tuple[Array, Array, Array]:
    """Learn each candidate with each label, from the current solution and without changing it.

    `columns` has shape (k, n − 1) and `own` holds k(x, x). Row 2c + label of the first two results
    is a model's β and residuals, with the candidate at index n. The third lists failed paths.
    """
    k, width, path = len(columns), padded(n + 1), _new_path(n)
    betas, residuals = np.zeros((2 * k, width)), np.zeros((2 * k, width))
    start, basis, failed = _start(s, n, C), np.flatnonzero(s.basic), np.zeros(2 * k, np.bool_)
    column, swept, y = np.ones(width), np.zeros(width), s.y[:width].copy()
    probe, projected = np.cos(np.arange(n) ** 2.0), np.zeros(width)
    _subtract_rows(projected, s.gram, path.order, -probe, n, n)
    for c in range(k):
        score, crossed = s.beta[0], probe[0]
        for i in range(n - 1):
            column[i + 1] = columns[c, i]
            score, crossed = score + columns[c, i] * s.beta[i + 1], crossed + columns[c, i] * probe[i + 1]
        pivot = _swept_column(s, n, basis, column, own[c], path, swept)
        for label in range(2):
            at, y[n] = 2 * c + label, 2.0 * label - 1
            _copy(swept, path.rate, width)
            outcome = _follow(s, n, C, start, path, column, own[c], pivot, 0.0, score - y[n], y[n] * C)
            beta, residual = betas[at], residuals[at]
            beta[n], residual[n] = outcome[0], outcome[1]
            _read(path, n, beta, residual)
            # An ill-conditioned path can drift from r = Aβ − y. One projection shows it (Freivalds).
            drift = beta[n] * crossed
            for i in range(n):
                drift += projected[i] * beta[i] - probe[i] * (residual[i] + y[i])
            _centre_bias(y, beta, residual, n + 1, C)
            sound = abs(drift) + _breach(y, beta, residual, n + 1, C) < 10 * TOLERANCE
            failed[at] = outcome[3] == FAILED or not sound
    return betas, residuals, np.flatnonzero(failed)
