"""One coder for each kind of column. Each is fitted by its constructor and applied by a call."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from alauc.files.kinds import MAX_LEVELS
from alauc.learn.scales import robust_curve

Floats = NDArray[np.float64]

# An outlier lies this many central 98% ranges outside that range. The paper's data stay within 10.
_FAR = 20
_HUGE = 1e150  # its square is still finite


class Coder:
    """Leaves the column out."""

    width = 0
    note = "not used"

    def __init__(self, column: pd.Series, scaling: str) -> None:
        pass

    def __call__(self, column: pd.Series) -> NDArray[Any]:
        return np.empty((len(column), 0))


class Numbers(Coder):
    def __init__(self, column: pd.Series, scaling: str) -> None:
        raw = self.numbers(column)
        values = np.sort(raw[np.isfinite(raw)])
        self.varies = len(values) > 0 and values[0] < values[-1]
        self.width = int(self.varies or scaling == "minmax")
        if not self.varies:
            self.note = "constant" if len(values) else "blank"
            return
        n, tail = len(values), max(1, len(values) // 100)
        self.fences = (-_HUGE, _HUGE)
        if n >= 8 and values[n // 4] < values[-1 - n // 4]:  # else rare values are the column's whole signal
            reach = _FAR * (values[-1 - tail] - values[tail])
            self.fences = (values[tail] - reach, values[-1 - tail] + reach)
        values = np.clip(values, -_HUGE, _HUGE)
        usual = values[
            np.searchsorted(values, self.fences[0]) : np.searchsorted(values, self.fences[1], "right")
        ]
        self.low, self.high, self.mean = usual[0], usual[-1], usual.mean()
        self.curve = robust_curve(usual) if scaling != "minmax" else None
        gaps = int(np.isnan(raw).sum())
        self.note = _notes(
            (len(raw) - gaps - len(usual), "far out, clipped"), (gaps, "blank, filled with the mean")
        )

    def numbers(self, column: pd.Series) -> Floats:
        if pd.api.types.is_timedelta64_dtype(column):
            column = column.dt.total_seconds()
        try:
            return column.to_numpy(dtype=float, na_value=np.nan)
        except (TypeError, ValueError) as error:
            raise ValueError(f"Column {column.name!r} is not numeric: {error}.") from None

    def __call__(self, column: pd.Series) -> Floats:
        if not self.varies:
            return np.zeros((len(column), 1))
        x = self.numbers(column)
        if self.curve is not None:
            return np.nan_to_num(np.interp(x, *self.curve), copy=False)[:, None]
        x = np.where(x < self.fences[0], self.low, np.where(x > self.fences[1], self.high, x))
        x[np.isnan(x)] = self.mean
        return ((x - self.low) / (self.high - self.low))[:, None]


class Dates(Numbers):
    def numbers(self, column: pd.Series) -> Floats:
        try:
            dates = pd.to_datetime(column, utc=True, format="ISO8601")
        except (TypeError, ValueError):
            raise ValueError(f"Column {column.name!r} does not hold dates such as 2024-12-31.") from None
        return (dates - pd.Timestamp(0, tz="UTC")).dt.total_seconds().to_numpy(dtype=float, na_value=np.nan)


class Levels(Coder):
    def __init__(self, column: pd.Series, scaling: str) -> None:
        declared = _categorical(column)
        counts = np.bincount(declared.codes[declared.codes >= 0], minlength=len(declared.categories))
        gaps = len(column) - int(counts.sum())
        kept = np.sort(np.argsort(-counts, kind="stable")[:MAX_LEVELS])
        self.levels = declared.categories[kept]
        self.mode = int(counts[kept].argmax()) if len(kept) else -1
        # A row for each level, and a last one for any other value. A constant column scales to zero.
        varies = (counts[kept] > 0) & (np.count_nonzero(counts) > 1)
        self.table = np.eye(len(kept) + 1, len(kept)) * varies
        if len(counts) == 2:
            self.table = self.table[:, 1:]
        if scaling != "minmax":
            self.table = self.table[:, self.table.any(0)]
        self.width = self.table.shape[1]
        self.note = _notes(
            (np.count_nonzero(counts), "levels"),
            (len(counts) - len(kept), "rare levels pooled"),
            (gaps, "blank, filled with the mode"),
        )
        if not varies.any():
            self.note = "constant" if counts.any() else "blank"

    def __call__(self, column: pd.Series) -> Floats:
        values = _categorical(column)
        return self.table[np.append(self.levels.get_indexer(values.categories), self.mode)[values.codes]]


class Topics(Coder):
    """Latent semantic analysis: TF-IDF, reduced to a few dense columns."""

    def __init__(self, column: pd.Series, scaling: str) -> None:
        from sklearn.decomposition import TruncatedSVD
        from sklearn.feature_extraction.text import TfidfVectorizer

        self.length = 2 if scaling != "minmax" else 1  # about four standardised columns' worth
        sample = _strings(column.iloc[:: 1 + len(column) // 20_000])
        self.words = TfidfVectorizer(min_df=2, max_features=20_000, sublinear_tf=True)
        try:
            weights = self.words.fit_transform(sample)
        except ValueError:
            self.note = "not used: no word occurs twice"
            return
        if min(weights.shape) > 1:
            self.width = min(64, min(weights.shape) - 1)
            self.topics = TruncatedSVD(self.width, random_state=0).fit(weights)
            self.note = f"{weights.shape[1]} words as {self.width} topics"

    def __call__(self, column: pd.Series) -> Floats:
        topics = self.topics.transform(self.words.transform(_strings(column)))
        return self.length * topics / np.maximum(np.linalg.norm(topics, axis=1, keepdims=True), 1e-12)


class WithGaps(Coder):
    """Another coder's columns, then one that marks the gaps: that a value is missing often tells."""

    def __init__(self, coder: Coder) -> None:
        self.coder, self.width, self.note = coder, coder.width + 1, coder.note + " and marked"

    def __call__(self, column: pd.Series) -> Floats:
        return np.column_stack([self.coder(column), column.isna()])


CODERS: dict[str, type[Coder]] = {
    "numeric": Numbers,
    "date": Dates,
    "category": Levels,
    "text": Topics,
    "id": Coder,
    "ignore": Coder,
}


def _categorical(column: pd.Series) -> pd.Categorical:
    if column.dtype == object:
        column = column.map(str, na_action="ignore")  # values of mixed types cannot be sorted
    return pd.Categorical(column)


def _strings(column: pd.Series) -> list[str]:
    return column.astype("string").fillna("").tolist()


def _notes(*counted: tuple[Any, str]) -> str:
    return "; ".join(f"{count:,} {what}" for count, what in counted if count)
