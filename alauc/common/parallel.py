"""Work on this machine's cores, with one BLAS thread each.

On our small matrices more threads are slower, and sums would vary with the number of cores.
"""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

from joblib import Parallel, delayed, effective_n_jobs
from joblib.externals.loky import get_reusable_executor
from threadpoolctl import ThreadpoolController

Result = TypeVar("Result")

WORTH_WORKERS = 4.0  # seconds of work left; starting them takes nearly half of that
_controller = cache(ThreadpoolController)  # finding the libraries takes milliseconds


@contextmanager
def one_thread() -> Iterator[None]:
    with _controller().limit(limits=1):
        yield


def in_parallel(
    function: Callable[..., Result], jobs: Iterable[tuple[Any, ...]], total: int, n_jobs: int
) -> Iterator[Result]:
    """`function(*job)` for each of the `total` jobs, in order. With n_jobs < 0, short work stays here.

    The first job always runs here, so that numba compiles once and bad input fails at once.
    """
    jobs = iter(jobs)
    for done, job in enumerate(jobs, 1):
        yield _alone(function, job)
        if done == 1:
            start = time.monotonic()
        left = (time.monotonic() - start) / max(done - 1, 1) * (total - done)
        if done < total and (n_jobs > 0 or left > WORTH_WORKERS) and effective_n_jobs(n_jobs) > 1:
            parallel = Parallel(n_jobs, return_as="generator", batch_size=1, pre_dispatch="3*n_jobs")
            yield from parallel(delayed(_alone)(function, job) for job in jobs)


def restart_workers() -> None:
    """The next work gets new processes."""
    get_reusable_executor(reuse=True).shutdown()


def _alone(function: Callable[..., Result], job: tuple[Any, ...]) -> Result:
    with one_thread():
        return function(*job)
