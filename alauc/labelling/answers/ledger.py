"""A table's answers. Every change to them goes through `Ledger.changing`."""

import re
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from alauc.files.features import find_column
from alauc.files.table import same_name
from alauc.labelling.answers.batches import Origin, Source
from alauc.labelling.answers.file import Answer, AnswersFile, Record, as_quote
from alauc.labelling.answers.matching import Matcher
from alauc.labelling.answers.merging import Labels, merge
from alauc.labelling.answers.ownership import claim
from alauc.labelling.answers.recovery import without
from alauc.labelling.answers.storage import Storage, answers_files
from alauc.labelling.keys import ROW_KEY, Keys, quoted_text
from alauc.labelling.sheet import Sheet

_MOST_DIGESTS, _MOST_UNDOS = 20, 100  # in the record, which must fit in a spreadsheet's cell
_NO_FILE = AnswersFile()


class Ledger:
    """`path` is the answers file: by default beside the table's file, and None for a table in memory."""

    def __init__(self, sheet: Sheet, path: str | Path | None = None, handed_back: Sequence[Any] = ()) -> None:
        if path is not None and Path(path).suffix.lower() != ".csv":
            raise ValueError(f"The answers file must be a .csv file, not {Path(path).name!r}.")
        self.sheet, self.origin = sheet, Origin.of(sheet)
        self.classes, self.positive = sheet.reading.classes, sheet.reading.positive  # until recorded
        self.default_classes: list[Any] = []  # for want of any others
        self.notes: list[str] = []
        self._matches: dict[tuple[str, ...], int] = {}  # each answer's row, once found
        self._made: set[tuple[str, ...]] = set()  # answers that quote their rows as these now are
        self._open(_beside(sheet) if path is None else Path(path))
        if path is None and sheet.path is not None:
            used = {Path(other).resolve() for other in handed_back if isinstance(other, str | Path)}
            self._look_around(sheet.path.parent, used)
        if self.keys.id_fault:
            self.notes.append(f"{self.keys.id_fault}, so such rows are told apart by their other cells.")

    @property
    def file(self) -> AnswersFile:
        return self._storage.file if self._storage else _NO_FILE

    def reread(self) -> bool:
        """Whether the file had changed."""
        return self._storage is not None and self._storage.reread()

    def labels(self, sources: Sequence[Source] = ()) -> Labels:
        """The table's labels, the kept answers and those of the sources, merged. Nothing is written."""
        placed = [(self.file.answers, self._kept_rows())]
        placed += [(source.answers, self._rows_of(source)) for source in sources if source.answers]
        record = replace(self.file.record, classes=self.file.record.classes or self.default_classes)
        labels = merge(self.sheet, placed, record, self.classes, self.positive)
        labels.notes[:0] = self.notes + (self._storage.notes if self._storage else [])
        return labels

    def changing(self) -> AbstractContextManager[None]:
        """Hold the lock, with `file` fresh from disk. Call `keep` or `take_back` inside."""
        assert self._storage is not None
        return self._storage.locked()

    def keep(
        self, sources: Sequence[Source] = (), written: dict[str, str] | None = None, renew: bool = True
    ) -> Labels:
        """Merge the sources in and write. With `renew`, answers quote their rows as these now are."""
        labels = self.labels(sources)
        answers = [*self.file.answers, *labels.new]
        rows = [*self._kept_rows().tolist(), *labels.new_rows]
        stale = [
            i
            for i, answer in enumerate(answers)
            if rows[i] >= 0
            and (renew or not answer.quote or i >= len(self.file.answers))
            and _identity(answer) not in self._made
        ]
        for i, answer in zip(stale, self.answers_for([rows[i] for i in stale]), strict=True):
            known_by = {name: getattr(answer, name) for name in ("key_column", "key", "quote", "token")}
            answers[i] = answers[i]._replace(**known_by)
        record = replace(
            self.file.record,
            label=self.origin.label,
            classes=labels.choices if len(labels.choices) > 1 else [],
            positive=labels.positive,
            written=dict([*self.file.record.written.items(), *(written or {}).items()][-_MOST_DIGESTS:]),
        )
        if renew or not record.table:
            record = replace(record, table=self.origin.table, sheet=self.origin.sheet)
        if self.keys.id is not None:
            record = replace(record, id=str(self.keys.id), id_was_given=self._id_was_given)
        self._write(record, answers)
        self.classes = self.positive = None  # from now on the record speaks, as others may change it
        return labels

    def take_back(self, row: int) -> None:
        record, answers, is_about = self.file.record, self.file.answers, self._kept_rows() == row
        undone = [[a.order, a.label, record.revision + 1] for a in compress(answers, is_about)]
        record = replace(record, undone=(record.undone + undone)[-_MOST_UNDOS:])
        self._write(record, without(answers, is_about.tolist()))

    def answers_for(self, rows: list[int]) -> list[Answer]:
        """An answer about each row, with no label yet."""
        if not rows:
            return []
        keys, tokens = self.keys, self.keys.tokens(rows).tolist()
        column = ROW_KEY if keys.id is None else str(keys.id)
        ids = tokens if keys.id is None else quoted_text(keys.cells[keys.id].iloc[rows]).tolist()
        answers = [
            Answer(column, id, "", quote=as_quote(cells), token=token)
            for id, cells, token in zip(ids, keys.quotes(rows), tokens, strict=True)
        ]
        self._matches |= dict(zip(map(_identity, answers), rows, strict=True))
        self._made |= set(map(_identity, answers))
        return answers

    def _write(self, record: Record, answers: list[Answer]) -> None:
        assert self._storage is not None
        self._storage.write(replace(self.file, record=record, answers=answers))

    def _open(self, path: Path | None) -> None:
        """Read the answers file, and know the rows by the id that it records."""
        self.path, self._storage = path, Storage(path) if path else None
        sheet, record = self.sheet, self.file.record
        cells = sheet.cells.drop(columns=sheet.label)
        earlier = record.id or next((a.key_column for a in self.file.answers if not a.token), None)
        recorded = next((name for name in cells if earlier and same_name(name, earlier)), None)
        given = None if sheet.reading.id is None else find_column(cells, sheet.reading.id, "id column")
        kinds = {str(name).casefold(): kind for name, kind in (sheet.reading.kinds or {}).items()}
        id = recorded if given is None else given
        self.keys = Keys(cells, sheet.cells[sheet.label], sheet.matrix, id, kinds)
        self._matcher = Matcher(self.keys)
        self._id_was_given = given is not None or (recorded is not None and record.id_was_given)
        if self._id_was_given and id in sheet.kinds:
            sheet.kinds[id] = "id"
        if given not in (None, recorded) and self.keys.id_fault:
            raise ValueError(f"{self.keys.id_fault}, so it cannot tell the rows apart.")

    def _kept_rows(self) -> NDArray[np.intp]:
        name = self.path.name if self.path else ""
        return self._rows_of(Source(name, Origin.in_record(self.file.record), self.file.answers), ours=True)

    def _rows_of(self, source: Source, ours: bool = False) -> NDArray[np.intp]:
        """An answer of our own is matched once; a batch is judged whenever it is read."""
        answers = source.answers
        ours = ours or (source.origin == self.origin and len(answers) == 1)
        if not ours or any(_identity(answer) not in self._matches for answer in answers):
            rows = claim(source, self.sheet, self._matcher, self.file.record).tolist()
            self._matches |= dict(zip(map(_identity, answers), rows, strict=True))
        return np.array([self._matches[_identity(answer)] for answer in answers], np.intp)

    def _look_around(self, folder: Path, used: set[Path]) -> None:
        """Follow the answers of a table that was renamed, and name any others that are about these rows."""
        assert self.path is not None
        default_ending = "." + _file_name(self.origin.label.casefold())
        for path, file in answers_files(folder, used | {self.path.resolve()}):
            record, answers = file.record, [answer for answer in file.answers if answer.label]
            by_default = path.name.endswith(default_ending)
            same_label = same_name(record.label, self.origin.label) if record.label else by_default
            same_file, same_sheet = record.table == self.origin.table, record.sheet == self.origin.sheet
            of_another_sheet = same_file and not same_sheet and record.sheet and self.origin.sheet
            if not answers or of_another_sheet or (self.file.answers and not same_file):
                continue
            if not same_label:
                is_gone = same_file and not any(same_name(name, record.label) for name in self.sheet.cells)
                if is_gone and not self.file.answers:
                    self.notes.append(
                        f"Left out: the {len(answers):,} answers in {path.name}, for a column "
                        f"{record.label!r}. If you renamed that column, give it its old name to use them."
                    )
                continue
            matches = self._matcher.match(answers)
            sure = matches.unchanged.mean() > 0.5 or (same_file and same_sheet)
            left_behind = bool(record.table) and (same_file or not (folder / record.table).exists())
            if sure and left_behind and by_default and not self.path.exists():
                self._open(path)
                if not (same_file and same_sheet):
                    self.notes.append(f"Found this table's earlier answers in {path.name}.")
            elif sure or ((left_behind or not record.table) and (matches.rows >= 0).mean() > 0.5):
                self.notes.append(
                    f"Left out: the {len(answers):,} answers in {path.name}. If they are for this table, "
                    f"use them with --answers {path} (`answers` in Python)."
                )


def own_labels(sheet: Sheet) -> Labels:
    """The labels in the table itself, under the recorded classes, with a note of any answers left out."""
    ledger = Ledger(sheet)
    labels = merge(sheet, [], ledger.file.record, ledger.classes, ledger.positive)
    if ledger.path and (n_answers := sum(bool(answer.label) for answer in ledger.file.answers)):
        labels.notes.append(
            f"Left out: the {n_answers:,} answers in {ledger.path.name}, since rows that a sampler picked "
            "are not a random sample."
        )
    labels.notes += ledger.notes
    return labels


def _identity(answer: Answer) -> tuple[str, ...]:
    return answer.key_column, answer.key, answer.token, answer.quote


def _beside(sheet: Sheet) -> Path | None:
    if sheet.path is None:
        return None
    stem = Path(sheet.path.name.removesuffix(".gz")).stem
    return sheet.path.with_name(_file_name(stem, sheet.reading.sheet, str(sheet.label).casefold()))


def _file_name(*words: Any) -> str:
    return ".".join(re.sub(r'[\\/:*?"<>|]', "_", word) for word in [*words, "answers.csv"] if word)
