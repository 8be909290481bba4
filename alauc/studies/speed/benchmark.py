"""Timings, as processor seconds on one thread. Compare them only within one run."""

import time
import tracemalloc
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, cast

import numpy as np
import pandas as pd
from numba.core.event import install_recorder

from alauc.common.checks import check_count
from alauc.common.parallel import one_thread
from alauc.experiment.protocol import Design, read_data
from alauc.experiment.trial import Fold, Settings, first_state, run_trial, start_state, training_rows
from alauc.learn.encoding import Encoder
from alauc.learn.svm import PAPER_SVM, SVM
from alauc.learn.svm.incremental import IncrementalSVM
from alauc.samplers.names import resolve
from alauc.store.trials import Trial
from alauc.studies.speed.baselines import plain_query, scikit_activeml_query, tuned_query
from alauc_core import Sampler, State, learn

CHEAP = ("closest", "ranc", "rans", "random", "random-cs")


def _timed(work: Callable[[], Any]) -> tuple[float, Any]:
    """Work that had to compile or load compiled code is done again."""
    while True:
        with install_recorder("numba:compiler_lock") as compiling:
            start = time.thread_time()
            result = work()
            seconds = time.thread_time() - start
        if not compiling.buffer:
            return seconds, result


def _trials(fold: Fold, settings: Settings, sampler: Sampler, trials: int, n_queries: int) -> list[Trial]:
    cold = replace(fold, shared={})  # no kernel row is left from earlier work
    return [run_trial(cold, settings, sampler, repeat, n_queries) for repeat in range(trials)]


@one_thread()
def query_times(
    datasets: Iterable[str],
    samplers: Sequence[str],
    *,
    learner: SVM = PAPER_SVM,
    trials: int = 3,
    n_queries: int = 150,
    probes: int = 3,
    posteriors: str = "estimated",
    **protocol: Any,
) -> pd.DataFrame:
    """Seconds a query: `engine`, `refit` and their `ratio`, for each data set and sampler.

    The engine runs whole trials on the first fold, with no kernel row computed beforehand, and with the
    first fit and the test scoring. Refitting is too slow for that, so it is timed at `probes` evenly spaced
    queries of the first trial. Neither is charged for reading and encoding the table.
    """
    check_count("trials", trials, 1)
    check_count("n_queries", n_queries, 1)
    check_count("probes", probes, 0)
    settings, rows = Settings(learner, **protocol), []
    for data in read_data(list(datasets), posteriors):
        design = Design(data, settings, Encoder())
        fold, length = design.fold(0), min(n_queries, design.most_queries)
        for name in samplers:
            sampler = resolve(name)
            seconds, done = _timed(partial(_trials, fold, settings, sampler, trials, length))
            refit = partial(plain_query, fold=fold, svm=learner) if name in CHEAP else tuned_query
            states = _along(fold, settings, done[0].queried, probes)
            slow = [_timed(partial(refit, state, sampler))[0] for state in states]
            rows.append((data.name, name, seconds / (trials * length), np.mean(slow) if slow else np.nan))
    times = pd.DataFrame(rows, columns=["dataset", "sampler", "engine", "refit"])
    return times.assign(ratio=times["refit"] / times["engine"])


def _along(fold: Fold, settings: Settings, queried: Any, probes: int) -> Iterator[State]:
    """The trial's state in the middle of each of `probes` equal stretches, with its kernel rows ready."""
    stops = {int((i + 0.5) * len(queried) / probes) for i in range(probes)}
    state = first_state(fold, settings, 0)
    for step, row in enumerate(training_rows(fold, queried)[: max(stops, default=-1) + 1]):
        if step in stops:
            needed = np.append(state.labeled, state.candidates())
            cast(IncrementalSVM, state.model).kernel(needed, needed[:1])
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
    for n_rows, n_labels, n_features in sizes:
        rng = np.random.default_rng(0)
        y = np.arange(n_rows) % 2
        X = rng.standard_normal((n_rows, n_features), np.float32).astype(float)
        X[1::2] += 2 / np.sqrt(n_features)
        seconds, peak = _timed(partial(_peak_of_a_query, X, y[:n_labels], resolve(sampler)))
        results.append((n_rows, n_labels, n_features, seconds, (peak + X.nbytes) / 1e6))
    return pd.DataFrame(results, columns=["rows", "labels", "features", "seconds", "megabytes"])


def _peak_of_a_query(X: Any, labels: Any, sampler: Sampler) -> int:
    """The most bytes in use while training on the first rows of X and choosing one more."""
    tracemalloc.start()
    try:
        sampler(start_state(SVM(), X, range(len(labels)), labels))
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
