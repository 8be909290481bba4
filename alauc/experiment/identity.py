"""What identifies an experiment's results: its settings, its data and the code that runs it."""

from collections.abc import Callable
from dataclasses import fields
from functools import cache, cached_property
from importlib.metadata import version
from typing import Any

from alauc.experiment.protocol import Design, digest, read_data
from alauc.experiment.trial import Settings, run_trial
from alauc.samplers.names import function_of
from alauc.store.fingerprint import fingerprint
from alauc.store.recipes import describe, is_whole, key_of, named_in, rebuild
from alauc_core import Sampler

LIBRARIES = ("numba", "numpy", "pandas", "scikit-learn", "scipy")


@cache
def library_versions() -> dict[str, str]:
    return {name: version(name) for name in LIBRARIES}


def trial_code(learner: Any, sampler: Sampler) -> str | None:
    """The live fingerprint of what a worker runs."""
    # A sampler is followed even into an installed package, whose author may not have raised its version.
    home = getattr(function_of(sampler), "__module__", None)
    return fingerprint(run_trial, learner, sampler, follow=str(home).partition(".")[0])


class Experiment:
    """One sampler on one design. Its trials are told apart by fold and repeat."""

    def __init__(self, design: Design, sampler: Sampler, memo: dict[Any, Any] | None = None) -> None:
        self.design, self.sampler = design, sampler
        self._memo = {} if memo is None else memo  # a run's data sets share their fingerprints

    @classmethod
    def from_recipe(cls, recipe: dict[str, Any]) -> "Experiment":
        [data] = read_data({recipe["dataset"]: rebuild(recipe["source"])}, recipe["posteriors"])
        settings = Settings(**{field.name: rebuild(recipe[field.name]) for field in fields(Settings)})
        design = Design(data, settings, rebuild(recipe["encoder"]), rebuild(recipe["folds"]))
        return cls(design, rebuild(recipe["sampler"]))

    @cached_property
    def recipe(self) -> dict[str, Any]:
        design = self.design
        return {
            "dataset": design.data.name,
            "source": describe(design.data.source),
            "posteriors": "estimated" if design.data.truth is None else "true",
            "sampler": describe(self.sampler),
            **{name: describe(value) for name, value in vars(design.settings).items()},
            "encoder": describe(design.encoder),
            "folds": describe(design.folds),
            "data_hash": design.data.digest,
            "splits_hash": design.splits_digest,
        }

    @cached_property
    def key(self) -> str:
        return key_of(self.recipe)

    @cached_property
    def is_ours(self) -> bool:
        """Whether the recipe says all that there is to say, so that no code or state of a user's is in it."""
        return is_whole(self._code_parts)

    @cached_property
    def trial_code(self) -> str | None:
        learner = self.design.settings.learner
        return self._once(("trial", id(self.sampler), id(learner)), lambda: trial_code(learner, self.sampler))

    @cached_property
    def cache_code(self) -> str | None:
        """The live fingerprint of all that turns the data into this experiment's curves."""
        encoder = self.design.encoder
        encoding = self._once(("encoding", id(encoder)), lambda: fingerprint(Design.fold, encoder))
        return self.trial_code and encoding and digest(self.trial_code, encoding, library_versions())

    @cached_property
    def shipped_code(self) -> str | None:
        """The portable fingerprint of the same. The settings are in the key, so it covers code alone."""
        if not self.is_ours:
            return None
        named = tuple(named_in(self._code_parts))
        return self._once(named, lambda: fingerprint(Design.fold, run_trial, named, portable=True))

    @property
    def _code_parts(self) -> list[Any]:
        return [self.recipe[part] for part in ("encoder", "learner", "sampler")]

    def _once(self, name: Any, compute: Callable[[], str | None]) -> str | None:
        if name not in self._memo:
            self._memo[name] = compute()
        return self._memo[name]
