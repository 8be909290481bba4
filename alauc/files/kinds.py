"""Deciding what a column holds."""

import re
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

KINDS = ("numeric", "category", "date", "text", "id", "ignore")
MAX_LEVELS = 50
_ID_NAME = re.compile(r"(?i:(^|[\W_])(id|key|uuid|guid)$|^id[\W_])|[a-z](Id|ID)$")
_POSITION_NAME = re.compile(r"(?i)index|row|#|unnamed: 0")


def named_like_position(name: Any) -> bool:
    """Such a column may be numbered afresh whenever the table is saved."""
    return bool(_POSITION_NAME.fullmatch(str(name).strip()))


def named_like_id(name: Any) -> bool:
    return bool(_ID_NAME.search(str(name).strip())) or named_like_position(name)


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
    sample = values.iloc[:: max(1, len(values) // 5000)].astype(str)
    distinct = sample.nunique()
    words = sample.str.count(r"\S+").mean()
    if distinct <= 2 or distinct <= min(MAX_LEVELS, len(sample) / 2):
        return "category"
    if words > 3:
        return "text"
    return "category" if distinct <= len(sample) / 5 or len(sample) <= 10 and distinct < len(sample) else "id"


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
