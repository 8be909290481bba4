"""Is one sampler better than another? Tests within a data set, and across several."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from alauc.common.checks import check_choice
from alauc.experiment.summary import pair
from alauc_core import Floats

TESTS = ("paired-t", "corrected-t", "5x2cv")


def _two_sided(estimate: Floats, variance: Floats, freedom: int) -> Floats:
    with np.errstate(divide="ignore", invalid="ignore"):
        t = np.where(estimate == 0, 0, estimate / np.sqrt(variance))
    return 2 * stats.t.sf(np.abs(t), freedom)


def corrected_t(d: Floats, test_ratio: float) -> Floats:
    """The p-value of Nadeau and Bengio's test, for differences with one split to a column.

    Training sets overlap, so the variance of the mean grows by `test_ratio`, test rows over training rows.
    """
    n = d.shape[-1]
    if n < 2:
        raise ValueError("A t-test needs at least two splits or trials.")
    return _two_sided(d.mean(-1), (1 / n + test_ratio) * d.var(-1, ddof=1), n - 1)


def paired_t(d: Floats) -> Floats:
    """The p-value of the paper's test, which takes every trial as independent."""
    return corrected_t(d, 0.0)


def five_by_two(d: Floats) -> Floats:
    """The p-value of Dietterich's test, for differences on five runs of two-fold cross-validation."""
    runs = d.reshape(*d.shape[:-1], 5, 2)
    return _two_sided(d[..., 0], runs.var(-1, ddof=1).mean(-1), 5)


def significance(
    curves: pd.DataFrame,
    sampler: str,
    other: str = "random",
    test: str = "corrected-t",
    measure: str = "auc",
    test_ratio: float | None = None,
) -> pd.DataFrame:
    """A row a data set: `lead`, the mean over queries of how much better `sampler` is, and a two-sided `p`.

    Curves from `run` know their `test_ratio`, test rows over training rows. Joined or saved ones need it.
    """
    check_choice("test", test, TESTS)
    rows = {}
    for name, trials in pair(curves, measure).items():
        paired = trials if test == "paired-t" else trials.by_fold()
        d = paired.area(sampler, other) / np.ptp(paired.n_labeled)
        ratio = curves.attrs.get("test_ratios", {}).get(name) if test_ratio is None else test_ratio
        if test != "paired-t" and not (ratio is not None and ratio > 0):
            raise ValueError(f"The {test} test needs test_ratio: test rows over training rows, above 0.")
        if test == "5x2cv" and not (paired.folds.tolist() == [*range(10)] and abs(ratio - 1) < 0.05):
            raise ValueError(f'The 5x2cv test needs all ten splits of folds="5x2", and {name} has others.')
        p = (
            paired_t(d)
            if test == "paired-t"
            else five_by_two(d)
            if test == "5x2cv"
            else corrected_t(d, ratio)
        )
        rows[name] = {"lead": d.mean(), "p": float(p)}
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("dataset")


class Ranking(NamedTuple):
    ranks: pd.Series  # mean over data sets, best first
    p: float  # Friedman's, for the hypothesis that all are equally good
    critical_difference: float  # Nemenyi's: ranks further apart than this differ
    alpha: float

    def cliques(self) -> list[list[Any]]:
        """The longest runs of samplers that cannot be told apart."""
        ranks, names = self.ranks.to_numpy(), list(self.ranks.index)
        if not self.p < self.alpha:
            return [names]
        stops = np.searchsorted(ranks, ranks + self.critical_difference, "right")
        longest = np.diff(stops, prepend=0) > 0
        return [names[i:stop] for i, stop in enumerate(stops) if longest[i] and stop - i > 1]


def friedman(merit: pd.DataFrame, alpha: float = 0.05) -> Ranking:
    """Demšar's (2006) comparison. `merit` has a row a data set and a column a sampler; higher is better.

    Of two samplers, Friedman's test is the sign test, which is then used in its exact form.
    """
    n, k = merit.shape
    if min(n, k) < 2 or merit.isna().any(axis=None):
        raise ValueError("Friedman's test needs a full table of at least two data sets and two samplers.")
    if not 0 < alpha < 1:
        raise ValueError(f"alpha must be between 0 and 1, not {alpha!r}.")
    values = merit.to_numpy(float)
    if not np.ptp(values, axis=1).any():
        p = 1.0
    else:
        p = sign_test(values[:, 0] - values[:, 1]) if k == 2 else stats.friedmanchisquare(*values.T).pvalue
    q = stats.studentized_range.isf(alpha, k, np.inf) / np.sqrt(2)
    ranks = merit.rank(axis=1, ascending=False).mean().sort_values()
    return Ranking(ranks, float(p), q * np.sqrt(k * (k + 1) / (6 * n)), alpha)


def sign_test(d: Floats) -> Any:
    wins, losses = (d > 0).sum(-1), (d < 0).sum(-1)
    return np.minimum(1, 2 * stats.binom.cdf(np.minimum(wins, losses), wins + losses, 0.5))
