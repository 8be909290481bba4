import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.model_selection import StratifiedKFold

from alauc.learn import datasets
from alauc.learn.encoding import Encoder
from alauc.learn.usps import UspsUnavailable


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


@pytest.mark.parametrize("name", [*datasets.UCI, *datasets.GAUSSIAN])
def test_the_default_is_wekas_preprocessing_on_the_papers_data(name):
    try:
        X, y = datasets.load(name)
    except UspsUnavailable:
        pytest.skip("USPS is not on this machine")
    for train, _ in StratifiedKFold(7, shuffle=True, random_state=0).split(X, y):
        encoded = Encoder().fit(X.iloc[train]).transform(X)
        np.testing.assert_allclose(encoded, weka(X.iloc[train], X), atol=1e-12)


@pytest.mark.parametrize("scaling", ["minmax", "robust", "centred"])
@pytest.mark.parametrize("outlier", [1e9, 1e300, np.inf, -np.inf])
def test_one_outlier_does_not_flatten_its_column(scaling, outlier):
    x = np.random.default_rng(0).normal(size=(200, 1))
    clean = Encoder(scaling).fit_transform(x)
    x[7] = outlier
    encoder = Encoder(scaling).fit(x)
    encoded = encoder.transform(x)
    assert np.isfinite(encoded).all() and "1 far out" in encoder.columns_[0].note
    assert np.delete(encoded, 7).std() == pytest.approx(clean.std(), rel=0.1)


def test_each_kind_of_column():
    rng = np.random.default_rng(0)
    words = np.array(["late", "parcel", "never", "came", "great", "service", "thanks", "again"])
    frame = pd.DataFrame(
        {
            "customer_id": rng.permutation(3000) * 7,
            "serial": np.arange(3000),
            "name": [f"Ann Lee{i}" for i in range(3000)],
            "comment": [" ".join(rng.choice(words, 8)) for _ in range(3000)],
            "town": [f"t{i}" for i in rng.integers(300, size=3000)],
            "when": pd.date_range("2020", periods=3000),
            "age": np.where(rng.random(3000) < 0.2, np.nan, rng.integers(18, 90, 3000)),
            "constant": 1.0,
            "blank": None,
        }
    )
    encoder = Encoder("robust").fit(frame)
    widths = {c.name: (c.kind, c.outputs.stop - c.outputs.start) for c in encoder.columns_}
    assert widths == {
        "customer_id": ("id", 0),
        "serial": ("id", 0),
        "name": ("id", 0),
        "comment": ("text", 7),
        "town": ("category", 50),
        "when": ("date", 1),
        "age": ("numeric", 2),
        "constant": ("numeric", 0),
        "blank": ("category", 0),
    }
    assert np.isfinite(encoder.transform(frame)).all()
    assert Encoder(kinds={"serial": "numeric"}).fit(frame).columns_[1].kind == "numeric"


def test_sparse_stays_sparse_and_gaps_are_filled():
    encoded = Encoder().fit_transform(sparse.coo_array([[0, 4], [2, np.nan], [1, 0]]))
    np.testing.assert_allclose(encoded.toarray(), [[0, 1], [1, 0.5], [0.5, 0]])
    with pytest.raises(ValueError, match="Column 1 .* infinity"):
        Encoder().fit(sparse.csr_array([[0, np.inf]]))


def test_a_table_of_ids_alone_is_refused():
    with pytest.raises(ValueError, match="No column can serve"):
        Encoder().fit(pd.DataFrame({"name": [f"n{i}" for i in range(40)]}))


@pytest.mark.parametrize("text", ["topics", "ngrams"])
def test_every_encoded_column_has_a_name(text):
    frame = pd.DataFrame(
        {
            "note": ["red cat", "red dog", "big cat", "big dog", "red cat"],
            "age": [30, None, 50, 20, 40],
            "job": ["nurse", "cook", "pilot", "cook", "cook"],
            "sex": ["f", "m", "m", "f", "f"],
        }
    )
    encoder = Encoder("robust", {"note": "text", "job": "category"}, text).fit(frame)
    X, names = encoder.transform(frame), encoder.get_feature_names_out()
    encoded = pd.DataFrame(X.toarray() if text == "ngrams" else X, columns=names)
    assert names[-6:].tolist() == ["age", "age is blank", "job=cook", "job=nurse", "job=pilot", "sex=m"]
    assert encoded["job=pilot"].tolist() == [0, 0, 1, 0, 0] and encoded["age is blank"].argmax() == 1
    if text == "ngrams":
        assert (encoded["note: dog"] > 0).tolist() == [False, True, False, True, False]


def test_the_usual_sentinel_dates_are_encoded():
    dates = pd.Series(np.array(["0001-01-01", "2020-01-01", "2021-01-01", "9999-12-31"], "datetime64[s]"))
    assert (np.diff(Encoder("robust").fit_transform(dates.to_frame("until"))[:, 0]) > 0).all()
