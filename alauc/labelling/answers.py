"""Labels given after the table was made: reading them, keeping them, and merging them into it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from alauc.files.parsing import as_text
from alauc.files.readers import read_table
from alauc.files.table import same_name
from alauc.files.writers import unguarded, write_table
from alauc.labelling.keys import ROW_KEY
from alauc.labelling.sheet import Sheet, find_column
from alauc.learn.labels import SKIP, encode_labels, has_label, label_key

FORMAT = "1"
_HEADER = ["key_column", "key", "answer", "drawn_at_random", "alauc_format"]
_FIRST_BATCH = 20


class Answer(NamedTuple):
    key_column: Any
    key: str
    label: Any
    drawn_at_random: bool = False
    place: str = ""


@dataclass
class Labels:
    """Everything known about the rows' classes."""

    typed: pd.Series  # as written; "skip" and blanks included
    codes: NDArray[np.intp]  # -1 for "skip" and blanks
    classes: list[Any]
    answered: dict[int, Answer]  # by row position
    unmatched: list[Answer]

    @property
    def answers(self) -> list[Answer]:
        return [*self.unmatched, *self.answered.values()]

    def describe(self) -> str:
        counts = np.bincount(self.codes[self.codes >= 0], minlength=len(self.classes))
        each = ", ".join(f"{count:,} {name!r}" for name, count in zip(self.classes, counts, strict=True))
        skipped = int(has_label(self.typed).sum() - counts.sum())
        text = f"{len(self.codes):,} rows, {counts.sum():,} labelled" + (f" ({each})" if each else "")
        text += f", {skipped:,} skipped." if skipped else "."
        return text + (f" The positive class is {self.classes[1]!r}." if len(self.classes) == 2 else "")


def answers_path(sheet: Sheet, chosen: str | Path | None = None) -> Path:
    """Where a file's answers are kept: beside it, unless the user chose a place."""
    if chosen is not None:
        if Path(chosen).suffix.lower() != ".csv":
            raise ValueError(f"The answers file must be a .csv file, not {Path(chosen).name!r}.")
        return Path(chosen)
    if sheet.path is None:
        raise ValueError("Name a file to keep the answers in, such as answers='answers.csv'.")
    words = [sheet.path.stem, sheet.reading.sheet, str(sheet.label).casefold(), "answers.csv"]
    return sheet.path.with_name(".".join(re.sub(r'[\\/:*?"<>|]', "_", word) for word in words if word))


def load_answers(path: Path, sheet: Sheet) -> list[Answer]:
    if not path.exists():
        return []
    cells = read_table(path, _HEADER[-1]).cells
    if _HEADER[-1] not in cells:
        raise ValueError(
            f"{path.name} is not an answers file, and will not be overwritten. Choose another name."
        )
    return read_answers(cells, sheet, path.name)


def save_answers(path: Path, answers: Iterable[Answer]) -> None:
    rows = [
        (str(a.key_column), a.key, str(a.label), "yes" if a.drawn_at_random else "", FORMAT) for a in answers
    ]
    try:
        write_table(pd.DataFrame(rows, columns=_HEADER), path)
    except OSError as error:
        raise OSError(
            f"Cannot keep the answers in {path} ({error.strerror}). Use the `answers` option."
        ) from None


def read_answers(source: Any, sheet: Sheet, name: str = "the batch") -> list[Answer]:
    """The labels in a filled-in batch or an answers file, given as a path or a DataFrame."""
    if not isinstance(source, pd.DataFrame):
        source, name = read_table(source, str(sheet.label)).cells, Path(source).name

    def column(wanted: Any) -> pd.Series:
        return unguarded(as_text(source[find_column(source, wanted, f"column in {name} called")]))

    if _HEADER[-1] in source:
        if (column(_HEADER[-1]) != FORMAT).any():
            raise ValueError(f"{name} has another format than {FORMAT}, which this version of alauc reads.")
        key_columns, keys, labels, drawn = map(column, _HEADER[:4])
        own = {str(other).casefold(): other for other in sheet.cells}
        rows = zip([own.get(c.casefold(), c) for c in key_columns], keys, labels, drawn != "", strict=True)
    else:
        by = ROW_KEY if any(same_name(other, ROW_KEY) for other in source) else sheet.keys.column
        rows = zip([by] * len(source), column(by), column(sheet.label), [False] * len(source), strict=True)
    unit = source.index.name or "row"
    return [
        Answer(*row, f"{unit} {at} of {name}") for at, row in zip(source.index, rows, strict=True) if row[2]
    ]


def merge(sheet: Sheet, *sources: list[Answer]) -> Labels:
    """The table's own labels, and those of each source. Two different labels for a row are an error."""
    typed = sheet.cells[sheet.label].astype(object).reset_index(drop=True)
    own = np.flatnonzero(has_label(typed))
    answered: dict[int, Answer] = {}
    unmatched: dict[tuple[Any, ...], Answer] = {}
    conflicts = []

    def place(row: int) -> str:
        if row in answered:
            return answered[row].place
        return f"{sheet.cells.index.name or 'row'} {sheet.cells.index[row]} of {sheet.name}"

    values = typed.to_numpy(copy=True)
    for answers in sources:
        for answer, row in zip(answers, locate(sheet, answers), strict=True):
            if row < 0:
                unmatched.setdefault((answer.key_column, answer.key, label_key(answer.label)), answer)
                continue
            old, new = label_key(values[row]), label_key(answer.label)
            if old is None or (old == SKIP != new):
                values[row], answered[row] = answer.label, answer
            elif old == new:
                answered.setdefault(row, answer)
            elif new != SKIP:
                conflicts.append(
                    f"{answer.key_column} {answer.key} is {values[row]!r} on {place(row)} "
                    f"but {answer.label!r} on {answer.place}"
                )
    if conflicts:
        raise ValueError(
            f"{len(conflicts)} of the labels conflict, so nothing was changed. Correct one of each pair:\n  "
            + "\n  ".join(conflicts[:20])
        )

    typed = pd.Series(values, dtype=object)
    rows = np.concatenate([own, np.setdiff1d(list(answered), own, assume_unique=True)]).astype(np.intp)
    codes = np.full(len(sheet), -1, dtype=np.intp)
    codes[rows], classes = _encode(typed.iloc[rows], len(own), sheet, place)
    return Labels(typed, codes, classes, answered, list(unmatched.values()))


def _encode(y: pd.Series, n_own: int, sheet: Sheet, place: Any) -> tuple[NDArray[np.intp], list[Any]]:
    """`y` holds the table's own labels, then the answers in the order given."""
    positive, classes = sheet.reading.positive, sheet.reading.classes
    try:
        codes, found = encode_labels(y, positive, classes)
    except ValueError:  # again, now that it is worth naming each label's place
        encode_labels(y.set_axis(pd.Index(map(place, y.index), name="on")), positive, classes)
        raise
    if positive is None and len(found) == 2 and set(codes) >= {0, 1}:
        # Queries even out the classes, so the earliest labels say which is rarer, and go on saying it.
        both = 1 + max(np.argmax(codes == 0), np.argmax(codes == 1))
        early = encode_labels(
            y.iloc[: n_own if both <= n_own else max(both, n_own + _FIRST_BATCH)], None, found
        )[1]
        return encode_labels(y, early[1], found)
    return codes, found


def locate(sheet: Sheet, answers: list[Answer]) -> list[int]:
    rows = np.full(len(answers), -1)
    for column in {answer.key_column for answer in answers}:
        at = [i for i, answer in enumerate(answers) if answer.key_column == column]
        rows[at] = sheet.keys.locate(column, pd.Series([answers[i].key for i in at], dtype="string[pyarrow]"))
    if len(answers) >= 3 and (rows < 0).all():
        first = answers[0]
        cause = (
            " A row key changes when the row's cells or the columns do."
            if first.key_column == ROW_KEY
            else ""
        )
        raise ValueError(
            f"None of the {len(answers)} answers belongs to a row of {sheet.name}; "
            f"the first is {first.key!r}, on {first.place}.{cause} "
            "If they are for another table, move their file away."
        )
    return rows.tolist()
