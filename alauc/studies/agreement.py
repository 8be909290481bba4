"""How closely our tables follow the paper's, cell by cell."""

from collections.abc import Mapping

import pandas as pd

from alauc.experiment.summary import Summary
from alauc.present.prose import listing, names
from alauc.present.published import paper_summary
from alauc.present.style import dataset_title
from alauc.present.tables import signed

STATISTICS = ("rank", "ratio", "area")


def cells(summary: Summary, statistic: str) -> pd.DataFrame:
    """Columns dataset, sampler, paper and ours. A rank range counts as its middle, a bound as its value.

    Random's ratio and area are the same by definition, so they are left out.
    """
    paper = paper_summary(summary.datasets)
    if paper is None:
        raise ValueError(f"The paper has no table of {listing(summary.datasets)}.")
    sides = {"paper": paper.by_dataset, "ours": summary.by_dataset}
    values = {
        side: rows.eval("(best_rank + worst_rank) / 2" if statistic == "rank" else statistic)
        for side, rows in sides.items()
    }
    both = pd.concat(values, axis=1, join="inner").astype(float).reset_index()
    return both if statistic == "rank" else both[both["sampler"] != "random"]


def correlation(both: pd.DataFrame) -> float:
    return both["paper"].corr(both["ours"], method="spearman")


def table_cells(summaries: Mapping[int, Summary]) -> dict[str, pd.DataFrame]:
    """`cells` of each table by title. The keys of `summaries` are the numbers of their first tables."""
    return {
        f"Table {number}: {statistic}": cells(summary, statistic)
        for first, summary in summaries.items()
        for number, statistic in enumerate(STATISTICS, first)
    }


def agreement_table(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    rows = {
        title: [len(both), correlation(both), (both["ours"] - both["paper"]).abs().median()]
        for title, both in tables.items()
    }
    columns = ["Cells", "Rank correlation", "Median distance"]
    return pd.DataFrame.from_dict(rows, "index", columns=columns).rename_axis("Table")


def largest_gaps(*summaries: Summary, n: int = 3) -> str:
    """The areas that differ most from the paper's, as a Markdown list."""
    both = pd.concat([cells(summary, "area") for summary in summaries], ignore_index=True)
    worst = both.loc[(both["ours"] - both["paper"]).abs().nlargest(n).index]
    return "\n".join(
        f"- {names([row.sampler])} on {dataset_title(row.dataset)} has {signed(row.ours)} here and "
        f"{signed(row.paper)} in the paper."
        for row in worst.itertuples()
    )
