"""Logistic maps from scores to probabilities, fitted to a model's own training scores.

"weka" follows SMO's -M option: hard targets, and a ridge of 1e-8 on the standardised slope.
"platt" smooths the targets (Platt, 2000). The slope is never negative, so probabilities
never run against the scores.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from alauc.learn.svm.jit import hot, inline, jit

Array = NDArray[Any]

CALIBRATIONS = ("platt", "weka")
RIDGE = 1e-8
BLOCK = 512  # a product of this many factors below 2 cannot overflow
LANES = 8


@inline
def _exp(x: float) -> float:
    """exp(x) for x ≤ 0, to a relative 1e-9. Unlike libm's, it vectorises."""
    x = x if x > -600.0 else -600.0
    k = np.rint(x * 1.4426950408889634)
    r = x - k * 0.6931471805599453
    series = 1 / 24 + r * (1 / 120 + r * (1 / 720 + r * (1 / 5040 + r * (1 / 40320))))
    series = 1 + r * (1 + r * (1 / 2 + r * (1 / 6 + r * series)))
    return series * np.int64((np.int64(k) + 1023) << 52).view(np.float64)


@hot
def _newton(x: Array, target: Array, used: Array, a: float, b: float) -> tuple[float, float, float]:
    """The loss at log-odds a x + b, and Newton's step in a and b."""
    loss = ga = gb = haa = hab = hbb = 0.0
    for start in range(0, len(x), BLOCK):
        xs, ts, ws = x[start : start + BLOCK], target[start : start + BLOCK], used[start : start + BLOCK]
        product = 1.0  # one logarithm for the block
        for i in range(len(xs)):
            z, t = a * xs[i] + b, ts[i]
            e = _exp(-abs(z)) * ws[i]
            q = 1 / (1 + e)
            wrong = (1 - t if z > 0 else t) * ws[i]  # the target's share on the less likely side
            error = wrong - e * q if z > 0 else e * q - wrong
            curvature = e * q * q
            product *= 1 + e
            loss += wrong * abs(z)
            ga, gb = ga + error * xs[i], gb + error
            haa, hab, hbb = haa + curvature * xs[i] * xs[i], hab + curvature * xs[i], hbb + curvature
        loss += np.log(product)
    ga, haa, hbb = ga + 2 * RIDGE * a, haa + 2 * RIDGE, hbb + 1e-14
    determinant = haa * hbb - hab * hab
    return loss + RIDGE * a * a, (hab * gb - hbb * ga) / determinant, (hab * ga - haa * gb) / determinant


@hot
def _minimise(x: Array, target: Array, used: Array, a: float, b: float) -> tuple[float, float]:
    loss, da, db = _newton(x, target, used, a, b)
    for _ in range(200):
        size = abs(da) + abs(db)
        if size < 1e-2:  # convergence is quadratic, so the last step needs no check
            return a + da, b + db
        step = min(1.0, (4 + abs(a)) / size)
        while True:
            trial = _newton(x, target, used, a + step * da, b + step * db)
            if trial[0] <= loss + 1e-13 or not step * size > 1e-9:
                break
            step /= 2
        a, b = a + step * da, b + step * db
        loss, da, db = trial
    return a, b


@inline
def _least(x: Array, labels: Array, label: float, sign: float) -> float:
    """The least sign × x in one class. An integer minimum vectorises, and a float one does not."""
    least: Any = 1 << 62
    for i in range(len(labels)):
        least = min(least, np.int64(sign * x[i] * 1e12) if labels[i] == label else 1 << 62)
    return least * 1e-12


@hot
def _fit(
    scores: Array,
    labels: Array,
    hard: bool,
    slope: float,
    intercept: float,
    x: Array,
    target: Array,
    used: Array,
) -> tuple[float, float, bool]:
    """Slope, intercept, and whether a gap between the classes saturated them."""
    n = len(scores)
    mean = P = squares = covariance = 0.0
    for i in range(n):
        mean, P = mean + scores[i], P + labels[i]
    mean, N = mean / n, n - P
    for i in range(n):
        squares += (scores[i] - mean) ** 2
        covariance += (scores[i] - mean) * labels[i]
    high, low = (1.0, 0.0) if hard and P * N > 0 else ((P + 1) / (P + 2), 1 / (N + 2))
    prior = (P * high + N * low) / n
    flat = np.log(prior / (1 - prior))
    if covariance <= 0 or squares <= 1e-18 * n or P * N == 0:
        return 0.0, flat, False
    deviation = np.sqrt(squares / (n - 1))
    for i in range(n):
        x[i], target[i] = (scores[i] - mean) * (1 / deviation), low + (high - low) * labels[i]
    a, b = (slope * deviation, intercept + slope * mean) if slope > 0 else (2.0, flat)
    lowest, highest = _least(x, labels, 1.0, 1.0), -_least(x, labels, 0.0, -1.0)
    separated = hard and lowest - highest > 1e-3
    if separated:
        # Only the ridge bounds the slope. Start near where it balances the rows beside the gap.
        gap = lowest - highest
        a = 2 / gap * np.log(gap * gap * np.sqrt(n) / (64 * RIDGE))
        b = -a * (lowest + highest) / 2
    a, b = _minimise(x, target, used, a, b)
    return a / deviation, b - a * mean / deviation, separated


@jit
def calibrate(scores: Array, labels: Array, hard: bool, near: Array) -> Array:
    """Fit each row of `scores` (models, n), with the rows of `labels` used in rotation.

    Returns (models, 3): slope, intercept, and 1 where saturated. `near` is such a row from a
    similar model, or zeros.
    """
    n = scores.shape[1]
    work = np.zeros((3, (n + LANES - 1) // LANES * LANES))
    work[2, :n] = 1.0
    slope = 0.0 if near[2] else near[0]
    fits = np.empty((len(scores), 3))
    for m in range(len(scores)):
        a, b, saturated = _fit(
            scores[m], labels[m % len(labels)], hard, slope, near[1], work[0], work[1], work[2]
        )
        fits[m, 0], fits[m, 1], fits[m, 2] = a, b, saturated
    return fits


def fit_logistic(scores: Array, labels: Array, calibration: str) -> Array:
    """`calibrate` for one model."""
    rows = (np.array(values, dtype=float, ndmin=2) for values in (scores, labels))
    return calibrate(*rows, calibration == "weka", np.zeros(3))[0]
