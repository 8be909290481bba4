"""One way to compile with numba.

numba's cache misses edits to a function called from another file, so a compiled function
may call only compiled functions of its own file, and those of `lanes.py`, which is watched here.
"""

import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba

# Fast-math, less the promise that no value is infinite or NaN.
_OPTIONS: dict[str, Any] = {"fastmath": {"contract", "nsz", "reassoc"}, "error_model": "numpy"}


@cache
def _lanes_checksum() -> int:
    return zlib.crc32(Path(__file__).with_name("lanes.py").read_bytes())


def jit(function: Callable[..., Any], **options: Any) -> Any:
    compiled: Any = numba.njit(function, **{"_nrt": True, **_OPTIONS, **options})
    with suppress(RuntimeError, AttributeError, OSError):  # as when no folder is writable
        compiled.enable_caching()
        index = compiled._cache._cache_file
        index._source_stamp = index._source_stamp, _lanes_checksum()
    return compiled


def hot(function: Callable[..., Any]) -> Any:
    """For a function that allocates nothing: counting references would cost as much as its loops."""
    return jit(function, _nrt=False)


def exact(function: Callable[..., Any]) -> Any:
    """For arithmetic that the compiler must not rearrange."""
    return jit(function, fastmath=False)


def inline(function: Callable[..., Any]) -> Any:
    """For the body of a loop, which vectorises only if it makes no call, and for short loops themselves."""
    return numba.njit(function, **{"_nrt": False, "forceinline": True, **_OPTIONS})
