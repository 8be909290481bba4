"""How good an adviser's model is, what more labels would add, and which columns it leans on."""

from typing import Any, NamedTuple, cast

import numpy as np
import pandas as pd
from scipy import sparse

from alauc.common.parallel import one_thread
from alauc.labelling.adviser import Adviser, Rows
from alauc.labelling.answers.merging import Labels
from alauc.learn.gp.forecast import (
    COVERAGE,
    Estimate,
    Forecaster,
    Foretold,
    Line,
    expected_auc,
    expected_rise,
)
from alauc.learn.gp.model import IncrementalGP, PointsOf
from alauc.learn.multiclass import MulticlassModel
from alauc_core import State

REFERENCE = 1_500  # rows that stand for new ones; fewer with many classes
MOST_REFITTED = (400, 1_200)  # labels, and labels × classes, up to which earlier models are fitted again
_SHORTLIST, _NAMED, _LEAST_SHARE = 12, 5, 0.05  # of columns


class Forecast(NamedTuple):
    auc: Estimate
    line: Line  # for a GP of two classes
    n_labels: int
    curves: list[tuple[float, float]]  # the AUC and the share learnt, for each class that is ranked
    foretold: list[Foretold]  # likewise

    def rise(self, n_more: int) -> float:
        return float(np.mean([expected_rise(*curve, self.n_labels, n_more) for curve in self.curves]))

    def describe(self, n_more: int) -> str:
        """`n_more` labels are about to be asked for."""
        value, low, high = self.auc
        measure = "an AUC" if len(self.curves) == 1 else "a mean AUC (each class against the rest)"
        rise = f"about {self.rise(n_more):.3f}" if self.rise(n_more) >= 0.001 else "less than 0.001"
        more = "One more label is" if n_more == 1 else f"{n_more:,} more labels are"
        digits = 3 if high - low < 0.03 or value > 0.99 else 2
        return (
            f"Expect {measure} of {value:.{digits}f} on new rows "
            f"({COVERAGE:.0%} interval {low:.{digits}f} to {high:.{digits}f})."
            + " That may be no better than chance." * (low <= 0.5)
            + f" {more} likely to add {rise}." * (n_more > 0)
        )


class Judge:
    """Judges the model that an adviser has now. A GP is its own judge; for another learner, one is fitted."""

    def __init__(self, adviser: Adviser) -> None:
        self.adviser, self.state = adviser, cast(State, adviser.state)
        model, n = self.state.model, self.state.X.shape[0]
        models: list[Any] = model.models if isinstance(model, MulticlassModel) else [model]
        self.classes = [1] if len(models) == 1 else list(range(len(models)))
        self.is_own = isinstance(models[0], IncrementalGP)
        if not self.is_own:
            points, rows, labels = PointsOf(self.state.X), self.state.labeled, self.state.labels
            models = [IncrementalGP(points, rows, (labels == c) * 1) for c in self.classes]
        self.models: list[IncrementalGP] = models
        self.reference = np.random.default_rng(0).permutation(n)[
            : max(500, 3 * REFERENCE // (2 + len(models)))
        ]
        if not self.is_own and len(self.state.pool) >= 200:  # the learner may know its labelled rows by heart
            self.reference = self.reference[~np.isin(self.reference, self.state.labeled)]
        self.forecasters = [Forecaster(gp, self.reference) for gp in self.models]

    def forecast(self, labels: Labels) -> Forecast:
        rows, codes, starts = self._history(labels)
        n, estimates, curves, told = len(rows), [], [], []
        refit = n <= MOST_REFITTED[0] and n * len(self.models) <= MOST_REFITTED[1]
        with one_thread():
            ranking = None if self.is_own else self._catch_up().model.scores(self.reference)
            for c, forecaster in zip(self.classes, self.forecasters, strict=True):
                z, binary = forecaster.scores(), (codes == c) * 1
                told.append(forecaster.by_rounds(rows, binary, starts) if refit else forecaster.one_by_one(z))
                own = ranking if ranking is None or ranking.ndim == 1 else ranking[:, c]
                estimate, line = expected_auc(z, told[-1], n, own)
                estimates.append(estimate)
                curves.append((estimate.value, forecaster.share_learnt()))
        return Forecast(Estimate(*np.mean(estimates, 0).tolist()), line, n, curves, told)

    def important_columns(self) -> pd.Series:
        """Each column's share of how far the GP's scores move when one is shuffled, largest first."""
        fits = [model.posterior.fit for model in self.models]
        few = len(fits) > 4 or len(fits[0].kernel.sizes) > 1_000
        Z, columns = self.state.X[self.reference[: 80 if few else 300]], self._shortlist()
        versions, order = [Z], np.roll(np.arange(Z.shape[0]), 1)
        for column in columns:
            inside = np.zeros(Z.shape[1])
            inside[column.outputs] = 1
            part = Z @ sparse.diags(inside)
            versions.append(Z - part + part[order])
        with one_thread():
            points = fits[0].kernel.basis(
                sparse.vstack(versions, "csr") if sparse.issparse(Z) else np.vstack(versions)
            )
            means = np.array([fit.kernel(points, fit.points) @ fit.weights for fit in fits])
        means = means.reshape(len(fits), len(versions), -1)
        moves = ((means[:, 1:] - means[:, :1]) ** 2).mean((0, 2))
        shares = pd.Series(moves, [c.name for c in columns]).sort_values(ascending=False, kind="stable")
        return shares / (shares.sum() or 1)

    def _shortlist(self) -> list[Any]:
        """The text columns, and those that the kernel weighs most or whose straight effect is largest."""
        basis, size = self.models[0].points.basis, np.zeros(self.state.X.shape[1])
        for kernel, points, weights, *_ in (model.posterior.fit for model in self.models):
            width = len(basis.columns)
            straight = (kernel.sizes * (weights @ points.dense))[:width] ** 2
            size[basis.columns] += straight / (straight.sum() or 1) + kernel.bends / (kernel.bends.sum() or 1)
        used = [c for c in self.adviser.encoder.columns_ if c.kind == "text" or size[c.outputs].any()]
        used = [column for column in used if column.outputs.stop > column.outputs.start]
        return sorted(used, key=lambda c: (c.kind != "text", -size[c.outputs].max()))[:_SHORTLIST]

    def _catch_up(self) -> State:
        """Tell a GP that only judges what the learner has been told since."""
        for c, model in zip(self.classes, self.models, strict=True):
            known = len(model)
            for row, label in zip(self.state.labeled[known:], self.state.labels[known:], strict=True):
                model.add(row, label == c)
        return self.state

    def _history(self, labels: Labels) -> tuple[Rows, Rows, Rows]:
        """The model's rows and labels as they came, and where each round starts.

        Labels of no known round come first, shuffled, each as a round of its own.
        """
        order, rounds = labels.order, labels.rounds
        unknown = order[rounds == 0]
        order = np.append(np.random.default_rng(0).permutation(unknown), order[rounds > 0])
        rounds = np.append(-1 - np.arange(len(unknown)), rounds[rounds > 0])
        at = pd.Index(self.adviser.rows[self.state.labeled]).get_indexer(pd.Index(order))
        at, rounds = at[at >= 0], rounds[at >= 0]
        return self.state.labeled[at], self.state.labels[at], np.flatnonzero(np.diff(rounds)) + 1


def describe_importance(shares: pd.Series) -> list[str]:
    named = shares[shares >= _LEAST_SHARE].head(_NAMED)
    each = ", ".join(f"{name} ({share:.0%})" for name, share in named.items())
    return [f"The columns that matter most: {each}."] if len(shares) > 1 and len(named) else []
