"""The code of alauc_core.py for a reader, a function at a time and with no call left unexplained."""

import ast
import inspect
from collections.abc import Callable, Iterator
from textwrap import dedent
from typing import Any

from IPython.display import display
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

import alauc_core

Function = Callable[..., Any]

_APPENDIX = "-- appendix"  # in the comment below which nothing is the paper's


class Listing:
    """Remembers what it has shown, so that each helper appears once, where it is first needed."""

    def __init__(self) -> None:
        self.shown: list[Function] = []

    def show(self, function: Function) -> None:
        source = "\n\n".join(map(source_of, self.with_helpers(function)))
        coloured = highlight(source, PythonLexer(), HtmlFormatter(nowrap=True, noclasses=True, style="xcode"))
        display({"text/html": f'<pre tabindex="0">{coloured}</pre>', "text/plain": source}, raw=True)

    def with_helpers(self, function: Function) -> list[Function]:
        """The function, then all that it calls, but for the appendix and what was shown before."""
        found = [function]
        for caller in found:
            found += [f for f in calls(caller) if f not in found + self.shown and not in_appendix(f)]
        self.shown += found
        return found

    def skipped(self) -> list[str]:
        """The names in the appendix that the shown code calls."""
        return sorted({f.__name__ for caller in self.shown for f in calls(caller) if in_appendix(f)})


def source_of(function: Function) -> str:
    return dedent(inspect.getsource(function))


def calls(function: Function) -> list[Function]:
    """The core's functions, and the methods of its `State`, that a function names."""
    named = (inspect.unwrap(f) for f in _named(ast.parse(source_of(function))) if callable(f))
    return list(dict.fromkeys(f for f in named if inspect.isfunction(f) and f.__module__ == "alauc_core"))


def in_appendix(function: Function) -> bool:
    before = inspect.getsource(alauc_core).partition(_APPENDIX)[0]
    return function.__code__.co_firstlineno > before.count("\n")


def _named(tree: ast.AST) -> Iterator[Any]:
    for node in ast.walk(tree):
        match node:
            case ast.Name(id=name):
                yield getattr(alauc_core, name, None)
            case ast.Attribute(value=ast.Name(id="s" | "self"), attr=name):
                yield getattr(alauc_core.State, name, None)
