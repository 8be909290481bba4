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
from alauc.labelling.session import Labelling, auc_interval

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


def test_answers_are_on_disk_and_a_new_labeller_resumes(file):
    labeller = alauc.Labeller(file, "label")
    shown = []
    for button in (labeller.buttons["yes"], labeller.skip, labeller.buttons["no"]):
        shown.append(FRAME["id"][labeller.session.row])
        button.click()
        assert kept(file)["key"].tolist() == shown
    again = alauc.Labeller(file, "label")
    assert again.progress.value == 3 and FRAME["id"][again.session.row] not in shown
    again.undo.click()
    assert kept(file)["answer"].tolist() == ["yes", "skip"] and f">{shown[2]}<" in again.row.value
    assert "1 labelled" in alauc.suggest(file, "label").attrs["summary"]


def test_an_answer_that_cannot_be_saved_is_shown_and_the_row_stays(file):
    labeller = alauc.Labeller(file, "label", answers=file / "answers.csv")
    row = labeller.session.row
    labeller.buttons["yes"].click()
    assert "Cannot keep the answers" in labeller.error.value and labeller.session.row == row


def test_two_labellers_keep_each_others_answers(file):
    one, other = Labelling(file, "label"), Labelling(file, "label", seed=1)
    for session in (one, other, one):
        answer(session, 1)
    assert len(kept(file)) == 3


def test_the_auc_comes_only_from_random_rows_that_were_not_trained_on(file):
    session = Labelling(file, "label", sampler="closest")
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
    assert Labelling(file, "label").random_auc() == pytest.approx((value, low, high), abs=0.03)


def test_the_interval_covers_and_stays_wide_at_an_auc_of_one():
    rng, covered = np.random.default_rng(0), 0
    for _ in range(300):
        _, low, high = auc_interval((rng.normal(1.8124, 1, (5, 1)) > rng.normal(0, 1, 25)).mean(), 5, 25)
        covered += low <= 0.9 <= high
    assert covered >= 0.93 * 300 and auc_interval(1.0, 3, 3).low < 0.7


@pytest.mark.parametrize("classes", [["no", "yes"], ["a", "b", "c"]])
def test_every_row_is_shown_once(classes, tmp_path):
    frame = FRAME.iloc[[*range(12), 0, 0]].drop(columns="id")
    session, rows = Labelling(frame, "label", tmp_path / "a.csv", classes=classes), []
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
    FRAME.assign(note="<script>document.title = 'ran'</script> $5 and $6").to_csv(file, index=False)
    cell = nbformat.v4.new_code_cell("import alauc\nalauc.Labeller('data.csv', 'label', sampler='closest')")
    metadata = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(nbformat.v4.new_notebook(cells=[cell], metadata=metadata), folder / "label.ipynb")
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

    def run_the_cell(shows):
        page.wait_for_function(f"{session}?.kernelDisplayStatus === 'idle'")
        page.evaluate("window.jupyterapp.commands.execute('notebook:run-all-cells')")
        page.get_by_text(shows).wait_for()

    def click(button, shows):
        page.locator(".jupyter-button", has_text=button).first.click()
        page.get_by_text(shows).wait_for()

    run_the_cell("0 of 150 answers")
    first = page.locator(".alauc-row").inner_text()
    assert "<script>document.title = 'ran'</script> $5 and $6" in first and page.title() != "ran"
    click("yes", "1 of 150 answers")
    assert kept(file)["key"][0] in first
    click("no", "2 of 150 answers")
    click("Skip", "3 of 150 answers")
    assert kept(file)["answer"].tolist() == ["yes", "no", "skip"]

    page.evaluate(f"{session}.restartKernel()")
    page.evaluate("window.jupyterapp.commands.execute('notebook:clear-all-cell-outputs')")
    run_the_cell("3 of 150 answers")
    click("Undo", "2 of 150 answers")
    assert kept(file)["answer"].tolist() == ["yes", "no"]
    page.screenshot(path=file.with_name("lab.png"))
