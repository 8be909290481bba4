"""Learning curves of whole workflows on real tables, loaded where possible and else computed."""

import os
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import islice, product
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedShuffleSplit

from alauc.common.atomic import replacing
from alauc.common.bundled import bundled
from alauc.common.checks import check_choice, check_count
from alauc.common.parallel import in_parallel
from alauc.common.progress import progress_bar
from alauc.experiment.identity import library_versions
from alauc.experiment.protocol import digest
from alauc.store.cache import Cache
from alauc.store.fingerprint import fingerprint
from alauc.store.shipped import results_folder
from alauc.store.trials import Trial
from alauc.studies.savings.workflows import Workflow
from alauc_core import auc

TABLES = sorted(path.name.removesuffix(".csv.gz") for path in bundled("data/tables").glob("*.csv.gz"))
MADE_UP = {"attrition", "churn", "default"}  # by their authors, to imitate real tables
FORMAT = 1
Key = tuple[str, str, int]  # table, workflow, split


@cache
def read(table: str) -> tuple[pd.DataFrame, np.ndarray]:
    check_choice("table", table, TABLES)
    frame = pd.read_csv(bundled(f"data/tables/{table}.csv.gz"))
    return frame.drop(columns="class"), (frame["class"] == "yes").to_numpy(int)


def split_of(table: str, split: int, seed: int) -> tuple[np.ndarray, np.ndarray, int]:
    """The pool's rows, the test rows, and the run's own seed."""
    own_seed = int(np.random.default_rng([seed, split]).integers(2**31))
    [(pool, test)] = StratifiedShuffleSplit(1, test_size=1 / 3, random_state=own_seed).split(*read(table))
    return pool, test, own_seed


def run_workflow(workflow: Workflow, table: str, split: int, rounds: int, batch: int, seed: int) -> Trial:
    """A third of the rows are the test set. The AUC is NaN except at the end of a round."""
    X, y = read(table)
    pool, test, own_seed = split_of(table, split, seed)
    if rounds * batch > len(pool):
        raise ValueError(f"{rounds} rounds of {batch} need more than the {len(pool):,} pool rows of {table}.")
    X_pool, X_test = (X.iloc[rows].reset_index(drop=True) for rows in (pool, test))
    played = list(islice(workflow(X_pool, X_test, lambda rows: y[pool[rows]], batch, own_seed), rounds))
    queried, aucs = pool[np.concatenate([rows for rows, _ in played])], np.full(rounds * batch + 1, np.nan)
    if len(set(queried)) != rounds * batch:
        raise ValueError(f"A workflow must ask for {batch} new rows each round.")
    aucs[batch::batch] = [auc(scores, y[test]) for _, scores in played]
    return Trial(queried, aucs)


def curves(
    workflows: Mapping[str, Workflow],
    tables: Sequence[str] = TABLES,
    splits: int = 10,
    rounds: int = 10,
    batch: int = 20,
    seed: int = 0,
    n_jobs: int = -1,
) -> pd.DataFrame:
    """Test AUC after each round. As in `alauc.run`, but a split is a fold and a workflow a sampler."""
    for name, value in {"splits": splits, "rounds": rounds, "batch": batch}.items():
        check_count(name, value, 1)
    shipped = _shipped(workflows, batch, seed)
    codes = {title: fingerprint(run_workflow, own, library_versions()) for title, own in workflows.items()}
    caches = {
        (table, title): Cache(digest(_content(table), batch, seed), codes[title])
        for table, title in product(tables, workflows)
    }
    trials: dict[Key, Trial | None] = {}
    sources = dict.fromkeys(["shipped", "cached", "computed"], 0)
    for split, (table, title) in product(range(splits), caches):
        key = table, title, split
        found = {"shipped": shipped.get(key), "cached": caches[table, title].load((split, 0))}
        usable = [(name, t) for name, t in found.items() if t and len(t.queried) >= rounds * batch]
        source, trials[key] = usable[0] if usable else ("computed", None)
        sources[source] += 1
    missing = [key for key, trial in trials.items() if trial is None]
    jobs = ((workflows[title], table, split, rounds, batch, seed) for table, title, split in missing)
    computed = in_parallel(run_workflow, jobs, len(missing), n_jobs)
    for key, trial in zip(missing, progress_bar(computed, total=len(missing), unit="trial"), strict=True):
        caches[key[:2]].save((key[2], 0), trial)
        trials[key] = trial

    sizes = batch * np.arange(1, rounds + 1)
    rows = [
        (table, title, split, 0, n, trial.auc[n], trial.queried[n - batch : n])
        for (table, title, split), trial in trials.items()
        if trial
        for n in sizes
    ]
    result = pd.DataFrame(rows, columns=["dataset", "sampler", "fold", "repeat", "n_labeled", "auc", "batch"])
    result.attrs = {"trials": sources, "format": FORMAT, "settings": [batch, seed]}
    return result


def ship(result: pd.DataFrame) -> None:
    """Make these the curves that ship with alauc."""
    result = result.assign(batch=[rows.astype(np.int16) for rows in result["batch"]])
    result.attrs = {name: result.attrs[name] for name in ("format", "settings")}
    result.attrs["contents"] = {table: _content(table) for table in result["dataset"].unique()}
    with replacing(_path()) as file:
        result.to_parquet(file, index=False, compression="brotli")


def _path() -> Path:
    return results_folder() / "labels-saved.parquet"


def _content(table: str) -> str:
    check_choice("table", table, TABLES)
    return digest(bundled(f"data/tables/{table}.csv.gz").read_bytes())


def _shipped(workflows: Mapping[str, Workflow], batch: int, seed: int) -> dict[Key, Trial]:
    """A workflow runs too much code to fingerprint, so its trials are trusted once one has been replayed."""
    if os.environ.get("ALAUC_REUSE") == "0" or not _path().exists():
        return {}
    stored = pd.read_parquet(_path())
    about, stored.attrs = stored.attrs, {}
    if about["format"] != FORMAT:
        raise ValueError(f"{_path()} has format {about['format']}, and this alauc reads format {FORMAT}.")
    if about["settings"] != [batch, seed]:
        return {}
    same = [table for table in TABLES if about["contents"].get(table) == _content(table)]
    trials = {}
    for key, own in stored[stored["dataset"].isin(same)].groupby(["dataset", "sampler", "fold"]):
        aucs = np.full(len(own) * batch + 1, np.nan)
        aucs[batch::batch] = own["auc"]
        trials[key] = Trial(np.concatenate(own["batch"].tolist()), aucs)
    probes = {key[1]: key for key in reversed(trials) if key[1] in workflows}
    trusted = [t for t, key in probes.items() if _replays(workflows[t], key, trials[key], batch, seed)]
    return {key: trial for key, trial in trials.items() if key[1] in trusted}


def _replays(workflow: Workflow, key: Key, stored: Trial, batch: int, seed: int) -> bool:
    """The same first model, and much the same second batch: another processor may reorder its picks."""
    try:
        again = run_workflow(workflow, key[0], key[2], 2, batch, seed)
    except ImportError:  # a rival's optional library, without which nothing else can be shown
        return True
    shared = np.isin(again.queried[batch:], stored.queried[batch : 2 * batch]).mean()
    return bool(abs(again.auc[batch] - stored.auc[batch]) < 1e-3 and shared >= 0.25)
