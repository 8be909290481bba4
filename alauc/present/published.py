"""The paper's own tables, read from data/paper into the form that our results take."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from alauc.common.bundled import bundled
from alauc.experiment.summary import Summary, across_datasets

_FOOTERS = ["mean", "median", "wins"]
_RANKS_RATIOS_AREAS = [(2, 3, 4), (5, 6, 7)]


def errata() -> pd.DataFrame:
    """Columns table, row, column, printed, corrected and reason."""
    return pd.read_csv(bundled("data/paper/errata.csv"), dtype=str).astype({"table": int})


def paper_table(number: int, corrected: bool = True) -> pd.DataFrame:
    """One of Tables 1 to 7, as text. Uncorrected, a misprinted cell ends in "*"."""
    table = pd.read_csv(bundled(f"data/paper/table{number}.csv"), dtype=str, index_col="dataset")
    if corrected:
        for erratum in errata().query(f"table == {number}").itertuples():
            table.loc[erratum.row, erratum.column] = erratum.corrected
    return table


def paper_targets() -> pd.Series:
    """The target AUC of each data set, from Tables 3 and 6."""
    return pd.concat([paper_table(3)["target"], paper_table(6)["target"]]).dropna().astype(float)


def paper_summary(datasets: Sequence[str]) -> Summary | None:
    """Tables 2-4 or 5-7 (15 initial labels) for these data sets, or None unless one group holds them all.

    For fewer data sets than the paper's the footers are recomputed, so that they compare with ours.
    """
    for numbers in _RANKS_RATIOS_AREAS:
        ranks, ratios, areas = map(paper_table, numbers)
        printed = set(ranks.index.difference(_FOOTERS))
        if len(datasets) and set(datasets) <= printed:
            break
    else:
        return None
    cells = {name: _row(ranks.loc[name], ratios.loc[name], areas.loc[name]) for name in datasets}
    by_dataset = pd.concat(cells, names=["dataset", "sampler"])
    overall = across_datasets(by_dataset)
    if set(datasets) == printed:
        footers = (
            _ranges(ranks.loc["mean"]) | _bounds(ratios.loc["median"]) | {"area": _number(areas.loc["mean"])}
        )
        wins = {"rank_wins": ranks, "ratio_wins": ratios, "area_wins": areas}
        overall = overall.assign(
            **footers, **{key: _number(table.loc["wins"]) for key, table in wins.items()}
        )
    return Summary(by_dataset, overall)


def _row(ranks: pd.Series, ratios: pd.Series, areas: pd.Series) -> pd.DataFrame:
    labels, ratio = ratios.drop("target").str.extract(r"(\S+) \((\S+)\)").T.to_numpy()
    return pd.DataFrame(
        {
            **_ranges(ranks),
            "labels": _number(pd.Series(labels, ranks.index)),
            **_bounds(pd.Series(ratio, ranks.index)),
            "target": float(ratios["target"]),
            "area": _number(areas),
            "area_low": np.nan,
            "area_high": np.nan,
        }
    )


def _number(cells: pd.Series) -> pd.Series:
    return cells.dropna().str.lstrip(">").astype(float)


def _ranges(cells: pd.Series) -> dict[str, pd.Series]:
    ends = cells.str.split("-")
    return {"best_rank": ends.str[0].astype(float), "worst_rank": ends.str[-1].astype(float)}


def _bounds(cells: pd.Series) -> dict[str, pd.Series]:
    return {"ratio": _number(cells), "censored": cells.dropna().str.startswith(">").astype(bool)}
