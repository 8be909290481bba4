"""What to label next in a user's table, and the whole table in ranked order."""

import textwrap
from typing import Any

import numpy as np
import pandas as pd

from alauc.labelling.adviser import CLASS, PROBABILITY, RANK, SCORE, Adviser, Rows
from alauc.labelling.answers.batches import read_batch
from alauc.labelling.answers.ledger import Ledger
from alauc.labelling.answers.merging import Labels
from alauc.labelling.keys import ROW_KEY
from alauc.labelling.sheet import Reading, Sheet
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
    reading : `positive`, `classes`, `id`, `kinds`, `sheet`, `encoding`, `decimal`, `day_first`, `add_label`

    The rows gain the columns alauc_rank, alauc_score, alauc_probability and alauc_key, which ties each to
    its row. `attrs["summary"]` says which class is positive and how each column was used.
    """
    return _tables(data, label, sampler, learner, seed, answers, progress, reading).batch(n)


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
    return _tables(data, label, DEFAULT_SAMPLER, learner, seed, answers, progress, reading).ranking()


def _tables(
    data: Any,
    label: Any,
    sampler: Any,
    learner: Any,
    seed: int,
    answers: Any,
    progress: bool,
    reading: dict[str, Any],
) -> "ResultTables":
    sheet = Sheet(data, label, Reading(**reading), progress)
    sources = [] if answers is None else answers if isinstance(answers, list | tuple) else [answers]
    ledger = Ledger(sheet, handed_back=sources)
    labels = ledger.labels([source for batch in sources for source in read_batch(batch, sheet, ledger.keys)])
    return ResultTables(ledger, labels, sampler, learner, seed, progress)


class ResultTables:
    """An adviser's results, as tables for people."""

    def __init__(
        self, ledger: Ledger, labels: Labels, sampler: str | Sampler, learner: Any, seed: int, progress: bool
    ) -> None:
        self.ledger, self.sheet, self.labels, self.progress = ledger, ledger.sheet, labels, progress
        self.adviser = Adviser(self.sheet, labels.codes, labels.free, sampler, learner, seed)

    @property
    def has_model(self) -> bool:
        return len(self.adviser.trained_classes) > 1

    def batch(self, n: int) -> pd.DataFrame:
        rows = self.adviser.pick(n)
        notes = list(self.adviser.notes)
        if len(rows) == 0:
            notes.append("There is nothing left to label.")
        elif not self.has_model:
            notes.append(f"{self._why_no_model()}, so this is a starter batch, spread out over the table.")
        if 0 < len(rows) < n:
            notes.append(f"Only {len(rows)} unlabelled {'row is' if len(rows) == 1 else 'rows are'} left.")
        return self._table(rows, self.adviser.estimates(rows), notes)

    def ranking(self) -> pd.DataFrame:
        if not self.has_model:
            raise ValueError(f"{self._why_no_model()}, and ranking needs two classes. Label a batch first.")
        estimates = self.adviser.estimates(np.arange(len(self.sheet)), self.progress)
        if CLASS in estimates:
            estimates = estimates.sort_values([CLASS, PROBABILITY], ascending=[True, False], kind="stable")
        else:
            estimates = estimates.sort_values(SCORE, ascending=False, kind="stable")
        return self._table(estimates.index.to_numpy(), estimates, [])

    def _why_no_model(self) -> str:
        seen = self.adviser.trained_classes
        return (
            f"Every label so far is {self.labels.classes[seen[0]]!r}"
            if len(seen)
            else "There are no labels yet"
        )

    def _table(self, rows: Rows, estimates: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
        sheet = self.sheet
        added = {RANK: np.arange(1, len(rows) + 1)} | {
            name: column.to_numpy() for name, column in estimates.items()
        }
        if CLASS in added:
            added[CLASS] = np.array(self.labels.classes, dtype=object)[added[CLASS]]
        added[ROW_KEY] = (self.ledger.keys.tokens(rows) + self.ledger.origin.suffix).array
        cells = sheet.cells.iloc[rows]
        table = pd.concat([cells, pd.DataFrame(added, index=cells.index)], axis=1)
        table[sheet.label] = pd.Series(self.labels.typed()[rows], index=cells.index, dtype=object)
        columns = sheet.column_use(self.adviser.encoder)
        facts = [self.labels.describe(), *sheet.notes]
        table.attrs = {
            "summary": "\n".join([*facts, *describe_columns(columns), *notes]),
            "notes": facts + notes,
            "classes": self.labels.classes,
            "columns": columns.to_dict("list"),
        }
        return table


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
