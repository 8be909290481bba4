import socket

import numpy as np
import pandas as pd
import pytest
from scipy.stats import multivariate_normal
from sklearn.metrics import roc_auc_score

from alauc.learn import datasets, usps

# Rows, attributes, nominal attributes, positives and gaps, counted in Weka's ARFF files of the same sets.
COUNTS = {
    "breast-cancer": (286, 9, 9, 85, 9),
    "colic": (368, 22, 15, 136, 1927),
    "credit-a": (690, 15, 9, 307, 67),
    "credit-g": (1000, 20, 13, 700, 0),
    "diabetes": (768, 8, 0, 500, 0),
    "ionosphere": (351, 34, 0, 225, 0),
    "kr-vs-kp": (3196, 36, 36, 1669, 0),
    "vote": (435, 16, 16, 267, 392),
}
USPS_CLASS_SIZES = [1553, 1269, 929, 824, 852, 716, 834, 792, 708, 821]


@pytest.mark.parametrize("name", COUNTS)
def test_uci_sets_have_the_published_counts(name):
    X, y = datasets.load(name)
    nominal = X.select_dtypes("category")
    assert (*X.shape, nominal.shape[1], y.sum(), X.isna().sum().sum()) == COUNTS[name]
    assert (X.drop(columns=nominal.columns).dtypes == "float64").all()
    assert set(y) == {0, 1}


@pytest.mark.parametrize("name, shift, bayes_auc", [("gaussian-0-5", 5, 0.814), ("gaussian-0-10", 10, 0.963)])
def test_gaussian_posteriors_follow_bayes_rule(name, shift, bayes_auc):
    X, y = datasets.load(name)
    positive, negative = (multivariate_normal(np.full(10, mean), 12.5**2).pdf(X) for mean in (0, shift))
    p = datasets.true_posteriors(name)
    np.testing.assert_allclose(p, positive / (positive + negative))
    assert (len(y), y.sum()) == (1000, 500)
    assert roc_auc_score(y, p) == pytest.approx(bayes_auc, abs=0.02)


def test_unknown_names_and_impossible_gaussians_are_refused():
    with pytest.raises(ValueError, match="Did you mean 'vote'"):
        datasets.load("votes")
    with pytest.raises(ValueError, match="gaussian-0-5, gaussian-0-10"):
        datasets.true_posteriors("vote")
    with pytest.raises(ValueError, match="sigma must be positive"):
        datasets.gaussian(5, sigma=0)


@pytest.fixture
def no_copy(monkeypatch, tmp_path):
    monkeypatch.setattr(usps, "user_cache_path", lambda name: tmp_path / "downloads")


@pytest.fixture
def openml(monkeypatch, no_copy):
    """A stand-in for OpenML whose classes are named one above the digit, which the first pixel holds."""
    digits = np.random.default_rng(0).permutation(np.repeat(np.arange(10), USPS_CLASS_SIZES))
    pixels = np.zeros((len(digits), 256))
    pixels[:, 0], pixels[:, 1] = digits, np.arange(len(digits))
    answers = [(pixels, (digits + 1).astype(str).astype(object))]
    monkeypatch.delenv("ALAUC_OFFLINE")
    monkeypatch.setattr(usps, "_answers", lambda url: True)
    monkeypatch.setattr("sklearn.datasets.fetch_openml", lambda **request: answers.pop())
    return answers


def test_usps_is_downloaded_once_and_its_digits_found_by_class_size(openml):
    X, y = datasets.load("usps")
    assert X.shape == (1416, 256) and y.sum() == 708
    assert (X["pixel1"] == np.where(y, 3, 8)).all() and y.equals(datasets.labels("usps"))
    assert X["pixel2"].groupby(y).is_monotonic_increasing.all()
    pd.testing.assert_frame_equal(datasets.load("usps")[0], X)  # the stand-in would not answer twice


def test_a_download_with_other_class_sizes_is_not_kept(openml, tmp_path):
    openml[0] = tuple(part[:5000] for part in openml[0])
    with pytest.raises(usps.UspsUnavailable, match="824 rows"):
        datasets.load("usps")
    assert not list(tmp_path.rglob("*.gz"))


def test_a_local_copy_of_usps_is_used_and_checked(no_copy, monkeypatch, tmp_path):
    monkeypatch.setenv("ALAUC_DATA", str(tmp_path))
    frame = pd.DataFrame(0.5, range(824 + 708), usps.PIXELS).assign(digit=[3] * 824 + [8] * 708)
    frame.to_csv(tmp_path / usps.FILE_NAME, index=False)
    assert (datasets.load("usps")[0] == 0.5).all(axis=None)
    frame.head(100).to_csv(tmp_path / usps.FILE_NAME, index=False)
    with pytest.raises(ValueError, match="824 threes"):
        datasets.load("usps")


def test_without_usps_only_its_outline_is_known(no_copy):
    assert datasets.labels("usps").value_counts().tolist() == [708, 708]
    with pytest.raises(OSError, match="ALAUC_DATA"):
        datasets.load("usps")


def test_a_server_that_never_answers_counts_as_offline(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        assert not usps._answers(f"http://127.0.0.1:{silent.getsockname()[1]}/", seconds=0.1)
