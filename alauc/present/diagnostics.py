"""Figures of one data set's `alauc.predictions` at one number of labels, and of ranks across data sets."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from sklearn.metrics import ConfusionMatrixDisplay, precision_recall_curve, roc_curve

from alauc.common.checks import check_choice
from alauc.experiment.significance import Ranking
from alauc.present.plots import add_legend, blank_figure, by_sampler, draw, panels, with_lines
from alauc.present.style import INK, RC, dataset_title, sampler_title, styles
from alauc.samplers.cost import envelope, hull
from alauc_core import Floats

GRID = np.linspace(0, 1, 201)


def _roc(labels: Any, scores: Floats) -> Floats:
    return np.interp(GRID, *roc_curve(labels, scores)[:2])


def _precision_recall(labels: Any, scores: Floats) -> Floats:
    """Steps, whose area is the average precision. A straight line between two points would flatter."""
    precision, recall = (values[-2::-1] for values in precision_recall_curve(labels, scores)[:2])
    return precision[np.searchsorted(recall, np.maximum(GRID, 1e-12))]


def _cost(labels: Any, scores: Floats) -> Floats:
    return envelope(hull(scores, labels), GRID)


CURVES: dict[str, tuple[Callable[[Any, Floats], Floats], str, str, str]] = {
    "roc": (_roc, "ROC", "False positive rate", "True positive rate"),
    "precision-recall": (_precision_recall, "Precision-recall", "Recall", "Precision"),
    "cost": (_cost, "Cost curve", "Probability cost", "Normalised expected cost"),
}


def mean_curve(predictions: pd.DataFrame, kind: str) -> pd.DataFrame:
    """A column a sampler: the height of its curve at each point of `GRID`, averaged over trials.

    Each trial has its own model, whose scores are on its own scale, so their rows are not pooled.
    """
    check_choice("curve", kind, CURVES)
    _setting(predictions)
    if "positive" not in predictions:
        raise ValueError("ROC, precision-recall and cost curves need two classes.")
    heights: dict[str, list[Floats]] = {}
    for (sampler, _, _), rows in predictions.groupby(["sampler", "fold", "repeat"], sort=False):
        curve = CURVES[kind][0](rows["positive"].to_numpy(), rows["score"].to_numpy())
        heights.setdefault(sampler, []).append(curve)
    return pd.DataFrame({sampler: np.mean(own, 0) for sampler, own in heights.items()}, GRID)


@rc_context(RC)
def threshold_curves(predictions: pd.DataFrame, *kinds: str) -> Figure:
    """A panel for each of "roc", "precision-recall" and "cost"; by default all three."""
    kinds = kinds or tuple(CURVES)
    curves = pd.concat(
        {kind: mean_curve(predictions, kind).stack() for kind in kinds}, names=["kind", "x", "sampler"]
    )
    figure = blank_figure(len(kinds), 3, 2.6 if len(kinds) > 2 else 3.6)
    plot = by_sampler(curves.reset_index(name="y"), x="x", y="y").facet("kind").share(y=False)
    for ax, kind in zip(draw(with_lines(plot), figure), kinds, strict=True):
        ax.yaxis.label.set_visible(True)
        _, title, xlabel, ylabel = CURVES[kind]
        ax.set(
            title=title, xlabel=xlabel, ylabel=ylabel, xlim=(0, 1), ylim=(0, None if kind == "cost" else 1.02)
        )
        _draw_chance(ax, kind, predictions["positive"].mean())
    figure.suptitle(_setting(predictions))
    add_legend(figure, list(curves.index.unique("sampler")))
    return figure


def _draw_chance(ax: Axes, kind: str, share: float) -> None:
    chance = {"roc": GRID, "precision-recall": np.full_like(GRID, share), "cost": np.minimum(GRID, 1 - GRID)}
    ax.plot(GRID, chance[kind], color="#AAAAAA", linewidth=0.8, zorder=1, scaley=False)


@rc_context(RC)
def confusion_matrices(predictions: pd.DataFrame) -> Figure:
    """A panel a sampler: the share of each true class that gets each prediction."""
    title, classes = _setting(predictions), np.unique(predictions[["label", "predicted"]])
    samplers = predictions.groupby("sampler", sort=False)
    columns = 5 if len(classes) <= 2 else 3 if len(classes) <= 5 else 2
    figure, axes = panels(len(samplers), columns, 6.5 / max(2, min(columns, len(samplers))))
    for ax, (sampler, rows) in zip(axes, samplers, strict=True):
        ConfusionMatrixDisplay.from_predictions(
            *(np.searchsorted(classes, rows[column]) for column in ("label", "predicted")),
            labels=range(len(classes)),
            display_labels=classes,
            normalize="true",
            values_format=".2f",
            include_values=len(classes) <= 10,
            cmap="Blues",
            colorbar=False,
            im_kw={"vmin": 0, "vmax": 1},
            ax=ax,
        )
        ax.grid(False)
        ax.set(title=sampler_title(sampler), xlabel="Predicted", ylabel="True" * (ax in axes[::columns]))
    figure.suptitle(title)
    return figure


def _setting(predictions: pd.DataFrame) -> str:
    found = predictions[["dataset", "n_labeled"]].drop_duplicates()
    if len(found) != 1:
        raise ValueError(
            f"Select one data set and one number of labels; these predictions hold {len(found)}."
        )
    return f"{dataset_title(found.iloc[0, 0])}, {found.iloc[0, 1]} labels"


@rc_context(RC)
def critical_difference(ranking: Ranking) -> Figure:
    """Mean ranks on one axis, best at the left. A bar joins samplers that Nemenyi's test cannot separate."""
    ranks, cliques = ranking.ranks, ranking.cliques()
    k, half = len(ranks), (len(ranks) + 1) // 2
    depth = 0.8 + 0.45 * len(cliques)
    figure, (ax,) = panels(1, height=0.27 * (depth + half))
    for place, (name, style) in enumerate(styles(ranks.index).items()):
        left, rank = place < half, ranks[name]
        x, y = (0.8, depth + place) if left else (k + 0.2, depth + k - 1 - place)
        ax.plot([rank, rank, x], [0, y, y], color=style["color"], linewidth=1.2, clip_on=False)
        text = f" {sampler_title(name)} ({rank:.1f}) "
        ax.text(x, y, text, ha="right" if left else "left", va="center")
    for i, clique in enumerate(cliques):
        ends = ranks[clique].min() - 0.04, ranks[clique].max() + 0.04
        ax.hlines(0.5 + 0.45 * i, *ends, color=INK, linewidth=4, zorder=3)
    ax.set(xlim=(0.8, k + 0.2), ylim=(depth + half - 0.5, 0), xticks=range(1, k + 1), yticks=[])
    ax.set_title(f"Mean rank (critical difference {ranking.critical_difference:.1f})")
    ax.xaxis.tick_top()
    ax.xaxis.set_label_position("top")
    ax.spines[["left", "bottom"]].set_visible(False)
    ax.spines["top"].set(visible=True, bounds=(1, k))
    ax.grid(False)
    return figure
