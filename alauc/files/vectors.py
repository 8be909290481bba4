"""Columns whose cells are lists of numbers, such as embeddings."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api import types

from alauc.files.parsing import GAP, MOSTLY, OddCells, as_arrow

_NUMBER = r"[+-]?(?:(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?|nan|inf)"
# As JSON, NumPy, PostgreSQL and Python print them. (1,200) is an accountant's negative number.
_VECTOR = (
    rf"(?i)^\s*(?:[\[{{]+\s*{_NUMBER}(?:(?:\s*[,;]\s*|\s+){_NUMBER})+\s*[\]}}]+"
    rf"|\({_NUMBER}(?:, {_NUMBER})+\))\s*$"
)


def spread_vectors(
    cells: pd.DataFrame, leave: Collection[Any] = (), odd: dict[Any, OddCells] | None = None
) -> pd.DataFrame:
    """A column of equally long lists of numbers becomes a column for each place."""
    for name, column in list(cells.items()):
        if name in leave or not (types.is_object_dtype(column) or isinstance(column.dtype, pd.StringDtype)):
            continue
        found = _from_lists(column) or _from_text(column, {} if odd is None else odd)
        if found:
            present, vectors = found
            spread = np.full((len(cells), vectors[0].size), np.nan)
            spread[present] = vectors.reshape(len(vectors), -1)
            columns = pd.DataFrame(spread, cells.index, [f"{name}[{j}]" for j in range(spread.shape[1])])
            cells = pd.concat([cells.drop(columns=name), columns], axis=1)
    return cells


def _from_lists(column: pd.Series) -> tuple[Any, Any] | None:
    if column.dtype != object:
        return None
    present = column.notna().to_numpy()
    if not present.any() or not isinstance(column.iloc[present.argmax()], list | np.ndarray):
        return None
    try:
        return present, np.stack(column[present].tolist(), dtype=float)
    except (TypeError, ValueError):
        return None  # lists of other things count as text


def _from_text(column: pd.Series, odd: dict[Any, OddCells]) -> tuple[Any, Any] | None:
    text = as_arrow(column)
    if not pc.any(pc.match_substring_regex(text[:: 1 + len(text) // 100], r"^\s*[\[{(]")).as_py():
        return None
    text = pc.fill_null(text, "")
    bare = pc.utf8_trim(pc.if_else(pc.match_substring_regex(text, _VECTOR), text, None), "[]{}() \t\r\n")
    lists = pc.ascii_split_whitespace(pc.replace_substring(pc.replace_substring(bare, ",", " "), ";", " "))
    lengths = np.asarray(pc.fill_null(pc.list_value_length(lists), 0))
    filled = ~np.asarray(pc.match_substring_regex(text, rf"^\s*(?:{GAP}|\[\])\s*$"))
    length = np.bincount(lengths[lengths > 0], minlength=1).argmax()
    present = lengths == length
    if length == 0 or present.sum() < MOSTLY * filled.sum():
        return None
    if (filled & ~present).any():
        odd[column.name] = OddCells.among(column, filled & ~present, f"lists of {length} numbers", True)
    numbers = pc.cast(pc.list_flatten(lists.filter(pa.array(present))), pa.float64())
    return present, np.asarray(numbers).reshape(-1, length)
