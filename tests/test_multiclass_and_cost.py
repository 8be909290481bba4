from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import entropy
from sklearn.datasets import load_iris, make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

import alauc
from alauc.experiment.measures import cost_error
from alauc.experiment.trial import start_state
from alauc.learn.multiclass import OneAgainstRest, for_classes
from alauc.samplers.multiclass import MULTICLASS
from alauc_core import learn

SVM = alauc.SVM(gamma=0.3)
SMALL = {"n_initial": 6, "n_queries": 6, "repeats": 1, "folds": 3, "n_jobs": 1, "progress": False}
IRIS = load_iris()
FLOWERS = IRIS.data, IRIS.target_names[IRIS.target]


def state(n_classes, seed, learner=None, **options):
    X, y = make_classification(40, 5, n_informative=3, n_classes=n_classes, flip_y=0.1, random_state=seed)
    return start_state(learner or for_classes(SVM, n_classes), X, range(14), y[:14], **options), y


def by_refitting(s, value):
    """Σ_y P(y|x) value(a classifier fitted from nothing to L and (x, y)), for each x of the pool."""
    p = s.model.posteriors(s.pool)
    p = np.c_[1 - p, p] if p.ndim == 1 else p
    if s.truth is not None:
        p = np.c_[1 - s.truth, s.truth][s.pool]
    refit = alauc.SVM(gamma=0.3).fit
    return np.array(
        [
            sum(
                w * value(refit(s.X[[*s.labeled, x]], [*s.labels, y]), s.X[s.pool]) for y, w in enumerate(own)
            )
            for x, own in zip(s.pool, p, strict=True)
        ]
    )


def assert_best(sampler, s, utility):
    assert utility[s.pool == sampler(s)] >= utility.max() - 1e-3 * np.ptp(utility)


def pairs(fitted, U):
    p = fitted.predict_proba(U)
    return sum((np.outer(q, 1 - q) * (q[:, None] > q)).sum() for q in p.T)


@pytest.mark.parametrize("seed", range(2))
def test_multiclass_samplers_maximise_their_formulas(seed):
    s, _ = state(3, seed)
    p = alauc.SVM(gamma=0.3).fit(s.X[s.labeled], s.labels).predict_proba(s.X[s.pool])
    assert s.model.posteriors(s.pool) == pytest.approx(p, abs=1e-4)
    assert_best(MULTICLASS["closest"], s, np.sort(p)[:, -2] / p.max(1))
    assert_best(MULTICLASS["ers"], s, by_refitting(s, lambda m, U: -entropy(m.predict_proba(U).T).sum()))
    assert_best(MULTICLASS["estauc"], s, by_refitting(s, pairs))


@pytest.mark.parametrize("name", ["closest", "ers", "estauc", "random"])
def test_given_two_classes_the_multiclass_forms_pick_as_the_binary_ones(name):
    bayes = alauc.NaiveBayes()  # whose threshold is at even odds
    (binary, y), (general, _) = state(2, 0, bayes), state(2, 0, OneAgainstRest(bayes, 2))
    for _ in range(6):
        pick = alauc.SAMPLERS[name](binary)
        assert MULTICLASS[name](general) == pick
        learn(binary, pick, y[pick])
        learn(general, pick, y[pick])


@pytest.mark.parametrize("learner", [alauc.SVM(), alauc.NaiveBayes(), LogisticRegression(C=30)])
def test_run_scores_hand_and_tills_auc(learner):
    samplers = ["random"] if isinstance(learner, LogisticRegression) else list(MULTICLASS)
    curves = alauc.run(FLOWERS, samplers, learner=learner, measures="accuracy", **SMALL)
    last = curves.query("n_labeled == 12").set_index(["sampler", "fold"])
    for trial, rows in alauc.predictions(curves, 12, FLOWERS).groupby(["sampler", "fold"]):
        assert last["accuracy"][trial] == pytest.approx((rows["label"] == rows["predicted"]).mean())
        if not isinstance(
            learner, alauc.NaiveBayes
        ):  # whose probabilities round to 1, while its log-odds still rank
            expected = roc_auc_score(
                rows["label"], rows.filter(like="probability").round(13), multi_class="ovo"
            )
            assert last["auc"][trial] == pytest.approx(expected, abs=1e-9)
    assert last["auc"].mean() > 0.85


def test_batches_mixed_data_sets_and_a_class_not_yet_seen():
    data = {"three": FLOWERS, "two": (IRIS.data, IRIS.target == 1)}
    options = SMALL | {"n_initial": 2, "batch_size": 3}
    together = alauc.run(data, list(MULTICLASS), **options)
    alone = alauc.run({"two": data["two"]}, list(MULTICLASS), reuse=False, **options)
    pd.testing.assert_frame_equal(together.query("dataset == 'two'").reset_index(drop=True), alone)
    assert not together.dropna().duplicated(["dataset", "sampler", "fold", "queried"]).any()


@pytest.mark.parametrize(
    "options, message",
    [
        ({"samplers": "ranc"}, "'ranc' has no multiclass form"),
        ({"samplers": alauc.SAMPLERS["rar"]}, "'rar' has no multiclass form"),
        ({"samplers": alauc.cost_sampler(0.1, 0.5)}, "no multiclass form"),
        ({"samplers": "random", "measures": "cost_curve"}, "is for 2 classes"),
        ({"samplers": "random", "measures": cost_error(np.eye(4))}, "is for 4 classes"),
        ({"samplers": "random", "posteriors": "true"}, "needs two classes"),
    ],
)
def test_what_has_no_multiclass_form_says_so(options, message):
    with pytest.raises(ValueError, match=message):
        alauc.run(FLOWERS, **options, **SMALL)


@pytest.mark.parametrize("known", [False, True])
def test_the_cost_sampler_minimises_the_expected_envelope(known):
    s, _ = state(2, 1)
    s = replace(s, truth=np.random.default_rng(0).random(40)) if known else s
    picks = set()
    for low, high in (0.0, 1.0), (0.05, 0.3), (0.7, 0.9):

        def cost(fitted, U, costs=np.linspace(low, high, 501)):  # noqa: B008
            p = s.truth[s.pool] if known else fitted.predict_proba(U)[:, 1]
            p = p[fitted.decision_function(U).argsort()]
            fnr, tnr = (np.r_[0, q.cumsum()] / q.sum() for q in (p, 1 - p))
            return (np.outer(costs, fnr) + np.outer(1 - costs, 1 - tnr)).min(1).mean()

        assert_best(alauc.cost_sampler(low, high), s, -by_refitting(s, cost))
        picks.add(alauc.cost_sampler(low, high)(s))
    assert len(picks) > 1
