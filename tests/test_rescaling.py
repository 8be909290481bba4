"""SVM(scaling="labelled") against libsvm, refitted from cold on rows scaled by hand."""

import literal
import numpy as np
import pytest
from scipy import sparse
from scipy.special import expit
from test_svm import KERNELS, ahead

import alauc
from alauc.learn.models import start_model
from alauc.learn.multiclass import for_classes
from alauc.learn.svm import exponents, incremental, smo

EVERY = np.arange(90)


def problem(seed):
    """Numbers in odd units, rare marks that start out constant, a constant column and repeated rows."""
    rng = np.random.default_rng(seed)
    numbers = rng.normal(size=(90, 8))
    y = (numbers[:, :3].sum(1) + rng.normal(size=90) > 0).astype(int)
    marks = rng.random((90, 6)) < [0.03, 0.03, 0.05, 0.5, 0.95, 0.97]
    X = np.c_[numbers * 10.0 ** np.arange(-3, 5) + 5, marks, np.full(90, 7.0)]
    X[80:], y[:2] = X[:10], (0, 1)
    return X, y, rng


def check(model, svm, X, y, labeled, atol=2e-4):
    def expected(rows, labels):
        return literal.train(svm, X, rows, labels)[0]

    np.testing.assert_allclose(model.scores(EVERY), expected(labeled, y[labeled]), atol=atol, rtol=atol)
    candidates = np.setdiff1d(EVERY, labeled)[::7]
    for x, pair in zip(candidates, ahead(model, candidates, EVERY[::-1]), strict=True):
        for label in (0, 1):
            wanted = expected([*labeled, x], [*y[labeled], label])[::-1]
            np.testing.assert_allclose(pair[label], wanted, atol=atol, rtol=atol)


@pytest.mark.parametrize("C", [0.02, 1.0, 10.0])
@pytest.mark.parametrize("kernel", KERNELS, ids=lambda k: k["kernel"])
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix], ids=["dense", "sparse"])
def test_adding_removing_and_looking_ahead_match_cold_refits(form, kernel, C, monkeypatch):
    if kernel["kernel"] == "rbf":
        monkeypatch.setattr(incremental, "solve_cold", lambda *_: pytest.fail("fell back on libsvm"))
    X, y, rng = problem(int(C))
    svm, labeled = alauc.SVM(**kernel, gamma=0.3, C=C, scaling="labelled"), [0, 1]
    model, snapshots, history = start_model(svm, form(X), labeled, y[labeled]), [], []
    for step in range(80):
        if len(labeled) > 2 and rng.random() < 0.3:
            model.remove(labeled.pop(rng.integers(2, len(labeled))))
        else:
            labeled.append(rng.choice(np.setdiff1d(EVERY, labeled)))
            model.add(labeled[-1], y[labeled[-1]])
        if step % 20 == 19:
            check(model, svm, X, y, labeled, 2e-4 if kernel["kernel"] == "rbf" else 2e-3)
        snapshots.append(model.snapshot())
        history.append(model.scores(EVERY))
    np.testing.assert_allclose(model.scores_of(snapshots, form(X)), history, atol=1e-6, rtol=1e-6)
    fitted = svm.fit(form(X[labeled]), y[labeled])
    for rows in (X, form(X)):
        np.testing.assert_allclose(fitted.decision_function(rows), history[-1], atol=2e-3)
    np.testing.assert_allclose(fitted.predict_proba(X)[:, 1], model.posteriors(EVERY), atol=2e-3)


@pytest.mark.parametrize("route", ["usual", "large table", "polishing fails"])
def test_a_column_whose_labelled_range_is_tiny_loses_no_precision(route, monkeypatch):
    if route == "large table":
        monkeypatch.setattr(exponents, "MAX_ROWS", 0)
    if route == "polishing fails":
        monkeypatch.setattr(smo, "polish", lambda *_: False)
    X, y, _ = problem(4)
    X[:20, 0] = 5 + 1e-12 * np.arange(20)
    svm = alauc.SVM(gamma=0.3, scaling="labelled")
    model = start_model(svm, X, range(20), y[:20])
    check(model, svm, X, y, list(range(20)))
    for row in range(20, 30):
        model.add(row, y[row])
    check(model, svm, X, y, list(range(30)))


@pytest.mark.parametrize("calibration", ["weka", "platt"])
def test_each_look_ahead_model_is_calibrated_afresh(calibration):
    X, y, _ = problem(5)
    svm = alauc.SVM(gamma=0.3, calibration=calibration, scaling="labelled")
    model = start_model(svm, X, range(30), y[:30])
    for x, pair in zip(range(30, 50), ahead(model, range(30, 50), EVERY, log_odds=True), strict=True):
        for label in (0, 1):
            _, expected = literal.train(svm, X, [*range(30), x], [*y[:30], label])
            np.testing.assert_allclose(expit(pair[label]), expit(expected), atol=2e-3)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix], ids=["dense", "sparse"])
def test_the_units_of_the_columns_do_not_matter(form):
    X, y, rng = problem(6)
    other = X * rng.uniform(0.1, 10, X.shape[1]) + rng.normal(size=X.shape[1])
    svm = alauc.SVM(scaling="labelled")
    first, second = (start_model(svm, table, range(30), y[:30]).scores(EVERY) for table in (X, form(other)))
    np.testing.assert_allclose(first, second, atol=1e-6)


def test_starting_with_no_labels_or_one_class():
    X, y, _ = problem(7)
    svm = alauc.SVM(gamma=0.3, scaling="labelled")
    model, negatives = start_model(svm, X, [], []), np.flatnonzero(y == 0)[:4].tolist()
    assert (ahead(model, [3], EVERY)[0, :, 0] == [-1, 1]).all()
    for row in negatives:
        model.add(row, 0)
    assert set(model.scores(EVERY)) == {-1}
    same, other = ahead(model, [1], EVERY)[0]
    np.testing.assert_allclose(same, -1, atol=1e-6)
    np.testing.assert_allclose(other, literal.train(svm, X, [*negatives, 1], [0, 0, 0, 0, 1])[0], atol=1e-4)


def test_three_classes():
    X, _, _ = problem(8)
    y, svm = np.digitize(X[:, 3], [4.5, 5.5]), alauc.SVM(gamma=0.3, scaling="labelled")
    model = start_model(for_classes(svm, 3), X, range(10), y[:10])
    for row in range(10, 40):
        model.add(row, y[row])
    expected = svm.fit(X[:40], y[:40]).predict_proba(X)
    np.testing.assert_allclose(model.posteriors(EVERY), expected, atol=1e-3)
    np.testing.assert_allclose(model.posteriors_of([model.snapshot()], X)[0], expected, atol=1e-3)
