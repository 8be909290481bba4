import io

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn import model_selection as ms
from sklearn.base import clone
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import FunctionTransformer

import alauc
from alauc.experiment.measures import Measure
from alauc.experiment.protocol import Design, read_data
from alauc.experiment.splits import SPLITS, RarePositives, make_splits
from alauc.experiment.summary import summarize
from alauc.experiment.transfer import retrained
from alauc.experiment.trial import Settings, initial_rows
from alauc.present.diagnostics import GRID, confusion_matrices, mean_curve, threshold_curves

X, y = make_classification(60, 5, flip_y=0.15, random_state=0)
SMALL = {"n_initial": 6, "n_queries": 8, "repeats": 2, "n_jobs": 1, "progress": False}
AS_IS = FunctionTransformer(np.asarray)


@pytest.fixture(scope="module")
def vote():
    return alauc.run("vote", ["random", "closest"], max_folds=2, **SMALL)


def refitted(learner, folds, curves):
    """Each fold's test rows and its last model, trained from nothing."""
    design = Design(read_data((X, y))[0], Settings(learner, 6), AS_IS, folds)
    for number, rows in curves.groupby("fold"):
        fold = design.fold(number)
        labeled = [*fold.rows[initial_rows(fold, design.settings, 0)], *rows["queried"].dropna()]
        yield design.splits[number][1], labeled, clone(learner).fit(X[labeled], y[labeled])


@pytest.mark.parametrize("learner", [alauc.SVM(gamma=0.3), alauc.NaiveBayes(), LogisticRegression()])
def test_measures_are_those_of_a_model_trained_on_the_queried_rows(learner):
    options = SMALL | {"repeats": 1, "learner": learner, "folds": 3, "encoder": AS_IS}
    curves = alauc.run((X, y), "closest", measures=["f1", "mse", "training_error"], **options)
    last = curves[curves["n_labeled"] == 14].itertuples()
    for row, (test, labeled, model) in zip(last, refitted(learner, 3, curves), strict=True):
        assert row.f1 == pytest.approx(metrics.f1_score(y[test], model.predict(X[test])))
        assert row.mse == pytest.approx(
            metrics.brier_score_loss(y[test], model.predict_proba(X[test])[:, 1]), abs=1e-4
        )
        assert row.training_error == pytest.approx(1 - model.score(X[labeled], y[labeled]))


def test_rescoring_runs_no_sampler_and_remembers_the_settings():
    calls = []

    def first(state):
        calls.append(1)
        return state.pool[0]

    options = SMALL | {"learner": alauc.SVM(C=5), "folds": "bootstrap", "seed": 3, "max_folds": 2}
    direct = alauc.run((X, y), first, measures=["mse", "f2"], reuse=False, **options)
    calls.clear()
    again = alauc.rescore(direct.drop(columns=["mse", "f2"]), ["mse", "f2"], (X, y))
    pd.testing.assert_frame_equal(again, direct)
    assert not calls


def test_saved_shuffled_and_thinned_curves_score_alike(vote):
    whole = alauc.rescore(vote, "f1")
    saved = pd.read_csv(io.StringIO(vote.sample(frac=1, random_state=0).to_csv(index=False)))
    thin = alauc.rescore(saved, "f1", every=3)
    assert sorted(set(thin["n_labeled"])) == [6, 9, 12, 14]
    both = thin.merge(whole, on=["sampler", "fold", "repeat", "n_labeled"])
    assert len(both) == len(thin) and both["f1_x"].equals(both["f1_y"])
    assert "f1" not in vote


def test_summaries_know_that_less_error_is_better(vote):
    curves = alauc.rescore(vote, {"error": "error", "accuracy": "accuracy", "mine": "error"})
    areas = [summarize(curves, name).overall["area"]["closest"] for name in ("error", "accuracy", "mine")]
    assert areas == pytest.approx([areas[0]] * 3) and areas[0] != 0


@pytest.mark.parametrize(
    "call, message",
    [
        (lambda c: alauc.rescore(c, "f1", learner=alauc.NaiveBayes()), "do not give the AUCs"),
        (lambda c: alauc.rescore(c, "f1", seed=1), "Pass the data, learner"),
        (lambda c: alauc.rescore(c, "f1", sead=1), "Did you mean 'seed'"),
        (lambda c: alauc.rescore(c[c["n_labeled"] != 9], "f1"), "skips or repeats"),
        (lambda c: alauc.rescore(c[c["n_labeled"] > 6], "f1"), "skips or repeats"),
        (lambda c: alauc.rescore(c.assign(dataset="mine"), "f1"), "need their data"),
        (lambda c: alauc.rescore(c.drop(columns="queried"), "f1"), "queried"),
        (lambda c: alauc.rescore(c, Measure("one", lambda p: 1.0)), "one for each model"),
        (lambda c: alauc.predictions(c, 99), "from 6 to 14"),
        (lambda c: threshold_curves(alauc.predictions(c, [6, 7])), "one number of labels"),
    ],
)
def test_curves_that_cannot_be_scored_get_a_message(vote, call, message):
    with pytest.raises(ValueError, match=message):
        call(vote)


def test_plotted_curves_enclose_their_measures(vote):
    found = alauc.predictions(vote, 10)
    assert (found["label"] == alauc.load("vote")[1].to_numpy()[found["row"]]).all()
    scored = alauc.rescore(vote, ["average_precision", "cost_curve", "recall"]).query("n_labeled == 10")
    means = scored.groupby("sampler", sort=False).mean(numeric_only=True)
    for kind, measure in {
        "roc": "auc",
        "precision-recall": "average_precision",
        "cost": "cost_curve",
    }.items():
        assert np.trapezoid(mean_curve(found, kind), GRID, axis=0) == pytest.approx(means[measure], abs=2e-3)
    assert len(threshold_curves(found).axes) == 3
    shown = [ax.images[0].get_array()[1, 1] for ax in confusion_matrices(found).axes]
    assert shown == pytest.approx(means["recall"], abs=0.01)


@pytest.mark.parametrize("name", SPLITS)
def test_named_splits_are_seeded_disjoint_and_stratified(name):
    splits, again = (make_splits(name, X, y, None, 0) for _ in range(2))
    for (train, test), (_, same) in zip(splits, again, strict=True):
        assert sorted([*train, *test]) == list(range(60)) and np.array_equal(test, same)
        assert len(test) == 1 or abs(y[test].mean() - y.mean()) < 0.2


def test_the_bootstrap_leaves_out_one_row_in_e():
    labels = np.arange(5000) % 2
    shares = [len(test) / 5000 for _, test in make_splits("bootstrap", labels, labels, None, 0)]
    assert np.mean(shares) == pytest.approx(1 / np.e, abs=0.01)


def test_rare_positives_are_rare_on_both_sides():
    labels = np.arange(760) % 2
    for split in make_splits(RarePositives(0.05), labels, labels, None, 0):
        assert [labels[rows].mean() for rows in split] == [0.05, 0.05]


def test_leave_one_out_pools_predictions_before_auc():
    learner = LogisticRegression()
    options = SMALL | {"repeats": 1, "learner": learner, "encoder": AS_IS, "n_queries": 2}
    curves = alauc.run((X[:20], y[:20]), "random", folds="leave-one-out", measures="error", **options)
    assert curves["n_labeled"].tolist() == [6, 7, 8] and (curves["fold"] == -1).all()
    design = Design(read_data((X[:20], y[:20]))[0], Settings(learner, 6), AS_IS, "leave-one-out")
    starts = (fold.rows[initial_rows(fold, design.settings, 0)] for fold in map(design.fold, range(20)))
    scores = np.array(
        [clone(learner).fit(X[rows], y[rows]).decision_function(X[[i]])[0] for i, rows in enumerate(starts)]
    )
    assert curves["auc"][0] == pytest.approx(metrics.roc_auc_score(y[:20], scores))
    assert curves["error"][0] == pytest.approx(np.mean((scores > 0) != y[:20]))
    with pytest.raises(ValueError, match="Give `run` the measures"):
        alauc.rescore(curves, "f1", (X[:20], y[:20]))
    with pytest.raises(ValueError, match="one class, even pooled"):
        alauc.run((X, y), "random", folds="leave-one-out", max_folds=1, **options)


@pytest.mark.parametrize("folds", [3, ms.GroupKFold(3), ms.GroupShuffleSplit(3)])
def test_no_group_is_both_queried_and_tested(folds):
    groups = np.arange(60) // 5
    curves = alauc.run((X, y), "random", folds=folds, groups=groups, **SMALL)
    tested = alauc.predictions(curves, 6, (X, y), groups=groups).groupby("fold")["row"]
    for fold, rows in tested:
        asked = curves.loc[curves["fold"] == fold, "queried"].dropna().to_numpy(int)
        assert set(groups[asked]).isdisjoint(groups[rows])


@pytest.mark.filterwarnings("ignore:The groups parameter is ignored")
@pytest.mark.parametrize(
    "folds, groups, message",
    [
        ("bootstap", None, "Did you mean 'bootstrap'"),
        ("holdout", np.arange(60) // 5, "both sides"),
        (3, [1, 2], "a group for each"),
        ([(range(40), range(39, 60))], None, "Row 39 is both"),
        ([(range(40), [70])], None, "positions among"),
        (RarePositives(0.9), None, "keeps"),
        (2.5, None, "whole number"),
    ],
)
def test_splits_that_leak_or_make_no_sense_are_refused(folds, groups, message):
    with pytest.raises(ValueError, match=message):
        alauc.run((X, y), "random", folds=folds, groups=groups, **SMALL)


def test_retraining_the_runs_own_learner_gives_its_curve_and_another_learner_its_own(vote):
    learners = {"own": alauc.PAPER_SVM, "other": LogisticRegression()}
    found = retrained(vote, learners, 12, n_jobs=1).set_index(["learner", "sampler", "fold", "repeat"])["auc"]
    stored = vote[vote["n_labeled"] == 12].set_index(["sampler", "fold", "repeat"])["auc"]
    assert (found["own"] - stored).abs().max() < 1e-9
    assert (found["other"] - stored).abs().max() > 1e-3
    with pytest.raises(ValueError, match="from 6 to 14"):
        retrained(vote, learners, 99)
