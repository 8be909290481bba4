"""Sequential minimal optimisation from a nearby solution, for when the kernel itself has changed.

Pairs are chosen as in libsvm (Fan, Chen and Lin, 2005). The notation is that of `solver`.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from alauc.learn.svm.jit import hot, inline, jit

Array = NDArray[Any]

INDEX_BITS = (1 << 14) - 1  # a maximum keeps its row's index in its low bits
STEPS_A_ROW = 200
FLAT = 1e-12  # stands in for the curvature between equal rows


@inline
def _key(value: float, i: int) -> int:
    """An integer that orders as the value does. An integer maximum vectorises; argmax does not."""
    bits: Any = np.float64(value).view(np.int64)
    return ((bits ^ ((bits >> 63) & 0x7FFFFFFFFFFFFFFF)) & ~INDEX_BITS) | i


@inline
def _snapped(beta: float, low: float, high: float) -> float:
    """A coefficient that rounding left beside its bound would count as free, and would fix the bias."""
    near = 1e-12 * (high - low)
    return low if beta < low + near else high if beta > high - near else beta


@hot
def _descend(
    gram: Array, diagonal: Array, beta: Array, g: Array, low: Array, high: Array, tolerance: float
) -> float:
    """Minimise, keeping g = Kβ − y. Returns the bias, or NaN if the steps ran out."""
    n, i, j, step = len(beta), 0, 0, 0.0
    for _ in range(STEPS_A_ROW * n):
        rising, falling = gram[i], gram[j]
        best_up = best_down = -(1 << 63)
        for t in range(n):
            slope = g[t] + step * (rising[t] - falling[t])
            g[t] = slope
            best_up = max(best_up, _key(-slope if beta[t] < high[t] else -np.inf, t))
            best_down = max(best_down, _key(slope if beta[t] > low[t] else -np.inf, t))
        i, j = best_up & INDEX_BITS, best_down & INDEX_BITS
        if not beta[i] < high[i] or not beta[j] > low[j]:  # one class
            return -g[i] if beta[i] < high[i] else -g[j]
        if g[j] - g[i] < tolerance:
            return -(g[i] + g[j]) / 2
        rising, least, own, best = gram[i], g[i], diagonal[i], 0
        for t in range(n):
            gap = g[t] - least
            curvature = own + diagonal[t] - 2 * rising[t]
            gain = gap * abs(gap) / (curvature if curvature > FLAT else FLAT)
            bits: Any = np.float64(gain if beta[t] > low[t] else 0.0).view(np.int64)
            best = max(best, (bits & ~INDEX_BITS) | t)
        j = best & INDEX_BITS
        room_up, room_down = high[i] - beta[i], beta[j] - low[j]
        step = min((g[j] - least) / max(own + diagonal[j] - 2 * rising[j], FLAT), room_up, room_down)
        beta[i] = _snapped(beta[i] + step, low[i], high[i])
        beta[j] = _snapped(beta[j] - step, low[j], high[j])
    return np.nan


@jit
def polish(gram: Array, y: Array, C: float, betas: Array, residuals: Array, tolerance: float) -> bool:
    """Make each row of `betas` optimal for that row of `y`, in place. False if one did not converge.

    Index 0 is the bias. It and any padding have y = 0, and their entries of `gram` do not matter.
    """
    n = len(gram)
    diagonal, low, high = np.diag(gram), np.empty(n), np.empty(n)
    for m in range(len(betas)):
        beta, g = betas[m], residuals[m]
        for t in range(n):
            low[t], high[t], g[t] = min(y[m, t], 0.0) * C, max(y[m, t], 0.0) * C, -y[m, t]
            beta[t] = _snapped(beta[t], low[t], high[t])
        for s in range(n):
            weight, row = beta[s], gram[s]
            for t in range(n if weight else 0):
                g[t] += weight * row[t]
        bias = _descend(gram, diagonal, beta, g, low, high, tolerance)
        if not np.isfinite(bias):
            return False
        beta[0] = bias
        g += bias
    return True
