"""From tidy learning curves to the paper's statistics, with intervals that respect the shared test folds.

The repeats of one fold are scored on the same test rows, so they are not independent. Every interval
here therefore averages a fold's repeats first and counts folds, not trials.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import stats

import alauc_core as core
from alauc.common.checks import check_choice
from alauc.experiment import measures
from alauc_core import Floats

COVERAGE = 0.95
_KEYS = ["dataset", "sampler", "fold", "repeat", "n_labeled"]


class Interval(NamedTuple):
    """An estimate and its 95% interval. The ends are NaN when there is only one fold."""

    value: Any
    low: Any
    high: Any


@dataclass(frozen=True)
class Paired:
    """One data set's curves, on the trials and labelled-set sizes that all its samplers share."""

    samplers: list[str]
    values: Floats  # (samplers, trials, sizes); the first size is the initial model's
    n_labeled: NDArray[np.int_]
    folds: NDArray[np.int_]  # of each trial

    def of(self, sampler: str) -> Floats:
        check_choice("sampler", sampler, self.samplers)
        return self.values[self.samplers.index(sampler)]

    def by_fold(self) -> "Paired":
        """The same curves with each fold's repeats averaged."""
        folds = np.unique(self.folds)
        means = np.stack([self.values[:, self.folds == fold].mean(1) for fold in folds], 1)
        return replace(self, values=means, folds=folds)

    def area(self, sampler: str, baseline: str = "random") -> Floats:
        """Each trial's area above the baseline. A point counts once for each label since the last."""
        step = np.diff(self.n_labeled)
        return core.area_above_random(self.of(sampler)[:, 1:] * step, self.of(baseline)[:, 1:] * step)


def pair(
    curves: pd.DataFrame, measure: str = "auc", higher_is_better: bool | None = None
) -> dict[str, Paired]:
    """Tidy curves as one array a data set. Values are negated if lower is better."""
    for column in [*_KEYS, measure]:
        check_choice("column", column, [str(name) for name in curves.columns])
    if curves.empty:
        raise ValueError("There are no curves to summarize.")
    sign = _sign(curves, measure, higher_is_better)
    groups = curves[[*_KEYS, measure]].groupby("dataset", sort=False, observed=True)
    return {str(name): _pair_one(str(name), rows, measure, sign) for name, rows in groups}


def _sign(curves: pd.DataFrame, measure: str, higher_is_better: bool | None) -> int:
    if higher_is_better is None:
        higher_is_better = curves.attrs.get("higher_is_better", {}).get(measure)
    return 1 if (measures.higher_is_better(measure) if higher_is_better is None else higher_is_better) else -1


def _pair_one(name: str, rows: pd.DataFrame, measure: str, sign: int) -> Paired:
    sampler, samplers = pd.factorize(rows["sampler"])
    fold, folds = pd.factorize(rows["fold"], sort=True)
    repeat, repeats = pd.factorize(rows["repeat"], sort=True)
    size, sizes = pd.factorize(rows["n_labeled"], sort=True)
    cell = sampler, fold * len(repeats) + repeat, size
    values = np.zeros((len(samplers), len(folds) * len(repeats), len(sizes)))
    present = np.zeros(values.shape, bool)
    values[cell], present[cell] = sign * rows[measure].to_numpy(float, na_value=np.nan), True
    if present.sum() < len(rows):
        raise ValueError(f"The curves of {name} repeat a point. Give each run's samplers their own labels.")
    trials = present.any(2).all(0)
    shared = present[:, trials].all((0, 1))
    if not trials.any() or shared.sum() < 2:
        raise ValueError(f"The samplers of {name} share no trial with a query in it.")
    values = values[:, trials][:, :, shared]
    if not np.isfinite(values).all():
        raise ValueError(f"The curves of {name} have missing or infinite values of {measure}.")
    trial_folds = np.repeat(np.asarray(folds), len(repeats))[trials]
    return Paired([str(s) for s in samplers], values, np.asarray(sizes, int)[shared], trial_folds)


def interval(*samples: Floats, coverage: float = COVERAGE) -> Interval:
    """The mean over data sets of the mean over folds, with Welch's t interval.

    Each sample is one data set's, with folds along its first axis. The data sets count as fixed:
    the interval says nothing of others.
    """
    mean = np.mean([sample.mean(0) for sample in samples], 0)
    if min(map(len, samples)) < 2:
        return Interval(mean, mean * np.nan, mean * np.nan)
    parts = [sample.var(0, ddof=1) / len(sample) for sample in samples]
    variance = np.sum(parts, 0)
    spread = np.sum([part**2 / (len(sample) - 1) for part, sample in zip(parts, samples, strict=True)], 0)
    freedom = np.where(spread > 0, variance**2 / np.where(spread > 0, spread, 1), 1)
    half = stats.t.ppf((1 + coverage) / 2, freedom) * np.sqrt(variance) / len(samples)
    return Interval(mean, mean - half, mean + half)


def fold_interval(values: pd.Series) -> Interval:
    """`interval` for values whose index has the levels dataset and fold. A fold's values are averaged."""
    means = values.groupby(["dataset", "fold"], observed=True).mean()
    return interval(*(own.to_numpy() for _, own in means.groupby("dataset", observed=True)))


@dataclass(frozen=True)
class Summary:
    """The statistics of the paper's §4.1. A positive area is better, whichever way the measure points.

    `by_dataset`, indexed by dataset and sampler: best_rank, worst_rank, labels, ratio, censored (the target
    was not reached, so labels and ratio are lower bounds), target, area, area_low, area_high, final, trials.
    `overall`, indexed by sampler: best_rank, worst_rank, rank_wins, ratio, censored, ratio_wins, area,
    area_low, area_high, area_wins.
    """

    by_dataset: pd.DataFrame
    overall: pd.DataFrame
    measure: str = "auc"
    baseline: str = "random"
    paired: dict[str, Paired] | None = None  # by fold, higher is better; None for the paper's tables
    own_samplers: Sequence[str] = ()  # those that the user wrote

    @property
    def datasets(self) -> list[str]:
        return list(self.by_dataset.index.unique("dataset"))

    @property
    def samplers(self) -> list[str]:
        return list(self.overall.index)

    def lead(self, sampler: str, other: str, datasets: Sequence[str] | None = None) -> Interval:
        """One sampler's mean area above another, from paired trials."""
        names = self.datasets if datasets is None else datasets
        if self.paired is None:
            area = self.by_dataset["area"]
            return Interval(np.mean([area[d, sampler] - area[d, other] for d in names]), np.nan, np.nan)
        return interval(*(self.paired[name].area(sampler, other) for name in names))


def summarize(
    curves: pd.DataFrame,
    measure: str = "auc",
    higher_is_better: bool | None = None,
    baseline: str = "random",
    level: float = 0.60,
    unit: Literal["trial", "fold"] = "trial",
) -> Summary:
    """The statistics of Tables 2 to 7, for any samplers, data sets and measure column.

    A rank counts a median confidence of `level` as significant. Its paired t counts trials, as the
    paper's does, or folds. Samplers are compared on the trials that they all ran. alauc's own measures
    know their direction; give `higher_is_better` for any other.
    """
    check_choice("unit", unit, ["trial", "fold"])
    if not 0.5 < level <= core.LEVELS[-1]:
        raise ValueError(f"level must be above 0.5 and at most {core.LEVELS[-1]}, not {level!r}.")
    trials = pair(curves, measure, higher_is_better)
    samplers = list(dict.fromkeys(sampler for paired in trials.values() for sampler in paired.samplers))
    if baseline not in samplers:  # a user may have titled it "Random"
        baseline = next((name for name in samplers if name.lower() == baseline), baseline)
    check_choice("baseline", baseline, samplers)
    for name, paired in trials.items():
        if absent := [sampler for sampler in samplers if sampler not in paired.samplers]:
            raise ValueError(f"{name} has no curves for {', '.join(absent)}. Summarize it separately.")
    folds = {name: paired.by_fold() for name, paired in trials.items()}
    by_dataset = pd.concat(
        {
            name: _statistics(trials[name], folds[name], baseline, level, unit).loc[samplers]
            for name in trials
        },
        names=["dataset", "sampler"],
    )
    by_dataset[["target", "final"]] *= _sign(curves, measure, higher_is_better)
    overall = across_datasets(by_dataset)
    areas = [interval(*(paired.area(sampler, baseline) for paired in folds.values())) for sampler in samplers]
    overall[["area_low", "area_high"]] = [area[1:] for area in areas]
    return Summary(by_dataset, overall, measure, baseline, folds, curves.attrs.get("own_samplers", ()))


def _statistics(trials: Paired, folds: Paired, baseline: str, level: float, unit: str) -> pd.DataFrame:
    tested = trials if unit == "trial" else folds
    ranks = core.rank_ranges(core.median_confidence(tested.values[..., 1:]), level)
    means, sizes = folds.values.mean(1)[:, 1:], folds.n_labeled[1:]
    random = means[folds.samplers.index(baseline)]
    target = core.target_auc(random)
    needed = [core.labels_needed(mean, sizes, target) for mean in means]
    area = interval(np.stack([folds.area(sampler, baseline) for sampler in folds.samplers], 1))
    columns = {
        "best_rank": ranks[:, 0],
        "worst_rank": ranks[:, 1],
        "labels": [labels.value for labels in needed],
        "ratio": [core.utilization_ratio(mean, random, sizes).value for mean in means],
        "censored": [labels.censored for labels in needed],
        "target": target,
        "area": area.value,
        "area_low": area.low,
        "area_high": area.high,
        "final": means[:, -1],
        "trials": len(trials.folds),
    }
    return pd.DataFrame(columns, index=folds.samplers)


def across_datasets(by_dataset: pd.DataFrame) -> pd.DataFrame:
    """The footers of the paper's tables. Rows must run through the same samplers in each data set."""
    samplers = by_dataset.index.unique("sampler")

    def grid(column: str) -> NDArray[Any]:
        return by_dataset[column].to_numpy().reshape(-1, len(samplers))

    ranges = np.stack([grid("best_rank"), grid("worst_rank")], -1)
    ratios = [list(map(core.Bound, *row)) for row in zip(grid("ratio"), grid("censored"), strict=True)]
    medians = [core.median_ratio(list(column)) for column in zip(*ratios, strict=True)]
    best_rank, worst_rank = core.mean_rank(ranges).T
    columns = {
        "best_rank": best_rank,
        "worst_rank": worst_rank,
        "rank_wins": sum(map(core.win_credit, ranges)),
        "ratio": [median.value for median in medians],
        "censored": [median.censored for median in medians],
        "ratio_wins": core.ratio_wins(ratios),
        "area": grid("area").mean(0),
        "area_low": np.nan,
        "area_high": np.nan,
        "area_wins": core.wins(grid("area")),
    }
    return pd.DataFrame(columns, index=samplers)


def ratio_interval(summary: Summary, sampler: str, resamples: int = 400, seed: int = 0) -> Interval:
    """The median data utilization ratio, with a percentile interval from resampling each set's folds.

    A resample that misses the target counts as infinite, so the upper end may be.
    """
    check_choice("sampler", sampler, summary.samplers)
    value = summary.overall.loc[sampler, "ratio"]
    if summary.paired is None or min(len(paired.folds) for paired in summary.paired.values()) < 2:
        return Interval(value, np.nan, np.nan)
    rng = np.random.default_rng(seed)

    def resampled(paired: Paired) -> Iterator[float]:
        n = len(paired.folds)
        weights = rng.multinomial(n, np.full(n, 1 / n), resamples) / n
        curves, randoms = (weights @ paired.of(name)[:, 1:] for name in (sampler, summary.baseline))
        for curve, random in zip(curves, randoms, strict=True):
            ratio = core.utilization_ratio(curve, random, paired.n_labeled[1:])
            yield np.inf if ratio.censored else ratio.value

    medians = np.median([list(resampled(paired)) for paired in summary.paired.values()], 0)
    return Interval(value, *np.quantile(medians, [(1 - COVERAGE) / 2, (1 + COVERAGE) / 2], method="nearest"))


def mean_curves(curves: pd.DataFrame, measure: str = "auc", relative_to: str | None = None) -> pd.DataFrame:
    """Columns dataset, sampler, n_labeled, value, low and high; less the sampler `relative_to`, if given."""
    frames = []
    for name, trials in pair(curves, measure, higher_is_better=True).items():
        folds = trials.by_fold()
        offset = 0 if relative_to is None else folds.of(relative_to)
        mean = interval((folds.values - offset).swapaxes(0, 1))
        index = pd.MultiIndex.from_product([[name], folds.samplers, folds.n_labeled])
        frames.append(pd.DataFrame({key: part.ravel() for key, part in mean._asdict().items()}, index))
    return pd.concat(frames).rename_axis(["dataset", "sampler", "n_labeled"]).reset_index()
