"""Numbers and dates, from the text that people type for them."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from decimal import Decimal
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api import types

from alauc.files.kinds import named_like_id

GAP = r"(?i)|n/?a|n\.a\.|nan|nat|null|none|missing|unknown|[-–—?.]+|#[a-z/0]+[!?]?"
_NUMBER = {
    ".": r"[+-]?(?:(?:[1-9]\d{0,2}(?:[, '’]\d{2,3})*[, '’]\d{3}|\d+)(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?",
    ",": r"[+-]?(?:(?:[1-9]\d{0,2}(?:[. '’]\d{3})+|\d+)(?:,\d*)?|,\d+)(?:[eE][+-]?\d+)?",
}
_INFINITY = r"|[+-]?(?i:inf|infinity)"
_YEARS = ("%Y", "%y")
_UNAMBIGUOUS_DAYS = [
    "%Y/%m/%d",
    "%Y.%m.%d",
    *(f"%d.%m.{year}" for year in _YEARS),
    *(f"%d{gap}{month}{gap}{year}" for gap, month, year in product(" -", ("%b", "%B"), _YEARS)),
    *(f"{month} %d{comma} %Y" for month, comma in product(("%b", "%B"), (",", ""))),
]
_TIMES = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")
_DATE_LIKE = r"\d{1,4}[-/. ](?:\d{1,2}|[A-Za-z]{3,9})[-/. ]\d{1,4}|[A-Za-z]{3,9} \d{1,2},? \d{4}"
_DAY_FIRST = r"(?:1[3-9]|2\d|3[01])[/-](?:0?\d|1[0-2])[/-]\d\d"
_MONTH_FIRST = r"(?:0?\d|1[0-2])[/-](?:1[3-9]|2\d|3[01])[/-]\d\d"
_POINT_IS_DECIMAL = r"\.(?:\d{1,2}|\d{4,})$|\.\d+[eE]|^[+-]?(?:0?|\d{4,})\.\d"  # it cannot mark thousands
_BLANK = pa.scalar("", pa.large_string())
MOSTLY = 0.75


@dataclass(frozen=True)
class Conventions:
    """What settles 1.234 and 01/02/2024 where a column's own values do not."""

    decimal: str | None = None
    day_first: bool | None = None
    delimiter: str = ","
    date_formats: Mapping[Any, str] = field(default_factory=dict)  # those that the file declares


@dataclass(frozen=True)
class OddCells:
    """Cells that do not fit the rest of their column."""

    expected: str  # "numbers", "dates" or "lists of 3 numbers"
    count: int
    example: str
    are_gaps: bool  # else the column was left as text

    @classmethod
    def among(cls, column: pd.Series, is_odd: Any, expected: str, are_gaps: bool) -> "OddCells":
        at = int(is_odd.argmax())
        example = f"{str(column.iloc[at])[:40]!r} on {column.index.name or 'row'} {column.index[at]}"
        return cls(expected, int(is_odd.sum()), example, are_gaps)


class _Ambiguous(ValueError):
    """`reading` is one of the two. `harmless` is a decimal mark that will do if nothing settles it."""

    def __init__(self, message: str = "", reading: Any = None, harmless: str | None = None) -> None:
        super().__init__(message)
        self.reading, self.harmless = reading, harmless


def parse_columns(
    cells: pd.DataFrame,
    conventions: Conventions,
    kinds: Mapping[Any, str] | None = None,
    odd: dict[Any, OddCells] | None = None,
    found: dict[str, Any] | None = None,
) -> pd.DataFrame:
    """Each column of text as numbers, dates or tidied text.

    `kinds` holds the user's choices. `odd` gains an entry for each column that has odd cells, and
    `found` one for each convention that the cells themselves settle.
    """
    shown: dict[str, set[Any]] = {"decimal": set(), "day_first": set()}
    columns = [column for _, column in cells.items()]

    def parse(j: int, conventions: Conventions) -> pd.Series:
        column = columns[j]
        return _parse(column, (kinds or {}).get(column.name), conventions, shown, {} if odd is None else odd)

    parsed, unsettled = {}, []
    for j in range(cells.shape[1]):
        try:
            parsed[j] = parse(j, conventions)
        except _Ambiguous:
            unsettled.append(j)
    if len(shown["decimal"]) != 1 and conventions.delimiter == ",":
        shown["decimal"] = {"."}
    settled: dict[str, Any] = {name: seen.pop() for name, seen in shown.items() if len(seen) == 1}
    settled = {name: value for name, value in settled.items() if getattr(conventions, name) is None}
    if found is not None:
        found |= settled
    for j in unsettled:
        try:
            parsed[j] = parse(j, replace(conventions, **settled))
        except _Ambiguous as doubt:
            if doubt.harmless is None:
                raise
            parsed[j] = parse(j, replace(conventions, decimal=doubt.harmless))
    frame = pd.DataFrame({j: parsed[j].array for j in sorted(parsed)}, index=cells.index, copy=False)
    return frame.set_axis(cells.columns, axis=1)


def is_ascii(text: Any) -> bool:
    return bool(pc.all(pc.string_is_ascii(text), min_count=0).as_py())


def as_text(column: pd.Series) -> pd.Series:
    """Trimmed strings in one Unicode form, with "" for a gap."""
    text = column.astype("string[pyarrow]").fillna("")
    if not is_ascii(as_arrow(text)):
        text = text.str.normalize("NFKC")
    return text.str.strip().str.strip("\0")


def as_arrow(column: pd.Series) -> Any:
    is_text = isinstance(column.array, pd.arrays.ArrowStringArray)
    return pa.array(column.array if is_text else column.astype("string[pyarrow]").array)


def plain_numbers(text: Any) -> Any:
    """The fast path: floats if each Arrow string is blank or a number as programs write it, else None."""
    try:
        pc.cast(pc.filter(text[:20], pc.not_equal(text[:20], _BLANK)), pa.float64())  # a failing cast is slow
        if pc.any(blank := pc.equal(text, _BLANK)).as_py():
            text = pc.if_else(blank, None, text)
        return pc.cast(text, pa.float64()).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        return None


def _has(text: Any, pattern: str) -> bool:
    """Arrow compiles the pattern at each call, which adds up in a wide table. The first cell often tells."""
    if len(text) and re.search(pattern, text[0].as_py() or "", re.ASCII):
        return True
    return bool(pc.any(pc.match_substring_regex(text, pattern)).as_py())


def _parse(
    column: pd.Series,
    kind: str | None,
    conventions: Conventions,
    shown: dict[str, set[Any]],
    odd: dict[Any, OddCells],
) -> pd.Series:
    if column.dtype == object:
        column = column.infer_objects()
    if not (column.dtype == object or isinstance(column.dtype, pd.StringDtype)) or kind in ("id", "ignore"):
        return column
    if kind in (None, "date") and (declared := conventions.date_formats.get(column.name)):
        with suppress(ValueError, re.error):  # a pattern that pandas lacks; the usual ones are tried below
            return pd.to_datetime(column, format=declared, utc=True)
    if kind in (None, "numeric"):
        text = as_arrow(column)
        head = pc.utf8_trim_whitespace(text[:1000])
        if _has(head, _POINT_IS_DECIMAL) and (numbers := plain_numbers(text)) is not None:
            shown["decimal"].add(".")
            return pd.Series(numbers)
        if kind is None and _has(head, r"^0\d+$") and not _has(head, r"\D"):
            kind = "category"  # codes, such as 007
        elif (numbers := plain_numbers(text)) is not None:
            pointed = pc.filter(text, pc.match_substring(text, "."))
            if is_decimal := _has(pointed, _POINT_IS_DECIMAL):
                shown["decimal"].add(".")
            if is_decimal or conventions.decimal == "." or not _has(pointed, r"\.\d{3}$"):
                return pd.Series(numbers)
            if conventions.decimal is None and conventions.delimiter == ",":
                raise _Ambiguous  # 3.130 waits for the other columns; with this delimiter it is then settled

    # From here on, the work is done once for each distinct value.
    row_value, distinct = pd.factorize(as_text(column))
    text = pd.Series(distinct)
    filled = ~text.str.fullmatch(GAP).to_numpy(bool)
    try:
        values, doubt = _values(column, text, row_value, filled, kind, conventions, shown), None
    except _Ambiguous as error:  # it matters only if the values are used, and differ
        values, doubt = error.reading, error
    if values is not None:
        unread = (filled & values.isna().to_numpy())[row_value]
        share = unread.sum() / filled[row_value].sum()
        few_levels = len(text) <= min(20, len(column) / 5)  # such as 1, 2, 3 and "4+"
        are_gaps = kind is not None or share <= 1 - MOSTLY and not (few_levels or named_like_id(column.name))
        if share > 0 and (are_gaps or share < 0.5 and not named_like_id(column.name)):
            expected = "dates" if types.is_datetime64_any_dtype(values) else "numbers"
            odd[column.name] = OddCells.among(column, unread, expected, are_gaps)
        if are_gaps or share == 0:
            if doubt is not None and values.nunique() > 1:
                raise doubt
            return values.iloc[row_value]
    text = text.str.replace(r"\s+", " ", regex=True).str.lower()
    return text.where(text != "").iloc[row_value]


def _values(
    column: pd.Series,
    text: pd.Series,
    row_value: Any,
    filled: Any,
    kind: str | None,
    conventions: Conventions,
    shown: dict[str, set[Any]],
) -> pd.Series | None:
    """The column's distinct `text` as dates or else numbers, if it holds either."""
    values = None
    if filled.any() and kind in (None, "date"):
        days = text.where(filled, "").str.replace(r'^="(.*)"$', r"\1", regex=True)  # how exports mark text
        values = _dates(days, filled, column.name, conventions, shown)
    if filled.any() and values is None and kind in (None, "numeric"):
        typed = text.where(filled, "")
        # A workbook's column may mix text with true numbers, which have no decimal mark to misread.
        stored = _stored_numbers(column, row_value, len(text))
        typed = typed.where(np.isnan(stored), "0")
        values = _numbers(typed, filled, column.name, conventions, shown, kind == "numeric")
        values = None if values is None else values.where(np.isnan(stored), stored)
    return values


def _stored_numbers(column: pd.Series, row_value: Any, n_values: int) -> Any:
    stored = np.full(n_values, np.nan)
    if column.dtype == object:
        is_number = (
            np.array([isinstance(cell, float | Decimal) for cell in column]) & column.notna().to_numpy()
        )
        stored[row_value[is_number]] = column[is_number].to_numpy(float)
    return stored


def _numbers(
    text: pd.Series,
    filled: Any,
    name: Any,
    conventions: Conventions,
    shown: dict[str, set[Any]],
    forced: bool,
) -> pd.Series | None:
    if not forced and text[filled].iloc[:1000].str.contains(r"\d").mean() < 0.5:
        return None
    typed = text
    text = text.str.replace("−", "-").str.replace(r"^\((.*)\)$", r"-\1", regex=True)
    text = text.str.replace(r"^([^-]+)-$", r"-\1", regex=True).str.replace(
        r"^([+-]?)[$€£¥] ?", r"\1", regex=True
    )
    units = text[filled].iloc[:1000].str.extract(r"^[+-]?[\d.,' ]*\d ?([^\d\s.,+-][^\d\s]{0,7})$")[0].dropna()
    if units.nunique() == 1 and len(units) > min(filled.sum(), 1000) / 2 or set(units) in ({"%"}, {"€"}):
        text = text.str.replace(r" ?" + re.escape(units.iloc[0]) + "$", "", regex=True)

    readings = {}
    for mark, pattern in _NUMBER.items():
        bare = text.where(text.str.fullmatch(pattern + _INFINITY), "")
        bare = bare.str.replace("[ '’" + ",."[mark == ","] + "]", "", regex=True).str.replace(",", ".")
        readings[mark] = pd.Series(plain_numbers(as_arrow(bare)))
    point, comma = readings["."], readings[","]
    if conventions.decimal is not None and readings[conventions.decimal].count() == max(
        point.count(), comma.count()
    ):
        return readings[conventions.decimal]
    if point.count() != comma.count():
        mark = ".,"[int(comma.count() > point.count())]
        shown["decimal"].add(mark)
        return readings[mark]
    differs = (point != comma) & point.notna() & comma.notna()
    if differs.any():
        common_factor = (point / comma).dropna().round(6).nunique() <= 1  # which scaling removes
        raise _Ambiguous(
            f"In column {name!r}, {typed[differs].iloc[0]!r} could have a decimal mark or a thousands mark. "
            "Say which is the decimal mark with --decimal . or --decimal , (`decimal` in Python).",
            point,
            harmless="." if common_factor else None,
        )
    return point


def _dates(
    text: pd.Series, filled: Any, name: Any, conventions: Conventions, shown: dict[str, set[Any]]
) -> pd.Series | None:
    sample = text[filled].iloc[:: 1 + len(text) // 50]
    if sample.str.match(_DATE_LIKE).sum() <= len(sample) / 2:
        return None

    def read(values: pd.Series, pattern: str) -> pd.Series:
        return pd.to_datetime(values, format=pattern, errors="coerce", utc=True)

    def best(days: list[str], *others: str) -> pd.Series:
        times = _TIMES if sample.str.contains(":").any() else ("",)
        dates = read(text.iloc[:0], "ISO8601").reindex(text.index)
        for pattern in [*others, *(day + time for day in days for time in times)]:
            if dates.count() < filled.sum() and read(sample, pattern).count():
                dates = dates.combine_first(read(text, pattern))
        return dates

    if (dates := best(_UNAMBIGUOUS_DAYS, "ISO8601")).count() > filled.sum() / 2:
        return dates
    readings = {
        day_first: best([gap.join([*parts, year]) for gap in "/-" for year in _YEARS])
        for day_first, parts in {True: ("%d", "%m"), False: ("%m", "%d")}.items()
    }
    if conventions.day_first is not None:
        return readings[conventions.day_first]
    lead = readings[True].count() - readings[False].count()
    lead = lead or text.str.match(_DAY_FIRST).sum() - text.str.match(_MONTH_FIRST).sum()  # among odd cells
    if lead:
        shown["day_first"].add(day_first := bool(lead > 0))
        return readings[day_first]
    differs = np.flatnonzero(
        readings[True].notna() & readings[False].notna() & (readings[True] != readings[False])
    )
    if len(differs):
        raise _Ambiguous(
            f"In column {name!r}, {text[differs[0]]!r} could have the day or the month first. "
            "Say which with --day-first or --no-day-first (`day_first` in Python).",
            readings[True],
        )
    return readings[True] if readings[True].count() else None
