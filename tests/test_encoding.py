import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import StratifiedKFold

from alauc.learn import datasets
from alauc.learn.encoding import Encoder


def weka(train, test):
    """ReplaceMissingValues, NominalToBinary and Normalize, written the slow and obvious way."""

    def binary(frame):
        parts = []
        for name, column in frame.items():
            if isinstance(column.dtype, pd.CategoricalDtype):
                dummies = pd.get_dummies(column.fillna(train[name].mode()[0]))
                parts.append(dummies.iloc[:, 1:] if dummies.shape[1] == 2 else dummies)
            else:
                parts.append(column.fillna(train[name].mean()))
        return np.column_stack(parts).astype(float)

    fitted = binary(train)
    span = np.ptp(fitted, axis=0)
    return np.where(span > 0, (binary(test) - fitted.min(0)) / np.where(span > 0, span, 1), 0)


@pytest.mark.parametrize("name", datasets.NAMES)
def test_the_default_is_wekas_preprocessing_on_the_papers_data(name):
    if name == "usps" and not datasets.available([name]):
        pytest.skip("USPS is not on this machine")
    X, y = datasets.load(name)
    for train, _ in StratifiedKFold(7, shuffle=True, random_state=0).split(X, y):
        encoded = Encoder().fit(X.iloc[train]).transform(X)
        np.testing.assert_allclose(encoded, weka(X.iloc[train], X), atol=1e-12)
