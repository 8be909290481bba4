"""Rounds, clicks, undo, edits, stale saves and kills, in any order: each label stays on its own row."""

import os
from contextlib import suppress
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import pandas as pd
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule
from messy import as_typed

import alauc
from alauc.labelling.answers.batches import read_batch
from alauc.labelling.answers.ledger import Ledger
from alauc.labelling.rounds import play_round
from alauc.labelling.session import Session
from alauc.labelling.sheet import Reading, Sheet

LABELS = st.sampled_from(["oak", "total", "skip"])
READING = {"classes": ["oak", "total"], "day_first": True}


class Killed(BaseException):
    pass


def row(number):
    """Rows are much alike: only `serial`, and the id if there is one, tell them apart."""
    seen = pd.Timestamp("2024-01-01") + pd.Timedelta(days=number % 5 * 32)
    return {"id": str(10**15 + number), "serial": number + 0.5, "size": number % 3, "seen": seen, "y": ""}


class Story(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = TemporaryDirectory()
        self.path, self.batch = Path(self.folder.name, "t.csv"), Path(self.folder.name, "next.csv")
        self.typed, self.session, self.dates = {}, None, "%Y-%m-%d"
        self.answers, self.on_screen = Path(self.folder.name, "t.y.answers.csv"), None

    def teardown(self):
        self.folder.cleanup()

    @initialize(has_id=st.booleans())
    def start(self, has_id):
        self.table = pd.DataFrame(map(row, range(24))).drop(columns=[] if has_id else ["id"])
        self.save()
        self.play(None)

    def save(self):
        self.table.to_csv(self.path, index=False, date_format=self.dates)

    def sheet(self):
        return Sheet(self.path, "y", Reading(**READING))

    def dying(self, step, action):
        """Dies before its `step`-th replacement of a file. Returns whether it lived."""
        steps, replace = count(), os.replace

        def mortal(*paths):
            if next(steps) == step:
                raise Killed
            replace(*paths)

        with patch("os.replace", mortal), suppress(Killed):
            action()
            return True
        return False

    @rule(step=st.none() | st.integers(0, 4))
    def play(self, step):
        arguments = (self.sheet(), self.batch, None, 4, "random", alauc.NaiveBayes(), 0)
        self.dying(step, lambda: play_round(*arguments))

    @precondition(lambda self: self.batch.exists())
    @rule(labels=st.lists(LABELS, min_size=1, max_size=4), in_excel=st.booleans())
    def fill_in(self, labels, in_excel):
        batch = as_typed(self.batch)
        for at, label in zip(batch.index, labels, strict=False):
            if (serial := float(batch["serial"][at])) not in self.typed:
                batch.loc[at, "y"] = self.typed[serial] = label
        if in_excel and "id" in batch:
            batch["id"] = batch["id"].str[:15] + "0"
        batch[::-1].to_csv(self.batch, index=False)

    def serial(self, position):
        return float(self.session.sheet.cells["serial"].iloc[position])

    @rule(label=LABELS, step=st.sampled_from([None, None, None, 0]), restart=st.booleans())
    def click(self, label, step, restart):
        if restart or self.session is None:
            self.session = Session(self.path, "y", sampler="random", learner=alauc.NaiveBayes(), **READING)
        if self.session.row is not None:
            serial = self.serial(self.session.row)
            label = self.typed.get(serial, label)  # one person does not contradict themselves
            if self.dying(step, lambda: self.session.answer(label)):
                self.typed[serial] = label
            else:
                self.session = None

    @precondition(lambda self: self.session and self.session.answered)
    @rule()
    def undo(self):
        serial = self.serial(self.session.last_row())
        self.session.undo()
        batch = as_typed(self.batch).query("y != ''")["serial"] if self.batch.exists() else []
        if serial not in map(float, batch):  # or else it is handed back again
            self.typed.pop(serial, None)

    @precondition(lambda self: self.answers.exists())
    @rule(reopen=st.booleans())
    def save_the_answers_as_they_were_opened(self, reopen):
        if self.on_screen is not None:
            self.on_screen[::-1].to_csv(self.answers, index=False)
        if reopen or self.on_screen is None:
            self.on_screen = as_typed(self.answers)

    @rule(seed=st.integers(0, 9))
    def sort(self, seed):
        self.table = self.table.sample(frac=1, random_state=seed)
        self.save()

    @rule(dates=st.sampled_from(["%d/%m/%Y", "%d-%b-%y", "%Y-%m-%d %H:%M"]), cut_ids=st.booleans())
    def save_in_a_spreadsheet(self, dates, cut_ids):
        if cut_ids and "id" in self.table:
            self.table["id"] = self.table["id"].str[:15] + "0"
        self.dates = dates
        self.save()

    @rule(size=st.sampled_from([1, "n/a"]))
    def append(self, size):
        new = pd.DataFrame([row(len(self.table)) | {"size": size}])
        self.table = pd.concat([self.table, new[self.table.columns]])
        self.save()

    @invariant()
    def each_label_is_on_its_own_row(self):
        sheet = self.sheet()
        ledger = Ledger(sheet)
        labels = ledger.labels(read_batch(self.batch, sheet, ledger.keys) if self.batch.exists() else [])
        serials = sheet.cells["serial"].astype(float).tolist()
        assert {serials[at]: answer.label for at, answer in labels.answered.items()} == self.typed


TestLabelling = Story.TestCase
TestLabelling.settings = settings(
    max_examples=int(os.environ.get("ALAUC_STORIES", 10)),
    stateful_step_count=20,
    derandomize=True,
    phases=[Phase.generate],  # shrinking a story of files takes many minutes
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
