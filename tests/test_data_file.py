"""A user's file as a data set."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import alauc
from alauc.learn.datasets import by_name
from alauc.present.tables import data_table

SMALL = {"repeats": 1, "folds": 3, "n_queries": 3, "n_jobs": 1, "learner": alauc.NaiveBayes()}


@pytest.fixture(autouse=True)
def table(tmp_path, monkeypatch, cache):
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    is_sick = np.arange(60) % 3 == 0
    columns = {
        "patient id": [f"P{i:03}" for i in range(60)],
        "dose": (rng.normal(size=60) + is_sick).round(2),
        "ward": rng.choice(["east", "west"], 60),
        "sick (0/1)": np.where(is_sick, "yes", "no"),
    }
    frame = pd.DataFrame(columns)
    frame.to_csv("my-table.csv", index=False)
    return frame


def test_a_file_gives_the_curves_of_its_table(table):
    curves = alauc.run([Path("my-table.csv"), "vote"], "closest", **SMALL)
    expected = alauc.run((table[["dose", "ward"]], table["sick (0/1)"]), "closest", **SMALL)
    assert curves.query("dataset == 'my-table'")["auc"].tolist() == expected["auc"].tolist()
    assert curves.attrs["files"] == {
        "my-table": "The label is the last column, 'sick (0/1)', and 'yes' is the positive class. "
        "Not used as features: 'patient id'."
    }
    assert len(alauc.rescore(curves, ["f1"], data=["my-table.csv", "vote"])["f1"].dropna()) == len(curves)


@pytest.mark.parametrize(
    "spec, features, positives",
    [
        ("my-table.csv:Sick (0/1)", ["dose", "ward"], "`sick (0/1)` == 'yes'"),
        ("my-table.csv:ward(positive=west)", ["dose", "sick (0/1)"], "ward == 'west'"),
        ("my-table.csv(label=ward, positive=east, ignore=[dose])", ["sick (0/1)"], "ward == 'east'"),
    ],
)
def test_settings_follow_the_name(table, spec, features, positives):
    X, y = alauc.load(spec)
    assert list(X) == features and y.tolist() == table.eval(positives).tolist()


def test_other_formats_read_alike(table):
    table.to_excel("book (1).xlsx", index=False)
    table.to_csv("german.csv", index=False, sep=";", decimal=",")
    for spec in ["book (1).xlsx", "german.csv"]:
        assert alauc.load(spec)[0]["dose"].tolist() == table["dose"].tolist()


def test_an_edited_file_is_never_answered_from_the_cache(table):
    alauc.run("my-table.csv", "closest", **SMALL)
    assert alauc.run("my-table.csv", "closest", **SMALL).attrs["trials"]["cached"] == 3
    assert (
        alauc.run("my-table.csv(kinds={'dose': 'category'})", "closest", **SMALL).attrs["trials"]["cached"]
        == 0
    )
    table.loc[7, "dose"] += 0.01
    table.to_csv("my-table.csv", index=False)
    assert alauc.run("my-table.csv", "closest", **SMALL).attrs["trials"]["cached"] == 0


def test_a_file_passes_neither_for_ours_nor_for_another(table):
    table.to_csv("Vote.csv", index=False)
    specs = ["Vote.csv", "vote", "my-table.csv", "my-table.csv:ward"]
    assert list(by_name(specs)) == specs


def test_table_1_describes_it():
    assert data_table(["my-table.csv", "vote"]).loc["my-table"].tolist() == ["60", "", "2", "", "0.50", ""]
    assert list(data_table(["my-table.csv"])) == ["Rows", "Attributes", "P/N"]


@pytest.mark.parametrize(
    "spec, label, message",
    [
        ("my-tabel.csv", "no", "There is no file 'my-tabel.csv'"),
        ("my-table.csv:wards", "no", "no column 'wards'. Did you mean 'ward'"),
        ("my-table.csv(lable=ward)", "no", "Did you mean 'label'"),
        ("my-table.csv:dose", "no", "the column 'dose'.*too many to be classes"),
        ("my-table.csv(positive=maybe)", "no", "'maybe' is not among the labels"),
        ("my-table.csv", "?", "lacks 1, the first on line 7"),
        ("my-table.csv", "yse", "'yse' .on line 7. looks like a slip"),
    ],
)
def test_a_bad_file_is_explained(table, spec, label, message):
    table.iloc[5, -1] = label
    table.to_csv("my-table.csv", index=False)
    with pytest.raises(ValueError, match=message):
        alauc.run(spec, "closest", **SMALL)
