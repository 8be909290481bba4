"""Saved curves, and several runs as one table and figure."""

from io import BytesIO
from pathlib import Path

import pandas as pd
import pytest
from made_up_curves import made_up_curves

import alauc
from alauc.store import saved


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def curves(gains):
    """Of 20 queries, so that an area is 20 times the gain."""
    return made_up_curves(gains | {"random": 0.0}, noise=0)


def keep(gains, **parameters):
    alauc.save_curves(curves(gains), saved.run_folder("uci") / saved.CURVES, **parameters)


def areas(swept):
    return swept.rows.set_index([swept.by, "sampler"])["value"].round(6).to_dict()


def test_saved_curves_come_back_whole_and_can_be_rescored():
    run = alauc.run("vote", "random", learner=alauc.NaiveBayes(), repeats=1, max_folds=1, n_queries=2)
    alauc.save_curves(run, "run.parquet", note="mine")
    back = alauc.read_curves("run.parquet")
    pd.testing.assert_frame_equal(back, run)
    assert {"n_queries": 2, "learner": "NaiveBayes", "note": "mine"}.items() <= back.attrs[
        "parameters"
    ].items()
    pd.testing.assert_frame_equal(alauc.rescore(back, ["f1"]), alauc.rescore(run, ["f1"]))


def test_nothing_of_the_users_is_overwritten():
    pd.DataFrame({"a": [1]}).to_parquet("theirs.parquet")
    with pytest.raises(ValueError, match="would be overwritten"):
        alauc.save_curves(curves({}), "theirs.parquet")
    assert [saved.run_folder("uci") for _ in "12"] == [Path("alauc-runs/uci-1"), Path("alauc-runs/uci-2")]


def test_a_later_format_is_refused(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(saved, "FORMAT", 2)
        alauc.save_curves(curves({}), "new.parquet")
    with pytest.raises(ValueError, match="has format 2"):
        alauc.read_curves("new.parquet")


def test_runs_are_collected_in_order_of_value_and_the_later_one_counts():
    for gain, n_initial in [(0.09, 100), (0.01, 15), (0.02, 100)]:
        keep({"closest": gain}, n_initial=n_initial, seed=0)
    swept = alauc.sweep("alauc-runs", by="n_initial")
    assert list(areas(swept).items()) == [((15, "closest"), 0.2), ((100, "closest"), 0.4)]
    assert swept.table.loc[100, "Closest"].startswith("+0.40")
    assert swept.figure.axes[0].lines[0].get_ydata() == pytest.approx([0.2, 0.4])


def test_a_samplers_own_setting_is_swept_beside_samplers_without_it():
    runs = [curves({r"$\f$(w=2, k=1)": 0.02, "closest": 0.03}), curves({r"$\f$(w=0.5, k=1)": 0.01})]
    swept = alauc.sweep(runs, by="w")
    own = r"$\f$(k=1)"
    assert areas(swept) == {(0.5, own): 0.2, (2, own): 0.4, (0.5, "closest"): 0.6, (2, "closest"): 0.6}
    swept.figure.savefig(BytesIO(), dpi=20)  # a name read as mathematics would fail here


@pytest.mark.parametrize(
    "by, message", [("n_initial", r"differ in seed \(0 and 1\)"), ("n_inital", "Did you mean 'n_initial'")]
)
def test_a_misleading_sweep_is_refused(by, message):
    keep({"closest": 0.01}, n_initial=15, seed=0)
    keep({"closest": 0.01}, n_initial=30, seed=1)
    with pytest.raises(ValueError, match=message):
        alauc.sweep("alauc-runs", by=by)


def test_runs_on_other_data_are_not_mixed():
    small = {"learner": alauc.NaiveBayes(), "repeats": 1, "max_folds": 1, "n_queries": 2}
    runs = [
        alauc.run(name, ["closest", "random"], seed=n, **small) for n, name in enumerate(["vote", "colic"])
    ]
    with pytest.raises(ValueError, match="differ in data"):
        alauc.sweep(runs, by="seed")


def test_runs_are_cut_to_one_length_and_random_may_have_its_title():
    runs = [made_up_curves({"Mine": 0.01, "Random": 0}, noise=0, queries=n) for n in (20, 5)]
    for n_initial, run in enumerate(runs):
        run.attrs["parameters"] = {"n_initial": n_initial}
    assert areas(alauc.sweep(runs, by="n_initial")) == {(0, "Mine"): 0.05, (1, "Mine"): 0.05}
