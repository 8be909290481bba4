"""One table as text, HTML, LaTeX and CSV."""

import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from html import escape
from typing import Any

import pandas as pd

from alauc.files.writers import guarded
from alauc.present.markup import as_typed_html, to_inline_html, without_tags

Format = str | Callable[[Any], str]
Formats = Format | Mapping[Any, Format] | None

_SIGNS = {
    "<": "<",
    ">": ">",
    "−": "-",
    "≤": r"\le",
    "≥": r"\ge",
    "≈": r"\approx",
    "∞": r"\infty",
    "Δ": r"\Delta",
}
_GREEK = {letter: unicodedata.name(letter).split()[-1].lower() for letter in "αβγδεθκμπρστχ"} | {
    "λ": "lambda"
}
_LATEX = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "|": r"\textbar{}",
    "\n": " ",
    **{sign: f"${tex}$" for sign, tex in _SIGNS.items()},
    **{letter: rf"$\{name}$" for letter, name in _GREEK.items()},
}


def formatted(frame: pd.DataFrame, formats: Formats) -> pd.DataFrame:
    """Every cell as a string: gaps empty, floats to three decimals unless `formats` says otherwise."""

    def cell(value: Any, form: Format | None) -> str:
        if isinstance(value, str) and not callable(form):
            return value
        if pd.isna(value) is True:
            return ""
        if form is None:
            return f"{value:.3f}" if isinstance(value, float) else str(value)
        return form.format(value) if isinstance(form, str) else form(value)

    forms = [formats.get(column) if isinstance(formats, Mapping) else formats for column in frame.columns]
    rows = [list(map(cell, row, forms)) for row in frame.astype(object).to_numpy()]
    return pd.DataFrame(rows, index=frame.index, columns=frame.columns, dtype=object)


def as_html(text: pd.DataFrame, bold: pd.DataFrame | None, markdown: Sequence[Any], index: bool) -> str:
    def cell(value: str, is_markdown: bool, is_bold: bool) -> str:
        first, *rest = map(to_inline_html if is_markdown else as_typed_html, value.split("\n"))
        first = f"<b>{first}</b>" if is_bold else first
        return first + "".join(f"<br><small>{line}</small>" for line in rest)

    cells = _labelled(_each_cell(text, cell, bold, markdown), escape)
    with pd.option_context("display.max_colwidth", None):
        return cells.to_html(escape=False, index=index, border=0, justify="unset")


def as_latex(
    text: pd.DataFrame,
    caption: str,
    name: str,
    bold: pd.DataFrame | None,
    markdown: Sequence[Any],
    index: bool,
) -> str:
    """A booktabs table."""

    def cell(value: str, is_markdown: bool, is_bold: bool) -> str:
        first, *rest = map(_markdown_to_latex if is_markdown else _escape_latex, value.split("\n"))
        first = rf"\textbf{{{first}}}" if is_bold else first
        # The braces keep a line that starts with "[" from being read as the argument of "\\".
        return (
            rf"\shortstack[r]{{{first}" + "".join(rf"\\{{{line}}}" for line in rest) + "}" if rest else first
        )

    style = _labelled(_each_cell(text, cell, bold, markdown), _escape_latex).style
    return (style if index else style.hide()).to_latex(
        caption=_markdown_to_latex(caption),
        label=f"tab:{name}",
        column_format="l" * text.index.nlevels * index + "r" * text.shape[1],
        hrules=True,
        sparse_index=False,
        multicol_align="c",
    )


def as_csv(frame: pd.DataFrame, index: bool) -> str:
    safe = frame.apply(guarded) if frame.size else frame
    return _labelled(safe, lambda label: guarded(pd.Series([label])).item()).to_csv(index=index)


def _each_cell(
    text: pd.DataFrame,
    cell: Callable[[str, bool, bool], str],
    bold: pd.DataFrame | None,
    markdown: Sequence[Any],
) -> pd.DataFrame:
    marks = (text if bold is None else bold.reindex_like(text)).eq(True).to_numpy()
    is_markdown = [column in markdown for column in text.columns]
    rows = [list(map(cell, row, is_markdown, mark)) for row, mark in zip(text.to_numpy(), marks, strict=True)]
    return pd.DataFrame(rows, index=text.index, columns=text.columns, dtype=object)


def _labelled(frame: pd.DataFrame, convert: Callable[[str], str]) -> pd.DataFrame:
    """The frame with its row and column labels, and their names, converted."""

    def label(value: Any) -> str | None:
        return None if value is None else convert(str(value))

    return frame.rename(index=label, columns=label).rename_axis(index=label, columns=label)


def _escape_latex(text: str) -> str:
    return text.translate(str.maketrans(_LATEX))


def _markdown_to_latex(markdown: str) -> str:
    """Formulas stay; other marks are dropped."""
    parts = re.split(r"(\$[^$]+\$)", markdown)
    prose = (re.sub(r"\S.*\S|\S", _strip_marks, part, flags=re.DOTALL) for part in parts[::2])
    parts[::2] = map(_escape_latex, prose)
    return "".join(parts)


def _strip_marks(match: re.Match[str]) -> str:
    return without_tags(to_inline_html(match[0]))
