"""Three or more classes: one binary model a class, each against the rest."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator

from alauc.learn.models import MAX_LABELS, Model, label_limit, start_model
from alauc_core import in_order

Array = NDArray[Any]

MAX_CLASSES = 50  # a look-ahead's work grows with the square
LABELS_BY_CLASSES = 200_000  # each class's model is fitted to every label
TINY = 1e-300


def for_classes(learner: Any, n_classes: int) -> Any:
    """The learner to give `start_model` for labels coded 0 to n_classes − 1."""
    if n_classes > MAX_CLASSES:
        raise ValueError(f"The labels hold {n_classes:,} classes, which is past the limit of {MAX_CLASSES}.")
    if n_classes <= 2 or isinstance(learner, OneAgainstRest):
        return learner
    return OneAgainstRest(learner, n_classes)


class OneAgainstRest(BaseEstimator):
    def __init__(self, learner: Any, n_classes: int) -> None:
        self.learner = learner
        self.n_classes = n_classes

    @property
    def most_labels(self) -> int:
        return min(label_limit(self.learner), max(MAX_LABELS, LABELS_BY_CLASSES // self.n_classes))

    def start(self, X: Any, rows: Array, labels: Array, shared: dict[Any, Any]) -> "MulticlassModel":
        classes = range(self.n_classes)
        return MulticlassModel([start_model(self.learner, X, rows, labels == c, shared) for c in classes])

    def fit(self, X: Any, y: Any) -> Self:
        raise TypeError("OneAgainstRest only starts models for active learning. Fit its learner instead.")


class MulticlassModel:
    """A `Model` whose scores and posteriors have a last axis of classes.

    The posteriors are the binary models', scaled to sum to 1, and the scores are their log-odds.
    """

    def __init__(self, models: list[Model]) -> None:
        self.models = models

    def add(self, row: int, label: int) -> None:
        for c, model in enumerate(self.models):
            model.add(row, int(label == c))

    def remove(self, row: int) -> None:
        for model in self.models:
            model.remove(row)

    def scores(self, rows: Array) -> Array:
        return _log_odds(self.posteriors(rows))

    def posteriors(self, rows: Array) -> Array:
        return _normalised([model.posteriors(rows) for model in self.models])

    def look_ahead(self, candidates: Array, pool: Array, log_odds: bool = False) -> Iterator[Array]:
        """Each binary model's look-ahead, in blocks of shape (some candidates, 2, classes, len(pool)).

        If a candidate has class c, model c learns it as positive and every other as negative, so
        2 × classes models give all the outcomes.
        """
        step = max(1, 2_000_000 // (len(self.models) * max(len(pool), 1)))
        for start in range(0, len(candidates), step):
            some = candidates[start : start + step]
            yield np.stack([np.concatenate([*m.look_ahead(some, pool, log_odds)]) for m in self.models], 2)

    def snapshot(self) -> list[Any]:
        return [model.snapshot() for model in self.models]

    def scores_of(self, snapshots: list[Any], Z: Any) -> Array:
        return _log_odds(self.posteriors_of(snapshots, Z))

    def posteriors_of(self, snapshots: list[Any], Z: Any) -> Array:
        own = zip(self.models, zip(*snapshots, strict=True), strict=True)
        return _normalised([model.posteriors_of(list(history), Z) for model, history in own])

    def auc(self, scores: Array, labels: Array) -> Array:
        return hand_till(scores, labels)


def hand_till(scores: Array, labels: Array) -> Array:
    """Hand and Till's (2001) M over the classes in `labels`. `scores`: (..., rows, classes).

    The mean, over ordered pairs of classes (i, j), of the AUC of i's score on the rows of i and j.
    """
    classes = np.unique(labels)
    if len(classes) < 2:
        raise ValueError("AUC needs two classes, and these labels hold only one.")
    # A row of class i earns the share of each other class that it outscores: a weighted rank.
    share = 1 / np.bincount(labels)[labels]
    total = np.zeros(scores.shape[:-2])
    for c in classes:
        column = scores[..., c].astype(float)
        own, others = in_order(column, share * (labels == c)), in_order(column, share * (labels != c))
        total += np.vecdot(own, others.cumsum(-1) - others / 2)
    return total / (len(classes) * (len(classes) - 1))


def _normalised(binary: list[Array]) -> Array:
    p = np.maximum(np.stack(binary, -1), TINY)
    return p / p.sum(-1, keepdims=True)


def _log_odds(p: Array) -> Array:
    others = p @ (1 - np.eye(p.shape[-1]))  # 1 − p would round to zero
    return np.round(np.log(p) - np.log(others), 9)  # equal rows must tie, whatever the order of the sums
