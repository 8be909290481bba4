"""Replay shipped trials with the code as it is now, and say whether it still gives them."""

import json
from dataclasses import dataclass, field
from datetime import date
from typing import Any, NamedTuple, cast

import numpy as np
from joblib import Parallel, delayed
from tqdm import tqdm

from alauc.common.checks import check_count
from alauc.experiment.identity import Experiment, library_versions
from alauc.experiment.trial import Fold, Trial, first_state, held_out_auc, query, retrace, training_rows
from alauc.learn import datasets
from alauc.learn.models import Model
from alauc.store.trials import Place, read_manifest, read_results, write_manifest
from alauc_core import Floats, Rows, State, auc

NEAR_TIE = 0.01  # of the spread of the candidates' utilities
MOST_NEAR_TIES = 0.1  # as a share of the picks; more is a change of behaviour, not of rounding
SCORE_NOISE = 1e-6
UTILITY_NOISE = 1e-13  # a smaller spread is all rounding, so any candidate is the best


class Replay(NamedTuple):
    key: str
    file: str
    problem: str | None = None
    picks: int = 0
    near_ties: int = 0
    code: str | None = None  # the present fingerprint
    stale: bool = False  # it differs from the manifest's, so `alauc.run` does not use these results


@dataclass
class _Guided(State):
    """Takes the stored pick when it is all but the best, as another processor's rounding might."""

    stored: list[int] = field(default_factory=list)  # the initial rows, then the queries
    near_ties: set[int] = field(default_factory=set)

    def best(self, rows: Rows, utility: Floats) -> int:
        pick, at = super().best(rows, utility), len(self.labeled)  # which counts the pending rows
        if at >= len(self.stored) or pick == self.stored[at]:
            return pick
        spread = np.ptp(utility[np.isfinite(utility)])
        if 0 < spread < UTILITY_NOISE and self.stored[at] in rows:
            return self.stored[at]
        if (utility[rows == self.stored[at]] >= utility.max() - NEAR_TIE * spread).any():
            self.near_ties.add(at)
            return self.stored[at]
        return pick


def replay_trial(experiment: Experiment, place: Place, trial: Trial, n_picks: int | None) -> tuple[int, int]:
    """How many picks were replayed, and how many were near-ties. Raises ValueError on a difference."""
    settings, fold, repeat = experiment.design.settings, experiment.design.fold(place[0]), place[1]
    where = "fold {}, repeat {}".format(*place)
    start, queried = first_state(fold, settings, repeat), training_rows(fold, trial.queried[:n_picks])
    state = _Guided(**vars(start), stored=[*start.labeled, *queried])
    query(state, experiment.sampler, fold.y, len(queried), settings.batch_size)
    if (differs := state.labeled != state.stored).any():
        at = differs.argmax()
        now, then = fold.rows[state.labeled[at]], fold.rows[state.stored[at]]
        raise ValueError(
            f"{where}: query {at - settings.n_initial + 1} picks row {now}, and row {then} is stored"
        )
    if len(state.near_ties) > 1 + MOST_NEAR_TIES * len(queried):
        raise ValueError(
            f"{where}: {len(state.near_ties)} of {len(queried)} stored picks are only nearly the best"
        )
    low, high = _auc_range(fold, *retrace(fold, settings, repeat, trial.queried))
    inside = (low - 1e-12 <= trial.auc) & (trial.auc <= high + 1e-12)
    if (wrong := ~inside & ~(np.isnan(low) & np.isnan(trial.auc))).any():
        at = wrong.argmax()
        raise ValueError(
            f"{where}: the AUC after {at} queries is {low[at]:.6f}, and {trial.auc[at]:.6f} is stored"
        )
    return len(queried), len(state.near_ties)


def _auc_range(fold: Fold, state: State, snapshots: list[Any]) -> tuple[Floats, Floats]:
    """The test AUC if near-tied scores all fall the wrong way, and all the right way."""
    scores = cast(Model, state.model).scores_of(snapshots, fold.X_test)
    if scores.ndim > 2 or np.ptp(fold.y_test) == 0:
        found = held_out_auc(fold, state, snapshots)
        return found - 1e-3, found + 1e-3
    nudge = SCORE_NOISE * (2 * fold.y_test - 1)
    return auc(scores - nudge, fold.y_test), auc(scores + nudge, fold.y_test)


def _replay(key: str, entry: dict[str, Any], n_picks: int | None, seed: int) -> Replay:
    try:
        experiment, trials = Experiment.from_recipe(entry["recipe"]), read_results(entry)
        if experiment.key != key:
            raise ValueError("the data, the folds or a default setting are not those that made it")
        place = list(trials)[np.random.default_rng([seed, int(key, 16)]).integers(len(trials))]
        counts = replay_trial(experiment, place, trials[place], n_picks)
    except (ValueError, OSError, AttributeError) as error:
        return Replay(key, entry["file"], str(error))
    except ImportError:  # a rival's optional library
        return Replay(key, entry["file"])
    code = experiment.code(portable=True)
    return Replay(key, entry["file"], None, *counts, code, code != entry["code"])


def verify(
    everything: bool = False,
    n_picks: int | None = 30,
    seed: int = 0,
    n_jobs: int = -1,
    progress: bool = True,
    most: int | None = None,
) -> list[Replay]:
    """Replay one random trial of each sampler on each data set at hand, or of every experiment.

    The sampler runs again for the first `n_picks` queries (None for all), the AUC is recomputed
    along the whole curve, and every file is checked against its checksum. `most` caps the trials.
    """
    check_count("seed", seed, 0)
    if n_picks is not None:
        check_count("the number of picks", n_picks, 1)
    entries = read_manifest()["experiments"]
    if not entries:
        raise ValueError("There are no shipped results to verify.")
    missing = set(datasets.NAMES) - set(datasets.available())
    chosen, damaged = {}, []
    for key in np.random.default_rng(seed).permutation(list(entries)).tolist():
        recipe = entries[key]["recipe"]
        try:
            read_results(entries[key])
        except (ValueError, OSError) as error:
            damaged.append(Replay(key, entries[key]["file"], str(error)))
            continue
        if str(recipe["source"]) not in missing:
            chosen[key if everything else json.dumps([recipe["source"], recipe["sampler"]])] = key
    calls = [delayed(_replay)(key, entries[key], n_picks, seed) for key in list(chosen.values())[:most]]
    replays = Parallel(n_jobs, return_as="generator")(calls)
    return damaged + list(tqdm(replays, total=len(calls), unit="trial", disable=not progress, delay=2))


def certify(seed: int = 0, n_jobs: int = -1, progress: bool = True) -> list[Replay]:
    """Replay a whole trial of every experiment and, if all agree, record the present code as theirs."""
    replays = verify(True, None, seed, n_jobs, progress)
    if not any(replay.problem for replay in replays):
        manifest = read_manifest()
        codes = {replay.key: {"code": replay.code} for replay in replays if replay.picks}
        record = {
            "date": date.today().isoformat(),
            "seed": seed,
            "trials": len(codes),
            "picks": sum(replay.picks for replay in replays),
            "near_ties": sum(replay.near_ties for replay in replays),
            "libraries": library_versions(),
        }
        entries = {key: entry | codes.get(key, {}) for key, entry in manifest["experiments"].items()}
        write_manifest(manifest | {"certified": record, "experiments": entries})
    return replays
