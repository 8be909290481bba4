"""Hashes of everything that a function, a class or an object can reach, so that no result goes stale.

The walk follows the code of alauc and of the user, and stops at installed libraries, which it knows by
name. An object counts as all that pickle would store of it. What cannot be followed has no fingerprint.

A *live* fingerprint hashes the bytecode that is running, and keys the user's cache. A *portable* one
hashes alauc's syntax trees without docstrings, comments and annotations. It holds no module's path, is the
same on every version of Python, and keys the shipped results.
"""

import ast
import copyreg
import dis
import hashlib
import inspect
import linecache
import sys
from collections.abc import Iterator
from functools import cache, cached_property
from importlib.util import find_spec
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

OWN = ("alauc", "alauc_core")
_PLAIN = (type(None), bool, int, float, complex, str, bytes, type(...))
_UNREAD_FIELDS = {"annotation", "returns", "type_comment", "type_params", "kind", "ctx"}
# Through these a function reaches what its code does not name.
_OPEN_ENDED = {"environ", "getenv", "eval", "exec", "getattr", "globals", "import_module", "open", "vars"}


def fingerprint(*roots: Any, portable: bool = False, follow: str = "") -> str | None:
    """`follow` names a package that counts as the user's code, even if it is installed."""
    try:
        return hashlib.sha256("\0".join(_Walk(portable, follow).visit(roots)).encode()).hexdigest()[:16]
    except Exception:  # an object's own pickling code may raise anything
        return None


@cache
def _is_installed(top: str) -> bool:
    """Whether it lies where an installer keeps its records, in whichever folder that is."""
    spec = getattr(sys.modules[top], "__spec__", None) if top in sys.modules else find_spec(top)
    if spec is None or spec.origin is None or top in ("__main__", "__mp_main__"):
        return False
    folder = Path(spec.origin).parents[spec.submodule_search_locations is not None]
    return any(folder.glob("*.dist-info"))


class _Walk:
    def __init__(self, portable: bool, follow: str) -> None:
        self.portable, self.follow = portable, follow
        self.seen: dict[int, tuple[int, Any]] = {}

    def visit(self, value: Any) -> Iterator[str]:
        by_library = not isinstance(value, FunctionType | type) and self._is_library(type(value).__module__)
        if hasattr(value, "__wrapped__") and (self.portable or by_library):
            value = inspect.unwrap(value)  # as from numba or functools.cache
        is_code = isinstance(value, FunctionType | type) or inspect.isbuiltin(value)
        if type(value) in _PLAIN:
            yield repr(value)
        elif type(value) in (list, tuple, dict, set, frozenset):
            yield f"{type(value).__name__} {len(value)}"
            items = sorted(value, key=repr) if isinstance(value, set | frozenset) else value
            for item in value.items() if isinstance(value, dict) else items:
                yield from self.visit(item)
        elif isinstance(value, np.ndarray | np.generic) and not value.dtype.hasobject:
            yield f"{value.dtype}{value.shape}{hashlib.sha256(value.tobytes()).hexdigest()}"
        elif isinstance(value, ModuleType):
            yield self._library(value.__name__, value.__name__) if self._is_library(value.__name__) else ""
        elif type(value).__name__ == "fortran":  # SciPy's LAPACK routines, which cannot be pickled
            yield value.__name__.split()[-1]
        elif is_code and self._is_library(value.__module__) and "<locals>" not in value.__qualname__:
            yield self._library(value.__module__, value.__name__)
        elif id(value) in self.seen:
            yield f"again {self.seen[id(value)][0]}"
        else:
            self.seen[id(value)] = len(self.seen), value
            if isinstance(value, FunctionType):
                yield from self._function(value)
            else:
                yield from self.visit(_members(value) if isinstance(value, type) else _state(value))

    def _is_library(self, module: str | None) -> bool:
        top = (module or OWN[0]).partition(".")[0]
        if top in OWN:
            return False
        return self.portable or top in sys.stdlib_module_names or (top != self.follow and _is_installed(top))

    def _library(self, module: str, name: str) -> str:
        version = getattr(sys.modules.get(module.partition(".")[0]), "__version__", "")
        return name if self.portable else f"{module} {version} {name}"

    def _function(self, function: FunctionType) -> Iterator[str]:
        codes = list(_with_nested(function.__code__))
        names = sorted({name for code in codes for name in code.co_names if not name.startswith("__")})
        steps = (step for code in codes for step in dis.get_instructions(code))
        imports = (step.argval for step in steps if step.opname == "IMPORT_NAME")
        is_own = str(function.__globals__.get("__name__")).partition(".")[0] in OWN
        if not is_own and (_OPEN_ENDED.intersection(names) or not all(map(self._is_library, imports))):
            raise LookupError(function)
        if self.portable and (syntax := _syntax(function.__code__)):
            yield syntax
            # Leave out names that only annotations use: their meaning varies with Python and NumPy.
            names = [name for name in names if repr(name) in syntax]
        else:
            for code in codes:
                constants = [c for c in code.co_consts if type(c) is not CodeType and c != function.__doc__]
                yield from self.visit((code.co_code, code.co_names, code.co_varnames, constants))
        cells = [cell.cell_contents for cell in function.__closure__ or ()]
        used = [*cells, *(function.__globals__[name] for name in names if name in function.__globals__)]
        for value in used:  # grows, so that submodules are searched too
            if isinstance(value, ModuleType) and not self._is_library(value.__name__):
                offered = {*vars(value), *vars(value).get("__all__", ())}
                found = [getattr(value, name) for name in names if name in offered]
                used += [new for new in found if not any(new is old for old in used if inspect.ismodule(old))]
        yield from self.visit((function.__defaults__, function.__kwdefaults__, vars(function), used))


def _state(value: Any) -> Any:
    """What pickle would store."""
    reduce = copyreg.dispatch_table.get(type(value))
    parts = reduce(value) if reduce else value.__reduce_ex__(4)
    return parts if isinstance(parts, str) else [list(p) if isinstance(p, Iterator) else p for p in parts]


def _members(cls: type) -> list[Any]:
    """What a class was written with. What libraries add to it changes with their versions."""
    members: list[Any] = [cls.__name__, cls.__bases__]
    members += [field.default_factory for field in vars(cls).get("__dataclass_fields__", {}).values()]
    for name, member in sorted(vars(cls).items()):
        if isinstance(member, property | cached_property | staticmethod | classmethod):
            member = getattr(member, "fget", None) or getattr(member, "func", None) or member.__func__  # type: ignore[union-attr]
        if isinstance(member, FunctionType):
            code = inspect.unwrap(member).__code__
            written = code.co_qualname.split(".")[-2:] == [cls.__name__, code.co_name]
            added = name.startswith("__annotate") or (name.startswith("__") and not written)
        else:
            added = name.startswith(("__", "_abc_", "_is_", "_sklearn")) or name.endswith("_request")
        members += [] if added else [name, member]
    return members


def _with_nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _with_nested(constant)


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
