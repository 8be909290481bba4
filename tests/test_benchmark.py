"""The baselines must do the same work as the engine, or the speed-ups mean nothing."""

from dataclasses import replace

import numba
import numpy as np
import pandas as pd
import pytest

import alauc
import alauc_core as core
from alauc.experiment.trial import start_state
from alauc.learn.encoding import Encoder
from alauc.studies.speed import benchmark, timing
from alauc.studies.speed.baselines import TunedRefit, tuned_query


@pytest.mark.parametrize("log_odds", [False, True])
def test_the_tuned_refit_loop_looks_ahead_as_the_engine_does(log_odds):
    X, y = alauc.load("diabetes")
    fast = start_state(alauc.PAPER_SVM, Encoder().fit_transform(X), range(40), y[:40], n_candidates=6)
    slow = replace(fast, model=TunedRefit(fast.model.kernel, 1.0, "weka", fast.labeled, fast.labels))
    x = fast.candidates()
    ours, theirs = (np.concatenate(list(s.model.look_ahead(x, s.pool, log_odds))) for s in (fast, slow))
    np.testing.assert_allclose(theirs, ours, atol=0.05 if log_odds else 0.005)  # libsvm stops at 1e-3
    np.testing.assert_allclose(core.estimated_auc(slow, x), core.estimated_auc(fast, x), rtol=2e-3)


class Clock:
    """In place of processor time: it moves only when a test says so."""

    def __init__(self):
        self.now = 0.0

    def thread_time(self):
        return self.now


@pytest.fixture
def clock(monkeypatch):
    monkeypatch.setattr(benchmark, "time", Clock())
    return benchmark.time


@pytest.fixture
def calls(clock, monkeypatch):
    """Each query of a sampler. It costs the engine 1, and refitting as much as there are labels."""
    seen = []

    def sampler(s):
        refitting = isinstance(s.model, TunedRefit)
        clock.now += len(s.labeled) if refitting else 1
        seen.append((refitting, s.labeled.tolist()))
        return int(s.pool[-1])

    monkeypatch.setattr(benchmark, "resolve", lambda name: sampler)
    benchmark.query_times(["vote"], ["any"], learner=alauc.SCALED_ONCE_SVM, trials=1, n_queries=30, probes=1)
    seen.clear()  # that loaded the compiled code, so nothing is now done twice
    return seen


def test_query_times_divides_by_the_queries_made_and_probes_the_same_trial_evenly(calls):
    times = benchmark.query_times(["vote"], ["any"], learner=alauc.SCALED_ONCE_SVM, trials=2, n_queries=30)
    assert times.to_dict("records") == [
        {"dataset": "vote", "sampler": "any", "engine": 1.0, "refit": 30.0, "ratio": 30.0}
    ]
    engine, probes = ([labeled for refit, labeled in calls if refit == side] for side in (False, True))
    assert len(engine) == 60 and engine[0] != engine[30]
    assert probes == [engine[5], engine[15], engine[25]]


def test_query_times_counts_only_the_queries_that_a_small_pool_allows(calls):
    options = {"trials": 1, "probes": 0, "n_initial": 230}  # of 245 training rows
    times = benchmark.query_times(["breast-cancer"], ["any"], learner=alauc.SCALED_ONCE_SVM, **options)
    assert 0 < len(calls) <= 15 and times["engine"][0] == 1 and np.isnan(times["ratio"][0])


def test_the_engine_is_timed_on_the_learner_asked_for_with_no_kernel_rows_left_over(monkeypatch):
    found, run_trial = [], benchmark.run_trial

    def watched(fold, settings, *rest):
        found.append((len(fold.shared), settings.learner.scaling, settings.n_candidates))
        return run_trial(fold, settings, *rest)

    monkeypatch.setattr(benchmark, "run_trial", watched)
    benchmark.query_times(["vote"], ["closest", "ers"], trials=1, n_queries=2, probes=1, n_candidates=3)
    assert set(found) == {(0, "labelled", 3)}


def test_the_baseline_fits_each_model_once(monkeypatch):
    sizes, fit = [], TunedRefit._fit
    X, y = alauc.load("vote")
    state = start_state(alauc.PAPER_SVM, Encoder().fit_transform(X), range(20), y[:20], n_candidates=4)
    monkeypatch.setattr(TunedRefit, "_fit", lambda self, K, y: sizes.append(len(y)) or fit(self, K, y))
    tuned_query(state, core.estauc)
    assert sizes == [20] + [21] * 8


def test_compiling_is_not_timed(clock):
    double = numba.njit(lambda x: 2 * x)

    def work():
        clock.now += 1 if double.signatures else 100
        return double(4)

    assert benchmark._timed(work) == (1, 8)


def test_a_speed_up_follows_from_the_times_beside_it():
    times = pd.DataFrame(
        [("vote", "ers", 0.0004, 0.09), ("vote", "rar", 0.0001, 0.16), ("colic", "ers", 0.0016, 0.12)],
        columns=["dataset", "sampler", "engine", "refit"],
    )
    table = timing.by_dataset(times)
    np.testing.assert_allclose(table, [[120, 0.2, 600], [120, 1.6, 75], [120, 0.4, 300]])
    assert timing.speedup_sentence(times) == (
        "takes 0.400 ms against 120 ms, which is **300 times** faster. "
        f"The least gain is 75 times, on {table.index[1]}."
    )
