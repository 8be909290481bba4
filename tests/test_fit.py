"""The model that a user is handed: its scores of new rows, and what it says of itself."""

import pickle

import numpy as np
import pandas as pd
import pytest
from messy import as_typed, command, customers
from scipy import sparse
from scipy.special import ndtr

import alauc
from alauc.labelling import quality
from alauc.labelling.progress import auc_by_round, calibration, precision_at_top
from alauc.labelling.suggest import tables_for
from alauc.learn.learners import named_learner
from alauc_core import auc

FRAME, TRUTH = customers(200, labelled=60)
ADDED = ["alauc_rank", "alauc_score", "alauc_probability"]


def made_up(n, slope, seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(n, 8)), columns=list("abcdefgh"))
    return frame, (rng.random(n) < ndtr(slope * (frame["c"] - frame["f"] / 2) - 0.7)).to_numpy() * 1


@pytest.mark.parametrize("learner", ["gp", "svm", "forest"])
def test_it_equals_rank_and_a_row_is_scored_alone_as_in_company(learner):
    model = alauc.fit(FRAME, "label", named_learner(learner))
    ranked = alauc.rank(FRAME, "label", named_learner(learner)).sort_index()
    pd.testing.assert_frame_equal(model.scored(FRAME)[ADDED], ranked[ADDED])
    p = model.predict_proba(FRAME)
    assert model.classes_.tolist() == ["no", "yes"] and model.auc_ == ranked.attrs["auc"]
    np.testing.assert_array_equal(p[:, 1], ranked["alauc_probability"])
    np.testing.assert_array_equal(model.decision_function(FRAME), ranked["alauc_score"])
    alone = [model.predict_proba(FRAME.iloc[[row]])[0] for row in range(5)]
    np.testing.assert_allclose(alone, p[:5], atol=1e-8)
    assert np.mean(model.predict(FRAME) == TRUTH) > 0.8
    assert abs(model.auc_.value - auc(p[60:, 1], TRUTH[60:] == "yes")) < 0.1


def test_new_rows_may_come_in_any_form(tmp_path):
    extra = {"vip": FRAME["visits"] > 2, "zone": FRAME.index % 3, "city": FRAME["city"].astype("category")}
    frame = FRAME.assign(**extra)
    model = pickle.loads(pickle.dumps(alauc.fit(frame, "label", kinds={"zone": "category"})))
    expected = model.decision_function(frame)
    new = frame.drop(columns=["id", "label"]).iloc[:, ::-1].rename(columns=str.upper).assign(notes="x")
    new.to_csv(tmp_path / "new.csv", index=False)
    new.to_csv(tmp_path / "german.csv", index=False, sep=";", decimal=",")
    new.to_parquet(tmp_path / "new.parquet")
    for rows in new, tmp_path / "new.csv", tmp_path / "german.csv", str(tmp_path / "new.parquet"):
        np.testing.assert_allclose(model.decision_function(rows), expected, atol=1e-8)


def test_one_ambiguous_row_is_read_as_the_table_was(tmp_path):
    frame = FRAME.assign(since=FRAME["since"].dt.strftime("%d/%m/%Y"), code=[f"0{i % 3}" for i in range(200)])
    frame.loc[7, ["since", "spend"]] = "03/11/2023", 1.234
    for name, rows in {"table.csv": frame, "new.csv": frame.iloc[[7]]}.items():
        rows.to_csv(tmp_path / name, index=False, sep=";", decimal=",")
    model = alauc.fit(tmp_path / "table.csv", "label")
    alone, among = (model.decision_function(tmp_path / name) for name in ("new.csv", "table.csv"))
    assert alone[0] == pytest.approx(among[7], abs=1e-8)


def test_odd_new_rows_are_scored_with_a_note_or_refused_by_name():
    model = alauc.fit(FRAME, "label")
    scored = model.scored(FRAME[:3].assign(city="Oslo", spend=["12", "lots", None], since=None))
    notes = " ".join(scored.attrs["notes"])
    assert (
        scored["alauc_probability"].between(0, 1).all() and "'city', 3 cells" in notes and "'lots'" in notes
    )
    with pytest.raises(ValueError, match="lack columns that the model uses: 'visits'"):
        model.predict(FRAME.drop(columns="visits"))
    with pytest.raises(ValueError, match="no rows"):
        model.predict(FRAME[:0])
    with pytest.raises(ValueError, match="no labels yet, and a model needs two classes"):
        alauc.fit(FRAME.assign(label=None), "label")


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_arrays_and_sparse_matrices(form):
    frame, y = made_up(300, 2, 0)
    model = alauc.fit(form(frame[:100]), y[:100])
    assert auc(model.decision_function(form(frame[100:])), y[100:]) > 0.9
    with pytest.raises(ValueError, match="8 columns"):
        model.predict(form(frame.iloc[:, :5]))


def test_three_classes():
    truth = pd.qcut(FRAME["visits"], 3, labels=["low", "mid", "high"]).astype(str)
    frame, classes = FRAME.assign(label=truth.where(FRAME.index < 70)), ["low", "mid", "high"]
    model, ranked = (function(frame, "label", classes=classes) for function in (alauc.fit, alauc.rank))
    columns = [*ADDED, "alauc_class"]
    pd.testing.assert_frame_equal(
        model.scored(frame)[columns], ranked.sort_index()[columns], check_dtype=False
    )
    np.testing.assert_allclose(model.predict_proba(frame).sum(1), 1, atol=1e-6)
    assert np.mean(model.predict(frame) == truth) > 0.85 and "each class against the rest" in model.summary_


def test_the_command_uses_the_kept_answers_and_loses_no_file(tmp_path, capsys):
    table, new, out, batch = (tmp_path / f"{name}.csv" for name in ("t", "new", "scored", "next"))
    FRAME.to_csv(table, index=False)
    FRAME.drop(columns="label")[150:].to_csv(new, index=False)
    for _ in range(2):
        said = command(
            capsys, "suggest", table, "--label", "label", "-o", batch, "--ranked", tmp_path / "r.csv"
        )[1]
        rows = as_typed(batch)
        rows.assign(label=TRUTH[rows["id"].astype(int) // 2].to_numpy()).to_csv(batch, index=False)
    assert "90% interval" in said and "20 more labels are likely to add" in said and "most: visits" in said

    out.write_text("my notes")
    status, said = command(capsys, "score", new, "--from", table, "--label", "label", "-o", out)
    scored, ranked = as_typed(out).set_index("id"), as_typed(tmp_path / "r.csv").set_index("id")
    assert status == 0 and "80 labelled" in said and scored.index.tolist() == FRAME["id"][150:].tolist()
    assert scored["alauc_score"].equals(ranked["alauc_score"][scored.index])
    assert (tmp_path / "scored.copy1.csv").read_text() == "my notes"
    for kept in new, table, tmp_path / "t.label.answers.csv":
        status, said = command(capsys, "score", new, "--from", table, "--label", "label", "-o", kept)
        assert status == 1 and "would overwrite" in said


@pytest.mark.parametrize("most_refitted", [quality.MOST_REFITTED, (0, 0)], ids=["by rounds", "one by one"])
def test_the_interval_covers_from_no_signal_to_much(most_refitted, monkeypatch):
    monkeypatch.setattr(quality, "MOST_REFITTED", most_refitted)
    found = []
    for seed, slope in enumerate(np.linspace(0, 1.5, 12)):
        frame, y = made_up(2_000, slope, seed)
        model = alauc.fit(frame[:700], [*y[:200], *[None] * 500])
        found.append([*model.auc_, auc(model.decision_function(frame[700:]), y[700:])])
    value, low, high, reached = np.transpose(found)
    assert np.mean((low < reached) & (reached < high)) > 0.8
    assert np.mean(high - low) < 0.22 and np.abs(value - reached).mean() < 0.05
    assert model.importances_.index[:2].tolist() == ["c", "f"]


def test_noise_is_called_no_better_than_chance_and_given_modest_probabilities():
    warned, skills = 0, []
    for frame, y in (made_up(2_000, 0, seed) for seed in range(8)):
        model = alauc.fit(frame[:700], [*y[:200], *[None] * 500])
        warned += "no better than chance" in model.summary_
        skills.append(1 - np.mean((model.predict_proba(frame[700:])[:, 1] - y[700:]) ** 2) / y[700:].var())
    assert warned >= 6 and np.mean(skills) > -0.02
    assert "chance" not in alauc.fit(*made_up(150, 1, 0)).summary_


def test_each_round_is_foretold_by_the_rounds_before_and_charted():
    frame, y = made_up(500, 1, 0)
    table, filled = frame.assign(y=None), []
    for _ in range(4):
        picks = alauc.suggest(table, "y", answers=filled)
        filled.append(picks.assign(y=y[picks.index]))
    tables = tables_for(table, "y", "steer", None, 0, filled, False, {})
    [told] = tables.forecast.foretold
    assert told.known.tolist() == [20] * 20 + [40] * 20 + [60] * 20
    np.testing.assert_allclose(told.scores[-20:], picks["alauc_score"], atol=0.02)
    rounds = auc_by_round(tables)
    assert rounds.index.tolist() == [20, 40, 60, 80] and tuple(rounds.loc[60]) == picks.attrs["auc"]
    assert calibration(tables)["rate"].mean() == pytest.approx(told.labels.mean())
    assert precision_at_top(tables).round(9).is_monotonic_decreasing
