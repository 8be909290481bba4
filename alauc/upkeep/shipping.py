"""Pack the trials that the notebooks asked for into data/results."""

import json
import platform
import re
from pathlib import Path
from typing import Any

from alauc.experiment.identity import Experiment, library_versions
from alauc.experiment.runner import collect
from alauc.experiment.workers import Task
from alauc.store.trials import FORMAT, Place, results_folder, write_manifest, write_results


def ship(log: Path) -> dict[str, Any]:
    """Replace the shipped results by those in a log of requests (see ALAUC_REQUESTS). Returns the manifest.

    An experiment whose recipe does not rebuild it is left out, since nobody could replay it.
    """
    recipes: dict[str, Any] = {}
    lengths: dict[str, dict[Place, int]] = {}
    for line in log.read_text(encoding="utf-8").splitlines():
        key, recipes[key], wanted = json.loads(line)
        longest = lengths.setdefault(key, {})
        for fold, repeat, n_queries in wanted:
            longest[fold, repeat] = max(n_queries, longest.get((fold, repeat), 0))
    if not recipes:
        raise ValueError(f"{log} holds no request, so there is nothing to ship.")

    entries = {}
    for key, recipe in sorted(recipes.items(), key=lambda item: (item[1]["dataset"], item[0])):
        try:
            experiment = Experiment.from_recipe(recipe)
        except ValueError:
            continue
        if experiment.key != key:
            continue
        tasks = [Task(experiment, *place, n) for place, n in sorted(lengths[key].items())]
        trials = collect(tasks)[0][experiment]
        folder = re.sub(r"[^a-z0-9]+", "-", recipe["dataset"].lower()).strip("-")
        file = f"{folder}/{sampler_name(recipe)}-{key[:8]}.parquet"
        checksum = write_results(file, trials, experiment.design.settings.n_initial)
        code = experiment.code(portable=True)
        entries[key] = {
            "file": file,
            "trials": len(trials),
            "sha256": checksum,
            "code": code,
            "recipe": recipe,
        }

    libraries = {"python": platform.python_version(), **library_versions()}
    manifest = {"format": FORMAT, "libraries": libraries, "certified": None, "experiments": entries}
    write_manifest(manifest)
    kept = {results_folder() / entry["file"] for entry in entries.values()}
    for stale in set(results_folder().glob("*/*-????????.parquet")) - kept:
        stale.unlink()
    return manifest


def sampler_name(recipe: dict[str, Any]) -> str:
    return str(next(iter(recipe["sampler"].values()))).rpartition(".")[2]
