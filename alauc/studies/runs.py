"""The paper's experiments that take more than one call of `run`. `protocol` is passed on to it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import logit

import alauc_core as core
from alauc.common.bundled import bundled
from alauc.experiment.runner import run
from alauc.experiment.summary import fold_interval
from alauc.learn.datasets import load, true_posteriors
from alauc.learn.encoding import Encoder
from alauc.learn.models import start_model
from alauc.learn.svm import SCALED_ONCE_SVM
from alauc.samplers.variants import ERRORS, on_degraded_truth, on_truth

GAUSSIAN_SAMPLERS = ("closest", "ers", "estauc", "ranc", "rans", "rar", "random")  # of Tables 5-7
LOOK_AHEAD = ("ers", "estauc", "rar")
CANDIDATE_POOLS: dict[str, dict[str, Any]] = {str(n): {"n_candidates": n} for n in (50, 100, 150, 200)}
CANDIDATE_POOLS["random"] = {"candidate_filter": "random"}
_READ_NO_POSTERIORS = ("closest", "ranc", "rans", "random", "random-cs")


def combine(*runs: pd.DataFrame) -> pd.DataFrame:
    """Several runs' curves as one, with their trials counted together."""
    curves = pd.concat(runs, ignore_index=True)
    curves.attrs["trials"] = dict(sum((Counter(part.attrs["trials"]) for part in runs), Counter()))
    return curves


def with_true_posteriors(
    data: Any, samplers: Sequence[str] = GAUSSIAN_SAMPLERS, **protocol: Any
) -> pd.DataFrame:
    """§4.2.2. Samplers that read no posteriors share their trials with the ordinary experiment."""
    return combine(
        *(
            run(data, [name], posteriors="estimated" if name in _READ_NO_POSTERIORS else "true", **protocol)
            for name in samplers
        )
    )


def true_and_estimated(true: pd.DataFrame, estimated: pd.DataFrame) -> pd.DataFrame:
    """The curves with true posteriors, and as "NAME-estimated" the look-ahead samplers' without."""
    readers = estimated[estimated["sampler"].isin(LOOK_AHEAD)]
    return pd.concat([true, readers.assign(sampler=readers["sampler"].astype(str) + "-estimated")])


def one_sampler(
    data: Any, sampler: Any, settings: Mapping[str, Mapping[str, Any]], **protocol: Any
) -> pd.DataFrame:
    """A sampler under several settings of `run`, whose labels take the place of its name."""
    return combine(*(run(data, {label: sampler}, **{**protocol, **own}) for label, own in settings.items()))


def candidate_pools(data: Any, **protocol: Any) -> pd.DataFrame:
    """The paper's footnote: ESTAUC on "50", "100", "150" and "200" candidates, and on 100 "random" ones."""
    return one_sampler(data, "estauc", CANDIDATE_POOLS, **{"learner": SCALED_ONCE_SVM} | protocol)


def swapped_in(curves: pd.DataFrame, replacement: pd.DataFrame) -> pd.DataFrame:
    """The curves, with those of the replacement's samplers taken from it."""
    return pd.concat([curves[~curves["sampler"].isin(replacement["sampler"].unique())], replacement])


def ranking_by_truth(data: Any, **protocol: Any) -> pd.DataFrame:
    """Closest, RANC and RANS as they would run if they too had been handed the true posteriors."""
    samplers = {name: partial(on_truth, sampler=getattr(core, name)) for name in ("closest", "ranc", "rans")}
    return combine(run(data, ["random"], **protocol), run(data, samplers, posteriors="true", **protocol))


def degraded(data: Any, fidelities: Sequence[float], **protocol: Any) -> pd.DataFrame:
    """ESTAUC on spoilt true posteriors, under labels such as "tilt 0.9"."""
    samplers = {
        f"{error} {fidelity}": partial(on_degraded_truth, sampler=core.estauc, fidelity=fidelity, error=error)
        for error in ERRORS
        for fidelity in fidelities
    }
    return run(data, samplers, posteriors="true", **protocol)


def own_fidelity(name: str, learner: Any, n_labels: int, draws: int = 30) -> float:
    """The mean correlation of a learner's scores with a Gaussian set's true log-odds, from random labels."""
    X, y = load(name)
    X, truth, everything = Encoder().fit_transform(X), logit(true_posteriors(name)), np.arange(len(y))
    rng = np.random.default_rng(0)
    samples = (rng.choice(len(y), n_labels, replace=False) for _ in range(draws))
    scores = [start_model(learner, X, rows, y.iloc[rows]).scores(everything) for rows in samples]
    return float(np.mean([np.corrcoef(h, truth)[0, 1] for h in scores if np.ptp(h) > 0]))


def weka_areas() -> pd.DataFrame:
    """Areas above Random from the trials recorded in data/weka, in the form of `Summary.by_dataset`."""
    trials = pd.read_csv(bundled("data/weka/areas.csv"))
    folds = trials.pivot_table("area", ["dataset", "fold"], "sampler")
    above = folds.sub(folds["random"], axis=0).groupby("dataset")
    rows = {(name, sampler): fold_interval(own[sampler]) for name, own in above for sampler in own}
    areas = pd.DataFrame(rows, ["area", "area_low", "area_high"]).T
    return areas.rename_axis(["dataset", "sampler"])
