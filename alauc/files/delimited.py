"""CSV and TSV files, as spreadsheets save them."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from bs4.dammit import UnicodeDammit
from tqdm import tqdm

from alauc.files.table import HEADER_WITHIN, Table, check_shape, header_position, tidy

DELIMITERS = "\t;,|"
_CELLS_AT_ONCE = 500_000


def encoding_of(raw: bytes) -> str:
    return (
        UnicodeDammit(raw, user_encodings=["utf-8", "windows-1252", "latin-1"]).original_encoding or "utf-8"
    )


def read_delimited(
    path: Path, label: str | None, progress: bool, every_row: bool, encoding: str | None
) -> Table:
    raw = path.read_bytes()
    n_lines = raw.count(b"\n")
    if b'"' not in raw:  # else a cell may span lines, and rows are counted as they are read
        check_shape(n_lines - HEADER_WITHIN, 1)
    encoding = encoding or encoding_of(raw)
    del raw
    with path.open(encoding=encoding, newline="") as file:
        first = [line.removeprefix("\ufeff") for line in islice(file, 2 * HEADER_WITHIN)]
        if any("\0\0" in line for line in first[:1]):
            raise ValueError("This is not a text file. Save it as CSV, XLSX, ARFF or Parquet.")
        dialect = _dialect(first)
        records = _records(chain(first, file), dialect)
        top = list(islice(records, HEADER_WITHIN))
        if not top:
            raise ValueError("The file is empty.")
        at = header_position([row for _, row in top], label)
        header = top[at][1]
        with tqdm(
            total=n_lines, desc="Reading", unit=" rows", delay=2, leave=False, disable=not progress
        ) as bar:
            cells = _columns(chain(top[at + 1 :], records), header, bar)
    return tidy(Table(cells, dialect["delimiter"]), header, every_row)


def _dialect(lines: list[str]) -> dict[str, Any]:
    """The delimiter that splits most lines into one number of cells, and the quoting that goes with it."""

    def agreement(delimiter: str) -> tuple[int, int]:
        widths = Counter(len(row) for row in csv.reader(lines, delimiter=delimiter) if len(row) > 1)
        return max(((count, width) for width, count in widths.items()), default=(0, 0))

    try:
        delimiter = max(DELIMITERS, key=agreement)
        if agreement(delimiter)[0] == 0:
            delimiter = ","
    except csv.Error as error:
        raise ValueError(f"The first lines cannot be read as CSV ({error}). Is a quote unclosed?") from None
    return {
        "delimiter": delimiter,
        "skipinitialspace": any(f'{delimiter} "' in line for line in lines)
        and any(delimiter in line and not re.search(f"[{delimiter}][^ ]", line) for line in lines),
    }


def _records(lines: Iterable[str], dialect: dict[str, Any]) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not empty, with the line it starts on."""
    reader, line = csv.reader(lines, strict=True, **dialect), 1
    try:
        for row in reader:
            if any(map(str.strip, row)):
                yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(f"The row on line {line} has an unclosed or misplaced quote ({error}).") from None


def _columns(records: Iterator[tuple[int, list[str]]], header: list[str], bar: tqdm) -> pd.DataFrame:
    width = len(header)
    named = max(j for j, name in enumerate(header) if name.strip()) + 1
    lines: list[int] = []
    columns: list[list[Any]] = [[] for _ in header]
    while chunk := list(islice(records, max(100, _CELLS_AT_ONCE // width))):
        for line, row in chunk:
            if len(row) != width:
                if len(row) < named or any(map(str.strip, row[width:])):
                    raise ValueError(
                        f"The row on line {line} has {len(row)} cells, but the header has {width}."
                    )
                row[:] = (row + [""] * width)[:width]
            lines.append(line)
        check_shape(len(lines), width)
        flat = pa.array(list(chain.from_iterable(row for _, row in chunk)), pa.large_string())
        for j, column in enumerate(columns):
            column.append(flat.take(np.arange(j, len(flat), width)))
        bar.update(len(chunk))
    arrays = (pd.arrays.ArrowStringArray(pa.chunked_array(column, pa.large_string())) for column in columns)
    return pd.DataFrame(dict(enumerate(arrays)), index=pd.Index(lines, name="line", dtype=int), copy=False)
