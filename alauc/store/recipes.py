"""Samplers, learners and splitters as JSON, so that a manifest can name them and `verify` rebuild them."""

import inspect
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np

REBUILT_FROM = ("alauc", "alauc_core", "sklearn", "skactiveml")  # a manifest can name nothing else


def describe(value: Any) -> Any:
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, list):
        return [describe(item) for item in value]
    if isinstance(value, tuple):
        return {"tuple": describe(list(value))}
    if isinstance(value, dict):
        return {"dict": describe([list(item) for item in value.items()])}
    if isinstance(value, partial) and not value.args:
        return {"partial": _path(value.func), "with": _each(value.keywords)}
    if hasattr(value, "__qualname__"):
        return {"function": _path(value)}
    if _path(type(value)).partition(".")[0] in REBUILT_FROM:
        names = inspect.signature(type(value)).parameters
        values = {**getattr(value, "cvargs", {}), **vars(value)}  # repeated splitters keep n_splits apart
        return {"class": _path(type(value)), "with": _each({k: values[k] for k in names if k in values})}
    return {"unknown": _path(type(value))}


def rebuild(recipe: Any) -> Any:
    if isinstance(recipe, list):
        return [rebuild(item) for item in recipe]
    if not isinstance(recipe, dict):
        return recipe
    arguments = {name: rebuild(value) for name, value in recipe.get("with", {}).items()}
    match recipe:
        case {"tuple": items}:
            return tuple(rebuild(items))
        case {"dict": items}:
            return dict(rebuild(items))
        case {"partial": path}:
            return partial(_find(path), **arguments)
        case {"function": path}:
            return _find(path)
        case {"class": path}:
            return _find(path)(**arguments)
    raise ValueError(f"Cannot rebuild {recipe}.")


def _each(arguments: dict[str, Any]) -> dict[str, Any]:
    return {name: describe(value) for name, value in sorted(arguments.items())}


def _path(value: Any) -> str:
    module = str(getattr(value, "__module__", ""))
    public = module.partition("._")[0]  # libraries move their private modules between versions
    return f"{public}.{getattr(value, '__qualname__', type(value).__name__)}"


def _find(path: str) -> Any:
    module, _, name = path.rpartition(".")
    if module.partition(".")[0] not in REBUILT_FROM or "<" in path:
        raise ValueError(f"Cannot rebuild {path}, which is not a public name in {', '.join(REBUILT_FROM)}.")
    return getattr(import_module(module), name)
