"""No label is lost to a spreadsheet's stale save, a damaged answers file or a killed process."""

# ruff: noqa: F811
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import pytest
from messy import as_typed
from test_answers import ANSWERS, FRAME, PLAIN, answered, edit, fill_in, save, suggest  # noqa: F401

import alauc
from alauc.labelling.session import Session


@pytest.fixture
def typed(suggest):
    """The answers of one round."""
    suggest()
    labels = fill_in(["yes"])
    suggest()
    return labels


def labeller():
    return Session("t.csv", "y", sampler="random", learner=alauc.NaiveBayes())


def click(session, label):
    spend = FRAME["spend"][session.row]
    session.answer(label)
    return {spend: label}


@pytest.mark.parametrize("table", [FRAME, PLAIN], ids=["id", "no id"])
def test_a_stale_save_keeps_its_edits_and_erases_nothing(suggest, table):
    save(table)
    suggest()
    typed = fill_in(["yes"])
    suggest()
    on_screen = as_typed(ANSWERS)
    typed |= fill_in()
    save(table.assign(extra=1))  # every answer quotes its row afresh
    suggest("--positive", "no")
    session = labeller()
    typed |= click(session, "no")

    on_screen.loc[0, "answer"] = typed[next(iter(typed))] = "no"
    del typed[list(typed)[1]]
    on_screen = on_screen.drop(1).assign(why="checked")[::-1]
    for _ in range(2):  # the spreadsheet stays open, and is saved again
        save(on_screen, ANSWERS)
        assert answered() == typed
        typed |= click(session, "yes")
        assert len(as_typed(ANSWERS)) == len(typed) and (as_typed(ANSWERS)["why"] == "checked").sum() == 7
    save(on_screen, ANSWERS)
    said = suggest()[1]
    assert "Restored 11 answers" in said and "positive class is 'no'" in said and answered() == typed
    assert "Restored" not in suggest()[1]


def test_a_stale_save_does_not_bring_back_what_was_undone(typed):
    session = labeller()
    click(session, "yes")
    on_screen = Path(ANSWERS).read_bytes()
    session.undo()
    typed |= click(session, "no")
    Path(ANSWERS).write_bytes(on_screen)
    assert answered() == typed


def test_a_labeller_that_missed_both_the_answer_and_the_stale_save(typed):
    idle, on_screen = labeller(), Path(ANSWERS).read_bytes()
    typed |= click(labeller(), "no")
    Path(ANSWERS).write_bytes(on_screen)
    assert idle.refresh()
    typed |= click(idle, "yes")
    assert len(as_typed(ANSWERS)) == 10 and answered() == typed


def test_a_line_added_by_hand_to_a_stale_file(typed):
    on_screen = as_typed(ANSWERS)
    typed |= click(session := labeller(), "no")
    row = FRAME[10:].query("spend not in @typed").index[-1]
    for label in "yes", "no":
        line = pd.DataFrame([{"key_column": "id", "key": row + 1, "answer": label}])
        save(pd.concat([on_screen, line]), ANSWERS)
        typed |= {FRAME["spend"][row]: label} | click(session, "no")
        assert answered() == typed


def first_lines(path):
    path.write_bytes(b"".join(path.read_bytes().splitlines(keepends=True)[:4]))


@pytest.mark.parametrize("damage, n_gone", [(Path.unlink, 8), (first_lines, 5)])
def test_answers_that_are_gone_are_named_and_set_aside(suggest, typed, damage, n_gone):
    damage(Path(ANSWERS))
    said = suggest()[1]
    assert f"{n_gone} answers that are gone" in said and "t.y.answers.deleted1.csv" in said
    assert len(answered()) == 8 - n_gone and "Left out" not in suggest()[1]
    assert suggest("--labels", "t.y.answers.deleted1.csv")[0] == 0 and answered() == typed


def test_an_emptied_file_is_restored_and_a_torn_one_names_the_backup(suggest, typed):
    Path(ANSWERS).write_bytes(Path(ANSWERS).read_bytes()[:-40])
    status, said = suggest()
    assert status == 1 and f".{ANSWERS}.backup" in said
    Path(ANSWERS).write_bytes(b"")
    assert "Restored 8 answers" in suggest()[1] and len(as_typed(ANSWERS)) == 8 and answered() == typed


def test_another_answers_file_put_in_its_place_is_not_mixed_with_it(suggest, typed):
    theirs = click(Session("t.csv", "y", "theirs.csv", sampler="random", seed=3), "no")
    Path("theirs.csv").replace(ANSWERS)
    assert "answers that are gone" in suggest()[1] and answered() == theirs


def test_edits_that_delete_no_answer_raise_no_alarm(suggest, typed):
    for ours in "alauc_key", "alauc_order", "alauc_record":
        edit(ANSWERS, lambda kept, ours=ours: kept.loc[::-1, ~kept.columns.str.startswith(ours)])
        said = suggest()[1]
        assert "gone" not in said and "Restored" not in said and answered() == typed


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such modes")
def test_the_backup_is_as_private_as_the_answers(typed):
    Path(ANSWERS).chmod(0o600)
    click(labeller(), "no")
    assert Path(f".{ANSWERS}.backup").stat().st_mode & 0o777 == 0o600


ROUNDS = """
import os, sys, time
from itertools import count
from pathlib import Path
from alauc.cli.main import main

steps, replace = count(), os.replace

def stalling(*paths):
    if next(steps) == int(sys.argv[1]):
        Path("stalled").touch()
        time.sleep(60)
    replace(*paths)

os.replace = stalling
main("suggest t.csv --label y -n 8 --sampler random --learner naive-bayes".split())
"""


@pytest.mark.parametrize("step", [1, 3], ids=["before the backup", "between two batches"])
def test_a_process_that_is_killed_while_it_holds_the_lock(suggest, typed, step):
    typed |= fill_in()
    with subprocess.Popen([sys.executable, "-c", ROUNDS, str(step)]) as process:
        while not Path("stalled").exists():
            assert process.poll() is None
            time.sleep(0.05)
        process.kill()
    assert suggest()[0] == 0 and answered() == typed
    assert Path(f".{ANSWERS}.backup").read_bytes() == Path(ANSWERS).read_bytes()
    assert not set(as_typed("next.csv")["spend"].astype(float)) & set(typed)
