"""Trials in this process, on this machine's cores, or on a Dask cluster."""

import threading
import traceback
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, groupby
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

from alauc.common.parallel import in_parallel, one_thread, restart_workers
from alauc.experiment.identity import Experiment, trial_code
from alauc.experiment.trial import Fold, Settings, run_trial
from alauc.samplers.names import function_of, is_own
from alauc.store.trials import Trial
from alauc_core import Sampler

_PROCESS = uuid4().hex
_worker = threading.local()


class Task(NamedTuple):
    experiment: Experiment
    fold: int
    repeat: int
    n_queries: int


Done = Iterator[tuple[Task, Trial]]


def compute(tasks: list[Task], n_jobs: int, scheduler: str | None) -> Done:
    """Each task with its trial, as they finish. Tasks of one fold should be neighbours."""
    if scheduler is not None:
        yield from _on_dask(tasks, scheduler) if tasks else ()
        return
    if n_jobs != 1 and not all(task.experiment.is_ours for task in tasks):
        restart_workers()  # they would keep the user's modules and environment as they once were
    refused = []
    jobs = ((fold, _Order.of(task)) for task, fold in _with_folds(tasks))
    for task, trial in zip(tasks, in_parallel(_carry_out, jobs, len(tasks), n_jobs), strict=True):
        if trial is None:
            refused.append(task)
        else:
            yield task, trial
    yield from compute(refused, 1, None) if refused else ()


def _with_folds(tasks: list[Task]) -> Iterator[tuple[Task, Fold]]:
    for (design, number), group in groupby(tasks, lambda task: (task.experiment.design, task.fold)):
        fold = design.fold(number)
        yield from ((task, fold) for task in group)


@dataclass
class _Order:
    """What a worker needs besides the fold. Not a tuple, in which Dask would look for tasks of its own."""

    caller: str
    code: str | None
    settings: Settings
    sampler: Sampler
    repeat: int
    n_queries: int

    @classmethod
    def of(cls, task: Task) -> "_Order":
        own = task.experiment
        return cls(_PROCESS, own.trial_code, own.design.settings, own.sampler, task.repeat, task.n_queries)


def _carry_out(fold: Fold, order: _Order) -> Trial | None:
    """No trial if this worker's code is not the caller's, as after an edit or a patch."""
    if order.caller != _PROCESS:
        agreed = vars(_worker).setdefault("agreed", {None})
        if order.code not in agreed and order.code != trial_code(order.settings.learner, order.sampler):
            return None
        agreed.add(order.code)
        if getattr(_worker, "token", None) != fold.token:
            _worker.token, _worker.fold = fold.token, replace(fold, shared={})
        fold = _worker.fold  # which keeps its kernel rows
    try:
        with one_thread():
            return run_trial(fold, order.settings, order.sampler, order.repeat, order.n_queries)
    except ValueError as error:  # commands show no traceback for these, so say where a user's sampler failed
        code = getattr(function_of(order.sampler), "__code__", None)
        lines = [line for frame, line in traceback.walk_tb(error.__traceback__) if frame.f_code is code]
        if code and is_own(order.sampler):
            where = f"{Path(code.co_filename).name}, line {lines[-1] if lines else code.co_firstlineno}"
            error.args = (f"{error} ({'in' if lines else 'while running'} the sampler at {where})",)
        raise


def _on_dask(tasks: list[Task], scheduler: str) -> Done:
    try:
        from distributed import Client, as_completed
    except ImportError as error:
        raise ValueError('A scheduler needs Dask: install alauc with its "dask" extra.') from error

    with Client(scheduler, set_as_default=False) as client:
        running, token = as_completed(loop=client.loop, with_results=True), None
        ahead = 64 + 4 * sum(client.nthreads().values())
        submitted = {}
        for item in chain(_with_folds(tasks), [None]):
            if item is not None:
                task, fold = item
                if fold.token != token:
                    # A task, and not scattered data, so that the scheduler can rebuild it when a worker dies.
                    token, held = fold.token, client.submit(replace, fold, key=f"fold-{fold.token}")
                future = client.submit(_carry_out, held, _Order.of(task), pure=False)
                submitted[future.key] = task
                running.add(future)
            while running.count() > (0 if item is None else ahead):
                future, trial = next(running)
                if trial is None:
                    raise ValueError("A Dask worker runs other code than this process, or another Python.")
                yield submitted[future.key], trial
