"""From a learner to the model that samplers query."""

from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

import alauc_core
from alauc.files.table import MAX_ROWS
from alauc.learn.refit import RefitModel

MAX_LABELS = 5_000  # unless a learner has `most_labels`; the SVM holds two square matrices of this side


class Model(alauc_core.Model, Protocol):
    """What the protocol needs of a model, beyond what a sampler does."""

    def remove(self, row: int) -> None: ...

    def snapshot(self) -> Any: ...

    def scores_of(self, snapshots: list[Any], Z: Any) -> NDArray[Any]: ...

    def posteriors_of(self, snapshots: list[Any], Z: Any) -> NDArray[Any]: ...


def label_limit(learner: Any) -> int:
    return int(getattr(learner, "most_labels", MAX_LABELS))


def check_size(n_rows: int, n_labels: int, limit: int = MAX_LABELS) -> None:
    if n_rows > MAX_ROWS:
        raise ValueError(f"{n_rows:,} rows is past the limit of {MAX_ROWS:,}.")
    if n_labels > limit:
        raise ValueError(f"{n_labels:,} labelled rows is past the limit of {limit:,}.")


def start_model(learner: Any, X: Any, rows: Any, labels: Any, shared: dict[Any, Any] | None = None) -> Model:
    """The learner trained on X[rows], with labels coded from 0.

    A learner with a `start` method supplies its own model; any other is refitted. Pass one
    `shared` dictionary for all models on the same X, and they share what does not depend on labels.
    """
    rows, labels = np.array(rows, dtype=np.intp), np.array(labels, dtype=np.intp)
    check_size(X.shape[0], len(rows), label_limit(learner))
    if not hasattr(learner, "fit") or isinstance(learner, type):
        raise ValueError(
            f"The learner must be a scikit-learn classifier, such as alauc.SVM(), not {learner!r}."
        )
    if hasattr(learner, "start"):
        return learner.start(X, rows, labels, {} if shared is None else shared)
    return RefitModel(learner, X, rows, labels)
