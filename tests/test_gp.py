import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.special import ndtr
from sklearn.datasets import make_blobs
from sklearn.linear_model import LogisticRegression
from sklearn.utils.estimator_checks import parametrize_with_checks

import alauc
from alauc.experiment.trial import query, start_state
from alauc.learn.encoding import Encoder
from alauc.learn.gp import fitting, forecast
from alauc.learn.gp.basis import Basis, _interpolated
from alauc.learn.gp.inference import Sites
from alauc.learn.gp.kernel import _PRECISION, WEIGHT_SPREAD, WEIGHTS, Kernel, usual_settings
from alauc.learn.gp.posterior import Posterior, Watched
from alauc.learn.learners import named_learner
from alauc.learn.models import start_model
from alauc.learn.multiclass import for_classes
from alauc.samplers.batch import pick_batch
from alauc.samplers.gp_steer import Outlook, _weights
from alauc.samplers.steer import steer, steer_multiclass
from alauc_core import auc

GP = alauc.GP()


def problem(n=300, width=6, rule=lambda X: 2 * X[:, 0] - X[:, 1], seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, width))
    return X, (rng.random(n) < ndtr(rule(X))) * 1


def with_a_bag(X):
    return sparse.hstack([X, sparse.random(len(X), 2_000, 0.03, rng=0)], "csr")


@parametrize_with_checks([GP])
def test_it_is_a_scikit_learn_classifier(estimator, check):
    check(estimator)


@pytest.mark.parametrize("form", [np.array, with_a_bag])
def test_the_gradient_is_that_of_the_log_posterior(form):
    X, y = problem(40)
    basis, sites = Basis(X := form(X)), Sites(y)
    points, usual = basis(X), usual_settings(basis)
    settings = usual + np.random.default_rng(0).normal(size=len(usual))

    def log_posterior(settings):
        K, off = Kernel(basis, settings)(points, points) + np.diag(1 / sites.precision), settings - usual
        prior = off[:WEIGHTS] @ _PRECISION @ off[:WEIGHTS] + np.sum(off[WEIGHTS:] ** 2) / WEIGHT_SPREAD**2
        return -(np.linalg.slogdet(K)[1] + sites.means @ np.linalg.solve(K, sites.means) + prior) / 2

    kernel, bag = Kernel(basis, settings), points.bag_products(points)
    K, curve = kernel.parts(points, points, bag)
    np.testing.assert_allclose(K.diagonal(), kernel.diagonal(points))
    root, weights = sites.solve(K)
    gradient = kernel.gradient(points, bag, curve, (np.outer(weights, weights) - root.T @ root) / 2)
    steps = 1e-5 * np.eye(len(usual))
    numerical = [(log_posterior(settings + step) - log_posterior(settings - step)) / 2e-5 for step in steps]
    np.testing.assert_allclose(gradient, numerical, atol=1e-5)


def test_a_fit_and_its_updates_agree_with_the_exact_posterior():
    X, y = problem(30)
    points = (basis := Basis(X))(X)
    kernel = Kernel(basis, usual_settings(basis) + 0.7)
    posterior = Posterior(fitting.exact_fit(kernel, points[:5], y[:5])).told(points[5:8], y[5:8])
    root = np.linalg.cholesky(kernel(points, points) + 1e-8 * np.eye(30))
    p = ndtr(np.random.default_rng(0).normal(size=(200_000, 30)) @ root.T)
    likelihood = np.where(y[:8], p[:, :8], 1 - p[:, :8]).prod(1)
    exact = likelihood @ p[:, 8:] / likelihood.sum()
    np.testing.assert_allclose(ndtr(posterior.believe(points[8:]).scores), exact, atol=0.02)


def test_the_low_rank_form_is_exact_at_full_rank_and_takes_over_from_many_labels(monkeypatch):
    X, y = problem(900)
    points = (basis := Basis(X))(X)
    kernel, few = Kernel(basis, usual_settings(basis) + 0.5), (points[:80], y[:80])
    fits = fitting.exact_fit(kernel, *few), fitting.low_rank_fit(kernel, *few, points[:80])
    np.testing.assert_allclose(*(Posterior(fit).believe(points).scores for fit in fits), atol=1e-3)
    np.testing.assert_allclose(fits[0].left_out, fits[1].left_out, atol=0.01)

    monkeypatch.setattr(fitting, "TUNED_ON", (400, 400))
    exact = start_model(GP, X, range(600), y[:600]).posteriors(np.arange(600, 900))
    monkeypatch.setattr(fitting, "RANKS", (100, 100))
    model = start_model(GP, X, range(600), y[:600])
    assert len(model.posterior.fit.points) == 100
    assert np.abs(model.posteriors(np.arange(600, 900)) - exact).mean() < 0.01


@pytest.mark.parametrize("form", [np.array, with_a_bag])
def test_looking_ahead_is_adding_and_removing_puts_the_model_back(form):
    X, y = problem(120)
    model, pool = start_model(GP, form(X), range(60), y[:60]), np.arange(70, 120)
    model.add(60, y[60])
    before, [ahead] = model.scores(pool), model.look_ahead(np.array([61, 62]), pool)
    for i, label in np.ndindex(2, 2):
        model.add(61 + i, label)
        np.testing.assert_allclose(model.scores(pool), ahead[i, label], atol=1e-7)
        model.remove(61 + i)
    np.testing.assert_array_equal(model.scores(pool), before)
    model.remove(60)
    model.remove(3)
    rest = np.delete(np.arange(60), 3)
    np.testing.assert_array_equal(model.scores(pool), start_model(GP, form(X), rest, y[rest]).scores(pool))


def test_watched_rows_follow_updates_refits_and_removals():
    X, y = problem()
    model, rows = start_model(alauc.GP(), X, range(40), y[:40]), np.arange(200, 300)
    watched = Watched(model.points[rows])
    for row in range(40, 52):
        model.add(row, y[row])
        if row % 5 == 3:  # another label in the place of one that the watched rows have seen
            model.remove(row - 1)
        np.testing.assert_allclose(watched.scores(model.posterior), model.scores(rows), atol=1e-8)


def test_curves_are_interpolated_together_as_numpy_does_each():
    rng = np.random.default_rng(0)
    knots, heights = np.sort(rng.normal(size=30)), rng.normal(size=(11, 30))
    x = np.concatenate([3 * rng.normal(size=200), knots])
    expected = [np.interp(x, knots, curve) for curve in heights]
    np.testing.assert_allclose(_interpolated(x, knots, heights), expected, atol=1e-12)


def test_counting_many_labels_together_leaves_the_estimate_as_it_was(monkeypatch):
    z, noise = np.random.default_rng(0).normal(size=(2, 5_000))
    told = forecast.Foretold((z > noise) * 1, z, z, np.full(len(z), len(z)))
    together = forecast.expected_auc(z[:500], told, len(z))[0]
    monkeypatch.setattr(forecast, "_MANY", np.inf)
    assert together == pytest.approx(forecast.expected_auc(z[:500], told, len(z))[0], abs=1e-4)


def test_snapshots_score_as_the_model_did_then():
    X, y = problem()
    model, rows, snapshots, seen = start_model(GP, X, range(30), y[:30]), np.arange(200, 300), [], []
    for row in range(30, 45):
        model.add(row, y[row])
        snapshots.append(model.snapshot())
        seen.append(model.scores(rows))
    assert len({id(snapshot.fit) for snapshot in snapshots}) > 2
    np.testing.assert_allclose(model.scores_of(snapshots, X[rows]), seen, atol=1e-7)
    np.testing.assert_allclose(model.scores_of(snapshots[::-1], X[rows]), seen[::-1], atol=1e-7)


@pytest.mark.parametrize(
    ("width", "rule", "least"),
    [
        (8, lambda X: 3 * np.sign(X[:, 0] * X[:, 1]), 0.95),
        (8, lambda X: np.where(np.abs(X[:, 0]) > 1.2, 2, -2), 0.95),
        (150, lambda X: 2 * X[:, 0] - 1, 0.92),
    ],
    ids=["interaction", "thresholds", "one column of many"],
)
def test_it_learns_what_logistic_regression_cannot(width, rule, least):
    X, y = problem(1_200, width, rule)
    ours, theirs = (
        auc(learner.fit(X[:200], y[:200]).decision_function(X[200:]), y[200:])
        for learner in (alauc.GP(), LogisticRegression())
    )
    assert ours > least > theirs + 0.05


def test_a_categorys_columns_share_a_weight():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {name: rng.choice(list("abcd")[:k], 200) for name, k in {"a": 2, "b": 3, "c": 4}.items()}
    )
    basis = Basis(Encoder("centred").fit_transform(frame.assign(x=rng.normal(size=200))))
    assert basis.groups[:9].tolist() == [0, 1, 1, 1, 2, 2, 2, 2, 3]


@pytest.mark.parametrize("letters", ["abcdefghijklmnopqrst", "的一是不了人我在有他这为之大来以个中上们"])
def test_text_is_learnt_without_spaces_beside_a_number(letters):
    rng = np.random.default_rng(0)
    has_word, size = rng.random(500) < 0.3, rng.normal(size=500)
    texts = ["".join(rng.choice(list(letters), 20)) + letters[:4] * int(word) for word in has_word]
    frame, y = pd.DataFrame({"text": texts, "size": size}), (has_word | (size > 1)) * 1
    model = alauc.fit(frame[:150], y[:150], kinds={"text": "text"})
    assert auc(model.decision_function(frame[150:]), y[150:]) > 0.95


def test_the_outlook_follows_the_posterior_through_guesses():
    X, y = problem()
    model = start_model(GP, X, range(40), y[:40])
    x, reference = model.believe(np.arange(40, 90)), model.believe(np.arange(100, 300))
    outlook, weights = Outlook(model.posterior, x, reference), _weights(reference)
    outlook.suppose(3, 1)
    outlook.suppose(7, 0)
    after = model.posterior.told(x.points[[3, 7]], np.array([1, 0]))
    x, reference = after.believe(x.points), after.believe(reference.points)
    moves = after.covariance(x, reference)
    squares = (moves - (moves @ weights)[:, None]) ** 2 @ weights
    p = ndtr(x.scores)
    step_squared = np.exp(-(x.scores**2)) / (2 * np.pi * (1 + x.variance) * p * (1 - p))
    np.testing.assert_allclose(outlook.utilities(), np.sqrt(x.variance) * step_squared * squares, rtol=1e-5)


@pytest.mark.parametrize("name", alauc.SAMPLERS)
def test_every_sampler_runs_on_it_and_leaves_it_as_it_was(name):
    X, y = problem(80)
    state = start_state(GP, X, range(15), y[:15], n_candidates=10)
    before = state.model.scores(state.pool)
    assert len(set(pick_batch(alauc.SAMPLERS[name], state, 4)) & set(state.pool)) == 4
    np.testing.assert_array_equal(state.model.scores(state.pool), before)


TABLES = {
    "constant": np.ones_like,
    "two distinct rows": lambda X: (X[:, :1] > 0) * 1.0,
    "outlier": lambda X: np.vstack([X[:-1], X[-1] * 1e9]),
    "sparse": lambda X: sparse.csr_array(np.maximum(X, 0)),
    "wide": lambda X: np.tile(X, 120),
    "only a bag": lambda X: sparse.eye(len(X), 5_000, format="csr"),
    "an empty bag": lambda X: sparse.csr_array((len(X), 5_000)),
}


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_awkward_tables_are_labelled_from_nothing_to_the_last_row(table):
    X, y = problem(50)
    state = start_state(GP, TABLES[table](X), [], [])
    query(state, steer, y, 50, batch_size=25)
    assert sorted(state.labeled) == list(range(50)) and np.isfinite(state.model.scores(state.labeled)).all()


def test_a_refitted_learner_gets_the_gps_picks():
    X, y = problem()
    states = [start_state(learner, X, range(15), y[:15]) for learner in (GP, LogisticRegression())]
    for state in states:
        query(state, steer, y, 10, batch_size=5)
    assert states[0].labeled.tolist() == states[1].labeled.tolist()


def test_steer_beats_random_labels():
    data = problem(1_500, 15, lambda X: X[:, 0] - X[:, 1] + X[:, 2] - 2)
    options = {"folds": 3, "repeats": 2, "n_queries": 60, "batch_size": 20, "n_jobs": 1, "reuse": False}
    curves = alauc.run(data, ["steer", "random"], learner=GP, **options).query("n_labeled > 35")
    means = curves.groupby("sampler")["auc"].mean()
    assert means["steer"] > means["random"] + 0.01


def test_four_classes():
    X, y = make_blobs(200, centers=4, random_state=1)
    state = start_state(for_classes(GP, 4), X, range(6), y[:6])
    query(state, steer_multiclass, y, 30, batch_size=10)
    assert np.mean(state.model.scores(state.pool).argmax(1) == y[state.pool]) > 0.9


def test_the_old_default_is_one_name_away_and_the_new_needs_no_compiler():
    assert named_learner("svm").get_params() == alauc.SVM(C=2.0).get_params()
    code = "import sys, alauc.cli.suggest, alauc.cli.score; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_it_takes_more_labels_than_the_svm_and_fewer_with_many_classes():
    X, y = problem(6_000)
    assert len(start_model(alauc.GP(), X, range(6_000), y)) == 6_000
    start_model(for_classes(alauc.GP(), 3), X, range(6_000), np.arange(6_000) % 3)
    with pytest.raises(ValueError, match="past the limit of 5,000"):
        start_model(for_classes(alauc.GP(), 50), X, range(6_000), np.arange(6_000) % 50)
