"""Trials as they are stored."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray


class Trial(NamedTuple):
    queried: NDArray[Any]  # positions in the data, in the order asked
    auc: NDArray[Any]  # on the test fold: before any query, then after each

    def first(self, n_queries: int) -> "Trial":
        return Trial(self.queried[:n_queries], self.auc[: n_queries + 1])

    def equals(self, other: "Trial") -> bool:
        return all(np.array_equal(a, b, equal_nan=True) for a, b in zip(self, other, strict=True))


Place = tuple[int, int]  # fold, repeat
Trials = dict[Place, Trial]


def curve_columns(trials: Trials, n_initial: int) -> dict[str, Any]:
    """A row for each trial and size of L, with −1 as the row queried for the initial model."""
    places = sorted(trials)
    lengths = np.array([len(trials[place].auc) for place in places])
    fold, repeat = np.repeat(np.array(places), lengths, axis=0).T
    step = np.arange(lengths.sum()) - np.repeat(lengths.cumsum() - lengths, lengths)
    queried = np.full(len(step), -1)
    queried[step > 0] = np.concatenate([trials[place].queried for place in places])
    auc = np.concatenate([trials[place].auc for place in places])
    return {"fold": fold, "repeat": repeat, "n_labeled": n_initial + step, "auc": auc, "queried": queried}
