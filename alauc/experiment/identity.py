"""What identifies an experiment's results: its settings, its data and the code that runs it."""

import json
from dataclasses import fields
from functools import cache, cached_property
from importlib.metadata import version
from typing import Any

from alauc.experiment.protocol import Design, digest, read_data
from alauc.experiment.trial import Settings, run_trial
from alauc.store.fingerprint import Unhashable, fingerprint
from alauc.store.recipes import describe, rebuild
from alauc_core import Sampler

LIBRARIES = ("numba", "numpy", "pandas", "scikit-learn", "scipy")


@cache
def library_versions() -> dict[str, str]:
    return {name: version(name) for name in LIBRARIES}


def trial_code(learner: Any, sampler: Sampler, portable: bool = False) -> str | None:
    """The fingerprint of what a worker runs, or None if it has none."""
    try:
        return fingerprint(run_trial, learner, sampler, portable=portable)
    except Unhashable:
        return None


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
        """A hash of the recipe, in which the data and splits count by content and not by name."""
        content = {
            name: value for name, value in self.recipe.items() if name not in ("dataset", "source", "folds")
        }
        return digest(json.dumps(content, sort_keys=True))

    def trial_code(self, portable: bool = False) -> str | None:
        key = (id(self.sampler), id(self.design.settings.learner), portable)
        if key not in self._memo:
            self._memo[key] = trial_code(self.design.settings.learner, self.sampler, portable)
        return self._memo[key]

    def code(self, portable: bool = False) -> str | None:
        """The fingerprint of all that turns the data into this experiment's curves."""
        if (trial := self.trial_code(portable)) is None:
            return None
        if portable not in self._memo:
            self._memo[portable] = fingerprint(Design.fold, self.design.encoder, portable=portable)
        return digest(trial, self._memo[portable], None if portable else library_versions())
