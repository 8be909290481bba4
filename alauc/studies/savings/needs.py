"""How many labels a workflow needs for the AUC at which the usual ones end."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from alauc.experiment.summary import COVERAGE, Interval
from alauc_core import Floats


def labels_to_reach(target: float, curve: Floats, sizes: Floats) -> float:
    """Read off a straight line between rounds, from an AUC of ½ with no labels. Infinite if never reached."""
    curve, sizes = np.append(0.5, curve), np.append(0, sizes)
    if not (curve >= target).any():
        return np.inf
    at = int((curve >= target).argmax())
    before = max(at - 1, 0)
    return float(np.interp(target, curve[[before, at]], sizes[[before, at]]))


def shares(curves: pd.DataFrame, baselines: Sequence[str], resamples: int = 2000) -> dict[str, Interval]:
    """For each workflow, its labels over those of the better baseline, at that baseline's last AUC.

    The curves are means over tables. The interval resamples the tables, so it speaks of others like them.
    """
    means = curves.pivot_table("auc", "dataset", ["sampler", "n_labeled"])
    sizes, n = np.sort(curves["n_labeled"].unique()), len(means)
    weights = np.vstack([np.ones(n), np.random.default_rng(0).multinomial(n, np.ones(n) / n, resamples)]) / n
    drawn = {title: weights @ means[title].to_numpy() for title in curves["sampler"].unique()}
    targets = np.max([drawn[title][:, -1] for title in baselines], axis=0)
    needed = {
        title: np.array([labels_to_reach(*pair, sizes) for pair in zip(targets, own, strict=True)])
        for title, own in drawn.items()
    }
    usual = np.maximum(np.min([needed[title] for title in baselines], axis=0), 1)
    ends = [(1 - COVERAGE) / 2, (1 + COVERAGE) / 2]
    return {
        title: Interval(own[0] / usual[0], *np.quantile((own / usual)[1:], ends, method="nearest"))
        for title, own in needed.items()
    }
