"""Tables in the paper's layout, as frames of text. Given `paper`, its row stands under each of ours."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from alauc.experiment.summary import Interval, Summary
from alauc.learn.datasets import by_name, labels, n_attributes
from alauc.present.published import errata, paper_table
from alauc.present.style import dataset_title, measure_title, sampler_title

CORRECTED = "†"
SOURCE = "Source"  # the level of the rows that says "ours" or "paper"
Cell = Callable[[Any], str]


def signed(value: float, digits: int = 2) -> str:
    """A number with its sign, and none on a zero."""
    rounded = round(float(value), digits)
    return f"{rounded:+.{digits}f}".replace("-", "−") if rounded else f"{0:.{digits}f}"


def with_interval(estimate: Interval, number: Callable[[float], str] = signed) -> str:
    """ "+1.20 [+0.80, +1.60]", or the estimate alone if it has no interval."""
    value, low, high = estimate
    if np.isnan(low) or low == high:
        return number(value)
    return f"{number(value)} [{number(low)}, {'∞' if np.isinf(high) else number(high)}]"


def rank_text(row: Any, digits: int = 0) -> str:
    best, worst = f"{row.best_rank:.{digits}f}", f"{row.worst_rank:.{digits}f}"
    return best if best == worst else f"{best}–{worst}"


def ratio_text(row: Any) -> str:
    return f"{'>' * bool(row.censored)}{row.ratio:.2f}"


def area_text(row: Any) -> str:
    return with_interval(Interval(row.area, row.area_low, row.area_high))


def count_text(wins: float) -> str:
    return f"{round(wins, 2):g}"


def rank_table(summary: Summary, paper: Summary | None = None) -> pd.DataFrame:
    """Tables 2 and 5: rank ranges, their mean, and win credit."""
    footers: dict[str, Cell] = {
        "mean": lambda row: rank_text(row, 1),
        "wins": lambda row: f"{row.rank_wins:.2f}",
    }
    return _layout(summary, paper, rank_text, footers, number=2)


def ratio_table(summary: Summary, paper: Summary | None = None) -> pd.DataFrame:
    """Tables 3 and 6: labels needed to reach the target, and their ratio to the baseline's."""

    def cell(row: Any) -> str:
        return f"{'>' * bool(row.censored)}{row.labels:.0f} ({ratio_text(row)})"

    footers: dict[str, Cell] = {
        "median": lambda row: f"({ratio_text(row)})",
        "wins": lambda row: count_text(row.ratio_wins),
    }
    return _layout(summary, paper, cell, footers, number=3, target=True)


def area_table(summary: Summary, paper: Summary | None = None, intervals: bool = False) -> pd.DataFrame:
    """Tables 4 and 7: area above the baseline, with 95% intervals over folds if asked."""
    cell: Cell = area_text if intervals else lambda row: signed(row.area)
    return _layout(
        summary, paper, cell, {"mean": cell, "wins": lambda row: count_text(row.area_wins)}, number=4
    )


def _layout(
    summary: Summary,
    paper: Summary | None,
    cell: Cell,
    footers: dict[str, Cell],
    number: int,
    target: bool = False,
) -> pd.DataFrame:
    sources = {"ours": summary} if paper is None else {"ours": summary, "paper": paper}
    misprints = set(errata()[["table", "row", "column"]].itertuples(index=False, name=None))
    if paper is None or set(paper.datasets) != set(paper_table(1).index):  # else its footers are recomputed
        misprints = {misprint for misprint in misprints if misprint[1] not in footers}
    index, lines = [], []
    for name, footer in [*((dataset, None) for dataset in summary.datasets), *footers.items()]:
        for source, stats in sources.items():
            rows = stats.overall if footer else stats.by_dataset.loc[name]
            mark = {s: CORRECTED for s in rows.index if source == "paper" and (number, name, s) in misprints}
            texts = {row.Index: (footer or cell)(row) + mark.get(row.Index, "") for row in rows.itertuples()}
            line = [texts.get(sampler, "") for sampler in summary.samplers]
            if target:
                line.append("" if footer else f"{rows['target'].iloc[0]:.{3 if source == 'ours' else 2}f}")
            index.append((name.capitalize() if footer else dataset_title(name), source))
            lines.append(line)
    columns = [*map(sampler_title, summary.samplers), *[f"Target {measure_title(summary.measure)}"] * target]
    table = pd.DataFrame(lines, pd.MultiIndex.from_tuples(index, names=["Data set", SOURCE]), columns)
    return table.droplevel(SOURCE) if paper is None else table


def overall_table(summary: Summary) -> pd.DataFrame:
    """The three summaries side by side, a row a sampler, largest area first."""
    baseline = sampler_title(summary.baseline)
    ranked = summary.overall.sort_values("area", ascending=False)
    return pd.DataFrame(
        [
            [area_text(row), ratio_text(row), rank_text(row, 1), f"{row.rank_wins:.2f}"]
            for row in ranked.itertuples()
        ],
        pd.Index(map(sampler_title, ranked.index), name="Sampler"),
        [f"Mean area above {baseline}", f"Median labels / {baseline}'s", "Mean rank", "Win credit"],
    )


def data_table(datasets: Sequence[str]) -> pd.DataFrame:
    """Table 1, counted from the data, with the paper's figures beside ours. They may be a user's files."""
    specs = by_name(datasets)
    printed, corrected = paper_table(1, corrected=False), paper_table(1)
    paper = corrected.where(printed == corrected, corrected + CORRECTED).reindex(list(specs), fill_value="")
    rows = []
    for name, theirs in paper.iterrows():
        y = labels(specs[name])
        ratio = f"{y.mean() / (1 - y.mean()):.2f}" if y.max() == 1 else ""  # of two classes only
        ours = [str(len(y)), str(n_attributes(specs[name])), ratio]
        rows.append([text for both in zip(ours, theirs, strict=True) for text in both])
    columns = [title + side for title in ("Rows", "Attributes", "P/N") for side in ("", " (paper)")]
    table = pd.DataFrame(rows, pd.Index(map(dataset_title, specs), name="Data set"), columns)
    return table.loc[:, table.ne("").any()]


def errata_table() -> pd.DataFrame:
    """The paper's misprinted cells and their corrections."""
    table = errata().replace(r"(?<=\d)-(?=\d)", "–", regex=True)
    table["row"] = [dataset_title(row) if row != "mean" else "Mean" for row in table["row"]]
    table["column"] = [sampler_title(column) if column != "ratio" else "P/N" for column in table["column"]]
    return table.rename(columns=str.capitalize).set_index("Table")


def titled(grid: pd.DataFrame) -> pd.DataFrame:
    """A frame with a row a data set and a column a sampler, under their titles."""
    return grid.rename(index=dataset_title, columns=sampler_title).rename_axis(index="Data set", columns=None)
