"""Logistic maps from scores to probabilities, fitted to a model's own training scores.

"weka" follows SMO's -M option: hard targets, and a ridge of 1e-8 on the standardised slope.
"platt" smooths the targets (Platt, 2000). The slope is never negative, so probabilities
never run against the scores.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from alauc.learn.svm import lanes
from alauc.learn.svm.jit import inline, jit
from alauc.learn.svm.lanes import DOUBLES, full, larger, least, load, magnitude, smaller, store, total, where

Array = NDArray[Any]

CALIBRATIONS = ("platt", "weka")
RIDGE = 1e-8
BLOCK = 512  # a product of this many factors below 2 cannot overflow
_SERIES = lanes.DOUBLE_SERIES[:9]  # good to a relative 1e-9


@inline
def _newton(x: Array, target: Array, used: Array, a: float, b: float) -> tuple[float, float, float]:
    """The loss at log-odds a x + b, and Newton's step in a and b."""
    loss, linear = RIDGE * a * a, full(x, 0)
    errors = errors_x = curvatures = curvatures_x = curvatures_xx = linear
    for start in range(0, len(x), BLOCK):
        product = full(x, 1)  # one logarithm for the block
        for i in range(start, min(start + BLOCK, len(x)), DOUBLES):
            xs, t, w = load(x, i), load(target, i), load(used, i)
            z = a * xs + b
            e = lanes.exp2(larger(magnitude(z) * -lanes.LOG2_E, -800), _SERIES) * w
            q = 1 / (1 + e)
            wrong = where(z > 0, w - t, t)  # the target's share on the less likely side
            error, curvature = where(z > 0, wrong - e * q, e * q - wrong), e * q * q
            product *= 1 + e
            linear += wrong * magnitude(z)
            errors, errors_x = errors + error, errors_x + error * xs
            curvatures, curvatures_x = curvatures + curvature, curvatures_x + curvature * xs
            curvatures_xx += curvature * xs * xs
        loss += np.log(lanes.product(product))
    ga, gb = total(errors_x) + 2 * RIDGE * a, total(errors)
    haa, hab, hbb = total(curvatures_xx) + 2 * RIDGE, total(curvatures_x), total(curvatures) + 1e-14
    determinant = haa * hbb - hab * hab
    return loss + total(linear), (hab * gb - hbb * ga) / determinant, (hab * ga - haa * gb) / determinant


@inline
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
def _fit(
    x: Array, labels: Array, used: Array, hard: bool, slope: float, intercept: float, target: Array
) -> tuple[float, float, bool]:
    """Slope, intercept, and whether a gap between the classes saturated them. Standardises the scores x."""
    count = scores = positives = squares = covariance = full(x, 0)
    for i in range(0, len(x), DOUBLES):
        count, scores, positives = count + load(used, i), scores + load(x, i), positives + load(labels, i)
    n, P = total(count), total(positives)
    mean, N = total(scores) / n, n - P
    for i in range(0, len(x), DOUBLES):
        centred = (load(x, i) - mean) * load(used, i)
        squares, covariance = squares + centred * centred, covariance + centred * load(labels, i)
    high, low = (1.0, 0.0) if hard and P * N > 0 else ((P + 1) / (P + 2), 1 / (N + 2))
    prior = (P * high + N * low) / n
    if total(covariance) <= 0 or total(squares) <= 1e-18 * n or P * N == 0:
        return 0.0, np.log(prior / (1 - prior)), False
    deviation = np.sqrt(total(squares) / (n - 1))
    above = below = full(x, np.inf)
    for i in range(0, len(x), DOUBLES):
        xs, label, w = (load(x, i) - mean) * (1 / deviation), load(labels, i), load(used, i)
        store(x, i, xs * w)
        store(target, i, low * w + (high - low) * label)
        above = smaller(above, where(label > 0, xs, np.inf))
        below = smaller(below, where(label < w, 0 - xs, np.inf))
    lowest, highest = least(above), -least(below)  # positive and negative row
    separated = hard and lowest - highest > 1e-3
    if separated:
        # Only the ridge bounds the slope. Start near where it balances the rows beside the gap.
        gap = lowest - highest
        a = 2 / gap * np.log(gap * gap * np.sqrt(n) / (64 * RIDGE))
        b = -a * (lowest + highest) / 2
    elif slope > 0:
        a, b = slope * deviation, intercept + slope * mean
    else:
        a, b = 2.0, np.log(prior / (1 - prior))
    a, b = _minimise(x, target, used, a, b)
    return a / deviation, b - a * mean / deviation, separated


@jit
def calibrate_residuals(residuals: Array, y: Array, hard: bool, near: Array) -> Array:
    """`calibrate` for the solver's arrays, where a score is y plus its residual and padding has y = 0."""
    width = y.shape[1]
    work = lanes.aligned(np.empty(4 * width + DOUBLES), 4, width)
    x, labels, used, target = work[0], work[1], work[2], work[3]
    slope, fits = 0.0 if near[2] else near[0], np.empty((len(residuals), 3))
    for m in range(len(residuals)):
        turn = m % len(y)
        for i in range(0, width, DOUBLES):
            sign = load(y, (turn, i))
            store(x, i, where(magnitude(sign) > 0, load(residuals, (m, i)) + sign, 0))
            store(labels, i, larger(sign, 0))
            store(used, i, magnitude(sign))
        a, b, saturated = _fit(x, labels, used, hard, slope, near[1], target)
        fits[m, 0], fits[m, 1], fits[m, 2] = a, b, saturated
    return fits


@jit
def calibrate(scores: Array, labels: Array, hard: bool, near: Array) -> Array:
    """Fit each row of `scores` (models, n), with the rows of `labels` used in rotation.

    Returns (models, 3): slope, intercept, and 1 where saturated. `near` is such a row from a
    similar model, or zeros.
    """
    n = scores.shape[1]
    width = lanes.padded(n, DOUBLES)
    residuals, y = np.zeros((len(scores), width)), np.zeros((len(labels), width))
    for m in range(len(scores)):
        turn = m % len(labels)
        for i in range(n):
            y[turn, i] = 2 * labels[turn, i] - 1
            residuals[m, i] = scores[m, i] - y[turn, i]
    return calibrate_residuals(residuals, y, hard, near)


def fit_logistic(scores: Array, labels: Array, calibration: str) -> Array:
    """`calibrate` for one model."""
    rows = (np.array(values, dtype=float, ndmin=2) for values in (scores, labels))
    return calibrate(*rows, calibration == "weka", np.zeros(3))[0]
