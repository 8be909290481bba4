"""Writing a table that a spreadsheet will open, without ever leaving half a file."""

import codecs
import re
from datetime import date, time
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api import types

from alauc.common.atomic import replacing
from alauc.common.progress import progress_bar
from alauc.files.parsing import as_arrow, is_ascii, plain_numbers
from alauc.files.readers import PARQUET

_SEPARATORS = {".csv": None, ".txt": None, ".tsv": "\t"}
_ROWS_AT_ONCE = 50_000
_XLSX_ROWS = 1_048_575
_XLSX_COLUMNS = 16_384
_XLSX_CHARACTERS = 32_767
_CUT = " [cut: too long for a spreadsheet]"
_FIRST_SAFE_DAY = (1900, 3, 1)  # spreadsheets have no earlier years, and disagree on 29 February 1900
# What XML cannot hold is written as _xHHHH_, and so is the underscore of text that looks like that.
_NEEDS_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_SIGNED_NUMBER = r"\s*[+-][$€£¥]?(?:[\d\s.,]*\d(?:[eE][+-]?\d+)?)?\s?[%$€£¥]?\s*"  # or a lone sign


def check_output(path: Path, n_rows: int = 0) -> None:
    suffix = path.suffix.lower()
    if suffix not in (*_SEPARATORS, ".xlsx", *PARQUET):
        raise ValueError(f"Cannot write {path.name!r}: end its name in .csv, .tsv, .xlsx or .parquet.")
    if suffix == ".xlsx" and n_rows > _XLSX_ROWS:
        raise ValueError(f"{n_rows:,} rows is past the limit of an XLSX sheet, {_XLSX_ROWS:,}. Write CSV.")


def write_table(frame: pd.DataFrame, path: Path, delimiter: str = ",") -> list[str]:
    """The file is on disk when this returns. Returns notes for the user, on what the format cannot hold."""
    n_cut = 0
    check_output(path, len(frame))
    suffix = path.suffix.lower()
    with replacing(path) as file:
        if suffix == ".xlsx":
            n_cut = _write_workbook(frame, file)
        elif suffix in PARQUET:
            mixed = [name for name, column in frame.items() if types.infer_dtype(column).startswith("mixed")]
            frame.astype(dict.fromkeys(mixed, "string")).to_parquet(file, index=False)
        else:
            _write_delimited(frame, file, _SEPARATORS[suffix] or (";" if delimiter == ";" else ","))
    note = f"In {path.name}, cells too long for a spreadsheet were cut: {n_cut:,}. CSV keeps them whole."
    return [note] if n_cut else []


def unguarded(text: pd.Series) -> pd.Series:
    """Cells without the apostrophe that `guarded` adds."""
    return text.mask(text.str.startswith("'") & _is_formula(text.str[1:]), text.str[1:])


def guarded(column: pd.Series) -> pd.Series:
    """An apostrophe before each cell that a spreadsheet would run as a formula."""
    if types.is_numeric_dtype(column) or types.is_datetime64_any_dtype(column):
        return column
    text = column.astype("string[pyarrow]")
    formula = _is_formula(text)
    return text.mask(formula, "'" + text) if formula.any() else text


def _is_formula(text: pd.Series) -> pd.Series:
    return text.str.match(r"\s*[=@+-]", na=False) & ~text.str.fullmatch(_SIGNED_NUMBER, na=False)


def _write_delimited(frame: pd.DataFrame, file: Any, separator: str) -> None:
    """Joined by Arrow, since `to_csv` takes four times as long."""

    def fields(column: pd.Series) -> Any:
        cells = as_arrow(column).cast(pa.large_string()).fill_null("")
        if types.is_float_dtype(column) and separator == ";":
            return pc.replace_substring(cells, ".", ",")
        if plain_numbers(cells) is not None:
            return cells
        text = guarded(pd.Series(pd.arrays.ArrowStringArray(cells)))
        text = text.mask(text.str.contains(f'["\r\n{separator}]'), '"' + text.str.replace('"', '""') + '"')
        return pa.array(text, pa.large_string())

    def lines(part: pd.DataFrame) -> bytes:
        joined = pc.binary_join_element_wise(
            *(fields(column) for _, column in part.items()), pa.scalar(separator, pa.large_string())
        )
        return "".join(f"{line}\r\n" for line in joined.to_pylist()).encode()

    header = separator.join(fields(pd.Series(frame.columns.map(str), dtype=object)).to_pylist())
    file.write(codecs.BOM_UTF8 * _needs_mark(frame) + f"{header}\r\n".encode())
    for start in progress_bar(range(0, len(frame), _ROWS_AT_ONCE), desc="Writing", leave=False):
        file.write(lines(frame.iloc[start : start + _ROWS_AT_ONCE]))


def _needs_mark(frame: pd.DataFrame) -> bool:
    """Excel reads UTF-8 only after a byte-order mark, which is in other programs' way."""
    texts = [column for _, column in frame.items() if not types.is_numeric_dtype(column)]
    return not all(is_ascii(as_arrow(text)) for text in [pd.Series(frame.columns), *texts])


def _write_workbook(frame: pd.DataFrame, file: Any) -> int:
    """Returns how many cells were cut."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    if frame.shape[1] > _XLSX_COLUMNS:
        raise ValueError(
            f"The table is past the limit of an XLSX sheet, {_XLSX_COLUMNS:,} columns. Write CSV."
        )
    book = Workbook(write_only=True)
    sheet = book.create_sheet()
    sheet.freeze_panes = "A2"
    n_cut = 0

    def cell(value: Any) -> Any:
        nonlocal n_cut
        if types.is_scalar(value) and pd.isna(value):
            return None
        if _is_native(value):
            return value
        text = _NEEDS_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", str(value))
        if len(units := text.encode("utf-16-le")) > 2 * _XLSX_CHARACTERS:  # an emoji counts twice
            text = units[: 2 * (_XLSX_CHARACTERS - len(_CUT))].decode("utf-16-le", "ignore") + _CUT
            n_cut += 1
        written = WriteOnlyCell(sheet, text)
        written.data_type = "s"  # never a formula
        return written

    for row in chain([frame.columns], frame.itertuples(index=False)):
        sheet.append([cell(value) for value in row])
    book.save(file)
    return n_cut


def _is_native(value: Any) -> bool:
    """Whether a spreadsheet holds it unchanged as a number, a date or a time."""
    if isinstance(value, int | float | np.number):
        return abs(float(value)) < 1e15  # a spreadsheet keeps 15 digits
    if isinstance(value, date) and (value.year, value.month, value.day) < _FIRST_SAFE_DAY:
        return False
    return isinstance(value, date | time) and not getattr(value, "tzinfo", None)
