"""The paper's protocol (§4.1): data sets and their folds."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Integral
from pathlib import Path
from typing import Any
from uuid import uuid4

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import clone

from alauc.common.checks import check_choice
from alauc.experiment.splits import make_splits
from alauc.experiment.trial import Fold, Settings
from alauc.learn import datasets, usps
from alauc.learn.data_file import read_data_file
from alauc.learn.encoding import Encoder, as_table
from alauc.learn.labels import encode_labels
from alauc.learn.models import check_size
from alauc.learn.multiclass import for_classes

Array = NDArray[Any]

POSTERIORS = ("estimated", "true")
UNNAMED = "data"


@dataclass(frozen=True, eq=False)
class Data:
    name: str
    X: Any  # a DataFrame or a sparse matrix, not yet encoded
    y: Array  # class codes
    classes: list[Any]
    truth: Array | None
    source: Any = None  # the name or function that gives this data again, if any
    kinds: dict[Any, str] | None = None  # of a file's columns
    notes: tuple[str, ...] = ()  # on how a file was read

    @cached_property
    def digest(self) -> str:
        """A hash of the values, the same on every platform and version of pandas."""
        parts: list[Any] = [self.X.shape, self.y, None if self.truth is None else self.truth.round(6)]
        if sparse.issparse(self.X):
            parts += [self.X.indptr, self.X.indices, self.X.data]
        else:
            for name, column in self.X.items():
                if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf":
                    parts += [name, column.dtype.kind, column.to_numpy()]
                elif isinstance(column.dtype, pd.CategoricalDtype):
                    parts += [
                        name,
                        column.cat.categories.tolist(),
                        column.cat.ordered,
                        column.cat.codes.to_numpy(),
                    ]
                else:
                    parts += [name, column.tolist()]
        return digest(*parts)

    def class_counts(self) -> str:
        return ", ".join(
            f"{name!r}: {n:,}" for name, n in zip(self.classes, np.bincount(self.y), strict=False)
        )


class UspsOutline(Data):
    """USPS with labels and no columns, which is enough to find its shipped trials."""

    @cached_property
    def digest(self) -> str:
        return usps.outline()[1]


def digest(*parts: Any) -> str:
    hasher = hashlib.sha256()
    for part in parts:
        if isinstance(part, np.ndarray):
            part = (
                np.where(np.isnan(part), np.nan, part).astype("<f8")
                if part.dtype.kind == "f"
                else part.astype("<i8")
            )
        raw = part.tobytes() if isinstance(part, np.ndarray) else repr(part).encode()
        hasher.update(b"%d:" % len(raw) + raw)
    return hasher.hexdigest()[:16]


def read_data(data: Any, posteriors: str = "estimated", outlines: bool = False) -> list[Data]:
    """The `data` argument of `alauc.run` as a list of data sets. With `outlines`, USPS needs no digits."""
    check_choice("posteriors", posteriors, POSTERIORS)
    if isinstance(data, str | Path):
        data = [data]
    if isinstance(data, Mapping):
        sources = dict(data)
    elif isinstance(data, list | tuple) and all(isinstance(name, str | Path) for name in data):
        sources = datasets.by_name(data)
    else:
        sources = {UNNAMED: data}
    if not sources:
        raise ValueError(f"No data set was given. Choose from: {', '.join(datasets.NAMES)}.")
    return [_read_one(name, source, posteriors == "true", outlines) for name, source in sources.items()]


def _read_one(name: str, source: Any, with_truth: bool, outlines: bool) -> Data:
    if isinstance(source, str | Path) and datasets.is_file(str(source)):
        return _read_file(name, str(source), with_truth)
    if outlines and isinstance(source, str) and source == "usps" and not with_truth:
        y, classes = encode_labels(datasets.labels(source))
        return UspsOutline(name, pd.DataFrame(index=range(len(y))), y, classes, None, source)
    origin = source if isinstance(source, str) or callable(source) else None
    if callable(source):
        source = source()
    if isinstance(source, str):
        source = (*datasets.load(source), datasets.true_posteriors(source) if with_truth else None)
    if not (isinstance(source, list | tuple) and len(source) in (2, 3)):
        raise ValueError("data must be a name, a file, a list of those, (X, y) or (X, y, true posteriors).")
    X, labels, truth = (*source, None)[:3]
    X = as_table(X)
    check_size(X.shape[0], 0)
    y, classes = encode_labels(labels)
    if len(y) != X.shape[0]:
        raise ValueError(f"X has {X.shape[0]:,} rows and y has {len(y):,}.")
    if (y < 0).any():
        raise ValueError(
            f"An experiment needs every label, and {(y < 0).sum():,} are blank, from row {y.argmin()}."
        )
    if len(classes) < 2:
        raise ValueError(f"An experiment needs two classes, and y holds only {classes}.")
    if with_truth and len(classes) > 2:
        raise ValueError(f'posteriors="true" needs two classes, and y holds {len(classes)}.')
    if with_truth:
        truth = np.asarray(truth, dtype=float)
        if truth.shape != y.shape or not ((truth >= 0) & (truth <= 1)).all():
            raise ValueError('posteriors="true" needs data as (X, y, p), with one probability for each row.')
    return Data(name, X, y, classes, truth if with_truth else None, origin)


def _read_file(name: str, spec: str, with_truth: bool) -> Data:
    if with_truth:
        raise ValueError(f'posteriors="true" needs data as (X, y, p), and {name} is a file.')
    file = read_data_file(spec)
    check_size(len(file.y), 0)
    X, y = as_table(file.X), file.y.to_numpy()
    return Data(name, X, y, file.classes, None, kinds=file.kinds, notes=tuple(file.notes))


class Design:
    """A data set with its splits and the settings that every sampler shares."""

    def __init__(
        self, data: Data, settings: Settings, encoder: Any, folds: Any = None, groups: Any = None
    ) -> None:
        if data.kinds and isinstance(encoder, Encoder):
            encoder = clone(encoder).set_params(kinds=data.kinds | dict(encoder.kinds or {}))
        self.data, self.encoder = data, encoder
        self.settings = replace(settings, learner=for_classes(settings.learner, len(data.classes)))
        self.folds = (7 if data.name == "breast-cancer" else 10) if folds is None else folds
        self.splits = self._split(groups)
        self.most_queries = min(len(train) for train, _ in self.splits) - settings.n_initial
        if self.most_queries < 1:
            raise ValueError(
                f"n_initial={settings.n_initial} leaves nothing to query: a training fold of {data.name} "
                f"has only {self.most_queries + settings.n_initial} rows."
            )

    def _split(self, groups: Any) -> list[tuple[Array, Array]]:
        if isinstance(self.folds, Integral) and np.bincount(self.data.y).min() < self.folds:
            raise ValueError(
                f"{self.folds} folds need {self.folds} rows of each class, and {self.data.name} "
                f"has {self.data.class_counts()}."
            )
        return make_splits(self.folds, self.data.X, self.data.y, groups, self.settings.seed)

    @cached_property
    def splits_digest(self) -> str:
        return digest(*(rows for split in self.splits for rows in split))

    def fold(self, number: int) -> Fold:
        """The encoder sees the features of L ∪ U, and never the test fold."""
        train, test = self.splits[number]
        X, y, truth = self.data.X, self.data.y, self.data.truth
        rows_of = X if sparse.issparse(X) else X.iloc
        encoder = clone(self.encoder)
        X_train, X_test = encoder.fit_transform(rows_of[train]), encoder.transform(rows_of[test])
        known = None if truth is None else truth[train]
        return Fold(number, train, X_train, y[train], known, X_test, y[test], token=uuid4().hex)
