"""The answers in a batch that was filled in, and the table that the batch came from."""

from hashlib import blake2b
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote, unquote

import numpy as np
import pandas as pd

from alauc.files.features import OURS, find_column
from alauc.files.readers import read_table
from alauc.files.table import same_name
from alauc.files.writers import unguarded
from alauc.labelling.answers.file import FORMAT_COLUMN, Answer, Record, as_quote, parse_answers
from alauc.labelling.keys import ROW_KEY, Keys, quoted, typed_text
from alauc.labelling.sheet import Sheet


class Origin(NamedTuple):
    """Which table and label column some answers are about. "" stands for not known."""

    label: str = ""
    table: str = ""
    sheet: str = ""
    folder: str = ""  # a digest, which tells tables of one name apart and gives no path away

    @classmethod
    def of(cls, sheet: Sheet) -> "Origin":
        if sheet.path is None:
            return cls(str(sheet.label))
        folder = blake2b(bytes(sheet.path.resolve().parent), digest_size=3).hexdigest()
        return cls(str(sheet.label), sheet.path.name, sheet.reading.sheet or "", folder)

    @classmethod
    def in_record(cls, record: Record) -> "Origin":
        return cls(record.label, record.table, record.sheet)

    @property
    def suffix(self) -> str:
        """Follows the token in a batch. It is ASCII, and so outlasts any encoding."""
        return "".join("/" + quote(part, safe="") for part in self).rstrip("/")


class Source(NamedTuple):
    """Answers from one place."""

    name: str
    origin: Origin
    answers: list[Answer]
    named_by_user: bool = True  # and not merely lying where the next batch goes


def read_batch(batch: Any, sheet: Sheet, keys: Keys, to_replace: bool = False) -> list[Source]:
    """A filled-in batch or an answers file, as a path or a DataFrame: a source for each table in it."""
    name, cells, guess = "the batch", batch, ""
    if not isinstance(batch, pd.DataFrame):
        table = read_table(batch, str(sheet.label), every_row=True, usual_code_page=sheet.code_page)
        name, cells = Path(batch).name, table.cells
        guess = f", read as {table.code_page} since it is not saved as UTF-8" if table.code_page else ""
    if to_replace:
        check_ours(cells, name)
    if FORMAT_COLUMN in cells:
        file = parse_answers(cells, name)
        return [Source(name, Origin.in_record(file.record), file.answers)]

    def column(wanted: Any) -> pd.Series:
        found = find_column(cells, wanted, f"column in {name} called")
        return unguarded(typed_text(cells[found])).reset_index(drop=True)

    shown = {own: c for own in keys.quoted_columns for c in cells if same_name(c, own)}
    has_tokens = any(same_name(heading, ROW_KEY) for heading in cells)
    if not has_tokens and not shown:
        column(ROW_KEY if keys.id is None else keys.id)  # raises, and names the column
    marks = column(ROW_KEY) if has_tokens else pd.Series("", range(len(cells)), "string[pyarrow]")
    suffixes = marks.str.replace(r"^[^/]*/?", "", regex=True)
    sources = []
    for suffix in suffixes.unique():
        origin = Origin(*map(unquote, suffix.split("/")[:4]))
        # A batch for another label column has its answers in that column.
        asked = next((heading for heading in cells if same_name(heading, origin.label)), sheet.label)
        labels = column(asked if origin.label else sheet.label)
        rows = np.flatnonzero((suffixes == suffix) & (labels != ""))
        quotes = quoted(cells[list(shown.values())].iloc[rows].set_axis(list(shown), axis=1))
        answers = []
        for row, row_cells in zip(rows, quotes, strict=True):
            token = marks[row].partition("/")[0].lower()
            by, key = (str(keys.id), row_cells[str(keys.id)]) if keys.id in shown else (ROW_KEY, token)
            place = f"{cells.index.name or 'row'} {cells.index[row]} of {name}{guess}"
            if by != ROW_KEY and not token:  # a line added by hand need not be filled in
                row_cells = {heading: cell for heading, cell in row_cells.items() if cell or heading == by}
            answers.append(Answer(by, key, labels[row], quote=as_quote(row_cells), token=token, place=place))
        sources.append(Source(name, origin, answers, not to_replace))
    return sources


def check_ours(cells: pd.DataFrame, name: str) -> None:
    """Only a batch or a ranking may be replaced."""
    headings = [str(heading).casefold() for heading in cells]
    if FORMAT_COLUMN in headings or not any(heading.startswith(OURS) for heading in headings):
        raise ValueError(
            f"{name} exists and is not a batch or ranking of alauc's, so it will not be overwritten. "
            "Choose another name; if it holds labels, hand it back with --labels."
        )
