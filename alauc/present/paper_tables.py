"""The tables of the UCI and Gaussian pages."""

from itertools import combinations

import numpy as np
import pandas as pd

from alauc.experiment.summary import Summary
from alauc.present import tables
from alauc.present.notebook import show_table
from alauc.present.picks import EARLY_PICKS, shared_picks
from alauc.present.published import paper_summary
from alauc.present.style import sampler_title


def comparable(summary: Summary, n_initial: int, n_queries: int) -> Summary | None:
    """The paper's tables, which it prints only for 150 queries from 15 labels."""
    return paper_summary(summary.datasets) if (n_initial, n_queries) == (15, 150) else None


def show_summary_tables(summary: Summary, paper: Summary | None, first: int | None, level: float) -> None:
    """The paper's three summaries, as its Tables `first` to `first + 2`, or with no numbers if None."""
    cells = summary.by_dataset
    best = cells.groupby("dataset", sort=False)
    reached = cells["labels"].mask(cells["censored"])
    exhibits = {
        "ranks": (
            tables.rank_table(summary, paper),
            cells["best_rank"] == 1,
            "Ranked performance.** Each sampler's place, 1 being best. Where paired t-tests cannot separate "
            f"samplers at a median confidence of {level:g}, the place is a range. Ranges that include 1 are "
            "bold, and share the win on that data set.",
        ),
        "labels-needed": (
            tables.ratio_table(summary, paper),
            reached == reached.groupby("dataset").transform("min"),
            "Data utilization.** The labels needed to reach the target, which is Random's mean over its last "
            "fifth of queries. In brackets is their ratio to the labels that Random needs. The fewest are "
            "bold, and “>” means that the target was never reached.",
        ),
        "area-above-random": (
            tables.area_table(summary, paper),
            cells["area"] == best["area"].transform("max"),
            "Area under the learning curve above Random.** A sampler's AUC less Random's, added up over the "
            "queries. The largest is bold.",
        ),
    }
    for offset, (name, (table, bold, caption)) in enumerate(exhibits.items()):
        if first is not None:
            name, caption = f"table-{first + offset}", f"Table {first + offset}. {caption}"
        if paper is not None:
            caption += " The paper's value is in small type under ours."
        if table.map(lambda cell: tables.CORRECTED in cell).any(axis=None):
            caption += f" {tables.CORRECTED} marks a [corrected misprint](verdicts.ipynb#errata)."
        show_table(table, name, f"**{caption}", bold=tables.titled(bold.unstack()))


def overlap_table(curves: pd.DataFrame, samplers: list[str]) -> pd.DataFrame:
    """The share of their early picks that each two samplers have in common."""
    early = curves[curves["n_labeled"] <= curves["n_labeled"].min() + EARLY_PICKS]
    shares = pd.DataFrame(np.nan, samplers, samplers)
    for a, b in combinations(samplers, 2):
        shares.loc[a, b] = shares.loc[b, a] = shared_picks(early, a, b).value
    return shares.rename(index=sampler_title, columns=sampler_title).rename_axis("Sampler")


def gain_table(both: Summary) -> pd.DataFrame:
    """Each look-ahead sampler's area with true and with estimated posteriors, from `true_and_estimated`."""
    rows = {
        sampler_title(name): [
            tables.area_text(both.overall.loc[name]),
            tables.area_text(both.overall.loc[f"{name}-estimated"]),
            tables.with_interval(both.lead(name, f"{name}-estimated")),
        ]
        for name in both.samplers
        if f"{name}-estimated" in both.samplers
    }
    return pd.DataFrame.from_dict(rows, "index", columns=["True", "Estimated", "Gain"]).rename_axis("Sampler")
