"""A column's standard score blended with its rank, as knots for `np.interp`."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def robust_curve(ordered: Array) -> tuple[Array, Array]:
    """Knots of the map to a z-score clipped at 3, mixed three to one with the rank, and standardised.

    The clip tames long tails, and the rank spreads the values that a skewed column crowds together.
    """
    mean, deviation = _moments(ordered)
    corners = np.clip([mean - 3 * deviation, mean + 3 * deviation], ordered[0], ordered[-1])
    knots = np.union1d(ordered[np.linspace(0, len(ordered) - 1, 64).astype(int)], corners)
    score, rank = _score_and_rank(knots, ordered)
    return knots, _standardised(3 * np.clip(score, -3, 3) + rank, knots, ordered)


def even_scale(column: Array) -> tuple[Array, Array]:
    """The teacher's blend: an even mix. Two values become ±1, so that a rare level stays modest."""
    ordered = np.sort(column.astype(float))
    knots = np.unique(ordered)
    if len(knots) <= 2:
        return knots, 2.0 * np.arange(len(knots)) - 1
    return knots, np.clip(_score_and_rank(knots, ordered), -6, 6).mean(0)


def _score_and_rank(knots: Array, ordered: Array) -> tuple[Array, Array]:
    """At each knot, the standard score of the value and that of its mid-rank."""
    mean, deviation = _moments(ordered)
    ranks = np.searchsorted(ordered, knots) + np.searchsorted(ordered, knots, "right")
    return (knots - mean) / deviation, _standardised(ranks / 2, knots, ordered)


def _moments(ordered: Array) -> tuple[float, float]:
    span = ordered[-1] - ordered[0]
    return ordered.mean(), (ordered / span).std() * span  # squares of tiny values would vanish


def _standardised(heights: Array, knots: Array, ordered: Array) -> Array:
    sample = ordered[np.linspace(0, len(ordered) - 1, min(len(ordered), 20_000)).astype(int)]
    values = np.interp(sample, knots, heights)
    return (heights - values.mean()) / values.std()
