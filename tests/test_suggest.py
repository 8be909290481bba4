import numpy as np
import pandas as pd
import pytest
from messy import customers
from scipy import sparse
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import alauc
from alauc.labelling import adviser

FRAME, TRUTH = customers()


def blobs(n=100, labelled=20, classes=2):
    y = np.arange(n) % classes
    X = np.random.default_rng(0).normal(size=(n, 3)) + 3 * np.eye(3)[y]
    return X, np.where(np.arange(n) < labelled, y, np.nan), y


@pytest.mark.parametrize("sampler", dict.fromkeys([alauc.DEFAULT_SAMPLER, *alauc.PAPER_SAMPLERS]))
def test_any_sampler_gives_unlabelled_rows_as_they_were(sampler):
    before = FRAME.copy()
    picks = alauc.suggest(FRAME, "label", n=3, sampler=sampler)
    assert picks.index.is_unique and picks["label"].isna().all()
    assert picks["alauc_rank"].tolist() == [1, 2, 3] and picks["alauc_probability"].between(0, 1).all()
    pd.testing.assert_frame_equal(picks[FRAME.columns[:-1]], FRAME.loc[picks.index, FRAME.columns[:-1]])
    pd.testing.assert_frame_equal(FRAME, before)


def test_closest_takes_the_row_nearest_the_boundary_of_the_ranked_model():
    ranked = alauc.rank(FRAME, "label")
    assert ranked["alauc_score"].is_monotonic_decreasing and len(ranked) == len(FRAME)
    assert roc_auc_score(TRUTH[ranked.index] == "yes", ranked["alauc_score"]) > 0.85
    nearest = ranked.loc[ranked["label"].isna(), "alauc_score"].abs().idxmin()
    assert alauc.suggest(FRAME, "label", n=1, sampler="closest").index[0] == nearest


def test_the_summary_names_the_positive_class_and_each_columns_use_and_options_override_them():
    picks = alauc.suggest(FRAME, "label", n=1)
    assert "positive class is 'yes'" in picks.attrs["summary"]
    assert picks.attrs["columns"]["kind"] == ["id", "numeric", "numeric", "category", "date"]
    picks = alauc.suggest(FRAME, "label", n=1, positive="no", kinds={"city": "ignore"})
    assert "positive class is 'no'" in picks.attrs["summary"] and "city (not used)" in picks.attrs["summary"]


@pytest.mark.parametrize("known, why", [([], "no labels yet"), (["no"] * 5, "Every label so far is 'no'")])
def test_a_starter_batch_is_seeded_and_reaches_small_clusters(known, why):
    cluster = np.repeat([0, 1, 2, 3], [170, 10, 10, 10])
    X = np.eye(4)[cluster] + np.random.default_rng(0).normal(0, 0.01, (200, 4))
    y = known + [None] * (200 - len(known))
    picks = alauc.suggest(X, y, n=8)
    assert set(cluster[picks.index]) >= {1, 2, 3} and why in picks.attrs["summary"]
    assert picks["alauc_probability"].isna().all()
    assert (
        list(picks.index)
        == list(alauc.suggest(X, y, n=8).index)
        != list(alauc.suggest(X, y, n=8, seed=1).index)
    )


def test_the_last_rows():
    X, y, truth = blobs(23)
    assert sorted(alauc.suggest(X, y, n=10).index) == [20, 21, 22]
    picks = alauc.suggest(X, truth, n=10)
    assert picks.empty and "nothing left to label" in picks.attrs["summary"]


def test_a_skipped_row_is_neither_trained_on_nor_offered():
    frame = FRAME.copy()
    frame.loc[30:115, "label"] = "skip"
    assert sorted(alauc.suggest(frame, "label", n=50).index) == [*range(24, 30), *range(116, 120)]
    pd.testing.assert_series_equal(*(alauc.rank(table, "label")["alauc_score"] for table in (frame, FRAME)))


@pytest.mark.parametrize("index", [np.zeros(100, int), np.random.default_rng(0).permutation(100)])
def test_the_index_does_not_matter(index):
    X, y, _ = blobs()
    frame = pd.DataFrame(X, index, list("abc")).assign(y=y)
    rows, picks = alauc.suggest(X, y, n=5).index, alauc.suggest(frame, "y", n=5)
    assert picks["a"].tolist() == X[rows, 0].tolist() and list(picks.index) == list(index[rows])


def test_copies_come_last():
    X, y, _ = blobs()
    X[50:70], X[70:80] = [1.5, 1.5, 0], X[0]
    rows = alauc.suggest(X, y, n=6, sampler="closest").index
    assert len(np.unique(X[rows], axis=0)) == 6
    rows = alauc.suggest(X, y, n=80, sampler="random").index
    assert sorted(rows) == list(range(20, 100)) and len(np.unique(X[[0, *rows[:51]]], axis=0)) == 52


def test_identical_rows_with_opposite_labels():
    X, y, _ = blobs()
    X[:10] = X[0]
    assert len(alauc.suggest(X, y, n=3)) == 3
    assert alauc.rank(X, y)["label"].sort_index()[:10].tolist() == [0, 1] * 5


def test_constant_and_blank_columns_change_nothing():
    picks = alauc.suggest(FRAME.assign(same=3, empty=np.nan), "label", n=3)
    assert list(picks.index) == list(alauc.suggest(FRAME, "label", n=3).index)
    assert "same (constant), empty (blank)" in picks.attrs["summary"]


def test_sparse_matrices_and_frames_and_embeddings():
    _, y, truth = blobs()
    X = np.random.default_rng(0).normal(size=(100, 384)) + truth[:, None] * 0.5
    thin = sparse.csr_matrix(X * (X > 1))
    frame = pd.DataFrame(thin.toarray()).astype(pd.SparseDtype(float, 0)).assign(y=y)
    for data, label in (X, y), (thin, y), (frame, "y"), (pd.DataFrame({"vector": list(X)}), y):
        ranked = alauc.rank(data, label)
        assert roc_auc_score(truth[ranked.index], ranked["alauc_score"]) > 0.95
        assert alauc.suggest(data, label, n=3).index.min() >= 20


def test_free_text_is_learnt_from():
    rng = np.random.default_rng(0)
    common = ["the", "parcel", "order", "was", "my", "shop", "and", "today"]
    text = [
        " ".join([*rng.choice(common, 6), rng.choice(["late", "broken"] if t == "yes" else ["fine", "good"])])
        for t in TRUTH
    ]
    ranked = alauc.rank(pd.DataFrame({"comment": text, "label": TRUTH[:60]}, index=FRAME.index), "label")
    assert roc_auc_score(TRUTH[ranked.index] == "yes", ranked["alauc_score"]) > 0.9


@pytest.mark.parametrize(
    "learner", [make_pipeline(StandardScaler(), LogisticRegression()), RidgeClassifier()]
)
def test_other_learners(learner):
    picks = alauc.suggest(FRAME, "label", n=2, learner=learner)
    assert len(picks) == 2 and picks["alauc_probability"].between(0, 1).all()


def test_a_failing_learner_raises():
    class Broken(LogisticRegression):
        def fit(self, X, y):
            raise RuntimeError("cannot fit")

    with pytest.raises(RuntimeError, match="cannot fit"):
        alauc.suggest(FRAME, "label", learner=Broken(), sampler="random")


def test_three_classes():
    X, y, truth = blobs(labelled=30, classes=3)
    names = pd.Series(y).map({0: "a", 1: "b", 2: "c"})
    assert alauc.suggest(X, names, n=3, classes=list("abc")).index.min() >= 30
    ranked = alauc.rank(X, names, classes=list("abc")).sort_index()
    assert (ranked["alauc_class"] == np.array(list("abc"))[truth]).mean() > 0.85


def test_batches_are_handed_back_in_python():
    X, y, truth = blobs()
    first = alauc.suggest(X, y, n=5)
    second = alauc.suggest(X, y, n=5, answers=first.assign(label=truth[first.index]))
    assert "25 labelled" in second.attrs["summary"] and first.index.intersection(second.index).empty


def test_the_positive_class_does_not_flip_between_rounds():
    frame = FRAME.assign(label=["ash"] * 4 + ["elm"] * 2 + [None] * 114)
    later = frame[6:20].assign(label="elm")
    assert alauc.suggest(frame, "label", n=1, answers=later).attrs["classes"] == ["ash", "elm"]


def test_large_tables_are_subsampled_and_it_is_said(monkeypatch):
    monkeypatch.setattr(adviser, "MAX_POOL", 30)
    monkeypatch.setattr(alauc.GP, "most_labels", 10)
    picks = alauc.suggest(FRAME, "label", n=3)
    assert "seeded 30 of 96" in picks.attrs["summary"] and "seeded 10 of the 24" in picks.attrs["summary"]
    assert len(alauc.rank(FRAME, "label")) == 120
