"""CSV and TSV files, as spreadsheets and scripts save them."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from io import BytesIO, TextIOWrapper
from itertools import chain, islice
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from alauc.common.progress import progress_bar
from alauc.files.formats import READABLE
from alauc.files.table import HEADER_WITHIN, MAX_BYTES, Table, check_shape, header_position, tidy

Records = Iterator[tuple[int, list[str]]]
Read = tuple[list[str], int, pd.DataFrame]  # the header, how many rows are above it, and the cells

DELIMITERS = "\t;,|"
_CELLS_AT_ONCE = 500_000
_BYTES_AT_ONCE = 1 << 24
_PAST_CHANCE = 4  # delimiters in a cell, each just where a row would have one


def read_delimited(data: bytes, label: str | None, progress: bool, every_row: bool) -> Table:
    """`data` is UTF-8."""
    csv.field_size_limit(MAX_BYTES)
    file = _File(data, label, progress)
    try:
        header, n_above, cells = file.read(_records)
    except _Misfit:
        if (by_line := file.read_by_line()) is None:
            raise
        header, n_above, cells = by_line
        file.notes.append(file.quotes_are_text)
    else:
        header, n_above, cells = file.without_swallowed_rows(header, n_above, cells)
    return tidy(Table(cells, file.delimiter, notes=file.notes), header, n_above, label, every_row)


class _Misfit(ValueError):
    """A row does not fit the table, as its quotes were read."""


class _File:
    quotes_are_text = "Every line has as many cells as the header, so stray quotes were read as text."

    def __init__(self, data: bytes, label: str | None, progress: bool) -> None:
        self.data, self.label, self.progress = data, label, progress
        self.n_lines = data.count(b"\n") or data.count(b"\r")
        self.notes: list[str] = []
        first = list(islice(self.lines(), 2 * HEADER_WITHIN))
        if any("\0\0" in line for line in first[:1]):
            raise ValueError(f"This is not a text file. Save it as {READABLE}.")
        self.dialect = _dialect(first)
        self.delimiter = self.dialect["delimiter"]

    def lines(self) -> TextIOWrapper:
        return TextIOWrapper(BytesIO(self.data), encoding="utf-8", newline="")

    def read(self, split: Callable[[Iterable[str], dict[str, Any]], Records]) -> Read:
        records = split(self.lines(), self.dialect)
        top = list(islice(records, HEADER_WITHIN))
        if not top:
            raise ValueError("The file is empty.")
        at = header_position([row for _, row in top], self.label)
        header, body = top[at][1], top[at + 1 :]
        cells = self._by_arrow(body[0][0], len(header)) if body and split is _records else None
        if cells is None:
            with progress_bar(
                total=self.n_lines,
                desc="Reading",
                unit=" rows",
                leave=False,
                shown=self.progress,
            ) as bar:
                cells = _columns(self._sections_joined(chain(body, records), len(header)), header, bar)
        return header, at, cells

    def read_by_line(self) -> Read | None:
        """The table if its writer quoted nothing: each line is a row. None if the lines do not fit."""
        if b'"' in self.data:
            with suppress(_Misfit):
                return self.read(_split_lines)
        return None

    def without_swallowed_rows(self, header: list[str], n_above: int, cells: pd.DataFrame) -> Read:
        """Two stray quotes are valid CSV: they make one cell of all the rows between them."""
        as_quoted = header, n_above, cells
        one_line_each = len(cells) + n_above >= self.n_lines - self.data.endswith((b"\n", b"\r"))
        if one_line_each:
            return as_quoted
        by_line = self.read_by_line()
        if by_line is None or by_line[1] != n_above or len(by_line[2]) <= len(cells):
            return as_quoted
        swallowed = by_line[2].index.difference(cells.index)
        if self.delimiter == "\t" or len(swallowed) * (len(header) - 1) >= _PAST_CHANCE:
            self.notes.append(self.quotes_are_text)
            return by_line
        self.notes.append(
            f"Line {swallowed[0]} was read as part of a quoted cell that starts above it. If it is a row of "
            "its own, remove the stray quotes."
        )
        return as_quoted

    def _sections_joined(self, records: Records, width: int) -> Records:
        """Screening tools list unlabelled rows last, under a heading and without the columns of answers."""
        for line, row in records:
            if len(row) == 1 < width:
                rest = list(records)
                widths = {len(cells) for _, cells in rest}
                if len(rest) > 1 and len(widths) == 1 and 1 < (short := widths.pop()) < width:
                    self.notes.append(
                        f"Left out line {line}, a heading. The rows under it lack the last columns."
                    )
                    yield from ((at, cells + [""] * (width - short)) for at, cells in rest)
                else:
                    yield from [(line, row), *rest]
            else:
                yield line, row

    def _by_arrow(self, first_line: int, width: int) -> pd.DataFrame | None:
        """The fast path, for a well-quoted row on each line. Arrow neither checks quotes nor counts lines."""
        start = sum(len(line.encode()) for line in islice(self.lines(), first_line - 1))
        body = pa.py_buffer(self.data)[start:]
        try:
            check_shape(self.n_lines, width)
        except ValueError:  # a cell may span lines, so count the rows before refusing
            self._check_row_count(body, width)
        if (
            self.dialect["skipinitialspace"]
            or self.data.find(b'"', start) >= 0
            and not self._well_quoted(body)
        ):
            return None
        try:
            table = self._batches(body, width, width, ignore_empty_lines=False).read_all()
        except pa.ArrowInvalid:
            return None
        blank = np.arange(len(table))
        for column in table.columns:
            if len(blank):
                blank = blank[pc.equal(pc.utf8_trim_whitespace(column.take(blank)), "").to_numpy()]
        kept = np.delete(np.arange(len(table)), blank)
        check_shape(len(kept), width)
        return _frame((table.take(kept) if len(blank) else table).columns, kept + first_line)

    def _well_quoted(self, body: pa.Buffer) -> bool:
        cell = rf'(?:"(?:[^"\r\n]|"")*"|[^"\r\n{self.delimiter}][^\r\n{self.delimiter}]*|)'
        whole = pa.Array.from_buffers(
            pa.large_binary(), 1, [None, pa.py_buffer(np.array([0, body.size])), body]
        )
        return pc.match_substring_regex(whole, rf"^{cell}(?:[\r\n{self.delimiter}]{cell})*$")[0].as_py()

    def _check_row_count(self, body: pa.Buffer, width: int) -> None:
        n_rows = 0
        with suppress(pa.ArrowInvalid):  # the careful path names the fault
            for batch in self._batches(body, width, 1, newlines_in_values=True):
                n_rows += pc.sum(pc.not_equal(batch.column(0), ""), min_count=0).as_py()
                check_shape(n_rows, width)

    def _batches(self, body: pa.Buffer, width: int, n_wanted: int, **parsing: bool) -> Any:
        names = [str(j) for j in range(width)]
        return arrow_csv.open_csv(
            body,
            arrow_csv.ReadOptions(column_names=names, block_size=_BYTES_AT_ONCE, use_threads=False),
            arrow_csv.ParseOptions(delimiter=self.delimiter, **parsing),
            arrow_csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.large_string()), include_columns=names[:n_wanted]
            ),
        )


def _dialect(lines: list[str]) -> dict[str, Any]:
    """The delimiter that splits most lines into one number of cells, and the quoting that goes with it."""

    def agreement(delimiter: str) -> tuple[int, int]:
        widths = Counter(len(row) for row in csv.reader(lines, delimiter=delimiter) if len(row) > 1)
        counts = [line.count(delimiter) for line in lines if line.strip()]
        if len(set(counts[len(counts) // 10 :])) == 1 and counts[-1] and widths.total() < len(counts):
            return counts.count(counts[-1]) * bool(widths), counts[-1] + 1  # a stray quote hid some lines
        return max(((count, width) for width, count in widths.items()), default=(0, 0))

    scores = {delimiter: agreement(delimiter) for delimiter in DELIMITERS if delimiter in "".join(lines)}
    delimiter = max((found for found in scores if scores[found][0]), key=scores.__getitem__, default=",")
    return {
        "delimiter": delimiter,
        "skipinitialspace": any(f'{delimiter} "' in line for line in lines)
        and any(delimiter in line and not re.search(f"[{delimiter}][^ ]", line) for line in lines),
    }


def _records(lines: Iterable[str], dialect: dict[str, Any]) -> Records:
    """Each row that is not empty, with the line it starts on."""
    reader, line = csv.reader(lines, strict=True, **dialect), 1
    try:
        for row in reader:
            if any(map(str.strip, row)):
                yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        raise _Misfit(f"The row on line {line} has an unclosed or misplaced quote ({error}).") from None


def _split_lines(lines: Iterable[str], dialect: dict[str, Any]) -> Records:
    """As `_records`, with quotes as text. If the first line is quoted, those around a whole cell go."""
    delimiter, unquote = dialect["delimiter"], None
    quotes_a_delimiter = re.compile(rf'(^|[{delimiter}])"[^"]*[{delimiter}][^"]*"([{delimiter}\r\n]|$)')
    for number, line in enumerate(lines, 1):
        if delimiter != "\t" and quotes_a_delimiter.search(line):
            raise _Misfit  # the quotes were meant, and the row lacks a cell
        row = line.rstrip("\r\n").split(delimiter)
        if any(map(str.strip, row)):
            unquote = line.startswith('"') if unquote is None else unquote
            yield number, [re.sub(r'^"(.*)"$', r"\1", cell) for cell in row] if unquote else row


def _columns(records: Records, header: list[str], bar: Any) -> pd.DataFrame:
    width = len(header)
    named = max(j for j, name in enumerate(header) if name.strip()) + 1
    lines: list[int] = []
    columns: list[list[Any]] = [[] for _ in header]
    while chunk := list(islice(records, max(100, _CELLS_AT_ONCE // width))):
        for line, row in chunk:
            if len(row) != width:
                if len(row) < named or any(map(str.strip, row[width:])):
                    raise _Misfit(f"The row on line {line} has {len(row)} cells, but the header has {width}.")
                row[:] = (row + [""] * width)[:width]
            lines.append(line)
        check_shape(len(lines), width)
        flat = pa.array(list(chain.from_iterable(row for _, row in chunk)), pa.large_string())
        for j, column in enumerate(columns):
            column.append(flat.take(np.arange(j, len(flat), width)))
        bar.update(len(chunk))
    return _frame([pa.chunked_array(column, pa.large_string()) for column in columns], lines)


def _frame(columns: Iterable[Any], lines: Any) -> pd.DataFrame:
    arrays = dict(enumerate(map(pd.arrays.ArrowStringArray, columns)))
    return pd.DataFrame(arrays, index=pd.Index(lines, name="line", dtype=int), copy=False)
