"""The `folds` argument of `alauc.run`, as lists of training and test rows."""

from collections.abc import Callable, Iterator
from copy import copy
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn import model_selection as ms

from alauc.common.checks import check_choice, check_count

Split = tuple[NDArray[Any], NDArray[Any]]


class OutOfBag(ms.BaseCrossValidator):
    """The bootstrap, within each class: train on the rows drawn, and test on the rest.

    A row drawn twice is in the pool once, since nobody pays for one label twice.
    """

    def __init__(self, n_splits: int = 10, random_state: int | None = None) -> None:
        self.n_splits = n_splits
        self.random_state = random_state

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return self.n_splits

    def _iter_test_masks(self, X: Any = None, y: Any = None, groups: Any = None) -> Iterator[NDArray[Any]]:
        check_count("n_splits", self.n_splits, 1)
        rng = np.random.RandomState(self.random_state)
        members = [np.flatnonzero(np.asarray(y) == label) for label in np.unique(y)]
        for _ in range(self.n_splits):
            out = np.ones(len(y), bool)
            for rows in members:
                drawn = rng.choice(rows, len(rows))
                while len(set(drawn)) == len(rows) > 1:  # the test rows need this class too
                    drawn = rng.choice(rows, len(rows))
                out[drawn] = False
            yield out


class RarePositives:
    """Stratified k-fold on the negatives and just enough positives to make up `share` of the rows."""

    def __init__(self, share: float = 0.05, n_splits: int = 5, random_state: int | None = None) -> None:
        self.share = share
        self.n_splits = n_splits
        self.random_state = random_state

    def split(self, X: Any, y: Any, groups: Any = None) -> Iterator[Split]:
        y = np.asarray(y)
        positives = np.random.RandomState(self.random_state).permutation(np.flatnonzero(y == 1))
        wanted = round((y != 1).sum() * self.share / (1 - self.share)) if 0 < self.share < 1 else 0
        if y.max() > 1 or not self.n_splits <= wanted <= len(positives):
            raise ValueError(
                f"A share of {self.share!r} keeps {wanted:,} positives. That must be from {self.n_splits} "
                f"to the {len(positives):,} there are, and the data must have two classes."
            )
        rows = np.setdiff1d(np.arange(len(y)), positives[wanted:])
        folds = ms.StratifiedKFold(self.n_splits, shuffle=True, random_state=self.random_state)
        for train, test in folds.split(rows, y[rows]):
            yield rows[train], rows[test]


class SeparatePools:
    """Training sets that share no row, and the last `n_test` rows to test them all on."""

    def __init__(self, n_splits: int, n_test: int) -> None:
        self.n_splits = n_splits
        self.n_test = n_test

    def split(self, X: Any, y: Any, groups: Any = None) -> Iterator[Split]:
        pools, test = np.split(np.arange(len(y)), [-self.n_test])
        return ((train, test) for train in np.array_split(pools, self.n_splits))


SPLITS: dict[str, Callable[[], Any]] = {
    "holdout": lambda: ms.StratifiedShuffleSplit(1, test_size=1 / 3),
    "repeated-holdout": lambda: ms.StratifiedShuffleSplit(10, test_size=1 / 3),
    "repeated-kfold": lambda: ms.RepeatedStratifiedKFold(n_splits=10, n_repeats=3),
    "5x2": lambda: ms.RepeatedStratifiedKFold(n_splits=2, n_repeats=5),
    "leave-one-out": ms.LeaveOneOut,
    "bootstrap": OutOfBag,
}
MAX_HELD_ROWS = 100_000_000  # over all splits; leave-one-out reaches it at 10,000 rows


def make_splits(folds: Any, X: Any, y: NDArray[Any], groups: Any, seed: int) -> list[Split]:
    """`folds` is a number, a name in `SPLITS`, a scikit-learn splitter or a list of (train, test) rows."""
    if groups is not None and np.shape(groups) != y.shape:
        raise ValueError(f"groups must name a group for each of {len(y):,} rows, not {np.size(groups):,}.")
    splitter = _splitter(folds, groups is not None)
    if getattr(splitter, "random_state", 0) is None and getattr(splitter, "shuffle", True):
        splitter = copy(splitter)
        splitter.random_state = seed  # or no run could be repeated
    if (
        isinstance(splitter, ms.LeaveOneOut | ms.LeavePOut)
        and splitter.get_n_splits(X) * len(y) > MAX_HELD_ROWS
    ):
        raise ValueError(f"{len(y):,} rows are too many for {splitter}. Use k folds.")
    splits = [_checked(train, test, len(y)) for train, test in splitter.split(X, y, groups)]
    if not splits:
        raise ValueError("folds holds no split.")
    if groups is not None:
        codes = np.unique(np.asarray(groups, str), return_inverse=True)[1]
        if any(np.isin(codes[test], codes[train]).any() for train, test in splits):
            raise ValueError(
                "A group has rows on both sides of a split. With groups, folds must be a number or a "
                "grouped splitter, such as GroupShuffleSplit()."
            )
    return splits


def size_ratio(splits: list[Split]) -> float:
    """Test rows over training rows."""
    return sum(len(test) for _, test in splits) / sum(len(train) for train, _ in splits)


def _splitter(folds: Any, grouped: bool) -> Any:
    if isinstance(folds, str):
        check_choice("split", folds, SPLITS)
        return SPLITS[folds]()
    if hasattr(folds, "split") or isinstance(folds, list | tuple):
        return ms.check_cv(folds)
    check_count("folds", folds, 2)
    return (ms.StratifiedGroupKFold if grouped else ms.StratifiedKFold)(int(folds), shuffle=True)


def _checked(train: Any, test: Any, n: int) -> Split:
    positions = np.arange(n)
    try:
        train, test = positions[np.asarray(train)], positions[np.asarray(test)]
    except IndexError as error:
        raise ValueError(f"A split must list positions among the {n:,} rows: {error}.") from None
    if len(test) == 0:
        raise ValueError("A split has no test rows.")
    copies = np.bincount(train, minlength=n)
    if copies[test].any():
        raise ValueError(f"Row {test[copies[test] > 0][0]} is both a training row and a test row of a split.")
    return (np.flatnonzero(copies) if copies.max() > 1 else train), test
