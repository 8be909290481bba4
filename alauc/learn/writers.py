"""Writing a table that a spreadsheet will open, without ever leaving half a file."""

import os
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd
from pandas.api import types

from alauc.learn.readers import PARQUET

_SEPARATORS = {".csv": None, ".txt": None, ".tsv": "\t"}
_XLSX_ROWS = 1_048_575
_FORMULA = r"\s*(?:[=@]|[+-].*[^\d\s.,%eE+-]|[+-].*\d[+-])"  # but not -1.5e-3, or a lone + or -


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
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".alauc-") as folder:
        draft = Path(folder, path.name)
        with draft.open("wb") as file:
            if suffix == ".xlsx":
                _write_workbook(frame, file)
            elif suffix in PARQUET:
                mixed = [
                    name for name, column in frame.items() if types.infer_dtype(column).startswith("mixed")
                ]
                frame.astype(dict.fromkeys(mixed, "string")).to_parquet(file, index=False)
            else:
                _write_delimited(frame, file, _SEPARATORS[suffix] or (";" if delimiter == ";" else ","))
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            draft.chmod(path.stat().st_mode)
        draft.replace(path)


def unguarded(text: pd.Series) -> pd.Series:
    """Cells without the apostrophe that `guarded` adds."""
    return text.mask(text.str.match("'" + _FORMULA), text.str[1:])


def guarded(column: pd.Series) -> pd.Series:
    """An apostrophe before each cell that a spreadsheet would run as a formula."""
    if types.is_numeric_dtype(column) or types.is_datetime64_any_dtype(column):
        return column
    text = column.astype("string[pyarrow]")
    formula = text.str.match("(?s)" + _FORMULA, na=False)
    return text.mask(formula, "'" + text) if formula.any() else text


def _write_delimited(frame: pd.DataFrame, file: Any, separator: str) -> None:
    header = guarded(pd.Series(frame.columns, dtype=str)).tolist()
    file.write("\ufeff".encode() if _needs_mark(frame) else b"")
    for start in range(0, max(len(frame), 1), 50_000):
        part = frame.iloc[start : start + 50_000]
        pd.DataFrame({j: guarded(column).array for j, (_, column) in enumerate(part.items())}).to_csv(
            file,
            sep=separator,
            decimal="," if separator == ";" else ".",
            header=header if start == 0 else False,
            index=False,
            encoding="utf-8",
            lineterminator="\r\n",
        )


def _needs_mark(frame: pd.DataFrame) -> bool:
    """Excel reads UTF-8 only after a byte-order mark, which is in other programs' way."""
    texts = [
        pd.Series(frame.columns),
        *(column for _, column in frame.items() if not types.is_numeric_dtype(column)),
    ]
    return any(text.astype("string[pyarrow]").str.contains(r"[^\x00-\x7f]").any() for text in texts)


def _write_workbook(frame: pd.DataFrame, file: Any) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    book = Workbook(write_only=True)
    sheet = book.create_sheet()
    sheet.freeze_panes = "A2"

    def cells(values: Iterable[Any]) -> Iterable[Any]:
        for value in values:
            loses_digits = isinstance(value, int | float) and abs(value) >= 1e15
            if isinstance(value, str) or loses_digits or getattr(value, "tzinfo", None):
                cell = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub("", str(value)))
                cell.data_type = "s"  # never a formula
                yield cell
            else:
                yield None if pd.isna(value) else value

    sheet.append(list(cells(frame.columns)))
    for row in frame.itertuples(index=False):
        sheet.append(list(cells(row)))
    book.save(file)
