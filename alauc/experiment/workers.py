"""Trials in this process, on this machine's cores, or on a Dask cluster."""

import threading
import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, groupby
from typing import Any, NamedTuple

from joblib import Parallel, delayed, effective_n_jobs

from alauc.common.parallel import one_thread
from alauc.experiment.identity import Experiment, trial_code
from alauc.experiment.trial import Fold, Settings, Trial, run_trial
from alauc_core import Sampler

SECONDS_ALONE = 1.5  # about what starting workers costs
_worker = threading.local()


class Task(NamedTuple):
    experiment: Experiment
    fold: int
    repeat: int
    n_queries: int


Done = Iterator[tuple[Task, Trial]]


def compute(tasks: list[Task], n_jobs: int, scheduler: str | None) -> Done:
    """Each task with its trial, as they finish. Tasks of one fold should be neighbours."""
    queue = _with_folds(tasks)
    if scheduler is not None:
        yield from _on_dask(tasks, queue, scheduler) if tasks else ()
        return
    # The first trial runs here, so that numba compiles once and bad input fails at once.
    patience = float("inf") if effective_n_jobs(n_jobs) == 1 else SECONDS_ALONE if n_jobs < 0 else 0
    deadline = time.monotonic() + patience
    for index, fold in queue:
        yield tasks[index], _here(tasks[index], fold)
        if time.monotonic() >= deadline and index + 1 < len(tasks):
            yield from _on_cores(tasks, queue, n_jobs)


def _with_folds(tasks: list[Task]) -> Iterator[tuple[int, Fold]]:
    for (design, number), group in groupby(enumerate(tasks), lambda t: (t[1].experiment.design, t[1].fold)):
        fold = design.fold(number)
        for index, _ in group:
            yield index, fold


def _one_trial(fold: Fold, settings: Settings, sampler: Sampler, repeat: int, n_queries: int) -> Trial:
    with one_thread():
        return run_trial(fold, settings, sampler, repeat, n_queries)


def _arguments(task: Task) -> tuple[Settings, Sampler, int, int]:
    return task.experiment.design.settings, task.experiment.sampler, task.repeat, task.n_queries


def _here(task: Task, fold: Fold) -> Trial:
    return _one_trial(fold, *_arguments(task))


def _elsewhere(index: int, code: str | None, fold: Fold, arguments: Any) -> tuple[int, Trial | None]:
    """No trial if this worker's code is not the caller's, as after an edit or a patch."""
    agreed = vars(_worker).setdefault("agreed", {None})
    if code not in agreed and code != trial_code(arguments[0].learner, arguments[1]):
        return index, None
    agreed.add(code)
    if getattr(_worker, "token", None) != fold.token:
        _worker.token, _worker.fold = fold.token, replace(fold, shared={})  # keeps its kernel rows
    return index, _one_trial(_worker.fold, *arguments)


def _on_cores(tasks: list[Task], queue: Iterator[tuple[int, Fold]], n_jobs: int) -> Done:
    calls = (
        delayed(_elsewhere)(
            i, tasks[i].experiment.trial_code(), replace(fold, shared={}), _arguments(tasks[i])
        )
        for i, fold in queue
    )
    refused = []
    parallel = Parallel(n_jobs, return_as="generator_unordered", batch_size=1, pre_dispatch="3*n_jobs")
    for index, trial in parallel(calls):
        if trial is None:
            refused.append(index)
        else:
            yield tasks[index], trial
    yield from compute([tasks[index] for index in sorted(refused)], 1, None)


def _on_dask(tasks: list[Task], queue: Iterator[tuple[int, Fold]], scheduler: str) -> Done:
    try:
        from distributed import Client, as_completed
    except ImportError as error:
        raise ValueError('A scheduler needs Dask: install alauc with its "dask" extra.') from error

    with Client(scheduler, set_as_default=False) as client:
        running, token = as_completed(loop=client.loop, with_results=True), None
        ahead = 64 + 4 * sum(client.nthreads().values())
        for item in chain(queue, [None]):
            if item is not None:
                index, fold = item
                if fold.token != token:
                    # A task, and not scattered data, so that the scheduler can rebuild it when a worker dies.
                    token, held = fold.token, client.submit(replace, fold, key=f"fold-{fold.token}")
                code, arguments = tasks[index].experiment.trial_code(), _Opaque(_arguments(tasks[index]))
                running.add(client.submit(_elsewhere, index, code, held, arguments, pure=False))
            while running.count() > (0 if item is None else ahead):
                _, (finished, trial) = next(running)
                if trial is None:
                    raise ValueError("A Dask worker runs other code than this process, or another Python.")
                yield tasks[finished], trial


class _Opaque(tuple[Any, ...]):
    """Dask looks inside plain tuples for tasks of its own."""
