"""Finding a row again after its table has been sorted, trimmed or saved by a spreadsheet."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api import types
from scipy import sparse

from alauc.files.kinds import named_like_id, named_like_position
from alauc.files.parsing import as_text, plain_numbers

ROW_KEY = "alauc_key"


def row_hashes(table: Any) -> NDArray[np.uint64]:
    """Equal for equal rows of a DataFrame or sparse matrix."""
    if sparse.issparse(table):
        entries = table.tocoo()
        terms = row_hashes(pd.DataFrame({"column": entries.col.astype(np.int64), "value": entries.data}))
        hashes = np.zeros(table.shape[0], np.uint64)
        np.add.at(hashes, entries.row, terms * (entries.data != 0))
        return hashes
    hashes = np.zeros(len(table), np.uint64)
    for _, column in table.items():
        hashes = _mix(hashes, column)
    return hashes


def _mix(hashes: NDArray[np.uint64], column: pd.Series) -> NDArray[np.uint64]:
    return hashes * np.uint64(1_000_003) ^ pd.util.hash_pandas_object(column, index=False).to_numpy()


class Keys:
    """A row is known by its id, or by a key made from its cells where there is no id."""

    def __init__(self, cells: pd.DataFrame, matrix: Any, id: Any, kinds: Mapping[Any, str]) -> None:
        self.cells, self.matrix = cells, matrix
        self._texts: dict[Any, pd.Index] = {}
        if id is not None:
            self._check_unique(id)
        candidates = [name for name in cells if named_like_id(name) and not named_like_position(name)]
        candidates += [name for name in kinds if kinds[name] == "id" and self._holds_words(name)]
        self.column = id if id is not None else next(filter(self._is_safe_id, candidates), ROW_KEY)

    def texts(self, column: Any) -> pd.Index:
        if column not in self._texts:
            self._texts[column] = self._made if column == ROW_KEY else pd.Index(as_text(self.cells[column]))
        return self._texts[column]

    def locate(self, column: Any, keys: pd.Series) -> NDArray[np.intp]:
        """The position of each key, or -1. A spreadsheet may have turned the id 007 into 7."""
        if column != ROW_KEY:
            self._check_unique(column)
        ids = self.texts(column)
        found = ids.get_indexer(keys)
        if (found < 0).any() and (bare := _bare(ids)).is_unique:
            found = np.where(found < 0, bare.get_indexer(_bare(keys)), found)
        return found

    def _holds_words(self, name: Any) -> bool:
        return not as_text(self.cells[name].iloc[:100]).str.fullmatch(r"[1-9]\d*(\.0)?|0").all()

    def _is_safe_id(self, name: Any) -> bool:
        ids = self.texts(name)
        mangled = ids.str.fullmatch(r"\d{12,}|\d+[eE]\d+|\d+[-/.:]\d+(?:[-/.:]\d+)?")  # by spreadsheets
        return not (ids == "").any() and not mangled.any() and _bare(ids).is_unique

    def _check_unique(self, column: Any) -> None:
        if column not in self.cells:
            raise ValueError(f"The answers go by the column {column!r}, which the table no longer has.")
        ids = self.texts(column)
        if not ids.is_unique or "" in ids:
            at = int((ids.duplicated() | (ids == "")).argmax())
            place = f"{self.cells.index.name or 'row'} {self.cells.index[at]}"
            fault = f"repeats {ids[at]!r}" if ids[at] else "is blank"
            raise ValueError(
                f"The id column {column!r} {fault} on {place}, so labels cannot be matched to rows."
            )

    @cached_property
    def _made(self) -> pd.Index:
        """Stored in answer files: a change here is a change of their format."""
        hashes = np.zeros(len(self.cells), np.uint64) if self.matrix is None else row_hashes(self.matrix)
        for name in sorted(self.cells, key=lambda name: str(name).casefold()):
            column = self.cells[name]
            if types.is_numeric_dtype(column):
                numbers = column.to_numpy(dtype=float, na_value=np.nan)
            else:
                numbers = plain_numbers(column)
            if not named_like_position(name) and (numbers is None or not np.isnan(numbers).all()):
                hashes = _mix(
                    hashes, as_text(column) if numbers is None else pd.Series(numbers).fillna(np.inf)
                )
        short = pd.Series(hashes % np.uint64(2**48 - 59))
        copies = short.groupby(short).cumcount().tolist()
        pairs = zip(short.tolist(), copies, strict=True)
        return pd.Index(
            [f"r{key:012x}-{copy + 1}" if copy else f"r{key:012x}" for key, copy in pairs], dtype="string"
        )


def _bare(ids: Any) -> pd.Index:
    return pd.Index(ids).str.replace(r"^0*(\d+)(?:\.0+)?$", r"\1", regex=True)
