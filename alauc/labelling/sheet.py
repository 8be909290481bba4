"""A user's data, from a file or from memory, as cells to show, features to learn from and labels."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import pandas as pd
from scipy import sparse

from alauc.common.checks import check_choice, without_traceback
from alauc.files.features import OURS, chosen_kinds, find_column, read_features, without_ours
from alauc.files.parsing import Conventions
from alauc.files.readers import read_table
from alauc.files.table import Table, check_shape, same_name, without_bytes
from alauc.learn.encoding import Encoder, as_table
from alauc.learn.labels import as_series
from alauc.learn.learners import encoder_for


@dataclass(frozen=True)
class Reading:
    """The options that `suggest`, `rank`, `compare` and `Labeller` share. None means: work it out."""

    positive: Any = None  # the class to rank first
    classes: Sequence[Any] | None = None  # every class; any other label is then refused
    id: Any = None  # the column that identifies a row
    kinds: Mapping[Any, str] | None = None  # column -> numeric, category, date, text, id or ignore
    sheet: str | None = None  # of a workbook
    decimal: str | None = None  # "." or ","
    day_first: bool | None = None  # for dates such as 01/02/2024
    add_label: bool = False  # the label column does not exist yet
    encoding: str | None = None  # of a text file, such as "windows-1251"


def reading_in(namespace: Mapping[str, Any]) -> dict[str, Any]:
    """The options of `Reading` among a notebook's parameters or a command's arguments."""
    return {option.name: namespace[option.name] for option in fields(Reading) if option.name in namespace}


class Sheet:
    """`label` is a column's name, or the labels themselves."""

    @without_traceback()
    def __init__(self, data: Any, label: Any, reading: Reading, progress: bool = False) -> None:
        self.reading = reading
        self.path = Path(data) if isinstance(data, str | Path) else None
        self.name = self.path.name if self.path else "the table"
        if reading.decimal is not None:
            check_choice("decimal mark", reading.decimal, (".", ","))
        named = not pd.api.types.is_list_like(label)
        table = (
            read_table(
                self.path, label if named else None, reading.sheet, progress, encoding=reading.encoding
            )
            if self.path
            else in_memory(data)
        )
        self.notes, self.delimiter, self.code_page = table.notes, table.delimiter, table.code_page
        self.was_output = f"{OURS}rank" in table.cells
        cells = without_ours(table.cells)
        if len(cells) == 0:
            raise ValueError(f"There are no rows in {self.name}.")
        self.label, self.cells = self._with_label(cells, label) if named else _with_labels(cells, label)

        others = self.cells.drop(columns=self.label)
        self._id = None if reading.id is None else find_column(others, reading.id, "id column")
        chosen = chosen_kinds(others, reading.kinds or {})
        chosen |= {} if self._id is None else {self._id: "id"}
        self.matrix = table.matrix
        self.features = table.matrix
        self.kinds: dict[Any, str] = {}
        self.conventions = Conventions(
            reading.decimal, reading.day_first, table.delimiter, table.date_formats
        )
        if table.matrix is None:
            self.features, self.kinds, self.conventions, notes = read_features(
                others, self.conventions, chosen
            )
            self.notes += notes

    def __len__(self) -> int:
        return len(self.cells)

    def encoder(self, learner: Any) -> Encoder:
        """Not yet fitted. The kinds are settled on the whole table, so that every fold agrees."""
        return encoder_for(learner, self.kinds)

    def take(self, rows: Any) -> Any:
        return self.features.iloc[rows] if self.matrix is None else self.matrix[rows]

    def column_use(self, encoder: Encoder) -> pd.DataFrame:
        """How each column was used by the fitted encoder."""
        if self.matrix is None:
            uses = [(str(column.name), column.kind, column.note) for column in encoder.columns_]
        else:
            uses = [(f"{self.matrix.shape[1]:,} sparse columns", "numeric", "")]
            uses += [(str(name), "ignore", "not used") for name in self.cells if name != self.label]
        return pd.DataFrame(uses, columns=["column", "kind", "note"])

    def _with_label(self, cells: pd.DataFrame, label: Any) -> tuple[Any, pd.DataFrame]:
        if self.reading.add_label and not any(same_name(name, label) for name in cells):
            return label, pd.concat([cells, pd.Series(None, cells.index, object, label)], axis=1)
        advice = " To start a new one, use --add-label (`add_label=True` in Python)."
        label = find_column(cells, label, "label column", advice)
        if any(str(name).startswith(f"{label} (column ") for name in cells):
            raise ValueError(
                f"Two columns are called {label!r}. Rename the one that does not hold the labels."
            )
        return label, cells


def in_memory(data: Any) -> Table:
    data = data if isinstance(data, pd.DataFrame) else as_table(data)
    if sparse.issparse(data):
        check_shape(data.shape[0], 1)
        return Table(pd.DataFrame(index=range(data.shape[0])), matrix=data)
    if not data.columns.is_unique:
        raise ValueError(f"Two columns are called {data.columns[data.columns.duplicated()][0]!r}.")
    thin = [name for name, dtype in data.dtypes.items() if isinstance(dtype, pd.SparseDtype)]
    if len(thin) == data.shape[1] - 1 > 1 and sparse.issparse(matrix := as_table(data[thin])):
        return Table(data.drop(columns=thin), matrix=matrix)  # the one dense column is the label
    check_shape(*data.shape)
    return without_bytes(Table(data))


def _with_labels(cells: pd.DataFrame, labels: Any) -> tuple[Any, pd.DataFrame]:
    if len(labels) != len(cells):
        raise ValueError(f"There are {len(cells):,} rows but {len(labels):,} labels.")
    name = getattr(labels, "name", None)
    if name is not None and name in cells:
        raise ValueError(f"The labels' column {name!r} is also among the features. Pass label={name!r}.")
    if isinstance(labels, pd.Series) and cells.index.is_unique and cells.index.isin(labels.index).all():
        labels = labels.loc[cells.index]
    name = name if name is not None else "label" if "label" not in cells else f"{OURS}label"
    column = as_series(labels).set_axis(cells.index).rename(name)
    return name, pd.concat([cells, column], axis=1)
