"""Squared error as bias plus variance."""

from functools import partial
from typing import Any, NamedTuple

import pandas as pd

from alauc.common.checks import check_count
from alauc.experiment.runner import run
from alauc.experiment.scoring import predictions
from alauc.experiment.splits import SeparatePools
from alauc.learn.datasets import gaussian
from alauc_core import Floats

POOL_ROWS, TEST_ROWS = 900, 1000  # a pool as large as in the paper's experiment


class Decomposition(NamedTuple):
    bias: float  # squared, as in the lecture
    variance: float


def decompose(estimates: Floats, target: Floats) -> Decomposition:
    """`estimates` (models, points) come from independent training sets. The parts sum to their mean error.

    The mean of m models still holds 1/m of their variance, which is taken out of the bias.
    """
    if len(estimates) < 2:
        raise ValueError("A variance needs at least two models.")
    variance = estimates.var(0, ddof=1).mean()
    return Decomposition(((estimates.mean(0) - target) ** 2).mean() - variance / len(estimates), variance)


def on_gaussians(
    shift: float, samplers: Any, pools: int = 20, **settings: Any
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Bias and variance of each sampler's last probabilities against the true posteriors; and the curves.

    Each trial has a pool of its own. Folds of one data set share most rows, so an active sampler would pick
    the same ones in each and pass its variance off as bias. `settings` go to `alauc.run`.
    """
    check_count("pools", pools, 2)
    source = partial(gaussian, shift=shift, n=pools * POOL_ROWS + TEST_ROWS)
    data, truth = {f"gaussian-0-{shift:g}-pools": source}, source()[2][-TEST_ROWS:]
    curves = run(data, samplers, folds=SeparatePools(pools, TEST_ROWS), repeats=1, **settings)
    last = curves["n_labeled"].max()
    found = predictions(curves, last, data).groupby("sampler", sort=False)["probability"]
    parts = {name: decompose(p.to_numpy().reshape(pools, -1), truth) for name, p in found}
    aucs = curves[curves["n_labeled"] == last].groupby("sampler")["auc"].mean()
    return pd.DataFrame(parts.values(), list(parts)).assign(auc=aucs), curves
