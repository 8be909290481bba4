"""Runs that differ in one parameter, as one table and one figure."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd
from matplotlib.figure import Figure

from alauc.common.checks import check_choice
from alauc.common.specs import split_settings, with_settings
from alauc.experiment.summary import Interval, summarize
from alauc.present.plots import sweep_plot
from alauc.present.style import sampler_title
from alauc.present.tables import with_interval
from alauc.store.saved import is_saved, read_curves

Run: TypeAlias = str | Path | pd.DataFrame


@dataclass(frozen=True)
class Sweep:
    """`rows` has the columns `by`, sampler, value, low and high: the mean area above Random."""

    by: str
    rows: pd.DataFrame
    highlight: list[str]

    @property
    def table(self) -> pd.DataFrame:
        """A row for each value of the parameter and a column for each sampler."""
        areas = self.rows[["value", "low", "high"]].itertuples(index=False)
        cells = self.rows.assign(area=[with_interval(Interval(*area)) for area in areas])
        grid = cells.pivot(index=self.by, columns="sampler", values="area")
        grid = grid.reindex(index=cells[self.by].unique(), columns=cells["sampler"].unique())
        return grid.fillna("").rename(columns=sampler_title).rename_axis(columns=None)

    @property
    def figure(self) -> Figure:
        return sweep_plot(self.rows, self.by, self.highlight)


def sweep(runs: Run | Iterable[Run], by: str) -> Sweep:
    """Each sampler's mean area above Random at each value of `by`, a parameter of the runs or of a sampler.

    `runs` are curves, files of them, or folders to search. The runs must differ in nothing else. If a
    sampler ran twice at one value, the later run counts.
    """
    found = sorted(_read(runs), key=lambda curves: curves.attrs.get("saved", ""))
    labels = [label for curves in found for label in curves["sampler"].unique()]
    of_samplers = [name for label in labels for name in split_settings(label)[1]]
    of_runs = [name for curves in found for name in curves.attrs.get("parameters", {})]
    check_choice("parameter", by, dict.fromkeys([*of_runs, *of_samplers]))
    _check_alike(found, by)

    areas, own = {}, []
    for curves in found if by == "n_queries" else _equally_long(found):
        summary = summarize(curves)
        for label, row in summary.overall.drop(summary.baseline).iterrows():
            name, settings = split_settings(label)
            value = curves.attrs["parameters"][by] if by in of_runs else settings.pop(by, ...)
            sampler = label if by in of_runs or value is ... else with_settings(name, settings)
            areas[_plain(value), sampler] = row[["area", "area_low", "area_high"]].tolist()
            own += [sampler] * (label in curves.attrs.get("own_samplers", []))
    if not areas:
        raise ValueError("These runs have no sampler but Random, so there is nothing to compare.")
    values = list(dict.fromkeys(value for value, _ in areas if value is not ...))
    values = sorted(values, key=lambda value: (isinstance(value, str), value))
    swept = {sampler for value, sampler in areas if value is not ...}
    if clash := [sampler for value, sampler in areas if value is ... and sampler in swept]:
        raise ValueError(f"{clash[0]} also ran without a value of {by}. Give it one, or leave that run out.")
    rows = [  # a sampler that lacks the setting stands at every value, for comparison
        [value, sampler, *area]
        for value in values
        for (at, sampler), area in areas.items()
        if at in (value, ...)
    ]
    by = by if by not in ("sampler", "value", "low", "high") else f"setting {by}"
    return Sweep(
        by, pd.DataFrame(rows, columns=[by, "sampler", "value", "low", "high"]), list(dict.fromkeys(own))
    )


def _read(runs: Run | Iterable[Run]) -> list[pd.DataFrame]:
    found = []
    for run in [runs] if isinstance(runs, str | Path | pd.DataFrame) else runs:
        if isinstance(run, pd.DataFrame):
            found.append(run)
        elif Path(run).is_dir():
            found += [read_curves(path) for path in sorted(Path(run).rglob("*.parquet")) if is_saved(path)]
        else:
            found.append(read_curves(run))
    if not found:
        raise ValueError(f"There are no saved curves in {runs}.")
    return found


def _check_alike(runs: list[pd.DataFrame], by: str) -> None:
    """Else a difference would be put down to the wrong cause."""
    facts = [curves.attrs.get("parameters", {}) | {"data": curves.attrs.get("data")} for curves in runs]
    for name in dict.fromkeys(name for own in facts for name in own):
        values = {json.dumps(own.get(name, "unset"), sort_keys=True, default=str) for own in facts}
        if name == by and not all(by in own for own in facts):
            raise ValueError(f"Only some of these runs have the parameter {by}. Name those alone.")
        if name != by and len(values) > 1:
            raise ValueError(
                f"These runs differ in {name} ({' and '.join(sorted(values))}), so a sweep over {by} would "
                "mislead. Name only the runs that belong together."
            )


def _equally_long(runs: list[pd.DataFrame]) -> list[pd.DataFrame]:
    """An area grows with the queries, so where one run's rows ran out the others stop too."""
    asked = [curves["n_labeled"] - curves["n_labeled"].min() for curves in runs]
    names = [curves["dataset"].astype(str) for curves in runs]
    fewest = pd.concat([n.groupby(name).max() for n, name in zip(asked, names, strict=True)], axis=1).min(
        axis=1
    )
    return [curves[n <= name.map(fewest)] for curves, n, name in zip(runs, asked, names, strict=True)]


def _plain(value: Any) -> Any:
    """Something to sort and to label an axis with."""
    return value if value is ... or type(value) in (int, float, str) else str(value)
