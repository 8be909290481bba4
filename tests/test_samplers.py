from dataclasses import replace

import literal
import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import chisquare, rankdata
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

import alauc
import alauc_core as core
from alauc.experiment.protocol import Design, read_data
from alauc.experiment.trial import Settings, first_state, query, run_trial, start_state
from alauc.learn.encoding import Encoder


def state_after(dataset, n_queries, learner=alauc.PAPER_SVM, posteriors="estimated", n_candidates=10):
    settings = Settings(learner, n_candidates=n_candidates)
    fold = Design(read_data(dataset, posteriors)[0], settings, Encoder()).fold(0)
    state = first_state(fold, settings, 0)
    query(state, core.random_cs, fold.y, n_queries)
    return state


class Recording(core.State):
    def best(self, rows, utility, then=None):
        pick, self.utility = super().best(rows, utility, then), utility
        return pick


@pytest.mark.parametrize(
    ("dataset", "n_queries", "calibration", "posteriors"),
    [
        ("breast-cancer", 40, "weka", "estimated"),
        ("vote", 0, "weka", "estimated"),
        ("ionosphere", 60, "weka", "estimated"),
        ("diabetes", 25, "platt", "estimated"),
        ("gaussian-0-5", 30, "weka", "true"),
    ],
)
def test_look_ahead_samplers_follow_the_literal_formulas(dataset, n_queries, calibration, posteriors):
    svm = alauc.SVM(gamma=0.25, calibration=calibration)
    state = Recording(**vars(state_after(dataset, n_queries, svm, posteriors)) | {"rule_out": False})
    candidates = state.candidates()
    reference = literal.utilities(svm, state, candidates)
    for name in ("ers", "ers-true-weights", "estauc", "rar", "rar-literal"):
        pick, expected = alauc.SAMPLERS[name](state), reference[name]
        slack = 0.01 * np.ptp(expected) + 1e-9
        assert expected[candidates == pick][0] >= expected.max() - slack, name
        assert np.ptp(state.utility - expected) <= 2 * slack, name


@pytest.mark.parametrize(("name", "merit"), [("rar", "estauc"), ("rar-margin", "margin")])
def test_rar_breaks_ties_as_asked(name, merit):
    rng = np.random.default_rng(0)
    y = np.arange(40) % 2
    X = rng.normal(size=(40, 2)) + 9 * y[:, None]  # so far apart that no label reorders the classes
    svm = alauc.SVM(gamma=0.02)
    state = start_state(svm, X, range(16), y[:16], n_candidates=None)
    reference = literal.utilities(svm, state, state.pool)
    assert np.ptp(reference["rar"]) < 1e-9
    utility = Recording(**vars(state))
    pick = alauc.SAMPLERS[name](utility)
    assert reference[merit][state.pool == pick][0] == pytest.approx(reference[merit].max(), rel=1e-6)


class Fixed:
    def __init__(self, h):
        self.h = np.array(h, dtype=float)

    def scores(self, rows):
        return self.h[rows]


def fixed_state(positives, negatives, pool, seed=0, **options):
    h, n = [*positives, *negatives, *pool], len(positives) + len(negatives)
    labels, rng = np.array([1] * len(positives) + [0] * len(negatives)), np.random.default_rng(seed)
    rows = np.arange(len(h))
    return core.State(Fixed(h), None, rows[:n], labels, rows[n:], rng, rng.random(len(h)), **options)


def picked_scores(sampler, *layout, **options):
    states = (fixed_state(*layout, seed=seed, **options) for seed in range(60))
    return {state.model.h[sampler(state)] for state in states}


@pytest.mark.parametrize(
    ("sampler", "positives", "negatives", "pool", "expected"),
    [
        (core.closest, [1], [-1], [0.5, -0.2, 3], {-0.2}),
        (core.closest, [1], [-1], [0.2, -0.2, 3], {0.2, -0.2}),
        (core.ranc, [2, 0.5], [-1], [0.4, 0.5, 0.7, 3], {0.7}),
        (core.ranc, [2], [-1], [0.4, 1.5], {1.5}),
        (core.rans, [2, -0.5], [0.5, -2], [-1, -0.5, -0.1, 0.3, 1], {-0.1, 0.3}),
        (core.rans, [1, 2], [-1, -2], [-1.5, 0, 0.5, 1.5], {0, 0.5}),
        (core.rans, [1, 2], [-1, -2], [-3, -1.5, 1.5, 3], {-1.5, 1.5}),
        (core.rans, [1], [-1], [-3, 3], {-3, 3}),
        (core.rans, [], [-1], [-3, 3], {3}),
    ],
)
def test_cheap_samplers_on_worked_rankings(sampler, positives, negatives, pool, expected):
    assert picked_scores(sampler, positives, negatives, pool) == expected


@pytest.mark.parametrize(
    ("candidate_filter", "expected"),
    [("closest", {0.1, -0.3}), ("random", {0.1, -0.3, 2, -4}), ("none", {0.1, -0.3, 2, -4})],
)
def test_candidate_filters(candidate_filter, expected):
    options = {"n_candidates": 2, "candidate_filter": candidate_filter}
    assert picked_scores(core.random_cs, [1], [-1], [2, 0.1, -4, -0.3], **options) == expected
    size = len(fixed_state([1], [-1], [0.5] * 6, **options).candidates())
    assert size == (6 if candidate_filter == "none" else 2)


def test_random_is_uniform():
    state = fixed_state([1], [-1], range(5))
    assert chisquare(np.bincount([core.random(state) for _ in range(2000)])[2:]).pvalue > 0.01


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("seed", range(12))
def test_ordered_pairs_equals_the_double_sum(seed, dtype):
    rng = np.random.default_rng(seed)
    n = rng.integers(1, 60)
    scores = rng.normal(size=(3, 2, n)).round(seed % 3 * 2).astype(dtype)  # gives ties, and −0 beside 0
    for p in (rng.random(n), rng.random(n) < 0.4):
        expected = [p @ literal.below(row) @ (1.0 - p) for row in scores.reshape(-1, n)]
        np.testing.assert_allclose(core.ordered_pairs(scores, p).ravel(), expected, rtol=1e-5, atol=1e-4)


@pytest.mark.parametrize("side", [-1, 1])
def test_estimated_pairs_keep_their_precision_when_the_model_is_sure_of_one_class(side):
    z = (side * np.random.default_rng(0).normal(14, 1, 1200)).astype(np.float32)
    expected = expit(z.astype(float)) @ literal.below(z) @ expit(-z.astype(float))
    assert core.self_ordered_pairs(z) == pytest.approx(expected, rel=1e-4)


def test_label_counts_stay_exact_on_long_rows():
    rng = np.random.default_rng(0)
    scores, positive = rng.permutation(50_000).astype(np.float32), rng.random(50_000) < 0.5
    P = positive.sum()
    assert core.ordered_pairs(scores, positive) == rankdata(scores)[positive].sum() - P * (P + 1) / 2


@pytest.mark.parametrize("name", sorted(set(alauc.SAMPLERS)))
def test_no_pick_depends_on_hidden_labels_or_the_test_fold(name):
    settings, sampler = Settings(alauc.PAPER_SVM, n_candidates=20), alauc.SAMPLERS[name]
    [data] = read_data("colic")
    design = Design(data, settings, Encoder())
    fold = design.fold(0)
    trial = run_trial(fold, settings, sampler, 0, 6)

    seen = [*fold.rows[first_state(fold, settings, 0).labeled], *trial.queried]
    X, y = data.X.copy(), 1 - data.y
    y[seen] = data.y[seen]
    X.loc[design.splits[0][1], X.select_dtypes("number").columns] *= -7
    design.data = replace(data, X=X, y=y)
    changed = run_trial(design.fold(0), settings, sampler, 0, 6)
    assert changed.queried.tolist() == trial.queried.tolist()
    assert changed.auc.tolist() != trial.auc.tolist()


@pytest.mark.parametrize(
    "learner",
    [make_pipeline(StandardScaler(), LogisticRegression()), RidgeClassifier(), DecisionTreeClassifier()],
    ids=["pipeline", "no-probabilities", "no-margin"],
)
def test_any_classifier_works_by_refitting(learner):
    options = {"n_queries": 2, "n_candidates": 3, "repeats": 1, "max_folds": 1, "reuse": False, "n_jobs": 1}
    curves = alauc.run("vote", learner=learner, **options)
    assert len(curves) == 8 * 3
    assert curves.auc.min() > 0.6
    assert curves.equals(alauc.run("vote", learner=learner, **options))


def test_refitting_the_svm_agrees_with_the_engine():
    fast = state_after("diabetes", 20)
    slow = start_state(make_pipeline(alauc.PAPER_SVM), fast.X, fast.labeled, fast.labels, pool=fast.pool)
    x = fast.candidates()
    np.testing.assert_allclose(core.estimated_auc(slow, x), core.estimated_auc(fast, x), rtol=1e-4)


def test_nan_utilities_are_an_error():
    with pytest.raises(ValueError, match="NaN"):
        core.closest(fixed_state([1], [-1], [0.5, np.nan]))
