"""What people would do without alauc, as rivals in a comparison."""

from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression

from alauc.experiment.runner import run
from alauc.experiment.summary import Interval, interval
from alauc.learn.refit import Array, Fitted, RefitModel

ROUNDS = 5  # times that a pipeline is fitted again, and compared


class Pipeline(NamedTuple):
    learner: Any
    sampler: str
    most_repeats: int


PIPELINES = {
    "logistic regression on random labels": Pipeline(LogisticRegression(max_iter=1000), "random", 10),
    "a random forest on random labels": Pipeline(RandomForestClassifier(), "random", 1),  # it is slow
    "logistic regression on its least sure rows": Pipeline(LogisticRegression(max_iter=1000), "closest", 10),
}


class InRounds(BaseEstimator):
    """A learner that is fitted again only after each `size` further labels."""

    def __init__(self, learner: Any, size: int) -> None:
        self.learner = learner
        self.size = size

    def start(self, X: Any, rows: Array, labels: Array, shared: dict[Any, Any]) -> RefitModel:
        return _RoundModel(self.learner, X, rows, labels, self.size)

    def fit(self, X: Any, y: Any) -> Self:
        raise TypeError("InRounds only starts models for active learning. Fit its learner instead.")


class _RoundModel(RefitModel):
    def __init__(self, learner: Any, X: Any, rows: Array, labels: Array, size: int) -> None:
        super().__init__(learner, X, rows, labels)
        self.size, self.waiting = size, dict[int, int]()

    def add(self, row: int, label: int) -> None:
        self.waiting[row] = label
        if len(self.waiting) == self.size:
            while self.waiting:
                super().add(*self.waiting.popitem())

    def scores_of(self, snapshots: list[Fitted], Z: Any) -> Array:
        return self._once_each(super().scores_of, snapshots, Z)

    def posteriors_of(self, snapshots: list[Fitted], Z: Any) -> Array:
        return self._once_each(super().posteriors_of, snapshots, Z)

    def _once_each(self, read: Any, snapshots: list[Fitted], Z: Any) -> Array:
        return read(snapshots[:: self.size], Z)[np.arange(len(snapshots)) // self.size]


def usual_curves(data: Any, repeats: int, n_initial: int, n_queries: int, **options: Any) -> pd.DataFrame:
    """As from `run`, with each pipeline as a sampler, at the sizes where it was fitted."""
    size, parts = max(1, n_queries // ROUNDS), []
    for name, (learner, sampler, most_repeats) in PIPELINES.items():
        settings: dict[str, Any] = {
            "repeats": min(repeats, most_repeats),
            "n_initial": n_initial,
            "n_queries": n_queries,
        }
        parts.append(run(data, {name: sampler}, learner=InRounds(learner, size), **settings, **options))
    curves = pd.concat(parts, ignore_index=True).drop(columns="queried")
    return curves[(curves["n_labeled"] - n_initial) % size == 0].reset_index(drop=True)


def leads(own: pd.DataFrame, usual: pd.DataFrame) -> dict[str, Interval]:
    """How far one sampler's curves lie above each pipeline's, in mean AUC, paired by fold and repeat."""
    keys, found = ["fold", "repeat", "n_labeled"], {}
    for name, theirs in usual[usual["n_labeled"] > usual["n_labeled"].min()].groupby("sampler", sort=False):
        gaps = (own.set_index(keys)["auc"] - theirs.set_index(keys)["auc"]).dropna()
        found[str(name)] = interval(gaps.groupby("fold").mean().to_numpy())
    return found
