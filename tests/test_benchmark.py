"""The baselines must do the same work as the engine, or the speed-ups mean nothing."""

from dataclasses import replace

import numpy as np
import pytest

import alauc
import alauc_core as core
from alauc.experiment.trial import start_state
from alauc.learn.encoding import Encoder
from alauc.studies.speed.baselines import TunedRefit


@pytest.mark.parametrize("log_odds", [False, True])
def test_the_tuned_refit_loop_looks_ahead_as_the_engine_does(log_odds):
    X, y = alauc.load("diabetes")
    fast = start_state(alauc.PAPER_SVM, Encoder().fit_transform(X), range(40), y[:40], n_candidates=6)
    slow = replace(fast, model=TunedRefit(fast.model.kernel, 1.0, "weka", fast.labeled, fast.labels))
    x = fast.candidates()
    ours, theirs = (np.concatenate(list(s.model.look_ahead(x, s.pool, log_odds))) for s in (fast, slow))
    np.testing.assert_allclose(theirs, ours, atol=0.05 if log_odds else 0.005)  # libsvm stops at 1e-3
    np.testing.assert_allclose(core.estimated_auc(slow, x), core.estimated_auc(fast, x), rtol=2e-3)
