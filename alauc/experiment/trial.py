"""One trial: label a few rows, query many more, and score the test fold after each."""

from dataclasses import dataclass, field
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from alauc.common.checks import check_choice, check_count
from alauc.learn.models import Model, start_model
from alauc.samplers.batch import pick_batch
from alauc.store.trials import Trial
from alauc_core import Sampler, State, auc, queries

Array = NDArray[Any]

CANDIDATE_FILTERS = ("closest", "random", "none")
INITIAL, SAMPLING = 0, 1  # independent random streams of a trial
REDRAWS = 10_000


@dataclass(frozen=True)
class Settings:
    """What decides a trial besides its fold, sampler and repeat. A shorter trial is a prefix of a longer."""

    learner: Any
    n_initial: int = 15
    n_candidates: int | None = 100
    candidate_filter: str = "closest"
    batch_size: int = 1
    seed: int = 0

    def __post_init__(self) -> None:
        check_count("n_initial", self.n_initial, 2)
        check_count("batch_size", self.batch_size, 1)
        check_count("seed", self.seed, 0)
        check_choice("candidate_filter", self.candidate_filter, CANDIDATE_FILTERS)
        if self.n_candidates is not None:
            check_count("n_candidates", self.n_candidates, 1)


@dataclass
class Fold:
    """One split of a data set, encoded. X and y are L ∪ U, and `rows` their positions in the data."""

    number: int
    rows: Array
    X: Any
    y: Array
    truth: Array | None
    X_test: Any
    y_test: Array
    token: str = ""  # lets a worker recognise a fold that it has seen
    shared: dict[Any, Any] = field(default_factory=dict)  # see `start_model`

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"shared": {}}  # a worker makes its own kernel rows


def start_state(
    learner: Any,
    X: Any,
    rows: Any,
    labels: Any,
    seed: Any = 0,
    pool: Array | None = None,
    shared: dict[Any, Any] | None = None,
    **options: Any,
) -> State:
    """The state in which `rows` of the encoded table X are labelled. `options` are fields of `State`."""
    rows, labels = np.array(rows, dtype=np.intp), np.array(labels, dtype=np.intp)
    model = start_model(learner, X, rows, labels, shared)
    if pool is None:
        # Late rows fill the gaps, so most rows keep their place and kernel rows copy in one piece.
        pool = np.arange(X.shape[0] - len(rows))
        pool[np.sort(rows[rows < len(pool)])] = np.setdiff1d(np.arange(len(pool), X.shape[0]), rows)
    rng = np.random.default_rng(seed)
    return State(
        model, X, rows, labels, np.array(pool, dtype=np.intp), rng, rng.random(X.shape[0]), **options
    )


def initial_rows(fold: Fold, settings: Settings, repeat: int) -> Array:
    """L0: uniform, but drawn again while it holds one class. The same for every sampler."""
    rng = np.random.default_rng([settings.seed, INITIAL, fold.number, repeat])
    for _ in range(REDRAWS):
        rows = rng.choice(len(fold.y), settings.n_initial, replace=False)
        if np.ptp(fold.y[rows]):
            return rows
    raise ValueError(
        f"{REDRAWS:,} draws of {settings.n_initial} initial labels each held one class. "
        f"The training rows of fold {fold.number} have class counts {np.bincount(fold.y).tolist()}."
    )


def first_state(fold: Fold, settings: Settings, repeat: int) -> State:
    rows = initial_rows(fold, settings, repeat)
    return start_state(
        settings.learner,
        fold.X,
        rows,
        fold.y[rows],
        seed=[settings.seed, SAMPLING, fold.number, repeat],
        shared=fold.shared,
        n_candidates=settings.n_candidates,
        candidate_filter=settings.candidate_filter,
        truth=fold.truth,
    )


def query(state: State, sampler: Sampler, oracle: Array, n_queries: int, batch_size: int = 1) -> list[Any]:
    """Ask the oracle for n_queries labels. Returns the model's snapshots: before, and after each."""
    model = cast(Model, state.model)
    ask = sampler if batch_size == 1 else in_batches(sampler, batch_size)
    return [model.snapshot(), *(model.snapshot() for _ in queries(state, ask, oracle, n_queries))]


def in_batches(sampler: Sampler, size: int) -> Sampler:
    """Hands out one batch's rows before it picks the next batch."""
    waiting: list[int] = []

    def next_row(s: State) -> int:
        if not waiting:
            waiting.extend(pick_batch(sampler, s, size))
        return waiting.pop(0)

    return next_row


def retrace(fold: Fold, settings: Settings, repeat: int, queried: Array) -> tuple[State, list[Any]]:
    """A stored trial's last state and snapshots, from its queried rows and with no sampler."""
    state = first_state(fold, settings, repeat)
    rows = iter(training_rows(fold, queried))
    return state, query(state, lambda _: next(rows), fold.y, len(queried))


def training_rows(fold: Fold, positions: Array) -> list[int]:
    """Positions in the data as indices into the fold's X."""
    index = {position: row for row, position in enumerate(fold.rows.tolist())}
    if strays := set(positions.tolist()) - set(index):
        raise ValueError(f"Row {min(strays)} is not among the training rows of fold {fold.number}.")
    return [index[position] for position in positions.tolist()]


def held_out_auc(fold: Fold, state: State, snapshots: list[Any]) -> Array:
    """NaN if the test rows are of one class: `run` then pools the folds' predictions."""
    if np.ptp(fold.y_test) == 0:
        return np.full(len(snapshots), np.nan)
    model = cast(Model, state.model)
    area = getattr(model, "auc", auc)  # a multiclass model has its own
    return area(model.scores_of(snapshots, fold.X_test), fold.y_test)


def run_trial(fold: Fold, settings: Settings, sampler: Sampler, repeat: int, n_queries: int) -> Trial:
    state = first_state(fold, settings, repeat)
    snapshots = query(state, sampler, fold.y, n_queries, settings.batch_size)
    return Trial(fold.rows[state.labeled[settings.n_initial :]], held_out_auc(fold, state, snapshots))
