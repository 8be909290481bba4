"""Argument checks whose messages name the cause."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from functools import partial
from numbers import Integral
from typing import Any


def check_choice(kind: str, value: Any, choices: Collection[str]) -> None:
    if isinstance(value, str) and value in choices:
        return
    nearest = get_close_matches(str(value), list(choices), n=1)
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    raise ValueError(f"Unknown {kind} {value!r}.{hint} Choose from: {', '.join(choices)}.")


def check_count(name: str, value: Any, least: int) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise ValueError(f"{name} must be a whole number of at least {least}, not {value!r}.")


@contextmanager
def without_traceback() -> Iterator[None]:
    """Around code whose every ValueError is about the user's input: a notebook shows only the message."""
    try:
        yield
    except ValueError as error:
        vars(error)["_render_traceback_"] = partial(list, [f"ValueError: {error}"])  # IPython's hook
        raise
