"""Tables, sentences and a figure of one experiment repeated under several seeds."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import rc_context
from matplotlib.figure import Figure
from scipy import stats

import alauc_core as core
from alauc.experiment.summary import COVERAGE, Interval, Summary, interval
from alauc.present.plots import panels
from alauc.present.prose import listing, names
from alauc.present.style import INK, RC, sampler_title, styles
from alauc.present.tables import count_text, with_interval

Reruns = Mapping[int, Summary]  # by seed

TRIALS_A_SEED = 100
POWER = 0.8
FAR_FEWER = 0.2  # over three standard errors of a share of the 63 cells of a table, were they independent
LOWER_IS_BETTER = ("Mean rank", "Median ratio")


def footers(summary: Summary) -> pd.DataFrame:
    """The last two rows of each of Tables 2 to 4, a column each."""
    overall = summary.overall
    columns = {
        "Mean rank": (overall["best_rank"] + overall["worst_rank"]) / 2,
        "Wins by rank": overall["rank_wins"],
        "Median ratio": overall["ratio"] + 1e-6 * overall["censored"].astype(float),
        "Wins by ratio": overall["ratio_wins"],
        "Mean area": overall["area"],
        "Wins by area": overall["area_wins"],
    }
    return pd.DataFrame(columns).astype(float).round(9)


def firsts(summary: Summary) -> pd.DataFrame:
    """1 for the sampler that is first by each summary. Tied samplers share it."""
    merit = footers(summary)
    merit[list(LOWER_IS_BETTER)] *= -1
    return merit.apply(lambda column: core.wins(column.to_numpy()[None]))


def first_counts(reruns: Reruns) -> pd.DataFrame:
    """How many seeds put each sampler first. The largest mean area comes first."""
    return pd.concat(map(firsts, reruns.values())).groupby(level=0).sum().loc[by_area(reruns)]


def by_area(reruns: Reruns) -> list[str]:
    means = pd.concat([summary.overall["area"] for summary in reruns.values()], axis=1).mean(axis=1)
    return list(means.sort_values(ascending=False).index)


def firsts_sentence(reruns: Reruns) -> str:
    counts = first_counts(reruns)["Mean area"].loc[lambda n: n > 0]
    (first, most), *others = counts.sort_values(ascending=False, kind="stable").items()
    rest = [f"{names([name])} in {count_text(n)}" for name, n in others]
    return (
        f"That is one run. We made {len(reruns)} in all, splitting the data differently each time. "
        f"{listing([f'{names([first])} had the best average in {count_text(most)} of the runs', *rest])}."
    )


def sweeps_sentence(reruns: Reruns) -> str:
    swept = sum((firsts(summary).loc["estauc"].filter(like="Wins") > 0).all() for summary in reruns.values())
    return (
        "ESTAUC won the most data sets by all three counts at once, as it does in the paper, in "
        f"{swept or 'none'} of the {len(reruns)}."
    )


def paper_sentence(reruns: Reruns, paper: Summary) -> str:
    """How many of the paper's cells lie between the least and the greatest of the reruns'."""
    shares = {}
    for title, cell in {"ranks": "(best_rank + worst_rank) / 2", "ratios": "ratio", "areas": "area"}.items():
        ours = pd.concat([summary.by_dataset.eval(cell) for summary in reruns.values()], axis=1)
        theirs = paper.by_dataset.eval(cell).drop("random", level="sampler")
        shares[title] = theirs.between(ours.min(axis=1)[theirs.index], ours.max(axis=1)[theirs.index]).mean()
    n = len(reruns)
    expected = (n - 1) / (n + 1)
    inside = listing(f"{share:.0%} of the {title}" for title, share in shares.items())
    text = (
        "Could the paper's run be just one more of ours? A number from one more run would lie between the "
        f"lowest and the highest of our {n} about {n - 1} times in {n + 1}, or {expected:.0%} of the time. "
        f"In the paper's Tables 2 to 4, {inside} do."
    )
    differs = " So the paper's set-up differs from ours in some way that we have not found."
    return text + differs * bool(min(shares.values()) < expected - FAR_FEWER)


def gap(reruns: Reruns, sampler: str, other: str) -> tuple[Interval, float]:
    """One sampler's lead in mean area with its interval over seeds, and that lead's spread in one run."""
    areas = [summary.by_dataset["area"].unstack() for summary in reruns.values()]
    leads = np.array([area[sampler] - area[other] for area in areas]).T  # data sets, seeds
    return interval(*leads), np.sqrt(leads.var(1, ddof=1).sum()) / len(leads)


def trials_needed(lead: float, spread: float) -> float:
    """For the lead to fall outside its interval four times in five, if it is as large as this."""
    z = stats.norm.ppf([(1 + COVERAGE) / 2, POWER]).sum()
    return TRIALS_A_SEED * np.ceil((z * spread / lead) ** 2) if lead > 0 else np.inf


def ordering(reruns: Reruns, top: int = 4) -> pd.DataFrame:
    """Each top sampler's lead over the next, and the trials to show it: as estimated, and at its ends."""
    rows = {}
    for sampler, other in pairwise(by_area(reruns)[:top]):
        lead, spread = gap(reruns, sampler, other)
        needed = (trials_needed(size, spread) for size in (lead.value, lead.high, lead.low))
        rows[f"{names([sampler])} over {names([other])}"] = [lead, Interval(*needed)]
    return pd.DataFrame.from_dict(rows, "index", columns=["Lead in mean area", "Trials needed"])


def trials_text(trials: float) -> str:
    return "∞" if np.isinf(trials) else f"{float(f'{trials:.2g}'):,.0f}"


def ordering_table(reruns: Reruns) -> pd.DataFrame:
    table = ordering(reruns).rename_axis("Pair")
    lead, needed = table.columns
    trials = table[needed].map(lambda own: with_interval(own, trials_text))
    return table.assign(**{lead: table[lead].map(with_interval), needed: trials})


def ordering_sentence(reruns: Reruns) -> str:
    needed = np.array(ordering(reruns)["Trials needed"].tolist()).max(0)
    most = (
        "or there may be no order to find"
        if np.isinf(needed[2])
        else f"or as many as {trials_text(needed[2])}"
    )
    return (
        f"Over all {len(reruns)} runs the top four are {names(by_area(reruns)[:4])}. To be sure of their "
        "order would take about "
        f"**{trials_text(needed[0])} trials** of each on each data set, where the paper ran {TRIALS_A_SEED}. "
        f"That figure is rough: as few as {trials_text(needed[1])} may do, {most}."
    )


@rc_context(RC)
def spread_figure(reruns: Reruns, paper: Summary) -> Figure:
    """A dot for each seed and a ring for the paper, by each table's mean or median."""
    order, ours, theirs = by_area(reruns)[::-1], pd.concat(map(footers, reruns.values())), footers(paper)
    figure, axes = panels(3, height=0.32 * len(order))
    axes[2].set_xscale("symlog", linthresh=2)
    axes[2].set_xticks([-5, -2, -1, 0, 1], ["−5", "−2", "−1", "0", "1"])
    for ax, column in zip(axes, [*LOWER_IS_BETTER, "Mean area"], strict=True):
        for y, (name, style) in enumerate(styles(order).items()):
            values = ours.loc[[name], column]
            ax.plot(
                values, y + np.linspace(-0.2, 0.2, len(values)), "o", color=style["color"], markersize=3.5
            )
        ring: dict[str, Any] = {"color": INK, "fillstyle": "none", "markersize": 9, "label": "The paper"}
        ax.plot(theirs.loc[order, column], range(len(order)), "o", **ring)
        ax.set_yticks(range(len(order)), [sampler_title(name) for name in order])
        ax.tick_params(labelleft=ax is axes[0])
        ax.margins(x=0.1)
        ax.set_xlabel(f"{column} ({'lower' if column in LOWER_IS_BETTER else 'higher'} is better)")
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center")
    return figure
