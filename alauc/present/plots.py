"""Figures of learning curves and their summaries. Each is a Figure that pyplot does not hold."""

import warnings
from collections.abc import Collection, Iterable
from math import ceil
from typing import Any

import numpy as np
import pandas as pd
import seaborn.objects as so
from matplotlib import rc_context, rcParams
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from alauc.experiment.summary import Summary, mean_curves
from alauc.present.style import (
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


def look(samplers: Iterable[str], highlight: Collection[str] = ()) -> dict[str, Any]:
    """Arguments for `seaborn.lineplot` that draw each `sampler` of a tidy frame in its usual style."""
    style = pd.DataFrame(styles(samplers, highlight)).T
    return {
        **dict.fromkeys(["hue", "style", "size"], "sampler"),
        "palette": style["color"].to_dict(),
        "dashes": {name: "" if kind == "solid" else kind[1] for name, kind in style["linestyle"].items()},
        "sizes": style["linewidth"].to_dict(),
        "hue_order": sorted(style.index, key=lambda name: name in highlight),  # drawn last, so on top
        "estimator": None,
        "legend": False,
    }


def add_markers(ax: Axes, means: pd.DataFrame, highlight: Collection[str] = ()) -> None:
    """A few on each curve of `mean_curves`, taking turns, so that curves which coincide all show."""
    style = styles(means["sampler"].unique(), highlight)
    gap = max(1, means["n_labeled"].nunique() // (4 * len(style)))
    for turn, (name, curve) in enumerate(means.groupby("sampler", sort=False, observed=True), 1):
        points = curve.iloc[turn * gap :: gap * len(style)]
        marks: dict[str, Any] = style[name] | {"linestyle": "", "markersize": 7, "markeredgecolor": "white"}
        ax.plot(points["n_labeled"], points["value"], **marks, markeredgewidth=0.6)


def add_legend(
    figure: Figure,
    samplers: Iterable[str],
    markers: bool = False,
    lines: bool = False,
    highlight: Collection[str] = (),
) -> None:
    """A legend below the axes, where it covers no data. With `markers`, it has lines only if asked."""
    hidden: dict[str, Any] = {"marker": ""} if not markers else {} if lines else {"linestyle": ""}
    style = styles(samplers, highlight)
    handles = [Line2D([], [], **own | hidden) for own in style.values()]
    titles = [sampler_title(name) for name in style]
    columns = max(1, min(4, 95 // (max(map(len, titles)) + 10)))
    figure.legend(handles, titles, loc="outside lower center", ncols=columns)


def one_legend(figure: Figure) -> None:
    """Move the legend that seaborn drew in every panel to below them all."""
    handles, titles = figure.axes[0].get_legend_handles_labels()
    for legend in filter(None, (ax.get_legend() for ax in figure.axes)):
        legend.remove()
    named = {
        title: handle for title, handle in zip(titles, handles, strict=True) if isinstance(handle, Line2D)
    }
    figure.legend(list(named.values()), list(named), loc="outside lower center", ncols=min(4, len(named)))


def frame_curves(ax: Axes, values: Any, title: str, ylabel: str, margin: float = 0.08) -> None:
    """Label a panel of learning curves, and scale it to these values."""
    low, high = np.nanmin(values), np.nanmax(values)
    room = margin * (high - low) or 0.01
    ax.set(title=title, xlabel="Labelled rows", ylabel=ylabel, xmargin=0, ylim=(low - room, high + room))
    ax.locator_params("x", integer=True, nbins="auto")
    ax.locator_params("y", nbins="auto", steps=[1, 2, 5, 10])


@rc_context(RC)
def learning_curves(
    curves: pd.DataFrame,
    measure: str = "auc",
    relative_to: str | None = None,
    intervals: bool | Collection[str] = True,
    ylabel: str | None = None,
    columns: int = 3,
    zoom: bool = False,
    highlight: Collection[str] | None = None,
) -> Figure:
    """Mean curves, a panel a data set, with 95% bands over folds for all samplers or those in `intervals`.

    `relative_to="random"` plots paired differences, whose bands leave out how hard each test fold is.
    `zoom` lets the lowest curve run off the bottom, so that the others can be told apart.
    `highlight` names the samplers to draw thick: by default, those that the user wrote.
    """
    means = mean_curves(curves, measure, relative_to)
    samplers, datasets = means["sampler"].unique(), means.groupby("dataset", sort=False)
    highlight = curves.attrs.get("own_samplers", ()) if highlight is None else highlight
    banded = samplers if intervals is True else intervals or ()
    quantity = measure_title(measure) + (f" less {sampler_title(relative_to)}'s" if relative_to else "")
    style = styles(samplers, highlight)
    figure, axes = panels(len(datasets), columns, {1: 4.0, 2: 3.0}.get(len(datasets), 2.4))
    for ax, (dataset, rows) in zip(axes, datasets, strict=True):
        for name, curve in rows.groupby("sampler", sort=False):
            x = curve["n_labeled"].to_numpy()
            ax.plot(x, curve["value"].to_numpy(), **line(style[name]), zorder=2 + (name in highlight))
            if name in banded:
                ax.fill_between(x, curve["low"], curve["high"], color=style[name]["color"], alpha=0.12, lw=0)
        lows = rows.groupby("sampler")["value"].min().sort_values()  # the bands set no scale
        shown = rows["value"].clip(lower=lows.iloc[int(zoom and len(lows) > 2)])
        label = ylabel or quantity[0].upper() + quantity[1:]
        frame_curves(ax, shown, dataset_title(dataset), label, 0.15 if zoom else 0.08)
    add_legend(figure, samplers, highlight=highlight)
    return figure


@rc_context(RC)
def interval_plot(rows: pd.DataFrame, xlabel: str, highlight: Collection[str] = ()) -> Figure:
    """A point and an interval for each row, the first on top. Columns: sampler, value, low and high."""
    figure, (ax,) = panels(1, height=0.3 * len(rows))
    style = styles(rows["sampler"], highlight)
    for place, row in enumerate(rows.itertuples()):
        own, thick = style[row.sampler], row.sampler in highlight
        ax.plot([row.low, row.high], [place, place], color=own["color"], linewidth=3.5 if thick else 2)
        ax.plot(row.value, place, color=own["color"], marker=own["marker"], markersize=10 if thick else 7)
    ax.set_yticks(range(len(rows)), [sampler_title(name) for name in rows["sampler"]], parse_math=False)
    for label, name in zip(ax.get_yticklabels(), rows["sampler"], strict=True):
        label.set_fontweight("bold" if name in highlight else "normal")
    ax.set(xlabel=xlabel, ylim=(len(rows) - 0.5, -0.5))
    return figure


@rc_context(RC)
def area_intervals(summary: Summary, paper: Summary | None = None) -> Figure:
    """Each sampler's mean area above the baseline with its 95% interval, best on top."""
    ranked = summary.overall.sort_values("area", ascending=False)
    rows = ranked[["area", "area_low", "area_high"]].set_axis(["value", "low", "high"], axis=1)
    xlabel = f"Mean area above {sampler_title(summary.baseline)}"
    figure = interval_plot(rows.reset_index(names="sampler"), xlabel, summary.own_samplers)
    [ax] = figure.axes
    if paper is not None:
        theirs = paper.overall["area"].reindex(ranked.index)
        ax.plot(theirs, range(len(ranked)), "o", color=INK, fillstyle="none", markersize=9, label="The paper")
        figure.legend(loc="outside lower center")
    ax.axvline(0, color=INK, linewidth=0.8)
    return figure


@rc_context(RC)
def sweep_plot(rows: pd.DataFrame, by: str, highlight: Collection[str] = ()) -> Figure:
    """Each sampler's area at each value of `by`, evenly spaced. Other columns: sampler, value, low, high."""
    figure, (ax,) = panels(1, height=3.2)
    places, values = pd.factorize(rows[by])
    style = styles(rows["sampler"].unique(), highlight)
    for turn, (name, own) in enumerate(rows.assign(place=places).groupby("sampler", sort=False)):
        x = own["place"] + 0.25 * (turn - (len(style) - 1) / 2) / len(style)  # so that no bar hides another
        ax.plot(x, own["value"], **style[name], markersize=7)
        ax.vlines(x, own["low"], own["high"], color=style[name]["color"], linewidth=1)
    ax.axhline(0, color=INK, linewidth=0.8)
    ax.set_xticks(range(len(values)), [str(value) for value in values], parse_math=False)
    ax.set(xlabel=by, ylabel="Mean area above Random", xlim=(-0.4, len(values) - 0.6))
    add_legend(figure, style, markers=True, lines=True, highlight=highlight)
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
