from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse
from scipy.special import ndtr
from sklearn.datasets import make_blobs, make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import alauc
from alauc.experiment.trial import query, start_state
from alauc.learn import teacher as teaching
from alauc.learn.multiclass import for_classes
from alauc.learn.teacher import Features, fit_teacher
from alauc.samplers import steer as steering
from alauc.samplers.steer import expected_gain, steer, steer_multiclass, teacher_of, utilities
from alauc_core import auc, closest

SVM = alauc.SVM(gamma=0.2)


def problem(n=70, width=5, **options):
    return make_classification(n, width, flip_y=0.1, random_state=0, **options)


def literal_kernel(teacher, A, B):
    A, B = A * teacher.relevance.astype(float), B * teacher.relevance.astype(float)
    distances = ((A[:, None] - B) ** 2).sum(-1)
    return 1 + teacher.linear * A @ B.T + teacher.curved / (1 + teacher.bend * distances / 2)


def literal_gain(scores, positive_with):
    """Over both labels and all pairs: P(right order) − P(wrong order), halved. Ties add nothing."""
    pairs = [np.sign(h[:, None] - h) * (p[:, None] - p) for h, p in zip(scores, positive_with, strict=True)]
    return np.mean(pairs[0] + pairs[1]) / 4


def test_utilities_follow_the_literal_formulas():
    X, y = problem()
    state = start_state(SVM, X, range(25), y[:25], n_candidates=12)
    candidates, found = utilities(state, [state])
    teacher, Z = teacher_of(state, Features(X)), Features(X)[np.arange(len(X))]

    cross, root = literal_kernel(teacher, Z, Z[:25]), teacher.root.astype(float)
    covariance = literal_kernel(teacher, Z, Z) - cross @ root.T @ root @ cross.T
    spread = np.sqrt(1 + covariance.diagonal())
    z = cross @ teacher.weights / spread
    p, slope = ndtr(z), np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi) / spread
    expected = []
    for x in candidates:
        fits = (SVC(gamma=0.2, tol=1e-9).fit(X[[*range(25), x]], [*y[:25], label]) for label in (0, 1))
        scores = [fit.decision_function(X).round(5) for fit in fits]
        together = slope[x] * covariance[x] * slope
        gain = literal_gain(scores, [(1 - p[x]) * p - together, p[x] * p + together])
        expected.append(gain + np.mean(together**2) / (p[x] * (1 - p[x])))
    np.testing.assert_allclose(found, expected, atol=0.03 * np.ptp(expected))


def test_gain_counts_ties_half_and_is_the_auc_when_labels_are_certain():
    rng = np.random.default_rng(0)
    scores, y = rng.integers(-3, 4, (4, 2, 30)).astype(np.float32), (rng.random(30) < 0.3).astype(np.float32)
    found = expected_gain(scores, np.ones(4, np.float32), y, np.zeros((4, 30), np.float32))
    np.testing.assert_allclose(found, (auc(scores[:, 1], y) - 0.5) * y.mean() * (1 - y.mean()), atol=1e-6)


def test_the_teacher_agrees_with_the_exact_posterior():
    X, y = problem(30)
    Z, rng = Features(X)[np.arange(30)], np.random.default_rng(0)
    teacher = fit_teacher(Z[:6], y[:6]).told(Z[6], y[6]).told(Z[7], y[7])
    root = np.linalg.cholesky(literal_kernel(teacher, Z, Z) + 1e-6 * np.eye(30))
    chance = ndtr(rng.normal(size=(200_000, 30)) @ root.T)  # draws from the prior, weighted by the labels
    weight = np.where(y[:8], chance[:, :8], 1 - chance[:, :8]).prod(1)
    belief = teacher.believe(Z[8:])
    np.testing.assert_allclose(belief.p, np.average(chance[:, 8:], 0, weight), atol=0.03)
    apart = np.triu_indices(22, 1)
    exact = np.cov(chance[:, 8:].T, aweights=weight)[apart]
    error = teacher.label_covariance(belief, belief)[apart] - exact
    assert np.linalg.norm(error) < 0.25 * np.linalg.norm(exact)


def test_the_teacher_finds_the_columns_that_matter():
    X = np.random.default_rng(0).normal(size=(600, 10))
    y, Z = (X[:, 3] * X[:, 7] > 0) * 1, Features(X)[np.arange(600)]
    teacher = fit_teacher(Z[:150], y[:150])
    assert set(teacher.relevance.argsort()[-2:]) == {3, 7}
    assert auc(teacher.believe(Z[150:]).p, y[150:]) > 0.95
    assert np.ptp(fit_teacher(Z[:150], y[:150], relevances=False).relevance) == 0


def test_memory_changes_no_pick():
    X, y = problem(200)
    state = start_state(SVM, X, range(10), y[:10])
    for _ in range(12):
        query(state, steer, y, 4, batch_size=2)
        warm, cold = (replace(state, rng=np.random.default_rng(0), memory=m) for m in (state.memory, {}))
        np.testing.assert_array_equal(utilities(warm, [warm]), utilities(cold, [cold]))
    state.labels = 1 - state.labels  # as after a correction
    np.testing.assert_array_equal(
        teacher_of(state, Features(X)).weights, teacher_of(replace(state, memory={}), Features(X)).weights
    )


def test_a_long_table_is_scaled_like_a_short_one(monkeypatch):
    X, rows = np.exp(problem(300)[0]), np.arange(0, 300, 7)
    kept = Features(X)[rows]
    monkeypatch.setattr(teaching, "KEPT", 100)
    np.testing.assert_allclose(Features(X)[rows], kept, atol=1e-5)
    np.testing.assert_allclose(Features(sparse.csr_matrix(X))[rows], kept, atol=1e-5)


TABLES = {
    "constant": lambda X: np.ones_like(X),
    "two distinct rows": lambda X: (X[:, :1] > 0) * 1.0,
    "outlier": lambda X: np.vstack([X[:-1], X[-1] * 1e6]),
    "sparse": lambda X: sparse.csr_array(np.maximum(X, 0)),
    "wide": lambda X: np.tile(X, 80),
    "wide and sparse": lambda X: sparse.hstack([X, sparse.eye(len(X), 5000)], "csr"),
}


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_awkward_tables_are_labelled_to_the_last_row(table):
    X, y = problem(40)
    state = start_state(SVM, TABLES[table](X), np.flatnonzero(y)[:2], [1, 1])
    query(state, steer, y, 38)
    assert sorted(state.labeled) == list(range(40))


@pytest.mark.parametrize("learner", [LogisticRegression(), DecisionTreeClassifier(), alauc.NaiveBayes()])
def test_other_learners(learner):
    X, y = problem()
    state = start_state(learner, X, range(15), y[:15], n_candidates=5)
    candidates, utility = utilities(state, [state], gain=True, lesson=False)
    assert len(candidates) == 5 and set(candidates) <= set(state.pool)
    assert utility.min() > 0  # every look-ahead model is expected to rank better than chance


def test_a_learner_that_must_be_refitted_is_not_fitted_for_each_candidate(monkeypatch):
    X, y = problem()
    state = start_state(LogisticRegression(), X, range(15), y[:15])
    monkeypatch.setattr(LogisticRegression, "fit", None)
    assert steer(state) in state.pool


def test_many_labels_fall_back_on_closest(monkeypatch):
    monkeypatch.setattr(steering, "MOST_LABELS", 20)
    X, y = problem()
    state = start_state(SVM, X, range(21), y[:21])
    assert steer(state) == closest(state)


def test_three_classes():
    X, y = make_blobs(90, centers=3, cluster_std=2.5, random_state=0)
    state = start_state(for_classes(SVM, 3), X, range(9), y[:9])
    query(state, steer_multiclass, y, 12, batch_size=4)
    assert len(set(state.labeled)) == 21
    assert set(state.labels[9:]) == {0, 1, 2}


def test_it_beats_random_where_few_columns_matter():
    data = make_classification(900, 12, n_informative=3, n_clusters_per_class=3, random_state=1)
    options = {"folds": 3, "repeats": 2, "n_queries": 50, "n_jobs": 1, "reuse": False}
    means = alauc.run(data, ["steer", "random"], **options).groupby("sampler")["auc"].mean()
    assert means["steer"] > means["random"] + 0.01
