"""A table as CSV, with each of its numbers in a column of its own."""

import re
from typing import Any

import pandas as pd

from alauc.experiment.summary import Interval
from alauc.files.writers import guarded
from alauc.present.markup import to_inline_html, without_tags
from alauc.present.tables import CORRECTED
from alauc.present.tabulate import Table, relabelled

_NUMBER = r"[+−-]?(?:∞|(?:0|[1-9]\d{0,2}(?:,\d{3})+|[1-9]\d*)(?:\.\d+)?(?:e[+-]?\d+)?)[%×]?"
_CELL = re.compile(
    rf"""(?:>?(?P<value>{_NUMBER}))?
    (?: –(?P<to>{_NUMBER})                            # a range of ranks
      | \s\[(?P<low>{_NUMBER}),\ (?P<high>{_NUMBER})\]  # an interval
      | \s?\(>?(?P<ratio>{_NUMBER})\)  # the ratio to Random in the paper's Table 3
    )?{CORRECTED}?""",
    re.VERBOSE,
)
_SUFFIXES = {
    "value": "",
    "from": " from",
    "to": " to",
    "low": " low",
    "high": " high",
    "ratio": " ratio",
    "bound": " is a lower bound",
    "note": " note",
}


def tidy(table: Table) -> pd.DataFrame:
    """The table's numbers. Those that the frame holds as numbers are not rounded."""
    frame, text, columns = table.frame, table.cells(), []
    for position, label in enumerate(frame.columns):
        shown = text.iloc[:, position]
        if label in table.markdown:
            shown = shown.map(lambda cell: without_tags(to_inline_html(cell)))
        title = ", ".join(filter(None, map(str, label))) if isinstance(label, tuple) else str(label)
        parts = _parts(frame.iloc[:, position], shown)
        sides = {title: parts}
        if table.has_paper:
            sides = {title: parts.xs("ours", level=1), f"{title} (paper)": parts.xs("paper", level=1)}
        columns += [own.rename(columns=_SUFFIXES).add_prefix(name) for name, own in sides.items()]
    return pd.concat(columns, axis=1) if columns else frame


def as_csv(frame: pd.DataFrame, index: bool) -> bytes:
    """With the mark by which spreadsheets know UTF-8, and no cell that they would run as a formula."""
    safe = frame.apply(guarded) if frame.size else frame
    safe = relabelled(safe, lambda label: guarded(pd.Series([label])).item())
    return safe.to_csv(index=index, lineterminator="\n").encode("utf-8-sig")


def _parts(values: pd.Series, shown: pd.Series) -> pd.DataFrame:
    """A column for each part of the cells, or one of text if most cells are not numbers."""
    cells = list(map(_read, values, shown))
    if 2 * sum("note" in cell for cell in cells) > sum(map(bool, cells)):
        return shown.to_frame("value")
    parts = pd.DataFrame(cells, values.index)
    if "to" in parts:
        parts = parts.assign(to=parts["to"].fillna(parts["value"])).rename(columns={"value": "from"})
    if "bound" in parts:
        parts["bound"] = parts["bound"].fillna(0)
    return parts.reindex(columns=[part for part in _SUFFIXES if part in parts] or ["value"]).convert_dtypes()


def _read(value: Any, shown: str) -> dict[str, Any]:
    if not shown:
        return {}
    if isinstance(value, Interval):
        return value._asdict()
    if pd.api.types.is_number(value) and not pd.api.types.is_bool(value):
        return {"value": value}
    if not (match := _CELL.fullmatch(shown)):
        return {"note": shown}
    found = {part: text for part, text in match.groupdict().items() if text}
    numbers = {part: _number(text) for part, text in found.items()}
    return numbers | {"bound": 1} if ">" in shown else numbers


def _number(text: str) -> float:
    digits = text.replace("−", "-").replace("∞", "inf").replace(",", "").rstrip("%×")
    return round(float(digits) / 100, 12) if text.endswith("%") else float(digits)
