import numpy as np
import pytest
from scipy import sparse
from sklearn.naive_bayes import BernoulliNB, GaussianNB
from sklearn.utils.estimator_checks import check_estimator

import alauc
from alauc.learn.encoding import Encoder
from alauc.learn.models import start_model
from alauc.studies.bayes_reference import both_models


@pytest.mark.parametrize("name", ["credit-g", "diabetes", "vote", "breast-cancer", "ionosphere", "colic"])
def test_every_output_equals_scikit_learns(name):
    pool = np.arange(1, 280, 2)
    ours, theirs = models = both_models(name, np.arange(0, 280, 20))
    for model in models:
        model.add(2, 1)
        model.remove(20)
    ahead = [np.concatenate([*model.look_ahead(pool[:3], pool)]) for model in models]
    np.testing.assert_allclose(*ahead, rtol=1e-4, atol=1e-4)
    assert ours.scores(pool) == pytest.approx(theirs.scores(pool), abs=1e-7)
    X = Encoder().fit_transform(alauc.load(name)[0])
    assert ours.posteriors_of([ours.snapshot()], X[pool])[0] == pytest.approx(
        theirs.posteriors(pool), abs=1e-7
    )


def test_tiny_variances_cost_the_look_ahead_no_precision():
    X, y = np.random.default_rng(0).random((30, 4)), np.array([1, 0, 0, 0, 1])
    model = start_model(alauc.NaiveBayes(var_smoothing=1e-9), X, range(4), y[:4])
    joint = GaussianNB().fit(X[:5], y).predict_joint_log_proba(X)
    assert next(model.look_ahead(np.array([4]), np.arange(30)))[0, 1] == pytest.approx(
        np.diff(joint)[:, 0], 1e-5
    )


def test_sparse_tables():
    rng = np.random.default_rng(0)
    words, y = (rng.random((80, 30)) < 0.2) * 1.0, rng.integers(3, size=80)
    ours = alauc.NaiveBayes().fit(sparse.csr_array(words), y).predict_proba(words)
    assert ours == pytest.approx(BernoulliNB().fit(words, y).predict_proba(words))
    X, rows, pool = np.c_[words, rng.random(80)], np.arange(20), np.arange(20, 80)
    models = [
        start_model(alauc.NaiveBayes(), table, rows, y[rows] > 0) for table in (X, sparse.csr_matrix(X))
    ]
    for model in models:
        model.add(25, 1)
    np.testing.assert_allclose(*(next(model.look_ahead(pool[:4], pool)) for model in models), atol=1e-5)
    np.testing.assert_allclose(*(model.scores_of([model.snapshot()], X) for model in models), atol=1e-8)


def test_labels_of_one_class_give_laplaces_estimate():
    X = np.random.default_rng(0).random((10, 3))
    model = start_model(alauc.NaiveBayes(), X, [0, 1, 2], [0, 0, 0])
    assert model.posteriors(np.arange(5)) == pytest.approx([1 / 5] * 5)
    negative, positive = next(model.look_ahead(np.array([9]), np.arange(5)))[0]
    assert negative == pytest.approx([np.log(1 / 5)] * 5) and np.ptp(positive) > 0


def test_it_is_a_scikit_learn_classifier():
    assert not [
        r for r in check_estimator(alauc.NaiveBayes(), on_skip=None, on_fail=None) if r["status"] == "failed"
    ]
    with pytest.raises(ValueError, match="alpha must be a positive number"):
        alauc.NaiveBayes(alpha=0).fit([[0], [1]], [0, 1])


def test_every_sampler_runs_on_it():
    curves = alauc.run(
        "credit-a",
        list(alauc.SAMPLERS),
        learner=alauc.NaiveBayes(),
        n_queries=3,
        repeats=1,
        max_folds=1,
        n_jobs=1,
    )
    assert set(curves["sampler"]) == set(alauc.SAMPLERS) and (curves["auc"] > 0.6).all()
