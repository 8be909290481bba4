"""Writing a table that a spreadsheet will open, without ever leaving half a file."""

import codecs
from collections.abc import Iterable
from datetime import date, time
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api import types
from tqdm import tqdm

from alauc.common.atomic import replacing
from alauc.files.parsing import is_ascii, plain_numbers
from alauc.files.readers import PARQUET

_SEPARATORS = {".csv": None, ".txt": None, ".tsv": "\t"}
_ROWS_AT_ONCE = 50_000
_XLSX_ROWS = 1_048_575
_SIGNED_NUMBER = r"\s*[+-][$€£¥]?(?:[\d\s.,]*\d(?:[eE][+-]?\d+)?)?\s?[%$€£¥]?\s*"  # or a lone sign


def check_output(path: Path, n_rows: int = 0) -> None:
    suffix = path.suffix.lower()
    if suffix not in (*_SEPARATORS, ".xlsx", *PARQUET):
        raise ValueError(f"Cannot write {path.name!r}: end its name in .csv, .tsv, .xlsx or .parquet.")
    if suffix == ".xlsx" and n_rows > _XLSX_ROWS:
        raise ValueError(f"{n_rows:,} rows is past the limit of an XLSX sheet, {_XLSX_ROWS:,}. Write CSV.")


def write_table(frame: pd.DataFrame, path: Path, delimiter: str = ",") -> None:
    """The file is on disk when this returns."""
    check_output(path, len(frame))
    suffix = path.suffix.lower()
    with replacing(path) as file:
        if suffix == ".xlsx":
            _write_workbook(frame, file)
        elif suffix in PARQUET:
            mixed = [name for name, column in frame.items() if types.infer_dtype(column).startswith("mixed")]
            frame.astype(dict.fromkeys(mixed, "string")).to_parquet(file, index=False)
        else:
            _write_delimited(frame, file, _SEPARATORS[suffix] or (";" if delimiter == ";" else ","))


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
        text = column.astype("string[pyarrow]").fillna("")
        if types.is_float_dtype(column) and separator == ";":
            text = text.str.replace(".", ",")
        elif plain_numbers(text) is None:
            text = guarded(text)
            text = text.mask(
                text.str.contains(f'["\r\n{separator}]'), '"' + text.str.replace('"', '""') + '"'
            )
        return pa.array(text, pa.large_string())

    def lines(part: pd.DataFrame) -> bytes:
        joined = pc.binary_join_element_wise(
            *(fields(column) for _, column in part.items()), pa.scalar(separator, pa.large_string())
        )
        return "".join(f"{line}\r\n" for line in joined.to_pylist()).encode()

    file.write(codecs.BOM_UTF8 * _needs_mark(frame) + lines(pd.DataFrame([frame.columns.map(str)])))
    for start in tqdm(range(0, len(frame), _ROWS_AT_ONCE), desc="Writing", delay=2, leave=False):
        file.write(lines(frame.iloc[start : start + _ROWS_AT_ONCE]))


def _needs_mark(frame: pd.DataFrame) -> bool:
    """Excel reads UTF-8 only after a byte-order mark, which is in other programs' way."""
    texts = [column for _, column in frame.items() if not types.is_numeric_dtype(column)]
    return not all(is_ascii(text.astype("string[pyarrow]")) for text in [pd.Series(frame.columns), *texts])


def _write_workbook(frame: pd.DataFrame, file: Any) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    book = Workbook(write_only=True)
    sheet = book.create_sheet()
    sheet.freeze_panes = "A2"

    def cells(values: Iterable[Any]) -> Iterable[Any]:
        for value in values:
            is_number = (
                isinstance(value, int | float | np.number) and abs(float(value)) < 1e15
            )  # a spreadsheet keeps 15 digits
            if types.is_scalar(value) and pd.isna(value):
                yield None
            elif is_number or (isinstance(value, date | time) and not getattr(value, "tzinfo", None)):
                yield value
            else:
                cell = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub("", str(value)))
                cell.data_type = "s"  # never a formula
                yield cell

    sheet.append(list(cells(frame.columns)))
    for row in frame.itertuples(index=False):
        sheet.append(list(cells(row)))
    book.save(file)
