"""The study behind the README's labels saved."""

from itertools import islice

import numpy as np
import pandas as pd
import pytest
from made_up_curves import made_up_curves

import alauc
from alauc.common.bundled import bundled
from alauc.present.prose import percent
from alauc.studies.savings import needs, trials, workflows

EVERY = workflows.OURS | workflows.USUAL | workflows.scikit_activeml()
SMALL = {"tables": ["titanic"], "splits": 2, "rounds": 2, "n_jobs": 1}


@pytest.mark.parametrize("table", ["credit", "juice"])
def test_our_workflow_is_the_public_functions_with_their_defaults(table):
    X, y = trials.read(table)
    pool, test, known = X[:600], X[600:800], np.full(600, np.nan)
    for rows, scores in islice(workflows.ours(pool, test, lambda rows: y[rows], 20, 7), 3):
        assert alauc.suggest(pool, known, seed=7).index.tolist() == rows.tolist()
        known[rows] = y[rows]
        np.testing.assert_allclose(scores, alauc.fit(pool, known, seed=7).decision_function(test), atol=1e-8)


@pytest.mark.parametrize("title", EVERY)
def test_a_workflow_asks_for_no_label_but_those_of_its_batches(title):
    (X, y), asked = trials.read("titanic"), []

    def oracle(rows):
        asked.extend(rows)
        return y[rows]

    played = list(islice(EVERY[title](X[:200], X[200:260], oracle, 10, 0), 3))
    assert asked == np.concatenate([rows for rows, _ in played]).tolist() and len(set(asked)) == 30


def test_labels_needed_by_hand():
    sizes = np.array([20, 40, 60])
    assert needs.labels_to_reach(0.75, np.array([0.7, 0.8, 0.7]), sizes) == pytest.approx(30)
    assert needs.labels_to_reach(0.6, np.array([0.7, 0.8, 0.9]), sizes) == pytest.approx(10)
    assert needs.labels_to_reach(0.95, np.array([0.7, 0.8, 0.9]), sizes) == np.inf


def test_shares_are_of_the_better_baseline():
    curves = made_up_curves({"ours": 0.1, "weak": -0.05, "strong": 0}, noise=0)
    found = needs.shares(curves, ["weak", "strong"])
    assert found["ours"] == pytest.approx([25 / 35] * 3) and found["strong"].value == pytest.approx(1)
    assert found["weak"].value == np.inf


def test_shipped_curves_are_used_only_while_the_workflow_still_gives_them(tmp_path, monkeypatch):
    monkeypatch.setenv("ALAUC_RESULTS", str(tmp_path))
    first = trials.curves({"mine": EVERY["Logistic regression, uncertainty"]}, **SMALL)
    trials.ship(first)
    again = trials.curves({"mine": EVERY["Logistic regression, uncertainty"]}, **SMALL)
    pd.testing.assert_series_equal(again["auc"], first["auc"])
    assert again.attrs["trials"]["shipped"] == 2
    for other in "Logistic regression, random", "Forest, uncertainty":
        assert trials.curves({"mine": EVERY[other]}, **SMALL).attrs["trials"]["shipped"] == 0


def test_the_projects_own_curves_are_whole_and_current(monkeypatch):
    monkeypatch.setattr(trials, "in_parallel", lambda _, __, total, ___: [] if total == 0 else pytest.fail())
    assert trials.curves(EVERY).attrs["trials"]["shipped"] == len(EVERY) * len(trials.TABLES) * 10


def test_the_readme_quotes_the_shipped_curves():
    curves = pd.read_parquet(bundled("data/results/labels-saved.parquet"))
    share = needs.shares(curves, ["Logistic regression, random", "Forest, random"])["alauc"]
    value, low, high = map(percent, share)
    assert f"{value} as many** (the 95% interval is {low} to {high})" in bundled("README.md").read_text(
        "utf-8"
    )
