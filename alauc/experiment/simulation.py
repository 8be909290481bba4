"""How often does each test find a difference? Whole studies, repeated on fresh data with a known answer.

The data are two Gaussians that treat all features alike. The learner is the nearest class mean, and no
sampler adapts, so thousands of trials are a few array operations.
"""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

import alauc_core as core
from alauc.common.checks import check_count
from alauc.experiment.significance import corrected_t, five_by_two, paired_t, sign_test

Array = NDArray[Any]

ROWS, FEATURES, SHIFT = 200, 4, 0.6
INITIAL, SIZES = 6, (16, 26, 36)
REPEATS, DATASETS = 10, 9  # as in the paper
PAIRS = {
    "Twins": ("random", "random again"),  # equal on every data set
    "Mirror images": ("first feature", "second feature"),  # equal on average over data sets
    "One is better": ("random", "a third as many"),
}


def rejection_rates(studies: int = 400, alpha: float = 0.05, seed: int = 0) -> pd.DataFrame:
    """The share of studies in which each test (a row) separates each pair of samplers (a column)."""
    check_count("studies", studies, DATASETS)
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((studies, ROWS, FEATURES)) + SHIFT * (np.arange(ROWS) % 2 - 0.5)[:, None]
    tenfold = _cross_validate(X, 10, REPEATS, rng)
    halves = [_cross_validate(X, 2, REPEATS, rng) for _ in range(5)]
    groups = rng.random((10 * studies, studies)).argpartition(DATASETS - 1)[:, :DATASETS]
    rates = {}
    for title, (a, b) in PAIRS.items():
        d = (tenfold[a] - tenfold[b]).mean(-1)  # study, fold, repeat
        d_halves = np.hstack([(run[a] - run[b]).mean((2, 3)) for run in halves])
        trials = (np.moveaxis(tenfold[name].reshape(studies, -1, len(SIZES)), 0, 1) for name in (a, b))
        rates[title] = {
            "The paper's rule": np.abs(np.median(core.confidence(*trials), -1)) >= 0.60,
            "Paired t over trials": paired_t(d.reshape(studies, -1)) < alpha,
            "Paired t over folds": paired_t(d.mean(-1)) < alpha,
            "Corrected resampled t": corrected_t(d.mean(-1), 1 / 9) < alpha,
            "5×2cv": five_by_two(d_halves) < alpha,
            "Friedman, nine data sets": sign_test(d.mean((1, 2))[groups]) < alpha,
        }
    return pd.DataFrame(rates).map(np.mean).rename_axis("Test")


def _cross_validate(X: Array, folds: int, repeats: int, rng: np.random.Generator) -> dict[str, Array]:
    """Each sampler's AUCs, (studies, folds, repeats, sizes). Odd rows are the positives."""
    pairs = rng.permutation(ROWS // 2)
    X = X[:, np.stack([2 * pairs, 2 * pairs + 1], 1).ravel()]
    aucs: dict[str, list[Array]] = {}
    for test in np.split(np.arange(ROWS), folds):
        pool = np.delete(X, test, 1)
        shape = (len(X), repeats, pool.shape[1])
        initial = np.zeros(shape, np.float32)
        start = 2 * rng.integers(shape[2] // 2, size=(*shape[:2], INITIAL // 2))  # half of each class
        np.put_along_axis(initial, np.concatenate([start, start + 1], -1), 100, -1)
        utilities = {name: rng.random(shape, np.float32) for name in PAIRS["Twins"]}
        for feature, name in enumerate(PAIRS["Mirror images"]):
            utilities[name] = np.abs(pool[:, None, :, feature]).astype(np.float32)
        orders = {
            name: (-initial - utility).argsort()[..., : SIZES[-1]] for name, utility in utilities.items()
        }
        sizes = dict.fromkeys(orders, np.array(SIZES))
        orders["a third as many"] = orders["random again"]
        sizes["a third as many"] = INITIAL + (np.array(SIZES) - INITIAL) // 3
        for name, order in orders.items():
            scores = _mean_difference(pool, order, sizes[name]) @ X[:, None, test].swapaxes(-1, -2)
            aucs.setdefault(name, []).append(core.auc(scores.astype(np.float32), test % 2 == 1))
    return {name: np.stack(values, 1) for name, values in aucs.items()}


def _mean_difference(pool: Array, order: Array, sizes: Array) -> Array:
    """The positives' mean less the negatives', over the first rows in `order`."""
    used = np.arange(order.shape[-1]) < sizes[:, None]
    positive, negative = (used & (order % 2 == label)[..., None, :] for label in (1, 0))
    weights = positive / positive.sum(-1, keepdims=True) - negative / negative.sum(-1, keepdims=True)
    return weights @ pool[np.arange(len(pool))[:, None, None], order]
