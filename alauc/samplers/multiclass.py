"""The samplers' forms for three or more classes. Given two, each reduces to its binary form."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, cast

import numpy as np

import alauc_core as core
from alauc.samplers.steer import steer_multiclass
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


def closest_multiclass(s: State) -> int:
    """Closest: the row nearest the boundary between its two likeliest classes."""
    return core.closest(_by_margin(s))


def random_cs_multiclass(s: State) -> int:
    return core.random_cs(_by_margin(s))


def expected(s: State, x: Rows, value: Callable[[Floats, Floats], Floats]) -> Floats:
    """Σ_c P(c|x) value(h_xc) for each candidate x.

    `value` gets the binary models' P(+) on the pool once they have learnt x as negative, and as positive,
    each (candidates, classes, len(pool)). It returns (candidates, classes).
    """
    values = []
    for block in s.model.look_ahead(x, s.pool, log_odds=True):
        for part in np.array_split(block, min(len(block), 1 + block.size // 100_000)):  # stays in cache
            binary = 1 / (1 + np.exp(-np.clip(part, -40, 40)))
            values.append(value(binary[:, 0], binary[:, 1]))
    return np.vecdot(s.model.posteriors(x), np.concatenate(values))


def _totals(no: Floats, yes: Floats) -> Floats:
    """For each class c, its own `yes` plus every other class's `no`."""
    return (1 - np.eye(no.shape[1], dtype=no.dtype)) @ no + yes


def ers_multiclass(s: State) -> int:
    """ERS: the least expected entropy of the pool's posteriors."""

    def log_likelihood(no: Floats, yes: Floats) -> Floats:
        # For p = b / Σb, Σ p log p = Σ b log b / Σb − log Σb
        total = _totals(no, yes)
        return (_totals(no * np.log(no), yes * np.log(yes)) / total - np.log(total)).sum(-1)

    x = _by_margin(s).candidates()
    return s.best(x, expected(s, x, log_likelihood))


def estauc_multiclass(s: State) -> int:
    """ESTAUC: equation (1) for each class against the rest, summed."""

    def pairs(no: Floats, yes: Floats) -> Floats:
        totals, values = _totals(no, yes) * (1 + 1e-6), np.empty(no.shape[:2])
        for c in range(no.shape[1]):
            b = no.copy()
            b[:, c] = yes[:, c]
            values[:, c] = core.self_ordered_pairs(np.log(b / (totals[:, [c]] - b))).sum(1)
        return values

    x = _by_margin(s).candidates()
    return s.best(x, expected(s, x, pairs))


MULTICLASS: dict[str, Sampler] = {
    "closest": closest_multiclass,
    "ers": ers_multiclass,
    "estauc": estauc_multiclass,
    "random": core.random,
    "random-cs": random_cs_multiclass,
    "steer": steer_multiclass,
}
