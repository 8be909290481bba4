"""What to label next in a user's table, and the whole table in ranked order."""

import textwrap
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from alauc.labelling.adviser import CLASS, RANK, SCORE, Adviser, Rows
from alauc.labelling.answers.batches import read_batch
from alauc.labelling.answers.ledger import Ledger
from alauc.labelling.answers.merging import Labels
from alauc.labelling.keys import ROW_KEY
from alauc.labelling.quality import Forecast, Judge, describe_importance
from alauc.labelling.sheet import Reading, Sheet
from alauc.learn.gp.forecast import Line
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
    learner : any scikit-learn classifier or pipeline; `alauc.GP()` by default
    answers : earlier batches with their labels filled in, as DataFrames or paths. For a file, the
        answers that `alauc suggest` and the labeller keep beside it are read too.
    reading : `positive`, `classes`, `id`, `kinds`, `sheet`, `encoding`, `decimal`, `day_first`, `add_label`

    The rows gain the columns alauc_rank, alauc_score, alauc_probability and alauc_key, which ties each to
    its row. `attrs["summary"]` says which class is positive, how each column was used, which matter most,
    and what AUC to expect. `attrs["auc"]` is that AUC with its 90% interval, once there is a model.
    """
    return tables_for(data, label, sampler, learner, seed, answers, progress, reading).batch(n)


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
    return tables_for(data, label, DEFAULT_SAMPLER, learner, seed, answers, progress, reading).ranking()


def tables_for(
    data: Any,
    label: Any,
    sampler: Any,
    learner: Any,
    seed: int,
    answers: Any,
    progress: bool,
    reading: dict[str, Any],
    kept: Any = None,
) -> "ResultTables":
    """`answers` are batches handed back, and `kept` the answers file if it is not beside the table."""
    sheet = Sheet(data, label, Reading(**reading), progress)
    sources = [] if answers is None else answers if isinstance(answers, list | tuple) else [answers]
    ledger = Ledger(sheet, kept, sources)
    labels = ledger.labels([source for batch in sources for source in read_batch(batch, sheet, ledger.keys)])
    return ResultTables(ledger, labels, sampler, learner, seed, progress)


class ResultTables:
    """An adviser's results, as tables for people."""

    def __init__(
        self, ledger: Ledger, labels: Labels, sampler: str | Sampler, learner: Any, seed: int, progress: bool
    ) -> None:
        self.ledger, self.sheet, self.labels, self.progress = ledger, ledger.sheet, labels, progress
        self.seed = seed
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
        return self._table(rows, self.estimates(rows), notes, len(rows))

    def ranking(self) -> pd.DataFrame:
        self.require_model("ranking")
        estimates = self.estimates()
        order = ranked_order(estimates)
        return self._table(order, estimates.iloc[order], [], 0)

    def require_model(self, purpose: str) -> None:
        if not self.has_model:
            raise ValueError(f"{self._why_no_model()}, and {purpose} needs two classes. Label a batch first.")

    @cached_property
    def judge(self) -> Judge:
        return Judge(self.adviser)

    @cached_property
    def importances(self) -> pd.Series:
        return self.judge.important_columns()

    @cached_property
    def forecast(self) -> Forecast:
        return self.judge.forecast(self.labels)

    def estimates(self, rows: Rows | None = None) -> pd.DataFrame:
        """The score and probability of these rows, or of all."""
        return self.adviser.estimates(rows, self.forecast.line if self.has_model else Line(), self.progress)

    def attributes(self, notes: list[str], n_more: int) -> dict[str, Any]:
        """What is said beside a table. `n_more` labels are about to be asked for."""
        columns = self.sheet.column_use(self.adviser.encoder)
        facts = [self.labels.describe(), *self.sheet.notes]
        if self.has_model:
            notes = [*notes, *describe_importance(self.importances), self.forecast.describe(n_more)]
        return {
            "summary": "\n".join([*facts, *describe_columns(columns), *notes]),
            "notes": facts + notes,
            "classes": self.labels.classes,
            "columns": {name: _Shared(values) for name, values in columns.to_dict("list").items()},
            "auc": tuple(self.forecast.auc) if self.has_model else None,
        }

    def _why_no_model(self) -> str:
        seen = self.adviser.trained_classes
        return (
            f"Every label so far is {self.labels.classes[seen[0]]!r}"
            if len(seen)
            else "There are no labels yet"
        )

    def _table(self, rows: Rows, estimates: pd.DataFrame, notes: list[str], n_more: int) -> pd.DataFrame:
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
        table.attrs = self.attributes(notes, n_more)
        return table


class _Shared(list[Any]):
    """pandas copies `attrs` deeply for each column that is touched, which is quadratic in a wide table."""

    def __deepcopy__(self, memo: Any) -> "_Shared":
        return self


def ranked_order(estimates: pd.DataFrame) -> Rows:
    """The likeliest positive first; with more classes, class by class."""
    by = [estimates[CLASS]] if CLASS in estimates else []
    return np.lexsort([-estimates[SCORE], *by])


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
