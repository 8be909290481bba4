"""Stored curves scored again. Their queried rows are learnt in order, and no sampler runs."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any, NamedTuple, cast

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from alauc.common.checks import check_choice, check_count
from alauc.common.parallel import in_parallel
from alauc.experiment.measures import (
    MEASURES,
    Measure,
    Measures,
    Predictions,
    check_classes,
    decide,
    read_measures,
)
from alauc.experiment.protocol import UNNAMED, Design, read_data
from alauc.experiment.trial import Fold, Settings, retrace
from alauc.learn.datasets import NAMES
from alauc.learn.encoding import Encoder
from alauc.learn.models import Model
from alauc.learn.svm import PAPER_SVM
from alauc.store.recipes import rebuild

Array = NDArray[Any]

POOLED = -1  # the fold of a curve that pools every fold's predictions
TRIAL = ["dataset", "sampler", "fold", "repeat"]
DRIFT = 2e-3  # mean gap from the stored AUCs that rounding on another processor could explain
_ADVICE = "Pass the data, learner, folds, groups, encoder and seed that `run` was given."


class Stored(NamedTuple):
    """One trial of a frame of curves."""

    sampler: str
    fold: int
    repeat: int
    n_initial: int
    queried: Array
    steps: Array  # the numbers of queries after which to predict
    auc: Array  # as stored, at those steps
    at: Array  # those steps' positions in the frame


def rescore(
    curves: pd.DataFrame,
    measures: Measures,
    data: Any = None,
    *,
    every: int = 1,
    n_jobs: int = -1,
    **settings: Any,
) -> pd.DataFrame:
    """The curves with a column for each measure, at every `every`-th query and the last.

    `data` is needed unless the sets are bundled. The frame remembers `run`'s learner, folds, encoder and
    seed; if it was saved or joined to another, pass those that were not the defaults. Always pass `groups`.
    """
    check_count("every", every, 1)
    wanted = read_measures(measures)
    return add_measures(curves, designs_of(curves, data, settings), wanted, n_jobs, every)


def predictions(
    curves: pd.DataFrame,
    n_labeled: int | Iterable[int],
    data: Any = None,
    *,
    n_jobs: int = -1,
    **settings: Any,
) -> pd.DataFrame:
    """Each trial's predictions for its test rows at these numbers of labels. Settings are as for `rescore`.

    Columns: dataset, sampler, fold, repeat, n_labeled, row, label and predicted. With two classes also
    positive, score and probability; with more, probability_0 and so on, in the classes' sorted order.
    """
    sizes = np.unique(list(n_labeled) if isinstance(n_labeled, Iterable) else n_labeled)
    steps = steps_at(*sizes.tolist())
    frames = []
    for name, design in designs_of(curves, data, settings).items():
        parts, classes = [], np.array(design.data.classes)
        for trial, p in _retraced(design, stored_trials(curves, name, steps), {"posteriors"}, None, n_jobs):
            part = {key: getattr(trial, key) for key in TRIAL[1:]}
            part |= {"n_labeled": sizes[:, None], "row": design.splits[trial.fold][1]}
            part |= {"label": classes[p.labels], "predicted": classes[p.predicted]}
            if p.n_classes == 2:
                part |= {"positive": p.labels == 1, "score": p.scores, "probability": p.posteriors}
            else:
                part |= {f"probability_{c}": p.posteriors[..., c] for c in range(p.n_classes)}
            parts.append({key: np.broadcast_to(v, p.predicted.shape).ravel() for key, v in part.items()})
        columns = {key: np.concatenate([part[key] for part in parts]) for key in parts[0]}
        frames.append(pd.DataFrame({"dataset": name, **columns}))
    return pd.concat(frames, ignore_index=True)


def add_measures(
    curves: pd.DataFrame, designs: dict[str, Design], measures: list[Measure], n_jobs: int, every: int = 1
) -> pd.DataFrame:
    """A data set that has a test fold of one class comes back pooled: a curve for each sampler and repeat."""
    measures = [measure for measure in measures if measure.name != "auc"]
    if every == 1 and not measures and curves["auc"].notna().all():
        return curves
    needs = {measure.needs for measure in measures}
    for design in designs.values():
        check_classes(measures, len(design.data.classes))
    frames = []
    for name, design in designs.items():
        trials = stored_trials(curves, name, lambda held: np.union1d(held[::every], held[-1:]) - held[0])
        if any(np.isnan(trial.auc).any() for trial in trials):
            frames.append(_pooled(name, _retraced(design, trials, needs, None, n_jobs), measures))
            continue
        scored = list(_retraced(design, trials, needs, partial(_values, measures), n_jobs))
        at = np.concatenate([trial.at for trial, _ in scored])
        order = at.argsort()
        columns = {m.name: np.concatenate([values[m.name] for _, values in scored])[order] for m in measures}
        frames.append(curves.iloc[at[order]].assign(**columns))
    result = pd.concat(frames, ignore_index=True)
    directions = curves.attrs.get("higher_is_better", {}) | {m.name: m.higher_is_better for m in measures}
    result.attrs = {**curves.attrs, "higher_is_better": directions}
    return result


def _values(measures: list[Measure], p: Predictions) -> dict[str, Array]:
    values = {measure.name: np.asarray(measure.function(p), dtype=float) for measure in measures}
    for name, value in values.items():
        if value.shape != (len(p.scores),):
            raise ValueError(f"The measure {name!r} must give {len(p.scores)} values, one for each model.")
    return values


def _pooled(name: str, traced: Iterable[tuple[Stored, Predictions]], measures: list[Measure]) -> pd.DataFrame:
    groups: dict[tuple[str, int], list[Predictions]] = {}
    for trial, p in traced:
        groups.setdefault((trial.sampler, trial.repeat), []).append(p)
    frames = []
    for (sampler, repeat), parts in groups.items():
        p = Predictions(np.concatenate([q.labels for q in parts]), np.hstack([q.scores for q in parts]))
        if np.ptp(p.labels) == 0:
            raise ValueError(f"The test rows of {name} hold one class, even pooled. Run more folds.")
        if parts[0].posteriors is not None:
            p.posteriors = np.hstack([q.posteriors for q in parts])
        if parts[0].training_error is not None:
            p.training_error = np.mean([q.training_error for q in parts], 0)
        keys = dict(zip(TRIAL, (name, sampler, POOLED, repeat), strict=True))
        keys |= {"n_labeled": trial.n_initial + trial.steps, "auc": np.nan, "queried": pd.NA}
        frames.append(pd.DataFrame(keys | _values([MEASURES["auc"], *measures], p)))
    return pd.concat(frames).astype({"queried": "Int64"})


def designs_of(curves: pd.DataFrame, data: Any, given: dict[str, Any]) -> dict[str, Design]:
    for column in [*TRIAL, "n_labeled", "auc", "queried"]:
        check_choice("column", column, [str(name) for name in curves.columns])
    if curves.empty:
        raise ValueError("There are no curves to score.")
    if (curves["fold"] == POOLED).any():
        raise ValueError("Pooled curves list no queried rows. Give `run` the measures: it reuses its trials.")
    settings: dict[str, Any] = {
        "learner": PAPER_SVM,
        "folds": None,
        "groups": None,
        "encoder": None,
        "seed": 0,
    }
    for name in given:
        check_choice("setting", name, settings)
    for name, recipe in curves.attrs.get("settings", {}).items():
        try:
            settings[name] = given[name] if name in given else rebuild(recipe)
        except (ValueError, TypeError):
            raise ValueError(f"The curves cannot remember their {name}. Pass it as {name}=.") from None
    settings |= given
    first_sizes = curves.groupby("dataset", sort=False, observed=True)["n_labeled"].min()
    if data is None:
        data = [name for name in first_sizes.index if name in NAMES]
    sets = {one.name: one for one in read_data(data)} if len(data) else {}
    if list(sets) == [UNNAMED] and len(first_sizes) == 1:
        sets = {first_sizes.index[0]: sets[UNNAMED]}
    if absent := [name for name in first_sizes.index if name not in sets]:
        raise ValueError(f"The curves of {absent[0]!r} need their data. Pass it as `run` was given it.")
    encoder = Encoder() if settings["encoder"] is None else settings["encoder"]
    return {
        name: Design(
            sets[name],
            Settings(settings["learner"], int(size), seed=settings["seed"]),
            encoder,
            settings["folds"],
            settings["groups"],
        )
        for name, size in first_sizes.items()
    }


def steps_at(*sizes: int) -> Callable[[Array], Array]:
    """For `stored_trials`: the numbers of queries after which a curve has these numbers of labels."""

    def steps(held: Array) -> Array:
        if not (sizes and np.isin(sizes, held).all()):
            raise ValueError(f"n_labeled must be from {held[0]} to {held[-1]}, not {list(sizes)}.")
        return (sizes - held[0]).astype(np.intp)

    return steps


def stored_trials(curves: pd.DataFrame, dataset: str, steps: Callable[[Array], Array]) -> list[Stored]:
    own = np.flatnonzero(curves["dataset"] == dataset)
    rows = curves.iloc[own]
    sizes, auc = rows["n_labeled"].to_numpy(int), rows["auc"].to_numpy(float)
    queried = rows["queried"].fillna(-1).to_numpy(int)
    trials = []
    for (sampler, fold, repeat), at in rows.groupby(TRIAL[1:], sort=False, observed=True).indices.items():
        at = at[sizes[at].argsort()]
        if queried[at[0]] >= 0 or (np.diff(sizes[at]) != 1).any():
            raise ValueError(
                f"The curve of {sampler} on {dataset} (fold {fold}, repeat {repeat}) skips or repeats a "
                "number of labels. Scoring needs every query once, from the initial model on."
            )
        wanted = steps(sizes[at])
        asked = queried[at[1 : wanted[-1] + 1]]
        place = sampler, int(fold), int(repeat), int(sizes[at[0]])
        trials.append(Stored(*place, asked, wanted, auc[at[wanted]], own[at[wanted]]))
    return trials


def _retraced(
    design: Design, trials: list[Stored], needs: set[Any], then: Callable[..., Any] | None, n_jobs: int
) -> Iterator[tuple[Stored, Any]]:
    """Each trial with its `Predictions`, or with what `then` makes of them."""
    by_fold: dict[int, list[Stored]] = {}
    for trial in trials:
        by_fold.setdefault(trial.fold, []).append(trial)
    if max(by_fold) >= len(design.splits):
        raise ValueError(f"The curves of {design.data.name} have more folds than their settings. {_ADVICE}")
    jobs = ((design.fold(number), design.settings, own, needs, then) for number, own in by_fold.items())
    return chain.from_iterable(in_parallel(_retrace_fold, jobs, len(by_fold), n_jobs))


def _retrace_fold(
    fold: Fold, settings: Settings, trials: list[Stored], needs: set[Any], then: Callable[..., Any] | None
) -> list[tuple[Stored, Any]]:
    traced = ((trial, _predict(fold, settings, trial, needs)) for trial in trials)
    return [(trial, p if then is None else then(p)) for trial, p in traced]


def _predict(fold: Fold, settings: Settings, trial: Stored, needs: set[Any]) -> Predictions:
    if not np.isin(trial.queried, fold.rows).all():
        raise ValueError(f"The curves query rows outside the training rows of fold {fold.number}. {_ADVICE}")
    state, snapshots = retrace(
        fold, replace(settings, n_initial=trial.n_initial), trial.repeat, trial.queried
    )
    model, snapshots = cast(Model, state.model), [snapshots[step] for step in trial.steps]
    p = Predictions(fold.y_test, model.scores_of(snapshots, fold.X_test))
    if np.ptp(p.labels) and np.abs(MEASURES["auc"].function(p) - trial.auc).mean() > DRIFT:
        raise ValueError(f"These settings do not give the AUCs that the curves hold. {_ADVICE}")
    if "posteriors" in needs:
        p.posteriors = model.posteriors_of(snapshots, fold.X_test)
    if "training_error" in needs:
        wrong = decide(model.scores_of(snapshots, fold.X[state.labeled])) != state.labels
        sizes = trial.n_initial + trial.steps
        p.training_error = wrong.cumsum(1)[np.arange(len(sizes)), sizes - 1] / sizes
    return p
