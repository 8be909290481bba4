"""One coder for each kind of column. Each is fitted by its constructor and applied by a call."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from alauc.files.kinds import MAX_LEVELS
from alauc.learn.scales import interpolate, robust_curve

Floats = NDArray[np.float64]

# An outlier lies this many central 98% ranges outside that range. The paper's data stay within 10.
_FAR = 20
_HUGE = 1e150  # its square is still finite
_EPOCH = pd.Timestamp(0, tz="UTC").as_unit("s")  # nanoseconds cannot reach the year 9999


class Coder:
    """Leaves the column out."""

    width = 0
    note = "not used"

    def __init__(self, column: pd.Series, scaling: str) -> None:
        pass

    def __call__(self, column: pd.Series) -> NDArray[Any]:
        return np.empty((len(column), 0))

    def names(self, column: str) -> list[str]:
        """Of the columns that it makes."""
        return [column] * self.width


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
            return np.nan_to_num(interpolate(x, *self.curve), copy=False)[:, None]
        x = np.where(x < self.fences[0], self.low, np.where(x > self.fences[1], self.high, x))
        x[np.isnan(x)] = self.mean
        return ((x - self.low) / (self.high - self.low))[:, None]


class Dates(Numbers):
    def numbers(self, column: pd.Series) -> Floats:
        try:
            dates = pd.to_datetime(column, utc=True, format="ISO8601")
        except (TypeError, ValueError):
            raise ValueError(f"Column {column.name!r} does not hold dates such as 2024-12-31.") from None
        return (dates - _EPOCH).dt.total_seconds().to_numpy(dtype=float, na_value=np.nan)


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
        self.shown = np.arange(len(counts) == 2, len(kept))
        if scaling != "minmax":
            self.shown = self.shown[varies[self.shown]]
        self.table = self.table[:, self.shown]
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

    def names(self, column: str) -> list[str]:
        return [f"{column}={level}" for level in self.levels[self.shown]]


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

    def names(self, column: str) -> list[str]:
        return [f"{column}: topic {number + 1}" for number in range(self.width)]


class Ngrams(Coder):
    """Sparse TF-IDF of words, and of runs of characters, which serve any script and survive misspelling."""

    RUNS, MOST = (1, 4), 40_000  # lengths of a run; words, and runs, that are kept

    def __init__(self, column: pd.Series, scaling: str) -> None:
        from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer

        self.parts: list[tuple[Any, Any]] = []
        tokens, counts = _tokens(column.iloc[:: 1 + len(column) // 10_000])
        for options in {"analyzer": "word"}, {"analyzer": "char_wb", "ngram_range": self.RUNS}:
            try:
                found = (terms := CountVectorizer(**options)).fit_transform(tokens)
            except ValueError:  # it found no term
                continue
            in_rows = sparse.csr_array(counts @ found)
            rows = np.bincount(in_rows.indices, minlength=in_rows.shape[1])
            kept = np.sort(np.argsort(-rows, kind="stable")[: min(self.MOST, np.count_nonzero(rows > 1))])
            if len(kept):
                terms = CountVectorizer(**options, vocabulary=terms.get_feature_names_out()[kept])
                self.parts.append((terms, TfidfTransformer(sublinear_tf=True).fit(in_rows[:, kept])))
                self.width += len(kept)
        self.note = f"{self.width:,} words and parts of words" if self.width else "not used: nothing recurs"

    def __call__(self, column: pd.Series) -> Any:
        tokens, counts = _tokens(column)
        parts = [weigh.transform(counts @ terms.transform(tokens), copy=False) for terms, weigh in self.parts]
        return sparse.hstack(parts, "csr")

    def names(self, column: str) -> list[str]:
        marks = {"word": "{}: {}", "char_wb": "{}: [{}]"}
        return [marks[terms.analyzer].format(column, t) for terms, _ in self.parts for t in terms.vocabulary]


class WithGaps(Coder):
    """Another coder's columns, then one that marks the gaps: that a value is missing often tells."""

    def __init__(self, coder: Coder) -> None:
        self.coder, self.width, self.note = coder, coder.width + 1, coder.note + " and marked"

    def __call__(self, column: pd.Series) -> Floats:
        return np.column_stack([self.coder(column), column.isna()])

    def names(self, column: str) -> list[str]:
        return [*self.coder.names(column), f"{column} is blank"]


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


def _tokens(column: pd.Series) -> tuple[list[str], Any]:
    """What stands between spaces, and each row's counts of those, so that each is cut up only once."""
    cells = [text.split() for text in _strings(column)]
    codes, tokens = pd.factorize(np.array([token for cell in cells for token in cell] + [""], dtype=object))
    starts = np.cumsum([0, *map(len, cells)])
    counts = sparse.csr_array((np.ones(starts[-1]), codes[:-1], starts), shape=(len(cells), len(tokens)))
    return tokens.tolist(), counts


def _notes(*counted: tuple[Any, str]) -> str:
    return "; ".join(f"{count:,} {what}" for count, what in counted if count)
