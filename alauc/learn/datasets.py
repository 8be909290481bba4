"""Data sets by name: the paper's eleven, ten more on which nothing was designed, and a user's files."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

from alauc.common.bundled import bundled
from alauc.common.checks import check_choice, check_count
from alauc.learn.data_file import locate, read_data_file
from alauc.learn.usps import PIXELS, outline, read_usps

_PAPER = {  # in the order of the paper's tables
    "breast-cancer": "Breast Cancer",
    "colic": "Colic",
    "credit-a": "Credit A",
    "credit-g": "Credit G",
    "diabetes": "Diabetes",
    "ionosphere": "Ionosphere",
    "kr-vs-kp": "KR vs. KP",
    "vote": "Vote",
    "usps": "USPS",
    "gaussian-0-5": "Gaussian 0,5",
    "gaussian-0-10": "Gaussian 0,10",
}
_UNSEEN = {
    "abalone": "Abalone",
    "banana": "Banana",
    "bupa": "Bupa",
    "car": "Car",
    "mammographic": "Mammographic",
    "page-blocks": "Page Blocks",
    "phoneme": "Phoneme",
    "sonar": "Sonar",
    "wdbc": "WDBC",
    "yeast": "Yeast",
}
TITLES = _PAPER | _UNSEEN
_SHIFTS = {"gaussian-0-5": 5.0, "gaussian-0-10": 10.0}
NAMES = tuple(TITLES)
GAUSSIAN = tuple(_SHIFTS)
UCI = tuple(name for name in _PAPER if name not in GAUSSIAN)  # the paper counts USPS among them
UNSEEN = tuple(_UNSEEN)

_POSITIVE = {  # the paper does not name them; these give the P/N ratios of its Table 1
    "breast-cancer": "recurrence-events",
    "colic": "2",  # the lesion was not surgical
    "credit-a": "+",
    "credit-g": "good",
    "diabetes": "tested_negative",
    "ionosphere": "g",
    "kr-vs-kp": "won",
    "vote": "democrat",
}
_NOMINAL_DIGITS = {"deg-malig"}


def is_file(name: str) -> bool:
    """Whether this names a user's file. Any other word is one of our names, or a slip for one."""
    return name not in NAMES and (bool(re.search(r"[./\\:(]", name)) or Path(name).is_file())


def by_name(specs: Iterable[str | Path]) -> dict[str, str]:
    """Each data set under the name that its curves will carry. A file's is its own, less the suffix."""
    ours = {word.casefold() for pair in TITLES.items() for word in pair}

    def short(spec: str) -> str:
        if not is_file(spec):
            return spec
        path = locate(spec)[0]
        stem = Path(path.name.removesuffix(".gz")).stem
        return path.name if stem.casefold() in ours else stem  # vote.csv must not pass for the paper's Vote

    names = {spec: short(spec) for spec in map(str, specs)}
    uses = Counter(names.values())
    return {
        name if uses[name] == 1 and (name == spec or name not in NAMES) else spec: spec
        for spec, name in names.items()
    }


def load(name: str) -> tuple[pd.DataFrame, pd.Series]:
    """Features (float or categorical columns, NaN for gaps) and labels (1 for the paper's positive class)."""
    if is_file(name := str(name)):
        file = read_data_file(name)
        return file.X, file.y
    check_choice("data set", name, NAMES)
    if name in GAUSSIAN:
        return gaussian(_SHIFTS[name])[:2]
    X, is_positive = read_usps() if name == "usps" else _read_shipped(name)
    return X.copy(), is_positive.astype(np.int64).rename("y")


def labels(name: str) -> pd.Series:
    """Those of `load`, for which USPS needs no digits."""
    return outline()[0].astype(np.int64).rename("y") if name == "usps" else load(name)[1]


def n_attributes(name: str) -> int:
    return len(PIXELS) if name == "usps" else load(name)[0].shape[1]


def true_posteriors(name: str) -> np.ndarray:
    """The exact P(y = 1 | x) of each row of a Gaussian set."""
    check_choice("data set with known posteriors", name, GAUSSIAN)
    return gaussian(_SHIFTS[name])[2]


def gaussian(
    shift: float, sigma: float = 12.5, n: int = 1000, seed: int = 0
) -> tuple[pd.DataFrame, pd.Series, np.ndarray]:
    """Equally many positives from N(0, σ²I) and negatives from N(shift, σ²I) in ten dimensions (§4).

    Returns the features, the labels and each row's exact P(y = 1 | x).
    """
    check_count("n", n, least=2)
    if not (0 < sigma < np.inf and np.isfinite(shift)):
        raise ValueError(f"sigma must be positive and shift finite, not {sigma!r} and {shift!r}.")
    rng = np.random.RandomState(seed)  # the one stream that NumPy promises never to change
    y = rng.permutation(np.arange(n, dtype=np.int64) % 2)
    # Rounding hides last-bit differences between maths libraries, so the data hash alike everywhere.
    X = sigma * rng.standard_normal((n, 10)).round(6) + shift * (1 - y[:, None])
    log_odds = shift * (shift / 2 - X).sum(axis=1) / sigma**2
    return pd.DataFrame(X, columns=[f"x{i}" for i in range(1, 11)]), pd.Series(y, name="y"), expit(log_odds)


@cache
def _read_shipped(name: str) -> tuple[pd.DataFrame, pd.Series]:
    # Read as text: the float parser of pandas 2 can be off in the last bit, and results hash these values.
    path = bundled(f"data/{'unseen' if name in UNSEEN else 'uci'}/{name}.csv")
    frame = pd.read_csv(path, dtype=str, keep_default_na=False, na_values=[""])
    is_positive = frame.pop("class") == _POSITIVE.get(name, "positive")
    return frame.astype({column: _dtype(frame[column]) for column in frame}), is_positive


def _dtype(column: pd.Series) -> str:
    is_numeric = pd.to_numeric(column.dropna().drop_duplicates(), errors="coerce").notna().all()
    return "float64" if is_numeric and column.name not in _NOMINAL_DIGITS else "category"
