"""A user's table as it was read, and where its header is."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import pandas as pd

from alauc.files.parsing import Conventions, parse_columns

MAX_ROWS = 2_000_000
MAX_CELLS = 120_000_000
MAX_BYTES = 2_000_000_000
HEADER_WITHIN = 30  # rows
_TOTALS = {"total", "totals", "grand total", "sum", "summe"}


@dataclass
class Table:
    """`cells` are as typed, and indexed by their line or row in the file."""

    cells: pd.DataFrame
    delimiter: str = ","
    matrix: Any = None  # the features of a wide sparse file, which `cells` then leaves out
    notes: list[str] = field(default_factory=list)
    date_formats: dict[str, str] = field(default_factory=dict)  # those that the file declares
    code_page: str | None = None  # the file's encoding, if that is not Unicode

    @cached_property
    def values(self) -> pd.DataFrame:
        """The cells, with numbers and dates parsed."""
        return parse_columns(
            self.cells, Conventions(delimiter=self.delimiter, date_formats=self.date_formats)
        )


def check_shape(n_rows: int, n_columns: int) -> None:
    if n_rows > MAX_ROWS:
        raise ValueError(f"The table is past the limit of {MAX_ROWS:,} rows.")
    if n_rows * n_columns > MAX_CELLS:
        raise ValueError(f"The table is past the limit of {MAX_CELLS:,} cells.")


def same_name(a: Any, b: Any) -> bool:
    return " ".join(str(a).casefold().split()) == " ".join(str(b).casefold().split())


def header_position(rows: Sequence[Sequence[Any]], label: str | None) -> int:
    """Which of a table's first rows names its columns: a title or a note above it has fewer cells."""
    filled = [{str(cell).strip() for cell in row} - {""} for row in rows]
    fullest = max(map(len, filled))
    above_data = filled[: [len(cells) for cells in filled].index(fullest) + 1]
    full = [i for i, cells in enumerate(above_data) if len(cells) >= max(fullest - 1, min(fullest, 2))]
    named = [i for i, cells in enumerate(above_data) if any(same_name(cell, label) for cell in cells)]
    return ([i for i in named if len(filled[i]) > 1 or fullest == 1] or full)[0]


def tidy(table: Table, header: Sequence[Any], n_above: int, label: str | None, every_row: bool) -> Table:
    """Name the columns, and leave out empty margins and, unless `every_row`, a closing row of totals."""
    cells = table.cells
    names: dict[str, int] = {}
    for j, name in enumerate(str(name).strip() for name in header):
        if name or cells[j].astype("string").str.strip().fillna("").ne("").any():
            name = name or f"Unnamed: {j}"
            names[name if name not in names else f"{name} (column {j + 1})"] = j
    if len(names) < len(header):
        cells = cells[list(names.values())]
    cells = cells.set_axis(list(names), axis=1)
    if n_above:
        table.notes.append(f"Left out {n_above} {'row' if n_above == 1 else 'rows'} above the header.")
    if not every_row and len(cells) > 1 and not "".join(_words(cells.iloc[0])).strip(" -–"):
        table.notes.append(f"Left out {cells.index.name} {cells.index[0]}, a rule of dashes.")
        cells = cells.iloc[1:]
    if not every_row and len(cells) > 1 and _ends_in_totals(cells, label):
        table.notes.append(f"Left out {cells.index.name} {cells.index[-1]}, a row of totals.")
        cells = cells.iloc[:-1]
    table.cells = cells
    return table


def _words(cells: pd.Series) -> list[str]:
    return ["" if pd.isna(cell) else str(cell).strip().casefold() for cell in cells]


def _ends_in_totals(cells: pd.DataFrame, label: str | None) -> bool:
    """The last row has gaps and starts with a word such as Total, which is new to its column."""
    words = _words(cells.iloc[-1])
    first = next((j for j, word in enumerate(words) if word), 0)
    if words[first].strip(" :") not in _TOTALS or not {"", "none", "nan"} & set(words):
        return False
    is_labelled = any(
        same_name(name, label) and any(map(str.isalpha, word))
        for name, word in zip(cells, words, strict=True)
        if word not in ("none", "nan")
    )
    return not is_labelled and words[first] not in _words(cells.iloc[-1000:-1, first])


def numbered(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.set_axis(pd.RangeIndex(1, len(frame) + 1, name="row")).rename(columns=str)


def without_bytes(table: Table) -> Table:
    """A binary column as text: what it spells in UTF-8, or else its hexadecimal digits."""
    for name in [name for name, dtype in table.cells.dtypes.items() if dtype.kind in "OS"]:
        column = table.cells[name]
        if pd.api.types.infer_dtype(column, skipna=True) == "bytes":
            table.cells = table.cells.copy(deep=False)
            try:
                table.cells[name] = column.map(bytes.decode, na_action="ignore")
            except UnicodeDecodeError:
                table.cells[name] = column.map(bytes.hex, na_action="ignore")
                table.notes.append(f"Column {name!r} is binary, and is shown in hexadecimal.")
    return table
