"""Whether a sampler is, to the letter, one of those that `bounds` was proved for.

People copy and edit the core's formulas. An old bound on a new formula would give wrong picks with no sign.
"""

import inspect
import re
import zlib
from collections.abc import Callable
from functools import cache
from types import CodeType, FunctionType
from typing import Any

# After changing one of these samplers, check its bound again, and put its new `checksum` here.
PROVED = {12055148: "ers", 3159160282: "estauc", 1778406480: "rar"}


def proved_as(sampler: Callable[..., Any]) -> str | None:
    return PROVED.get(checksum(sampler)) if isinstance(sampler, FunctionType) else None


def checksum(sampler: FunctionType) -> int:
    """Of the code of a function and of all the functions that it names, less comments and layout."""
    found = [sampler]
    for function in found:
        named = (function.__globals__.get(name) for name in _names(function.__code__))
        found += [f for f in dict.fromkeys(filter(inspect.isfunction, named)) if f not in found]
    return zlib.crc32("".join(_text(function.__code__) for function in found).encode())


@cache
def _text(code: CodeType) -> str:
    try:
        return re.sub(r'""".*?"""|#[^\n]*|\s', "", inspect.getsource(code), flags=re.DOTALL)
    except OSError:  # typed at a prompt
        return "?"


@cache
def _names(code: CodeType) -> list[str]:
    inner = (_names(constant) for constant in code.co_consts if isinstance(constant, CodeType))
    return sorted(set(code.co_names).union(*inner))
