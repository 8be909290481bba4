"""What to label next in a user's table, and the whole table in ranked order."""

import textwrap
from typing import Any

import numpy as np
import pandas as pd

from alauc.labelling.adviser import CLASS, PROBABILITY, RANK, SCORE, Adviser, Rows
from alauc.labelling.answers import Labels, answers_path, load_answers, merge, read_answers
from alauc.labelling.keys import ROW_KEY
from alauc.labelling.sheet import Reading, Sheet
from alauc.learn.labels import has_label
from alauc.samplers.names import DEFAULT_SAMPLER
from alauc_core import Sampler


def suggest(
    data: Any,
    label: Any,
    n: int = 20,
    sampler: str | Sampler = DEFAULT_SAMPLER,
    learner: Any = None,
    seed: int = 0,
    answers: Any = None,
    progress: bool = True,
    **reading: Any,
) -> pd.DataFrame:
    """The n rows to label next, best first, under their own index.

    data : a DataFrame, array or sparse matrix, or the path of a file
    label : the label column's name, or the labels themselves; a blank means unlabelled
    learner : any scikit-learn classifier or pipeline; `alauc.SVM(C=2)` by default
    answers : earlier batches with their labels filled in, as DataFrames or paths. For a file, the
        answers that `alauc suggest` and the labeller keep beside it are read too.
    reading : `positive`, `classes`, `id`, `kinds`, `sheet`, `decimal`, `day_first`, `add_label`

    The rows gain the columns alauc_rank, alauc_score and alauc_probability, and alauc_key if they have
    no id. `attrs["summary"]` says which class is positive and how each column was used.
    """
    return _advice(data, label, sampler, learner, seed, answers, progress, reading).batch(n)


def rank(
    data: Any,
    label: Any,
    learner: Any = None,
    seed: int = 0,
    answers: Any = None,
    progress: bool = True,
    **reading: Any,
) -> pd.DataFrame:
    """Every row with all labels merged in, the likeliest positive first. Arguments are those of `suggest`."""
    return _advice(data, label, DEFAULT_SAMPLER, learner, seed, answers, progress, reading).ranking()


def _advice(
    data: Any,
    label: Any,
    sampler: Any,
    learner: Any,
    seed: int,
    answers: Any,
    progress: bool,
    reading: dict[str, Any],
) -> "Advice":
    sheet = Sheet(data, label, Reading(**reading), progress)
    sources = [] if answers is None else answers if isinstance(answers, list | tuple) else [answers]
    kept = load_answers(answers_path(sheet), sheet) if sheet.path else []
    labels = merge(sheet, kept, *(read_answers(source, sheet) for source in sources))
    return Advice(sheet, labels, sampler, learner, seed, progress)


class Advice:
    """An adviser's results, as tables for people."""

    def __init__(
        self, sheet: Sheet, labels: Labels, sampler: str | Sampler, learner: Any, seed: int, progress: bool
    ) -> None:
        self.sheet, self.labels, self.progress = sheet, labels, progress
        self.adviser = Adviser(sheet, labels.codes, ~has_label(labels.typed), sampler, learner, seed)

    def batch(self, n: int) -> pd.DataFrame:
        rows = self.adviser.pick(n)
        notes = list(self.adviser.notes)
        if len(rows) == 0:
            notes.append("There is nothing left to label.")
        elif self.adviser.state is None:
            notes.append(f"{self._why_no_model()}, so this is a starter batch, spread out over the table.")
        if 0 < len(rows) < n:
            notes.append(f"Only {len(rows)} unlabelled {'row is' if len(rows) == 1 else 'rows are'} left.")
        return self._table(rows, self.adviser.estimates(rows), self.sheet.cells[self.sheet.label], notes)

    def ranking(self) -> pd.DataFrame:
        if self.adviser.state is None:
            raise ValueError(f"{self._why_no_model()}, and ranking needs two classes. Label a batch first.")
        estimates = self.adviser.estimates(np.arange(len(self.sheet)), self.progress)
        if CLASS in estimates:
            estimates = estimates.sort_values([CLASS, PROBABILITY], ascending=[True, False], kind="stable")
        else:
            estimates = estimates.sort_values(SCORE, ascending=False, kind="stable")
        return self._table(estimates.index.to_numpy(), estimates, self.labels.typed, [])

    def _why_no_model(self) -> str:
        seen = self.adviser.trained_classes
        return (
            f"Every label so far is {self.labels.classes[seen[0]]!r}"
            if len(seen)
            else "There are no labels yet"
        )

    def _table(self, rows: Rows, estimates: pd.DataFrame, typed: pd.Series, notes: list[str]) -> pd.DataFrame:
        sheet = self.sheet
        added = {RANK: np.arange(1, len(rows) + 1)} | {
            name: column.to_numpy() for name, column in estimates.items()
        }
        if CLASS in added:
            added[CLASS] = np.array(self.labels.classes, dtype=object)[added[CLASS]]
        if sheet.keys.column == ROW_KEY:
            added[ROW_KEY] = sheet.keys.texts(ROW_KEY)[rows].array
        cells = sheet.cells.iloc[rows]
        table = pd.concat([cells, pd.DataFrame(added, index=cells.index)], axis=1)
        table[sheet.label] = pd.Series(typed.to_numpy(object)[rows], index=cells.index, dtype=object)
        columns = sheet.column_use(self.adviser.encoder)
        facts = [self.labels.describe(), *sheet.notes, *self._about_answers()]
        table.attrs = {
            "summary": "\n".join([*facts, *describe_columns(columns), *notes]),
            "notes": facts + notes,
            "classes": self.labels.classes,
            "columns": columns.to_dict("list"),
        }
        return table

    def _about_answers(self) -> list[str]:
        lost = self.labels.unmatched
        keys = ", ".join(answer.key for answer in lost[:5]) + (", ..." if len(lost) > 5 else "")
        return [
            f"Kept but not used, as their rows were deleted or changed: {len(lost)} answers ({keys})."
        ] * bool(lost)


def describe_columns(columns: pd.DataFrame) -> list[str]:
    lines = ["Columns:"]
    for kind, group in columns.groupby("kind", sort=False):
        each = [
            f"{name} ({note})" if note else name
            for name, note in zip(group["column"], group["note"], strict=True)
        ]
        if len(each) > 60:
            each = [*each[:5], f"and {len(each) - 5:,} more"]
        lines += textwrap.wrap(
            ", ".join(each), 100, initial_indent=f"  {kind:<9}", subsequent_indent=" " * 11
        )
    return lines
