"""The answers file on disk: its lock, its backup, and the copies of what people did to it."""

import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import count
from pathlib import Path
from uuid import uuid4

from filelock import FileLock, Timeout

from alauc.common.atomic import replacing
from alauc.labelling.answers.file import Answer, AnswersFile, is_answers_file, read_answers_file
from alauc.labelling.answers.recovery import Recovery, recover

_PATIENCE = 60  # seconds


class Storage:
    """`file` is what `path` held when last read, with the answers that a stale save erased put back."""

    def __init__(self, path: Path) -> None:
        self.path, self._target = path, path.resolve()
        self._backup = self._target.with_name(f".{self._target.name}.backup")  # what we last wrote
        self.file = AnswersFile()
        self.notes: list[str] = []
        self._bytes = self._backup_bytes = b""
        self._deleted: list[Answer] = []
        self._was_edited = False
        self.reread()

    def reread(self) -> bool:
        """Whether the file had changed."""
        # The backup is written last and read first, so that it is never ahead of a file that we wrote.
        backup_bytes, now = _content(self._backup), _content(self.path)
        if (now, backup_bytes) == (self._bytes, self._backup_bytes):
            return False
        backup = AnswersFile()
        if backup_bytes and backup_bytes != now:
            with suppress(ValueError):  # a power cut may have spoilt it
                backup = read_answers_file(self._backup)
        try:
            saved = read_answers_file(self.path) if now else AnswersFile()
        except ValueError as error:
            advice = f" The {len(backup.answers):,} answers that alauc last wrote are in {self._backup}."
            raise ValueError(str(error) + advice * bool(backup.answers)) from None
        was_emptied = not now and self.path.exists()
        self.file, restored, self._deleted = (
            Recovery(backup, backup.answers, []) if was_emptied else recover(saved, backup)
        )
        self._bytes, self._backup_bytes = now, backup_bytes
        self._was_edited = now not in (b"", backup_bytes) and saved.as_bytes() != now
        self.notes = []
        if restored:
            self.notes.append(
                f"Restored {len(restored):,} answers that a save of {self.path.name} had erased."
            )
        if self._deleted:
            self.notes.append(
                f"Left out: {len(self._deleted):,} answers that are gone from {self.path.name}. A round or a "
                f"click keeps them in {free_name(self._target, 'deleted').name}; to use them again, pass "
                "that to --labels."
            )
        return True

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Hold the lock, with `file` fresh from disk."""
        lock = FileLock(self._target.with_name(f".{self._target.name}.lock"), timeout=_PATIENCE)
        with self._saying_why():
            lock.acquire()
        try:
            self.reread()
            yield
        finally:
            lock.release()

    def write(self, file: AnswersFile) -> None:
        """Call it with the lock held."""
        if file == self.file and self._bytes and self._backup_bytes == self._bytes:
            return
        record = replace(
            file.record,
            series=file.record.series or uuid4().hex[:8],
            revision=file.record.revision + 1,
            last_order=max([file.record.last_order, *(answer.order for answer in file.answers)]),
        )
        lines = [a._replace(place=f"line {i} of {self.path.name}") for i, a in enumerate(file.answers, 2)]
        file = replace(file, record=record, answers=lines)
        content = file.as_bytes()
        with self._saying_why():
            self._replace(content)
            self.file, self._bytes, self._was_edited, self._deleted = file, content, False, []
            self._write_beside(self._backup, content, durable=False)
            self._backup_bytes = content

    def _replace(self, content: bytes) -> None:
        copies = {free_name(self._target, "copy"): self._bytes} if self._was_edited else {}
        if self._deleted:
            deleted = replace(read_answers_file(self._backup), answers=self._deleted)
            copies[free_name(self._target, "deleted")] = deleted.as_bytes()
        try:
            with replacing(self._target) as draft:
                draft.write(content)
                if _content(self._target) != self._bytes:  # a spreadsheet takes no lock
                    raise ValueError(
                        f"{self.path.name} was saved just now, so it is left as it is. Try again."
                    )
                for copy, kept in copies.items():
                    self._write_beside(copy, kept)
        except PermissionError:  # or else each try would leave more copies
            for copy in copies:
                copy.unlink(missing_ok=True)
            raise

    def _write_beside(self, path: Path, content: bytes, durable: bool = True) -> None:
        """A file that is as private as the answers are."""
        with replacing(path, durable) as draft:
            draft.write(content)
        shutil.copymode(self._target if self._target.exists() else self._backup, path)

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


def free_name(path: Path, word: str) -> Path:
    """For a copy: next.round1.csv, or else next.round2.csv, and so on."""
    names = (path.with_suffix(f".{word}{i}{path.suffix}") for i in count(1))
    return next(name for name in names if not name.exists())


def answers_files(folder: Path, passed_over: set[Path]) -> Iterator[tuple[Path, AnswersFile]]:
    """Those that can be read, less our copies."""
    for path in sorted(folder.glob("*.csv")):
        is_copy = re.search(r"\.(copy|deleted)\d+\.csv$", path.name)
        if not is_copy and path.resolve() not in passed_over and is_answers_file(path):
            with suppress(ValueError):
                yield path, read_answers_file(path)


def _content(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return b""
