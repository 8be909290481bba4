"""A user's sampler and file, all the way to pages and to files for a manuscript."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from bs4 import BeautifulSoup

import alauc
from alauc.cli.main import main
from alauc.experiment.summary import summarize
from alauc.site.catalog import bundled_notebooks, plan
from alauc.site.page import title_of

ROOT = Path(__file__).parents[1]
MINE = "def my_sampler(s, n=0):\n    return sorted(s.pool)[n]\n"
ODD = "$a_b$ & [c]"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    (folder := tmp_path / "empty").mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.setattr(sys, "path", list(sys.path))
    (folder / "mine.py").write_text(MINE)
    X, y = alauc.load("diabetes")
    X.assign(**{"<b>sick</b>": y.map({0: "yes", 1: "no"})})[:60].to_csv(f"{ODD}.csv", index=False)
    return folder


def python(*arguments, **options):
    result = subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout


def test_the_walk_through_runs_under_papermill_from_a_wheel(folder, tmp_path):
    python("-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, cwd=ROOT)
    installed = tmp_path / "installed"
    shutil.unpack_archive(next(tmp_path.glob("*.whl")), installed, "zip")  # all that installing it does
    # As under the installed commands, the current folder is not on the path.
    env = os.environ | {"PYTHONPATH": str(installed), "PYTHONSAFEPATH": "1"}
    assert str(installed) in python("-c", "import alauc; print(alauc.__file__)", env=env)
    python("-m", "alauc", "notebook", "own", env=env)
    given = {"samplers": "mine:my_sampler(n=2),closest", "datasets": f"{ODD}.csv,vote", "values": "10,15"}
    given |= {"n_queries": 4, "max_folds": 2, "n_jobs": 2}
    options = [word for pair in given.items() for word in ("-p", *pair)]
    python("-m", "papermill", "own.ipynb", "out.ipynb", *options, env=env)

    run = folder / "alauc-runs/own-1"
    summary = summarize(alauc.read_curves(run / "curves.parquet"))
    areas, swept = (pd.read_csv(run / f"{name}.csv", index_col=0) for name in ("areas", "sweep"))
    mine = summary.by_dataset.loc[(ODD, "my_sampler(n=2)"), "area"]
    assert areas.loc[ODD, "my_sampler(n=2)"] == pytest.approx(mine, abs=0.005)
    assert swept.loc[15, "my_sampler(n=2)"] == areas.loc["Mean", "my_sampler(n=2)"]
    assert r"my\_sampler" in (run / "ranks.tex").read_text("utf-8")
    assert all(b"/FontFile2" in (run / f"{name}.pdf").read_bytes() for name in ("curves", "sweep"))


def test_the_papers_page_has_theirs_in_it(folder):
    given = {"samplers": "mine:my_sampler,closest", "datasets": f"vote,{ODD}.csv", "n_queries": "40"}
    options = [word for pair in given.items() for word in ("-p", *pair)]
    assert main(["report", "uci", "--tiny", *options]) == 0
    page = BeautifulSoup((folder / "reports/uci.html").read_text("utf-8"), "html.parser")
    assert [cell.text for cell in page.select("#table-1 tbody th")] == ["Vote", ODD]
    assert "my_sampler" in page.select_one("#table-4 thead").text
    assert f"Learning curves on {ODD}" in page.select_one("#figure-1 figcaption").text
    assert "95% interval of my_sampler" in page.select_one("#differences figcaption").text
    assert f"40 more labels (only 39 on {ODD}, where" in page.main.text
    assert "the last column, '<b>sick</b>', and 'yes' is the positive" in page.main.text
    curves = alauc.read_curves(folder / "reports/alauc-runs/uci/curves.parquet")
    assert set(curves["dataset"]) == {"vote", ODD} and curves.attrs["own_samplers"] == ["my_sampler"]
    assert {path.name for path in folder.iterdir()} - {"__pycache__"} == {"mine.py", f"{ODD}.csv", "reports"}


def test_which_variants_come_with_a_notebook(folder):
    def names(notebooks, **parameters):
        return [page.name for page in plan(notebooks, parameters)]

    shutil.copy(bundled_notebooks()["uci"], "my_uci.py")
    assert names(["uci"]) == names([str(bundled_notebooks()["uci"])]) == ["uci", "uci-100"]
    assert names(["my_uci.py"]) == ["my_uci"]
    assert names(["uci"], seed=1) == ["uci"]
    assert [page.nav for page in plan(["uci"], {"n_initial": 30})] == ["Real data"]
    assert names(["uci", "uci-100"], seed=1) == ["uci", "uci-100"]


def test_a_variant_has_a_title_of_its_own():
    first, second = (title_of(page.notebook, "") for page in plan(["gaussian"], {}))
    assert second == f"{first}, from 100 labels"


def test_a_copy_of_a_notebook_overwrites_nothing(folder, capsys):
    assert main(["notebook", "uci", "-o", "mine.py"]) == 1
    assert "would be overwritten" in capsys.readouterr().err and (folder / "mine.py").read_text() == MINE
