from functools import partial

import literal
import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

import alauc
import alauc_core as core
from alauc.experiment.protocol import Design, read_data
from alauc.experiment.trial import Settings, initial_rows
from alauc.learn.encoding import Encoder

run = partial(alauc.run, n_queries=5, repeats=2, max_folds=2, n_jobs=1, reuse=False)


def test_curves_are_tidy_and_paired():
    curves = run(["vote", "colic"])
    assert list(curves) == ["dataset", "sampler", "fold", "repeat", "n_labeled", "auc", "queried"]
    assert len(curves) == 2 * 8 * 2 * 2 * 6
    start = curves[curves.n_labeled == 15]
    assert start.queried.isna().all() and curves.queried.isna().sum() == len(start)
    assert (start.groupby(["dataset", "fold", "repeat"]).auc.nunique() == 1).all()
    assert (curves.groupby(["dataset", "sampler", "fold", "repeat"]).queried.nunique() == 5).all()


def test_a_curve_is_scikit_learns_auc_on_the_queried_rows():
    curve = run("credit-a", "estauc", n_queries=12).query("fold == 1 and repeat == 1")
    settings, (X, y) = Settings(alauc.PAPER_SVM), alauc.load("credit-a")
    design = Design(read_data("credit-a")[0], settings, Encoder())
    train, test = design.splits[1]
    rows = [*train[initial_rows(design.fold(1), settings, 1)], *curve.queried.dropna()]
    assert not set(rows) & set(test)
    encode = Encoder().fit(X.iloc[train]).transform
    for n, found in zip(curve.n_labeled, curve.auc, strict=True):
        scores, _ = literal.train(alauc.PAPER_SVM, encode(X), rows[:n], y[rows[:n]])
        assert found == pytest.approx(roc_auc_score(y[test], scores[test]))


def test_breast_cancer_has_seven_folds_and_runs_out_of_pool():
    curves = run("breast-cancer", "closest", n_initial=100, n_queries=150, max_folds=None, repeats=1)
    assert curves.groupby("fold").n_labeled.max().tolist() == [245] * 7


def test_every_sampler_can_empty_the_pool():
    X, y = alauc.load("vote")
    curves = run((X[:44], y[:44]), folds=2, n_queries=99, repeats=1)
    assert (curves.groupby("sampler").n_labeled.max() == 22).all()
    assert (curves[curves.n_labeled == 22].groupby("fold").auc.nunique() == 1).all()


def test_results_depend_on_the_seed_but_not_on_workers_or_company():
    samplers = ["estauc", "rans", "random"]
    together = run("colic", samplers)
    pd.testing.assert_frame_equal(run("colic", samplers, n_jobs=2), together)
    alone = pd.concat([run("colic", sampler) for sampler in samplers], ignore_index=True)
    pd.testing.assert_frame_equal(alone, together)
    assert run(alauc.load("colic"), samplers).auc.equals(together.auc)
    assert not run("colic", samplers, seed=1).queried.equals(together.queried)


def test_workers_never_run_other_code_than_the_caller(monkeypatch):
    monkeypatch.setattr(core.State, "draw", lambda self, rows: int(rows.max()))
    pd.testing.assert_frame_equal(run("vote", "random", n_jobs=2), run("vote", "random"))


def test_rare_positives_are_redrawn_or_refused_by_count():
    X, y = np.random.default_rng(0).random((200, 3)), np.arange(200) < 2
    assert run((X, y), "closest", folds=2, repeats=5).auc.notna().all()
    with pytest.raises(ValueError, match="198.*2"):
        run((X, y), "closest")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"data": "votes"}, "Did you mean 'vote'"),
        ({"data": []}, "No data set"),
        ({"data": np.zeros((9, 2))}, r"\(X, y\)"),
        ({"data": (np.zeros((9, 2)), [0, 1])}, "9 rows and y has 2"),
        ({"samplers": ["estuac"]}, "Did you mean 'estauc'"),
        ({"samplers": [lambda s: 0, lambda s: 1]}, "both called"),
        ({"samplers": [lambda s: s.labeled[0]]}, "one row of state.pool"),
        ({"samplers": [lambda s: s.pool]}, "one row of state.pool"),
        ({"n_initial": 1000}, "nothing to query"),
        ({"n_queries": 1.5}, "n_queries must be a whole number"),
        ({"n_candidates": 0}, "n_candidates"),
        ({"posteriors": "true"}, "known posteriors"),
        ({"learner": "svm"}, "scikit-learn classifier"),
        ({"learner": LogisticRegression(C=-1)}, "'C' parameter"),
    ],
)
def test_bad_arguments_name_the_cause(options, message):
    with pytest.raises(ValueError, match=message):
        run(**{"data": "vote", "samplers": ["closest"], **options})
