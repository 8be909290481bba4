"""A figure laid out again for a phone, where shrinking it would make its text too small to read."""

import textwrap
from math import ceil
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.gridspec import GridSpec
from matplotlib.text import Text
from matplotlib.ticker import FixedLocator, MaxNLocator

WIDTH = 3.8  # inches. At 360 px, type of 10 points is 13 px high
_LINE = 40  # characters


def narrow(figure: Figure) -> None:
    """Stack the panels, wrap long text, and put the legends below. Changes the figure."""
    panels = [ax for ax in figure.axes if ax.get_subplotspec() and ax.get_label() != "<colorbar>"]
    places = list(dict.fromkeys(ax.get_subplotspec() for ax in panels))  # twin axes share one
    if not places:
        return
    columns = 1 if len(places) <= 10 else 2
    grid = GridSpec(ceil(len(places) / columns), columns, figure)
    tallest = max(ax.get_position().height for ax in panels) * figure.get_figheight()
    height = min(tallest, 2.8)
    for ax in panels:
        ax.set_subplotspec(grid[places.index(ax.get_subplotspec())])
        height = max(height, 0.17 * _stand_alone(ax, _LINE // columns))
    for text in figure.texts:
        _wrap(text, _LINE)
    figure.set_size_inches(WIDTH, grid.nrows * (height + 0.75) + 0.22 * _gather_legends(figure))
    figure.set_layout_engine("constrained")


def _stand_alone(ax: Axes, line: int) -> int:
    """Give a panel the labels that it shared with its neighbours. Returns the lines of its row names."""
    for axis, side in [(ax.xaxis, "labelbottom"), (ax.yaxis, "labelleft")]:
        if axis.get_label_position() in ("bottom", "left"):
            axis.set_tick_params("major", False, **{side: True})
        axis.label.set_visible(True)
        _wrap(axis.label, line * 3 // 4)
    _wrap(ax.title, line * 3 // 4)
    if isinstance(locator := ax.xaxis.get_major_locator(), MaxNLocator):
        locator.set_params(nbins=line // 10)
    names = [label.get_text() for label in ax.get_yticklabels()]
    if max(map(len, names), default=0) <= 18 or any("$" in name for name in names):
        return len(names)
    ax.yaxis.set_major_locator(FixedLocator(list(ax.get_yticks())))
    names = [textwrap.fill(name, 18) for name in names]
    ax.set_yticklabels(names, parse_math=False)
    return len(names) * max(name.count("\n") + 1 for name in names)


def _gather_legends(figure: Figure) -> int:
    """One legend below the panels, in place of all. Returns its lines."""
    entries: dict[str, Any] = {}
    for legend in [*figure.legends, *filter(None, (ax.get_legend() for ax in figure.axes))]:
        titles = (textwrap.fill(text.get_text(), _LINE) for text in legend.get_texts())
        entries |= dict(zip(titles, legend.legend_handles, strict=True))
        legend.remove()
    if not entries:
        return 0
    columns = 2 if max(map(len, entries)) <= 16 else 1
    style: dict[str, Any] = {"loc": "outside lower center", "frameon": False, "handlelength": 3}
    legend = figure.legend(list(entries.values()), list(entries), ncols=columns, **style)
    for text in legend.get_texts():
        text.set_parse_math(False)
    return ceil(sum(title.count("\n") + 1 for title in entries) / columns)


def _wrap(text: Text, line: int) -> None:
    if "$" not in text.get_text():  # a break inside a formula would spoil it
        text.set_text(textwrap.fill(text.get_text(), line))
