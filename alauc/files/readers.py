"""Reading a table from a file."""

import gzip
import zlib
from io import BytesIO
from pathlib import Path

import pandas as pd
import pyarrow as pa

from alauc.common.checks import check_choice
from alauc.files.delimited import read_delimited
from alauc.files.formats import READABLE, refuse_other_formats, text_format
from alauc.files.records import read_json, read_ris
from alauc.files.table import (
    HEADER_WITHIN,
    MAX_BYTES,
    Table,
    check_shape,
    header_position,
    numbered,
    same_name,
    tidy,
    without_bytes,
)
from alauc.files.text import as_utf8, encoding_of
from alauc.files.weka import read_arff

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
PARQUET = (".parquet", ".pq")
_DELIMITED = (".csv", ".tsv", ".tab", ".txt")


def read_table(
    path: str | Path,
    label: str | None = None,
    sheet: str | None = None,
    progress: bool = False,
    every_row: bool = False,
    encoding: str | None = None,
    usual_code_page: str | None = None,
) -> Table:
    """A file in any format of docs/files.md. The `label` column's name helps to find the header.

    With `every_row`, no row under the header is taken for a rule or for totals: answers are read so.
    `usual_code_page` is the encoding only if the file is not in Unicode.
    """
    path = Path(path)
    if path.is_dir():
        raise ValueError(f"{str(path)!r} is a folder. Name one file that holds the whole table.")
    if not path.is_file():
        raise ValueError(f"There is no file {str(path)!r}.")
    try:
        _check_size(path.stat().st_size)
        file = _unpacked(path) if _is_gzip(path) else path
        suffix = Path(path.name.lower().removesuffix(".gz")).suffix
        if suffix in WORKBOOKS:
            return _read_workbook(file, label, sheet, every_row)
        if suffix in PARQUET:
            return _read_parquet(file)
        data, code_page = _text(file, encoding, usual_code_page)
        table = _read_text(data, suffix, label, progress, every_row)
        if code_page:
            table.code_page = code_page
            table.notes.insert(
                0, f"Read as {code_page}. If letters look wrong, name the encoding with --encoding."
            )
        return table
    except ValueError as error:
        raise ValueError(f"{path.name}: {error}") from None


def _check_size(n_bytes: int) -> None:
    if n_bytes > MAX_BYTES:
        raise ValueError(f"The file is past the limit of {MAX_BYTES / 1e9:g} GB.")
    if n_bytes == 0:
        raise ValueError("The file is empty.")


def _is_gzip(path: Path) -> bool:
    """By its content, since browsers unpack a download and leave its name."""
    with path.open("rb") as file:
        return file.read(2) == b"\x1f\x8b"


def _unpacked(path: Path) -> BytesIO:
    content = BytesIO()
    try:
        with gzip.open(path) as file:
            while content.tell() <= MAX_BYTES and (part := file.read(1 << 24)):
                content.write(part)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise ValueError(f"This is not a whole gzip file ({error}).") from None
    _check_size(content.tell())
    content.seek(0)
    return content


def _text(file: Path | BytesIO, encoding: str | None, code_page: str | None) -> tuple[bytes, str | None]:
    raw = file.read_bytes() if isinstance(file, Path) else file.getvalue()
    refuse_other_formats(raw, decoded=False)
    return as_utf8(raw, encoding or encoding_of(raw, code_page))


def _read_text(data: bytes, suffix: str, label: str | None, progress: bool, every_row: bool) -> Table:
    match text_format(data, suffix):
        case "arff":
            return read_arff(data, label)
        case "json":
            return read_json(data)
        case "ris":
            return read_ris(data)
    refuse_other_formats(data, decoded=True)
    if suffix in _DELIMITED:
        return read_delimited(data, label, progress, every_row)
    unknown = f"alauc does not know this format. It reads {READABLE}."
    try:
        table = read_delimited(data, label, progress, every_row)
    except ValueError as error:
        raise ValueError(f"{unknown} If it is meant as CSV: {error}") from None
    if table.cells.shape[1] < 2:
        raise ValueError(f"{unknown} If it is a table of one column, end its name in .csv.")
    return table


def _read_workbook(file: Path | BytesIO, label: str | None, sheet: str | None, every_row: bool) -> Table:
    from python_calamine import CalamineError

    try:
        with pd.ExcelFile(file, engine="calamine") as book:
            if sheet is not None:
                check_choice("sheet", sheet, book.sheet_names)
            grids = pd.read_excel(
                book, [sheet] if sheet else None, header=None, dtype=object, na_filter=False
            )
    except CalamineError as error:
        raise ValueError(f"This cannot be read as a workbook ({error}).") from None

    def holds_label(name: str) -> bool:
        return any(same_name(cell, label) for cell in grids[name][:HEADER_WITHIN].to_numpy().ravel())

    name = max(list(filter(holds_label, grids)) or grids, key=lambda name: grids[name].size)
    check_shape(*grids[name].shape)
    grid = numbered(grids[name]).set_axis(range(grids[name].shape[1]), axis=1)
    grid = grid.loc[[any(str(cell).strip() for cell in row) for row in grid.to_numpy()]]
    if grid.empty:
        raise ValueError("The sheet is empty.")
    at = header_position(grid[:HEADER_WITHIN].to_numpy().tolist(), label)
    body = grid.iloc[at + 1 :]
    notes = [f"Read the sheet {name!r}."] if len(grids) > 1 else []
    return tidy(Table(body.where(body != "", None), notes=notes), list(grid.iloc[at]), at, label, every_row)


def _read_parquet(file: Path | BytesIO) -> Table:
    from pyarrow import parquet

    with parquet.ParquetFile(file) as stored:
        check_shape(stored.metadata.num_rows, stored.metadata.num_columns)
        try:
            frame = pd.read_parquet(file)
        except (OSError, pa.ArrowException) as error:
            raise ValueError(f"This cannot be read as Parquet ({error}).") from None
        frame = frame.reset_index(drop=frame.index.names == [None] or frame.index.name in frame.columns)
        frame = numbered(frame)
        floats = {name for name, dtype in frame.dtypes.items() if dtype.kind == "f"}
        for field in stored.schema_arrow:  # pandas makes floats of integers with gaps, which rounds long ones
            if pa.types.is_integer(field.type) and field.name in floats:
                exact = pd.UInt64Dtype() if field.type == pa.uint64() else pd.Int64Dtype()
                column = stored.read([field.name]).column(0)
                frame[field.name] = column.to_pandas(types_mapper={field.type: exact}.get).array
    return without_bytes(Table(frame))
