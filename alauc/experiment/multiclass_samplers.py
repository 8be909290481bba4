"""The samplers' forms for three or more classes. Given two, each reduces to its binary form."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, cast

import numpy as np

import alauc_core as core
from alauc_core import Floats, Rows, Sampler, State


class _Margins:
    """Shows the gap between the two likeliest classes as h(x), for whatever looks only at |h(x)|."""

    def __init__(self, model: core.Model) -> None:
        self.model = model

    def scores(self, rows: Rows) -> Floats:
        second, first = np.sort(self.model.posteriors(rows), axis=1)[:, -2:].T
        return np.log(first) - np.log(second)


def _by_margin(s: State) -> State:
    return replace(s, model=cast(Any, _Margins(s.model)))


def closest(s: State) -> int:
    """Closest: the row nearest the boundary between its two likeliest classes."""
    return core.closest(_by_margin(s))


def random_cs(s: State) -> int:
    return core.random_cs(_by_margin(s))


def expected(s: State, x: Rows, value: Callable[[Floats], Floats]) -> Floats:
    """Σ_c P(c|x) value(h_xc). `value` gets the pool's posteriors, (candidates, classes, len(pool))."""
    values = []
    for block in s.model.look_ahead(x, s.pool, log_odds=True):
        for part in np.array_split(block, min(len(block), 1 + block.size // 100_000)):  # stays in cache
            binary = 1 / (1 + np.exp(-np.clip(part, -40, 40)))
            outcomes = []
            for c in range(part.shape[2]):
                p = binary[:, 0].copy()
                p[:, c] = binary[:, 1, c]
                p *= 1 / p.sum(1, keepdims=True)
                outcomes.append(value(p))
            values.append(np.stack(outcomes, 1))
    return np.vecdot(s.model.posteriors(x), np.concatenate(values))


def ers(s: State) -> int:
    """ERS: the least expected entropy of the pool's posteriors."""
    x = _by_margin(s).candidates()
    return s.best(x, expected(s, x, lambda p: np.vecdot(p, np.log(p)).sum(1, dtype=float)))


def estauc(s: State) -> int:
    """ESTAUC: equation (1) for each class against the rest, summed."""
    x = _by_margin(s).candidates()
    return s.best(x, expected(s, x, lambda p: core.self_ordered_pairs(np.log(p / (1 + 1e-7 - p))).sum(1)))


MULTICLASS: dict[str, Sampler] = {
    "closest": closest,
    "ers": ers,
    "estauc": estauc,
    "random": core.random,
    "random-cs": random_cs,
}
