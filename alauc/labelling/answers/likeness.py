"""Whether two cells could be one cell, before and after a spreadsheet saved it."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

MOST_SLACK = 1e-5  # relative: spreadsheets show at least six digits
_GAP = r"n/?a|nan|nat|null|none|#n/a"
_POINT = r"[+-]?(?:(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d*)?|\.\d+)(?:e[+-]?\d{1,3})?"
_COMMA = r"[+-]?(?:\d{1,3}(?:\.\d{3})+|\d+)(?:,\d*)?(?:e[+-]?\d{1,3})?"
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_DATE = (
    r"^(?P<a>\d{1,4})[-/. ](?P<b>\d\d?|" + "|".join(_MONTHS) + r")[a-z]*[-/., ]+(?P<c>\d{1,4})"
    r"(?:[t, ]+(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:\.\d+)?)? ?(?P<half>[ap]m)?)?z?$"
)


class Cells(NamedTuple):
    """Arrays of one shape. Words are numbers too, by their hash, so that all cells compare alike."""

    words: NDArray[np.uint64]
    value: NDArray[np.float64]
    other: NDArray[np.float64]  # a second reading, as of 1.234 or 01/02/2024, or else the same
    slack: NDArray[np.float64]  # how far rounding may have moved the value
    dated: NDArray[np.bool_]

    def at(self, where: Any) -> "Cells":
        return Cells(*(array[where] for array in self))

    def like(self, them: "Cells") -> NDArray[np.bool_]:
        slack, same = np.maximum(self.slack, them.slack), self.words == them.words
        for mine in self.value, self.other:
            for theirs in them.value, them.other:
                same |= abs(mine - theirs) <= slack
        return same


def read_columns(columns: list[pd.Series]) -> Cells:
    return Cells(*map(np.column_stack, zip(*map(read_cells, columns), strict=True)))


def read_cells(column: pd.Series) -> Cells:
    of_row, distinct = pd.factorize(column)
    text = pd.Series(distinct, dtype="string[pyarrow]").str.lower()
    if not pc.all(pc.string_is_ascii(pa.array(text)), min_count=0).as_py():
        text = text.str.normalize("NFKC")
    text = text.str.replace(r"\s+", " ", regex=True).str.strip().str.lstrip("'")
    text = text.mask(text.str.fullmatch(_GAP), "")
    words = pd.util.hash_array(text.to_numpy(object), categorize=False)
    value = (words >> np.uint64(12)).astype(float) * 2.0**80
    cells = Cells(words, value, value.copy(), np.zeros(len(text)), _is(text, r"\d\d?-\w{3}|[a-z]{3}-\d\d"))
    _read_numbers(text, cells, np.bincount(of_row, minlength=len(text)) > 1)
    _read_dates(text, cells)
    return cells.at(of_row)


def _is(text: pd.Series, pattern: str) -> NDArray[np.bool_]:
    return text.str.fullmatch(pattern).to_numpy(bool, copy=True)


def _floats(text: pd.Series) -> NDArray[np.float64]:
    return pc.cast(pa.array(text), pa.float64()).to_numpy(zero_copy_only=False)


def _read_numbers(text: pd.Series, cells: Cells, repeated: NDArray[np.bool_]) -> None:
    bare = text.str.replace("[ '’$€£¥%]", "", regex=True).str.replace("−", "-")
    bare = bare.str.replace(r"^\((.+)\)$|^(.+)-$", r"-\1\2", regex=True)  # as accountants write
    point = _floats(bare.where(_is(bare, _POINT)).str.replace(",", ""))
    comma = _floats(bare.where(_is(bare, _COMMA)).str.replace(".", "").str.replace(",", "."))
    at = np.isfinite(point) | np.isfinite(comma)
    bare, point, comma = bare[at], point[at], comma[at]
    scale = np.where(_is(text[at], ".*%"), 0.01, 1)
    value = np.where(np.isnan(point), comma, point) * scale
    digits = bare.str.replace(r"e.*|\D", "", regex=True).str.lstrip("0").str.len().to_numpy(int)
    size = np.floor(np.log10(np.maximum(abs(value), 1e-290))) + 1
    slack = np.where(_is(bare, r"[+-]?\d+"), 0, 0.501 * 10 ** (size - np.clip(digits, 6, 14)))
    # Spreadsheets turn digits past the 15th to zeros. Numbers that kept theirs are equal only as words.
    long, zeroed = _is(bare, r"\d{16,}"), _is(bare, r"\d{15}0+")
    slack[long] = -1
    if zeroed.sum() > long.sum() / 2 or (zeroed & repeated[at]).any():
        slack[zeroed] = 10 ** (size[zeroed] - 15)
    cells.value[at], cells.slack[at] = value, slack
    cells.other[at] = np.where(np.isfinite(comma), comma * scale, value)


def _read_dates(text: pd.Series, cells: Cells) -> None:
    text = text.str.replace(r"^([a-z]{3,9})\.? (\d\d?),? ", r"\2 \1 ", regex=True)
    found = pc.extract_regex(pa.array(text), _DATE)
    at = found.is_valid().to_numpy(zero_copy_only=False)
    if not at.any():
        return
    parts = {
        field.name: pd.Series(pc.struct_field(found.drop_null(), field.name), dtype="string[pyarrow]")
        for field in found.type
    }
    named = parts["b"].isin(_MONTHS).to_numpy(bool)
    parts["b"] = parts["b"].replace({month: str(i) for i, month in enumerate(_MONTHS, 1)})
    a, b, c, hour, minute, second = (
        _floats("0" + parts[name]) for name in ("a", "b", "c", "hour", "minute", "second")
    )
    hour = np.where(_is(parts["half"], ""), hour, hour % 12 + 12 * _is(parts["half"], "pm"))
    year_first = a > 31
    open_order = ~year_first & ~named
    may_be_day, may_be_month = not (b[open_order] > 12).any(), not (a[open_order] > 12).any()

    def days(day_first: bool) -> NDArray[np.float64]:
        month_day = np.where(year_first, 31 * b + c, np.where(named | day_first, 31 * b + a, 31 * a + b))
        year = np.where(year_first, a, c) % 100
        return 100_000.1 + 400 * year + month_day + (hour + minute / 60 + second / 3600) / 24

    cells.value[at], cells.other[at] = days(may_be_day), days(not may_be_month)
    cells.slack[at] = np.where(_is(parts["second"], "") & ~_is(parts["hour"], ""), 59.5, 0.1) / 86_400
    cells.dated[at] = True
