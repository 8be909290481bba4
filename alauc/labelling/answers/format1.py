"""The row keys of format 1, as release 0.1.0 made them. They are in people's files: change nothing here."""

import re
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api import types

from alauc.files.readers import read_table
from alauc.labelling.keys import is_position, mix, row_hashes
from alauc.labelling.sheet import Sheet

OLD_TOKEN = re.compile(r"r[0-9a-f]{12}(-\d+)?")


def old_tokens(cells: pd.DataFrame, matrix: Any) -> pd.Index:
    hashes = np.zeros(len(cells), np.uint64) if matrix is None else row_hashes(matrix)
    columns = dict(pair for name, column in cells.items() for pair in _spread(name, column))
    for name in sorted(columns, key=lambda name: str(name).casefold()):
        numbers = _numbers(columns[name])
        if not is_position(name) and (numbers is None or not np.isnan(numbers).all()):
            values = old_text(columns[name]) if numbers is None else pd.Series(numbers).fillna(np.inf)
            hashes = mix(hashes, values)
    short = pd.Series(hashes % np.uint64(2**48 - 59))
    pairs = zip(short.tolist(), short.groupby(short).cumcount().tolist(), strict=True)
    return pd.Index([f"r{key:012x}-{copy + 1}" if copy else f"r{key:012x}" for key, copy in pairs])


def misread_cells(sheet: Sheet) -> pd.DataFrame | None:
    """The table less its labels, if 0.1.0 may have seen other letters in it: it knew only Western ones."""
    if sheet.path is None or sheet.path.suffix.lower() not in (".csv", ".tsv", ".txt", ".arff"):
        return None
    raw = sheet.path.read_bytes()
    if raw.decode(errors="replace").encode() == raw:
        return None
    encoding = "latin-1" if "\ufffd" in raw.decode("windows-1252", "replace") else "windows-1252"
    try:
        cells = read_table(sheet.path, str(sheet.label), encoding=encoding).cells
    except ValueError:
        return None
    others = [j for j, name in enumerate(sheet.cells) if name != sheet.label and j < cells.shape[1]]
    return cells.iloc[:, others] if len(cells) == len(sheet) else None


def misread_labels(sheet: Sheet, labels: list[Any]) -> dict[str, str]:
    """The table's labels under the Western letters that 0.1.0 saw in them, and so put on its buttons."""
    if sheet.code_page is None:
        return {}
    return {
        label.encode(sheet.code_page, "replace").decode(western, "replace"): label
        for label in labels
        if isinstance(label, str) and not label.isascii()
        for western in ("latin-1", "windows-1252")
    }


def old_text(column: pd.Series) -> pd.Series:
    return column.astype("string[pyarrow]").fillna("").str.normalize("NFKC").str.strip().str.strip("\0")


def _numbers(column: pd.Series) -> Any:
    if types.is_numeric_dtype(column):
        return column.to_numpy(dtype=float, na_value=np.nan)
    text = pa.array(column.astype("string[pyarrow]").replace("", None))
    try:
        return pc.cast(text, pa.float64()).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        return None


def _spread(name: Any, column: pd.Series) -> list[tuple[Any, pd.Series]]:
    """Equally long lists of numbers counted as a column for each place."""
    present = column.notna().to_numpy()
    if not (present.any() and isinstance(column.iloc[present.argmax()], list | np.ndarray)):
        return [(name, column)]
    try:
        vectors = np.stack(column[present].tolist(), dtype=float)
    except (TypeError, ValueError):
        return [(name, column)]
    spread = np.full((len(column), vectors[0].size), np.nan)
    spread[present] = vectors.reshape(len(vectors), -1)
    return [(f"{name}[{j}]", pd.Series(values)) for j, values in enumerate(spread.T)]
