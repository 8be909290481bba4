"""A problem small enough to draw, and pictures of what a sampler makes of it."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from scipy.special import softmax

from alauc.common.checks import check_count
from alauc.experiment.trial import start_state
from alauc.present.style import INK, RC
from alauc.samplers.names import resolve
from alauc_core import Floats, Rows, Sampler, State

_CENTRES = np.array([[-1.4, 0.9], [1.3, 1.1], [0.0, -0.2], [1.2, -1.5]])
_CLASS_OF_CENTRE = np.array([1, 1, 0, 0])
_SPREAD = 0.8
_GRID = np.stack(np.meshgrid(*[np.linspace(-3.8, 3.8, 120)] * 2), axis=-1)
_CLASSES: list[dict[str, Any]] = [
    {"label": "negative", "marker": "s", "facecolor": "#0072B2"},
    {"label": "positive", "marker": "^", "facecolor": "#D55E00"},
]
_PICK: dict[str, Any] = {"marker": "*", "s": 380, "facecolor": "#FFE600", "edgecolor": "black", "zorder": 5}
_UTILITY = LinearSegmentedColormap.from_list("utility", ["#B5E3B0", "#41AB5D", "#00300F"])  # no class's hue
_POOL: dict[str, Any] = {"s": 9, "color": "#BBBBBB", "linewidth": 0}


class Choice(NamedTuple):
    """The row a sampler picked, those it chose among, and their utilities unless it drew at random."""

    row: int
    among: Rows
    utility: Floats | None


class _Watched(State):
    """A state that remembers the last choice made through it."""

    choice: Choice

    def best(self, rows: Rows, utility: Floats, then: Any = None) -> int:
        self.choice = Choice(super().best(rows, utility, then), rows, utility)
        return self.choice.row

    def draw(self, rows: Rows) -> int:
        self.choice = Choice(super().draw(rows), rows, None)
        return self.choice.row


def two_clusters_a_class(n: int, seed: int) -> tuple[Floats, Rows, Floats]:
    """Points in the plane, labels that alternate 0, 1, and each point's exact P(+ | x)."""
    check_count("n_points", n, least=20)
    rng = np.random.default_rng(seed)
    centres = np.resize([2, 0, 3, 1], n)
    X = _CENTRES[centres] + _SPREAD * rng.standard_normal((n, 2))
    weights = softmax(-((X[:, None] - _CENTRES) ** 2).sum(-1) / (2 * _SPREAD**2), axis=1)
    return X, _CLASS_OF_CENTRE[centres], weights @ _CLASS_OF_CENTRE


@dataclass
class Toy:
    """One moment of active learning: the first `n_labeled` rows have labels and the rest are the pool."""

    X: Floats
    y: Rows
    learner: Any
    n_labeled: int
    n_candidates: int
    seed: int

    def __post_init__(self) -> None:
        check_count("n_labeled", self.n_labeled, least=2)
        if self.n_labeled > len(self.y) - 2:
            raise ValueError(f"n_labeled must leave at least two of the {len(self.y)} points in the pool.")

    def state(self, *answers: tuple[int, int]) -> State:
        """The state now, or after these further (row, label) answers."""
        rows, labels = np.array([*enumerate(self.y[: self.n_labeled]), *answers]).T
        return start_state(self.learner, self.X, rows, labels, self.seed, n_candidates=self.n_candidates)

    def choice(self, sampler: str | Sampler) -> Choice:
        state = _Watched(**vars(self.state()))
        state.rule_out = False  # the pictures shade every candidate
        resolve(sampler)(state)
        return state.choice


@rc_context(RC)
def plot_problem(toy: Toy) -> Figure:
    figure, (hidden, seen) = _two_panels()
    for label, style in enumerate(_CLASSES):
        _dots(hidden, toy.X[toy.y == label], s=16, linewidth=0, **{**style, "label": None})
    _frame_plane(hidden, "Every label")
    _draw_state(seen, toy.state(), "What a sampler sees")
    return _with_legend(figure, seen)


@rc_context(RC)
def plot_choice(toy: Toy, sampler: str | Sampler, utility_name: str = "Utility") -> Figure:
    """The rows that the sampler chose among, in the plane and along the ranking."""
    figure, (plane, ranking) = _two_panels()
    state, (row, among, utility) = toy.state(), toy.choice(sampler)
    shade: dict[str, Any] = {"color": INK} if utility is None else {"c": utility, "cmap": _UTILITY}
    _draw_state(plane, state, "In the plane")
    _dots(plane, toy.X[among], s=20, linewidth=0, **shade)
    plane.scatter([], [], s=20, linewidth=0, color=shade.get("color", _UTILITY(0.5)), label="considered")
    _dots(plane, toy.X[row], label="picked", **_PICK)

    heights = np.full(len(among), 1 / len(among)) if utility is None else utility
    scores = state.model.scores(among)
    dots = ranking.scatter(scores, heights, s=20, linewidth=0, **shade)
    if utility is not None:
        bar = figure.colorbar(dots, cax=plane.inset_axes((0, -0.08, 1, 0.045)), orientation="horizontal")
        bar.set_label("Utility")
        bar.ax.locator_params(nbins=4)
    ranking.scatter(scores[among == row], heights[among == row], **_PICK)
    ranking.axvline(0, color="black", linewidth=1)
    ranking.set(title="Along the ranking", xlabel="Score h(x)")
    ranking.set_ylabel("Chance of being drawn" if utility is None else utility_name)
    low, high = (0, heights[0]) if utility is None else (heights.min(), heights.max())
    span = high - low or 1
    ranking.set_ylim(low - 0.24 * span, high + 0.12 * span)
    ranking.set_yticks(
        [tick for tick in ranking.get_yticks() if low - 0.05 * span <= tick <= high + 0.1 * span]
    )
    rug = [(state.pool, 0.2, _POOL)] + [
        (state.labeled[state.labels == label], 0.11, style) for label, style in enumerate(_CLASSES)
    ]
    for rows, depth, style in rug:
        ranking.scatter(state.model.scores(rows), np.full(len(rows), low - depth * span), **style)
    return _with_legend(figure, plane)


@rc_context(RC)
def plot_look_ahead(toy: Toy, row: int) -> Figure:
    """The two models that labelling this row could lead to."""
    figure, axes = _two_panels()
    now = toy.state()
    p = now.model.posteriors(np.array([row]))[0]
    for label, (ax, chance) in enumerate(zip(axes, [1 - p, p], strict=True)):
        _draw_state(ax, toy.state((row, label)), f"If {_CLASSES[label]['label']} (probability {chance:.2f})")
        _draw_boundary(ax, now, linestyle="dotted", label="h = 0 before")
        _dots(ax, toy.X[row], s=260, facecolor="none", edgecolor="black", label="candidate")
    return _with_legend(figure, axes[0])


def _dots(ax: Axes, points: Floats, **style: Any) -> None:
    ax.scatter(points[..., 0], points[..., 1], **style)


def _two_panels() -> tuple[Figure, list[Axes]]:
    figure = Figure(figsize=(7, 3.8), layout="constrained")
    return figure, list(figure.subplots(1, 2))


def _with_legend(figure: Figure, ax: Axes) -> Figure:
    handles, labels = ax.get_legend_handles_labels()
    figure.legend(handles, labels, loc="outside lower center", ncols=6, handlelength=1.3, columnspacing=1)
    return figure


def _draw_state(ax: Axes, state: State, title: str) -> None:
    _dots(ax, state.X[state.pool], label="pool", **_POOL)
    for label, style in enumerate(_CLASSES):
        rows = state.labeled[state.labels == label]
        _dots(ax, state.X[rows], s=60, edgecolor="white", zorder=4, **style)
    _draw_boundary(ax, state, linestyle="solid", label="h = 0")
    _frame_plane(ax, title)


def _draw_boundary(ax: Axes, state: State, linestyle: str, label: str) -> None:
    model: Any = state.model
    scores = model.scores_of([model.snapshot()], _GRID.reshape(-1, 2)).reshape(_GRID.shape[:2])
    ax.contour(*np.moveaxis(_GRID, -1, 0), scores, [0], colors="black", linewidths=1, linestyles=linestyle)
    ax.plot([], [], color="black", linewidth=1, linestyle=linestyle, label=label)


def _frame_plane(ax: Axes, title: str) -> None:
    limits = _GRID.min(), _GRID.max()
    ax.set(title=title, xticks=[], yticks=[], xlim=limits, ylim=limits)
    ax.spines[:].set(visible=True, color="#BBBBBB")
