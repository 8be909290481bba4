"""What a row is known by. Keys are stored, so they go by the cells as typed and never by how those parse."""

import re
from collections.abc import Iterable, Mapping
from functools import cached_property
from hashlib import blake2b
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pandas.api import types
from scipy import sparse

ROW_KEY = "alauc_key"
MOST_QUOTED, LONGEST_QUOTE = 60, 200  # columns of a row that its answer quotes, and characters of a cell
# A hash of the row's id or else its cells, a shorter one of its cells, and which of several equal rows it is
TOKEN = re.compile(r"k([0-9a-f]{16})([0-9a-f]{8})(?:-(\d+))?")
_ID_NAME = re.compile(r"(?i:(^|[\W_])(id|key|uuid|guid)$|^id[\W_])|[a-z](Id|ID)$")
_NUMBER_NAME = re.compile(r"(?i:(^|[\W_])(no|nr|number|code)\.?$)|[a-z](No|Nr|Number|Code)$")
_FRACTION = re.compile(r"-?\d*\.\d+")
_ROWS_AT_ONCE, _COLUMNS_AT_ONCE = 100_000, 32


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
        hashes = mix(hashes, column)
    return hashes


def mix(hashes: NDArray[np.uint64], column: pd.Series) -> NDArray[np.uint64]:
    return hashes * np.uint64(1_000_003) ^ pd.util.hash_pandas_object(column, index=False).to_numpy()


def is_position(name: Any) -> bool:
    """Such a column may be numbered afresh whenever the table is saved."""
    return bool(re.fullmatch(r"(?i)index|row|#|unnamed: 0", str(name).strip()))


def typed_text(column: pd.Series) -> pd.Series:
    """Each cell as trimmed text, with "" for a gap."""
    return pd.Series(pd.arrays.ArrowStringArray(_trimmed(column)), column.index, name=column.name)


def _trimmed(column: pd.Series) -> Any:
    if column.dtype == object and types.infer_dtype(column) != "string":
        column = column.map(_spelt, na_action="ignore")
    text = column if isinstance(column.dtype, pd.StringDtype) else column.astype("string[pyarrow]")
    return pc.utf8_trim_whitespace(pa.array(text.array).cast(pa.large_string()).fill_null(""))


def _spelt(cell: Any) -> str:
    if isinstance(cell, list | np.ndarray) and len(cell) and isinstance(cell[0], float | np.floating):
        return f"[{cell[0]:.6g}, ...] {blake2b(np.array(cell, float).tobytes(), digest_size=8).hexdigest()}"
    return str(cell)


def cell_hashes(cells: pd.DataFrame) -> NDArray[np.uint64]:
    """Equal for rows whose cells are typed alike, in whatever order the columns stand."""
    columns = [column for _, column in sorted(cells.items(), key=lambda pair: str(pair[0]).casefold())]
    hashes = np.zeros(len(cells), np.uint64)
    for column in (column for column in columns if column.dtype.kind in "fiu"):
        hashes = mix(hashes, column)
    if texts := [column for column in columns if column.dtype.kind not in "fiu"]:
        parts = [hashes[:0]]
        for start in range(0, len(cells), _ROWS_AT_ONCE):
            # Joined first, since hashing costs more by the string than by the character
            some = (
                texts
                if len(cells) <= _ROWS_AT_ONCE
                else [t.iloc[start : start + _ROWS_AT_ONCE] for t in texts]
            )
            joined = _joined(
                _joined(map(_trimmed, some[j : j + _COLUMNS_AT_ONCE]))  # these stay in cache
                for j in range(0, len(texts), _COLUMNS_AT_ONCE)
            )
            utf8 = joined.cast(pa.large_binary()).to_numpy(zero_copy_only=False)
            parts.append(pd.util.hash_array(utf8, categorize=False))
        hashes = mix(hashes, pd.Series(np.concatenate(parts)))
    return hashes


def _joined(arrays: Iterable[Any]) -> Any:
    first, *others = arrays
    return (
        pc.binary_join_element_wise(first, *others, pa.scalar("\x1f", pa.large_string())) if others else first
    )


class Keys:
    """A row is known by its id, or by its cells where it has no id of its own.

    `cells` leaves out the `labels`. `id` is a column, or None to look for one.
    """

    def __init__(
        self, cells: pd.DataFrame, labels: pd.Series, matrix: Any, id: Any, kinds: Mapping[Any, str]
    ) -> None:
        self.cells, self.labels, self.matrix = cells, labels, matrix
        self.id = id if id is not None else next(filter(self._is_unique, self._likely_ids(kinds)), None)

    def tokens(self, rows: Any) -> pd.Series:
        """Text that no spreadsheet takes for a number or a date."""
        packed = np.empty(len(rows), [("key", ">u8"), ("check", ">u4")])
        packed["key"], packed["check"] = self.hashes[rows], self._checks(rows)
        digits = pa.array(np.frombuffer(packed.tobytes().hex().encode(), "S24")).cast(pa.string())
        tokens = "k" + pd.Series(digits, dtype="string[pyarrow]")
        copy = pd.Series(self.copies[rows])
        return tokens.mask(copy > 1, tokens + "-" + copy.astype("string[pyarrow]"))

    def find(self, tokens: Iterable[str]) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
        """The row of each token or -1, and whether its cells are still those that the token was made of."""
        parts = [match.groups("1") if (match := TOKEN.fullmatch(token)) else ("0",) * 3 for token in tokens]
        wanted = [(int(key, 16), int(copy)) for key, _, copy in parts]
        near = np.flatnonzero(pd.Series(self.hashes).isin(np.array([key for key, _ in wanted], np.uint64)))
        row_of = {(int(self.hashes[row]), int(self.copies[row])): row for row in near}
        rows = np.array([row_of.get(key, -1) for key in wanted], np.intp)
        return rows, (rows >= 0) & (self._checks(rows) == [int(check, 16) for _, check, _ in parts])

    def quotes(self, rows: Any) -> list[dict[str, str]]:
        """The rows' cells, by which a person, and failing the token we, can tell which they are."""
        quotes = quoted(_taken(self.cells[self.quoted_columns], rows))
        if self.matrix is not None:
            for quote, entries in zip(quotes, sparse.csr_matrix(self.matrix)[rows], strict=True):
                quote |= {f"[{j}]": f"{entries[0, j]:g}" for j in entries.indices[:10]}
        return quotes

    @cached_property
    def quoted_columns(self) -> list[Any]:
        names = list(self.cells)
        if len(names) > MOST_QUOTED:
            variety = {name: self.cells[name].iloc[:200].pipe(typed_text).nunique() for name in names}
            kept = set(sorted(names, key=lambda name: (name != self.id, -variety[name]))[:MOST_QUOTED])
            names = [name for name in names if name in kept]
        return names

    @cached_property
    def id_fault(self) -> str | None:
        if self.id is None or not self._without_id.any():
            return None
        ids = typed_text(self.cells[self.id])
        at = int((ids.duplicated() | (ids == "")).argmax())
        fault = f"repeats {ids.iloc[at]!r}" if ids.iloc[at] else "is blank"
        return f"The id column {self.id!r} {fault} on {ids.index.name or 'row'} {ids.index[at]}"

    @cached_property
    def hashes(self) -> NDArray[np.uint64]:
        if self.id is None:
            return self._of_cells(slice(None))
        hashes, rows = self._id_hashes.copy(), np.flatnonzero(self._without_id)
        hashes[rows] = self._of_cells(rows)
        return hashes

    @cached_property
    def copies(self) -> NDArray[np.intp]:
        """1, 2, ... among equal rows. The table's own labels order them, so that sorting it does not."""
        copies = np.ones(len(self.cells), np.intp)
        rows = np.flatnonzero(pd.Series(self.hashes).duplicated(keep=False))
        rows = rows[typed_text(self.labels.iloc[rows]).argsort(kind="stable").to_numpy()]
        copies[rows] += pd.Series(rows).groupby(self.hashes[rows]).cumcount().to_numpy()
        return copies

    @cached_property
    def _id_hashes(self) -> NDArray[np.uint64]:
        return cell_hashes(typed_text(self.cells[self.id]).to_frame())

    @cached_property
    def _without_id(self) -> NDArray[np.bool_]:
        blank = (typed_text(self.cells[self.id]) == "").to_numpy(bool)
        return blank | pd.Series(self._id_hashes).duplicated(keep=False).to_numpy()

    def _of_cells(self, rows: Any) -> NDArray[np.uint64]:
        hashes = cell_hashes(_taken(self.cells, rows))
        return hashes if self.matrix is None else mix(hashes, pd.Series(row_hashes(self.matrix[rows])))

    def _checks(self, rows: Any) -> NDArray[np.uint32]:
        hashes = self.hashes[rows] if self.id is None else self._of_cells(rows)
        return pd.util.hash_array(hashes).astype(np.uint32)

    def _likely_ids(self, kinds: Mapping[Any, str]) -> Iterable[Any]:
        names = [name for name in self.cells if isinstance(name, str) and not is_position(name)]
        yield from (name for name in names if kinds.get(name.casefold()) == "id")
        yield from filter(_ID_NAME.search, names)
        for name in names:
            column = self.cells[name]
            if column.dtype.kind in "fMm" and not _NUMBER_NAME.search(name):
                continue
            if isinstance(first := column.iloc[0], str) and _FRACTION.fullmatch(first):
                continue  # neither a whole number nor a code, which spares a wide table the tests below
            head = typed_text(column.iloc[:1000])
            if not head.is_unique:
                continue
            if head.str.fullmatch(r"\d{1,18}").all():
                if _NUMBER_NAME.search(name) or self._counts_rows(name):
                    yield name
            elif head.str.fullmatch(r"(\S+ ){0,2}\S+").all() and head.str.contains(r"[A-DF-Za-df-z]").all():
                yield name  # codes or names; an e alone may be a number's

    def _counts_rows(self, name: Any) -> bool:
        numbers = pd.to_numeric(self.cells[name], errors="coerce")
        return bool(len(numbers) >= 30 and numbers.max() - numbers.min() < 1.5 * len(numbers))

    def _is_unique(self, name: Any) -> bool:
        ids = typed_text(self.cells[name])
        return ids.is_unique and not (ids == "").any()


def _taken(cells: pd.DataFrame, rows: Any) -> pd.DataFrame:
    """One row is sliced, since taking it would copy each of Arrow's columns whole."""
    is_one = not isinstance(rows, slice) and len(rows) == 1 and rows[0] >= 0
    return cells.iloc[slice(rows[0], rows[0] + 1) if is_one else rows]


def quoted(cells: pd.DataFrame) -> list[dict[str, str]]:
    texts = {str(name): _trimmed(column).to_pylist() for name, column in cells.items()}
    return [{name: text[i][:LONGEST_QUOTE] for name, text in texts.items()} for i in range(len(cells))]


def quoted_text(column: pd.Series) -> pd.Series:
    return typed_text(column).str.slice(0, LONGEST_QUOTE)
