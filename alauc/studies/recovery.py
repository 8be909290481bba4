"""Recovering the settings that the paper leaves out, from Random's target AUCs alone."""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

import pandas as pd

from alauc.experiment.runner import run
from alauc.learn.datasets import GAUSSIAN, gaussian
from alauc.learn.svm import SVM
from alauc.present.published import paper_targets
from alauc.present.style import dataset_title

# The target is the mean over the last 30 of 150 queries from 15 labels. Random's first 135 labels are a
# uniform draw however they are reached, so its trials can start there.
_SKIPPED, _TAIL = 135, 30

SIGMA = 12.5  # of the named Gaussian sets


def kernel_title(svm: SVM) -> str:
    titles = {"linear": "Linear", "poly": f"Degree {svm.degree}", "rbf": f"RBF, γ = {svm.gamma}"}
    return titles[svm.kernel]


def weka_kernels(degrees: Iterable[int], gammas: Iterable[float], C: float = 1.0) -> dict[str, SVM]:
    """SMO's two kernels by title: <x, x'> to a power, and the RBF."""
    kernels: list[dict[str, Any]] = [
        *({"kernel": "linear"} if d == 1 else {"kernel": "poly", "degree": d, "gamma": 1.0} for d in degrees),
        *({"kernel": "rbf", "gamma": gamma} for gamma in gammas),
    ]
    learners = [SVM(C=C, calibration="weka", scaling="labelled", **kernel) for kernel in kernels]
    return {kernel_title(svm): svm for svm in learners}


def gaussians(sigma: float = SIGMA) -> Any:
    """Both Gaussian sets at this standard deviation, as `run` takes them."""
    if sigma == SIGMA:
        return list(GAUSSIAN)
    return {name: partial(gaussian, shift=float(name.rpartition("-")[2]), sigma=sigma) for name in GAUSSIAN}


def random_tail(data: Any, **protocol: Any) -> pd.DataFrame:
    """The part of Random's curves that sets the target AUC."""
    return run(data, ["random"], n_initial=_SKIPPED, n_queries=_TAIL, **protocol)


def targets(tails: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Target AUCs, a row a setting and a column a data set."""
    queried = {setting: tail[tail["n_labeled"] > _SKIPPED] for setting, tail in tails.items()}
    means = {
        key: tail.groupby("dataset", sort=False, observed=True)["auc"].mean() for key, tail in queried.items()
    }
    return pd.DataFrame(means).T.rename(columns=str)


def mean_miss(targets: pd.DataFrame) -> pd.Series:
    """Each setting's mean distance from the paper's targets."""
    return (targets - paper_targets()[targets.columns]).abs().mean(axis=1)


def target_table(targets: pd.DataFrame) -> pd.DataFrame:
    """Random's target AUCs under each setting, below the paper's."""
    ours = targets.map("{:.3f}".format)
    paper = paper_targets()[targets.columns].map("{:.2f}".format).to_frame("The paper").T
    table = pd.concat([paper, ours]).rename(columns=dataset_title).rename_axis(index="Setting", columns=None)
    table.insert(0, "Mean miss", ["", *mean_miss(targets).map("{:.4f}".format)])
    return table
