"""Other readings of the paper, for finding out what its results depend on."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import stats
from scipy.special import expit, logit

import alauc_core as core
from alauc.common.checks import check_choice
from alauc.learn.svm import SVM
from alauc_core import Floats, Sampler, State

ERRORS = ("noise", "tilt")


class _Rescored:
    """A model with some of its methods replaced."""

    def __init__(self, model: Any, **methods: Any) -> None:
        self._model = model
        vars(self).update(methods)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._model, name)


class ProbabilityRankedSVM(SVM):
    """Ranks the pool and the test fold by probabilities, as Weka's users do. They tie once they saturate."""

    def start(self, X: Any, rows: NDArray[Any], labels: NDArray[Any], shared: dict[Any, Any]) -> Any:
        model = super().start(X, rows, labels, shared)
        return _Rescored(
            model, scores=lambda rows: model.posteriors(rows) - 0.5, scores_of=model.posteriors_of
        )


def ranc_swapped(s: State) -> int:
    """RANC with the other class as the positive one."""
    model: Any = _Rescored(s.model, scores=lambda rows: -s.model.scores(rows))
    return core.ranc(replace(s, model=model, labels=1 - s.labels))


def on_truth(s: State, sampler: Sampler) -> int:
    """A sampler that reads h(x), given the true P(+|x) − ½ in its place."""
    truth = _truth(s)
    model: Any = _Rescored(s.model, scores=lambda rows: truth[rows] - 0.5)
    return sampler(replace(s, model=model))


def on_degraded_truth(s: State, sampler: Sampler, fidelity: float, error: str) -> int:
    """A sampler given posteriors that `degrade` spoils once a trial."""
    if "degraded" not in s.memory:
        s.memory["degraded"] = degrade(_truth(s), s.X, fidelity, error, s.rng)
    return sampler(replace(s, truth=s.memory["degraded"]))


def degrade(truth: Floats, X: Floats, fidelity: float, error: str, rng: np.random.Generator) -> Floats:
    """Posteriors whose log-odds keep the true mean and spread, and correlate with the truth by `fidelity`.

    The rest is independent from row to row ("noise"), or a random linear function of the features
    ("tilt"), which is the kind of error that a fitted model makes.
    """
    check_choice("error", error, ERRORS)
    if not 0 <= fidelity <= 1:
        raise ValueError(f"fidelity must be between 0 and 1, not {fidelity!r}.")
    z = logit(np.clip(truth, 1e-12, 1 - 1e-12))
    signal = stats.zscore(z)
    other = rng.standard_normal(len(z)) if error == "noise" else X @ rng.standard_normal(X.shape[1])
    other = stats.zscore(other - np.mean(other * signal) * signal)
    return expit(z.mean() + z.std() * (fidelity * signal + np.sqrt(1 - fidelity**2) * other))


def _truth(s: State) -> Floats:
    if s.truth is None:
        raise ValueError('This sampler needs posteriors="true".')
    return s.truth
