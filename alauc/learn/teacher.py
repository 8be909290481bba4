"""A Gaussian-process classifier that says what the labels so far imply about the unlabelled rows.

The latent function f has the prior covariance

    k(a, b) = 1 + linear <a, b> + curved / (1 + bend |a − b|² / 2)

after each column is multiplied by a relevance of its own, and P(+ | f) = Φ(f). It teaches the SVM and naive
Bayes under Steer, and shares its inference with `alauc.GP`.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import ndtr
from sklearn.utils.extmath import randomized_svd

from alauc.learn.gp.inference import LOG_ROOT_2PI, Climb, Sites, moments
from alauc.learn.scales import even_scale

Array = NDArray[Any]

# Normal priors (mean, standard deviation) on the logarithms of the kernel's settings.
LINEAR, CURVED, BEND, RELEVANCE = (1.0, 1.5), (1.5, 1.5), (0.0, 1.0), (0.0, 0.7)
STEPS = 12
SAMPLE = 2_000  # rows that decide how the columns are scaled
WIDEST, COMPONENTS = 300, 100  # a wider table is reduced to this many directions
KEPT = 20_000  # a longer table is scaled only as its rows are asked for


class Features:
    """The rows of a table as the teacher sees them: dense, centred, and of total variance 1."""

    def __init__(self, X: Any) -> None:
        self.X: Any = sparse.csr_array(X) if sparse.issparse(X) else np.asarray(X)
        n, width = X.shape
        rows = np.random.default_rng(0).permutation(n)[:SAMPLE]
        self.directions = self.curves = None
        if width > WIDEST:
            self.directions = randomized_svd(self.X[rows], COMPONENTS, n_iter=2, random_state=0)[2].T
        else:
            self.curves = [even_scale(column) for column in self._dense(rows).T]
        self.centre, self.spread, self.kept = 0.0, 1.0, None
        Z = self[np.arange(n) if n <= KEPT else rows]
        self.centre, self.spread = Z.mean(0), float(np.sqrt(Z.var(0).sum())) or 1.0
        self.kept = (Z - self.centre) / self.spread if n <= KEPT else None

    def __getitem__(self, rows: Array) -> Array:
        if self.kept is not None:
            return self.kept[rows]
        if self.curves is None:
            Z = self.X[rows] @ self.directions
        else:
            columns = zip(self._dense(rows).T, self.curves, strict=True)
            Z = np.column_stack([np.interp(column, *curve) for column, curve in columns])
        return ((Z - self.centre) / self.spread).astype(np.float32)

    def _dense(self, rows: Array) -> Array:
        return self.X[rows].toarray() if sparse.issparse(self.X) else self.X[rows]


class Belief(NamedTuple):
    """The teacher's opinion of some rows."""

    points: Array  # their features, times the relevances
    explained: Array  # the posterior covariance of f is the prior's less explained @ explained.T
    variance: Array  # of f
    p: Array  # P(+ | x)
    slope: Array  # of p, against the mean of f

    def of(self, which: Any) -> "Belief":
        return Belief(*(part[which] for part in self))


class Teacher(NamedTuple):
    """A posterior over f. It never changes: `told` returns another."""

    linear: float
    curved: float
    bend: float
    relevance: Array
    points: Array  # of the labelled rows
    weights: Array  # the mean of f is k(x, points) @ weights
    root: Array  # and its variance is k(x, x) − |root @ k(points, x)|²

    def kernel(self, A: Array, B: Array) -> Array:
        products = A @ B.T
        K = products * -self.bend
        K += (np.vecdot(A, A) * (self.bend / 2) + 1)[:, None]
        K += np.vecdot(B, B) * (self.bend / 2)
        np.divide(self.curved, K, out=K)
        products *= self.linear
        K += products
        K += 1
        return K

    def believe(self, Z: Array) -> Belief:
        points, explained, mean, variance = self._latent(Z)
        spread = np.sqrt(1 + variance)
        z = mean / spread
        density = np.exp(-np.minimum(z * z / 2, 20) - LOG_ROOT_2PI)  # subnormal numbers are slow
        return Belief(points, explained, variance, ndtr(z), density / spread)

    def label_covariance(self, a: Belief, b: Belief) -> Array:
        """Cov(y_a, y_b) for every pair, to first order in the covariance of f."""
        covariance = self.kernel(a.points, b.points)
        covariance -= a.explained @ b.explained.T
        covariance *= a.slope[:, None]
        covariance *= b.slope
        return covariance

    def told(self, z: Array, label: int) -> "Teacher":
        """After one more label: a rank-one update that matches the new mean and variance."""
        point, explained, mean, variance = self._latent(z[None])
        pull, shrink = moments(2.0 * label - 1, float(mean[0]), float(variance[0]))
        n = len(self.weights)
        direction, root = np.ones(n + 1, np.float32), np.zeros((n + 1, n + 1), np.float32)
        direction[:n] = -explained[0] @ self.root
        root[:n, :n], root[n] = self.root, direction * np.sqrt(shrink)
        weights = direction * float(pull)
        weights[:n] += self.weights
        return self._replace(points=np.concatenate([self.points, point]), weights=weights, root=root)

    def _latent(self, Z: Array) -> tuple[Array, Array, Array, Array]:
        points = Z * self.relevance
        K = self.kernel(points, self.points)
        explained = K @ self.root.T
        prior = 1 + self.linear * np.vecdot(points, points) + self.curved
        return points, explained, K @ self.weights, np.maximum(prior - np.vecdot(explained, explained), 0)


def fit_teacher(Z: Array, labels: Array, relevances: bool = True, steps: int = STEPS) -> Teacher:
    """Alternates a sweep of expectation propagation with a step up the settings' posterior."""
    Z, sites = Z.astype(float), Sites(labels)
    centre, spread = np.array([LINEAR, CURVED, BEND, *[RELEVANCE] * Z.shape[1]]).T
    logs, stride = centre.copy(), np.full(len(centre), 0.22)
    stride[3:] *= relevances
    climb = Climb(stride, longest=0.5)
    for step in range(steps + 1):
        (linear, curved, bend), relevance = np.exp(logs[:3]).tolist(), np.exp(logs[3:])
        points = Z * relevance
        products = points @ points.T
        norms = products.diagonal() * (bend / 2)
        near = 1 / ((1 + norms)[:, None] + norms - bend * products)
        root, weights = sites.solve(1 + linear * products + curved * near)
        if step == steps:
            break
        inverse = root.T @ root
        sites.match(*sites.left_out(weights, inverse.diagonal()))
        if step < 2:  # the gradient means little until the observations have settled
            continue

        by_kernel = (np.outer(weights, weights) - inverse) / 2  # the log evidence's gradient
        by_curve = curved * by_kernel * near
        by_near = by_curve * near
        moved = (linear * by_kernel + bend * by_near) @ points - bend * by_near.sum(1)[:, None] * points
        by_settings = linear * np.vdot(by_kernel, products), by_curve.sum(), by_near.sum() - by_curve.sum()
        gradient = np.append(by_settings, 2 * (points * moved).sum(0)) - (logs - centre) / spread**2
        logs += climb.step(gradient)
    return Teacher(linear, curved, bend, *(a.astype(np.float32) for a in (relevance, points, weights, root)))
