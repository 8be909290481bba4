"""Figures of learning curves and their summaries. Each is a Figure that pyplot does not hold."""

from itertools import cycle
from math import ceil

import numpy as np
import pandas as pd
from matplotlib import rc_context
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


def panels(n: int, columns: int = 3, height: float = 2.4) -> tuple[Figure, list[Axes]]:
    """A figure of n axes, with room for a legend below. Call it under `rc_context(RC)`."""
    columns = min(n, columns)
    rows = ceil(n / columns)
    figure = Figure(figsize=(WIDTH, rows * height + 1), layout="constrained")
    return figure, [figure.add_subplot(rows, columns, i + 1) for i in range(n)]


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
    samplers = list(means["sampler"].unique())
    datasets = means.groupby("dataset", sort=False)
    figure, axes = panels(len(datasets), columns, {1: 4.0, 2: 3.0}.get(len(datasets), 2.4))
    style = styles(samplers)
    for ax, (dataset, rows) in zip(axes, datasets, strict=True):
        for sampler, curve in rows.groupby("sampler", sort=False):
            ax.plot(curve["n_labeled"], curve["value"], **line(style[sampler]))
        ax.set(title=dataset_title(dataset), xmargin=0, ymargin=0.08)
        ax.set_ylim(ax.get_ylim())  # the means set the scale, not their bands
        if zoom and len(samplers) > 2:
            floor, top = rows.groupby("sampler")["value"].min().nsmallest(2).iloc[1], rows["value"].max()
            margin = 0.15 * (top - floor) or 0.01
            ax.set_ylim(floor - margin, top + margin)
        ax.locator_params("x", integer=True, nbins=6)
        for sampler, curve in rows.groupby("sampler", sort=False) if intervals else ():
            band = curve["n_labeled"], curve["low"], curve["high"]
            ax.fill_between(*band, color=style[sampler]["color"], alpha=0.1, linewidth=0)
    quantity = measure_title(measure) + (f" less {sampler_title(relative_to)}'s" if relative_to else "")
    for ax in axes[-columns:]:
        ax.set_xlabel("Labelled examples")
    for ax in axes[::columns]:
        ax.set_ylabel(ylabel or quantity[0].upper() + quantity[1:])
    add_legend(figure, samplers)
    return figure


@rc_context(RC)
def area_intervals(summary: Summary, paper: Summary | None = None) -> Figure:
    """Each sampler's mean area above the baseline with its 95% interval, best on top."""
    ranked = summary.overall.sort_values("area")
    figure, (ax,) = panels(1, height=0.3 * len(ranked))
    style = styles(summary.samplers)
    for y, (name, row) in enumerate(ranked.iterrows()):
        ax.hlines(y, row["area_low"], row["area_high"], color=style[name]["color"], linewidth=2)
        ax.plot(row["area"], y, markersize=7, **style[name])
    if paper is not None:
        theirs = paper.overall["area"].reindex(ranked.index)
        ax.plot(theirs, range(len(ranked)), "o", color=INK, fillstyle="none", markersize=9, label="The paper")
        figure.legend(loc="outside lower center")
    ax.axvline(0, color=INK, linewidth=0.8)
    ax.set_yticks(range(len(ranked)), [sampler_title(name) for name in ranked.index])
    ax.set(xlabel=f"Mean area above {sampler_title(summary.baseline)}", ylim=(-0.6, len(ranked) - 0.4))
    return figure


@rc_context(RC)
def agreement_scatter(cells: dict[str, pd.DataFrame]) -> Figure:
    """The paper's value against ours, a panel a title. Frames have columns sampler, paper and ours."""
    samplers = list(dict.fromkeys(name for frame in cells.values() for name in frame["sampler"]))
    style = styles(samplers)
    figure, axes = panels(len(cells), height=2.6)
    for ax, (title, frame) in zip(axes, cells.items(), strict=True):
        for sampler, rows in frame.groupby("sampler", sort=False):
            ax.plot(
                rows["paper"], rows["ours"], alpha=0.8, markersize=5, **{**style[sampler], "linestyle": ""}
            )
        values = frame[["paper", "ours"]].to_numpy()
        if values.min() < -4:  # a few large losses would squeeze all the other areas into a corner
            ax.set_xscale("symlog", linthresh=2)
            ax.set_yscale("symlog", linthresh=2)
            for axis in (ax.xaxis, ax.yaxis):
                axis.set_ticks([-10, -2, 0, 2, 10], ["−10", "−2", "0", "2", "10"])
        ends = [np.min(values), np.max(values)]
        ax.plot(ends, ends, color=INK, linewidth=0.8, zorder=1)
        ax.set(xlabel="The paper", ylabel="Ours", box_aspect=1)
        ax.set_title(title, fontsize=10)
    add_legend(figure, samplers, markers=True)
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
