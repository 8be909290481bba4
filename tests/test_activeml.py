import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.base import clone
from sklearn.datasets import make_blobs, make_classification

import alauc
from alauc.experiment.trial import start_state

pytest.importorskip("skactiveml")
from skactiveml import pool  # noqa: E402
from skactiveml.classifier import SklearnClassifier  # noqa: E402

from alauc.experiment.activeml import Strategy  # noqa: E402
from alauc.experiment.rivals import ask, rivals  # noqa: E402
from alauc.store.recipes import describe, rebuild  # noqa: E402

X, Y = make_classification(120, 5, flip_y=0.1, random_state=0)
SVM = alauc.SVM(gamma=0.2)
RIVALS = rivals(SVM)
PARTLY = np.where(np.arange(120) < 20, Y, np.nan)


def state(table=X):
    return start_state(SVM, table, range(20), Y[:20])


@pytest.mark.parametrize("name", RIVALS)
def test_rivals_run_through_the_protocol(name):
    options = {"n_queries": 3, "repeats": 1, "max_folds": 1, "reuse": False, "n_jobs": 1}
    curves = alauc.run((X, Y), {name: RIVALS[name]}, **options)
    assert curves["queried"].nunique() == 3
    assert RIVALS[name](state(sparse.csr_array(X))) == RIVALS[name](state())


@pytest.mark.parametrize("name", RIVALS)
def test_a_rival_is_rebuilt_from_its_recipe(name):
    assert rebuild(describe(RIVALS[name]))(state()) == RIVALS[name](state())


@pytest.mark.parametrize("strategy", [pool.Quire(classes=[0, 1]), pool.TypiClust(), pool.ProbCover()])
def test_strategies_that_need_the_whole_table_pick_as_in_the_library(strategy):
    seed = int(state().rng.integers(2**31 - 1))
    utilities = clone(strategy).set_params(random_state=seed).query(X, PARTLY, return_utilities=True)[1][0]
    assert utilities[ask(state(), strategy)] == np.nanmax(utilities)


def test_rivals_pick_what_the_library_picks_by_itself():
    classifier = SklearnClassifier(SVM, classes=[0, 1])
    assert [RIVALS["Uncertainty"](state())] == pool.UncertaintySampling().query(X, PARTLY, classifier)
    assert RIVALS["CoreSet"](state()) == cdist(X, X[:20]).min(1).argmax()
    own = pool.ProbabilisticAL(metric="rbf").query(X[:20], Y[:20], classifier, candidates=X[20:])
    assert [RIVALS["Probabilistic"](state())] == own + 20


@pytest.mark.parametrize(("missing", "names"), [(np.nan, [0, 1]), (-1, [2, 9, 4]), ("?", ["n", "y"])])
def test_our_strategy_in_the_librarys_loop_from_no_labels(missing, names):
    points, blob = make_blobs(150, centers=len(names), cluster_std=0.6, random_state=0)
    truth, y = np.array(names)[blob], np.full(150, missing)
    strategy = clone(Strategy(missing_label=missing, random_state=0))
    asked = []
    for _ in range(5):
        picks = strategy.query(points, y, batch_size=3)
        y[picks] = truth[picks]
        asked += picks.tolist()
    assert len(set(asked)) == 15
    classifier = SklearnClassifier(alauc.SVM(), classes=sorted(names), missing_label=missing).fit(points, y)
    assert (classifier.predict(points) == truth).mean() > 0.85


def test_every_form_of_candidates():
    strategy, some = Strategy("closest", SVM), np.arange(40, 60)
    nearest = np.abs(state().model.scores(np.arange(120)))
    assert strategy.query(X, PARTLY) == [20 + nearest[20:].argmin()]
    assert strategy.query(X, PARTLY, some) == [40 + nearest[some].argmin()]
    assert strategy.query(X, PARTLY, X[some]) == [nearest[some].argmin()]
    with pytest.raises(ValueError, match="labeled"):
        strategy.query(X, PARTLY, [3, 40])
    with pytest.warns(UserWarning, match="batch_size"):
        assert sorted(strategy.query(X, PARTLY, [40, 41], batch_size=5)) == [40, 41]


def test_utilities_follow_the_librarys_convention():
    picks, utilities = Strategy(random_state=0).query(X, PARTLY, batch_size=3, return_utilities=True)
    assert np.nanargmax(utilities, axis=1).tolist() == picks.tolist()
    assert np.isnan(utilities).sum(1).tolist() == [20, 21, 22]
    assert Strategy(random_state=0).query(X, PARTLY, batch_size=3).tolist() == picks.tolist()
    assert Strategy().query(X, PARTLY, X[50:57], return_utilities=True)[1].shape == (1, 7)
