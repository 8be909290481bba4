"""The prior covariance of f, and the priors on its settings.

    k(a, b) = LEVEL + Σ_j size(kind of j) w_j a_j b_j + curved / (1 + bend Σ_j w_j (a_j − b_j)² / 2)

The first sum is over all features of a `Basis`: an additive model. The second is over the linear
features and the bag, and lets columns interact. The weight w_j is that of feature j's group.
"""

import numpy as np

from alauc.learn.gp.basis import BAG, FACTOR, LINEAR, WAVE, Array, Basis, Points

LEVEL = 2.0  # the variance of the intercept
CURVED, BEND, WEIGHTS = 4, 5, 6  # places in the settings, after the size of each kind of feature

# Normal priors on the settings' logarithms. They expect little signal, as most real tables have.
_CENTRE = {LINEAR: -2.6, WAVE: -3.9, FACTOR: -2.5, BAG: 0.3, CURVED: -1.9, BEND: 0.3}
_SIZES = np.arange(WEIGHTS) != BEND  # these also rise and fall together
_PRECISION = np.linalg.inv(1.5**2 * np.outer(_SIZES, _SIZES) + np.diag(np.where(_SIZES, 1.2, 0.7) ** 2))
WEIGHT_SPREAD = 1.3


def usual_settings(basis: Basis) -> Array:
    """The logarithms of the sizes, `curved`, `bend` and each group's weight, before any label."""
    return np.concatenate([[_CENTRE[place] for place in range(WEIGHTS)], np.zeros(basis.n_groups)])


class Kernel:
    def __init__(self, basis: Basis, settings: Array) -> None:
        self.basis, self.settings, self.width = basis, settings, len(basis.columns)
        values = np.exp(settings)
        weights = np.append(values[WEIGHTS:], 1.0)[basis.groups]
        self.sizes, self.bag, self.curved = values[basis.kinds] * weights, values[BAG], values[CURVED]
        self.bends, self.bag_bend = values[BEND] * weights[: self.width], values[BEND]

    def __call__(self, a: Points, b: Points) -> Array:
        return self.parts(a, b, a.bag_products(b))[0]

    def diagonal(self, a: Points) -> Array:
        return LEVEL + a.dense**2 @ self.sizes + self.bag * a.bag_norms() + self.curved

    def parts(self, a: Points, b: Points, bag: Array | None) -> tuple[Array, Array]:
        """The covariance and its curved part. `bag` is `a.bag_products(b)`, which no setting changes."""
        curve = a.dense[:, : self.width] @ (b.dense[:, : self.width] * -self.bends).T
        curve += (1 + self._half_norms(a))[:, None]
        curve += self._half_norms(b)
        K = a.dense @ (b.dense * self.sizes).T
        if bag is not None:
            curve -= self.bag_bend * bag
            K += self.bag * bag
        np.divide(self.curved, curve, out=curve)
        K += curve
        K += LEVEL
        return K, curve

    def gradient(self, a: Points, bag: Array | None, curve: Array, by_kernel: Array) -> Array:
        """Of the settings' log posterior, given the log evidence's gradient by each entry of k(a, a)."""
        basis, linear = self.basis, a.dense[:, : self.width]
        by_curve = by_kernel * curve
        by_nearness = by_curve * curve / self.curved
        totals = by_nearness.sum(1)
        by_size = ((by_kernel @ a.dense) * a.dense).sum(0) * self.sizes
        by_bend = ((by_nearness @ linear - totals[:, None] * linear) * linear).sum(0) * self.bends
        general = np.bincount(basis.kinds, by_size, WEIGHTS).astype(float)
        general[CURVED], general[BEND] = by_curve.sum(), by_bend.sum()
        if bag is not None:
            general[BAG] = self.bag * np.vdot(by_kernel, bag)
            general[BEND] += self.bag_bend * (np.vdot(by_nearness, bag) - totals @ bag.diagonal())
        by_size[: self.width] += by_bend
        by_weight = np.bincount(basis.groups, by_size, basis.n_groups + 1)[:-1]
        off = self.settings - usual_settings(basis)
        return np.append(general - _PRECISION @ off[:WEIGHTS], by_weight - off[WEIGHTS:] / WEIGHT_SPREAD**2)

    def _half_norms(self, a: Points) -> Array:
        return (a.dense[:, : self.width] ** 2 @ self.bends + self.bag_bend * a.bag_norms()) / 2
