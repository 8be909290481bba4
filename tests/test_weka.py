"""Against Weka's SMO with -M on the same encoded rows. fixtures/weka/make.sh made its outputs."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import alauc
from alauc.learn.encoding import Encoder
from alauc.learn.models import start_model


def encoded(name):
    X, y = alauc.load(name)
    return Encoder().fit_transform(X)[:120], y[:120]


@pytest.mark.parametrize("kernel", ["rbf", "linear"])
@pytest.mark.parametrize("name", ["diabetes", "vote"])
def test_probabilities_match_weka(name, kernel):
    fixture = Path(__file__).parent / "fixtures/weka/probabilities.csv"
    weka = pd.read_csv(fixture, header=None, index_col=[0, 1]).loc[name, kernel].to_numpy()
    X, y = encoded(name)
    # Vote's labels are separable, and on so flat a loss Weka's optimiser stops elsewhere.
    tolerance = 5e-3 if name == "vote" else 1e-4
    svm = alauc.SVM(kernel=kernel, gamma=0.25, calibration="weka")
    incremental = start_model(svm, X, range(60), y[:60]).posteriors(np.arange(120))
    np.testing.assert_allclose(incremental, weka, atol=tolerance)
    np.testing.assert_allclose(svm.fit(X[:60], y[:60]).predict_proba(X)[:, 1], weka, atol=tolerance)
