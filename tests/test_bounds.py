"""A bound may rule a candidate out only if the core's formula would not pick it."""

from dataclasses import replace

import numpy as np
import pytest

import alauc
import alauc_core as core
from alauc.experiment.trial import start_state
from alauc.learn.encoding import Encoder
from alauc.learn.svm import bounds, kernels, proofs

SAMPLERS = ["ers", "estauc", "rar"]


def look_ahead_scores(seed):
    """Scores from flat to saturated, of models from identical to unlike, with weights down to zero."""
    rng = np.random.default_rng(seed)
    n, k = rng.choice([2, 5, 31, 32, 33, 400, 5000]), rng.integers(2, 40)
    width = len(kernels.pad(np.arange(n + 9)))
    h = rng.normal(rng.normal(), 1, width) + rng.choice([0, 4]) * rng.choice([-1, 1], width)
    z = h + 10.0 ** rng.uniform(-7, 0.5) * rng.normal(size=(2 * k, width)) * rng.random((2 * k, 1))
    z = z.round(1) if seed % 3 == 0 else z
    z *= 10.0 ** rng.uniform(-2, 2.5) * 10.0 ** (rng.choice([0, 1]) * rng.uniform(-1, 1, (2 * k, 1)))
    p = core.sigmoid(rng.choice([1, 30]) * rng.normal(size=k))
    pool = rng.choice(width, n, replace=False)
    return z.astype(np.float32), pool, p, h[pool] > 0


def utilities(name, z, pool, p, labels):
    scores = np.ascontiguousarray(z[:, pool])
    if name == "rar":
        each = core.ordered_pairs(scores, labels) - labels.sum() * (~labels).sum()
    else:
        each = -core.entropy(scores) if name == "ers" else core.self_ordered_pairs(scores)
    return (1 - p) * each[::2] + p * each[1::2]


def kept(name, z, pool, p, labels):
    inside, positive = np.zeros((2, z.shape[1]), np.float32)
    inside[pool], positive[pool] = 1, labels
    return bounds.contenders(name, z, inside, p, positive)


@pytest.mark.parametrize("name", SAMPLERS)
def test_every_best_candidate_is_kept_and_most_clear_losers_are_not(name):
    losers = losers_kept = 0
    for seed in range(400):
        case = look_ahead_scores(seed)
        utility, left = utilities(name, *case), kept(name, *case)
        assert set(np.flatnonzero(utility == utility.max())) <= set(left), seed
        clearly_worse = utility < utility.max() - 0.1 * abs(utility.max()) - 1e-6
        losers, losers_kept = losers + clearly_worse.sum(), losers_kept + clearly_worse[left].sum()
    assert losers > 500 and losers_kept < 0.2 * losers


@pytest.mark.parametrize("name", SAMPLERS)
def test_a_candidate_with_a_nan_is_left_for_the_sampler_to_refuse(name):
    z, pool, p, labels = look_ahead_scores(4)
    worst = utilities(name, z, pool, p, labels).argmin()
    z[2 * worst, pool[0]] = np.nan
    assert worst in kept(name, z, pool, p, labels)


def state_on(dataset, learner, **options):
    X, y = alauc.load(dataset)
    rows = np.concatenate([np.flatnonzero(y == label)[:8] for label in (0, 1)])
    return start_state(learner, Encoder().fit_transform(X), rows, y[rows], **options), y


@pytest.mark.parametrize("name", ["estauc", "ers", "rar"])
@pytest.mark.parametrize(
    ("dataset", "learner"),
    [("ionosphere", alauc.SCALED_ONCE_SVM), ("colic", alauc.PAPER_SVM), ("vote", alauc.SVM(kernel="linear"))],
)
def test_a_trial_picks_as_it_does_among_all_candidates(dataset, learner, name):
    (state, y), sampler = state_on(dataset, learner), alauc.SAMPLERS[name]
    for _ in range(40):
        pick = sampler(replace(state, rule_out=False))
        assert sampler(state) == pick
        core.learn(state, pick, y[pick])


def test_the_svm_rules_candidates_out_unless_told_not_to_or_given_true_posteriors():
    state, _ = state_on("diabetes", alauc.SCALED_ONCE_SVM)
    assert 0 < len(state.contenders(core.ers)) < 10
    for other in (replace(state, rule_out=False), replace(state, truth=np.full(len(state.X), 0.3))):
        assert other.contenders(core.ers).tolist() == state.candidates().tolist()


def test_nothing_is_ruled_out_for_a_sampler_that_has_no_bound_even_if_it_is_named_like_one():
    def estauc(s):
        return s.draw(s.contenders(estauc))

    state, _ = state_on("diabetes", alauc.SCALED_ONCE_SVM)
    for sampler in (estauc, core.closest):
        assert state.contenders(sampler).tolist() == state.candidates().tolist()


def test_the_bounds_were_proved_for_todays_formulas():
    assert {proofs.checksum(getattr(core, name)): name for name in SAMPLERS} == proofs.PROVED


def test_an_edited_formula_gets_every_candidate_and_decides_the_pick(monkeypatch):
    original = core.entropy
    monkeypatch.setattr(core, "entropy", lambda z: -original(z))
    state, _ = state_on("diabetes", alauc.SCALED_ONCE_SVM)
    assert core.ers(state) == core.ers(replace(state, rule_out=False))
    assert len(state.contenders(core.ers)) == 100 > len(state.contenders(core.estauc))


def test_scores_kept_for_the_contenders_serve_no_other_request():
    state, y = state_on("diabetes", alauc.SCALED_ONCE_SVM)

    def ahead(x, pool, log_odds):
        return np.concatenate([*state.model.look_ahead(x, pool, log_odds)])

    for pool, log_odds, learnt in [
        (state.pool, True, None),
        (state.pool, False, None),
        (state.pool[::-1], True, None),
        (state.pool, True, 700),
    ]:
        x = state.contenders(core.ers)
        if learnt:
            state.model.add(learnt, y[learnt])
        first, afresh = ahead(x, pool, log_odds), ahead(x, pool, log_odds)  # kept scores serve only once
        np.testing.assert_array_equal(first, afresh)
