"""Numbers and dates, from the text that people type for them."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api import types

from alauc.files.kinds import named_like_id

_GAP = r"(?i)|n/?a|n\.a\.|nan|nat|null|none|missing|unknown|[-–—?.]+|#[a-z/0]+[!?]?"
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
_MOSTLY = 0.75


@dataclass(frozen=True)
class Conventions:
    """What settles 1.234 and 01/02/2024 where a column's own values do not."""

    decimal: str | None = None
    day_first: bool | None = None
    delimiter: str = ","


class _Ambiguous(ValueError):
    pass


def parse_columns(
    cells: pd.DataFrame, conventions: Conventions, kinds: Mapping[Any, str] | None = None
) -> pd.DataFrame:
    """Each column of text as numbers, dates or tidied text. `kinds` holds the user's choices."""
    shown: dict[str, set[Any]] = {"decimal": set(), "day_first": set()}

    def parse(j: int, conventions: Conventions) -> pd.Series:
        return _parse(cells.iloc[:, j], (kinds or {}).get(cells.columns[j]), conventions, shown)

    parsed, unsettled = {}, []
    for j in range(cells.shape[1]):
        try:
            parsed[j] = parse(j, conventions)
        except _Ambiguous:
            unsettled.append(j)
    if not shown["decimal"] and conventions.delimiter == ",":
        shown["decimal"].add(".")
    settled: dict[str, Any] = {name: seen.pop() for name, seen in shown.items() if len(seen) == 1}
    settled = {name: value for name, value in settled.items() if getattr(conventions, name) is None}
    parsed |= {j: parse(j, replace(conventions, **settled)) for j in unsettled}
    frame = pd.DataFrame({j: parsed[j].array for j in sorted(parsed)}, index=cells.index, copy=False)
    return frame.set_axis(cells.columns, axis=1)


def spread_vectors(cells: pd.DataFrame, leave: Collection[Any] = ()) -> pd.DataFrame:
    """A column of equally long lists of numbers, such as embeddings, becomes a column for each place."""
    for name in [
        name for name, dtype in cells.dtypes.items() if types.is_object_dtype(dtype) and name not in leave
    ]:
        present = cells[name].notna().to_numpy()
        if present.any() and isinstance(cells[name].iloc[present.argmax()], list | np.ndarray):
            try:
                vectors = np.stack(cells[name][present].tolist(), dtype=float)
            except (TypeError, ValueError):
                continue  # lists of other things count as text
            spread = np.full((len(cells), vectors[0].size), np.nan)
            spread[present] = vectors.reshape(len(vectors), -1)
            columns = pd.DataFrame(spread, cells.index, [f"{name}[{j}]" for j in range(spread.shape[1])])
            cells = pd.concat([cells.drop(columns=name), columns], axis=1)
    return cells


def is_ascii(text: pd.Series) -> bool:
    return bool(pc.all(pc.string_is_ascii(pa.array(text)), min_count=0).as_py())


def as_text(column: pd.Series) -> pd.Series:
    """Trimmed strings in one Unicode form, with "" for a gap."""
    text = column.astype("string[pyarrow]").fillna("")
    if not is_ascii(text):
        text = text.str.normalize("NFKC")
    return text.str.strip().str.strip("\0")


def plain_numbers(column: pd.Series) -> Any:
    """The fast path: an array of floats if each cell is blank or a number as programs write it, else None."""
    text = pa.array(column.astype("string[pyarrow]"))
    try:
        if pc.any(blank := pc.equal(text, "")).as_py():
            text = pc.if_else(blank, None, text)
        return pc.cast(text, pa.float64()).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        return None


def _parse(
    column: pd.Series, kind: str | None, conventions: Conventions, shown: dict[str, set[Any]]
) -> pd.Series:
    if column.dtype == object:
        column = column.infer_objects()
    if not (column.dtype == object or isinstance(column.dtype, pd.StringDtype)) or kind in ("id", "ignore"):
        return column
    if kind in (None, "numeric"):
        head = as_text(column.iloc[:1000])
        is_code = kind is None and head.str.fullmatch(r"0\d+").any() and head.str.fullmatch(r"\d*").all()
        maybe_grouped = conventions.delimiter != "," or conventions.decimal == ","
        maybe_grouped = maybe_grouped and head.str.fullmatch(r"-?[1-9]\d{0,2}\.\d{3}|-?\d*").all()
        if is_code:
            kind = "category"
        elif not maybe_grouped and (numbers := plain_numbers(column)) is not None:
            if head.str.fullmatch(r"-?\d*\.(?:\d{1,2}|\d{4,})").any():
                shown["decimal"].add(".")
            return pd.Series(numbers)

    # From here on, the work is done once for each distinct value.
    row_value, distinct = pd.factorize(as_text(column))
    text = pd.Series(distinct)
    filled = ~text.str.fullmatch(_GAP).to_numpy(bool)
    values = None
    if filled.any() and kind in (None, "date"):
        values = _dates(text.where(filled, ""), filled, column.name, conventions, shown)
    if filled.any() and values is None and kind in (None, "numeric"):
        values = _numbers(text.where(filled, ""), filled, column.name, conventions, shown, kind == "numeric")
    if values is not None:
        unread = (filled & values.isna().to_numpy())[row_value]
        if kind is not None or not unread.any():
            return values.iloc[row_value]
        few_levels = len(text) <= min(20, len(column) / 5)  # such as 1, 2, 3 and "4+"
        if unread.sum() <= (1 - _MOSTLY) * filled[row_value].sum() and not (
            few_levels or named_like_id(column.name)
        ):
            _refuse(
                column, int(unread.argmax()), "date" if types.is_datetime64_any_dtype(values) else "numeric"
            )
    text = text.str.replace(r"\s+", " ", regex=True).str.lower()
    return text.where(text != "").iloc[row_value]


def _refuse(column: pd.Series, at: int, kind: str) -> None:
    raise ValueError(
        f"Column {column.name!r} holds {'dates' if kind == 'date' else 'numbers'}, but "
        f"{column.index.name or 'row'} {column.index[at]} has {column.iloc[at]!r}. Correct the cell, "
        f"or choose the column's kind: --kind '{column.name}={kind}' reads such cells as blank, and "
        "category or ignore are other choices (`kinds` in Python)."
    )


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
        readings[mark] = pd.Series(plain_numbers(bare))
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
    if differs.any() and (point / comma).dropna().round(6).nunique() > 1:  # a common factor changes nothing
        raise _Ambiguous(
            f"In column {name!r}, {typed[differs].iloc[0]!r} could have a decimal mark or a thousands mark. "
            "Set the `decimal` option to '.' or ','."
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
    if readings[True].count() != readings[False].count():
        shown["day_first"].add(day_first := bool(readings[True].count() > readings[False].count()))
        return readings[day_first]
    differs = np.flatnonzero(
        readings[True].notna() & readings[False].notna() & (readings[True] != readings[False])
    )
    if len(differs):
        raise _Ambiguous(
            f"In column {name!r}, {text[differs[0]]!r} could have the day or the month first. "
            "Say which with --day-first or --no-day-first (`day_first` in Python)."
        )
    return readings[True] if readings[True].count() else None
