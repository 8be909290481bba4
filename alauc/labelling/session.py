"""Labelling one row at a time, with each answer on disk before the next row is chosen."""

from collections import deque
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import optimize, stats

from alauc.common.checks import check_count
from alauc.labelling.adviser import Adviser
from alauc.labelling.answers.batches import Source
from alauc.labelling.answers.ledger import Ledger
from alauc.labelling.answers.merging import Labels
from alauc.labelling.keys import row_hashes
from alauc.labelling.quality import Forecast, Judge
from alauc.labelling.sheet import Reading, Sheet
from alauc.labelling.suggest import describe_columns
from alauc.learn.gp.forecast import Estimate
from alauc.learn.labels import SKIP, label_key
from alauc.learn.multiclass import hand_till
from alauc.samplers.names import DEFAULT_SAMPLER
from alauc_core import Sampler, auc

WINDOW = 10  # labels, over which the ranking's movement is measured
LEAST_OF_A_CLASS = 3  # among the random rows, for an AUC to be shown
_MOST_RANDOM = 1_000
_PROBE_ROWS = 500
_MOST_TOLD = 3  # changes; past that, the model is built afresh


class Session:
    """The state behind the labeller. `row` is the position of the row to label, or None at the end.

    If `random_every` is above 0, every such row comes from a random sample set aside at the start. The
    model never trains on those, so they give a second AUC, which assumes nothing. Other arguments are
    those of `suggest`, but `answers` is the CSV file that keeps the answers.
    """

    def __init__(
        self,
        data: Any,
        label: Any,
        answers: str | Path | None = None,
        sampler: str | Sampler = DEFAULT_SAMPLER,
        learner: Any = None,
        seed: int = 0,
        random_every: int = 0,
        **reading: Any,
    ) -> None:
        check_count("random_every", random_every, 0)
        check_count("seed", seed, 0)
        self.sheet = Sheet(data, label, Reading(**reading))
        self.ledger = Ledger(self.sheet, answers)
        if self.ledger.path is None:
            raise ValueError("Name a file to keep the answers in, such as answers='answers.csv'.")
        self.path, self.random_every = self.ledger.path, random_every
        self._sampler, self._learner, self._seed = sampler, learner, seed
        self._given: list[int] = []  # rows answered in this session
        self._judge: Judge | None = None
        self._judged = 0  # labels, at the last forecast
        labels = self._read_labels()
        if self.path.exists() and (self.sheet.reading.classes or self.sheet.reading.positive is not None):
            with self.ledger.changing():
                labels = self.ledger.keep(renew=False)
        self._start(labels)
        self.row = self._next_row()

    def answer(self, label: Any) -> None:
        """Give the current row one of `choices`, or "skip"."""
        row, ledger = self.row, self.ledger
        if row is None:
            raise ValueError("There is nothing left to label.")
        if label_key(label) not in (*map(label_key, self.choices), SKIP):
            raise ValueError(f"{label!r} is not one of the classes {self.choices}.")
        [answer] = ledger.answers_for([row])
        answer = answer._replace(label=str(label), drawn_at_random=row in self._set_aside, place="your click")
        with ledger.changing():
            labels = self._read_labels() if self._is_behind() else self.labels
            earlier = labels.answered.get(row)
            if earlier is None or label_key(earlier.label) == SKIP:
                labels, earlier = (
                    ledger.keep([Source("the labeller", ledger.origin, [answer])], renew=False),
                    None,
                )
                self._given.append(row)
        self.row = None  # if the learner fails, this row must not be answered twice
        self._follow(labels)
        self.row = self._next_row()
        if earlier is not None and label_key(earlier.label) != label_key(label):
            raise ValueError(
                f"That row had just been answered {earlier.label!r} elsewhere, so your {label!r} was not "
                f"kept. To change it, correct {earlier.place}."
            )

    def undo(self) -> None:
        """Take back the answer of `last_row`, and show that row again."""
        if not self.answered:
            raise ValueError("There is no answer to undo.")
        row = self.last_row()
        with self.ledger.changing():
            self.ledger.take_back(row)
        self._given = [other for other in self._given if other != row]
        self._follow(self._read_labels())
        self.row = row

    def refresh(self) -> bool:
        """Take in what was answered or corrected elsewhere, and say whether there was any."""
        self.ledger.reread()
        if not self._is_behind():
            return False
        self._follow(self._read_labels())
        if self.row is None or not self._open[self.row]:
            self.row = self._next_row()
        return True

    def last_row(self) -> int:
        """The row last answered here, or else anywhere."""
        return next(row for row in reversed([*self.answered, *self._given]) if row in self.answered)

    def counts(self) -> dict[Any, int]:
        """Labelled rows of each class."""
        sizes = np.bincount(self._codes[self._codes >= 0], minlength=len(self.classes))
        return dict(zip(self.classes, sizes.tolist(), strict=True))

    def rows_left(self) -> int:
        return int(self._open.sum())

    def column_summary(self) -> str:
        return "\n".join(describe_columns(self.sheet.column_use(self.adviser.encoder)))

    def movement(self) -> float | None:
        """The share of pairs of rows whose order the last WINDOW labels changed."""
        if len(self._rankings) <= WINDOW or self._rankings[-1].shape != self._rankings[-1 - WINDOW].shape:
            return None
        pairs = zip(self._rankings[-1 - WINDOW], self._rankings[-1], strict=True)
        tau = np.mean([stats.kendalltau(before, now).statistic for before, now in pairs])
        return None if np.isnan(tau) else float(1 - tau) / 2

    def forecast(self) -> Forecast | None:
        """The AUC to expect, as `suggest` gives it. It is renewed when the labels have changed by 1%."""
        if (state := self.adviser.state) is None:
            return None
        if self._judge is None or self._judge.state is not state:
            self._judge, self._judged = Judge(self.adviser), 0
        if len(state.labeled) - self._judged >= 0.01 * self._judged:
            self._forecast, self._judged = self._judge.forecast(self.labels), len(state.labeled)
        return self._forecast

    def random_labels(self) -> Any:
        codes = self._codes[self._set_aside]
        return codes[codes >= 0]

    def random_auc(self) -> Estimate | None:
        """The AUC on the rows drawn at random, with a 95% interval, once they hold a few of each class."""
        y = self.random_labels()
        sizes = np.bincount(y, minlength=len(self.classes))
        if sizes.min() < LEAST_OF_A_CLASS or len(self.adviser.trained_classes) < len(self.classes):
            return None
        scores = self.adviser.scores(self._Z_aside[self._codes[self._set_aside] >= 0])
        value = float(auc(scores, y) if scores.ndim == 1 else hand_till(scores, y))
        return auc_interval(value, *np.sort(sizes)[:2])  # of many classes, the two rarest: on the wide side

    def _is_behind(self) -> bool:
        return self.ledger.file is not self._followed

    def _read_labels(self) -> Labels:
        labels = self.ledger.labels()
        if len(labels.choices) < 2:
            if not {label_key(choice) for choice in labels.choices} <= {"no", "yes"}:
                raise ValueError(
                    f"The only class so far is {labels.choices[0]!r}. Name them all with `classes`."
                )
            self.ledger.default_classes = ["yes", "no"]
            return self.ledger.labels()
        return labels

    def _take(self, labels: Labels) -> None:
        self.labels, self._followed = labels, self.ledger.file
        self.choices, self.classes, self.notes = labels.choices, labels.classes, labels.notes
        self.answered, self._codes, self._open = labels.answered, labels.codes, labels.free

    def _start(self, labels: Labels) -> None:
        self._take(labels)
        self._set_aside = self._random_sample()
        held_out = np.zeros(len(self.sheet), bool)
        held_out[self._set_aside] = True
        self.adviser = Adviser(
            self.sheet, self._codes, self._open, self._sampler, self._learner, self._seed, held_out
        )
        self._Z_aside: Any = self.adviser.encode(self._set_aside) if len(self._set_aside) else None
        probe = np.random.default_rng(self._seed).permutation(len(self.sheet))[:_PROBE_ROWS]
        self._probe_scores = self.adviser.scorer(self.adviser.encode(probe))
        self._rankings: deque[Any] = deque(maxlen=10 * WINDOW)
        self._note_ranking()

    def _follow(self, labels: Labels) -> None:
        """Bring the model into line with the labels, wherever they were given."""
        before = self.labels
        changed = np.flatnonzero((labels.codes != before.codes) | (labels.free != before.free)).tolist()
        drawn = [row for row in changed if row in labels.answered and labels.answered[row].drawn_at_random]
        misfits = [
            row for row in changed if not labels.free[row] and (row in drawn) != (row in self._set_aside)
        ]
        if misfits or len(changed) > _MOST_TOLD or _class_keys(labels) != _class_keys(before):
            return self._start(labels)
        self._take(labels)
        for row in (row for row in changed if row not in self._set_aside):
            if not before.free[row]:
                self.adviser.forget(row)
                if before.codes[row] >= 0 and self._rankings:
                    self._rankings.pop()
            if not labels.free[row]:
                self.adviser.tell(row, int(labels.codes[row]))
                if labels.codes[row] >= 0:
                    self._note_ranking()

    def _random_sample(self) -> Any:
        """In the order to be shown. It goes by the rows' keys, so it outlasts a restart and a re-sort."""
        if not self.random_every:
            return np.zeros(0, np.intp)
        rows, keys = (
            np.union1d(np.flatnonzero(self._open), list(self.answered)).astype(np.intp),
            self.ledger.keys,
        )
        size = min(len(rows) // self.random_every, _MOST_RANDOM)
        salted = row_hashes(
            pd.DataFrame({"key": keys.hashes[rows], "copy": keys.copies[rows], "seed": self._seed})
        )
        sample = rows[np.argsort(pd.util.hash_array(salted), kind="stable")[:size]]
        shown = [row for row, answer in self.answered.items() if answer.drawn_at_random]
        return np.array([*shown, *sample[self._open[sample]]], dtype=np.intp)

    def _next_row(self) -> int | None:
        waiting = self._set_aside[self._open[self._set_aside]]
        due = len(waiting) and (len(self.answered) + 1) % self.random_every == 0
        rows = waiting if due or not self.adviser.free.any() else self.adviser.pick(1)
        return int(rows[0]) if len(rows) else None

    def _note_ranking(self) -> None:
        if self.adviser.state is not None:
            self._rankings.append(np.atleast_2d(self._probe_scores().T))


def auc_interval(value: float, n_one: int, n_other: int) -> Estimate:
    """Newcombe's (2006) score interval, which stays wide for few rows even when their AUC is 1."""
    half = (n_one + n_other) / 2

    def excess(a: float) -> float:
        variance = a * (1 - a) * (1 + (half - 1) * ((1 - a) / (2 - a) + a / (1 + a))) / (n_one * n_other)
        return abs(value - a) - 1.96 * np.sqrt(variance)

    inner = min(max(value, 1e-9), 1 - 1e-9)
    low = optimize.brentq(excess, 0, inner) if value > 0 else 0.0
    return Estimate(value, low, optimize.brentq(excess, inner, 1) if value < 1 else 1.0)


def _class_keys(labels: Labels) -> list[Any]:
    return [label_key(name) for name in labels.classes]
