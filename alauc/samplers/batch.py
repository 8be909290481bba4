"""The batch form of any sampler."""

from dataclasses import replace
from typing import Any, cast

import numpy as np
from sklearn.utils.extmath import row_norms

from alauc.common.checks import check_count
from alauc.learn.models import Model
from alauc_core import Floats, Rows, Sampler, State

NEAR = 0.01  # a near-duplicate is within this share of the typical distance between two rows


def pick_batch(sampler: Sampler, state: State, n: int) -> list[int]:
    """Up to n rows of the pool, best first. Leaves the state's model as it was.

    Each pick is made as if the earlier ones had been labelled: they are in `labeled` with guessed
    labels, and in `pending`. Copies of labelled rows, and near-duplicates of picks, come last.
    """
    check_count("n", n, 1)
    if n == 1 and len(state.pool):
        return [sampler(state)]
    if "copies" not in state.memory:
        state.memory["copies"] = _Copies(state.X)
    copies, model = state.memory["copies"], cast(Model, state.model)
    s, rest = state, state.pool
    turn = copies.of_any(rest, state.labeled) * 1  # how many times a row has had to wait
    picks: list[int] = []
    try:
        while len(picks) < n and len(rest):
            if picks:
                label = _guess(s, picks[-1])
                model.add(picks[-1], label)
                labeled, labels = np.append(s.labeled, picks[-1]), np.append(s.labels, label)
                s = replace(s, labeled=labeled, labels=labels, pending=tuple(picks))
            s = replace(s, pool=rest[turn == turn.min()])
            s.memory.pop("chances", None)
            row = sampler(s)
            if not isinstance(row, int | np.integer) or row not in s.pool:
                raise ValueError(
                    f"A sampler must return one row of state.pool, and this one returned {row!r}."
                )
            picks.append(int(row))
            rest, turn = rest[rest != row], (turn + copies.near(row)[rest])[rest != row]
    finally:
        for row in s.labeled[len(state.labeled) :][::-1].tolist():
            model.remove(row)
    return picks


def _guess(s: State, row: int) -> int:
    """The model's likeliest class, unless the sampler left its own chances of each class in memory.

    A draw from those makes the batch one of the sequences that single queries could have given.
    """
    rows, chances = s.memory.get("chances", (s.pool[:0], None))
    if row in rows:
        own = chances[rows == row][0]
        return int(s.rng.choice(len(own), p=own / own.sum()))
    scores = s.model.scores(np.array([row]))[0]
    return int(scores.argmax() if scores.ndim else scores > 0)


class _Copies:
    """Finds equal and nearly equal rows through their shadows on one random direction."""

    def __init__(self, X: Any) -> None:
        self.X = X
        self.shadow: Floats = X @ np.random.default_rng(0).normal(size=X.shape[1])
        # The median, so that an outlier does not make all other rows look alike.
        some = np.random.default_rng(0).integers(X.shape[0], size=(2, 200))
        gaps = row_norms(X[some[0]] - X[some[1]])
        self.typical = float(np.median(gaps[gaps > 0])) if gaps.any() else 1.0

    def of_any(self, rows: Rows, others: Rows) -> Any:
        known, slack = np.sort(self.shadow[others]), 1e-12 * self.typical * self.X.shape[1]
        return known.searchsorted(self.shadow[rows] - slack) < known.searchsorted(
            self.shadow[rows] + slack, "right"
        )

    def near(self, row: int) -> Any:
        radius = NEAR * self.typical
        found = np.abs(self.shadow - self.shadow[row]) <= 6 * radius  # all but one in 10⁸ of the near rows
        suspects = found.nonzero()[0]
        found[suspects] = row_norms(self.X[suspects] - self.X[np.full(len(suspects), row)]) <= radius
        return found
