from functools import partial

import numpy as np
import pytest
from scipy.special import expit, softmax
from sklearn import metrics

from alauc.experiment.measures import (
    Predictions,
    cost_curve,
    cost_error,
    f_beta,
    higher_is_better,
    read_measures,
)
from alauc.samplers.cost import envelope, hull


def value(measure, p):
    return read_measures(measure)[0].function(p)


@pytest.fixture
def binary():
    """Few distinct scores, so many ties. One model is constant and one calls nothing positive."""
    rng = np.random.default_rng(0)
    labels = (rng.random(60) < 0.3).astype(int)
    scores = np.round(rng.normal(labels - 0.5, 1, (6, 60)) * 2) / 2
    scores[0], scores[1] = 1.0, scores[1] - 99
    return Predictions(labels, scores, expit(scores))


@pytest.fixture
def several():
    rng = np.random.default_rng(1)
    labels = rng.choice(4, 80, p=[0.5, 0.3, 0.15, 0.05])
    p = softmax(np.round(rng.normal(np.eye(4)[labels], 0.6, (5, 80, 4))), axis=-1).round(12)
    return Predictions(labels, p, p)


OF_CLASSES = {
    "accuracy": lambda y, called, average: metrics.accuracy_score(y, called),
    "error": lambda y, called, average: metrics.zero_one_loss(y, called),
    "precision": partial(metrics.precision_score, zero_division=0),
    "recall": partial(metrics.recall_score, zero_division=0),
    "f1": partial(metrics.f1_score, zero_division=0),
    "f2": partial(metrics.fbeta_score, beta=2, zero_division=0),
    "f0.5": partial(metrics.fbeta_score, beta=0.5, zero_division=0),
}


@pytest.mark.parametrize("name", OF_CLASSES)
def test_measures_of_classes_match_scikit_learn(name, binary, several):
    theirs = OF_CLASSES[name]
    assert value(name, binary) == pytest.approx(
        [theirs(binary.labels, s > 0, average="binary") for s in binary.scores]
    )
    expected = [theirs(several.labels, s.argmax(1), average="macro") for s in several.scores]
    assert value(name, several) == pytest.approx(expected)


def test_measures_of_scores_match_scikit_learn(binary, several):
    for name, theirs in {
        "auc": metrics.roc_auc_score,
        "average_precision": metrics.average_precision_score,
    }.items():
        assert value(name, binary) == pytest.approx([theirs(binary.labels, s) for s in binary.scores])
    assert value("mse", binary) == pytest.approx(
        [metrics.brier_score_loss(binary.labels, p) for p in binary.posteriors]
    )
    y, one_hot = several.labels, np.eye(4)[several.labels]
    for name, theirs in {
        "auc": lambda p: metrics.roc_auc_score(y, p, multi_class="ovo"),
        "average_precision": lambda p: metrics.average_precision_score(one_hot, p),
        "mse": lambda p: 4 * metrics.mean_squared_error(one_hot, p),
    }.items():
        assert value(name, several) == pytest.approx([theirs(p) for p in several.posteriors])


def test_break_even_by_hand():
    scores = np.array([[6, 5, 4, 3, 2, 1], [6, 5, 4, 4, 2, 1], [1, 1, 1, 1, 1, 1]], float)
    # The top three hold two positives; a tie for third place gives it half a positive less; chance.
    assert value("break_even", Predictions(np.array([1, 0, 1, 0, 1, 0]), scores)) == pytest.approx(
        [2 / 3, 1 / 2, 1 / 2]
    )


def test_cost_error_by_hand():
    posteriors = np.array([[0.9, 0.3, 0.6, 0.2, 0.1]])
    p = Predictions(np.array([1, 1, 0, 0, 0]), posteriors - 0.5, posteriors)
    assert value(cost_error([[0, 1], [5, 0]]), p) == pytest.approx([(5 + 1) / 5])
    # Past 1/6 it is cheaper to say positive: no miss, and two false alarms.
    assert value(cost_error([[0, 1], [5, 0]], adapt=True), p) == pytest.approx([2 / 5])


@pytest.mark.parametrize("low, high", [(0, 1), (0.1, 0.35), (0.8, 1)])
def test_cost_curve_is_the_least_cost_of_any_threshold(binary, low, high):
    costs = np.linspace(low, high, 4001)
    for scores, found in zip(binary.scores, value(cost_curve(low, high), binary), strict=True):
        fpr, tpr, _ = metrics.roc_curve(binary.labels, scores)
        lowest = (np.outer(costs, 1 - tpr) + np.outer(1 - costs, fpr)).min(1)
        assert found == pytest.approx(np.trapezoid(lowest, costs) / (high - low), abs=1e-6)
        assert envelope(hull(scores, binary.labels), costs) == pytest.approx(lowest)


def test_cost_curve_of_chance_and_of_perfection():
    p = Predictions(np.array([0, 0, 0, 1]), np.array([[1.0, 1, 1, 1], [1, 2, 3, 4], [4, 3, 2, 1]]))
    assert value("cost_curve", p) == pytest.approx([0.25, 0, 0.25])


def test_every_built_in_column_tells_its_direction():
    made = [cost_curve(0.1, 0.2), cost_error(np.eye(2)), cost_error(np.eye(2), True), f_beta(3)]
    for measure in read_measures([*made, "error", "mse", "auc", "training_error", "recall"]):
        assert higher_is_better(measure.name) == measure.higher_is_better


@pytest.mark.parametrize(
    "call, message",
    [
        (lambda: read_measures(["acuracy"]), "Did you mean 'accuracy'"),
        (lambda: read_measures("f0"), "beta must be"),
        (lambda: read_measures([cost_error(np.eye(2)), cost_error(np.ones((2, 2)))]), "Two columns"),
        (lambda: read_measures({"auc": "f1"}), "Two columns"),
        (lambda: read_measures({"fold": "f1"}), "Two columns"),
        (lambda: cost_error([[0, 1], [5]]), "square table"),
        (lambda: cost_error([1, 5]), "square table"),
        (lambda: cost_curve(0.5, 0.5), "low < high"),
        (lambda: cost_curve(1, 10), "low < high"),
    ],
)
def test_bad_measures_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
