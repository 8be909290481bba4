import json
import os
import secrets
import subprocess
import sys
import time

import nbformat
import numpy as np
import pytest
from messy import as_typed, customers
from sklearn.metrics import roc_auc_score

import alauc
from alauc.labelling.session import Session, auc_interval

FRAME, TRUTH = customers(n=200, labelled=0)


@pytest.fixture
def file(tmp_path):
    FRAME.to_csv(tmp_path / "data.csv", index=False)
    return tmp_path / "data.csv"


def kept(file):
    return as_typed(file.with_name("data.label.answers.csv"))


def answer(session, n):
    for _ in range(n):
        session.answer(TRUTH[session.row])


def press(labeller, text, turn=None):
    [action] = [button["action"] for button in labeller.view["buttons"] if button["text"] == text]
    labeller.press(action, turn or labeller.view["turn"])


def buttons(labeller):
    return [button["text"] for button in labeller.view["buttons"][:-2]]


def test_answers_are_on_disk_and_a_new_labeller_resumes(file):
    labeller = alauc.Labeller(file, "label")
    shown = []
    for text in "yes", "Skip", "no":
        shown.append(FRAME["id"][labeller.session.row])
        press(labeller, text)
        assert kept(file)["key"].tolist() == shown
    again = alauc.Labeller(file, "label", budget=2)
    assert (
        "3 answers (the budget was 2)" in again.view["html"] and FRAME["id"][again.session.row] not in shown
    )
    press(again, "Undo")
    assert kept(file)["answer"].tolist() == ["yes", "skip"] and f">{shown[2]}<" in again.view["html"]
    assert "1 labelled" in alauc.suggest(file, "label").attrs["summary"]


def test_an_answer_that_cannot_be_saved_is_shown_and_the_row_stays(file):
    labeller = alauc.Labeller(file, "label", answers=file / "answers.csv")
    row = labeller.session.row
    press(labeller, "yes")
    assert "Cannot keep the answers" in labeller.view["html"] and labeller.session.row == row


def test_presses_meant_for_an_earlier_row_are_dropped(file):
    labeller = alauc.Labeller(file, "label")
    row, turn = labeller.session.row, labeller.view["turn"]
    for text in "yes", "yes", "no", "Undo":
        press(labeller, text, turn)
    assert kept(file)[["key", "answer"]].to_numpy().tolist() == [[FRAME["id"][row], "yes"]]


def test_answers_given_elsewhere_are_seen_and_never_contradicted(file):
    labeller, other, third = (alauc.Labeller(file, "label") for _ in range(3))
    row = labeller.session.row
    assert other.session.row == third.session.row == row
    press(other, "no")
    labeller.press("look", None)
    assert labeller.session.row != row and "1 of 150" in labeller.view["html"]
    press(third, "yes")
    assert "elsewhere" in third.view["html"] and third.session.row != row
    assert kept(file)["answer"].tolist() == ["no"]


def test_undo_takes_back_ones_own_answer(file):
    one, other = Session(file, "label"), Session(file, "label")
    other.row = other.adviser.pick(10)[-1]
    answer(one, 1)
    answer(other, 1)
    theirs = kept(file)["key"][1]
    one.refresh()
    one.undo()
    assert kept(file)["key"].tolist() == [theirs]


def test_the_buttons_and_the_positive_class_stay_as_first_settled(file):
    labeller = alauc.Labeller(file, "label", classes=["oak", "ash"])
    for text in ["oak"] * 3 + ["ash"] * 2:
        press(labeller, text)
    again = alauc.Labeller(file, "label")
    assert buttons(again) == buttons(labeller) == ["oak", "ash"] and again.session.classes == ["ash", "oak"]
    alauc.Labeller(file, "label", positive="ash")
    labeller.press("look", None)
    assert buttons(labeller) == ["oak", "ash"] and "positive class is ash" in labeller.view["html"]


def test_a_class_that_is_a_digit_has_that_key(file):
    view = alauc.Labeller(file, "label", classes=[0, 1, "unsure"]).view
    assert [button["key"] for button in view["buttons"]] == ["0", "1", "2", "s", "u"]


def test_two_labellers_keep_each_others_answers(file):
    one, other = Session(file, "label"), Session(file, "label")
    other.row = other.adviser.pick(10)[-1]
    for session in (one, other, one):
        answer(session, 1)
    assert len(kept(file)) == 3


def test_the_auc_comes_only_from_random_rows_that_were_not_trained_on(file):
    session = Session(file, "label", sampler="closest", random_every=5)
    answer(session, 9)
    assert session.random_auc() is None and session.movement() is None
    answer(session, 61)
    assert 0 < session.movement() < 0.2
    drawn = np.flatnonzero(FRAME["id"].isin(kept(file).query("drawn_at_random == 'yes'")["key"]))
    assert len(drawn) == 14

    chosen = kept(file).query("drawn_at_random == ''").rename(columns={"key": "id", "answer": "label"})
    scores = alauc.rank(FRAME, "label", answers=chosen[["id", "label"]])["alauc_score"]
    value, low, high = session.random_auc()
    assert value == pytest.approx(roc_auc_score(TRUTH[drawn] == "yes", scores[drawn]), abs=0.03)
    assert low < value <= high and (session.adviser.codes[drawn] == -1).all()
    assert Session(file, "label", random_every=5).random_auc() == pytest.approx((value, low, high), abs=0.03)


def test_every_answer_trains_the_model_and_the_auc_is_that_of_suggest(file):
    labeller = alauc.Labeller(file, "label")
    answer(session := labeller.session, 59)
    labeller.press(session.choices.index(TRUTH[session.row]), labeller.view["turn"])
    assert len(session.adviser.state.labeled) == sum(session.counts().values())
    assert session.forecast().describe(20) in labeller.view["html"]
    assert session.forecast().auc == pytest.approx(alauc.suggest(file, "label").attrs["auc"], abs=0.03)
    Z = session.adviser.encode(np.arange(50))
    scores, row, watched = session.adviser.scores(Z), session.row, session.adviser.scorer(Z)
    np.testing.assert_allclose(watched(), scores, atol=1e-8)
    session.answer(TRUTH[row])
    np.testing.assert_allclose(watched(), session.adviser.scores(Z), atol=1e-8)
    session.undo()
    np.testing.assert_array_equal(session.adviser.scores(Z), scores)
    np.testing.assert_allclose(watched(), scores, atol=1e-8)
    assert session.row == row and session.forecast() is not None


def test_the_interval_covers_and_stays_wide_at_an_auc_of_one():
    rng, covered = np.random.default_rng(0), 0
    for _ in range(300):
        _, low, high = auc_interval((rng.normal(1.8124, 1, (5, 1)) > rng.normal(0, 1, 25)).mean(), 5, 25)
        covered += low <= 0.9 <= high
    assert covered >= 0.93 * 300 and auc_interval(1.0, 3, 3).low < 0.7


@pytest.mark.parametrize("classes", [["no", "yes"], ["a", "b", "c"]])
def test_every_row_is_shown_once(classes, tmp_path):
    frame = FRAME.iloc[[*range(12), 0, 0]].drop(columns="id")
    session, rows = Session(frame, "label", tmp_path / "a.csv", classes=classes), []
    while session.row is not None:
        rows.append(session.row)
        session.answer(classes[0])
        session.undo()
        session.answer(classes[len(rows) % len(classes)])
    assert sorted(rows) == list(range(14))


@pytest.fixture
def lab(file):
    """The address of a notebook in a JupyterLab of our own, which keeps its settings in the test's folder."""
    folder, token = file.parent, secrets.token_hex()
    wide = FRAME.assign(**{f"extra {j}": j for j in range(20)})
    wide.assign(note="<script>document.title = 'ran'</script> $5 and $6").to_csv(file, index=False)
    cell = nbformat.v4.new_code_cell("import alauc\nalauc.Labeller('data.csv', 'label', sampler='closest')")
    busy = nbformat.v4.new_code_cell(
        "import os, time\nopen('busy', 'w').close()\nwhile os.path.exists('busy'): time.sleep(0.05)"
    )
    metadata = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(nbformat.v4.new_notebook(cells=[cell, busy], metadata=metadata), folder / "label.ipynb")
    homes = {f"JUPYTER_{name}_DIR": str(folder / name) for name in ("CONFIG", "DATA", "RUNTIME")}
    options = (
        f"--no-browser --allow-root --ip=127.0.0.1 --port=0 --IdentityProvider.token={token} "
        "--expose-app-in-browser --LabApp.news_url=None --LabApp.extension_manager=readonly "
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate --log-level=ERROR"
    )
    server = subprocess.Popen(
        [sys.executable, "-m", "jupyterlab", *options.split()], cwd=folder, env=os.environ | homes
    )
    try:
        while not (found := [path for path in folder.glob("RUNTIME/jpserver-*.json") if path.stat().st_size]):
            assert server.poll() is None, "JupyterLab did not start"
            time.sleep(0.2)
        yield f"{json.loads(found[0].read_text())['url']}lab/tree/label.ipynb?token={token}"
    finally:
        server.terminate()
        server.wait()


def test_in_jupyterlab_with_a_restart(browser, lab, file):
    page = browser.new_page()
    page.set_default_timeout(180_000)
    page.goto(lab)
    session = "window.jupyterapp?.shell.currentWidget?.sessionContext"

    def run_cell(at):
        page.wait_for_function(f"{session}?.kernelDisplayStatus === 'idle'")
        page.evaluate(f"window.jupyterapp.shell.currentWidget.content.activeCellIndex = {at}")
        page.evaluate("void window.jupyterapp.commands.execute('notebook:run-cell')")

    def button(text):
        return page.locator(".alauc-bar button[aria-disabled=false]", has_text=text)

    def on_screen(n_answers):
        """The id of the row that is offered after so many answers."""
        page.get_by_text(f"{n_answers} of 150 answers").wait_for()
        button("Skip").wait_for()
        return page.locator(".alauc-row > div").nth(1).inner_text().split()[-1]

    run_cell(0)
    shown, row = [on_screen(0)], page.locator(".alauc-row")
    assert "<script>document.title = 'ran'</script> $5 and $6" in row.inner_text() and page.title() != "ran"
    assert "extra 19" in row.inner_text() and row.evaluate("row => row.scrollHeight <= row.clientHeight")
    button("yes").dblclick(delay=60)
    shown.append(on_screen(1))

    run_cell(1)
    while not file.with_name("busy").exists():
        time.sleep(0.05)
    button("no").hover()
    for _ in range(3):
        page.mouse.down()
        page.mouse.up()
        page.wait_for_timeout(400)
    file.with_name("busy").unlink()
    shown.append(on_screen(2))

    row.click()
    page.keyboard.press("s")
    shown.append(on_screen(3))
    page.keyboard.press("1")
    waiting = on_screen(4)
    assert kept(file)["key"].tolist() == shown
    assert kept(file)["answer"].tolist() == ["yes", "no", "skip", "yes"]

    elsewhere = Session(file, "label")
    elsewhere.row = FRAME["id"].tolist().index(waiting)
    elsewhere.answer("no")
    assert on_screen(5) != waiting

    page.evaluate(f"{session}.restartKernel()")
    page.evaluate("window.jupyterapp.commands.execute('notebook:clear-all-cell-outputs')")
    run_cell(0)
    on_screen(5)
    button("Undo").click()
    assert on_screen(4) == waiting and kept(file)["key"].tolist() == shown
    page.screenshot(path=file.with_name("lab.png"))
