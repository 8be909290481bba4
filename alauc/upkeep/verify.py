"""Replay shipped trials with the code as it is now, and say whether it still gives them."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import partial
from typing import Any, NamedTuple, cast

import numpy as np

from alauc.common.checks import check_count
from alauc.common.parallel import in_parallel
from alauc.common.progress import progress_bar
from alauc.experiment.identity import Experiment, library_versions
from alauc.experiment.trial import Fold, first_state, held_out_auc, query, retrace, training_rows
from alauc.learn.models import Model
from alauc.learn.usps import UspsUnavailable
from alauc.store.shipped import read_manifest, read_results, write_manifest
from alauc.store.trials import Place, Trial
from alauc_core import Floats, Rows, Sampler, State, auc

ROUNDING = 1e-6  # of the utilities' size: single precision cannot order two that are nearer than this
LEAST_GAP = 1e-13  # utilities that should all be zero differ by less
MOST_MOVED = 0.2  # as a share of a trial's picks; more is a change of behaviour, not of processor
SCORE_NOISE = 1e-6


class Replay(NamedTuple):
    key: str
    file: str
    problem: str | None = None
    picks: int = 0
    moved: int = 0
    code: str | None = None  # the present fingerprint
    stale: bool = False  # it differs from the manifest's, so `alauc.run` does not use these results
    skipped: str | None = None  # why it could not be replayed here


@dataclass
class Guided(State):
    """Follows a stored trial, and notes each query at which the sampler would have left it."""

    stored: list[int] = field(default_factory=list)  # the initial rows, then the queries
    moved: set[int] = field(default_factory=set)

    def best(self, rows: Rows, utility: Floats, then: Any = None) -> int:
        """The stored pick, if only rounding puts another above it."""
        pick, stored = super().best(rows, utility, then), self._stored_pick()
        gap = utility.max() - utility[rows == stored][0] if stored in rows else np.inf
        noise = max(ROUNDING * np.abs(utility[np.isfinite(utility)]).max(initial=0), LEAST_GAP)
        lost_the_tie_break = then is not None and gap == 0
        return stored if gap <= noise and not lost_the_tie_break else pick

    def follow(self, sampler: Sampler) -> int:
        pick, stored = sampler(self), self._stored_pick()
        if stored not in (pick, -1):
            self.moved.add(len(self.labeled))
        return pick if stored < 0 else stored

    def _stored_pick(self) -> int:
        at = len(self.labeled)  # which counts the pending rows
        return self.stored[at] if at < len(self.stored) else -1


def replay_trial(experiment: Experiment, place: Place, trial: Trial, n_picks: int | None) -> tuple[int, int]:
    """How many picks were replayed, and how many of them moved. Raises ValueError on a real difference."""
    settings, fold, repeat = experiment.design.settings, experiment.design.fold(place[0]), place[1]
    where = "fold {}, repeat {}".format(*place)
    start, queried = first_state(fold, settings, repeat), training_rows(fold, trial.queried[:n_picks])
    state = Guided(**vars(start), stored=[*start.labeled, *queried])
    following = partial(Guided.follow, sampler=experiment.sampler)
    query(state, following, fold.y, len(queried), settings.batch_size)
    if len(state.moved) > 2 + MOST_MOVED * len(queried):
        first = min(state.moved) - settings.n_initial + 1
        raise ValueError(f"{where}: {len(state.moved)} of {len(queried)} picks differ, from query {first} on")
    low, high = _auc_range(fold, *retrace(fold, settings, repeat, trial.queried))
    inside = (low - 1e-12 <= trial.auc) & (trial.auc <= high + 1e-12)
    if (wrong := ~inside & ~(np.isnan(low) & np.isnan(trial.auc))).any():
        at = wrong.argmax()
        raise ValueError(
            f"{where}: the AUC after {at} queries is {low[at]:.6f}, and {trial.auc[at]:.6f} is stored"
        )
    return len(queried), len(state.moved)


def _auc_range(fold: Fold, state: State, snapshots: list[Any]) -> tuple[Floats, Floats]:
    """The test AUC if near-tied scores all fall the wrong way, and all the right way."""
    scores = cast(Model, state.model).scores_of(snapshots, fold.X_test)
    if scores.ndim > 2 or np.ptp(fold.y_test) == 0:
        found = held_out_auc(fold, state, snapshots)
        return found - 1e-3, found + 1e-3
    nudge = SCORE_NOISE * (2 * fold.y_test - 1)
    return auc(scores - nudge, fold.y_test), auc(scores + nudge, fold.y_test)


def _is_usps(entry: dict[str, Any]) -> bool:
    return entry["recipe"]["source"] == "usps"


def _replay(key: str, entry: dict[str, Any], n_picks: int | None, seed: int) -> Replay:
    try:
        experiment, trials = Experiment.from_recipe(entry["recipe"]), read_results(entry)
        if _is_usps(entry) and experiment.design.data.digest != entry["recipe"]["data_hash"]:
            return Replay(
                key, entry["file"], skipped="this copy of the USPS digits is not the one that made them"
            )
        if experiment.key != key:
            raise ValueError("the data, the folds or a default setting are not those that made it")
        place = list(trials)[np.random.default_rng([seed, int(key, 16)]).integers(len(trials))]
        counts = replay_trial(experiment, place, trials[place], n_picks)
    except UspsUnavailable:
        return Replay(key, entry["file"], skipped="they need the USPS digits")
    except (ValueError, OSError, AttributeError, ImportError) as error:
        if isinstance(error, ModuleNotFoundError) and error.name == "skactiveml":
            return Replay(key, entry["file"], skipped="they need scikit-activeml")
        return Replay(key, entry["file"], str(error))
    code = experiment.shipped_code
    return Replay(key, entry["file"], None, *counts, code, code != entry["code"])


def verify(
    everything: bool = False,
    n_picks: int | None = 30,
    seed: int = 0,
    n_jobs: int = -1,
    progress: bool = True,
    most: int | None = None,
    usps: bool = True,
) -> list[Replay]:
    """Replay one random trial of each sampler on each data set, or of every experiment.

    The sampler runs again for the first `n_picks` queries (None for all), the AUC is recomputed
    along the whole curve, and every file is checked against its checksum. `most` caps the trials.
    Without `usps` no trial of that set is chosen, so its digits are never fetched.
    """
    check_count("seed", seed, 0)
    if n_picks is not None:
        check_count("the number of picks", n_picks, 1)
    entries = read_manifest()["experiments"]
    if not entries:
        raise ValueError("There are no shipped results to verify.")
    chosen, damaged = {}, []
    for key in np.random.default_rng(seed).permutation(list(entries)).tolist():
        recipe = entries[key]["recipe"]
        try:
            read_results(entries[key])
        except (ValueError, OSError) as error:
            damaged.append(Replay(key, entries[key]["file"], str(error)))
            continue
        if usps or not _is_usps(entries[key]):
            chosen[key if everything else json.dumps([recipe["source"], recipe["sampler"]])] = key
    calls = [(key, entries[key], n_picks, seed) for key in list(chosen.values())[:most]]
    replays = in_parallel(_replay, calls, len(calls), n_jobs)
    return damaged + list(progress_bar(replays, total=len(calls), unit="trial", shown=progress))


def certify(seed: int = 0, n_jobs: int = -1, progress: bool = True) -> list[Replay]:
    """Replay a whole trial of every experiment and, if all agree, record the present code as theirs."""
    replays = verify(True, None, seed, n_jobs, progress)
    if passed(replays):
        manifest = read_manifest()
        codes = {replay.key: {"code": replay.code} for replay in replays if replay.picks}
        record = {
            "date": date.today().isoformat(),
            "seed": seed,
            "trials": len(codes),
            "picks": sum(replay.picks for replay in replays),
            "moved": sum(replay.moved for replay in replays),
            "libraries": library_versions(),
        }
        entries = {key: entry | codes.get(key, {}) for key, entry in manifest["experiments"].items()}
        write_manifest(manifest | {"certified": record, "experiments": entries})
    return replays


def passed(replays: Sequence[Replay]) -> bool:
    """Checking nothing is no pass."""
    return any(replay.picks for replay in replays) and not any(replay.problem for replay in replays)


def outcome(replays: Sequence[Replay]) -> str:
    agreed, failed = [r for r in replays if r.picks], [r for r in replays if r.problem]
    skipped = Counter(replay.skipped for replay in replays if replay.skipped)
    return (
        f"{len(agreed):,} of {len(agreed) + len(failed):,} replayed trials gave the stored picks and AUCs "
        f"({sum(r.picks for r in agreed):,} picks, {sum(r.moved for r in agreed)} of them moved by rounding)."
    ) + "".join(f" {count:,} more were skipped, as {reason}." for reason, count in skipped.items())
