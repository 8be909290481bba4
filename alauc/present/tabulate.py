"""A table as it is shown: its cells as text, and as HTML."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from alauc.experiment.summary import Interval
from alauc.present.markup import as_typed_html, to_inline_html
from alauc.present.tables import SOURCE, with_interval

Format = str | Callable[[Any], str]
Formats = Format | Mapping[Any, Format] | None


@dataclass(frozen=True)
class Table:
    """A frame and how to show it. `alauc.write_table` describes the fields."""

    frame: pd.DataFrame
    formats: Formats = None
    bold: pd.DataFrame | None = None
    markdown: Sequence[Any] = ()
    index: bool = True

    @property
    def has_paper(self) -> bool:
        """Whether each of our rows is followed by the paper's."""
        return self.frame.index.nlevels == 2 and self.frame.index.names[1] == SOURCE

    def cells(self) -> pd.DataFrame:
        """Every cell as a string."""
        each = self.formats if isinstance(self.formats, Mapping) else dict.fromkeys(self.frame, self.formats)
        forms = [each.get(column) for column in self.frame.columns]
        rows = [list(map(_text, row, forms)) for row in self.frame.astype(object).to_numpy()]
        return pd.DataFrame(rows, self.frame.index, self.frame.columns, dtype=object)

    def marked_up(self, cell: Callable[[str, bool, bool], Any]) -> pd.DataFrame:
        """`cell(text, is_markdown, is_bold)` for each cell. The paper's cells are never bold."""
        text, bold = self.cells(), self.bold
        if bold is not None and self.has_paper and bold.index.nlevels == 1:
            bold = pd.concat({"ours": bold}).swaplevel()
        marks = (text if bold is None else bold.reindex_like(text)).eq(True).to_numpy()
        is_markdown = [column in self.markdown for column in text.columns]
        rows = [list(map(cell, row, is_markdown, mark)) for row, mark in zip(text.values, marks, strict=True)]
        return pd.DataFrame(rows, text.index, text.columns, dtype=object)


def as_html(table: Table) -> str:
    def cell(value: str, is_markdown: bool, is_bold: bool) -> str:
        first, *rest = map(to_inline_html if is_markdown else as_typed_html, value.split("\n"))
        first = f"<b>{first}</b>" if is_bold else first
        return first + "".join(f"<br><small>{line}</small>" for line in rest)

    cells = table.marked_up(cell)
    if table.has_paper:
        cells = cells.xs("ours", level=1) + cells.xs("paper", level=1).map("<br><small>{}</small>".format)
    with pd.option_context("display.max_colwidth", None):
        return relabelled(cells, as_typed_html).to_html(
            escape=False, index=table.index, border=0, justify="unset"
        )


def relabelled(frame: pd.DataFrame, convert: Callable[[str], str]) -> pd.DataFrame:
    """The frame with its row and column labels, and their names, converted."""

    def label(value: Any) -> str | None:
        return None if value is None else convert(str(value))

    return frame.rename(index=label, columns=label).rename_axis(index=label, columns=label)


def _text(value: Any, form: Format | None) -> str:
    """Gaps are empty, and floats have three decimals unless `form` says otherwise."""
    if isinstance(value, str) and not callable(form):
        return value
    if pd.isna(value) is True:
        return ""
    if callable(form):
        return form(value)
    if isinstance(value, Interval):
        return with_interval(value) if form is None else with_interval(value, lambda end: _text(end, form))
    if form is None and not isinstance(value, float):
        return str(value)
    return re.sub("^-", "−", (form or "{:.3f}").format(value))
