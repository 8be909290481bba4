"""One BLAS thread: on our small matrices more are slower, and sums would vary with the number of cores."""

from contextlib import AbstractContextManager
from functools import cache
from typing import Any

from threadpoolctl import ThreadpoolController

_controller = cache(ThreadpoolController)  # finding the libraries takes milliseconds


def one_thread() -> AbstractContextManager[Any]:
    return _controller().limit(limits=1)
