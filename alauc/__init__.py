"""Active learning to maximize the area under the ROC curve."""

from importlib import import_module
from typing import Any

# Imported on first use, so that a command pays only for the libraries it needs.
_HOMES = {
    "DEFAULT_SAMPLER": "experiment.samplers",
    "NaiveBayes": "learn.bayes",
    "Labeller": "present.labeller",
    "PAPER_SAMPLERS": "experiment.samplers",
    "PAPER_SVM": "learn.svm",
    "SAMPLERS": "experiment.samplers",
    "SVM": "learn.svm",
    "cost_sampler": "experiment.cost",
    "compare": "experiment.compare",
    "load": "learn.datasets",
    "rank": "experiment.suggest",
    "predictions": "experiment.scoring",
    "rescore": "experiment.scoring",
    "run": "experiment.runner",
    "suggest": "experiment.suggest",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'alauc' has no attribute {name!r}")
    return getattr(import_module(f"alauc.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
