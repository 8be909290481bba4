"""Measures of a classifier. Each scores all of a trial's models at once, where scikit-learn scores one."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import stats

from alauc.common.checks import check_choice
from alauc.learn.multiclass import hand_till
from alauc.samplers.cost import check_range, hull, mean_envelope
from alauc_core import auc, in_order

Array = NDArray[Any]


@dataclass
class Predictions:
    """Several models' outputs on the same test rows: (models, rows), with an axis more for 3+ classes."""

    labels: Array  # class codes; of two, 1 is positive
    scores: Array
    posteriors: Any = None  # these two are computed only for a measure that needs them
    training_error: Any = None  # of each model, on the rows it was trained on

    @property
    def n_classes(self) -> int:
        return 2 if self.scores.ndim == 2 else self.scores.shape[-1]

    @cached_property
    def predicted(self) -> Array:
        return decide(self.scores)

    @cached_property
    def confusion(self) -> Array:
        """Counts, (models, true class, predicted class)."""
        m, k = len(self.scores), self.n_classes
        cells = (np.arange(m)[:, None] * k + self.labels) * k + self.predicted
        return np.bincount(cells.ravel(), minlength=m * k * k).reshape(m, k, k)

    def against_rest(self) -> list[tuple[Array, Array]]:
        """Scores and 0/1 labels: of the positive class, or of each of 3+ classes that the rows hold."""
        if self.n_classes == 2:
            return [(self.scores, self.labels)]
        return [(self.scores[..., c], self.labels == c) for c in np.unique(self.labels)]


def decide(scores: Array) -> Array:
    return (scores > 0).astype(np.intp) if scores.ndim == 2 else scores.argmax(-1)


@dataclass(frozen=True)
class Measure:
    """`name` is its column in the curves, and `function` gives one value a model."""

    name: str
    function: Callable[[Predictions], Array]
    higher_is_better: bool = True
    needs: str | None = "posteriors"  # the optional field of `Predictions` that it reads
    n_classes: int | None = None  # if it is defined for only one number of classes


def _auc(p: Predictions) -> Array:
    return (auc if p.n_classes == 2 else hand_till)(p.scores, p.labels)


def _error(p: Predictions) -> Array:
    return (p.predicted != p.labels).mean(1)


def _f(p: Predictions, weight: float) -> Array:
    """The harmonic mean of recall, with this weight, and precision. 0/0 counts as 0."""
    hits = p.confusion.diagonal(axis1=1, axis2=2)
    actual, called = p.confusion.sum(2), p.confusion.sum(1)
    f = hits / np.maximum(weight * actual + (1 - weight) * called, 1e-300)
    return f[:, 1] if p.n_classes == 2 else f.sum(1) / (actual + called > 0).sum(1)


def _average_precision(p: Predictions) -> Array:
    def one(scores: Array, labels: Array) -> Array:
        hits, called = in_order(-scores, labels), stats.rankdata(np.sort(-scores), "max", axis=-1)
        precision = np.take_along_axis(hits.cumsum(-1), called.astype(np.intp) - 1, -1) / called
        return np.vecdot(hits, precision) / labels.sum()

    return np.mean([one(*pair) for pair in p.against_rest()], 0)


def _break_even(p: Predictions) -> Array:
    """Precision equals recall when as many rows are called positive as are. A tie is shared out."""
    return np.mean([in_order(-h, y)[:, : y.sum()].mean(1) for h, y in p.against_rest()], 0)


def _mse(p: Predictions) -> Array:
    if p.n_classes == 2:
        return ((p.posteriors - p.labels) ** 2).mean(1)
    return ((p.posteriors - np.eye(p.n_classes)[p.labels]) ** 2).sum(2).mean(1)


def f_beta(beta: float) -> Measure:
    """Fβ, in which recall matters β times as much as precision."""
    if not (isinstance(beta, Real) and 0 < beta < np.inf):
        raise ValueError(f"beta must be a positive number, not {beta!r}.")
    return Measure(f"f{beta:g}", partial(_f, weight=beta**2 / (1 + beta**2)), needs=None)


def cost_error(costs: Any, adapt: bool = False) -> Measure:
    """The mean cost of a prediction, where costs[i][j] is that of calling class i class j.

    With `adapt`, each row gets the class that costs least under the model's probabilities.
    """
    try:
        matrix = np.array(costs, dtype=float)
    except (TypeError, ValueError):
        matrix = np.zeros(0)
    if matrix.ndim != 2 or not 2 <= len(matrix) == matrix.shape[1] or not np.isfinite(matrix).all():
        raise ValueError(f"costs must be a square table of numbers, such as [[0, 1], [5, 0]], not {costs!r}.")

    def mean_cost(p: Predictions) -> Array:
        if not adapt:
            return matrix[p.labels, p.predicted].mean(1)
        each = np.stack([1 - p.posteriors, p.posteriors], -1) if p.n_classes == 2 else p.posteriors
        return matrix[p.labels, (each @ matrix).argmin(-1)].mean(1)

    name, needs = ("cost_error_adapted", "posteriors") if adapt else ("cost_error", None)
    return Measure(name, mean_cost, False, needs, len(matrix))


def cost_curve(low: float = 0.0, high: float = 1.0) -> Measure:
    """The mean height of the cost curve's lower envelope over a range; from 0 to 1, its area."""
    check_range(low, high)
    name = "cost_curve" if (low, high) == (0, 1) else f"cost_curve_{low:g}_{high:g}"
    return Measure(name, lambda p: mean_envelope(hull(p.scores, p.labels), low, high), False, None, 2)


MEASURES = {
    measure.name: measure
    for measure in (
        Measure("auc", _auc, needs=None),
        Measure("accuracy", lambda p: 1 - _error(p), needs=None),
        Measure("error", _error, False, None),
        Measure("training_error", lambda p: p.training_error, False, "training_error"),
        Measure("precision", partial(_f, weight=0.0), needs=None),
        Measure("recall", partial(_f, weight=1.0), needs=None),
        f_beta(1),
        Measure("average_precision", _average_precision, needs=None),
        Measure("break_even", _break_even, needs=None),
        Measure("mse", _mse, False),
        cost_curve(),
    )
}
Measures = str | Measure | Iterable[str | Measure] | Mapping[str, str | Measure]
_KEYS = ("dataset", "sampler", "fold", "repeat", "n_labeled", "queried")


def read_measures(measures: Measures) -> list[Measure]:
    """Names, `Measure`s, or a dictionary of either whose keys name the columns."""
    if isinstance(measures, Mapping):
        found = [replace(_read_one(measure), name=name) for name, measure in measures.items()]
    else:
        given = measures if isinstance(measures, Iterable) and not isinstance(measures, str) else [measures]
        found = [_read_one(measure) for measure in dict.fromkeys(given)]
    names = [measure.name for measure in found]
    for measure in found:
        taken = measure.name == "auc" and measure.function is not _auc
        if taken or names.count(measure.name) > 1 or measure.name in _KEYS:
            raise ValueError(f"Two columns would be called {measure.name!r}. Name each in a dictionary.")
    return found


def _read_one(measure: Any) -> Measure:
    if isinstance(measure, Measure):
        return measure
    if re.fullmatch(r"f\d+(\.\d+)?", str(measure)):
        return replace(f_beta(float(measure[1:])), name=measure)
    check_choice("measure", measure, MEASURES)
    return MEASURES[measure]


def check_classes(measures: list[Measure], n_classes: int) -> None:
    for measure in measures:
        if measure.n_classes not in (None, n_classes):
            raise ValueError(
                f"The measure {measure.name!r} is for {measure.n_classes} classes, "
                f"and the data has {n_classes}."
            )


def higher_is_better(column: str, curves: pd.DataFrame | None = None) -> bool:
    """The direction of a column: as the curves remember it, or else going by its name."""
    by_name = MEASURES[column].higher_is_better if column in MEASURES else not column.startswith("cost")
    return by_name if curves is None else curves.attrs.get("higher_is_better", {}).get(column, by_name)
