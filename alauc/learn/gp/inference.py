"""Expectation propagation (Rasmussen and Williams, Gaussian Processes for Machine Learning, §3.6).

Each label stands in as a normal observation of f, called its site.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.linalg.blas import dtrmm
from scipy.linalg.lapack import dpotrf, dtrtri
from scipy.special import log_ndtr

Array = NDArray[Any]

DAMPING = 0.7
LOG_ROOT_2PI = float(np.log(2 * np.pi) / 2)


def moments(y: Any, mean: Any, variance: Any) -> tuple[Any, Any]:
    """A label y = ±1 adds variance × pull to f's mean, and takes variance² × shrink from its variance."""
    spread = np.sqrt(1 + variance)
    z = y * mean / spread
    ratio = np.exp(-z * z / 2 - LOG_ROOT_2PI - log_ndtr(z))
    return y * ratio / spread, ratio * (z + ratio) / (1 + variance)


def inverse_root(K: Array, noise: Any) -> Array:
    """The lower triangular R with RᵀR = (K + diag(noise))⁻¹. Overwrites K."""
    K.flat[:: len(K) + 1] += noise
    return dtrtri(dpotrf(K.T, lower=1, overwrite_a=1)[0], lower=1, overwrite_c=1)[0]


def times_root(rows: Array, root: Array) -> Array:
    """rows @ root.T for a lower triangular root, in half the time."""
    return dtrmm(1.0, root, rows.T, lower=1).T if rows.size else rows


class Sites:
    def __init__(self, labels: Array) -> None:
        self.y = 2.0 * labels - 1
        self.precision, self.shift = np.full(len(labels), 0.3), 0.6 * self.y

    @property
    def means(self) -> Array:
        return self.shift / self.precision

    def solve(self, K: Array) -> tuple[Array, Array]:
        """The posterior's root and weights under the prior covariance K, which is overwritten."""
        root = inverse_root(K, 1 / self.precision)
        return root, root.T @ (root @ self.means)

    def left_out(self, weights: Array, inverse_diagonal: Array) -> tuple[Array, Array]:
        """The mean and variance of each f, given the other labels."""
        return self.means - weights / inverse_diagonal, 1 / inverse_diagonal - 1 / self.precision

    def match(self, mean: Array, variance: Array, unexplained: Any = 0.0) -> None:
        """One sweep, from what `left_out` gives. `unexplained` is variance that no label can reduce."""
        pull, shrink = moments(self.y, mean, variance + unexplained)
        matched = np.maximum(shrink / (1 - variance * shrink), 1e-5)
        self.precision += DAMPING * (matched - self.precision)
        self.shift += DAMPING * (matched * mean + pull * (1 + variance * matched) - self.shift)


class Climb:
    """Steps that use only the gradient's sign (Rprop), so that one step size suits every table."""

    def __init__(self, stride: Array, longest: float) -> None:
        self.stride, self.longest, self.direction = stride, longest, np.zeros(len(stride))

    def step(self, gradient: Array) -> Array:
        previous, self.direction = self.direction, np.sign(gradient.round(9))
        growth = np.array([0.5, 1, 1.2])[(previous * self.direction).astype(int) + 1]
        self.stride = np.minimum(self.stride * growth, self.longest)
        return self.stride * self.direction
