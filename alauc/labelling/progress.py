"""How a labelling job is going, as tables and a figure for the `suggest` notebook."""

from dataclasses import replace

import numpy as np
import pandas as pd
from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from scipy.special import ndtr
from scipy.stats import binomtest

from alauc.labelling.adviser import PROBABILITY
from alauc.labelling.suggest import ResultTables
from alauc.present import plots, style

MOST_POINTS, BINS = 12, 5


def auc_by_round(tables: ResultTables) -> pd.DataFrame:
    """The AUC that was to be expected after each round, or after a dozen of them, by number of labels."""
    labels, adviser, found = tables.labels, tables.adviser, {}
    order = labels.order
    ends = np.flatnonzero(np.diff(labels.rounds, append=-1)) + 1
    for end in np.unique(ends[np.linspace(0, len(ends) - 1, MOST_POINTS).round().astype(int)])[:-1]:
        codes, free = labels.codes.copy(), labels.free.copy()
        codes[order[end:]], free[order[end:]] = -1, True
        earlier = replace(labels, codes=codes, free=free)
        then = ResultTables(tables.ledger, earlier, adviser.sampler, adviser.learner, tables.seed, False)
        if then.has_model:
            found[end] = then.forecast.auc
    found[len(order)] = tables.forecast.auc
    return pd.DataFrame(found, ["auc", "low", "high"]).T.rename_axis("labels")


def calibration(tables: ResultTables) -> pd.DataFrame:
    """Labels grouped by the probability that a GP gave before it saw them, with each group's true rate."""
    told = tables.forecast.foretold
    p, y = ndtr(np.concatenate([own.scores for own in told])), np.concatenate([own.labels for own in told])
    groups = np.array_split(p.argsort(), BINS) if len(p) >= 2 * BINS else []
    rows = [
        (p[at].mean(), y[at].mean(), *binomtest(int(y[at].sum()), len(at)).proportion_ci(0.9, "wilson"))
        for at in groups
    ]
    return pd.DataFrame(rows, columns=["given", "rate", "low", "high"], dtype=float)


def precision_at_top(tables: ResultTables) -> pd.Series:
    """The mean probability of the k likeliest unlabelled rows, by k."""
    p = np.sort(tables.estimates(np.flatnonzero(tables.labels.free))[PROBABILITY])[::-1]
    k = np.arange(1, len(p) + 1)
    return pd.Series(p.cumsum() / k, k)


@rc_context(style.RC)
def progress_figure(tables: ResultTables) -> Figure:
    figure, (left, middle, right) = plots.panels(3, 3, 2.2)
    rounds, groups, top = auc_by_round(tables), calibration(tables), precision_at_top(tables)
    for axes, x, y, frame in (
        (left, rounds.index, rounds["auc"], rounds),
        (middle, groups["given"], groups["rate"], groups),
    ):
        bars = np.abs([y - frame["low"], frame["high"] - y])
        axes.errorbar(x, y, bars, color="C0", marker="o", elinewidth=1)
    left.set(title="AUC to expect", xlabel="Labels")
    middle.axline((0, 0), slope=1, color=style.FAINT, linestyle="--", zorder=0)
    middle.set(
        title="Calibration", xlabel="Probability given", ylabel="True rate", xlim=(0, 1), ylim=(0, 1.02)
    )
    if groups.empty:
        middle.text(0.5, 0.5, "Too few labels", ha="center", backgroundcolor="white")
    right.plot(top, color="C0")
    right.set(title="Precision to expect", xlabel="Top k unlabelled rows", ylim=(0, 1.02))
    if len(top):
        right.set_xscale("log")
        right.xaxis.set_major_formatter("{x:,.0f}")
    for axis in middle.xaxis, middle.yaxis, right.yaxis:
        axis.set_major_formatter(PercentFormatter(1, decimals=0))
    return figure
