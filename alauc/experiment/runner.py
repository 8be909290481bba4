"""`alauc.run`: learning curves under the paper's protocol, loaded where possible and else computed."""

import json
import os
from collections import Counter
from collections.abc import Iterable
from functools import cache
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from alauc.common.checks import check_count
from alauc.common.progress import progress_bar
from alauc.experiment.identity import Experiment
from alauc.experiment.measures import Measures, check_classes, read_measures
from alauc.experiment.protocol import Data, Design, UspsOutline, read_data
from alauc.experiment.scoring import add_measures
from alauc.experiment.splits import size_ratio
from alauc.experiment.trial import Settings
from alauc.experiment.workers import Task, compute
from alauc.learn.encoding import Encoder
from alauc.learn.models import check_size, label_limit
from alauc.learn.svm import PAPER_SVM
from alauc.samplers.names import PAPER_SAMPLERS, Samplers, by_label, is_own, resolve
from alauc.store.cache import Cache
from alauc.store.recipes import describe
from alauc.store.shipped import read_manifest, shipped_trials
from alauc.store.trials import Trial, Trials, curve_columns
from alauc_core import Sampler


def run(
    data: Any,
    samplers: Samplers = PAPER_SAMPLERS,
    *,
    learner: Any = PAPER_SVM,
    n_initial: int = 15,
    n_queries: int = 150,
    n_candidates: int | None = 100,
    candidate_filter: str = "closest",
    posteriors: str = "estimated",
    batch_size: int = 1,
    folds: Any = None,
    groups: Any = None,
    max_folds: int | None = None,
    repeats: int = 10,
    encoder: Any = None,
    measures: Measures = (),
    seed: int = 0,
    n_jobs: int = -1,
    scheduler: str | None = None,
    reuse: bool = True,
    progress: bool = True,
) -> pd.DataFrame:
    """Run every sampler on the same folds and initial labels. docs/api.md explains each parameter.

    Returns a row for each trial and number of labels: dataset, sampler, fold, repeat, n_labeled,
    auc, and queried (the position in the data of the row just labelled; missing for the initial
    model), then any `measures`. `attrs["trials"]` counts the trials that were shipped, cached and computed.
    """
    check_count("n_queries", n_queries, 1)
    check_count("repeats", repeats, 1)
    if max_folds is not None:
        check_count("max_folds", max_folds, 1)
    # Whatever they were fitted to before plays no part, so it must not tell stored trials apart.
    learner, encoder = clone(learner, safe=False), Encoder() if encoder is None else clone(encoder)
    settings = Settings(learner, n_initial, n_candidates, candidate_filter, batch_size, seed)
    labelled, wanted = by_label(samplers), read_measures(measures)

    memo: dict[Any, Any] = {}

    @cache
    def functions(n_classes: int) -> dict[str, Sampler]:
        return {label: resolve(sampler, n_classes) for label, sampler in labelled.items()}

    def plan(dataset: Data) -> tuple[dict[str, Experiment], list[Task]]:
        design = Design(dataset, settings, encoder, folds, groups)
        check_classes(wanted, len(dataset.classes))
        length = min(n_queries, design.most_queries)
        check_size(len(dataset.y), n_initial + length, label_limit(learner))
        own = {label: Experiment(design, s, memo) for label, s in functions(len(dataset.classes)).items()}
        places = product(range(len(design.splits))[:max_folds], own.values(), range(repeats))
        return own, [Task(experiment, fold, repeat, length) for fold, experiment, repeat in places]

    experiments: dict[tuple[str, str], Experiment] = {}
    tasks: list[Task] = []
    needs_rows = wanted or not isinstance(folds, int | str | None)  # a user's splitter may read them
    for dataset in read_data(data, posteriors, outlines=not needs_rows):
        own, own_tasks = plan(dataset)
        if isinstance(dataset, UspsOutline) and not _all_shipped(own_tasks, reuse):
            own, own_tasks = plan(*read_data({dataset.name: dataset.source}))
        experiments |= {(dataset.name, label): experiment for label, experiment in own.items()}
        tasks += own_tasks

    trials, sources = collect(tasks, n_jobs, scheduler, reuse, progress)
    curves = _tidy({names: trials[experiment] for names, experiment in experiments.items()}, n_initial)
    curves.attrs["trials"] = sources
    remembered = {"learner": learner, "folds": folds, "encoder": encoder, "seed": seed}  # for `rescore`
    curves.attrs["settings"] = {name: describe(value) for name, value in remembered.items()}
    designs = {name: experiment.design for (name, _), experiment in experiments.items()}
    curves.attrs["test_ratios"] = {name: size_ratio(design.splits) for name, design in designs.items()}
    sizes = {"n_queries": n_queries, "folds": describe(folds), "max_folds": max_folds, "repeats": repeats}
    curves.attrs["parameters"] = _parameters(settings, posteriors=posteriors, **sizes)  # for `sweep`
    curves.attrs["data"] = {name: design.data.digest for name, design in designs.items()}
    curves.attrs["own_samplers"] = [label for label, sampler in labelled.items() if is_own(sampler)]
    curves.attrs["files"] = {
        name: " ".join(one.data.notes) for name, one in designs.items() if one.data.notes
    }
    return add_measures(curves, designs, wanted, n_jobs)


def collect(
    tasks: list[Task],
    n_jobs: int = -1,
    scheduler: str | None = None,
    reuse: bool = True,
    progress: bool = True,
) -> tuple[dict[Experiment, Trials], dict[str, int]]:
    """Every task's trial, and how many came from where."""
    found: dict[Experiment, Trials] = {task.experiment: {} for task in tasks}
    shipped = _shipped(found, reuse)

    @cache
    def cache_of(experiment: Experiment) -> Cache:  # on demand, since shipped trials need no live fingerprint
        return Cache(experiment.key, experiment.cache_code)

    if reuse:
        _drop_outdated({one: cache_of(one) for one in found if not one.is_ours}, n_jobs, scheduler)
    sources, missing = Counter(shipped=0, cached=0, computed=0), []
    for task in tasks:
        experiment, place = task.experiment, (task.fold, task.repeat)
        trial, source = shipped[experiment].get(place), "shipped"
        if reuse and not _serves(trial, task):
            trial, source = cache_of(experiment).load(place), "cached"
        if trial is None or not _serves(trial, task):
            missing.append(task)
            source = "computed"
        else:
            found[experiment][place] = trial.first(task.n_queries)
        sources[source] += 1

    with progress_bar(total=len(missing), unit="trial", shown=progress, smoothing=0.02) as bar:
        for task, trial in compute(missing, n_jobs, scheduler):
            found[task.experiment][task.fold, task.repeat] = trial
            if reuse:
                cache_of(task.experiment).save((task.fold, task.repeat), trial)
            bar.update()
    if reuse:
        _note_requests(found)
    return found, dict(sources)


def _shipped(experiments: Iterable[Experiment], reuse: bool) -> dict[Experiment, Trials]:
    manifest = read_manifest() if reuse and os.environ.get("ALAUC_REUSE") != "0" else {"experiments": {}}
    listed = manifest["experiments"]  # the others need no fingerprint
    return {
        one: shipped_trials(listed[one.key], one.shipped_code) if one.key in listed else {}
        for one in experiments
    }


def _serves(trial: Trial | None, task: Task) -> bool:
    return trial is not None and len(trial.queried) >= task.n_queries


def _all_shipped(tasks: list[Task], reuse: bool) -> bool:
    shipped = _shipped({task.experiment for task in tasks}, reuse)
    return all(_serves(shipped[task.experiment].get((task.fold, task.repeat)), task) for task in tasks)


def _drop_outdated(caches: dict[Experiment, Cache], n_jobs: int, scheduler: str | None) -> None:
    """A user's code may read what no fingerprint shows, so one of its stored trials must come out again."""
    probes = {}
    for experiment, own in caches.items():
        if stored := own.any_trial():
            place, trial = stored
            probes[Task(experiment, *place, len(trial.queried))] = trial
    for task, trial in compute(list(probes), n_jobs, scheduler):
        if not trial.equals(probes[task]):
            caches[task.experiment].clear()


def _note_requests(found: dict[Experiment, Trials]) -> None:
    """`alauc ship` learns from this log which trials the notebooks need."""
    if path := os.environ.get("ALAUC_REQUESTS"):
        for experiment, trials in found.items():
            if experiment.design.data.source is not None and experiment.is_ours:
                lengths = [[*place, len(trial.queried)] for place, trial in trials.items()]
                request = [experiment.key, experiment.shipped_code, experiment.recipe, lengths]
                with open(path, "ab", buffering=0) as log:
                    log.write(json.dumps(request).encode() + b"\n")


def _parameters(settings: Settings, **others: Any) -> dict[str, Any]:
    """The run's settings and the learner's, as plain values under one name each."""
    learner = settings.learner
    own = learner.get_params() if hasattr(learner, "get_params") else {}
    named = own | vars(settings) | {"learner": type(learner).__name__}
    return {name: describe(value) for name, value in named.items()} | others


def _tidy(trials: dict[tuple[str, str], Trials], n_initial: int) -> pd.DataFrame:
    parts = [curve_columns(own, n_initial) for own in trials.values()]
    which = np.repeat(np.arange(len(parts)), [len(part["auc"]) for part in parts])
    columns = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    columns["queried"] = pd.arrays.IntegerArray(columns["queried"], columns["queried"] < 0)
    names = pd.DataFrame(list(trials), columns=["dataset", "sampler"]).take(which).reset_index(drop=True)
    return pd.DataFrame({**names, **columns}, copy=False)
