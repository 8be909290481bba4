"""Ways to get a ranking from a table with no labels: ours, and what people would do without it.

A workflow is a generator. Each round it asks the oracle for one batch of the pool's labels, and yields
those rows and its scores for the test rows.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from alauc.common.checks import check_choice
from alauc.labelling.adviser import Adviser
from alauc.labelling.new_rows import RowReader
from alauc.labelling.sheet import Reading, Sheet
from alauc.samplers.names import DEFAULT_SAMPLER
from alauc_core import Floats, Rows

Oracle = Callable[[Rows], Rows]
Rounds = Iterator[tuple[Rows, Floats]]
Workflow = Callable[[pd.DataFrame, pd.DataFrame, Oracle, int, int], Rounds]


def ours(
    pool: pd.DataFrame, test: pd.DataFrame, oracle: Oracle, n: int, seed: int, at_random: bool = False
) -> Rounds:
    """The picks of `alauc.suggest` and the scores of `alauc.fit`, without reading the table anew each round.

    `at_random` keeps the model, and takes the rows that the usual recipes draw.
    """
    sheet, codes = Sheet(pool, [None] * len(pool), Reading()), np.full(len(pool), -1)
    order = np.random.default_rng(seed).permutation(len(pool))
    adviser = Adviser(sheet, codes, codes < 0, DEFAULT_SAMPLER, None, seed)
    reader = RowReader(sheet, adviser.encoder)
    X_test = adviser.encoder.transform(reader.features(reader.table(test))[0])
    while True:
        rows = order[codes[order] < 0][:n] if at_random else adviser.pick(n)
        codes[rows] = oracle(rows)
        adviser = Adviser(sheet, codes, codes < 0, DEFAULT_SAMPLER, None, seed)
        yield rows, np.zeros(len(test)) if adviser.state is None else adviser.scores(X_test)


def usual(
    pool: pd.DataFrame, test: pd.DataFrame, oracle: Oracle, n: int, seed: int, learner: Any, strategy: str
) -> Rounds:
    """A scikit-learn pipeline at its defaults. Labels are random until both classes have turned up."""
    encoder = make_column_transformer(
        (
            make_pipeline(SimpleImputer(strategy="median"), StandardScaler()),
            make_column_selector(dtype_include="number"),
        ),
        remainder=OneHotEncoder(handle_unknown="ignore", sparse_output=False),
    )
    X, X_test = encoder.fit_transform(pool), encoder.transform(test)
    y, order = np.full(len(X), np.nan), np.random.default_rng(seed).permutation(len(X))
    model = None
    while True:
        free = order[np.isnan(y[order])]
        if model is None or strategy == "random":
            rows = free[:n]
        elif strategy == "uncertainty":
            rows = free[np.abs(model.predict_proba(X[free])[:, 1] - 0.5).argsort(kind="stable")[:n]]
        else:
            rows = _ask_library(strategy, learner, X, y, n, seed)
        y[rows] = oracle(rows)
        known = ~np.isnan(y)
        if np.ptp(y[known]):
            model = clone(learner).set_params(random_state=seed).fit(X[known], y[known])
        yield rows, np.zeros(len(X_test)) if model is None else model.predict_proba(X_test)[:, 1]


def _ask_library(strategy: str, learner: Any, X: Floats, y: Floats, n: int, seed: int) -> Rows:
    from skactiveml import pool
    from skactiveml.classifier import SklearnClassifier

    model = {"clf": SklearnClassifier(learner, classes=[0, 1], random_state=seed)}
    chooser, needs = {
        "Badge": (pool.Badge(), model),
        "CoreSet": (pool.CoreSet(), {}),
        "Falcun": (pool.Falcun(), model),
        "ProbabilisticAL": (pool.ProbabilisticAL(metric="rbf"), model),
        "TypiClust": (pool.TypiClust(), {}),
    }[strategy]
    return np.ravel(chooser.set_params(random_state=seed).query(X, y, batch_size=n, **needs))


_LEARNERS = {
    "Logistic regression": LogisticRegression(max_iter=1000),
    "Forest": RandomForestClassifier(),
    "Boosting": GradientBoostingClassifier(),
}
OURS: dict[str, Workflow] = {"alauc": ours, "alauc's model, random": partial(ours, at_random=True)}
USUAL: dict[str, Workflow] = {
    f"{title}, {strategy}": partial(usual, learner=learner, strategy=strategy)
    for title, learner in _LEARNERS.items()
    for strategy in ("random", "uncertainty")
}
STRATEGIES = ("Badge", "CoreSet", "Falcun", "ProbabilisticAL", "TypiClust")


def scikit_activeml(strategies: Iterable[str] = STRATEGIES) -> dict[str, Workflow]:
    """Logistic regression, with each of these strategies of that library."""
    found: dict[str, Workflow] = {}
    for name in strategies:
        check_choice("strategy", name, STRATEGIES)
        learner = _LEARNERS["Logistic regression"]
        found[f"Logistic regression, {name}"] = partial(usual, learner=learner, strategy=name)
    return found
