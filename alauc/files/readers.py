"""Reading a table from a file."""

import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from alauc.common.checks import check_choice
from alauc.files.delimited import encoding_of, read_delimited
from alauc.files.table import HEADER_WITHIN, MAX_BYTES, Table, check_shape, header_position, same_name, tidy

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
PARQUET = (".parquet", ".pq")
_WIDEST_DENSE = 500  # columns; a sparse file with more stays sparse


def read_table(
    path: str | Path,
    label: str | None = None,
    sheet: str | None = None,
    progress: bool = False,
    every_row: bool = False,
    encoding: str | None = None,
) -> Table:
    """A CSV, TSV, workbook, ARFF or Parquet file. The `label` column's name helps to find the header.

    With `every_row`, no row under the header is taken for a rule or for totals: answers are read so.
    """
    path = Path(path)
    if not path.is_file():
        raise ValueError(f"There is no file {str(path)!r}.")
    suffix = path.suffix.lower()
    try:
        if path.stat().st_size > MAX_BYTES:
            raise ValueError(f"The file is past the limit of {MAX_BYTES / 1e9:g} GB.")
        if path.stat().st_size == 0:
            raise ValueError("The file is empty.")
        if suffix in WORKBOOKS:
            return _read_workbook(path, label, sheet, every_row)
        if suffix in PARQUET:
            return _read_parquet(path)
        if suffix == ".arff":
            return _read_arff(path, label, encoding)
        return read_delimited(path, label, progress, every_row, encoding)
    except ValueError as error:
        raise ValueError(f"{path.name}: {error}") from None


def _read_workbook(path: Path, label: str | None, sheet: str | None, every_row: bool) -> Table:
    from python_calamine import CalamineError

    try:
        with pd.ExcelFile(path, engine="calamine") as book:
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
    grid = _numbered(grids[name]).set_axis(range(grids[name].shape[1]), axis=1)
    grid = grid.loc[[any(str(cell).strip() for cell in row) for row in grid.to_numpy()]]
    if grid.empty:
        raise ValueError("The sheet is empty.")
    at = header_position(grid[:HEADER_WITHIN].to_numpy().tolist(), label)
    body = grid.iloc[at + 1 :]
    notes = [f"Read the sheet {name!r}."] if len(grids) > 1 else []
    return tidy(Table(body.where(body != "", None), notes=notes), list(grid.iloc[at]), every_row)


def _read_parquet(path: Path) -> Table:
    from pyarrow import parquet

    shape = parquet.read_metadata(path)
    check_shape(shape.num_rows, shape.num_columns)
    frame = pd.read_parquet(path)
    frame = frame.reset_index(drop=frame.index.names == [None] or frame.index.name in frame.columns)
    return Table(_numbered(frame))


def _read_arff(path: Path, label: str | None, encoding: str | None) -> Table:
    import arff

    raw = path.read_bytes()
    text = (
        raw.decode(encoding or encoding_of(raw))
        .removeprefix("\ufeff")
        .replace("\r\n", "\n")
        .replace("\r", "\n")
    )
    # liac-arff lacks ranges, and the date type; as strings, dates are parsed like those of any other file.
    attribute = r"""(?im)^(@attribute\s+(?:'.*?'|".*?"|\S+)\s+)"""
    text = re.sub(attribute + r"date\b.*$", r"\1string", text)
    text = re.sub(attribute + r"(?:integer|real|numeric)\b.*$", r"\1numeric", text)
    is_sparse = re.search(r"(?im)^@data\s*(%.*\s*)*\{", text) is not None
    try:
        content = arff.loads(text, encode_nominal=True, return_type=arff.LOD if is_sparse else arff.DENSE)
    except (arff.ArffException, TypeError) as error:
        raise ValueError(f"This is not valid ARFF. {error}") from None
    rows, attributes = content["data"], content["attributes"]
    wide = is_sparse and len(attributes) > _WIDEST_DENSE
    check_shape(len(rows), 1 if wide else len(attributes))

    def column(j: int) -> Any:
        kind = attributes[j][1]
        absent = None if kind == "STRING" else 0
        values = [row.get(j, absent) if is_sparse else row[j] for row in rows]
        if isinstance(kind, list):
            levels = pd.Index(kind).unique()
            codes = np.append(levels.get_indexer(kind), -1)[[-1 if code is None else code for code in values]]
            return pd.Categorical.from_codes(codes, levels)
        return np.array(values, dtype=object if kind == "STRING" else float)

    shown = {
        j
        for j, (name, kind) in enumerate(attributes)
        if not wide or kind == "STRING" or same_name(name, label)
    }
    cells = pd.DataFrame({attributes[j][0]: column(j) for j in sorted(shown)}, index=range(len(rows)))
    return Table(_numbered(cells), matrix=_sparse_features(rows, attributes, shown) if wide else None)


def _sparse_features(rows: list[dict[int, Any]], attributes: list[Any], leave_out: set[int]) -> Any:
    """Numbers as they are, and a column for each level but the first, which sparse rows omit."""
    nominal = [isinstance(kind, list) for _, kind in attributes]
    starts = np.cumsum(
        [0] + [max(len(kind) - 1, 1) if isinstance(kind, list) else 1 for _, kind in attributes]
    )
    entries = [
        (i, starts[j] + value - 1, 1) if nominal[j] else (i, starts[j], np.nan if value is None else value)
        for i, row in enumerate(rows)
        for j, value in row.items()
        if j not in leave_out and (value or not nominal[j])
    ]
    row_of, column_of, values = np.array(entries, dtype=float).reshape(-1, 3).T
    return sparse.csr_matrix((values, (row_of.astype(int), column_of.astype(int))), (len(rows), starts[-1]))


def _numbered(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.set_axis(pd.RangeIndex(1, len(frame) + 1, name="row")).rename(columns=str)
