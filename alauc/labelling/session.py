"""Labelling one row at a time, with each answer on disk before the next row is chosen."""

from collections import deque
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import optimize, stats

from alauc.common.checks import check_count
from alauc.labelling.adviser import Adviser
from alauc.labelling.answers import Answer, answers_path, load_answers, merge, save_answers
from alauc.labelling.sheet import Reading, Sheet
from alauc.labelling.suggest import describe_columns
from alauc.learn.labels import SKIP, encode_labels, has_label, label_key
from alauc.learn.multiclass import hand_till
from alauc.samplers.names import DEFAULT_SAMPLER
from alauc_core import Sampler, auc

WINDOW = 10  # labels, over which the ranking's movement is measured
LEAST_OF_A_CLASS = 3  # among the random rows, for an AUC to be shown
_MOST_RANDOM = 1_000
_PROBE_ROWS = 500


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


class Labelling:
    """The state behind the labeller. `row` is the position of the row to label, or None at the end.

    Every `random_every`-th row comes from a random sample set aside at the start. The model never trains
    on those, so they give an unbiased AUC; 0 turns this off. Other arguments are those of `suggest`,
    but `answers` is the CSV file that keeps the answers.
    """

    def __init__(
        self,
        data: Any,
        label: Any,
        answers: str | Path | None = None,
        sampler: str | Sampler = DEFAULT_SAMPLER,
        learner: Any = None,
        seed: int = 0,
        random_every: int = 5,
        **reading: Any,
    ) -> None:
        check_count("random_every", random_every, 0)
        check_count("seed", seed, 0)
        self.sheet = sheet = Sheet(data, label, Reading(**reading))
        self.path, self.random_every = answers_path(sheet, answers), random_every
        self._kept, self._stamp = load_answers(self.path, sheet), self._file_stamp()
        labels = merge(sheet, self._kept)
        self.choices = _choices(labels.typed, sheet.reading)
        positive = labels.classes[1] if len(labels.classes) == 2 else None
        positive = positive if sheet.reading.positive is None else sheet.reading.positive
        codes, self.classes = encode_labels(self.choices, positive, self.choices)
        self._code = {label_key(choice): int(code) for choice, code in zip(self.choices, codes, strict=True)}

        unlabelled = ~has_label(sheet.cells[sheet.label])
        self.answered = {row: answer for row, answer in labels.answered.items() if unlabelled[row]}
        self._codes = encode_labels(labels.typed, positive, self.choices)[0]
        self._open = ~has_label(labels.typed)
        self._set_aside = self._random_sample(unlabelled, seed)
        held_out = np.zeros(len(sheet), bool)
        held_out[self._set_aside] = True
        self.adviser = Adviser(sheet, self._codes, self._open, sampler, learner, seed, held_out)
        self._Z_aside: Any = self.adviser.encode(self._set_aside) if len(self._set_aside) else None
        self._Z_probe = self.adviser.encode(np.random.default_rng(seed).permutation(len(sheet))[:_PROBE_ROWS])
        self._rankings: deque[Any] = deque(maxlen=10 * WINDOW)
        self._note_ranking()
        self.row = self._next_row()

    def answer(self, label: Any) -> None:
        """Give the current row one of `choices`, or "skip"."""
        row, keys = self.row, self.sheet.keys
        if row is None:
            raise ValueError("There is nothing left to label.")
        if label_key(label) not in (*self._code, SKIP):
            raise ValueError(f"{label!r} is not one of the classes {self.choices}.")
        answer = Answer(keys.column, keys.texts(keys.column)[row], label, row in self._set_aside)
        self._save([*self._on_disk(), answer])
        code = self._code.get(label_key(label), -1)
        self.answered[row], self._codes[row], self._open[row] = answer, code, False
        self.row = None  # if the learner fails, this row must not be answered twice
        if not answer.drawn_at_random:
            self.adviser.tell(row, code)
            if code >= 0:
                self._note_ranking()
        self.row = self._next_row()

    def undo(self) -> None:
        """Take back the last answer, and show its row again."""
        if not self.answered:
            raise ValueError("There is no answer to undo.")
        row, last = next(reversed(self.answered.items()))
        self._save([answer for answer in self._on_disk() if answer[:2] != last[:2]])
        del self.answered[row]
        if self._codes[row] >= 0 and not last.drawn_at_random and self._rankings:
            self._rankings.pop()
        self._codes[row], self._open[row], self.row = -1, True, row
        if not last.drawn_at_random:
            self.adviser.forget(row)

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

    def _random_sample(self, unlabelled: Any, seed: int) -> Any:
        """In the order to be shown. It goes by the rows' keys, so it outlasts a restart and a re-sort."""
        rows, keys = np.flatnonzero(unlabelled), self.sheet.keys
        size = min(len(rows) // self.random_every, _MOST_RANDOM) if self.random_every else 0
        salted = (keys.texts(keys.column)[rows] + f"/{seed}").to_numpy(object)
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
            self._rankings.append(np.atleast_2d(self.adviser.scores(self._Z_probe).T))

    def _on_disk(self) -> list[Answer]:
        """Another labeller, or `alauc suggest`, may have added answers since."""
        return self._kept if self._stamp == self._file_stamp() else load_answers(self.path, self.sheet)

    def _save(self, answers: list[Answer]) -> None:
        save_answers(self.path, answers)
        self._kept, self._stamp = answers, self._file_stamp()

    def _file_stamp(self) -> tuple[int, int] | None:
        return (self.path.stat().st_mtime_ns, self.path.stat().st_size) if self.path.exists() else None


def auc_interval(value: float, n_one: int, n_other: int) -> Estimate:
    """Newcombe's (2006) score interval, which stays wide for few rows even when their AUC is 1."""
    half = (n_one + n_other) / 2

    def excess(a: float) -> float:
        variance = a * (1 - a) * (1 + (half - 1) * ((1 - a) / (2 - a) + a / (1 + a))) / (n_one * n_other)
        return abs(value - a) - 1.96 * np.sqrt(variance)

    inner = min(max(value, 1e-9), 1 - 1e-9)
    low = optimize.brentq(excess, 0, inner) if value > 0 else 0.0
    return Estimate(value, low, optimize.brentq(excess, inner, 1) if value < 1 else 1.0)


def _choices(typed: pd.Series, reading: Reading) -> list[Any]:
    if reading.classes:
        choices = list(reading.classes)
    else:
        choices = encode_labels(typed)[1]
        if reading.positive is not None and label_key(reading.positive) not in map(label_key, choices):
            choices.append(reading.positive)
    if len(choices) < 2 and {label_key(choice) for choice in choices} <= {"no", "yes"}:
        return ["no", "yes"]
    if len(choices) < 2:
        raise ValueError(f"The only class so far is {choices[0]!r}. Name them all with `classes`.")
    return choices
