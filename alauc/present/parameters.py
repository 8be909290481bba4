"""Checks on a notebook's parameters, which papermill itself accepts unseen."""

import ast
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, Optional, Union, get_args, get_origin

import yaml

from alauc.common.checks import check_choice
from alauc.common.specs import split_list

_INJECTED = "# Parameters\n"  # how papermill starts the cell that it adds
_NOUNS = {
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    str: "text",
    list: "a list",
    dict: "a mapping",
    NoneType: "None",
}


def check_parameters(namespace: dict[str, Any]) -> None:
    """Call with `globals()` straight after the parameters cell. Converts text such as "false" in place."""
    cells = namespace.get("In", [])
    for declaring, injected in zip(cells, cells[1:], strict=False):
        if injected.startswith(_INJECTED):
            given = {name: namespace[name] for name in declared_types(injected)}
            namespace.update(checked(given, declared_types(declaring)))
            break
    for name, value in list(namespace.items()):
        if isinstance(value, str) and name.rpartition("_")[2] in ("datasets", "samplers"):
            namespace[name] = _items(value)  # typed in the cell as "vote" or "vote,colic"
    _check_names(namespace)


def checked(given: Mapping[str, Any], types: Mapping[str, Any]) -> dict[str, Any]:
    """The given values as their declared types, or a ValueError that names the valid choices."""
    values = {}
    for name, value in given.items():
        check_choice("parameter", name, types)
        try:
            values[name] = _convert(value, types[name])
        except TypeError:
            raise ValueError(f"{name} must be {_describe(types[name])}, not {value!r}.") from None
    _check_names(values)
    return values


def declared_types(source: str) -> dict[str, Any]:
    """The type of each name that a cell assigns: as declared, else that of its literal value.

    papermill overlooks a parameter whose annotation holds | or quotes, so those types go in
    its own form of comment: `folds = None  # type: int|None  the help text`.
    """
    types, lines = {}, source.split("\n")
    known = {"Any": Any, "Literal": Literal, "Optional": Optional}
    for statement in ast.parse(source).body:
        rest = lines[(statement.end_lineno or 1) - 1].encode()[statement.end_col_offset :].decode()
        comment = re.match(r"\s*#\s*type:\s*(?!ignore)(\S+)", rest)
        match statement:
            case ast.Assign(targets=[ast.Name(id=name)]) if comment:
                types[name] = eval(comment[1], known)
            case ast.AnnAssign(target=ast.Name(id=name), annotation=annotation):
                types[name] = eval(ast.unparse(annotation), known)
            case ast.Assign(targets=[ast.Name(id=name)], value=value):
                try:
                    types[name] = _type_of(ast.literal_eval(value))
                except ValueError:
                    types[name] = list[Any] if isinstance(value, ast.List) else Any
    return types


def _type_of(default: Any) -> Any:
    if isinstance(default, list | tuple):
        kinds = {_type_of(item) for item in default}
        if kinds == {int, float}:
            kinds = {float}
        return list[kinds.pop() if len(kinds) == 1 else Any]  # type: ignore[misc]
    return Any if default is None else type(default)


def _convert(value: Any, kind: Any) -> Any:
    """Raises TypeError. Text is read as YAML, as under `papermill -y`, unless text is what is wanted."""
    options = get_args(kind) if get_origin(kind) in (Union, UnionType) else (kind,)
    readings = [_read(value), value] if isinstance(value, str) else [value]
    if isinstance(value, bool):  # YAML reads the choice "true" as True
        readings += [choice for choice in get_args(kind) if choice == str(value).lower()]
    if str in options:  # "007" and "no" are fine names for a class or a column
        is_number = any(_fits(readings[0], number) for number in (int, float) if number in options)
        readings = readings if is_number else [value]
    for reading in readings:
        for option in options:
            if _fits(reading, option):
                return float(reading) if option is float else reading
    for option in options:
        if get_origin(option) is list:
            return [_convert(item, get_args(option)[0]) for item in _items(value)]
    if str in options and isinstance(value, int | float):  # papermill turns `-p label 1` into a number
        return str(value)
    raise TypeError


def _fits(value: Any, kind: Any) -> bool:
    if get_origin(kind) is Literal:
        return value in get_args(kind)
    if get_origin(kind) is list:
        return False  # its items are converted one by one
    return kind is Any or type(value) is (get_origin(kind) or kind) or (kind is float and type(value) is int)


def _read(text: str) -> Any:
    # Numbers go first, because YAML takes 010 for eight and 1e-3 for text.
    for reader in (int, float, yaml.safe_load):
        with suppress(ValueError, yaml.YAMLError):
            return reader(text)
    return text


def _items(value: Any) -> list[Any]:
    """A list from [15, 100], "[15, 100]", "15,100" or 15."""
    if isinstance(value, str):
        return split_list(value[1:-1] if value.startswith("[") and value.endswith("]") else value)
    return list(value) if isinstance(value, list | tuple) else [value]


def _describe(kind: Any) -> str:
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is Literal:
        return f"one of {', '.join(map(str, arguments))}"
    if origin is list:
        return f"a list, each item {_describe(arguments[0])}"
    if origin in (Union, UnionType):
        return " or ".join(map(_describe, arguments))
    return _NOUNS.get(origin or kind, str(kind))


def _check_names(values: Mapping[str, Any]) -> None:
    """Parameters called dataset(s) or sampler(s), or ending so, hold what `alauc.run` can use."""
    for parameter, value in values.items():
        subject = parameter.rpartition("_")[2].removesuffix("s")
        if subject not in ("dataset", "sampler") or not isinstance(value, str | list | tuple):
            continue
        if not value:
            raise ValueError(f"{parameter} is empty. Name at least one.")
        for name in [value] if isinstance(value, str) else value:
            if not callable(name):
                (_check_dataset if subject == "dataset" else _check_sampler)(name)


def _check_dataset(name: str | Path) -> None:
    from alauc.learn.datasets import NAMES, is_file, load

    if is_file(str(name)):
        load(str(name))
    else:
        check_choice("data set", name, NAMES)


def _check_sampler(name: str) -> None:
    from alauc.samplers.names import resolve

    resolve(name)
