import re

import numpy as np
import pandas as pd
import pytest
from messy import command, customers
from sklearn.linear_model import LogisticRegression

import alauc
from alauc.experiment.summary import summarize
from alauc.labelling.compare import adapted_plan, recommend
from alauc.labelling.display import sampler_table
from alauc.learn.encoding import Encoder

FRAME, TRUTH = customers(labelled=100)
QUICK = {"samplers": ["closest"], "folds": 3, "repeats": 1, "n_queries": 5}


def summary_of(speeds, noise=0.003, seed=0):
    """Curves that rise at these speeds, each fold of each sampler shifted by its own noise."""
    rng, n = np.random.default_rng(seed), np.arange(15, 116)
    parts = [
        pd.DataFrame({"dataset": "d", "sampler": name, "fold": fold, "repeat": 0, "n_labeled": n}).assign(
            auc=0.9 - 0.3 * np.exp(-speed * (n - 15) / 60) + rng.normal(0, noise)
        )
        for name, speed in speeds.items()
        for fold in range(10)
    ]
    return summarize(pd.concat(parts))


def test_a_clear_winner_and_the_labels_it_saves():
    summary = summary_of({"random": 1, "closest": 2, "ers": 0.9})
    labels = summary.by_dataset.loc["d", "labels"]
    verdict, sampler, answer = recommend(summary, rarest=50)
    assert (verdict, sampler) == ("sampler", "closest")
    assert 40 < labels["random"] - labels["closest"] < 50
    saved = labels["random"] - labels["closest"]
    least, most = map(int, re.search(r"could be between (\d+) and (\d+)\.", answer).groups())
    assert f"saves {saved} labels." in answer and least <= saved <= most
    assert recommend(summary, rarest=5).verdict == "unclear"


def test_random_beating_every_sampler_is_said_with_intervals():
    verdict, sampler, answer = recommend(summary_of({"random": 1, "closest": 0.5, "ers": 0.7}), rarest=50)
    assert verdict == sampler == "random"
    assert (
        "Random beats every sampler" in answer and "nearest is ers" in answer and "95% interval -" in answer
    )


def test_the_best_of_many_equal_samplers_is_no_winner():
    speeds = dict.fromkeys(["random", *"abcdefg"], 1)
    findings = [recommend(summary_of(speeds, 0.02, seed), rarest=50) for seed in range(10)]
    assert sum("too small to tell" in finding.answer for finding in findings) >= 9


def test_samplers_that_surely_do_alike_are_no_different():
    verdict, sampler, answer = recommend(summary_of({"random": 1, "steer": 1}), rarest=50)
    assert (verdict, sampler) == ("same", "steer") and answer.startswith("There is no difference.")


def test_nothing_is_recommended_for_noise():
    rng = np.random.default_rng(0)
    result = alauc.compare(
        rng.normal(size=(300, 4)), rng.integers(2, size=300), folds=3, repeats=1, n_queries=20
    )
    assert (result.verdict, result.sampler) == ("chance", None) and "Use " not in result.answer


def test_the_usual_pipelines_get_the_same_folds_and_lose_on_an_interaction():
    X = np.random.default_rng(0).normal(size=(400, 3))
    y = X[:, 0] * X[:, 1] > 0
    options = {"folds": 4, "repeats": 1, "n_queries": 60}
    result, name = alauc.compare(X, y, **options), "logistic regression on random labels"
    assert result.leads[name].low > 0.2 and f"above that of {name}" in result.answer
    assert result.answer.startswith("Here alauc beats the usual pipelines.")
    refitted = alauc.run(
        (X, y), ["random"], learner=LogisticRegression(), encoder=Encoder("centred"), **options
    )
    paired = result.usual.query("sampler == @name").merge(refitted, on=["fold", "n_labeled"])
    assert len(paired) == 4 * 6
    np.testing.assert_allclose(paired["auc_x"], paired["auc_y"], atol=2e-3)


def test_the_protocol_adapts():
    assert adapted_plan(np.array([500, 500]))[::2] == (10, 15)
    folds, _, n_initial, n_queries = adapted_plan(np.array([34, 6]))
    assert folds == 3 and n_initial + n_queries < 26


def test_two_positives_are_refused_with_the_class_counts():
    X, y = np.random.default_rng(0).normal(size=(200, 2)), ["yes"] * 2 + ["no"] * 198
    with pytest.raises(ValueError, match="too small to tell.*198 'no', 2 'yes'"):
        alauc.compare(X, y)
    with pytest.raises(ValueError, match="'no': 198, 'yes': 2"):
        alauc.run((X, y), ["random"])


def test_one_and_two_workers_pick_the_same_labelled_rows(monkeypatch, tmp_path):
    frame, curves = FRAME[::-1], []
    for n_jobs in (1, 2):
        monkeypatch.setenv("ALAUC_CACHE", str(tmp_path / str(n_jobs)))
        curves.append(alauc.compare(frame, "label", n_jobs=n_jobs, **QUICK).curves)
        assert curves[-1].attrs["trials"]["computed"] == 6
    pd.testing.assert_frame_equal(*curves)
    assert frame["label"].iloc[curves[0]["queried"].dropna().to_numpy(int)].notna().all()


def test_three_classes():
    frame = FRAME.assign(label=pd.qcut(FRAME["visits"], 3, labels=["low", "mid", "high"]))
    result = alauc.compare(
        frame, "label", classes=["low", "mid", "high"], n_jobs=1, folds=3, repeats=1, n_queries=2
    )
    assert result.summary.samplers == ["steer", "random"] and result.curves["auc"].mean() > 0.6


def test_the_command_publishes_the_answer_and_the_users_text_stays_text(tmp_path, capsys):
    name = "<script>alert(1)</script>"
    frame = FRAME.rename(columns={"city": name}).replace({"label": {"yes": name}})
    frame.to_csv(tmp_path / "pilot.csv", index=False)
    options = "--label label --samplers closest --folds 3 --repeats 1 --n-queries 5 --jobs 1 --ignore spend"
    status, said = command(
        capsys, "compare", tmp_path / "pilot.csv", "--out", tmp_path / "out", *options.split()
    )
    page = (tmp_path / "out/index.html").read_text(encoding="utf-8")
    assert status == 0 and name not in page and "&lt;script&gt;alert(1)" in page
    result = alauc.compare(tmp_path / "pilot.csv", "label", kinds={"spend": "ignore"}, **QUICK)
    answer = result.answer
    assert (
        answer in said
        and answer.split(". ")[0] in page
        and answer.partition("Which sampler?")[2][:25] in page
    )
    shown = sampler_table(result)["Mean AUC above Random"]["Closest"]
    [download] = (tmp_path / "out").rglob("*samplers.csv")
    lead = pd.read_csv(download, index_col=0).loc["Closest", "Mean AUC above Random"]
    assert lead == pytest.approx(float(shown.split()[0].replace("−", "-")), abs=5e-4)
