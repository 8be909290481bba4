"""A column's standard score blended with its rank, as knots for `np.interp`."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def interpolate(x: Array, knots: Array, heights: Array) -> Array:
    """`np.interp`, which finds the knots so much faster for values in order that sorting them pays."""
    order, values = x.argsort(), np.empty(len(x))
    values[order] = np.interp(x[order], knots, heights)
    return values


def robust_curve(ordered: Array) -> tuple[Array, Array]:
    """Knots of the map to a z-score clipped at 3, mixed three to one with the rank, and standardised.

    The clip tames long tails, and the rank spreads the values that a skewed column crowds together.
    """
    mean, deviation = _moments(ordered)
    corners = np.clip([mean - 3 * deviation, mean + 3 * deviation], ordered[0], ordered[-1])
    knots = np.union1d(ordered[_evenly(len(ordered), 64)], corners)
    score, rank = (knots - mean) / deviation, _rank(knots, ordered)
    return knots, _standardised(3 * np.clip(score, -3, 3) + rank, knots, ordered)


def even_scale(column: Array) -> tuple[Array, Array]:
    """The teacher's blend: an even mix. Two values become ±1, so that a rare level stays modest."""
    ordered = np.sort(column.astype(float))
    knots = np.unique(ordered)
    if len(knots) <= 2:
        return knots, 2.0 * np.arange(len(knots)) - 1
    mean, deviation = _moments(ordered)
    return knots, np.clip([(knots - mean) / deviation, _rank(knots, ordered)], -6, 6).mean(0)


def _rank(knots: Array, ordered: Array) -> Array:
    """The standard score of each knot's mid-rank."""
    ranks = np.searchsorted(ordered, knots) + np.searchsorted(ordered, knots, "right")
    return _standardised(ranks / 2, knots, ordered)


def _moments(ordered: Array) -> tuple[float, float]:
    span = ordered[-1] - ordered[0]
    return ordered.mean(), (ordered / span).std() * span  # squares of tiny values would vanish


def _standardised(heights: Array, knots: Array, ordered: Array) -> Array:
    values = np.interp(ordered[_evenly(len(ordered), min(len(ordered), 20_000))], knots, heights)
    return (heights - values.mean()) / values.std()


@lru_cache(maxsize=8)  # every column of a table asks for the same
def _evenly(length: int, count: int) -> Array:
    return np.linspace(0, length - 1, count).astype(int)
