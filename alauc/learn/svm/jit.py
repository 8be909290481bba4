"""One way to compile with numba.

numba's cache misses edits to a function called from another file, so a compiled function
may call only compiled functions of its own file.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba

# Fast-math, less the promise that no value is infinite or NaN.
_OPTIONS: dict[str, Any] = {"fastmath": {"contract", "nsz", "reassoc"}, "error_model": "numpy"}


def jit(function: Callable[..., Any], **options: Any) -> Any:
    compiled = numba.njit(function, **{"_nrt": True, **_OPTIONS, **options})
    with suppress(RuntimeError, AttributeError):  # no folder is writable, or compiling is switched off
        compiled.enable_caching()
    return compiled


def hot(function: Callable[..., Any]) -> Any:
    """For a function that allocates nothing: counting references would cost as much as its loops."""
    return jit(function, _nrt=False)


def inline(function: Callable[..., Any]) -> Any:
    """For the body of a loop, which vectorises only if it makes no call."""
    return numba.njit(function, inline="always", **_OPTIONS)
