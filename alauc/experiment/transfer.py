"""What the labels that a sampler chose are worth to another learner."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from alauc.common.parallel import in_parallel
from alauc.experiment.scoring import Stored, designs_of, steps_at, stored_trials
from alauc.experiment.trial import Fold, Settings, held_out_auc, initial_rows, start_state, training_rows
from alauc.learn.multiclass import for_classes


def retrained(
    curves: pd.DataFrame,
    learners: Mapping[str, Any],
    n_labeled: int,
    data: Any = None,
    *,
    n_jobs: int = -1,
    **settings: Any,
) -> pd.DataFrame:
    """The test AUC of each learner, trained on each trial's first `n_labeled` labels.

    Columns: dataset, sampler, fold, repeat, learner and auc. Settings are as for `rescore`.
    """
    jobs = []
    for name, design in designs_of(curves, data, settings).items():
        trials = stored_trials(curves, name, steps_at(n_labeled))
        own = {title: for_classes(learner, len(design.data.classes)) for title, learner in learners.items()}
        for number in sorted({trial.fold for trial in trials}):
            here = [trial for trial in trials if trial.fold == number]
            jobs.append((name, design.fold(number), design.settings, here, own))
    rows = [row for fold in in_parallel(_on_fold, jobs, len(jobs), n_jobs) for row in fold]
    return pd.DataFrame(rows, columns=["dataset", "sampler", "fold", "repeat", "learner", "auc"])


def _on_fold(
    name: str, fold: Fold, settings: Settings, trials: list[Stored], learners: dict[str, Any]
) -> list[tuple[Any, ...]]:
    found = []
    for trial in trials:
        first = initial_rows(fold, replace(settings, n_initial=trial.n_initial), trial.repeat)
        rows = np.append(first, training_rows(fold, trial.queried)).astype(np.intp)
        for title, learner in learners.items():
            state: Any = start_state(learner, fold.X, rows, fold.y[rows])
            [auc] = held_out_auc(fold, state, [state.model.snapshot()])
            found.append((name, trial.sampler, trial.fold, trial.repeat, title, auc))
    return found
