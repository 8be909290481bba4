"""Samplers by name: ours, or a user's as `module:function`, either with settings in brackets."""

import inspect
import re
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Literal, get_args, get_origin, get_type_hints

import alauc_core as core
from alauc.common.checks import check_choice
from alauc.common.specs import split_settings, with_settings
from alauc.samplers.cost import least_cost
from alauc.samplers.modules import import_own
from alauc.samplers.multiclass import MULTICLASS
from alauc.samplers.steer import steer
from alauc_core import Sampler

SAMPLERS: dict[str, Sampler] = {
    "closest": core.closest,
    "ers": core.ers,
    "estauc": core.estauc,
    "ranc": core.ranc,
    "rans": core.rans,
    "rar": core.rar,
    "random": core.random,
    "random-cs": core.random_cs,
    # The paper's second tie-break, and the other readings of its use of true posteriors.
    "rar-margin": partial(core.rar, tie_break="margin"),
    "rar-literal": partial(core.rar, true_labels=False),
    "ers-true-weights": partial(core.ers, true_weights=True),
    "cost-curve": least_cost,
    "steer": steer,
}
PAPER_SAMPLERS = ("closest", "ers", "estauc", "ranc", "rans", "rar", "random", "random-cs")
DEFAULT_SAMPLER = "steer"

Samplers = str | Sampler | Iterable[str | Sampler] | Mapping[str, str | Sampler]


def resolve(sampler: str | Sampler, n_classes: int = 2) -> Sampler:
    """The function for a sampler's name, in its form for this many classes."""
    if isinstance(sampler, str) and sampler not in SAMPLERS:
        sampler = _from_spec(sampler)
    if callable(sampler):
        if n_classes <= 2 or function_of(sampler) not in SAMPLERS.values():
            return sampler
        sampler = _label(sampler) + (" with settings" if isinstance(sampler, partial) else "")
    else:
        check_choice("sampler", sampler, SAMPLERS)
    if n_classes > 2 and sampler not in MULTICLASS:
        raise ValueError(
            f"The sampler {sampler!r} has no multiclass form, and the data has {n_classes} classes. "
            f"Choose from: {', '.join(MULTICLASS)}."
        )
    return (MULTICLASS if n_classes > 2 else SAMPLERS)[sampler]


def by_label(samplers: Samplers) -> dict[str, str | Sampler]:
    """Each sampler under the label that its curves will carry."""
    if isinstance(samplers, Mapping):
        labelled = dict(samplers)
    else:
        labelled = {}
        for sampler in [samplers] if isinstance(samplers, str) or callable(samplers) else samplers:
            label = _label(sampler)
            if labelled.get(label, sampler) != sampler and isinstance(sampler, str) and ":" in sampler:
                label = sampler  # as for old:lonely and new:lonely
            if labelled.setdefault(label, sampler) != sampler:
                raise ValueError(
                    f"Two samplers are both called {label!r}. Pass a dictionary that names each."
                )
    if not labelled:
        raise ValueError(f"No sampler was given. Choose from: {', '.join(SAMPLERS)}.")
    return labelled


def function_of(sampler: Sampler) -> Sampler:
    """The sampler without any settings that were bound to it."""
    return sampler.func if isinstance(sampler, partial) else sampler


def is_own(sampler: str | Sampler) -> bool:
    """Whether the user wrote it. Figures highlight those."""
    if isinstance(sampler, str):
        return ":" in split_settings(sampler)[0]
    module = getattr(function_of(sampler), "__module__", "")
    return str(module).partition(".")[0] not in ("alauc", "alauc_core")


def _from_spec(spec: str) -> Sampler:
    name, settings = split_settings(spec)
    if "(" in name:
        raise ValueError(f"Write a sampler's settings by name, as in mine:lonely(weight=2), not {spec!r}.")
    function = _own_function(name) if ":" in name else _ours(name)
    try:
        inspect.signature(function).bind("state", **settings)
    except TypeError as error:
        takes = ", ".join(inspect.signature(function).parameters) or "nothing"
        raise ValueError(
            f"{spec} cannot be called: {error}. A sampler takes the state and then any settings, "
            f"and this one takes: {takes}."
        ) from None
    if name in SAMPLERS:
        kinds = get_type_hints(function_of(function))
        for key, value in settings.items():
            if kinds.get(key) is bool or get_origin(kinds.get(key)) is Literal:
                check_choice(key, str(value), list(map(str, get_args(kinds[key]) or (True, False))))
    return partial(function, **settings) if settings else function


def _ours(name: str) -> Sampler:
    try:
        check_choice("sampler", name, SAMPLERS)
    except ValueError as error:
        raise ValueError(f"{error} Name one of your own as module:function.") from None
    return SAMPLERS[name]


def _own_function(name: str) -> Sampler:
    file, _, attribute = name.rpartition(":")
    module_name = re.sub(r"[/\\]", ".", file.removeprefix("./").removesuffix(".py"))
    if not (attribute.isidentifier() and re.fullmatch(r"[\w-]+(\.[\w-]+)*", module_name)):
        raise ValueError(
            f"Write your own sampler as module:function, such as mine:lonely for the function lonely in "
            f"mine.py in the current folder, not {name!r}."
        )
    module = import_own(module_name)
    if not hasattr(module, attribute):
        written = [
            key for key, value in vars(module).items() if getattr(value, "__module__", "") == module_name
        ]
        check_choice(f"function of {module_name}", attribute, written)
    function = getattr(module, attribute)
    if isinstance(function, type) or not callable(function):
        what = "a class" if isinstance(function, type) else f"of type {type(function).__name__}"
        raise ValueError(f"{name} is {what}. A sampler is a function from the state to a row of its pool.")
    return function


def _label(sampler: str | Sampler) -> str:
    if not callable(sampler):
        resolve(sampler)
        name, settings = split_settings(sampler)
        short = name.rpartition(":")[2]
        passes_for_ours = short.casefold().replace("_", "-") in SAMPLERS
        return with_settings(name if passes_for_ours else short, settings)
    names = (name for name, function in SAMPLERS.items() if function is sampler)
    function = function_of(sampler)
    return next(names, getattr(function, "__name__", type(function).__name__))
