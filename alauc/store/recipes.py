"""Samplers, learners and splitters as JSON, by names that outlast a move to another module."""

import hashlib
import inspect
import json
from collections.abc import Iterator
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np

from alauc.store.fingerprint import OWN

LIBRARIES = ("sklearn", "skactiveml")  # besides these, a recipe can name only what is listed below
HOMES = {
    name: module
    for module, names in {
        "alauc_core": "closest ers estauc ranc rans rar random random_cs",
        "alauc.experiment.rivals": "ask committee coreset probabilistic uncertainty",
        "alauc.experiment.splits": "OutOfBag RarePositives SeparatePools",
        "alauc.learn.bayes": "NaiveBayes",
        "alauc.learn.datasets": "gaussian",
        "alauc.learn.encoding": "Encoder",
        "alauc.learn.gp": "GP",
        "alauc.learn.multiclass": "OneAgainstRest",
        "alauc.learn.svm": "SVM",
        "alauc.samplers.cost": "least_cost",
        "alauc.samplers.multiclass": "closest_multiclass ers_multiclass estauc_multiclass "
        "random_cs_multiclass",
        "alauc.samplers.steer": "steer steer_multiclass",
        "alauc.samplers.variants": "ProbabilityRankedSVM on_degraded_truth on_truth ranc_swapped",
    }.items()
    for name in names.split()
}


def describe(value: Any) -> Any:
    """Whatever `rebuild` could not give back exactly, such as a fitted model, is marked "unknown"."""
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or type(value) in (bool, int, float, str):
        return value
    if type(value) is list:
        return [describe(item) for item in value]
    if type(value) is tuple:
        return {"tuple": describe(list(value))}
    if type(value) is dict:
        return {"dict": describe([list(item) for item in value.items()])}
    if type(value) is partial and not value.args and (name := _name(value.func)):
        return {"partial": name, "with": _each(value.keywords)}
    if name := _name(value):
        return {"function": name}
    if (name := _name(type(value))) and hasattr(value, "__dict__"):
        parameters = inspect.signature(type(value)).parameters
        values = {**vars(value).get("cvargs", {}), **vars(value)}  # repeated splitters keep n_splits apart
        arguments = {key: values[key] for key in parameters if key in values}
        if vars(type(value)(**arguments)).keys() == vars(value).keys():
            return {"class": name, "with": without_defaults(type(value), _each(arguments))}
    return {"unknown": getattr(value, "__qualname__", type(value).__qualname__)}


def without_defaults(cls: type, described: dict[str, Any]) -> dict[str, Any]:
    """So that giving a class another parameter changes no key."""
    parameters = inspect.signature(cls).parameters
    usual = {key: json.dumps(describe(parameters[key].default)) for key in described}
    return {key: value for key, value in described.items() if json.dumps(value) != usual[key]}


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
        case {"partial": name}:
            return partial(find(name), **arguments)
        case {"function": name}:
            return find(name)
        case {"class": name}:
            return find(name)(**arguments)
    raise ValueError(f"Cannot rebuild {recipe}.")


def is_whole(recipe: Any) -> bool:
    return not any("unknown" in part for part in _parts(recipe))


def named_in(recipe: Any) -> list[Any]:
    """The functions and classes of a recipe."""
    kinds = ("partial", "function", "class")
    return [find(part[kind]) for part in _parts(recipe) for kind in kinds if kind in part]


def key_of(recipe: dict[str, Any]) -> str:
    """A hash of an experiment's recipe, in which the data and splits count by content and not by name."""
    content = {name: value for name, value in recipe.items() if name not in ("dataset", "source", "folds")}
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:16]


def find(name: str) -> Any:
    module, _, short = name.rpartition(".")
    if module.partition(".")[0] in OWN and short in HOMES:
        return getattr(import_module(HOMES[short]), short)
    if module.partition(".")[0] in LIBRARIES:
        return getattr(import_module(module), short)
    raise ValueError(f"Cannot rebuild {name}, which this version of alauc does not know.")


def _name(value: Any) -> str | None:
    """The name under which `find` gives this very function or class."""
    module = str(getattr(value, "__module__", "")).partition("._")[0]  # libraries move their private modules
    name = f"{'alauc' if module.partition('.')[0] in OWN else module}.{getattr(value, '__qualname__', '')}"
    try:
        return name if find(name) is value else None
    except (ValueError, AttributeError, ImportError):
        return None


def _each(arguments: dict[str, Any]) -> dict[str, Any]:
    return {name: describe(value) for name, value in sorted(arguments.items())}


def _parts(recipe: Any) -> Iterator[dict[str, Any]]:
    """Each described thing, at any depth."""
    if isinstance(recipe, dict):
        yield recipe
        recipe = [*recipe.get("with", {}).values(), *recipe.get("tuple", ()), *recipe.get("dict", ())]
    for item in recipe if isinstance(recipe, list) else ():
        yield from _parts(item)
