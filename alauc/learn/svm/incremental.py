"""An SVM on a fixed table that learns and unlearns one row at a time, and looks ahead."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from alauc.learn.svm import bounds, lanes, solver
from alauc.learn.svm.cold import solve_cold
from alauc.learn.svm.jit import jit
from alauc.learn.svm.kernels import KernelRows, blocks, pad, take
from alauc.learn.svm.logistic import calibrate_residuals, fit_logistic
from alauc.learn.svm.proofs import proved_as

Array = NDArray[Any]

COLD_START = 300  # from this many rows libsvm starts faster than adding them one by one
HELD_SCORES = 200_000_000  # look-ahead scores in memory at once, 4 bytes each
YIELDED_SCORES = 64_000  # a block that a sampler's passes can keep in the processor's cache


class Snapshot(NamedTuple):
    """What `scores_of` and `posteriors_of` need to bring a model back."""

    rows: Array
    beta: Array  # the bias, then a coefficient for each row
    training: Array  # the rows' labels as ±1, and their residuals
    span: Any = None  # the labelled range, if the model scales by it


@jit
def rounded(scores: Array) -> Array:
    """Scores that are equal in theory, as on the margin, must not be ordered by rounding noise."""
    return np.rint(scores * 1e10) * 1e-10


class Ahead(NamedTuple):
    """Look-ahead scores that `contenders` has computed, and that the sampler is about to ask for."""

    request: tuple[bytes, bytes, bool]  # the candidates, the pool and `log_odds`
    scores: Array  # on the whole table
    kept: Array  # the candidates' positions among those that `scores` holds


@jit
def _changes(
    betas: Array, beta: Array, fits: Array, labeled: Array, candidates: Array
) -> tuple[Array, Array, Array]:
    """Each model as slope × (h + its change) + intercept, which is weights @ k(rows, ·) + a h + b.

    Returns the rows, which are the labelled ones that changed and the candidates, the weights, and (a, b).
    """
    n, moved = len(labeled) + 1, np.zeros(betas.shape[1])
    for m in range(len(betas)):
        for i in range(0, n, lanes.DOUBLES):
            change = lanes.magnitude(lanes.load(betas, (m, i)) - lanes.load(beta, i))
            lanes.store(moved, i, lanes.load(moved, i) + change)
    changed = np.flatnonzero(moved[1:n]).astype(np.uintp)
    rows = np.concatenate((labeled[changed], candidates))
    weights, affine = np.zeros((len(betas), len(rows)), np.float32), np.empty((len(betas), 2), np.float32)
    for m in range(len(betas)):
        slope, intercept, new, old = fits[m, 0], fits[m, 1], betas[m, 1:], beta[1:]
        for j in range(len(changed)):
            weights[m, j] = slope * (new[changed[j]] - old[changed[j]])
        weights[m, len(changed) + m // 2] = slope * betas[m, n]
        affine[m, 0], affine[m, 1] = slope, slope * (betas[m, 0] - beta[0]) + intercept
    return rows, weights, affine


@jit
def _catch_up(beta: Array, labeled: Array, shown: Array, h: Array) -> tuple[Array, Array]:
    """The rows whose coefficients are not as `shown`, and by how much. The bias, shown last, goes into h."""
    rows, changes, count = np.empty(len(labeled), np.intp), np.empty(len(labeled)), 0
    for i, row in enumerate(labeled):
        rows[count], changes[count], shown[row] = row, beta[i + 1] - shown[row], beta[i + 1]
        count += changes[count] != 0
    h += beta[0] - shown[-1]
    shown[-1] = beta[0]
    return rows[:count], changes[:count]


class IncrementalSVM:
    """The `Model` of alauc_core for `alauc.SVM`. Rows are indices into the table; labels are 0 or 1."""

    def __init__(self, kernel: KernelRows, C: float, calibration: str, rows: Array, labels: Array) -> None:
        self.kernel, self.C, self.calibration = kernel, float(C), calibration
        self._n = 1  # index 0 of the solution is the bias
        self._rows = np.zeros(0, np.intp)
        matrix, vector = np.zeros((0, 0)), np.zeros(0)
        self._solution = solver.Solution(matrix, matrix, vector, vector, vector, vector.astype(bool))
        self._reserve(len(rows) + 64)
        self._solution.basic[0] = True
        self._h: Array | None = None
        self._fit: Array | None = None
        self._ahead: Ahead | None = None
        self._proved: dict[Any, str | None] = {}
        # The scores are brought up to date only when they are read, from those of an earlier solution.
        self._earlier: tuple[Array, Array] | None = None
        gram, y = kernel(rows, rows), 2.0 * labels - 1
        if len(rows) < COLD_START:
            for i, row in enumerate(rows):
                self._learn(row, gram[i, : i + 1], y[i])
        else:
            s, n = self._solution, len(rows) + 1
            s.gram[1:n, 1:n], s.gram[0, 1:n], s.gram[1:n, 0], s.y[1:n] = gram, 1, 1, y
            self._rows[1:n], self._n = rows, n
            self._restart()

    @property
    def labeled(self) -> Array:
        return self._rows[1 : self._n]

    def add(self, row: int, label: int) -> None:
        if self._n + 1 >= len(self._rows):
            self._reserve(self._n * 3 // 2)
        rows = self._rows[1 : self._n + 1]
        rows[-1] = row
        self._learn(row, self.kernel(rows[-1:], rows)[0], 2.0 * label - 1)

    def remove(self, row: int) -> None:
        found = np.flatnonzero(self.labeled == row)
        if len(found) == 0:
            raise ValueError(f"Row {row} is not labelled, so it cannot be removed.")
        self._n -= 1
        pair = [found[-1] + 1, self._n]
        for array in (self._rows, *self._solution):
            array[pair] = array[pair[::-1]]
            if array.ndim == 2:
                array[:, pair] = array[:, pair[::-1]]
        self._earlier = None
        self._accept(solver.remove_last(self._solution, self._n, self.C))

    def scores(self, rows: Array) -> Array:
        if self._h is None:
            n_rows = len(self.kernel.diagonal)
            shown, h = self._earlier or (np.zeros(n_rows + 1), np.zeros(n_rows))
            self._earlier = None  # in case this is interrupted
            moved, changes = _catch_up(self._solution.beta, self.labeled, shown, h)
            self.kernel.accumulate(moved, changes, h)
            self._earlier, self._h = (shown, h), rounded(h)
        return self._h[rows]

    def posteriors(self, rows: Array) -> Array:
        fit = self._logistic()
        return expit(fit[0] * self.scores(rows) + fit[1])

    def look_ahead(self, candidates: Array, pool: Array, log_odds: bool = False) -> Iterator[Array]:
        candidates, pool = np.asarray(candidates, np.intp), np.asarray(pool, np.intp)
        ahead, self._ahead = self._ahead, None
        if ahead and ahead.request == (candidates.tobytes(), pool.tobytes(), log_odds):
            yield from _in_blocks(ahead.scores, ahead.kept, pool)
            return
        whole, held = self._scores_whole_table(pool), _held(pool)
        for start in range(0, len(candidates), held):
            some = candidates[start : start + held]
            scores = self._look_ahead(some, self.kernel.every if whole else pad(pool), log_odds)
            if whole:
                yield from _in_blocks(scores, np.arange(len(some)), pool)
            else:
                pairs = scores.reshape(len(some), 2, scores.shape[1])[..., : len(pool)]
                yield from (pairs[block] for block in _yielded(len(some), len(pool)))

    def contenders(self, x: Array, pool: Array, p: Array, sampler: Any, labels: Array | None) -> Array:
        """The candidates less those that cannot be best. See `State.contenders` and `bounds`."""
        at_once = 1 < len(x) <= _held(pool) and self._scores_whole_table(pool)
        if sampler not in self._proved:
            self._proved[sampler] = proved_as(sampler)
        if not at_once or not (name := self._proved[sampler]):
            return x
        log_odds, every = labels is None, self.kernel.every
        inside, positive = np.zeros((2, len(every)), np.float32)
        inside[pool] = 1
        if labels is not None:
            positive[pool] = labels
        scores = self._look_ahead(x, every, log_odds)
        kept = bounds.contenders(name, scores, inside, p, positive)
        self._ahead = Ahead((x[kept].tobytes(), pool.tobytes(), log_odds), scores, kept)
        return x[kept]

    def snapshot(self) -> Snapshot:
        s, n = self._solution, self._n
        return Snapshot(self.labeled.copy(), s.beta[:n].copy(), np.array((s.y[1:n], s.residual[1:n])))

    def scores_of(self, snapshots: list[Snapshot], Z: Any) -> Array:
        """Each snapshot's scores on new rows, shape (snapshots, rows)."""
        weights, support = self._weights(snapshots)
        scores = self.kernel.kernel.combine(weights, self.kernel.X[support], Z)
        return rounded(scores + np.array([snapshot.beta[0] for snapshot in snapshots])[:, None])

    def posteriors_of(self, snapshots: list[Snapshot], Z: Any) -> Array:
        fits = np.array([self._calibrated(snapshot) for snapshot in snapshots])
        return expit(fits[:, :1] * self.scores_of(snapshots, Z) + fits[:, 1:2])

    def _weights(self, snapshots: list[Snapshot]) -> tuple[Array, Array]:
        """Each snapshot's coefficients on the rows that support any of them, and those rows."""
        weights = np.zeros((len(snapshots), len(self.kernel.diagonal)))
        for weight, snapshot in zip(weights, snapshots, strict=True):
            weight[snapshot.rows] = snapshot.beta[1:]
        support = np.flatnonzero(weights.any(0))
        return weights[:, support], support

    def _calibrated(self, snapshot: Snapshot) -> Array:
        y, residual = snapshot.training
        return fit_logistic(y + residual, y > 0, self.calibration)

    def _forget(self) -> None:
        """Drop what was worked out from the last solution."""
        self._h = self._fit = self._ahead = None

    def _logistic(self) -> Array:
        if self._fit is None:
            s, width = self._solution, solver.padded(self._n)
            hard = self.calibration == "weka"
            self._fit = calibrate_residuals(s.residual[None, :width], s.y[None, :width], hard, np.zeros(3))[0]
        return self._fit

    def _scores_whole_table(self, pool: Array) -> bool:
        """Kept kernel rows can be read in place, which pays unless the pool is a small part of them."""
        return 0 < len(self.kernel.every) <= 2 * (len(pool) + self._n) + lanes.SINGLES

    def _look_ahead(self, candidates: Array, columns: Array, log_odds: bool) -> Array:
        """Row 2c + label is that model's scores of the rows in `columns`, which is padded."""
        betas, residuals = self._solve_ahead(self.kernel(self.labeled, candidates), candidates)
        return self._scores_ahead(betas, self._fits_ahead(residuals, log_odds), candidates, columns)

    def _labels_ahead(self, width: int) -> Array:
        """The solver's y, with the candidate's last: negative in one row, positive in the other."""
        y = np.empty((2, width))
        y[:] = self._solution.y[:width]
        y[0, self._n], y[1, self._n] = -1, 1
        return y

    def _solve_ahead(self, to_candidates: Array, candidates: Array) -> tuple[Array, Array]:
        s, n, own = self._solution, self._n, self.kernel.diagonal[candidates]
        betas, residuals, failed = solver.look_ahead(s, n, self.C, to_candidates, own)
        for m in failed.tolist():
            column = to_candidates[:, m // 2]
            gram = np.block([[s.gram[1:n, 1:n], column[:, None]], [column, own[m // 2]]])
            self._solve_cold_ahead(gram, betas, residuals, m)
        return betas, residuals

    def _solve_cold_ahead(self, gram: Array, betas: Array, residuals: Array, m: int) -> None:
        y = self._labels_ahead(self._n + 1)[m % 2, 1:]
        beta = betas[m, : self._n + 1] = solve_cold(gram, y, self.C)
        residuals[m, 1 : self._n + 1] = gram @ beta[1:] + beta[0] - y

    def _fits_ahead(self, residuals: Array, log_odds: bool) -> Array:
        """The slope and intercept to apply to each model's scores."""
        if not log_odds:
            fits = np.zeros((len(residuals), 2))
            fits[:, 0] = 1
            return fits
        y = self._labels_ahead(residuals.shape[1])
        return calibrate_residuals(residuals, y, self.calibration == "weka", self._logistic())

    def _scores_ahead(self, betas: Array, fits: Array, candidates: Array, columns: Array) -> Array:
        rows, weights, affine = _changes(betas, self._solution.beta, fits, self.labeled, candidates)
        h, out = self.scores(columns).astype(np.float32), lanes.empty(len(betas), len(columns), np.float32)
        for block in [slice(0, None)] if columns is self.kernel.every else blocks(len(columns), len(rows)):
            some = columns if block.stop is None else columns[block]
            kernel, slots = self.kernel.singles(rows, some)
            lanes.combine(weights, kernel, slots, affine, h[block], out, block.start, len(candidates))
        return out

    def _learn(self, row: int, column: Array, y: float) -> None:
        self._rows[self._n] = row
        self._n += 1
        self._accept(solver.add(self._solution, self._n - 1, self.C, column, y))

    def _accept(self, breach: float) -> None:
        self._forget()
        if breach > solver.TOLERANCE and (breach == np.inf or self._factorise() > solver.TOLERANCE):
            self._restart()

    def _factorise(self) -> float:
        return solver.factorise(self._solution, self._n, self.C)

    def _restart(self) -> None:
        s, n = self._solution, self._n
        beta = s.beta[:n] = solve_cold(s.gram[1:n, 1:n], s.y[1:n], self.C)
        if (
            self._factorise() > 10 * solver.TOLERANCE
        ):  # refining an ill-conditioned basis can overshoot a bound
            s.beta[:n], s.basic[1:] = beta, False  # a path takes in margin vectors as it needs them
            s.residual[:n] = s.gram[:n, :n] @ beta - s.y[:n]

    def _reserve(self, n: int) -> None:
        size = solver.padded(n) + lanes.DOUBLES
        self._rows = np.concatenate([self._rows, np.zeros(size - len(self._rows), np.intp)])
        self._solution = solver.Solution(*(_enlarged(array, size) for array in self._solution))


def _enlarged(array: Array, size: int) -> Array:
    larger = lanes.empty(size, size, float) if array.ndim == 2 else np.empty(size, array.dtype)
    larger[:] = 0
    larger[(slice(len(array)),) * array.ndim] = array
    return larger


def _held(pool: Array) -> int:
    """How many candidates to look ahead for at once."""
    return max(1, min(HELD_SCORES // (2 * len(pool) + 1), 256))


def _yielded(n_candidates: int, n_pool: int) -> Iterator[slice]:
    step = max(1, YIELDED_SCORES // (2 * n_pool + 1))
    return (slice(first, first + step) for first in range(0, n_candidates, step))


def _in_blocks(scores: Array, kept: Array, pool: Array) -> Iterator[Array]:
    """From scores on the whole table, those of some candidates on the pool."""
    pairs = np.arange(len(scores)).reshape(-1, 2)[kept]
    for block in _yielded(len(kept), len(pool)):
        models = pairs[block].ravel()
        out = np.empty((len(models), len(pool)), np.float32)
        yield take(scores, models, pool, out).reshape(len(models) // 2, 2, len(pool))
