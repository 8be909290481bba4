"""What the engine is timed against: the same samplers on an SVM that scikit-learn refits."""

from collections.abc import Iterator
from dataclasses import replace
from types import SimpleNamespace
from typing import Any, Self, cast

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit
from sklearn import config_context
from sklearn.metrics import roc_auc_score
from sklearn.svm import SVC

from alauc.experiment.trial import Fold
from alauc.learn.svm import SVM
from alauc.learn.svm.incremental import IncrementalSVM
from alauc.learn.svm.kernels import KernelRows
from alauc.learn.svm.logistic import calibrate
from alauc_core import Sampler, State

Array = NDArray[Any]


class TunedRefit:
    """A `Model` with a precomputed kernel, no validation and one matrix product for scoring.

    It borrows the engine's kernel cache and compiled calibration, which only flatters it.
    """

    def __init__(self, kernel: KernelRows, C: float, calibration: str, rows: Array, labels: Array) -> None:
        self.kernel, self.C, self.hard = kernel, C, calibration == "weka"
        self.rows, self.labels = rows, labels
        self.beta, self.bias = self._fit(kernel(rows, rows), labels)

    def _fit(self, gram: Array, labels: Array) -> tuple[Array, float]:
        with config_context(assume_finite=True, skip_parameter_validation=True):
            svc = SVC(kernel="precomputed", C=self.C).fit(gram, labels)
        beta = np.zeros(len(labels))
        beta[svc.support_] = svc.dual_coef_[0]
        return beta, svc.intercept_[0]

    def scores(self, rows: Array) -> Array:
        return self.beta @ self.kernel(self.rows, rows) + self.bias

    def posteriors(self, rows: Array) -> Array:
        slope, intercept, _ = calibrate(
            self.scores(self.rows)[None], self.labels[None] * 1.0, self.hard, np.zeros(3)
        )[0]
        return expit(slope * self.scores(rows) + intercept)

    def look_ahead(self, candidates: Array, pool: Array, log_odds: bool = False) -> Iterator[Array]:
        n, k, rows = len(self.rows), len(candidates), np.append(self.rows, candidates)
        kernel, labels = self.kernel(rows, rows), np.array([np.append(self.labels, y) for y in (0, 1)])
        betas, biases, outputs = np.zeros((2 * k, n + k)), np.empty((2 * k, 1)), np.empty((2 * k, n + 1))
        gram = kernel[: n + 1, : n + 1].copy()
        for m in range(2 * k):
            used = np.append(np.arange(n), n + m // 2)
            gram[n] = gram[:, n] = kernel[n + m // 2, used]
            betas[m, used], biases[m] = self._fit(gram, labels[m % 2])
            outputs[m] = gram @ betas[m, used] + biases[m]
        scores = betas @ self.kernel(rows, pool) + biases
        if log_odds:
            fits = calibrate(outputs, labels * 1.0, self.hard, np.zeros(3))
            scores = fits[:, :1] * scores + fits[:, 1:2]
        yield scores.reshape(k, 2, -1)


def tuned_query(state: State, sampler: Sampler) -> None:
    engine = cast(IncrementalSVM, state.model)
    model: Any = TunedRefit(engine.kernel, engine.C, engine.calibration, state.labeled, state.labels)
    sampler(replace(state, model=model))


def plain_query(state: State, sampler: Sampler, fold: Fold, svm: SVM) -> None:
    """One turn of the usual loop for a sampler with no look-ahead: fit, choose, score the test fold."""
    svc = SVC(kernel=svm.kernel, gamma=svm.gamma, C=svm.C).fit(state.X[state.labeled], state.labels)
    model: Any = SimpleNamespace(scores=lambda rows: svc.decision_function(state.X[rows]))
    sampler(replace(state, model=model))
    roc_auc_score(fold.y_test, svc.decision_function(fold.X_test))


class _Unweighted(SVM):
    """scikit-activeml passes sample weights, all None here, to whatever it refits."""

    def fit(self, X: Any, y: Any, sample_weight: None = None) -> Self:
        return super().fit(X, y)


def scikit_activeml_query(state: State, svm: SVM) -> None:
    """That library's expected log-loss reduction, on the same candidates."""
    from skactiveml.classifier import SklearnClassifier
    from skactiveml.pool import MonteCarloEER

    y = np.full(len(state.X), np.nan)
    y[state.labeled] = state.labels
    classifier = SklearnClassifier(_Unweighted(**svm.get_params()), classes=[0, 1])
    MonteCarloEER(method="log_loss", random_state=0).query(
        state.X, y, classifier, candidates=state.candidates()
    )
