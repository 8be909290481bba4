"""Tables and figures of the speed notebook."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
from matplotlib import rc_context
from matplotlib.figure import Figure
from scipy.stats import gmean

from alauc.present.plots import panels
from alauc.present.style import ACCENT, RC, dataset_title, sampler_title

OURS, REFIT, RATIO = "alauc (ms)", "Refitting (ms)", "Speed-up"
MEAN = "Geometric mean"


def compared(times: pd.DataFrame) -> pd.Series:
    """The geometric means of some rows of `query_times`. The speed-up is their ratio as they are shown."""
    refit, ours = (float(milliseconds(gmean(times[side]))) for side in ("refit", "engine"))
    return pd.Series({REFIT: refit, OURS: ours, RATIO: refit / ours})


def milliseconds(seconds: float) -> str:
    return _three_digits(1e3 * seconds)


def _three_digits(value: float) -> str:
    return f"{value:#.3g}" if value < 99.95 else f"{value:.0f}"


def formats(table: pd.DataFrame) -> dict[Any, Any]:
    return {column: "{:.0f}×" if RATIO in column else _three_digits for column in table}


def by_group(groups: Mapping[str, pd.DataFrame], name: str) -> pd.DataFrame:
    """A row for each of these parts of `query_times`."""
    return pd.DataFrame({label: compared(times) for label, times in groups.items()}).T.rename_axis(name)


def by_dataset(times: pd.DataFrame) -> pd.DataFrame:
    """A row for each data set, over its samplers, and one for them all."""
    groups = {dataset_title(str(name)): own for name, own in times.groupby("dataset", sort=False)}
    return by_group(groups | {MEAN: times}, "Data set")


def by_sampler(times: pd.DataFrame) -> pd.DataFrame:
    groups = {sampler_title(str(name)): own for name, own in times.groupby("sampler", sort=False)}
    return by_group(groups, "Sampler")


def speedup_sentence(times: pd.DataFrame) -> str:
    """The last row of `by_dataset`, and the data set that gains least."""
    table = by_dataset(times)
    mean, worst = table.loc[MEAN], table[RATIO].drop(MEAN).idxmin()
    least = f" The least gain is {table[RATIO][worst]:.0f} times, on {worst}." if len(table) > 2 else ""
    return (
        f"takes {_three_digits(mean[OURS])} ms against {_three_digits(mean[REFIT])} ms, which is "
        f"**{mean[RATIO]:.0f} times** faster.{least}"
    )


@rc_context(RC)
def scaling_figure(sweeps: dict[str, pd.DataFrame]) -> Figure:
    """Time above memory, with a column for each quantity that `benchmark.scaling` varied."""
    figure, axes = panels(2 * len(sweeps), len(sweeps), 2.0)
    for i, (varied, sweep) in enumerate(sweeps.items()):
        for ax, measure in zip(axes[i :: len(sweeps)], ["seconds", "megabytes"], strict=True):
            ax.loglog(sweep[varied], sweep[measure], marker="o", color=ACCENT)
            span = pd.concat(sweeps.values())[measure]
            ax.set(xlabel=varied.capitalize(), ylim=(span.min() / 2, span.max() * 2))
            ax.set_xticks(sweep[varied], [f"{n:,}" for n in sweep[varied]])
            ax.set_xticks([], minor=True)
            ax.set_ylabel(measure.capitalize(), visible=i == 0)
    return figure
