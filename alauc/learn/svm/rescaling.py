"""The incremental SVM with Weka's scaling: min-max on each labelled set, look-ahead sets included.

A row inside the labelled range leaves the kernel as it is, and takes the incremental path. One outside
changes the kernel, and the solution for the old kernel is polished into that for the new.
"""

from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from alauc.learn.svm import exponents, smo, solver
from alauc.learn.svm.incremental import IncrementalSVM, Snapshot, rounded
from alauc.learn.svm.kernels import Kernel, blocks
from alauc.learn.svm.scaling import Range, ScaledRows

Array = NDArray[Any]


def scaled_rows(kernel: Kernel, X: Any, span: Range) -> Any:
    fast = kernel.kind == "rbf" and not sparse.issparse(X) and len(X) <= exponents.MAX_ROWS
    return exponents.ExponentRows(kernel, X, span) if fast else ScaledRows(kernel, X, span)


class RescalingSVM(IncrementalSVM):
    kernel: Any  # what `scaled_rows` returns

    def __init__(
        self, kernel: Kernel, X: Any, C: float, calibration: str, rows: Array, labels: Array
    ) -> None:
        self.X, self._candidates = X, rows[:0]
        super().__init__(scaled_rows(kernel, X, Range.of(X[rows])), C, calibration, rows, labels)

    def add(self, row: int, label: int) -> None:
        if self._n == 1 or self.kernel.span.excludes(self.X[row : row + 1])[0]:
            self._rescale(np.append(self.labeled, row))
        super().add(row, label)

    def remove(self, row: int) -> None:
        super().remove(row)
        self._rescale(self.labeled)

    def snapshot(self) -> Snapshot:
        return Snapshot(*super().snapshot()[:3], self.kernel.span)

    def scores_of(self, snapshots: list[Snapshot], Z: Any) -> Array:
        weights, support = self._weights(snapshots)
        if sparse.issparse(self.X) or sparse.issparse(Z):
            both = sparse.vstack([sparse.csr_array(self.X[support]), sparse.csr_array(Z)], "csr")
        else:
            both = np.vstack([self.X[support], Z])
        table = scaled_rows(self.kernel.kernel, both, snapshots[0].span)
        scores, new = np.empty((len(snapshots), Z.shape[0])), np.arange(len(support), both.shape[0])
        for span, members in groupby(range(len(snapshots)), lambda i: snapshots[i].span):
            group = list(members)
            used = np.flatnonzero(weights[group].any(0))
            table = table.rescaled(span, used)
            for block in blocks(len(new), len(used)):
                scores[group, block] = weights[group][:, used] @ table(used, new[block])
        return rounded(scores + np.array([snapshot.beta[0] for snapshot in snapshots])[:, None])

    def _rescale(self, rows: Array) -> None:
        """Take the range of these rows, and solve the labelled set again if that changes the kernel."""
        span, s, n = Range.of(self.X[rows]), self._solution, self._n
        if len(span.differences(self.kernel.span)) == 0:
            return
        self.kernel = self.kernel.rescaled(span, np.concatenate([rows, self._candidates]))
        self._earlier = None
        self._forget()
        s.gram[1:n, 1:n] = self.kernel(self.labeled, self.labeled)
        problem = s.gram[:n, :n].copy(), s.y[None, :n], self.C, s.beta[None, :n], s.residual[None, :n]
        if n > 1 and (not smo.polish(*problem, 1e-7) or self._factorise() > solver.TOLERANCE):
            self._restart()

    def _look_ahead(self, candidates: Array, columns: Array, log_odds: bool) -> Array:
        self._candidates, n = candidates, self._n
        outside = np.flatnonzero(self.kernel.span.excludes(self.X[candidates]))
        if len(outside) == 0 or n == 1:
            return super()._look_ahead(candidates, columns, log_odds)
        rows = np.full(solver.padded(n + 1), self.labeled[0])  # laid out as the solver's arrays are
        rows[1:n] = self.labeled
        widened = self.kernel.widened(rows, n, candidates[outside], columns)
        to_candidates = self.kernel(self.labeled, candidates)
        to_candidates[:, outside] *= widened.damping
        betas, residuals = self._solve_ahead(to_candidates, candidates)

        y = self._labels_ahead(len(rows))
        pairs = [slice(2 * c, 2 * c + 2) for c in outside.tolist()]
        for c in np.flatnonzero(widened.stretches).tolist():
            gram, pair = widened.gram(c), pairs[c]
            if not smo.polish(gram, y, self.C, betas[pair], residuals[pair], solver.TOLERANCE):
                for m in (pair.start, pair.start + 1):
                    self._solve_cold_ahead(gram[1 : n + 1, 1 : n + 1], betas, residuals, m)

        fits = self._fits_ahead(residuals, log_odds)
        out = self._scores_ahead(betas, fits, candidates, columns)
        weights = betas * fits[:, :1]
        biases, weights[:, 0] = weights[:, 0] + fits[:, 1], 0.0
        for c, pair in enumerate(pairs):
            widened.rescore(c, weights[pair], biases[pair], out[pair])
        return out
