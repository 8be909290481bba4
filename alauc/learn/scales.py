"""Two ways to blend a column's standard score with its rank, as knots for `np.interp`."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def robust_curve(ordered: Array) -> tuple[Array, Array]:
    """Knots of the map to a z-score clipped at 3, mixed three to one with the rank, and standardised.

    The clip tames long tails, and the rank spreads the values that a skewed column crowds together.
    """
    span = ordered[-1] - ordered[0]
    mean, deviation = ordered.mean(), (ordered / span).std() * span  # squares of tiny values would vanish
    corners = np.clip([mean - 3 * deviation, mean + 3 * deviation], ordered[0], ordered[-1])
    knots = np.union1d(ordered[np.linspace(0, len(ordered) - 1, 64).astype(int)], corners)
    sample = ordered[np.linspace(0, len(ordered) - 1, min(len(ordered), 20_000)).astype(int)]

    def standardised(heights: Array) -> Array:
        values = np.interp(sample, knots, heights)
        return (heights - values.mean()) / values.std()

    ranks = np.searchsorted(ordered, knots) + np.searchsorted(ordered, knots, "right")
    return knots, standardised(3 * np.clip((knots - mean) / deviation, -3, 3) + standardised(ranks / 2))


def even_scale(column: Array) -> tuple[Array, Array]:
    """A column's values, and what each becomes: the mean of its standard score and its rank's.

    Ranks spread out a skewed column. A two-valued column becomes ±1, so a rare level stays modest.
    """
    values, counts = np.unique(column.astype(float), return_counts=True)
    if len(values) <= 2:
        return values, 2.0 * np.arange(len(values)) - 1
    both, share = np.array([values, counts.cumsum() - counts / 2]), counts / len(column)
    both -= (both @ share)[:, None]
    return values, np.clip(both / np.sqrt(both**2 @ share)[:, None], -6, 6).mean(0)
