"""The answers file: a CSV with a line for each answer, which people may sort, correct and annotate."""

import csv
import io
import json
from dataclasses import asdict, dataclass, field
from functools import lru_cache
from itertools import compress
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from alauc.files.readers import read_table
from alauc.files.writers import guarded, unguarded
from alauc.labelling.keys import ROW_KEY, typed_text

FORMAT, FORMAT_COLUMN = "2", "alauc_format"
_FIRST_COLUMNS = ["key_column", "key", "answer", "drawn_at_random"]  # all that format 1 had
_ADDED_COLUMNS = ["alauc_round", "alauc_order", "alauc_row", ROW_KEY]
# The last column's heading holds the record: there it outlasts sorting, and needs no answer to carry it.
_RECORD = "alauc_record "


class Answer(NamedTuple):
    key_column: str
    key: str  # the row's id, or else its token
    label: str  # "" if a person blanked it
    drawn_at_random: bool = False
    round: int = 0  # the batch or click that gave it, from 1; 0 if that is not known
    order: int = 0  # among all answers, from 1
    quote: str = ""  # the row's cells, as JSON
    token: str = ""
    notes: tuple[tuple[str, str], ...] = ()  # a person's own columns
    place: str = ""  # where it was read, for messages

    @property
    def cells(self) -> dict[str, str]:
        try:
            return {name: str(cell) for name, cell in json.loads(self.quote).items()}
        except (ValueError, AttributeError):  # none was kept, or it was typed over
            return {} if self.key_column == ROW_KEY else {self.key_column: self.key}


@dataclass(frozen=True)
class Record:
    """What was decided about a table's labels, for later rounds to follow."""

    table: str = ""  # the file's name; "" for a table in memory
    sheet: str = ""
    label: str = ""
    id: str | None = None
    id_was_given: bool = False
    classes: list[Any] = field(default_factory=list)  # in the order of the labeller's buttons
    positive: Any = None
    written: dict[str, str] = field(default_factory=dict)  # a digest of each batch or ranking, by its name
    # These tell a save from a spreadsheet, which was opened some time ago, from the file as it stood.
    series: str = ""  # drawn when the file is first written
    revision: int = 0  # counts our writes
    last_order: int = 0  # of any answer so far; no order is given out twice
    undone: list[Any] = field(default_factory=list)  # the order, label and revision of the latest undos


@dataclass(frozen=True)
class AnswersFile:
    record: Record = field(default_factory=Record)
    answers: list[Answer] = field(default_factory=list)
    note_columns: tuple[str, ...] = ()
    delimiter: str = ","

    def as_bytes(self) -> bytes:
        record = _RECORD + json.dumps(asdict(self.record), default=str)
        header = [*_FIRST_COLUMNS, *self.note_columns, *_ADDED_COLUMNS, FORMAT_COLUMN, record]
        rows = [header] + [
            [a.key_column, a.key, a.label, "yes" * a.drawn_at_random]
            + [dict(a.notes).get(name, "") for name in self.note_columns]
            + [str(a.round or ""), str(a.order), a.quote, a.token, FORMAT, ""]
            for a in self.answers
        ]
        file = io.StringIO()
        csv.writer(file, delimiter=self.delimiter).writerows(map(_as_text, row) for row in rows)
        text = file.getvalue()
        return text.encode("utf-8" if text.isascii() else "utf-8-sig")  # Excel needs the mark


def _as_text(cell: str) -> str:
    return _guarded(cell) if cell.lstrip().startswith(("=", "@", "+", "-")) else cell


@lru_cache(maxsize=100_000)
def _guarded(cell: str) -> str:
    return str(guarded(pd.Series([cell]))[0])


def as_quote(cells: dict[str, str]) -> str:
    return json.dumps(cells, ensure_ascii=False)


def is_answers_file(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return FORMAT_COLUMN.encode() in file.readline(10_000)
    except OSError:
        return False


def read_answers_file(path: Path) -> AnswersFile:
    if not path.exists():
        return AnswersFile()
    table = read_table(path, FORMAT_COLUMN, every_row=True)
    if FORMAT_COLUMN not in [str(name).casefold() for name in table.cells]:
        raise ValueError(
            f"{path.name} is not an answers file (its first line names no {FORMAT_COLUMN} column), "
            "and will not be overwritten. Choose another name."
        )
    return parse_answers(table.cells, path.name, ";" if table.delimiter == ";" else ",")


def parse_answers(cells: pd.DataFrame, name: str, delimiter: str = ",") -> AnswersFile:
    ours = [*_FIRST_COLUMNS, *_ADDED_COLUMNS, FORMAT_COLUMN]
    columns = {
        heading.casefold() if heading.casefold() in ours else heading: unguarded(typed_text(column)).tolist()
        for heading, column in cells.rename(columns=str).items()
    }
    versions = compress(columns[FORMAT_COLUMN], columns.get("answer", columns[FORMAT_COLUMN]))
    if {_whole(version) for version in versions if version} - {1, int(FORMAT)}:
        raise ValueError(f"{name} has another format than 1 or {FORMAT}, which this version of alauc reads.")
    for needed in _FIRST_COLUMNS[:3]:
        if needed not in columns:
            raise ValueError(f"{name} has lost its {needed!r} column. Put it back; nothing was changed.")
    record, theirs = Record(), []
    for heading in columns:
        if heading.casefold().startswith(_RECORD):
            record = _parse_record(heading[len(_RECORD) :], name)
        elif heading not in ours:
            theirs.append(heading)
    if typed_under := next((columns[h] for h in columns if h not in ours + theirs and any(columns[h])), None):
        theirs.append("more notes")  # the record's column looks free to write in
        columns["more notes"] = typed_under

    answers = []
    for i, line in enumerate(cells.index):
        key_column, key, label, drawn, round, order, quote, token = (
            columns[heading][i] if heading in columns else "" for heading in ours[:-1]
        )
        answers.append(
            Answer(
                *(key_column, key, label, bool(drawn), _whole(round), _whole(order), quote),
                token=token or (key if key_column == ROW_KEY else ""),
                notes=tuple((heading, columns[heading][i]) for heading in theirs if columns[heading][i]),
                place=f"{cells.index.name or 'row'} {line} of {name}",
            )
        )
    last = max([record.last_order, *(answer.order for answer in answers)])
    for i, answer in enumerate(answers):
        if not answer.order:
            answers[i] = answer._replace(order=(last := last + 1))
    return AnswersFile(record, answers, tuple(theirs), delimiter)


def _whole(text: str) -> int:
    digits = text.replace(",", ".").partition(".")[0]
    return int(digits) if digits.isdecimal() else 0


def _parse_record(text: str, name: str) -> Record:
    try:
        return Record(**json.loads(text))
    except (ValueError, TypeError):
        raise ValueError(
            f"The heading of the alauc_record column in {name} is damaged. Delete that column, and give "
            "--classes and --positive again if you had."
        ) from None
