"""Strategies of scikit-activeml, which this module needs, as samplers. Each keeps its defaults."""

from functools import partial
from typing import Any, Self

import numpy as np
from scipy import sparse
from skactiveml import pool
from skactiveml.base import SkactivemlClassifier
from sklearn.base import clone

from alauc.learn.models import start_model
from alauc_core import Floats, Rows, Sampler, State


def ask(s: State, strategy: Any, **arguments: Any) -> int:
    """The pick of any pool strategy, which sees L and U as one table. `arguments` go to its `query`."""
    y = np.full(s.X.shape[0], np.nan)
    y[s.labeled] = s.labels
    rows = np.union1d(s.labeled, s.pool)
    utilities = _utilities(s, strategy, _dense(s, rows), y[rows], **arguments)
    utilities = np.where(np.isnan(utilities), -np.inf, utilities)  # some strategies score only a few rows
    return s.best(s.pool, utilities[rows.searchsorted(s.pool)])


def _ask_of_labelled(s: State, strategy: Any, **arguments: Any) -> int:
    """Faster, for a strategy that needs the pool only as its candidates."""
    L, U = _dense(s, s.labeled), _dense(s, s.pool)
    return s.best(s.pool, _utilities(s, strategy, L, s.labels.astype(float), candidates=U, **arguments))


def _utilities(s: State, strategy: Any, X: Floats, y: Floats, **arguments: Any) -> Floats:
    strategy = clone(strategy).set_params(random_state=int(s.rng.integers(2**31 - 1)))
    return strategy.query(X, y, return_utilities=True, **arguments)[1][0]


def _dense(s: State, rows: Rows) -> Floats:
    return s.X[rows].toarray() if sparse.issparse(s.X) else s.X[rows]


class Opinion(SkactivemlClassifier):
    """A model's P(+ | x) on the pool, as the classifier that a strategy asks about its candidates."""

    def __init__(self, p: Floats) -> None:
        super().__init__(classes=[0, 1])
        self.p = p

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        self.classes_ = np.arange(2)
        return self

    def predict_proba(self, X: Any) -> Floats:
        if self.p.shape != (len(X),):
            raise ValueError("An Opinion covers two classes, and only the rows of the pool.")
        return np.column_stack([1 - self.p, self.p])


def uncertainty(s: State) -> int:
    """Uncertainty sampling on the learner's posteriors."""
    return _ask_of_labelled(s, pool.UncertaintySampling(), clf=Opinion(s.model.posteriors(s.pool)))


def committee(s: State, learner: Any, members: int = 5) -> int:
    """Query by committee. Each member learns the distinct rows of a bootstrap sample of each class."""
    classes = [np.flatnonzero(s.labels == label) for label in np.unique(s.labels)]
    shared, ensemble = s.memory.setdefault("committee", {}), []
    for _ in range(members):
        seen = np.unique(np.concatenate([s.rng.choice(own, len(own)) for own in classes]))
        member = start_model(learner, s.X, s.labeled[seen], s.labels[seen], shared)
        ensemble.append(Opinion(member.posteriors(s.pool)))
    return _ask_of_labelled(s, pool.QueryByCommittee(), ensemble=ensemble)


def probabilistic(s: State) -> int:
    """Probabilistic active learning: the learner's posteriors, and a kernel count of nearby labels."""
    return _ask_of_labelled(s, pool.ProbabilisticAL(metric="rbf"), clf=Opinion(s.model.posteriors(s.pool)))


def coreset(s: State) -> int:
    """The row farthest from every labelled one."""
    return _ask_of_labelled(s, pool.CoreSet())


def rivals(learner: Any) -> dict[str, Sampler]:
    """The four by title, for a run with this learner."""
    return {
        "Uncertainty": uncertainty,
        "Committee": partial(committee, learner=learner),
        "Probabilistic": probabilistic,
        "CoreSet": coreset,
    }
