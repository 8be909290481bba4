"""Timings, as processor seconds on one thread. Compare them only within one run."""

import time
import tracemalloc
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from alauc.common.parallel import one_thread
from alauc.experiment.protocol import Design, read_data
from alauc.experiment.runner import run
from alauc.experiment.trial import Fold, Settings, first_state, start_state, training_rows
from alauc.learn.encoding import Encoder
from alauc.learn.svm import PAPER_SVM, SVM
from alauc.samplers.names import resolve
from alauc.studies.speed.baselines import plain_query, scikit_activeml_query, tuned_query
from alauc_core import State, learn

CHEAP = ("closest", "ranc", "rans", "random", "random-cs")


def _timed(work: Callable[[], Any]) -> tuple[float, Any]:
    start = time.thread_time()
    result = work()
    return time.thread_time() - start, result


@one_thread()
def query_times(
    datasets: Iterable[str],
    samplers: Sequence[str],
    *,
    learner: SVM = PAPER_SVM,
    trials: int = 3,
    n_queries: int = 150,
    probes: int = 3,
    **protocol: Any,
) -> pd.DataFrame:
    """Seconds a query: `engine`, `refit` and their `ratio`, for each data set and sampler.

    The engine runs whole trials through `alauc.run`, encoding and test scoring included. Refitting
    is too slow for that, so it is timed at `probes` evenly spaced queries of the first trial.
    """
    rows: list[tuple[str, str, float, Any]] = []
    for data in read_data(list(datasets), protocol.get("posteriors", "estimated")):
        source = {data.name: (data.X, data.y, data.truth)}
        options = {name: value for name, value in protocol.items() if name != "posteriors"}
        settings = Settings(learner, **options)
        fold = Design(data, settings, Encoder()).fold(0)
        for name in samplers:
            sampler = resolve(name)
            trial = partial(
                run,
                source,
                [name],
                learner=learner,
                max_folds=1,
                n_jobs=1,
                reuse=False,
                progress=False,
                **protocol,
            )
            if not rows or rows[-1][0] == rows[0][0]:
                trial(n_queries=2, repeats=1)  # loads the compiled code
            seconds, curves = _timed(partial(trial, n_queries=n_queries, repeats=trials))
            refit = partial(plain_query, fold=fold, svm=learner) if name in CHEAP else tuned_query
            queried = curves.loc[curves["repeat"] == 0, "queried"].dropna().to_numpy(int)
            states = _along(fold, settings, queried, probes)
            slow = [_timed(partial(refit, state, sampler))[0] for state in states]
            rows.append(
                (data.name, name, seconds / curves["queried"].count(), np.mean(slow) if slow else np.nan)
            )
    times = pd.DataFrame(rows, columns=["dataset", "sampler", "engine", "refit"])
    return times.assign(ratio=times["refit"] / times["engine"])


def _along(fold: Fold, settings: Settings, queried: Any, probes: int) -> Iterator[State]:
    """The trial's state in the middle of each of `probes` equal stretches."""
    stops = {int((i + 0.5) * len(queried) / probes) for i in range(probes)}
    state = first_state(fold, settings, 0)
    for step, row in enumerate(training_rows(fold, queried)):
        if step in stops:
            yield state
        learn(state, row, fold.y[row])


@one_thread()
def scikit_activeml_times(datasets: Iterable[str], n_labeled: int = 90) -> pd.Series:
    """Seconds for one of its expected-error queries. Raises ImportError without the "rivals" extra."""
    settings, seconds = Settings(PAPER_SVM, n_initial=n_labeled), {}
    for data in read_data(list(datasets)):
        state = first_state(Design(data, settings, Encoder()).fold(0), settings, 0)
        state.n_candidates = 1
        scikit_activeml_query(state, PAPER_SVM)  # imports it
        state.n_candidates = settings.n_candidates
        seconds[data.name] = _timed(partial(scikit_activeml_query, state, PAPER_SVM))[0]
    return pd.Series(seconds)


@one_thread()
def scaling(sizes: Iterable[tuple[int, int, int]], sampler: str = "estauc") -> pd.DataFrame:
    """Seconds and peak megabytes, the table included, to train and make one query.

    `sizes` holds (rows, labels, features). The classes are two overlapping Gaussians.
    """
    results = []
    for n_rows, n_labels, n_features in [(500, 20, 5), (30_000, 400, 5), *sizes]:  # two to load compiled code
        rng = np.random.default_rng(0)
        y = np.arange(n_rows) % 2
        X = rng.standard_normal((n_rows, n_features), np.float32).astype(float)
        X[1::2] += 2 / np.sqrt(n_features)
        tracemalloc.start()
        fit, state = _timed(partial(start_state, SVM(), X, range(n_labels), y[:n_labels]))
        ask, _ = _timed(partial(resolve(sampler), state))
        peak = tracemalloc.get_traced_memory()[1] + X.nbytes
        tracemalloc.stop()
        results.append((n_rows, n_labels, n_features, fit + ask, peak / 1e6))
        del state
    return pd.DataFrame(results[2:], columns=["rows", "labels", "features", "seconds", "megabytes"])
