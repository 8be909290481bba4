"""Pack the trials that the notebooks asked for into data/results."""

import json
import platform
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from alauc.experiment.identity import Experiment, library_versions
from alauc.experiment.runner import collect
from alauc.experiment.workers import Task
from alauc.store.shipped import (
    FORMAT,
    read_manifest,
    read_results,
    results_folder,
    write_manifest,
    write_results,
)
from alauc.store.trials import Trials


def ship(log: Path) -> dict[str, Any]:
    """Replace the shipped results by those in a log of requests (see ALAUC_REQUESTS). Returns the manifest.

    Nothing is written unless each request can be rebuilt, with the very code that served it.
    """
    requested, before = _requested(log), read_manifest()
    entries = {}
    for experiment, tasks in requested.items():
        trials = collect(tasks)[0][experiment]
        old = before["experiments"].get(experiment.key)
        entries[experiment.key] = {
            **(old if old and _holds(old, trials) else _written(experiment, trials)),
            "code": experiment.shipped_code,
            "recipe": experiment.recipe,
        }
    if entries == before["experiments"]:
        return before

    libraries = {"python": platform.python_version(), **library_versions()}
    manifest = {"format": FORMAT, "libraries": libraries, "certified": None, "experiments": entries}
    write_manifest(manifest)
    kept = {results_folder() / entry["file"] for entry in entries.values()}
    for stale in set(results_folder().glob("*/*-????????.parquet")) - kept:
        stale.unlink()
    return manifest


def _requested(log: Path) -> dict[Experiment, list[Task]]:
    requests = [json.loads(line) for line in log.read_text(encoding="utf-8").splitlines()]
    if not requests:
        raise ValueError(f"{log} holds no request, so there is nothing to ship.")
    experiments: dict[str, Experiment] = {}
    longest: dict[Experiment, dict[tuple[int, int], int]] = {}
    for key, code, recipe, wanted in sorted(
        requests, key=lambda request: (request[2]["dataset"], request[0])
    ):
        experiment = experiments[key] = experiments.get(key) or Experiment.from_recipe(recipe)
        if code is None or (experiment.key, experiment.shipped_code) != (key, code):
            raise ValueError(
                f"The code or data of {_sampler_name(recipe)} on {recipe['dataset']} is not what it was "
                f"when {log} was written. Nothing was shipped; run `make results` again."
            )
        lengths = longest.setdefault(experiment, {})
        for fold, repeat, n_queries in wanted:
            lengths[fold, repeat] = max(n_queries, lengths.get((fold, repeat), 0))
    return {
        experiment: [Task(experiment, *place, n) for place, n in sorted(lengths.items())]
        for experiment, lengths in longest.items()
    }


def _holds(entry: dict[str, Any], trials: Trials) -> bool:
    with suppress(OSError, ValueError):
        stored = read_results(entry)
        return stored.keys() == trials.keys() and all(trials[at].equals(stored[at]) for at in trials)
    return False


def _written(experiment: Experiment, trials: Trials) -> dict[str, Any]:
    folder = re.sub(r"[^a-z0-9]+", "-", experiment.recipe["dataset"].lower()).strip("-")
    file = f"{folder}/{_sampler_name(experiment.recipe)}-{experiment.key[:8]}.parquet"
    checksum = write_results(file, trials, experiment.design.settings.n_initial)
    return {"file": file, "trials": len(trials), "sha256": checksum}


def _sampler_name(recipe: dict[str, Any]) -> str:
    return str(next(iter(recipe["sampler"].values()))).rpartition(".")[2]
