import numpy as np
import pandas as pd
import pytest
from scipy import stats

import alauc
from alauc.experiment.decomposition import decompose, on_gaussians
from alauc.experiment.significance import corrected_t, five_by_two, friedman, paired_t, significance
from alauc.experiment.simulation import rejection_rates
from alauc.present.diagnostics import critical_difference

SMALL = {"n_queries": 4, "repeats": 2, "n_jobs": 1, "progress": False}


def test_t_tests_by_hand():
    d = np.array([3.0, 1, 2, 2, 0, 2, 1, 1, 4, 2])
    assert paired_t(d) == pytest.approx(stats.ttest_1samp(d, 0).pvalue)
    assert corrected_t(d, 1 / 9) == pytest.approx(2 * stats.t.sf(1.8 / np.sqrt(19 / 90 * 11.6 / 9), 9))
    # The five runs' sums of squares are 2, 0, 2, 0 and 2.
    assert five_by_two(d) == pytest.approx(2 * stats.t.sf(3 / np.sqrt(6 / 5), 5))
    assert paired_t(np.zeros(5)) == 1 and paired_t(np.ones(5)) == 0


def test_significance_of_real_curves():
    curves = alauc.run("vote", ["closest", "random"], folds="5x2", measures=["error", "accuracy"], **SMALL)
    means = curves.query("n_labeled > 15").groupby(["sampler", "fold", "repeat"])["auc"].mean()
    d = means["closest"] - means["random"]
    by_fold = d.groupby("fold").mean().to_numpy()
    expected = {
        "paired-t": paired_t(d.to_numpy()),
        "corrected-t": corrected_t(by_fold, 1),
        "5x2cv": five_by_two(by_fold),
    }
    for test, p in expected.items():
        assert significance(curves, "closest", test=test).loc["vote"].tolist() == pytest.approx([d.mean(), p])
    error, accuracy = (significance(curves, "closest", measure=name) for name in ("error", "accuracy"))
    pd.testing.assert_frame_equal(error, accuracy)


def test_tests_refuse_the_wrong_design():
    curves = alauc.run("vote", ["closest", "random"], **SMALL)
    with pytest.raises(ValueError, match='folds="5x2"'):
        significance(curves, "closest", test="5x2cv")
    with pytest.raises(ValueError, match="at least two"):
        significance(curves[curves["fold"] == 0], "closest")
    curves.attrs = {}
    with pytest.raises(ValueError, match="test_ratio"):
        significance(curves, "closest")


def test_friedman_and_nemenyi_by_hand():
    merit = pd.DataFrame([[4, 3, 2, 1]] * 14, columns=list("abcd"))
    ranking = friedman(merit)
    assert ranking.ranks.to_dict() == {"a": 1, "b": 2, "c": 3, "d": 4}
    assert ranking.p == pytest.approx(stats.chi2.sf(14 * 3, 3))
    assert ranking.critical_difference == pytest.approx(2.569 * np.sqrt(4 * 5 / (6 * 14)), abs=1e-3)
    assert ranking.cliques() == [["a", "b"], ["b", "c"], ["c", "d"]]
    assert len(critical_difference(ranking).axes[0].collections) == 3
    assert friedman(merit * 0).cliques() == [list("abcd")]
    assert friedman(merit[["a", "b"]][:6]).p == pytest.approx(2 / 2**6)


def test_simulation_keeps_its_level_where_a_test_is_exact_and_has_power():
    rates = rejection_rates(300)
    assert rates.loc["Paired t over trials", "Twins"] == pytest.approx(0.05, abs=0.035)
    assert rates.loc["Paired t over trials", "Mirror images"] > 0.3
    assert rates.loc["Corrected resampled t", "Mirror images"] < 0.08
    assert rates.loc["Corrected resampled t", "One is better"] > 0.3


def test_the_lectures_sine_example():
    """A constant and a line, each fitted to two random points of sin(πx) on [−1, 1]."""
    x = np.random.default_rng(0).uniform(-1, 1, (2, 20_000, 1))
    y, grid = np.sin(np.pi * x), np.arange(-0.99, 1, 0.02)
    slopes = 0, (y[1] - y[0]) / (x[1] - x[0])
    constant, line = (decompose(y.mean(0) + b * (grid - x.mean(0)), np.sin(np.pi * grid)) for b in slopes)
    assert constant == pytest.approx((0.50, 0.25), abs=0.01)
    assert line == pytest.approx((0.21, 1.69), abs=0.04)


def test_few_models_pass_none_of_their_variance_to_the_bias():
    estimates = np.random.default_rng(0).normal(0.5, 2, (3, 200_000))
    parts = decompose(estimates, np.zeros(200_000))
    assert parts == pytest.approx((0.25, 4), abs=0.03)
    assert sum(parts) == pytest.approx((estimates**2).mean())


def test_more_labels_lower_the_variance_on_gaussians():
    few, many = (on_gaussians(10, "random", 3, n_queries=n, learner=alauc.NaiveBayes())[0] for n in (1, 150))
    assert many.loc["random", "variance"] < few.loc["random", "variance"] / 3
    assert abs(many.loc["random", "bias"]) < 0.005  # naive Bayes is the true model here
