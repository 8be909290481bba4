"""The other readings of the paper, and the studies that run them."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy.special import logit

import alauc
import alauc_core as core
from alauc.experiment.summary import summarize
from alauc.experiment.trial import start_state
from alauc.learn.datasets import gaussian, true_posteriors
from alauc.present.picks import positive_picks
from alauc.samplers import variants
from alauc.studies import recovery, runs

SMALL = {"repeats": 1, "max_folds": 1, "n_queries": 8, "n_jobs": 1}
X, Y, TRUTH = map(np.asarray, gaussian(5, n=200))
ROWS = np.arange(20)


def state(labels=Y, learner=alauc.PAPER_SVM):
    return start_state(learner, X / 80, ROWS, labels[ROWS], truth=TRUTH)


@pytest.mark.parametrize("error", variants.ERRORS)
@pytest.mark.parametrize("fidelity", [0, 0.6, 1])
def test_spoilt_log_odds_have_the_stated_fidelity_and_the_true_spread(error, fidelity):
    z, true = logit(variants.degrade(TRUTH, X, fidelity, error, np.random.default_rng(0))), logit(TRUTH)
    assert [np.corrcoef(z, true)[0, 1], z.mean(), z.std()] == pytest.approx(
        [fidelity, true.mean(), true.std()]
    )


def test_a_tilt_is_linear_in_the_features_and_noise_is_not():
    def residual(error):
        z = logit(variants.degrade(TRUTH, X, 0.5, error, np.random.default_rng(0)))
        return np.linalg.lstsq(np.c_[X, np.ones(len(X))], z)[1][0]

    assert residual("tilt") < 1e-12 < 1 < residual("noise")


def test_unspoilt_posteriors_give_estaucs_own_picks():
    picks = runs.degraded("gaussian-0-5", [1.0, 0.2], **SMALL).groupby("sampler")["queried"].agg(list)
    plain = alauc.run("gaussian-0-5", ["estauc"], posteriors="true", **SMALL)["queried"].tolist()
    assert picks["tilt 1.0"][1:] == plain[1:] != picks["tilt 0.2"][1:]


def test_swapped_ranc_is_ranc_on_swapped_labels():
    assert variants.ranc_swapped(state()) == core.ranc(state(1 - Y)) != core.ranc(state())


def test_closest_on_the_truth_picks_rows_nearest_the_true_boundary():
    curves = runs.ranking_by_truth("gaussian-0-5", **SMALL).query("sampler == 'closest'").dropna()
    distances = np.abs(true_posteriors("gaussian-0-5")[curves["queried"].to_numpy(int)] - 0.5)
    assert (np.diff(distances) >= 0).all() and distances.max() < 0.01


def test_reading_the_truth_needs_it():
    with pytest.raises(ValueError, match='posteriors="true"'):
        alauc.run("vote", [partial(variants.on_truth, sampler=core.closest)], **SMALL)


def test_ranking_by_probability_uses_them_for_the_pool_and_the_test_fold():
    plain, ranked = (
        state().model,
        state(learner=variants.ProbabilityRankedSVM(**alauc.PAPER_SVM.get_params())).model,
    )
    pool = np.arange(20, 200)
    assert ranked.scores(pool) == pytest.approx(plain.posteriors(pool) - 0.5)
    assert ranked.scores_of([ranked.snapshot()], X[pool] / 80)[0] == pytest.approx(
        plain.posteriors(pool), abs=1e-6
    )


def test_samplers_that_read_no_posteriors_are_the_same_with_the_true_ones():
    shortcut = runs.with_true_posteriors("gaussian-0-5", alauc.PAPER_SAMPLERS, **SMALL)
    pd.testing.assert_frame_equal(shortcut, alauc.run("gaussian-0-5", posteriors="true", **SMALL))
    assert sum(shortcut.attrs["trials"].values()) == 8


def test_the_tail_of_randoms_curve_gives_the_full_curves_target():
    tail = recovery.targets({"tail": recovery.random_tail("credit-a", repeats=3, n_jobs=1)})
    whole = summarize(alauc.run("credit-a", ["random"], repeats=3, n_jobs=1)).by_dataset["target"]
    assert tail.loc["tail", "credit-a"] == pytest.approx(whole.item(), abs=0.005)
    assert recovery.mean_miss(tail).item() == pytest.approx(abs(tail.iloc[0, 0] - 0.91))


def test_positive_picks_looks_up_the_queried_rows():
    y = alauc.load("vote")[1]
    rows = [pd.NA, *y.index[y == 1][:3], y.index[y == 0][0]]
    curves = pd.DataFrame({"dataset": "vote", "sampler": "ranc", "queried": pd.array(rows, "Int64")})
    assert positive_picks(curves, "ranc").to_dict() == {"vote": 0.75}
