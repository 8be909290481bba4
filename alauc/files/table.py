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


@dataclass
class Table:
    """`cells` are as typed, and indexed by their line or row in the file."""

    cells: pd.DataFrame
    delimiter: str = ","
    matrix: Any = None  # the features of a wide sparse file, which `cells` then leaves out
    notes: list[str] = field(default_factory=list)

    @cached_property
    def values(self) -> pd.DataFrame:
        """The cells, with numbers and dates parsed."""
        return parse_columns(self.cells, Conventions(delimiter=self.delimiter))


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


def tidy(table: Table, header: Sequence[Any], every_row: bool = False) -> Table:
    """Name the columns, and leave out empty margins and, unless `every_row`, a closing row of totals."""
    cells = table.cells
    names: dict[str, int] = {}
    for j, name in enumerate(str(name).strip() for name in header):
        if name or cells[j].astype(str).str.strip().fillna("").ne("").any():
            name = name or f"Unnamed: {j}"
            names[name if name not in names else f"{name} (column {j + 1})"] = j
    cells = cells[list(names.values())].set_axis(list(names), axis=1)
    if not every_row and len(cells) > 1 and not "".join(cells.iloc[0].dropna().map(str)).strip(" -–"):
        cells = cells.iloc[1:]  # a rule under the header
    if not every_row and len(cells) > 1:
        words = {str(cell).strip(" :").casefold() for cell in cells.iloc[-1]}
        totals = words & {"total", "totals", "grand total", "sum", "summe"}
        earlier = {str(cell).strip(" :").casefold() for cell in cells.iloc[-1000:-1].to_numpy().ravel()}
        if totals - earlier and words & {"", "none", "nan"}:
            table.notes.append(f"Left out {cells.index.name} {cells.index[-1]}, a row of totals.")
            cells = cells.iloc[:-1]
    table.cells = cells
    return table
