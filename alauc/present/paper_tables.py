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


def show_summary_tables(
    summary: Summary, paper: Summary | None, first: int, level: float, variant: str = ""
) -> None:
    """Tables `first` to `first + 2`. Each cell has ours above the paper's; the CSV gives them a row each.

    A `variant`, such as "b", follows each number.
    """
    cells = summary.by_dataset
    best = cells.groupby("dataset", sort=False)
    reached = cells["labels"].mask(cells["censored"])
    exhibits = [
        (
            tables.rank_table(summary, paper),
            cells["best_rank"] == 1,
            "Ranked performance.** The best and worst rank that paired t-tests allow, when a median "
            f"confidence of {level:g} is significant. Bold ranges hold rank 1, and share that set's win.",
        ),
        (
            tables.ratio_table(summary, paper),
            reached == reached.groupby("dataset").transform("min"),
            "Data utilization.** The labels needed to reach the target AUC, and in brackets their ratio to "
            "Random's. Fewest in bold; “>” means that the target was never reached.",
        ),
        (
            tables.area_table(summary, paper),
            cells["area"] == best["area"].transform("max"),
            "Area under the learning curve above Random.** The sum over queries of a sampler's AUC less "
            "Random's. Largest in bold.",
        ),
    ]
    for number, (table, bold, caption) in enumerate(exhibits, first):
        if paper is not None:
            caption += " The paper's value is in grey under ours."
        if table.map(lambda cell: tables.CORRECTED in cell).any(axis=None):
            caption += f" {tables.CORRECTED} marks a [corrected misprint](verdicts.ipynb#errata)."
        show_table(
            table if paper is None else stacked(table),
            f"table-{number}{variant}",
            f"**Table {number}{variant}. {caption}",
            bold=tables.titled(bold.unstack()),
            data=table,
        )


def stacked(table: pd.DataFrame) -> pd.DataFrame:
    return table.groupby(level=0, sort=False).agg("\n".join).map(str.strip)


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
