"""A table's own labels and the answers about its rows, as one label a row."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from alauc.common.checks import without_traceback
from alauc.labelling.answers.file import Answer, Record
from alauc.labelling.answers.format1 import misread_labels
from alauc.labelling.sheet import Sheet
from alauc.learn.labels import SKIP, distinct_labels, label_key, settle_classes

_FIRST_BATCH = 20


@dataclass
class Labels:
    """Everything known about the rows' classes. Rows are positions in the sheet."""

    codes: NDArray[np.intp]  # -1 where a row has no class
    free: NDArray[np.bool_]  # neither labelled nor skipped
    classes: list[Any]  # by code; of two, the second is positive
    choices: list[Any]  # what a person may answer, in the order of the labeller's buttons
    positive: Any
    own: pd.Series  # the table's label column
    answered: dict[int, Answer]  # rows that got their label or skip from an answer, in the order given
    unmatched: list[Answer]
    new: list[Answer]  # not yet in the answers file
    new_rows: list[int]
    notes: list[str]

    @property
    def order(self) -> NDArray[np.intp]:
        """The rows that have a class: the table's own first, then the others as they were answered."""
        answered = np.array(list(self.answered), np.intp)
        rows = np.concatenate([np.setdiff1d(np.flatnonzero(self.codes >= 0), answered), answered])
        return rows[self.codes[rows] >= 0]

    @property
    def rounds(self) -> NDArray[np.intp]:
        """For each row of `order`, the batch or click that labelled it, from 1; 0 if none is known."""
        rounds = np.zeros(len(self.codes), np.intp)
        rounds[list(self.answered)] = [answer.round for answer in self.answered.values()]
        return rounds[self.order]

    def typed(self) -> NDArray[Any]:
        """Each row's label as it was written."""
        typed = self.own.to_numpy(object, copy=True)
        typed[self.free] = None
        typed[list(self.answered)] = [answer.label for answer in self.answered.values()]
        return typed

    def describe(self) -> str:
        counts = np.bincount(self.codes[self.codes >= 0], minlength=len(self.classes))
        each = ", ".join(f"{count:,} {name!r}" for name, count in zip(self.classes, counts, strict=True))
        skipped = int((~self.free).sum() - counts.sum())
        text = f"{len(self.codes):,} rows, {counts.sum():,} labelled" + (f" ({each})" if each else "")
        text += f", {skipped:,} skipped." if skipped else "."
        text += f" The positive class is {self.classes[1]!r}." if len(self.classes) == 2 else ""
        return " ".join([text, *self.notes])


@without_traceback()
def merge(
    sheet: Sheet,
    placed: Sequence[tuple[list[Answer], NDArray[np.intp]]] = (),
    record: Record | None = None,
    classes: Sequence[Any] | None = None,
    positive: Any = None,
) -> Labels:
    """`placed` has the answers and their rows from each source, the answers file first.

    `classes` and `positive` overrule the record. Two different labels for a row are an error.
    """
    own, record = sheet.cells[sheet.label], record or Record()
    value_of_row, values = distinct_labels(own)
    mended = misread_labels(sheet, values)
    given = [
        (source, answer._replace(label=mended[answer.label]) if answer.label in mended else answer, row)
        for source, (answers, rows) in enumerate(placed)
        for answer, row in sorted(zip(answers, rows.tolist(), strict=True), key=lambda pair: pair[0].order)
        if answer.label
    ]

    def own_place(row: Any) -> str:
        return f"{own.index.name or 'row'} {own.index[row]} of {sheet.name}"

    # Queries even out the classes, so only the earliest labels can say which is rarer.
    sizes = np.bincount(value_of_row + 1, minlength=len(values) + 1)[1:].tolist()
    used = [answer for source, answer, row in given if row >= 0 or source > 0]
    # Format 1 recorded no classes, so those that it holds stand, however many they are.
    n_old = sum(source == 0 and row >= 0 and not answer.token for source, answer, row in given)
    settled = settle_classes(
        [*values, *(answer.label for answer in used)],
        [*sizes, *[1] * len(used)],
        lambda i: own_place((value_of_row == i).argmax()) if i < len(values) else used[i - len(values)].place,
        classes,
        positive,
        (record.classes, record.positive),
        earliest=(len(values), len(values) + _FIRST_BATCH),
        accepted=len(values) + n_old if n_old and not record.label else 0,
    )
    keys = [settled.key(value) for value in values] + [None]
    codes = np.array([settled.code.get(key, -1) for key in keys], np.intp)[value_of_row]
    free = np.array([key is None for key in keys])[value_of_row]

    kept = placed[0][0] if placed else []
    order = max([record.last_order, *(answer.order for answer in kept)])
    last_round = max((answer.round for answer in kept), default=0)
    round_of: dict[tuple[int, int], int] = {}
    answered: dict[int, Answer] = {}
    unmatched: dict[tuple[Any, ...], Answer] = {}
    new, new_rows, conflicts = [], [], []
    for source, answer, row in given:
        key = settled.key(answer.label)
        old = label_key(answered[row].label) if row in answered else keys[value_of_row[row]]
        lost_as = (answer.token or (answer.key, answer.quote), key)
        if key is None or (row < 0 and lost_as in unmatched):
            continue
        if row >= 0 and old is not None and not (old == SKIP != key):
            if key not in (old, SKIP):
                first = (answered[row].label, answered[row].place) if row in answered else None
                label, place = first or (values[value_of_row[row]], own_place(row))
                conflicts.append(
                    f"{answer.key_column} {answer.key} is {label!r} on {place} "
                    f"but {answer.label!r} on {answer.place}"
                )
            continue
        if source > 0:
            number = round_of.setdefault((source, answer.round), last_round + len(round_of) + 1)
            answer = answer._replace(round=number, order=(order := order + 1), notes=())
            new.append(answer)
            new_rows.append(row)
        if row < 0:
            unmatched[lost_as] = answer
        else:
            answered.pop(row, None)
            answered[row], codes[row], free[row] = answer, settled.code.get(key, -1), False
    if conflicts:
        raise ValueError(
            f"{len(conflicts)} of the labels conflict, so nothing was changed. Correct one of each pair:\n  "
            + "\n  ".join(conflicts[:20])
        )

    notes = []
    if settled.gaps:
        each = ", ".join(f"{count:,} {mark!r}" for mark, count in settled.gaps.items())
        notes.append(f"Taken as unlabelled: {each}. To make that a class, list it in --classes.")
    if lost := list(unmatched.values()):
        each = ", ".join(answer.key or answer.place for answer in lost[:5]) + ", ..." * (len(lost) > 5)
        notes.append(
            f"Kept but not used, as their rows were deleted or changed: {len(lost)} answers ({each})."
        )
    return Labels(
        codes,
        free,
        settled.names,
        settled.choices,
        settled.positive,
        own,
        answered,
        lost,
        new,
        new_rows,
        notes,
    )
