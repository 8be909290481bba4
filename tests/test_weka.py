"""Against Weka's SMO with -M. fixtures/weka/make.sh made its outputs."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import alauc
from alauc.learn.encoding import Encoder
from alauc.learn.models import start_model

FIXTURES = Path(__file__).parent / "fixtures/weka"


def encoded(name):
    X, y = alauc.load(name)
    return Encoder().fit_transform(X)[:120], y[:120]


@pytest.mark.parametrize("kernel", ["rbf", "linear"])
@pytest.mark.parametrize("name", ["diabetes", "vote"])
def test_probabilities_match_weka(name, kernel):
    weka = (
        pd.read_csv(FIXTURES / "probabilities.csv", header=None, index_col=[0, 1])
        .loc[name, kernel]
        .to_numpy()
    )
    X, y = encoded(name)
    # Vote's labels are separable, and on so flat a loss Weka's optimiser stops elsewhere.
    tolerance = 5e-3 if name == "vote" else 1e-4
    svm = alauc.SVM(kernel=kernel, gamma=0.25, calibration="weka")
    incremental = start_model(svm, X, range(60), y[:60]).posteriors(np.arange(120))
    np.testing.assert_allclose(incremental, weka, atol=tolerance)
    np.testing.assert_allclose(svm.fit(X[:60], y[:60]).predict_proba(X)[:, 1], weka, atol=tolerance)


def raw(name):
    """Rows in their own units and levels, with no gaps. Weka learns the first 60 and scales by them."""
    X, y = alauc.load(name)
    rows = np.random.RandomState(0).permutation(len(y))[:120]
    X = X.iloc[rows]
    # Weka orders a column's levels as they appear, and the polynomial kernel depends on which is 1.
    levels = {c: X[c].cat.set_categories(list(X[c].unique())) for c in X.select_dtypes("category")}
    return X.assign(**levels), y.iloc[rows]


@pytest.mark.parametrize("kernel", ["rbf", "linear", "poly"])
@pytest.mark.parametrize("name", ["diabetes", "ionosphere", "credit-g", "kr-vs-kp"])
def test_scaling_on_the_labelled_rows_matches_weka_on_raw_rows(name, kernel):
    weka = (
        pd.read_csv(FIXTURES / "raw-scores.csv", header=None, index_col=[0, 1]).loc[name, kernel].to_numpy()
    )
    X, y = raw(name)
    X, y, every = Encoder().fit_transform(X), y.to_numpy(), np.arange(120)
    svm = alauc.SVM(kernel=kernel, gamma=0.25 if kernel == "rbf" else 1.0, degree=2, scaling="labelled")
    # The row that the look-ahead adds is one that widens the range.
    last = next(
        i for i in range(60) if (np.ptp(np.delete(X[:60], i, 0), axis=0) < np.ptp(X[:60], axis=0)).any()
    )
    others = np.delete(np.arange(60), last)
    model = start_model(svm, X, others[:5], y[others[:5]])
    for row in others[5:]:
        model.add(row, y[row])
    [ahead] = model.look_ahead(np.array([last]), every)
    model.add(last, y[last])
    for ours in (ahead[0, y[last]], model.scores(every), svm.fit(X[:60], y[:60]).decision_function(X)):
        np.testing.assert_allclose(ours, weka, atol=2e-4)
