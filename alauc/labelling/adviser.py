"""A model of a user's table, and the rows it would like labelled."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import Any, cast

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import expit
from sklearn.utils.extmath import row_norms, safe_sparse_dot

from alauc.common.checks import check_count
from alauc.common.parallel import one_thread
from alauc.common.progress import progress_bar
from alauc.experiment.trial import start_state
from alauc.files.features import OURS
from alauc.labelling.keys import row_hashes
from alauc.labelling.sheet import Sheet
from alauc.learn.encoding import Encoder
from alauc.learn.gp import GP
from alauc.learn.gp.basis import Basis
from alauc.learn.gp.forecast import Line
from alauc.learn.gp.model import IncrementalGP
from alauc.learn.gp.posterior import Watched, log_odds_from
from alauc.learn.learners import DEFAULT_LEARNER
from alauc.learn.models import Model, label_limit
from alauc.learn.multiclass import for_classes
from alauc.samplers.batch import pick_batch
from alauc.samplers.names import resolve
from alauc.samplers.steer import steer
from alauc_core import Floats, Sampler, State, learn

Rows = NDArray[np.intp]

MAX_POOL = 15_000
MAX_BATCH = 1_000
RANK, SCORE, PROBABILITY, CLASS = (OURS + name for name in ("rank", "score", "probability", "class"))
_VALUES_AT_ONCE, _TERMS_A_TEXT = 5_000_000, 1_000


class Adviser:
    """Rows are positions in the sheet. `codes` is -1 where a row has no class, and `free` marks the pool.

    Rows that are `held_out` are neither trained on nor picked. `rows` are those of the state's table.
    """

    def __init__(
        self,
        sheet: Sheet,
        codes: Rows,
        free: NDArray[np.bool_],
        sampler: str | Sampler,
        learner: Any,
        seed: int,
        held_out: NDArray[np.bool_] | bool = False,
    ) -> None:
        check_count("seed", seed, 0)
        resolve(sampler)
        self.sheet, self.sampler, self.learner = (
            sheet,
            sampler,
            DEFAULT_LEARNER if learner is None else learner,
        )
        self._usable = ~np.broadcast_to(held_out, len(codes))
        self.codes, self.free = np.where(self._usable, codes, -1), free & self._usable
        self.encoder = sheet.encoder(self.learner).fit(sheet.features)
        used = sheet.features
        if sheet.matrix is None:
            used = used[[c.name for c in self.encoder.columns_ if c.outputs.stop > c.outputs.start]]
        self._group = pd.factorize(row_hashes(used))[0]  # equal rows share a group
        self._seed = [seed, int((~free).sum())]  # a new subsample each round
        self._rng = np.random.default_rng(self._seed)
        self.state: State | None = None
        self._choose_rows()

    @property
    def trained_classes(self) -> Rows:
        return np.unique(self.codes[self.codes >= 0])

    def pick(self, n: int) -> Rows:
        """Up to n rows, best first. Copies of a row that is picked or answered come last."""
        check_count("n", n, 1)
        if min(n, self.free.sum()) > MAX_BATCH:
            raise ValueError(
                f"A batch of {n:,} is past the limit of {MAX_BATCH:,}. To order every row, rank them."
            )
        if len(self._pool()) == 0 and self._fresh().any():
            self._choose_rows()
        pool = self._pool()
        picks: Iterable[int] = []
        if len(pool) and self.state is None:
            picks = self._starters(pool, n)
        elif len(pool) and self.state is not None:
            self.state.pool = self.state.pool[np.isin(self.state.pool, pool, kind="table")]
            with one_thread():
                picks = pick_batch(resolve(self.sampler, len(self.trained_classes)), self.state, n)
        rows = self.rows[list(picks)]
        if len(rows) < n:
            copies = np.setdiff1d(np.flatnonzero(self.free), rows)
            turn = pd.Series(copies).groupby(self._group[copies]).cumcount()
            rows = np.append(rows, copies[np.argsort(turn.to_numpy(), kind="stable")][: n - len(rows)])
        return rows

    def tell(self, row: int, code: int) -> None:
        """Record a class, or -1 for a skip."""
        known = code in self.trained_classes
        self.codes[row], self.free[row] = code, False
        at = np.flatnonzero(self.rows == row)
        if code < 0:
            return
        if len(at) == 0:
            self._choose_rows()
        elif self.state is not None and known and at[0] in self.state.pool:
            learn(self.state, int(at[0]), int(np.searchsorted(self.trained_classes, code)))
        else:
            self._retrain()

    def forget(self, row: int) -> None:
        code, state = self.codes[row], self.state
        self.codes[row], self.free[row] = -1, True
        if state is not None and self.rows[last := int(state.labeled[-1])] == row and code in self.codes:
            self.model.remove(last)
            labeled, labels, pool = state.labeled[:-1], state.labels[:-1], np.append(state.pool, last)
            self.state = replace(state, labeled=labeled, labels=labels, pool=pool)
        else:
            self._retrain()

    def estimates(self, rows: Rows | None, line: Line, progress: bool = False) -> pd.DataFrame:
        """What `reported` says of these rows, or of all."""
        features = self.sheet.features if rows is None else self.sheet.take(rows)
        if self.state is None or features.shape[0] == 0:
            return pd.DataFrame({SCORE: np.nan, PROBABILITY: np.nan}, index=range(features.shape[0]))
        return reported(
            *predictions(self.model, self.encoder, features, line, progress), self.trained_classes
        )

    def encode(self, rows: Rows) -> Any:
        return self.encoder.transform(self.sheet.take(rows))

    def scores(self, Z: Any) -> NDArray[Any]:
        return self.model.scores_of([self.model.snapshot()], Z)[0]

    def scorer(self, Z: Any) -> Callable[[], NDArray[Any]]:
        """For rows that are scored after every label, which a GP of two classes then only updates."""
        return partial(self._watched_scores, Z, {})

    def _watched_scores(self, Z: Any, watched: dict[Basis, Watched]) -> NDArray[Any]:
        if not isinstance(model := self.model, IncrementalGP):
            return self.scores(Z)
        if (basis := model.points.basis) not in watched:
            watched.clear()
            watched[basis] = Watched(basis(Z))
        return watched[basis].scores(model.posterior)

    @property
    def model(self) -> Model:
        return cast(Model, cast(State, self.state).model)

    def _fresh(self) -> NDArray[np.bool_]:
        """Free rows that are no copy of an answered one."""
        seen = np.zeros(len(self.free), bool)
        seen[self._group[~self.free & self._usable]] = True
        return self.free & ~seen[self._group]

    def _pool(self) -> Rows:
        return np.flatnonzero(self._fresh()[self.rows[: self._offered]])

    def _choose_rows(self) -> None:
        """Encode the rows that the model trains on and those that the sampler chooses among."""
        self.notes = []
        labelled, limit = np.flatnonzero(self.codes >= 0), label_limit(self._learner_of_classes())
        if len(labelled) > limit:
            # Classes take turns, so a rare one keeps all its rows.
            shuffled = self._rng.permutation(labelled)
            turn = pd.Series(shuffled).groupby(self.codes[shuffled]).cumcount().to_numpy()
            kept = np.sort(shuffled[np.argsort(turn, kind="stable")[:limit]])
            self.notes.append(
                f"The model trained on a seeded {limit:,} of the {len(labelled):,} labelled rows."
            )
            labelled = kept
        pool = np.flatnonzero(self._fresh())
        pool = np.sort(pool[np.unique(self._group[pool], return_index=True)[1]])
        copies, rate = np.setdiff1d(np.flatnonzero(self.free), pool), MAX_POOL / max(MAX_POOL, len(pool))
        if len(pool) > MAX_POOL:
            self.notes.append(
                f"The sampler chose among a seeded {MAX_POOL:,} of {len(pool):,} unlabelled rows."
            )
            pool = np.sort(self._rng.choice(pool, MAX_POOL, replace=False))
        skipped = np.flatnonzero(~self.free & self._usable & (self.codes < 0))[:MAX_BATCH]
        if isinstance(self.learner, GP):  # never offered, but they show which rows are common
            copies = self._rng.choice(copies, min(int(rate * len(copies)), MAX_POOL), replace=False)
        else:
            copies = copies[:0]
        self.rows = np.concatenate([pool, skipped, labelled, copies])
        self._offered = len(self.rows) - len(copies)
        self._X = self.encode(self.rows)
        self._shared: dict[Any, Any] = {}
        self._train()

    def _learner_of_classes(self) -> Any:
        return for_classes(self.learner, len(self.trained_classes))

    def _retrain(self) -> None:
        if np.count_nonzero(self.codes[self.rows] >= 0) > label_limit(self._learner_of_classes()):
            self._choose_rows()
        else:
            self._train()

    def _train(self) -> None:
        self.state = None
        if len(self.trained_classes) > 1:
            labelled = np.flatnonzero(self.codes[self.rows] >= 0)
            labels = np.searchsorted(self.trained_classes, self.codes[self.rows[labelled]])
            learner = self._learner_of_classes()
            self.state = start_state(
                learner, self._X, labelled, labels, self._seed, self._pool(), self._shared
            )

    def _starters(self, pool: Rows, n: int) -> list[int]:
        """Before there are two classes. A GP needs none: it knows what it would learn most from."""
        if not isinstance(self.learner, GP):
            return self._spread_out(pool, n)
        alike = np.flatnonzero(self.codes[self.rows] >= 0)
        state = start_state(
            self.learner, self._X, alike, np.zeros(len(alike)), self._seed, pool, self._shared
        )
        with one_thread():
            return pick_batch(steer, state, n)

    def _spread_out(self, pool: Rows, n: int) -> list[int]:
        """k-means++ seeding: each pick is likelier the farther it lies from the rows answered or picked."""
        X, norms = self._X, row_norms(self._X, squared=True)

        def distances(rows: Any) -> NDArray[Any]:
            return np.maximum(
                norms - 2 * safe_sparse_dot(X[rows], X.T, dense_output=True) + norms[rows, None], 1e-9
            )

        nearest = np.full(len(norms), 4 * norms.max() + 1)
        for row in np.flatnonzero(~self.free[self.rows])[-MAX_BATCH:]:
            nearest = np.minimum(nearest, distances([row])[0])
        picks: list[int] = []
        for _ in range(min(n, len(pool))):
            # Of a few draws, keep the one that brings the most rows near: a lone outlier does not.
            draws = self._rng.choice(pool, 4, p=nearest[pool] / nearest[pool].sum())
            after = np.minimum(nearest, distances(draws))
            best = after[:, pool].sum(1).argmin()
            picks.append(int(draws[best]))
            nearest, pool = after[best], pool[pool != draws[best]]
        return picks


def predictions(
    model: Model, encoder: Encoder, features: Any, line: Line, progress: bool
) -> tuple[Floats, Floats]:
    """The scores and probabilities of rows that are not yet encoded, with a column a class if over two."""
    width = sum(min(c.outputs.stop - c.outputs.start, _TERMS_A_TEXT) for c in encoder.columns_)
    is_sparse, snapshots, parts = sparse.issparse(features), [model.snapshot()], []
    step = 100_000 if is_sparse else max(100, _VALUES_AT_ONCE // width)
    starts = range(0, features.shape[0], step)
    for start in progress_bar(starts, desc="Scoring", leave=False, shown=progress):
        Z = encoder.transform((features if is_sparse else features.iloc)[start : start + step])
        scores = model.scores_of(snapshots, Z)[0]
        if scores.ndim == 2:
            parts.append((scores, expit(scores)))
        elif isinstance(model, IncrementalGP):
            parts.append((scores, expit(log_odds_from(line.slope * scores + line.intercept))))
        else:
            parts.append((scores, model.posteriors_of(snapshots, Z)[0]))
    return np.concatenate([scores for scores, _ in parts]), np.concatenate([p for _, p in parts])


def reported(scores: Floats, p: Floats, codes: Rows) -> pd.DataFrame:
    """Score and probability of the positive class; with more classes, of the likeliest, and its code."""
    if scores.ndim == 1:
        return pd.DataFrame({SCORE: scores, PROBABILITY: p})
    best = (np.arange(len(p)), scores.argmax(1))
    return pd.DataFrame({CLASS: codes[best[1]], SCORE: scores[best], PROBABILITY: p[best]})
