import tracemalloc

import literal
import numpy as np
import pytest
from scipy import sparse
from scipy.special import expit
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import parametrize_with_checks

import alauc
from alauc.learn.models import MAX_LABELS, start_model
from alauc.learn.svm import cold, incremental, kernels, solver
from alauc.learn.svm.logistic import fit_logistic

KERNELS = [{"kernel": "rbf"}, {"kernel": "linear"}, {"kernel": "poly", "degree": 2, "coef0": 1.0}]


def problem(kind, seed, n=90):
    rng = np.random.default_rng(seed)
    X = rng.random((n, 2 if kind == "singular" else 6))
    if kind == "singular":
        X = np.round(X * 3) / 3
    if kind in ("duplicates", "opposites", "near-duplicates"):
        X = X[rng.integers(0, 30, n)]
    if kind == "near-duplicates":
        X += 1e-6 * rng.normal(size=X.shape)
    noise = 0 if kind == "duplicates" else 0.4
    return X, (X.mean(1) + noise * rng.normal(size=n) / 3 > 0.5).astype(int), rng


def libsvm(settings, X, rows, labels):
    return SVC(tol=1e-7, **settings).fit(X[rows], labels).decision_function(X)


def ahead(model, candidates, rows, **options):
    return np.concatenate(list(model.look_ahead(np.array(candidates), rows, **options)))


@pytest.fixture
def no_rescue(monkeypatch):
    """The engine must get there itself, and not by falling back on libsvm."""
    monkeypatch.setattr(incremental, "solve_cold", lambda *_: pytest.fail("fell back on libsvm"))


@pytest.mark.parametrize("C", [0.02, 1.0, 20.0])  # at 0.02 hardly any support vector is free
@pytest.mark.parametrize("kernel", KERNELS, ids=lambda k: k["kernel"])
@pytest.mark.parametrize("kind", ["plain", "duplicates", "opposites", "singular"])
def test_long_add_and_remove_sequences_match_libsvm(kind, kernel, C, no_rescue):
    X, y, rng = problem(kind, seed=int(C))
    settings, every = {**kernel, "gamma": 0.5, "C": C}, np.arange(len(y))
    labeled, compared = [0], 0
    model = start_model(alauc.SVM(**settings), X, labeled, y[labeled])
    for step in range(200):
        if len(labeled) > 70 or (len(labeled) > 1 and rng.random() < 0.35):
            model.remove(labeled.pop(rng.integers(len(labeled))))
        else:
            labeled.append(rng.choice(np.setdiff1d(every, labeled)))
            model.add(labeled[-1], y[labeled[-1]])
        if step % 20 == 19 and np.ptp(y[labeled]):
            x = np.setdiff1d(every, labeled)[0]
            for label, scores in enumerate(ahead(model, [x], every)[0]):
                expected = libsvm(settings, X, [*labeled, x], [*y[labeled], label])
                np.testing.assert_allclose(scores, expected, atol=1e-3)
            np.testing.assert_allclose(
                model.scores(every), libsvm(settings, X, labeled, y[labeled]), atol=1e-3
            )
            compared += 1
    assert compared >= 8


@pytest.mark.parametrize("seed", range(24))
def test_ill_conditioned_problems_end_optimal(seed):
    X, y, rng = problem("near-duplicates", seed, n=60)
    C = rng.choice([0.01, 1, 30])
    model = start_model(alauc.SVM(**KERNELS[seed % 3], gamma=rng.choice([0.01, 2.0]), C=C), X, [0], y[:1])
    for row in range(1, 60):
        model.add(row, y[row])
    for row in range(20):
        model.remove(row)
    rows, beta, (sign, _), _ = model.snapshot()
    alpha, margin = sign * beta[1:] / C, sign * model.scores(rows) - 1
    assert abs(beta[1:].sum()) < 1e-4 * C
    assert alpha.min() > -1e-4 and alpha.max() < 1 + 1e-4
    assert (margin[alpha > 1e-6] < 1e-3).all() and (margin[alpha < 1 - 1e-6] > -1e-3).all()


@pytest.mark.parametrize("label", [0, 1])
def test_a_single_class(label, no_rescue):
    X, _, _ = problem("plain", 0)
    every = np.arange(len(X))
    model = start_model(alauc.SCALED_ONCE_SVM, X, range(5), [label] * 5)
    assert set(model.scores(every)) == {2 * label - 1}
    assert ((model.posteriors(every) > 0.5) == label).all()
    expected = libsvm({"gamma": 0.25}, X, list(range(6)), [label] * 5 + [1 - label])
    np.testing.assert_allclose(ahead(model, [5], every)[0, 1 - label], expected, atol=1e-4)
    assert np.isfinite(ahead(model, [5], every, log_odds=True)).all()


@pytest.mark.parametrize("calibration", ["weka", "platt"])
@pytest.mark.parametrize("n_labeled", [8, 50])
def test_each_look_ahead_model_is_calibrated_afresh(calibration, n_labeled):
    X, y, _ = problem("plain", 3)
    svm, every = alauc.SVM(gamma=2.0, calibration=calibration), np.arange(len(y))
    model = start_model(svm, X, range(n_labeled), y[:n_labeled])
    before = model.scores(every)
    for x, pair in zip(range(60, 66), ahead(model, range(60, 66), every, log_odds=True), strict=True):
        for label in (0, 1):
            _, expected = literal.train(svm, X, [*range(n_labeled), x], [*y[:n_labeled], label])
            np.testing.assert_allclose(expit(pair[label]), expit(expected), atol=2e-3)
    assert (model.scores(every) == before).all()


@pytest.mark.parametrize("seed", range(30))
def test_calibration_matches_scipy(seed):
    rng = np.random.default_rng(seed)
    labels = np.append([0, 1], rng.random(rng.choice([4, 40, 1500])) < rng.choice([0.05, 0.5])).astype(int)
    scores = (labels * rng.choice([3, 6, 30]) + rng.normal(size=len(labels))) * 10.0 ** rng.integers(-3, 3)
    for calibration in ("weka", "platt"):
        (a, b, _), (slope, intercept) = (
            fit_logistic(scores, labels, calibration),
            literal.logistic(scores, labels, calibration),
        )
        grid = np.linspace(scores.min(), scores.max(), 200)
        np.testing.assert_allclose(expit(a * grid + b), expit(slope * grid + intercept), atol=2e-3)


def test_probabilities_never_run_against_the_scores():
    slope, intercept, _ = fit_logistic(np.array([3.0, 2, 1, 0]), np.array([0, 0, 0, 1]), "weka")
    assert slope == 0 and expit(intercept) == pytest.approx(0.25)


def test_failed_paths_are_solved_cold(monkeypatch):
    X, y, _ = problem("plain", 1)
    model, every = start_model(alauc.SVM(), X, range(30), y[:30]), np.arange(len(y))
    expected, follow = ahead(model, [40, 41], every, log_odds=True), solver.look_ahead
    monkeypatch.setattr(solver, "look_ahead", lambda *a: (*(0 * v for v in follow(*a)[:2]), np.arange(4)))
    np.testing.assert_allclose(ahead(model, [40, 41], every, log_odds=True), expected, atol=1e-3)


@pytest.mark.parametrize("change", ["large-pool", "small-cache", "sparse", "cold-start"])
def test_every_route_gives_the_same_model(change, monkeypatch):
    X, y, rng = problem("opposites", 2, n=700)
    pool = rng.permutation(np.arange(60, 700))

    def outputs(X):
        model = start_model(alauc.SVM(), X, range(40), y[:40])
        for row in range(40, 60):
            model.add(row, y[row])
            model.scores(pool)
        model.remove(3)
        return model.posteriors(pool), ahead(model, pool[:25], pool), model.scores_of([model.snapshot()], X)

    expected = outputs(X)
    if change == "large-pool":
        monkeypatch.setattr(kernels, "CACHED_POOL", 0)
        monkeypatch.setattr(kernels, "BLOCK_VALUES", 1)
        monkeypatch.setattr(incremental, "HELD_SCORES", 10_000)
    monkeypatch.setattr(kernels, "CACHE_VALUES", 700 * (70 if change == "small-cache" else 700))
    monkeypatch.setattr(incremental, "COLD_START", 10 if change == "cold-start" else 300)
    for got, wanted in zip(outputs(sparse.csr_matrix(X) if change == "sparse" else X), expected, strict=True):
        np.testing.assert_allclose(got, wanted, atol=1e-4)


def test_a_large_pool_keeps_no_square_matrix():
    X = np.random.default_rng(0).random((60_000, 3))
    tracemalloc.start()
    model = start_model(alauc.SVM(), X, range(20), np.arange(20) % 2)
    assert ahead(model, [30, 31], np.arange(20, 60_000)).shape == (2, 2, 59_980)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 200e6  # the square would be 14 GB in single precision


def test_limits_and_bad_settings_are_refused():
    X = np.zeros((MAX_LABELS + 1, 1))
    with pytest.raises(ValueError, match="limit of 5,000"):
        start_model(alauc.SVM(), X, range(len(X)), np.arange(len(X)) % 2)
    for settings, message in [({"kernel": "rfb"}, "rbf"), ({"C": 0}, "C must"), ({"gamma": "auto"}, "scale")]:
        with pytest.raises(ValueError, match=message):
            alauc.SVM(**settings).fit(X[:4], [0, 1, 0, 1])
    with pytest.raises(ValueError, match="not labelled"):
        start_model(alauc.SVM(), X, [0, 1], [0, 1]).remove(2)


def test_a_problem_that_libsvm_cannot_finish_is_refused(monkeypatch):
    monkeypatch.setattr(cold, "MOST_STEPS", 100_000)
    X, y, _ = problem("plain", 0, n=160)
    svm = alauc.SVM(C=1e8, gamma=1e-3)
    for train in (lambda: svm.fit(X, y), lambda: start_model(svm, X, range(160), y)):
        with pytest.raises(ValueError, match=r"did not converge.*Lower C"):
            train()


def known_differences(svm):
    reason = "as with SVC, the margin and the probabilities can put a row on different sides"
    return {"check_classifiers_train": reason} if svm.scaling == "labelled" else {}


@parametrize_with_checks(
    [alauc.SVM(), alauc.SVM(scaling="labelled")], expected_failed_checks=known_differences
)
def test_scikit_learn_conventions(estimator, check):
    check(estimator)
