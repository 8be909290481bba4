"""A table's rows as the Gaussian process sees them. Nothing here depends on a label."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.utils.extmath import randomized_svd, row_norms

from alauc.learn.scales import interpolate, robust_curve

Array = NDArray[Any]

LINEAR, WAVE, FACTOR, BAG = range(4)  # the kinds of feature
SAMPLE = 4_000  # rows that decide the scales
WIDEST = 1_000  # columns of a sparse matrix that can each have a weight
WAVES, ALL_WAVES = 10, 600  # for a column, and for the table
FACTORS = 12
TOPICS = 1.8  # the bag's factors count for more than the columns'
COMMON = 1_500  # the bag's commonest columns are multiplied as a dense block, which is faster


@dataclass(frozen=True)
class Points:
    """Some rows. The bag's two parts are None if there is no bag."""

    dense: Array
    common: Array | None = None
    rare: Any = None

    def __len__(self) -> int:
        return len(self.dense)

    def __getitem__(self, which: Any) -> "Points":
        if self.common is None:
            return Points(self.dense[which])
        return Points(self.dense[which], self.common[which], self.rare[which])

    def bag_products(self, other: "Points") -> Any:
        if self.common is None or other.common is None:
            return None
        return self.common @ other.common.T + (self.rare @ other.rare.T).toarray()

    def bag_norms(self) -> Any:
        if self.common is None:
            return 0.0
        return np.vecdot(self.common, self.common) + row_norms(self.rare, squared=True)


def joined(parts: list[Points]) -> Points:
    dense = np.concatenate([part.dense for part in parts])
    common = [part.common for part in parts if part.common is not None]
    if not common:
        return Points(dense)
    return Points(dense, np.concatenate(common), sparse.vstack([part.rare for part in parts], "csr"))


class Basis:
    """Turns rows into `Points`, whose dense features are, in order:

    - LINEAR: each column, standardised;
    - WAVE: cosines of a number's rank, whose sums draw any bend or threshold in that column;
    - FACTOR: the directions in which the rows vary most, where signal is likelier than elsewhere.

    In a wide sparse matrix, the columns that are never negative are counts, such as of words. Together
    they are the bag, which is scaled to length 1 in each row and has a single weight.

    `kinds` gives each dense feature's kind, and `groups` the group whose weight it shares: a number and
    its waves, or the 0/1 columns of one category. `columns` are the input columns of the linear features.
    """

    def __init__(self, X: Any) -> None:
        X = X[np.sort(np.random.default_rng(0).permutation(X.shape[0])[:SAMPLE])]
        counts = _counts(X)
        self.columns = np.flatnonzero(~counts)
        table = self._table(X)
        varies = np.ptp(table, axis=0) > 0
        if not varies.all():
            self.columns, table = self.columns[varies], table[:, varies]
        self.bag = np.flatnonzero(counts)
        if len(self.bag):
            self.bag = self.bag[
                np.argsort(-np.bincount(X.indices, minlength=len(counts))[counts], stable=True)
            ]

        self.low, self.high = table.min(0), table.max(0)
        high = table == self.high
        flags = (high | (table == self.low)).all(0)
        groups = _groups(high, flags)
        levels = np.bincount(groups)[groups]
        # A flag is not standardised, so a rare one stays modest. A category counts about as one column.
        self.height = np.where(levels == 1, 1.7, 1.55 * (2 / levels) ** 0.25)[flags]
        self.flags, self.numbers = np.flatnonzero(flags), np.flatnonzero(~flags)
        self.waves = min(WAVES, ALL_WAVES // max(1, len(self.numbers)))
        width = len(self.columns)
        some = slice(None, None, 1 + len(table) // 1_000 if width > 300 or len(self.bag) else 1)
        sample = table[some].copy(order="F")
        table.sort(axis=0)  # which changes no column's mean or variance, and makes interpolation quick
        self.curves = [_curves(table[:, j], self.waves) for j in self.numbers]

        features = self._features(table)
        self.centre = features.mean(0)
        self.spread = float(np.sqrt(sum(column.var() for column in features.T[:width]))) or 1.0
        self.factors = _factors((self._features(sample)[:, :width] - self.centre[:width]) / self.spread)
        self.topics, self.topic_centre = np.zeros((0, 0)), np.zeros(0)
        if len(self.bag):
            bag = self._bag(X[some])
            self.topics = TOPICS * _factors(bag)
            self.topic_centre = (bag @ self.topics).mean(0)

        self.n_groups = int(groups.max(initial=-1)) + 1
        n_factors = self.factors.shape[1] + self.topics.shape[1]
        self.kinds = np.repeat([LINEAR, WAVE, FACTOR], [width, len(self.numbers) * self.waves, n_factors])
        self.groups = np.concatenate(
            [groups, groups[self.numbers].repeat(self.waves), np.full(n_factors, self.n_groups)]
        )

    def __call__(self, X: Any) -> Points:
        features = self._features(self._table(X))
        features -= self.centre
        features /= self.spread
        dense = [features, features[:, : len(self.columns)] @ self.factors]
        if not len(self.bag):
            return Points(np.hstack(dense))
        bag = self._bag(X)
        dense.append(bag @ self.topics - self.topic_centre)
        return Points(np.hstack(dense), bag[:, :COMMON].toarray(), bag[:, COMMON:])

    def _table(self, X: Any) -> Array:
        table = X[:, self.columns]
        return np.asfortranarray(table.toarray() if sparse.issparse(table) else table, dtype=float)

    def _bag(self, X: Any) -> Any:
        bag = sparse.csr_array(X[:, self.bag], dtype=float)
        bag.data /= np.maximum(row_norms(bag), 1e-100).repeat(np.diff(bag.indptr))
        return bag

    def _features(self, table: Array) -> Array:
        width = table.shape[1]
        features = np.empty((len(table), width + len(self.numbers) * self.waves), order="F")
        low, high = self.low[self.flags], self.high[self.flags]
        features[:, self.flags] = (
            (np.clip(table[:, self.flags], low, high) - low) / (high - low) * self.height
        )
        for i, (j, (knots, heights)) in enumerate(zip(self.numbers, self.curves, strict=True)):
            values = _interpolated(table[:, j], knots, heights)
            features[:, j] = values[0]
            features[:, width + i * self.waves : width + (i + 1) * self.waves] = values[1:].T
        return features


def _interpolated(x: Array, knots: Array, heights: Array) -> Array:
    """`np.interp` for each row of `heights`. Finding the knots is the slow part, so that is done once."""
    if len(heights) == 1:
        return interpolate(x, knots, heights[0])[None]
    place = interpolate(x, knots, np.arange(len(knots)))
    left = np.minimum(place.astype(np.intp), len(knots) - 2)
    values = np.diff(heights).take(left, axis=1, mode="clip")
    values *= place - left
    values += heights.take(left, axis=1, mode="clip")
    return values


def _counts(X: Any) -> NDArray[np.bool_]:
    """Which columns go in the bag."""
    if not sparse.issparse(X) or X.shape[1] <= WIDEST:
        return np.zeros(X.shape[1], bool)
    counts = np.bincount(X.indices[X.data < 0], minlength=X.shape[1]) == 0
    return counts | (np.count_nonzero(~counts) > 2 * WIDEST)


def _groups(high: Array, flags: Array) -> Array:
    """Neighbouring flags are one category if no row has two of them and most rows have one."""
    starts, first = np.ones(len(flags), bool), 0
    while first < len(flags):
        last, taken = first + 1, high[:, first].copy()
        while last < len(flags) and flags[first] and flags[last] and not (taken & high[:, last]).any():
            taken |= high[:, last]
            last += 1
        category = taken.mean() > 0.5
        starts[first + 1 : last] = not category
        first = last if category else first + 1
    return starts.cumsum() - 1


def _curves(ordered: Array, waves: int) -> tuple[Array, Array]:
    """Knots, and at each the column's standard score and its waves: shape (1 + waves, knots)."""
    knots, score = robust_curve(ordered)
    if waves == 0:
        return knots, score[None]
    below, upto = ordered.searchsorted(knots), ordered.searchsorted(knots, "right")
    ranks = (below + upto) / (2 * len(ordered))
    share = np.diff(np.concatenate([[0], (upto[:-1] + below[1:]) / 2, [len(ordered)]])) / len(ordered)
    order = np.arange(2, waves + 2)[:, None]
    heights = np.cos(np.pi * order * ranks) * 2 / order  # as in Brownian motion, which allows steps
    heights -= (heights @ share)[:, None]
    heights -= (heights @ (share * score))[:, None] * score  # the straight part is the linear feature's
    return knots, np.vstack([score, heights])


def _factors(Z: Any) -> Array:
    """The main directions, each weighted by its own spread, so that the rows' total variance is 1."""
    if min(Z.shape) == 0 or not row_norms(Z).any():
        return np.zeros((Z.shape[1], 0))
    _, spreads, directions = randomized_svd(Z, min(FACTORS, *Z.shape), n_iter=3, random_state=0)
    factors = directions.T * spreads
    return factors / max(np.sqrt((Z @ factors).var(0).sum()), 1e-6)
