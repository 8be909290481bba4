"""An SVM on a fixed table that learns and unlearns one row at a time, and looks ahead."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from alauc.learn.svm import solver
from alauc.learn.svm.cold import solve_cold
from alauc.learn.svm.jit import jit
from alauc.learn.svm.kernels import KernelRows, blocks
from alauc.learn.svm.logistic import calibrate, fit_logistic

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


@jit
def _changes(betas: Array, beta: Array, n: int, fits: Array) -> tuple[Array, Array, Array]:
    """Each model as slope × (h + its change) + intercept, over the labelled rows that changed.

    Returns those rows' positions, their weights, and the weights of (candidate's row, h, 1).
    """
    moved = np.zeros(n, np.bool_)
    for m in range(len(betas)):
        for i in range(n):
            moved[i] |= betas[m, i] != beta[i]
    changed = np.flatnonzero(moved[1:])
    weights, rest = np.empty((len(betas), len(changed)), np.float32), np.empty((len(betas), 3), np.float32)
    for m in range(len(betas)):
        slope, intercept = fits[m % len(fits), 0], fits[m % len(fits), 1]
        for j, at in enumerate(changed):
            weights[m, j] = slope * (betas[m, at + 1] - beta[at + 1])
        rest[m, 0], rest[m, 1], rest[m, 2] = (
            slope * betas[m, n],
            slope,
            slope * (betas[m, 0] - beta[0]) + intercept,
        )
    return changed, weights, rest


@jit
def _add_rest(out: Array, start: int, rest: Array, own: Array, h: Array) -> None:
    for m in range(len(out)):
        row, kernel, a, b, c = out[m, start:], own[m // 2], rest[m, 0], rest[m, 1], rest[m, 2]
        for j in range(len(h)):
            row[j] += a * kernel[j] + (b * h[j] + c)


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
        # `_h` is brought up to date only when it is read; these say which solution it shows.
        self._h_beta = np.zeros(len(kernel.diagonal))
        self._h_bias, self._h_stale = 0.0, True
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
        self._h = None
        self._accept(solver.remove_last(self._solution, self._n, self.C))

    def scores(self, rows: Array) -> Array:
        if self._h is None:
            self._h, self._h_bias = np.zeros(len(self._h_beta)), 0.0
            self._h_beta[:] = 0
        if self._h_stale:
            labeled, beta = self.labeled, self._solution.beta
            change = beta[1 : self._n] - self._h_beta[labeled]
            moved = change.nonzero()[0]
            self.kernel.accumulate(labeled[moved], change[moved], self._h)
            self._h += beta[0] - self._h_bias
            self._h_beta[labeled], self._h_bias, self._h_stale = beta[1 : self._n], beta[0], False
        return rounded(self._h[rows])

    def posteriors(self, rows: Array) -> Array:
        slope, intercept, _ = self._logistic()
        return expit(slope * self.scores(rows) + intercept)

    def look_ahead(self, candidates: Array, pool: Array, log_odds: bool = False) -> Iterator[Array]:
        width = max(len(pool), 1)
        held = max(1, min(HELD_SCORES // (2 * width), 256))
        yielded = max(1, YIELDED_SCORES // (2 * width))
        for start in range(0, len(candidates), held):
            scores = self._look_ahead(candidates[start : start + held], pool, log_odds)
            for first in range(0, len(scores), yielded):
                yield scores[first : first + yielded]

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
        weights = np.zeros((len(snapshots), len(self._h_beta)))
        for weight, snapshot in zip(weights, snapshots, strict=True):
            weight[snapshot.rows] = snapshot.beta[1:]
        support = np.flatnonzero(weights.any(0))
        return weights[:, support], support

    def _calibrated(self, snapshot: Snapshot) -> Array:
        y, residual = snapshot.training
        return fit_logistic(y + residual, y > 0, self.calibration)

    def _logistic(self) -> Array:
        if self._fit is None:
            self._fit = self._calibrated(self.snapshot())
        return self._fit

    def _look_ahead(self, candidates: Array, pool: Array, log_odds: bool) -> Array:
        columns = self.kernel(self.labeled, candidates).T.copy()
        betas, residuals = self._solve_ahead(columns, self.kernel.diagonal[candidates])
        return self._scores_ahead(betas, self._fits_ahead(residuals, log_odds), candidates, pool)

    def _labels_ahead(self) -> Array:
        """The labels as ±1, with the candidate's last: negative in one row, positive in the other."""
        y = np.array([self._solution.y[1 : self._n + 1]] * 2)
        y[:, -1] = -1, 1
        return y

    def _solve_ahead(self, columns: Array, own: Array) -> tuple[Array, Array]:
        s, n = self._solution, self._n
        betas, residuals, failed = solver.look_ahead(s, n, self.C, columns, own)
        for m in failed:
            column = columns[m // 2]
            gram = np.block([[s.gram[1:n, 1:n], column[:, None]], [column, own[m // 2]]])
            self._solve_cold_ahead(gram, betas, residuals, m)
        return betas, residuals

    def _solve_cold_ahead(self, gram: Array, betas: Array, residuals: Array, m: int) -> None:
        y = self._labels_ahead()[m % 2]
        beta = betas[m, : self._n + 1] = solve_cold(gram, y, self.C)
        residuals[m, 1 : self._n + 1] = gram @ beta[1:] + beta[0] - y

    def _fits_ahead(self, residuals: Array, log_odds: bool) -> Array:
        """The slope and intercept to apply to each model's scores, or one pair for all."""
        if not log_odds:
            return np.array([[1.0, 0.0]])
        n, y = self._n, self._labels_ahead()
        outputs = (residuals[:, 1 : n + 1].reshape(-1, 2, n) + y).reshape(-1, n)
        return calibrate(outputs, (y + 1) / 2, self.calibration == "weka", self._logistic())

    def _scores_ahead(self, betas: Array, fits: Array, candidates: Array, pool: Array) -> Array:
        changed, weights, rest = _changes(betas, self._solution.beta, self._n, fits)
        rows, h = np.concatenate([self.labeled[changed], candidates]), self.scores(pool).astype(np.float32)
        out = np.empty((len(betas), len(pool)), np.float32)
        for block in blocks(len(pool), len(rows)):
            K = self.kernel(rows, pool[block], single=True)
            np.matmul(weights, K[: len(changed)], out=out[:, block])
            _add_rest(out, block.start, rest, K[len(changed) :], h[block])
        return out.reshape(len(candidates), 2, len(pool))

    def _learn(self, row: int, column: Array, y: float) -> None:
        self._rows[self._n] = row
        self._n += 1
        self._accept(solver.add(self._solution, self._n - 1, self.C, column, y))

    def _accept(self, breach: float) -> None:
        self._h_stale, self._fit = True, None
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
        extra = solver.LANES * (n // solver.LANES + 2) - len(self._rows)
        self._rows = np.pad(self._rows, (0, extra))
        self._solution = solver.Solution(*(np.pad(array, (0, extra)) for array in self._solution))
