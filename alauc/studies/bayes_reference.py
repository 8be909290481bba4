"""scikit-learn's naive Bayes for mixed columns, against which `alauc.NaiveBayes` is checked and timed."""

from functools import partial
from time import process_time
from timeit import repeat
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.naive_bayes import CategoricalNB, GaussianNB
from sklearn.preprocessing import OrdinalEncoder

from alauc.common.parallel import one_thread
from alauc.learn.bayes import NaiveBayes
from alauc.learn.datasets import load
from alauc.learn.encoding import Encoder
from alauc.learn.models import Model, start_model

Array = NDArray[Any]


class ReferenceBayes(ClassifierMixin, BaseEstimator):
    """GaussianNB times CategoricalNB. The first columns are category codes, with these numbers of levels."""

    def __init__(self, levels: list[int], alpha: float, var_smoothing: float) -> None:
        self.levels = levels
        self.alpha = alpha
        self.var_smoothing = var_smoothing

    def fit(self, X: Array, y: Array) -> Self:
        k = len(self.levels)
        parts = [
            (slice(0, k), CategoricalNB(alpha=self.alpha, min_categories=self.levels)),
            (slice(k, X.shape[1]), GaussianNB(var_smoothing=self.var_smoothing)),
        ]
        self.parts_ = [(own, model.fit(X[:, own], y)) for own, model in parts if own.stop > own.start]
        self.surplus_ = (len(self.parts_) - 1) * np.log(np.bincount(y) / len(y))  # each part counts the prior
        return self

    def decision_function(self, X: Array) -> Array:
        return np.diff(self._log_joint(X))[:, 0]

    def predict_proba(self, X: Array) -> Array:
        return softmax(self._log_joint(X), axis=1)

    def _log_joint(self, X: Array) -> Array:
        return sum(model.predict_joint_log_proba(X[:, own]) for own, model in self.parts_) - self.surplus_


def both_models(dataset: str, rows: Array) -> tuple[Model, Model]:
    """`NaiveBayes` on the encoded table, and the reference on that table with its categories as codes."""
    table, y = load(dataset)
    encoder, learner = Encoder().fit(table), NaiveBayes()
    X = encoder.transform(table)
    blocks = [X[:, column.outputs] for column in encoder.columns_]
    codes = np.column_stack([block @ np.arange(1, block.shape[1] + 1) for block in blocks])
    categorical = np.array([column.kind == "category" for column in encoder.columns_])
    categorical |= np.isin(codes, (0, 1)).all(0)
    ordinal = OrdinalEncoder().fit_transform(codes)[:, categorical]
    reference = ReferenceBayes((ordinal.max(0) + 1).astype(int).tolist(), **learner.get_params())
    coded, labels = np.hstack([ordinal, codes[:, ~categorical]]), y.to_numpy()[rows]
    return start_model(learner, X, rows, labels), start_model(reference, coded, rows, labels)


def look_ahead_speed(datasets: list[str], n_labeled: int = 90, n_candidates: int = 100) -> pd.DataFrame:
    """Processor seconds for one look-ahead of each, on one thread, and the largest gap in their log-odds."""
    results = {}
    for name in datasets:
        order = np.random.default_rng(0).permutation(len(load(name)[1]))
        pool = order[n_labeled:]
        ours, theirs = (
            partial(_all, m, pool[:n_candidates], pool) for m in both_models(name, order[:n_labeled])
        )
        with one_thread():
            start, expected, refit = process_time(), theirs(), process_time()
            closed = float(np.median(repeat(ours, timer=process_time, repeat=9, number=1)))
        gap = np.abs(ours() - expected) / np.maximum(1, np.abs(expected))
        results[name] = {"closed": closed, "refit": refit - start, "gap": gap.max()}
    return pd.DataFrame.from_dict(results, orient="index").eval("ratio = refit / closed")


def _all(model: Model, candidates: Array, pool: Array) -> Array:
    return np.concatenate([*model.look_ahead(candidates, pool)])
