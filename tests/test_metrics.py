"""The core's metrics against scikit-learn, SciPy, their definitions and the paper's own tables."""

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

import alauc_core as core
from alauc.experiment.summary import across_datasets
from alauc.learn.datasets import GAUSSIAN, UCI
from alauc.present.published import paper_summary
from alauc_core import Bound

SEEDS = range(25)


def tied_scores(seed):
    rng = np.random.default_rng(seed)
    n = rng.integers(2, 60)
    labels = rng.permutation(np.r_[0, 1, rng.random(n - 2) < rng.random()]).astype(int)
    return rng.integers(0, rng.integers(1, 2 * n), n).astype(float), labels


def differences_at(confidences, trials=20):
    """Paired differences whose one-sided t reaches exactly these signed confidences."""
    noise = stats.zscore(np.arange(trials), ddof=1)[:, None]
    t = np.sign(confidences) * stats.t.ppf(np.abs(confidences), trials - 1)
    return noise + t / np.sqrt(trials)


@pytest.mark.parametrize("seed", SEEDS)
def test_auc_equals_scikit_learns_with_ties(seed):
    scores, labels = tied_scores(seed)
    assert core.auc(scores, labels) == pytest.approx(roc_auc_score(labels, scores))


@pytest.mark.parametrize("seed", SEEDS)
def test_auc_depends_on_order_alone_and_mirrors(seed):
    scores, labels = tied_scores(seed)
    area = core.auc(scores, labels)
    assert core.auc(np.exp(scores / 50), labels) == pytest.approx(area)
    assert core.auc(scores[::-1], labels[::-1]) == pytest.approx(area)
    assert core.auc(-scores, labels) == pytest.approx(1 - area)
    assert core.auc(scores, 1 - labels) == pytest.approx(1 - area)


def test_auc_scores_each_row_of_a_batch():
    scores = np.array([[1, 2, 3, 4], [4, 3, 2, 1], [5, 5, 5, 5], [1, 3, 2, 4]], float)
    assert core.auc(scores, np.array([0, 0, 1, 1])).tolist() == [1, 0, 0.5, 0.75]


@pytest.mark.parametrize(
    "scores, labels, message",
    [
        ([1, 2], [0, 0], "both classes"),
        ([1, 2], [1, 1], "both classes"),
        ([1, 3, 2, 4], [0, 0, 2, 2], "0 and 1, not 2"),
        ([1, 2, 3], [0, 1, np.nan], "0 and 1, not nan"),
        ([1, np.nan], [0, 1], "NaN"),
        ([1, 2, 3, 4], [0, 1], "a label for each score"),
    ],
)
def test_auc_refuses_what_it_cannot_measure(scores, labels, message):
    with pytest.raises(ValueError, match=message):
        core.auc(scores, labels)


@pytest.mark.parametrize("seed", SEEDS)
def test_ordered_pairs_equals_the_double_sum(seed):
    scores, _ = tied_scores(seed)
    p = np.random.default_rng(seed).random(len(scores))
    below = (np.sign(scores[:, None] - scores) + 1) / 2
    np.fill_diagonal(below, 0)
    assert core.ordered_pairs(scores, p) == pytest.approx(p @ below @ (1 - p))


@pytest.mark.parametrize("seed", SEEDS)
def test_confidence_is_the_highest_cutoff_that_scipys_paired_t_passes(seed):
    rng = np.random.default_rng(seed)
    a, b = rng.normal(size=(2, rng.integers(2, 30), 40)) + rng.normal(0, 0.5, (2, 1, 40))
    test = stats.ttest_rel(a, b)
    cutoffs = [0.60, 0.70, 0.80, 0.90, 0.95, 0.975, 0.99, 0.995]
    passed = [max((c for c in cutoffs if c <= 1 - p / 2), default=0) for p in test.pvalue]
    assert core.confidence(a, b) == pytest.approx(np.sign(test.statistic) * passed)
    assert core.confidence(b, a) == pytest.approx(-core.confidence(a, b))


def test_confidence_without_variance():
    a = np.array([[1.0, 2.0, 0.0]] * 4)
    assert core.confidence(a, np.ones((4, 3))).tolist() == [0, 0.995, -0.995]
    assert core.confidence(a[:1], np.ones((1, 3))).tolist() == [0, 0, 0]


def test_the_papers_example_of_a_median_advantage():
    a = differences_at(np.array([0.81, 0.71, 0.91, 0.55, -0.96]))
    assert core.confidence(a, 0 * a).tolist() == [0.80, 0.70, 0.90, 0.0, -0.95]
    assert core.median_confidence(np.stack([a, 0 * a])).tolist() == [[0, 0.70], [-0.70, 0]]


def test_the_papers_examples_of_ranks():
    tiers = np.array([6, 5, 3, 3, 3, 1])
    ranges = core.rank_ranges(0.60 * np.sign(tiers[:, None] - tiers))
    assert ranges[1].tolist() == [2, 2]  # worse than one, better than the rest
    assert ranges[2].tolist() == [3, 5]  # worse than two, level with two


def test_a_stricter_level_widens_the_ranges():
    advantage = np.array([[0, 0.9], [-0.9, 0]])
    assert core.rank_ranges(advantage, 0.9).tolist() == [[1, 1], [2, 2]]
    assert core.rank_ranges(advantage, 0.95).tolist() == [[1, 2], [1, 2]]


def test_win_credit_by_hand():
    assert core.win_credit(np.array([[1, 1], [2, 3], [2, 3]])).tolist() == [1, 0, 0]
    assert core.win_credit(np.array([[1, 2], [1, 3], [2, 3]])) == pytest.approx([2 / 3, 1 / 3, 0])


def test_target_and_ratio_by_hand():
    sizes = np.arange(16, 26)
    random = np.array([50, 55, 60, 65, 70, 75, 80, 90, 80, 90]) / 100
    assert core.target_auc(random) == pytest.approx(0.85)
    assert core.labels_needed(random, sizes, 0.85) == Bound(23)
    assert core.utilization_ratio(random + 0.22, random, sizes) == Bound(19 / 23)
    assert core.utilization_ratio(random - 0.10, random, sizes) == Bound(25 / 23, True)
    assert core.area_above_random(random - 0.10, random) == pytest.approx(-1)


@pytest.mark.parametrize("seed", SEEDS)
def test_random_always_reaches_its_own_target(seed):
    rng = np.random.default_rng(seed)
    n = rng.integers(1, 200)
    for random in rng.random(n), np.full(n, rng.random()):
        assert core.utilization_ratio(random, random, np.arange(n) + 16) == Bound(1.0)


def test_a_median_is_a_bound_only_if_a_bound_could_move_it():
    assert core.median_ratio([Bound(0.5), Bound(0.7), Bound(1.1, True)]) == Bound(0.7)
    assert core.median_ratio([Bound(0.5), Bound(1.1, True), Bound(1.4)]) == Bound(1.1, True)


def test_tied_wins_are_shared_and_a_missed_target_never_wins():
    assert core.wins(np.array([[1.0, 1, 0], [0, 2, 1]])).tolist() == [0.5, 1.5, 0]
    assert core.ratio_wins([[Bound(1.0, True), Bound(1.0)]]).tolist() == [0, 1]


@pytest.mark.parametrize("datasets", [UCI, GAUSSIAN])
@pytest.mark.parametrize(
    "footer, rounding",
    [
        ("best_rank", 0.05),
        ("worst_rank", 0.05),
        ("rank_wins", 0.01),
        ("ratio", 0.0051),
        ("censored", 0),
        ("ratio_wins", 0),
        ("area", 0.0005),
        ("area_wins", 0),
    ],
)
def test_the_papers_footers_follow_from_its_cells(datasets, footer, rounding):
    paper = paper_summary(datasets)
    printed, computed = paper.overall[footer], across_datasets(paper.by_dataset)[footer]
    assert computed.to_numpy(float) == pytest.approx(printed.to_numpy(float), abs=rounding)


def test_the_footers_checked_are_the_printed_ones():
    assert paper_summary(UCI).overall["rank_wins"].tolist() == [1.04, 0.94, 3.71, 0.25, 0.25, 1, 0.25, 1.55]
