"""Tables and figures of the speed notebook."""

import pandas as pd
from matplotlib import rc_context
from matplotlib.figure import Figure
from scipy.stats import gmean

from alauc.present.plots import panels
from alauc.present.style import ACCENT, RC, dataset_title, sampler_title

PAPER_SECONDS = {"usps": "60 s"}  # §4.2.1; 10 to 15 s on the other sets


def times_table(times: pd.DataFrame, others: dict[str, pd.Series] | None = None) -> pd.DataFrame:
    """Milliseconds a query with the speed-up beneath, the refit's mean time, and `others` as given."""
    mean = times.groupby("sampler", sort=False)[["engine", "refit", "ratio"]].agg(gmean).reset_index()
    both = pd.concat([times, mean.assign(dataset="Geometric mean")])
    both["cell"] = [
        f"{1e3 * t:.2g} ms\n{ratio:.0f}×" for t, ratio in zip(both.engine, both.ratio, strict=True)
    ]
    table = both.pivot(index="dataset", columns="sampler", values="cell")
    table = table.loc[both["dataset"].unique(), both["sampler"].unique()].rename(columns=sampler_title)
    table["Refitting"] = (1e3 * both.groupby("dataset")["refit"].mean()).map("{:.3g} ms".format)
    table = table.assign(**(others or {})).fillna("")
    return table.rename(index=dataset_title).rename_axis(index="Data set", columns=None)


def paper_times(datasets: list[str]) -> pd.Series:
    return pd.Series({name: PAPER_SECONDS.get(name, "10–15 s") for name in datasets})


def speedup_sentence(times: pd.DataFrame) -> str:
    low, high = (times.loc[at] for at in (times["ratio"].idxmin(), times["ratio"].idxmax()))
    ends = [f"{r.ratio:.0f}× ({sampler_title(r.sampler)} on {dataset_title(r.dataset)})" for r in (low, high)]
    return f"**{gmean(times['ratio']):.0f} times** faster in geometric mean, from {ends[0]} to {ends[1]}"


def relative_sentence(own: pd.DataFrame, times: pd.DataFrame, other: str, called: str) -> str:
    """One sampler's time as a multiple of another's, which is among `times`."""
    ratio = (
        own.set_index("dataset")["engine"] / times[times["sampler"] == other].set_index("dataset")["engine"]
    )
    ends = [f"{ratio[name]:.1f} ({dataset_title(name)})" for name in (ratio.idxmin(), ratio.idxmax())]
    return f"**{gmean(ratio):.1f} times** as long as {called} in geometric mean, from {ends[0]} to {ends[1]}"


@rc_context(RC)
def scaling_figure(sweeps: dict[str, pd.DataFrame]) -> Figure:
    """Time above memory, with a column for each quantity that `benchmark.scaling` varied."""
    figure, axes = panels(2 * len(sweeps), len(sweeps), 2.0)
    for i, (varied, sweep) in enumerate(sweeps.items()):
        for ax, measure in zip(axes[i :: len(sweeps)], ["seconds", "megabytes"], strict=True):
            ax.loglog(sweep[varied], sweep[measure], marker="o", color=ACCENT)
            span = pd.concat(sweeps.values())[measure]
            ax.set(xlabel=varied.capitalize(), ylim=(span.min() / 2, span.max() * 2))
            ax.set_ylabel(measure.capitalize() if i == 0 else "")
    return figure
