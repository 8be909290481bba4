"""Deciding what a column holds."""

import re
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

KINDS = ("numeric", "category", "date", "text", "id", "ignore")
MAX_LEVELS = 50
_NEARLY_ALL = 0.8  # an id may repeat, where a record was exported twice
_LONGEST_CODE = 40
_CODE = r"[!-~]*(?:[0-9@]|://)[!-~]*"
_UNSPACED = "[\u0e00-\u109f\u1780-\u17ff\u3040-\u9fff]"  # Thai to Burmese, Khmer, Japanese and Chinese
_ID_NAME = re.compile(r"(?i:(^|[\W_])(id|key|uuid|guid)$|^id[\W_])|[a-z](Id|ID)$")
_POSITION_NAME = re.compile(r"(?i)index|row|#|unnamed: 0")


def named_like_id(name: Any) -> bool:
    name = str(name).strip()
    return bool(_ID_NAME.search(name) or _POSITION_NAME.fullmatch(name))


def infer_kind(column: pd.Series) -> str:
    if types.is_datetime64_any_dtype(column):
        return "date"
    if types.is_bool_dtype(column):
        return "category"
    if isinstance(column.dtype, pd.CategoricalDtype) and len(column.cat.categories) <= MAX_LEVELS:
        return "category"
    if types.is_numeric_dtype(column) or types.is_timedelta64_dtype(column):
        return _kind_of_numbers(column)
    values = column.dropna()
    sample = values.iloc[:: max(1, len(values) // 5000)].astype(str).astype("string[pyarrow]")
    counts = sample.value_counts()
    n, distinct = len(sample), len(counts)
    if distinct <= 2 or distinct <= min(MAX_LEVELS, n / 2):
        return "category"
    n_words = sample.str.count(r"\S+").mean()
    if n_words > 3:
        return "text"
    if n <= 10 and distinct < n:
        return "category"
    is_unique = distinct > _NEARLY_ALL * n
    levels_lose_most = counts.iloc[:MAX_LEVELS].sum() < n / 2
    if not _holds_words(sample) or is_unique and named_like_id(column.name):
        return "id" if is_unique or levels_lose_most and distinct > n / 5 else "category"
    are_phrases = n_words > 1.5 or sample.str.contains(_UNSPACED).mean() > 0.5
    return "text" if distinct > n / 5 or are_phrases and levels_lose_most else "category"


def _holds_words(sample: pd.Series) -> bool:
    """Most cells have words beside any codes and addresses, and not the same ones, as in "Patient 17"."""
    lengths = sample.str.len()
    if lengths.min() == lengths.max() <= _LONGEST_CODE and sample.str.fullmatch("[!-~]+").all():
        return False
    words = sample.str.replace(_CODE, "", regex=True).str.strip()
    words = words[words.str.contains("[A-Za-z]|[^ -~]")]
    return len(words) > len(sample) / 2 and words.nunique() > 2


def _kind_of_numbers(column: pd.Series) -> str:
    if not isinstance(column.name, str) or types.is_timedelta64_dtype(column):
        return "numeric"
    values = column.to_numpy(dtype=float, na_value=np.nan)
    values = values[np.isfinite(values)]
    if len(values) == 0 or (values[:100] % 1).any():
        return "numeric"
    if named_like_id(column.name):
        return "category" if len(pd.unique(values)) <= min(MAX_LEVELS, len(values) / 2) else "id"
    counts_rows = len(values) >= 30 and len(values) - 1 <= np.ptp(values) < 1.5 * len(values)
    numbers_rows = re.search(r"(?i)[\W_](no|nr|number|code)\.?$|^(no|nr|number)\.?$", column.name)
    return "id" if (counts_rows or numbers_rows) and len(pd.unique(values)) == len(values) else "numeric"
