"""What the claims are judged on: summaries, with intervals for statistics that have no formula for one."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

import alauc_core as core
from alauc.experiment.summary import COVERAGE, Interval, Paired, Summary, across_datasets, pair, summarize
from alauc.studies.runs import true_and_estimated

IONOSPHERE_SPAN = (45, 94)
RESAMPLES = 200


class Resampled(NamedTuple):
    """A summary, and the same again for each resample of the test folds. The paper's tables have none."""

    summary: Summary
    resamples: Sequence[Summary] = ()


def estimate(statistic: Callable[..., Any], *runs: Resampled) -> Interval:
    """A statistic of one or more summaries, with its percentile interval. It may be an array."""
    value = np.asarray(statistic(*(run.summary for run in runs)), float)
    values = [statistic(*own) for own in zip(*(run.resamples for run in runs), strict=False)]
    if not values:
        return Interval(value, value * np.nan, value * np.nan)
    tail = (1 - COVERAGE) / 2
    return Interval(value, *np.quantile(np.array(values, float), [tail, 1 - tail], axis=0, method="nearest"))


def each(estimates: Interval) -> list[Interval]:
    """An `estimate` of an array, as one of each of its numbers."""
    return [Interval(*own) for own in zip(*map(np.ravel, estimates), strict=True)]


def resampled(curves: pd.DataFrame, level: float = 0.60, unit: Any = "trial") -> Resampled:
    """Each data set's folds are drawn with replacement, alike in all runs that have the same folds."""
    summary, rng = summarize(curves, level=level, unit=unit), np.random.default_rng(0)
    trials = [paired if unit == "trial" else paired.by_fold() for paired in pair(curves).values()]
    if min(len(set(paired.folds)) for paired in trials) < 2:
        return Resampled(summary)
    rows = [list(_resampled_rows(paired, summary.samplers, level, rng)) for paired in trials]
    columns, index = ["best_rank", "worst_rank", "ratio", "censored", "area"], summary.by_dataset.index
    tables = (pd.DataFrame(np.concatenate(own), index, columns) for own in zip(*rows, strict=True))
    return Resampled(summary, [Summary(table, across_datasets(table)) for table in tables])


def _resampled_rows(
    paired: Paired, samplers: list[str], level: float, rng: np.random.Generator
) -> Iterator[Any]:
    folds, place = np.unique(paired.folds, return_inverse=True)
    counts = rng.multinomial(len(folds), np.full(len(folds), 1 / len(folds)), RESAMPLES)[:, place]
    weights = counts / counts.sum(1, keepdims=True)
    values = np.stack([paired.of(name)[:, 1:] for name in samplers])
    for means, advantage in zip((weights @ values).swapaxes(0, 1), _advantages(values, weights), strict=True):
        random = means[samplers.index("random")]
        ratios = [core.utilization_ratio(mean, random, paired.n_labeled[1:]) for mean in means]
        yield np.c_[core.rank_ranges(advantage, level), ratios, core.area_above_random(means, random)]


def _advantages(values: core.Floats, weights: core.Floats) -> core.Floats:
    """`core.median_confidence` for every row of trial weights at once, as the confidence of the median t."""
    n, advantages = values.shape[1], np.zeros((len(weights), len(values), len(values)))
    for i, j in zip(*np.triu_indices(len(values), 1), strict=True):
        gaps = values[i] - values[j]
        mean = weights @ gaps
        variance = np.maximum(weights @ gaps**2 - mean**2, 1e-300)
        t = np.median(mean * np.sqrt((n - 1) / variance), axis=1)
        advantages[:, i, j] = np.sign(t) * stats.t.cdf(abs(t), n - 1)
    return advantages - advantages.swapaxes(1, 2)


def uci_evidence(curves: pd.DataFrame, level: float = 0.60, unit: Any = "trial") -> dict[str, Any]:
    """The evidence in one run of the paper's eight samplers from 15 labels."""
    evidence: dict[str, Any] = {"uci": resampled(curves, level, unit)}
    ionosphere = curves[curves["dataset"] == "ionosphere"]
    if set(IONOSPHERE_SPAN) <= set(ionosphere["n_labeled"].unique()):
        evidence["ionosphere"] = pair(ionosphere)["ionosphere"].by_fold()
    return evidence


def gaussian_evidence(true: pd.DataFrame, estimated: pd.DataFrame, level: float = 0.60) -> dict[str, Any]:
    """The evidence in the Gaussian curves from 15 labels."""
    return {
        "gaussian": summarize(true, level=level),
        "true-and-estimated": summarize(true_and_estimated(true, estimated)),
    }
