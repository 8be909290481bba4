"""A table as LaTeX that fits the text width. It needs the packages array, booktabs and graphicx."""

import re
import textwrap
import unicodedata
from dataclasses import replace
from itertools import groupby

import pandas as pd

from alauc.present.markup import to_inline_html, without_tags
from alauc.present.tabulate import Table

LINE = 90  # characters of small type that fill an article's text width
_SHORT = 14  # a column of cells up to this long is never wrapped
_SIGNS = {
    **{"<": "<", ">": ">", "−": "-", "≤": r"\le", "≥": r"\ge", "≈": r"\approx", "∞": r"\infty"},
    **{"×": r"\times", "±": r"\pm", "†": r"^\dagger", "Δ": r"\Delta", "λ": r"\lambda", "→": r"\to"},
    **{letter: "\\" + unicodedata.name(letter).split()[-1].lower() for letter in "αβγδεθκμπρστχ"},
}
_ESCAPES = str.maketrans(
    {
        **{character: f"\\{character}" for character in "&%$#_{}"},
        **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
        **{"|": r"\textbar{}", "\n": " "},
        **{sign: f"${tex}$" for sign, tex in _SIGNS.items()},
    }
)
_TABLE = r"""% Needs \usepackage{{array,booktabs,graphicx}}
\begin{{table}}
\centering
\caption{{{caption}}}
{label}
\smallskip\footnotesize
\setlength{{\tabcolsep}}{{4pt}}
\resizebox{{\ifdim\width>\linewidth\linewidth\else\width\fi}}{{!}}{{%
\begin{{tabular}}{{{columns}}}
\toprule
{head}
\midrule
{body}
\bottomrule
\end{{tabular}}}}
\end{{table}}
"""


def label(name: str) -> str:
    return rf"\label{{tab:{re.sub(r'[^A-Za-z0-9.]+', '-', name)}}}"


def as_latex(table: Table, caption: str, name: str) -> str:
    """The paper's values get a row of their own, under ours."""
    if _widths(table.cells()).sum() > LINE - _SHORT:
        broken = table.cells().replace(r"(?<=\d) (?=[(\[][>+−\d][^a-z]*$)", "\n", regex=True)
        table = replace(table, frame=broken, formats=None)
    cells = table.marked_up(_cell)
    names = cells.index.to_frame().astype(str).iloc[:, : cells.index.nlevels - table.has_paper]
    names = names if table.index else names.iloc[:, :0]
    titles = [*cells.index.names[: names.shape[1]], *cells.columns.get_level_values(-1)]
    columns = _columns(
        pd.concat([names, table.cells()], axis=1), ["" if t is None else str(t) for t in titles]
    )
    head = [_spanning(cells.columns, level, names.shape[1]) for level in range(cells.columns.nlevels - 1)]
    body: list[str] = []
    for place, row_names, row in zip(cells.index, names.to_numpy(), cells.to_numpy(), strict=True):
        if table.has_paper and place[1] == "paper":
            theirs = [r"\quad paper"] * len(row_names) + list(row)
            body[-1] += "\n" + _row([rf"\scriptsize {cell}" for cell in theirs])
        else:
            body.append(_row([*map(_escape, row_names), *row]))
    is_tall = table.has_paper or "tabular" in "".join(body) or any(len(kind) > 1 for kind, _ in columns)
    return _TABLE.format(
        caption=_from_markdown(re.sub(r"^(\*\*)?Table \d+\w?\. ", r"\1", caption)),  # LaTeX numbers it
        label=label(name),
        columns="".join(kind for kind, _ in columns),
        head="\n".join([*head, _row([title for _, title in columns])]),
        body=("\n\\addlinespace[2pt]\n" if is_tall else "\n").join(body),
    )


def _cell(text: str, is_markdown: bool, is_bold: bool) -> str:
    first, *rest = map(_from_markdown if is_markdown else _escape, text.split("\n"))
    return _stacked([rf"{{\bfseries\boldmath {first}}}" if is_bold else first, *rest], "t", "r")


def _stacked(lines: list[str], end: str, side: str) -> str:
    """Several lines as one cell, whose top or bottom line stands level with its neighbours."""
    if len(lines) < 2:
        return "".join(lines)
    return rf"\begin{{tabular}}[{end}]{{@{{}}{side}@{{}}}}" + r"\\{}".join(lines) + r"\end{tabular}"


def _columns(text: pd.DataFrame, titles: list[str]) -> list[tuple[str, str]]:
    """Each column's alignment and its title. Prose shares the width that numbers leave."""
    widths = _widths(text)
    is_numeric = [not re.search(r"[^\W\d]{3}", " ".join(column)) for column in text.to_numpy().T]
    prose = [width > _SHORT and not numeric for width, numeric in zip(widths, is_numeric, strict=True)]
    wanted = sum(width**0.5 for width, wraps in zip(widths, prose, strict=True) if wraps)
    room = LINE - 12 - sum(2 + width * (not wraps) for width, wraps in zip(widths, prose, strict=True))
    columns = []
    for title, width, numeric, wraps in zip(titles, widths, is_numeric, prose, strict=True):
        kind = "r" if numeric else "l"
        if wraps and (share := max(2 * _SHORT, round(room * width**0.5 / wanted))) < width:
            kind, width = rf">{{\raggedright\arraybackslash}}p{{{share / 2}em}}", share
        title_lines = textwrap.wrap(title, max(width, 10), break_long_words=False)
        columns.append((kind, _stacked(list(map(_escape, title_lines)), "b", "r" if numeric else "l")))
    return columns


def _widths(text: pd.DataFrame) -> pd.Series:
    """The longest line of each column."""
    return text.map(lambda cell: max(map(len, cell.split("\n")))).max().fillna(1).astype(int)


def _row(cells: list[str]) -> str:
    # The braces keep a leading [ or * from being read as part of the \\ before it.
    return re.sub(r"^[\[*]", r"{\g<0>}", " & ".join(cells)) + r" \\"


def _spanning(columns: pd.Index, level: int, n_names: int) -> str:
    spans = [(key[-1], len([*group])) for key, group in groupby(own[: level + 1] for own in columns)]
    return _row(
        [""] * n_names + [rf"\multicolumn{{{n}}}{{c}}{{{_escape(str(title))}}}" for title, n in spans]
    )


def _escape(text: str) -> str:
    return text.translate(_ESCAPES)


def _from_markdown(markdown: str) -> str:
    """Formulas stay; other marks are dropped."""
    parts = re.split(r"(\$[^$]+\$)", markdown)
    prose = (re.sub(r"\S.*\S|\S", _strip_marks, part, flags=re.DOTALL) for part in parts[::2])
    parts[::2] = map(_escape, prose)
    return "".join(parts)


def _strip_marks(match: re.Match[str]) -> str:
    return without_tags(to_inline_html(match[0].replace("**", "")))
