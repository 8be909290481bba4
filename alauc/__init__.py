"""Active learning to maximize the area under the ROC curve."""

from importlib import import_module
from typing import Any

# Imported on first use, so that a command pays only for the libraries it needs.
_HOMES = {
    "DEFAULT_SAMPLER": "samplers.names",
    "GP": "learn.gp",
    "NaiveBayes": "learn.bayes",
    "Labeller": "labelling.labeller",
    "PAPER_SAMPLERS": "samplers.names",
    "PAPER_SVM": "learn.svm",
    "SCALED_ONCE_SVM": "learn.svm",
    "SAMPLERS": "samplers.names",
    "SVM": "learn.svm",
    "cost_sampler": "samplers.cost",
    "compare": "labelling.compare",
    "fit": "labelling.fitted",
    "load": "learn.datasets",
    "rank": "labelling.suggest",
    "predictions": "experiment.scoring",
    "read_curves": "store.saved",
    "rescore": "experiment.scoring",
    "run": "experiment.runner",
    "save_curves": "store.saved",
    "suggest": "labelling.suggest",
    "sweep": "studies.sweep",
    "write_figure": "present.export.files",
    "write_table": "present.export.files",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'alauc' has no attribute {name!r}")
    return getattr(import_module(f"alauc.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
