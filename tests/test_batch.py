import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression

import alauc
from alauc.experiment.trial import start_state
from alauc.samplers.batch import pick_batch
from alauc_core import closest

X, Y = make_classification(80, 5, flip_y=0.1, random_state=0)


def state_on(table, learner=alauc.PAPER_SVM):
    return start_state(learner, table, range(15), Y[:15], n_candidates=30)


@pytest.mark.parametrize("name", alauc.SAMPLERS)
def test_a_batch_of_one_is_the_sampler(name):
    sampler, table = alauc.SAMPLERS[name], np.vstack([X[:15], X[:15], X[15:20]])
    assert pick_batch(sampler, state_on(table), 1) == [sampler(state_on(table))]


@pytest.mark.parametrize("name", alauc.SAMPLERS)
@pytest.mark.parametrize(("form", "jitter"), [(np.array, 0), (np.array, 1e-4), (sparse.csr_array, 0)])
def test_copies_wait_while_other_rows_remain(name, form, jitter):
    origin = np.array([*range(21), *[closest(state_on(X[:21]))] * 20, *range(15)])
    table = X[origin]
    table[21:41] += jitter * np.random.default_rng(0).normal(size=(20, 5))
    picks = pick_batch(alauc.SAMPLERS[name], state_on(form(table)), 6)
    assert sorted(origin[picks]) == list(range(15, 21))


def test_a_short_pool_is_returned_whole():
    assert sorted(pick_batch(closest, state_on(X[[*range(15), 3, 3, 20]]), 10)) == [15, 16, 17]
    assert pick_batch(closest, state_on(X[:15]), 1) == []


def test_an_outlier_does_not_make_other_rows_near():
    pools = []
    pick_batch(lambda s: pools.append(len(s.pool)) or s.pool[0], state_on(np.vstack([X, X[0] * 1e6])), 3)
    assert pools == [66, 65, 64]


@pytest.mark.parametrize("learner", [alauc.PAPER_SVM, LogisticRegression()])
def test_later_picks_see_the_earlier_and_the_model_is_put_back(learner):
    state, rows = state_on(X, learner), np.arange(80)
    before, seen = state.model.scores(rows), []

    def spy(s):
        seen.append(s.pending)
        assert s.labeled[15:].tolist() == list(s.pending)
        refitted = start_state(learner, X, s.labeled, s.labels).model
        np.testing.assert_allclose(s.model.scores(rows), refitted.scores(rows), atol=1e-6)
        return closest(s)

    picks = pick_batch(spy, state, 4)
    assert seen == [tuple(picks[:i]) for i in range(4)]
    assert (len(state.labeled), len(state.pool)) == (15, 65)
    np.testing.assert_allclose(state.model.scores(rows), before, atol=1e-8)


def test_a_sampler_can_supply_the_guesses():
    def sure_of_positives(s):
        assert s.labels[15:].all()
        s.memory["chances"] = s.pool, np.tile([0.0, 1.0], (len(s.pool), 1))
        return s.best(s.pool, -s.model.scores(s.pool))

    assert len(pick_batch(sure_of_positives, state_on(X), 4)) == 4


def test_a_stray_pick_is_refused_and_the_model_is_put_back():
    state = state_on(X)
    with pytest.raises(ValueError, match="one row of state.pool"):
        pick_batch(lambda s: 20, state, 3)
    assert sorted(state.model.labeled) == list(range(15))
    with pytest.raises(ValueError, match="at least 1"):
        pick_batch(closest, state, 0)
