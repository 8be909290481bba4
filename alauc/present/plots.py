"""Figures of learning curves and their summaries. Each is a Figure that pyplot does not hold."""

import warnings
from itertools import cycle
from math import ceil

import numpy as np
import pandas as pd
import seaborn.objects as so
from matplotlib import rc_context, rcParams
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from alauc.experiment.summary import Summary, mean_curves
from alauc.present.published import paper_targets
from alauc.present.style import (
    ACCENT,
    FAINT,
    INK,
    RC,
    dataset_title,
    line,
    measure_title,
    sampler_title,
    styles,
)

WIDTH = 8.0


def blank_figure(n: int, columns: int, height: float) -> Figure:
    """Room for n panels, and for a legend below."""
    return Figure(figsize=(WIDTH, ceil(n / columns) * height + 1), layout="constrained")


def panels(n: int, columns: int = 3, height: float = 2.4) -> tuple[Figure, list[Axes]]:
    """A figure of n axes. Call it under `rc_context(RC)`."""
    figure, columns = blank_figure(n, columns, height), min(n, columns)
    return figure, [figure.add_subplot(ceil(n / columns), columns, i + 1) for i in range(n)]


def by_sampler(frame: pd.DataFrame, **variables: str) -> so.Plot:
    """A seaborn plot of a tidy frame, in which each `sampler` has its usual colour, line and marker."""
    style = pd.DataFrame(styles(frame["sampler"].unique()))
    scales = {name: so.Nominal(values.to_dict()) for name, values in style.iterrows()}
    return so.Plot(frame, color="sampler", **variables).scale(**scales).label(x="", y="")


def with_lines(plot: so.Plot) -> so.Plot:
    return plot.add(so.Line(), linestyle="sampler", linewidth="sampler", legend=False)


def draw(plot: so.Plot, figure: Figure) -> list[Axes]:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="seaborn")  # its own use of what pandas has deprecated
        plot.theme(dict(rcParams)).on(figure).plot()
    return figure.axes


def add_legend(figure: Figure, samplers: list[str], markers: bool = False) -> None:
    """A legend below the axes, where it covers no data."""
    handles = [
        Line2D([], [], **({**style, "linestyle": ""} if markers else line(style)))
        for style in styles(samplers).values()
    ]
    titles = [sampler_title(name) for name in samplers]
    columns = max(1, min(4, 95 // (max(map(len, titles)) + 10)))
    figure.legend(handles, titles, loc="outside lower center", ncols=columns)


@rc_context(RC)
def learning_curves(
    curves: pd.DataFrame,
    measure: str = "auc",
    relative_to: str | None = None,
    intervals: bool = True,
    ylabel: str | None = None,
    columns: int = 3,
    zoom: bool = False,
) -> Figure:
    """Mean curves, a panel a data set, with 95% bands over folds.

    `relative_to="random"` plots paired differences, whose bands leave out how hard each test fold is.
    `zoom` lets the lowest curve run off the bottom, so that the others can be told apart.
    """
    means = mean_curves(curves, measure, relative_to)
    datasets = means.groupby("dataset", sort=False)
    figure = blank_figure(len(datasets), columns, {1: 4.0, 2: 3.0}.get(len(datasets), 2.4))
    plot = by_sampler(means, x="n_labeled", y="value").facet("dataset", wrap=columns).share(x=False, y=False)
    if intervals:
        plot = plot.add(so.Band(alpha=0.1), ymin="low", ymax="high", legend=False)
    quantity = measure_title(measure) + (f" less {sampler_title(relative_to)}'s" if relative_to else "")
    plot = plot.label(
        x="Labelled examples", y=ylabel or quantity[0].upper() + quantity[1:], title=dataset_title
    )
    for ax, (_, rows) in zip(draw(with_lines(plot), figure), datasets, strict=True):
        lows = rows.groupby("sampler")["value"].min().sort_values()  # the bands set no scale
        floor, top = lows.iloc[int(zoom and len(lows) > 2)], rows["value"].max()
        margin = (0.15 if zoom else 0.08) * (top - floor) or 0.01
        ax.set(xmargin=0, ylim=(floor - margin, top + margin))
        ax.locator_params("x", integer=True, nbins=6 if len(datasets) < 3 else 4)
    add_legend(figure, list(means["sampler"].unique()))
    return figure


@rc_context(RC)
def interval_plot(rows: pd.DataFrame, xlabel: str) -> Figure:
    """A point and an interval for each row, the first on top. Columns: sampler, value, low and high."""
    plot = (
        by_sampler(rows.assign(title=rows["sampler"].map(sampler_title)), x="value", y="title")
        .add(so.Range(linewidth=2), xmin="low", xmax="high", legend=False)
        .add(so.Dot(pointsize=7), marker="sampler", legend=False)
    )
    figure = blank_figure(1, 1, 0.3 * len(rows))
    draw(plot.label(x=xlabel), figure)
    return figure


@rc_context(RC)
def area_intervals(summary: Summary, paper: Summary | None = None) -> Figure:
    """Each sampler's mean area above the baseline with its 95% interval, best on top."""
    ranked = summary.overall.sort_values("area", ascending=False)
    rows = ranked[["area", "area_low", "area_high"]].set_axis(["value", "low", "high"], axis=1)
    figure = interval_plot(
        rows.reset_index(names="sampler"), f"Mean area above {sampler_title(summary.baseline)}"
    )
    [ax] = figure.axes
    if paper is not None:
        theirs = paper.overall["area"].reindex(ranked.index)
        ax.plot(theirs, range(len(ranked)), "o", color=INK, fillstyle="none", markersize=9, label="The paper")
        figure.legend(loc="outside lower center")
    ax.axvline(0, color=INK, linewidth=0.8)
    return figure


@rc_context(RC)
def agreement_scatter(cells: dict[str, pd.DataFrame]) -> Figure:
    """The paper's value against ours, a panel a title. Frames have columns sampler, paper and ours."""
    both, figure = pd.concat(cells, names=["table"]).reset_index("table"), blank_figure(len(cells), 3, 2.6)
    plot = by_sampler(both.reset_index(), x="paper", y="ours").facet("table", wrap=3).share(x=False, y=False)
    plot = plot.add(so.Dot(pointsize=5, alpha=0.8), marker="sampler", legend=False)
    for ax, frame in zip(draw(plot.label(x="The paper", y="Ours"), figure), cells.values(), strict=True):
        values = frame[["paper", "ours"]].to_numpy()
        if values.min() < -4:  # a few large losses would squeeze all the other areas into a corner
            ax.set_xscale("symlog", linthresh=2)
            ax.set_yscale("symlog", linthresh=2)
            for axis in (ax.xaxis, ax.yaxis):
                axis.set_ticks([-10, -2, 0, 2, 10], ["−10", "−2", "0", "2", "10"])
        ends = [np.min(values), np.max(values)]
        ax.plot(ends, ends, color=INK, linewidth=0.8, zorder=1)
        ax.set_box_aspect(1)
    add_legend(figure, list(both["sampler"].unique()), markers=True)
    return figure


@rc_context(RC)
def target_scatter(targets: pd.DataFrame) -> Figure:
    """How far each setting's target AUCs are from the paper's."""
    figure, (ax,) = panels(1, height=0.3 * targets.shape[1] + 0.5)
    misses = (targets - paper_targets()[targets.columns]).rename(columns=dataset_title)
    for (setting, miss), marker, colour in zip(misses.iterrows(), cycle("so"), cycle([INK, ACCENT])):
        ax.plot(miss, miss.index, marker, color=colour, label=setting)
    ax.axvspan(-0.005, 0.005, color=FAINT, zorder=0)
    ax.set_xlabel("Our target AUC less the paper's")
    ax.invert_yaxis()
    figure.legend(loc="outside lower center", ncols=2)
    return figure
