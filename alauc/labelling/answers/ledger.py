"""A table's answers. Every change to them goes through `Ledger.changing`."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock, Timeout
from numpy.typing import NDArray

from alauc.common.atomic import replacing
from alauc.files.table import same_name
from alauc.labelling.answers.batches import Origin, Source
from alauc.labelling.answers.file import Answer, AnswersFile, as_quote, is_answers_file, read_answers_file
from alauc.labelling.answers.format1 import misread_cells
from alauc.labelling.answers.matching import Matcher, Matches
from alauc.labelling.answers.merging import Labels, merge
from alauc.labelling.keys import ROW_KEY, Keys, quoted_text
from alauc.labelling.sheet import Sheet, find_column

_PATIENCE = 60  # seconds
_MOST_DIGESTS = 20


class Ledger:
    """`path` is the answers file: by default beside the table's file, and None for a table in memory."""

    def __init__(self, sheet: Sheet, path: str | Path | None = None, handed_back: Sequence[Any] = ()) -> None:
        if path is not None and Path(path).suffix.lower() != ".csv":
            raise ValueError(f"The answers file must be a .csv file, not {Path(path).name!r}.")
        self.sheet, self.origin = sheet, Origin.of(sheet)
        self.path = _beside(sheet) if path is None else Path(path)
        self.classes, self.positive = sheet.reading.classes, sheet.reading.positive  # until recorded
        self.default_classes: list[Any] = []  # for want of any others
        self.notes: list[str] = []
        self.file, self._bytes = AnswersFile(), b""
        self._as_we_write = True
        self._matches: dict[tuple[str, ...], int] = {}  # each answer's row, once found
        self._made: set[tuple[str, ...]] = set()  # answers that quote their rows as these now are
        self.reread()
        self._choose_keys()
        if path is None and sheet.path is not None:
            used = {Path(other).resolve() for other in handed_back if isinstance(other, str | Path)}
            self._look_around(sheet.path.parent, used)
        if self.keys.id_fault:
            self.notes.append(f"{self.keys.id_fault}, so such rows are told apart by their other cells.")

    def reread(self) -> bool:
        """Whether the file had changed."""
        now = self.path.read_bytes() if self.path and self.path.exists() else b""
        if self.path is None or now == self._bytes:
            return False
        self.file, self._bytes = read_answers_file(self.path) if now else AnswersFile(), now
        self._as_we_write = not now or self.file.as_bytes() == now
        return True

    def labels(self, sources: Sequence[Source] = ()) -> Labels:
        """The table's labels, the kept answers and those of the sources, merged. Nothing is written."""
        placed = [(self.file.answers, self._kept_rows())]
        placed += [(source.answers, self._rows_of(source)) for source in sources if source.answers]
        record = replace(self.file.record, classes=self.file.record.classes or self.default_classes)
        labels = merge(self.sheet, placed, record, self.classes, self.positive)
        labels.notes[:0] = self.notes
        return labels

    @contextmanager
    def changing(self) -> Iterator[None]:
        """Hold the lock, with `file` fresh from disk. Call `keep` or `take_back` inside."""
        assert self.path is not None
        path = self.path.resolve()
        lock = FileLock(path.with_name(f".{path.name}.lock"), timeout=_PATIENCE)
        with self._saying_why():
            lock.acquire()
        try:
            self.reread()
            yield
        finally:
            lock.release()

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
        self._write(replace(self.file, record=record, answers=answers))
        self.classes = self.positive = None  # from now on the record speaks, as others may change it
        return labels

    def take_back(self, row: int) -> None:
        """A line that holds someone's notes stays, without its label."""
        pairs = zip(self.file.answers, self._kept_rows(), strict=True)
        answers = [a._replace(label="") if at == row else a for a, at in pairs if at != row or a.notes]
        self._write(replace(self.file, answers=answers))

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

    def _write(self, file: AnswersFile) -> None:
        assert self.path is not None
        content = file.as_bytes()
        if content == self._bytes or (file == self.file and self._bytes):
            return
        with self._saying_why():
            path, copy = self.path.resolve(), None
            try:
                with replacing(path) as draft:
                    draft.write(content)
                    on_disk = path.read_bytes() if path.exists() else b""
                    if on_disk != self._bytes:  # a spreadsheet takes no lock
                        raise ValueError(
                            f"{path.name} was saved just now, so it is left as it is. Try again."
                        )
                    if not self._as_we_write:
                        with replacing(copy := free_name(path, "copy")) as kept:
                            kept.write(on_disk)
            except PermissionError:
                if copy is not None:
                    copy.unlink(missing_ok=True)
                raise
        lines = [a._replace(place=f"line {i} of {path.name}") for i, a in enumerate(file.answers, 2)]
        self.file, self._bytes, self._as_we_write = replace(file, answers=lines), content, True

    @contextmanager
    def _saying_why(self) -> Iterator[None]:
        try:
            yield
        except Timeout:
            raise OSError(f"Another alauc has been writing {self.path} for a minute. Try again.") from None
        except OSError as error:
            raise OSError(
                f"Cannot keep the answers in {self.path} ({error.strerror}). Close that file if it is open, "
                "or choose another with the `answers` option."
            ) from None

    def _choose_keys(self) -> None:
        sheet, record = self.sheet, self.file.record
        cells = sheet.cells.drop(columns=sheet.label)
        earlier = record.id or next((a.key_column for a in self.file.answers if not a.token), None)
        recorded = next((name for name in cells if earlier and same_name(name, earlier)), None)
        given = None if sheet.reading.id is None else find_column(cells, sheet.reading.id, "id column")
        kinds = {str(name).casefold(): kind for name, kind in (sheet.reading.kinds or {}).items()}
        id = recorded if given is None else given
        self.keys = Keys(cells, sheet.cells[sheet.label], sheet.matrix, id, kinds)
        self.__dict__.pop("_matcher", None)
        self._id_was_given = given is not None or (recorded is not None and record.id_was_given)
        if self._id_was_given and id in sheet.kinds:
            sheet.kinds[id] = "id"
        if given not in (None, recorded) and self.keys.id_fault:
            raise ValueError(f"{self.keys.id_fault}, so it cannot tell the rows apart.")

    @cached_property
    def _matcher(self) -> Matcher:
        return Matcher(self.keys)

    def _kept_rows(self) -> NDArray[np.intp]:
        name = self.path.name if self.path else ""
        return self._rows_of(Source(name, Origin.in_record(self.file.record), self.file.answers), ours=True)

    def _rows_of(self, source: Source, ours: bool = False) -> NDArray[np.intp]:
        """An answer of our own is matched once; a batch is judged whenever it is read."""
        answers = source.answers
        ours = ours or (source.origin == self.origin and len(answers) == 1)
        if not ours or any(_identity(answer) not in self._matches for answer in answers):
            rows = self._match(source).rows.tolist()
            self._matches |= dict(zip(map(_identity, answers), rows, strict=True))
        return np.array([self._matches[_identity(answer)] for answer in answers], np.intp)

    def _match(self, source: Source) -> Matches:
        """Refuses answers that are about another table or another label column."""
        theirs, ours, sheet = source.origin, self.origin, self.sheet
        whose = (theirs.table or "another table") + (f" (sheet {theirs.sheet})" if theirs.sheet else "")
        way_out = (
            "choose another answers file" if source.named_by_user else "write this batch elsewhere with -o"
        )
        way_out = f"Nothing was changed. Run alauc on that to take them in, or {way_out}."
        if theirs.label and not same_name(theirs.label, ours.label):
            raise ValueError(
                f"The labels in {source.name} are for the column {theirs.label!r} of {whose}. {way_out}"
            )

        both_named = bool(theirs.table and ours.table)
        renamed = both_named and theirs.table != ours.table
        moved = both_named and theirs.folder not in ("", ours.folder)
        foreign = renamed or moved or (both_named and theirs.sheet != ours.sheet)
        still_there = renamed and sheet.path is not None and sheet.path.with_name(theirs.table).exists()
        # Naming the id vouches for it, unless the answers may be lying here from another table.
        surely_ours = bool(theirs.label) and not foreign
        vouched = sheet.reading.id is not None and (surely_ours or (source.named_by_user and not still_there))
        matches = self._matcher.match(source.answers, vouched)
        amiss = matches.only_ids_agree or (matches.rows < 0).any()
        if amiss and not theirs.label and (cells := misread_cells(sheet)) is not None:
            keys = Keys(cells, self.keys.labels, sheet.matrix, None, {})
            again = Matcher(keys).match(source.answers, vouched)
            matches = max(
                matches, again, key=lambda found: (not found.only_ids_agree, (found.rows >= 0).sum())
            )
        is_its_own = still_there and not source.named_by_user and theirs.table != self.file.record.table
        if is_its_own or (foreign and not vouched and matches.unchanged.mean() <= 0.5):
            where = " in another folder" if moved else ""
            if not still_there:
                way_out += f" If this is that table, edited, say so with --id COLUMN --labels {source.name}."
            raise ValueError(f"The labels in {source.name} are for {whose}{where}, not this table. {way_out}")
        if matches.only_ids_agree:
            by_name = "" if surely_ours or source.named_by_user else f" --labels {source.name}"
            raise ValueError(
                f"The rows in {source.name} have ids of {sheet.name} but other cells, so they seem to be of "
                f"another table. If so, move that file away. If they are the same rows, say so "
                f"with --id {self.keys.id}{by_name}."
            )
        if len(source.answers) >= 3 and (matches.rows < 0).all():
            first = source.answers[0]
            raise ValueError(
                f"None of the {len(source.answers)} answers belongs to a row of {sheet.name}; the first is "
                f"{first.key!r}, on {first.place}. If they are for another table, move their file away."
            )
        return matches

    def _look_around(self, folder: Path, used: set[Path]) -> None:
        """Follow the answers of a table that was renamed, and name any others that are about these rows."""
        assert self.path is not None
        for path in sorted(folder.glob("*.csv")):
            if (
                path.name == self.path.name
                or path.resolve() in used
                or re.search(r"\.copy\d+\.csv$", path.name)
                or not is_answers_file(path)
            ):
                continue
            try:
                file = read_answers_file(path)
            except ValueError:
                continue
            record, answers = file.record, [answer for answer in file.answers if answer.label]
            by_default = path.name.endswith("." + _file_name(self.origin.label.casefold()))
            if not (same_name(record.label, self.origin.label) if record.label else by_default):
                continue
            same_file = record.table == self.origin.table
            if same_file and "" != record.sheet != self.origin.sheet != "":
                continue
            if not answers or (self.file.answers and not same_file):
                continue
            matches = self._matcher.match(answers)
            sure = matches.unchanged.mean() > 0.5 or (same_file and record.sheet == self.origin.sheet)
            left_behind = bool(record.table) and (same_file or not (folder / record.table).exists())
            if sure and left_behind and by_default and not self.path.exists():
                self.path = path
                self.reread()
                self._choose_keys()
                if not same_file or record.sheet != self.origin.sheet:
                    self.notes.append(f"Found this table's earlier answers in {path.name}.")
            elif sure or ((left_behind or not record.table) and (matches.rows >= 0).mean() > 0.5):
                self.notes.append(
                    f"Left out: the {len(answers):,} answers in {path.name}. If they are for this table, "
                    f"use them with --answers {path} (`answers` in Python)."
                )


def free_name(path: Path, word: str) -> Path:
    """For a copy: next.round1.csv, or else next.round2.csv, and so on."""
    names = (path.with_suffix(f".{word}{i}{path.suffix}") for i in count(1))
    return next(name for name in names if not name.exists())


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
    return (answer.token, answer.quote) if answer.token else (answer.key_column, answer.key, answer.quote)


def _beside(sheet: Sheet) -> Path | None:
    if sheet.path is None:
        return None
    stem = Path(sheet.path.name.removesuffix(".gz")).stem
    return sheet.path.with_name(_file_name(stem, sheet.reading.sheet, str(sheet.label).casefold()))


def _file_name(*words: Any) -> str:
    return ".".join(re.sub(r'[\\/:*?"<>|]', "_", word) for word in [*words, "answers.csv"] if word)
