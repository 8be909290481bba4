"""The one encoder, for experiments and suggestions alike."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from alauc.common.checks import check_choice
from alauc.files.kinds import KINDS, infer_kind
from alauc.learn.coders import CODERS, Coder, Ngrams, WithGaps

SCALINGS = ("minmax", "robust", "centred")
TEXTS = ("topics", "ngrams")


@dataclass(frozen=True)
class Column:
    """How an input column is used. `outputs` is its slice of the encoded columns."""

    name: Any
    kind: str
    outputs: slice
    note: str = ""


class Encoder(TransformerMixin, BaseEstimator):
    """A table of mixed columns with gaps, as a float64 array (or CSR, if it came sparse).

    By default this is Weka's preprocessing: the mean or mode for gaps, one 0/1 column for two levels
    and k columns for more, and min-max scaling. Dates count as numbers, free text becomes topics, ids
    are left out, and a far outlier is clipped. `kinds` maps column names to one of `KINDS`.

    `scaling="robust"` standardises numbers so that skew and long tails do little harm, drops constant
    columns, and ends a column that has gaps with a 0/1 mark of them. "centred" then shifts every column
    to mean 0, since an SVM's gamma="scale" takes differences between column means for variance.
    `text="ngrams"` keeps each word and run of characters as a column. A table with text then comes out
    sparse, and those columns are not shifted. After `fit`, `columns_` holds a `Column` for each input column.
    """

    def __init__(
        self, scaling: str = "minmax", kinds: Mapping[Any, str] | None = None, text: str = "topics"
    ) -> None:
        self.scaling = scaling
        self.kinds = kinds
        self.text = text

    def fit(self, X: Any, y: Any = None) -> Self:
        check_choice("scaling", self.scaling, SCALINGS)
        check_choice("form of text", self.text, TEXTS)
        X = as_table(X)
        if 0 in X.shape:
            raise ValueError(f"The table has {X.shape[0]} rows and {X.shape[1]} feature columns.")
        self.n_features_in_ = X.shape[1]
        self.coders_: list[Coder] = []
        self.centre_: NDArray[np.float64] | None = None
        if sparse.issparse(X):
            self._fit_sparse(X)
        else:
            self._fit_frame(X)
        return self

    def transform(self, X: Any) -> Any:
        X = as_table(X)
        if X.shape[1] != self.n_features_in_:
            raise ValueError(f"The encoder was fitted on {self.n_features_in_} columns, not {X.shape[1]}.")
        if not self.coders_:
            return self._filled(sparse.csr_matrix(X)) @ sparse.diags(self.factors_, format="csr")
        X = pd.DataFrame(X.toarray()) if sparse.issparse(X) else X
        names = [column.name for column in self.columns_]
        if list(X.columns) != names and set(X.columns) == set(names):
            X = X[names]
        dense = self._dense_part(X)
        if self.centre_ is not None:
            dense -= self.centre_
        if dense.shape[1] == self.columns_[-1].outputs.stop:
            return dense
        blocks, start = [], 0
        for (_, values), coder in zip(X.items(), self.coders_, strict=True):
            if not isinstance(coder, Ngrams):
                blocks.append(sparse.csr_array(dense[:, start : (start := start + coder.width)]))
            elif coder.width:
                blocks.append(coder(values))
        return sparse.csr_matrix(sparse.hstack(blocks, "csr"))

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[Any]:
        """A name for each encoded column, such as "age", "job=nurse" or "age is blank"."""
        check_is_fitted(self)
        names = [c.name if isinstance(c.name, str) else f"x{c.name}" for c in self.columns_]
        if input_features is not None:
            if len(input_features) != len(names):
                raise ValueError(
                    f"The encoder was fitted on {len(names)} columns, not {len(input_features)}."
                )
            names = list(input_features)
        if self.coders_:
            names = [
                out for name, coder in zip(names, self.coders_, strict=True) for out in coder.names(name)
            ]
        return np.array(names, dtype=object)

    def _dense_part(self, X: pd.DataFrame) -> NDArray[np.float64]:
        widths = [0 if isinstance(coder, Ngrams) else coder.width for coder in self.coders_]
        dense, stops = np.empty((len(X), sum(widths))), np.cumsum(widths)
        for (_, values), coder, width, stop in zip(X.items(), self.coders_, widths, stops, strict=True):
            if width:
                dense[:, stop - width : stop] = coder(values)
        return dense

    def _fit_frame(self, X: pd.DataFrame) -> None:
        chosen = {str(name): kind for name, kind in (self.kinds or {}).items()}
        names = dict.fromkeys(map(str, X.columns))
        for name, kind in chosen.items():
            check_choice("column", name, names)
            check_choice("kind of column", kind, KINDS)
        self.columns_: list[Column] = []
        start = 0
        for name, values in X.items():
            kind = chosen.get(str(name)) or infer_kind(values)
            if kind == "id" and X.shape[1] == 1 and pd.api.types.is_numeric_dtype(values):
                kind = "numeric"
            coder = (Ngrams if kind == "text" and self.text == "ngrams" else CODERS[kind])(
                values, self.scaling
            )
            if self.scaling != "minmax" and coder.width and kind != "text" and values.isna().mean() > 0.01:
                coder = WithGaps(coder)
            self.coders_.append(coder)
            self.columns_.append(Column(name, kind, slice(start, start + coder.width), coder.note))
            start += coder.width
        if start == 0:
            found = "; ".join(f"{column.name}: {column.note}" for column in self.columns_[:10])
            raise ValueError(f"No column can serve as a feature ({found}).")
        if self.scaling == "centred":
            self.centre_ = self._dense_part(X.iloc[:: 1 + len(X) // 5_000]).mean(0)

    def _fit_sparse(self, X: sparse.csr_matrix) -> None:
        """Divide by the largest magnitude: min-max for counts and indicators, and zeros stay zeros."""
        gaps = np.isnan(X.data)
        totals = np.bincount(X.indices[~gaps], X.data[~gaps], X.shape[1])
        self.means_ = totals / np.maximum(X.shape[0] - np.bincount(X.indices[gaps], minlength=X.shape[1]), 1)
        largest: NDArray[np.float64] = abs(self._filled(X)).max(axis=0).toarray().ravel()
        self.factors_ = np.divide(1, largest, out=np.zeros(len(largest)), where=largest > 0)
        self.columns_ = [Column(j, "numeric", slice(j, j + 1)) for j in range(X.shape[1])]

    def _filled(self, X: sparse.csr_matrix) -> sparse.csr_matrix:
        if np.isinf(X.data).any():
            raise ValueError(f"Column {X.indices[np.isinf(X.data)][0]} of the sparse matrix holds infinity.")
        values = np.where(np.isnan(X.data), self.means_[X.indices], X.data)
        return sparse.csr_matrix((values, X.indices, X.indptr), X.shape)


def as_table(X: Any) -> Any:
    """A DataFrame, or a float CSR matrix if X is sparse."""
    if sparse.issparse(X):
        return sparse.csr_matrix(X, dtype=float)
    if not isinstance(X, pd.DataFrame):
        X = X if isinstance(X, np.ndarray) else np.asarray(X, dtype=object)
        if X.ndim != 2:
            raise ValueError(f"The features must be a table of rows and columns, not of shape {X.shape}.")
        X = pd.DataFrame(X, copy=False)
    dtypes = set(X.dtypes)
    if dtypes and all(isinstance(dtype, pd.SparseDtype) and dtype.fill_value == 0 for dtype in dtypes):
        return sparse.csr_matrix(X.sparse.to_coo(), dtype=float)
    return X.infer_objects() if np.dtype(object) in dtypes else X
