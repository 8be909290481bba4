"""Hashes of everything that a function, a class or an object can reach, so that no result goes stale.

The walk follows globals, closures, defaults, methods and attributes through alauc and the user's
own code, and stops at installed libraries, which it knows by name.

A *live* fingerprint hashes the bytecode that is running, and keys the user's cache. A *portable*
one hashes syntax trees without docstrings, comments and annotations. It is the same on every
version of Python, and keys the shipped results.
"""

import ast
import dis
import hashlib
import inspect
import linecache
import site
import sys
import sysconfig
from collections.abc import Iterator
from functools import cache, cached_property, partial
from importlib import import_module
from importlib.util import find_spec, resolve_name
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import joblib
import numpy as np

OWN = ("alauc", "alauc_core")
_LIBRARY_FOLDERS = (*site.getsitepackages(), site.getusersitepackages(), sysconfig.get_path("stdlib"))
_PLAIN = (type(None), bool, int, float, complex, str, bytes, range, slice, type(...))
_UNREAD_FIELDS = {"annotation", "returns", "type_comment", "type_params", "kind", "ctx"}
_BOOKKEEPING = ("__", "_abc_", "_is_protocol", "_is_runtime", "_sklearn", "_field")


class Unhashable(Exception):
    """Something within reach cannot be hashed, so results that depend on it must not be stored."""


def fingerprint(*roots: Any, portable: bool = False) -> str:
    return hashlib.sha256("\0".join(_Walk(portable).visit(roots)).encode()).hexdigest()[:16]


@cache
def _is_library(module_name: str | None) -> bool:
    top = (module_name or "").partition(".")[0]
    if top in (*OWN, "__main__", "__mp_main__", ""):
        return False
    if top in sys.stdlib_module_names:
        return True
    origin = (
        getattr(sys.modules[top], "__file__", None)
        if top in sys.modules
        else getattr(find_spec(top), "origin", None)
    )
    return origin is not None and origin.startswith(_LIBRARY_FOLDERS)


class _Walk:
    def __init__(self, portable: bool) -> None:
        self.portable = portable
        self.seen: dict[int, tuple[int, Any]] = {}

    def visit(self, value: Any) -> Iterator[str]:
        value = getattr(value, "py_func", value)  # numba
        if isinstance(value, np.generic):
            value = value.item()
        if isinstance(value, _PLAIN):
            yield repr(value)
        elif isinstance(value, list | tuple | dict | set | frozenset):
            yield from self._container(value)
        elif isinstance(value, np.ndarray) and value.dtype != object:
            yield f"{value.dtype.str}{value.shape}{hashlib.sha256(value.tobytes()).hexdigest()}"
        elif isinstance(value, partial):
            yield from self.visit((value.func, value.args, dict(sorted(value.keywords.items()))))
        elif isinstance(value, MethodType):
            yield from self.visit((value.__func__, value.__self__))
        elif isinstance(value, ModuleType):
            yield value.__name__
        elif hasattr(value, "__name__") and _is_library(
            getattr(value, "__module__", None) or type(value).__module__
        ):
            yield value.__name__  # not its module, which libraries move between versions
        elif id(value) in self.seen:
            yield f"again {self.seen[id(value)][0]}"
        else:
            self.seen[id(value)] = len(self.seen), value
            yield from self._own(value)

    def _container(self, value: Any) -> Iterator[str]:
        yield f"{type(value).__name__} {len(value)}"
        if isinstance(value, set | frozenset):
            value = sorted(value, key=repr)
        for item in value.items() if isinstance(value, dict) else value:
            yield from self.visit(item)

    def _own(self, value: Any) -> Iterator[str]:
        if isinstance(value, FunctionType):
            yield from self._function(value)
        elif isinstance(value, type):
            yield from self._class(value)
        elif hasattr(value, "get_params"):
            yield from self.visit((type(value), dict(sorted(value.get_params(deep=False).items()))))
        elif hasattr(value, "__wrapped__"):
            yield from self.visit(value.__wrapped__)
        elif hasattr(value, "__dict__") and not _is_library(type(value).__module__):
            yield from self.visit((type(value), vars(value)))
        elif hasattr(value, "pattern"):
            yield from self.visit((value.pattern, int(value.flags)))
        elif type(value).__module__ not in ("typing", "types"):
            try:
                yield joblib.hash(value)
            except Exception as error:
                raise Unhashable(repr(value)) from error

    def _class(self, cls: type) -> Iterator[str]:
        yield from self.visit(
            (cls.__name__, [base for base in cls.__bases__ if not _is_library(base.__module__)])
        )
        for name, member in sorted(vars(cls).items()):
            if name.startswith("__annotate"):  # Python 3.14 keeps annotations in a function
                continue
            if isinstance(member, property | cached_property | staticmethod | classmethod):
                member = getattr(member, "fget", None) or getattr(member, "func", None) or member.__func__  # type: ignore[union-attr]
            if isinstance(member, FunctionType):
                member = inspect.unwrap(member)
                # Methods that dataclasses and named tuples generate change with Python's version.
                written = getattr(member.__code__, "co_qualname", "").split(".")[-2:-1] == [cls.__name__]
                if written or not (name.startswith("_") or _is_library(member.__globals__.get("__name__"))):
                    yield from self.visit((name, member))
            elif not name.startswith(_BOOKKEEPING) and not hasattr(member, "__get__"):
                yield from self.visit((name, member))

    def _function(self, function: FunctionType) -> Iterator[str]:
        codes = list(_with_nested(function.__code__))
        names = sorted({name for code in codes for name in code.co_names if not name.startswith("__")})
        if self.portable and (syntax := _syntax(function.__code__)):
            yield syntax
            # Leave out names that only annotations use: their meaning varies with Python and NumPy.
            names = [name for name in names if repr(name) in syntax]
        else:
            for code in codes:
                constants = [
                    c for c in code.co_consts if not isinstance(c, CodeType) and c != function.__doc__
                ]
                yield from self.visit((code.co_code, code.co_names, code.co_varnames, constants))
        cells = [cell.cell_contents for cell in function.__closure__ or ()]
        yield from self.visit((function.__defaults__, function.__kwdefaults__, cells, vars(function)))
        used = {name: function.__globals__[name] for name in names if name in function.__globals__}
        modules = [value for value in (*used.values(), *cells) if isinstance(value, ModuleType)]
        modules += [module for code in codes for module in _imported(code, function.__globals__)]
        for module in modules:  # grows as submodules turn up
            if not _is_library(module.__name__):
                for name in names:
                    if name in vars(module) or name in vars(module).get("__all__", ()):
                        found = used[f"{module.__name__}.{name}"] = getattr(module, name)
                        modules += [found] if isinstance(found, ModuleType) and found not in modules else []
        yield from self.visit(
            {name: value for name, value in used.items() if not isinstance(value, ModuleType)}
        )


def _with_nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _with_nested(constant)


def _imported(code: CodeType, namespace: dict[str, Any]) -> Iterator[ModuleType]:
    """The modules, other than libraries, that a function imports in its body."""
    if dis.opmap["IMPORT_NAME"] not in code.co_code[::2]:
        return
    level = 0
    for step in dis.get_instructions(code):
        if step.opname == "IMPORT_NAME":
            name = resolve_name("." * level + step.argval, namespace.get("__package__"))
            if not _is_library(name) and find_spec(name.partition(".")[0]):
                yield import_module(name)
        elif step.opname in ("LOAD_CONST", "LOAD_SMALL_INT") and isinstance(step.argval, int):
            level = step.argval


def _syntax(code: CodeType) -> str | None:
    linecache.checkcache(code.co_filename)
    return _functions_by_line("".join(linecache.getlines(code.co_filename))).get(code.co_firstlineno)


@cache
def _functions_by_line(source: str) -> dict[int, str]:
    found: dict[int, str] = {}
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.FunctionDef | ast.Lambda):
            line = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
            found[line] = found.get(line, "") + _dump(node)
    return found


def _dump(node: Any) -> str:
    """Like `ast.dump`, whose output differs between versions of Python."""
    if isinstance(node, list):
        return ",".join(filter(None, map(_dump, node)))
    if not isinstance(node, ast.AST):
        return repr(node)
    if isinstance(node, ast.Raise) or (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):
        return "raise" if isinstance(node, ast.Raise) else ""  # messages and docstrings change no result
    if isinstance(node, ast.Constant) and node.value == "":
        return ""
    fields = ((name, value) for name, value in ast.iter_fields(node) if name not in _UNREAD_FIELDS)
    parts = (f"{name}={_dump(value)}" for name, value in fields if value is not None and value != [])
    return f"{type(node).__name__}({' '.join(parts)})"
