"""One title, colour and line style for each sampler, the same in every figure and table."""

from collections.abc import Collection, Iterable
from itertools import product
from typing import Any
from zlib import crc32

from alauc.learn.datasets import TITLES
from alauc.samplers.names import DEFAULT_SAMPLER

_DASHED, _DOTTED, _DASH_DOT = (0, (4, 1.5)), (0, (1, 1.2)), (0, (5, 1.3, 1, 1.3))
_LONG, _DASH_DOT_DOT = (0, (8, 2)), (0, (4, 1.2, 1, 1.2, 1, 1.2))

# Okabe and Ito's palette without its yellow. Colours that colour-blind readers confuse differ in dashes.
_KNOWN = {
    "closest": ("Closest", "#0072B2", _DASHED, "s"),
    "ers": ("ERS", "#009E73", _DASH_DOT, "^"),
    "estauc": ("ESTAUC", "#D55E00", "solid", "o"),
    "ranc": ("RANC", "#E69F00", _DOTTED, "v"),
    "rans": ("RANS", "#56B4E9", _DASH_DOT_DOT, "P"),
    "rar": ("RAR", "#CC79A7", _LONG, "D"),
    "random": ("Random", "#000000", "solid", "X"),
    "random-cs": ("Random-CS", "#777777", _DOTTED, "p"),
    "rar-margin": ("RAR (margin ties)", "#CC79A7", _DOTTED, "d"),
    "rar-literal": ("RAR (true weights only)", "#CC79A7", _DASH_DOT_DOT, "<"),
    "ers-true-weights": ("ERS (true weights too)", "#009E73", _DOTTED, ">"),
    "steer": ("Steer", "#332288", "solid", "*"),
    "cost-curve": ("Cost curve", "#882255", _DASH_DOT, "h"),
    "alauc": ("alauc", "#332288", "solid", "*"),
    "alauc's model, random": ("alauc's model, random", "#332288", _DOTTED, "p"),
    "Logistic regression, random": ("Logistic regression, random", "#000000", "solid", "X"),
}
_HIGHLIGHTS = [("#6A00D4", "solid", "h"), ("#B0003A", "solid", "H"), ("#005F3C", "solid", "8")]
# From Paul Tol's muted palette, for rivals and users' own samplers.
_SPARE_COLOURS = ["#882255", "#117733", "#999933", "#AA4499", "#44AA99", "#CC6677"]
_SPARE_LINES = [(_DASHED, "h"), (_DASH_DOT, "H"), (_DOTTED, "8"), (_LONG, "d")]
_SPARE = [(colour, dashes, marker) for (dashes, marker), colour in product(_SPARE_LINES, _SPARE_COLOURS)]

_MEASURES = {
    "auc": "AUC",
    "break_even": "break-even point",
    "cost_curve": "area under the cost curve",
    "error": "error rate",
    "f1": "F1",
    "mse": "mean squared error",
}

INK, FAINT, ACCENT = "#444444", "#DDDDDD", "#882255"
RC: dict[Any, Any] = {
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 11,
    "font.size": 10,
    "grid.color": FAINT,
    "grid.linewidth": 0.5,
    "legend.frameon": False,
    "legend.handlelength": 3,
    "text.parse_math": False,  # a user's name with "$" in it stays text
}


def sampler_title(name: str) -> str:
    return _KNOWN[name][0] if name in _KNOWN else name


def dataset_title(name: str) -> str:
    return TITLES.get(name, name)


def measure_title(name: str) -> str:
    return _MEASURES.get(name, name.replace("_", " "))


def styles(samplers: Iterable[str], highlight: Collection[str] = ()) -> dict[str, dict[str, Any]]:
    """Matplotlib's color, linestyle, linewidth and marker for each sampler.

    A sampler with no style of its own draws one by its name, and moves only if another has that colour.
    Those in `highlight` are drawn thick, and the others then thin.
    """
    names = list(samplers)
    known = {title: look for title, *look in _KNOWN.values() if title not in highlight}
    chosen: dict[str, Any] = {n: tuple(known[sampler_title(n)]) for n in names if sampler_title(n) in known}
    chosen |= zip([name for name in highlight if name not in _KNOWN], _HIGHLIGHTS, strict=False)
    widths = dict.fromkeys(highlight, 2.8) if highlight else {DEFAULT_SAMPLER: 2.2, "random": 1.1}
    for name in sorted(set(names) - set(chosen)):
        start = crc32(name.encode()) % len(_SPARE)
        taken = list(chosen.values())
        colours = [style[0] for style in taken]
        chosen[name] = min(_SPARE[start:] + _SPARE[:start], key=lambda s: (s in taken, colours.count(s[0])))
    return {
        name: dict(
            zip(["color", "linestyle", "marker"], chosen[name], strict=True),
            linewidth=widths.get(name, 1.1 if highlight else 1.5),
        )
        for name in names
    }


def line(style: dict[str, Any]) -> dict[str, Any]:
    """A style without its marker, for a curve of many points."""
    return {**style, "marker": ""}
