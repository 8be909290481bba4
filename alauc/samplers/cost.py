"""Cost curves (Drummond and Holte, 2006), and a sampler that lowers them.

At probability cost c, a threshold's normalised expected cost is c FNR + (1 − c) FPR. The lower
envelope takes the best threshold at each c.
"""

from functools import partial
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import isotonic_regression

import alauc_core as core
from alauc_core import Floats, Sampler, State


def check_range(low: Any, high: Any) -> None:
    if not (isinstance(low, Real) and isinstance(high, Real) and 0 <= float(low) < float(high) <= 1):
        raise ValueError(f"A range of probability costs needs 0 ≤ low < high ≤ 1, not {low!r} to {high!r}.")


def hull(scores: Floats, p: NDArray[Any]) -> Floats:
    """The rate of positives on each row's stretch of the ROC convex hull, in order of rising score.

    That is the isotonic fit to p, which holds labels or probabilities.
    """
    rates = core.in_order(np.asarray(scores, dtype=float), p).reshape(-1, len(p))
    offsets = 2.0 * np.arange(len(rates))[:, None]  # keeps the rows apart, so one call fits them all
    fitted = isotonic_regression((rates + offsets).ravel()).x.reshape(rates.shape) - offsets
    return fitted.clip(0, 1).reshape(scores.shape)


def envelope(p: Floats, costs: Floats) -> Floats:
    """The lower envelope at each probability cost, for one vector of calibrated probabilities."""
    return np.minimum(np.outer(costs, p / p.sum()), np.outer(1 - costs, (1 - p) / (1 - p).sum())).sum(1)


def mean_envelope(p: Floats, low: float, high: float) -> Floats:
    """The envelope's exact mean height from low to high, for calibrated p along the last axis.

    Each row is called negative at cost c a or positive at cost (1 − c) b, whichever is less, where a and
    b are its shares of the positives and of the negatives. So no sort is needed.
    """
    a, b = (q / np.maximum(q.sum(-1, keepdims=True), 1e-30) for q in (p, 1 - p))
    turn = np.clip(b / (a + b), low, high)
    area = np.vecdot(a, (turn - low) * (turn + low)) + np.vecdot(b, (high - turn) * (2 - high - turn))
    return area / (2 * (high - low))


def least_cost(s: State, low: float = 0.0, high: float = 1.0) -> int:
    """The least expected lower envelope on U, with probabilities in place of U's labels."""
    check_range(low, high)
    x = s.candidates()
    if s.truth is None:
        cost = core.expected(s, x, s.p(x), lambda z: mean_envelope(core.sigmoid(z), low, high), True)
    else:
        truth = s.truth[s.pool]
        cost = core.expected(s, x, s.p(x), lambda h: mean_envelope(hull(h, truth), low, high))
    return s.best(x, -cost)


def cost_sampler(low: float, high: float) -> Sampler:
    """The cost-curve sampler for probability costs from low to high."""
    check_range(low, high)
    return partial(least_cost, low=low, high=high)
