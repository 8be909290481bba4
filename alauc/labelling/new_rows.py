"""New rows, read as the table that a model learnt from was read, whatever else the new file holds."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types
from scipy import sparse

from alauc.files.features import about_odd_cells
from alauc.files.parsing import OddCells, as_text, parse_columns
from alauc.files.readers import read_table
from alauc.files.table import Table, same_name
from alauc.files.vectors import spread_vectors
from alauc.labelling.sheet import Sheet, in_memory
from alauc.learn.encoding import Encoder
from alauc.learn.labels import label_key

_UNSEEN = "\0unseen"


class RowReader:
    """Remembers the columns that the encoder uses, their levels, and how numbers and dates were written."""

    def __init__(self, sheet: Sheet, encoder: Encoder) -> None:
        self.label, self.conventions, self.width = sheet.label, sheet.conventions, encoder.n_features_in_
        self.code_page = sheet.code_page
        self.is_sparse = sheet.matrix is not None
        self.names = [column.name for column in encoder.columns_]
        self.kinds = {c.name: c.kind for c in encoder.columns_ if c.outputs.stop > c.outputs.start}
        self.levels = {
            name: sheet.features[name].dropna().drop_duplicates().reset_index(drop=True)
            for name, kind in self.kinds.items()
            if kind == "category"
        }

    def table(self, rows: Any, sheet: str | None = None) -> Table:
        if isinstance(rows, str | Path):
            heading = str(next(iter(self.kinds)))  # helps to find the header
            return read_table(rows, heading, sheet, usual_code_page=self.code_page)
        return rows if isinstance(rows, Table) else in_memory(rows)

    def features(self, table: Table) -> tuple[Any, list[str]]:
        """What the encoder takes, and notes on cells that could not be used."""
        if self.is_sparse or table.matrix is not None:
            cells = table.cells.drop(columns=self.label, errors="ignore")
            matrix = sparse.csr_matrix(cells.to_numpy(float)) if table.matrix is None else table.matrix
            return matrix, []
        width = len(table.cells.columns.difference([self.label]))
        if width != self.width and not any(isinstance(name, str) for name in [*self.names, *table.cells]):
            raise ValueError(f"The model learnt from {self.width} columns, and the new rows have {width}.")
        odd: dict[Any, OddCells] = {}
        cells = self._own_columns(spread_vectors(table.cells, list(self.kinds), odd))
        same_style = table.delimiter == self.conventions.delimiter
        conventions = replace(
            self.conventions,
            decimal=self.conventions.decimal if same_style else None,
            delimiter=table.delimiter,
            date_formats=table.date_formats,
        )
        kinds = self.kinds | {name: _read_as(levels) for name, levels in self.levels.items()}
        features = parse_columns(cells, conventions, kinds, odd)
        notes = about_odd_cells(odd, self.kinds)
        for name, levels in self.levels.items():
            features[name] = _as_levels(features[name], levels)
            if n_unseen := int((features[name] == _UNSEEN).sum()):
                notes.append(
                    f"In column {name!r}, {n_unseen:,} cells hold values that the model has not seen."
                )
        return features.reindex(columns=self.names), notes

    def _own_columns(self, cells: pd.DataFrame) -> pd.DataFrame:
        found = {
            name: name if name in cells else next((c for c in cells if same_name(c, name)), None)
            for name in self.kinds
        }
        if missing := [repr(name) for name, column in found.items() if column is None]:
            listed = ", ".join(missing[:10]) + ", ..." * (len(missing) > 10)
            raise ValueError(f"The new rows lack columns that the model uses: {listed}.")
        return cells[list(found.values())].set_axis(list(found), axis=1)


def _read_as(levels: pd.Series) -> str:
    """A category's levels may be numbers or dates, and must then be read as such."""
    if types.is_datetime64_any_dtype(levels):
        return "date"
    return "numeric" if types.is_numeric_dtype(levels) and not types.is_bool_dtype(levels) else "category"


def _as_levels(column: pd.Series, levels: pd.Series) -> pd.Categorical:
    """Each cell as the level that it spells: exactly if possible, else in any case or number format."""
    codes, values = pd.factorize(column)
    found = np.full(len(values), len(levels))
    for spellings in _loosely, _tidily, list:
        place = {spelling: i for i, spelling in enumerate(spellings(levels))}
        found = np.array(
            [place.get(s, i) for s, i in zip(spellings(pd.Series(values)), found, strict=True)], int
        )
    return pd.Categorical.from_codes(np.append(found, -1)[codes], pd.Index([*levels, _UNSEEN], dtype=object))


def _tidily(values: pd.Series) -> list[Any]:
    return as_text(values).str.lower().tolist()


def _loosely(values: pd.Series) -> list[Any]:
    return [label_key(text) for text in _tidily(values)]
