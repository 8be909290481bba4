"""Samplers by name."""

from collections.abc import Iterable, Mapping
from functools import partial

import alauc_core as core
from alauc.common.checks import check_choice
from alauc.samplers.cost import least_cost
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
    if callable(sampler):
        if n_classes <= 2 or getattr(sampler, "func", sampler) not in SAMPLERS.values():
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
            if labelled.setdefault(label, sampler) != sampler:
                raise ValueError(
                    f"Two samplers are both called {label!r}. Pass a dictionary that names each."
                )
    if not labelled:
        raise ValueError(f"No sampler was given. Choose from: {', '.join(SAMPLERS)}.")
    return labelled


def _label(sampler: str | Sampler) -> str:
    if not callable(sampler):
        check_choice("sampler", sampler, SAMPLERS)
        return sampler
    names = (name for name, function in SAMPLERS.items() if function is sampler)
    function = sampler.func if isinstance(sampler, partial) else sampler
    return next(names, getattr(function, "__name__", type(function).__name__))
