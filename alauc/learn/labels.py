"""Labels as people type them, turned into class codes."""

import re
from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

SKIP = "skip"
_YES = frozenset({"yes", "y", "true", "t", "positive", "pos", "+", "ja", "oui", "sí", "si", "wahr", "vrai"})
_NO = frozenset({"no", "n", "false", "f", "negative", "neg", "-", "nein", "non", "falsch", "faux"})


def label_key(value: Any) -> str | float | None:
    """What every spelling of one label shares; None for a blank."""
    if pd.isna(value):
        return None
    text = value.decode() if isinstance(value, bytes) else str(value)
    text = " ".join(text.replace("−", "-").split()).casefold()
    if re.fullmatch(r"[+-]?\d+([.,]\d*)?(e[+-]?\d+)?", text):
        return float(text.replace(",", "."))
    return text or None


def encode_labels(
    y: Any, positive: Any = None, classes: Sequence[Any] | None = None
) -> tuple[NDArray[np.intp], list[Any]]:
    """Each row's class code, and the classes as they are most often spelt.

    A blank or "skip" has code -1. Of two classes, code 1 is the positive one: `positive` if given,
    else the yes-like word, the larger number or the rarer class. With more classes, `positive` is set
    against all the rest. A value that looks like a slip is refused unless `classes` lists it.
    """
    if isinstance(classes, str):
        raise ValueError(f"classes must be a list, not {classes!r}.")
    y = as_series(y)
    value_of_row, values = pd.factorize(y)
    keys = [label_key(value) for value in values]
    sizes = np.bincount(value_of_row[value_of_row >= 0], minlength=len(values))
    named = {label_key(value): value for value in [positive, *(classes or ())] if value is not None}

    counts: Counter[Any] = Counter()
    spelling: dict[Any, Any] = {}
    for i in np.argsort(-sizes, kind="stable"):
        if keys[i] is not None and (keys[i] != SKIP or SKIP in named):
            counts[keys[i]] += int(sizes[i])
            spelling.setdefault(keys[i], _plain(values[i]))

    def refuse(key: Any, advice: str) -> ValueError:
        rows = np.flatnonzero(np.isin(value_of_row, [i for i, k in enumerate(keys) if k == key]))
        more = f" and {len(rows) - 1} more" if len(rows) > 1 else ""
        place = f"{y.index.name or 'row'} {y.index[rows[0]]}{more}"
        return ValueError(f"The label {spelling[key]!r} ({place}) {advice}")

    if classes:
        allowed = [label_key(value) for value in classes]
        for key in counts:
            if key not in allowed:
                raise refuse(key, f"is not one of the classes {_listed(classes)}.")
        counts.update(dict.fromkeys(allowed, 0))
    elif len(counts) > max(10, counts.total() / 2):
        raise ValueError(
            f"The {counts.total():,} labels hold {len(counts):,} different values, too many to be classes. "
            "Is this the right column?"
        )
    elif (stray := _stray(counts)) is not None:
        others = _listed([spelling[key] for key, _ in counts.most_common() if key != stray])
        raise refuse(
            stray,
            f"looks like a slip beside {others}. Correct it, blank it or write {SKIP!r}; "
            "if it is a real class, list every class with the `classes` option.",
        )
    spelling = named | spelling

    order = sorted(counts, key=lambda key: (isinstance(key, str), key))
    if positive is not None:
        chosen = label_key(positive)
        if chosen not in counts and len(counts) > 1:
            found = _listed([spelling[key] for key in order])
            raise ValueError(f"The positive class {positive!r} is not among the labels {found}.")
        order = [key for key in order if key != chosen] + [chosen]
    elif len(order) == 2:
        order.sort(key=lambda key: _positiveness(key, counts))

    code, names = {key: i for i, key in enumerate(order)}, [spelling[key] for key in order]
    if positive is not None and len(order) > 2:
        code, names = {key: int(key == order[-1]) for key in order}, [f"not {names[-1]}", names[-1]]
    return np.array([code.get(key, -1) for key in keys] + [-1], dtype=np.intp)[value_of_row], names


def has_label(y: Any) -> NDArray[np.bool_]:
    """Which rows hold anything but a blank; "skip" counts."""
    value_of_row, values = pd.factorize(as_series(y))
    return np.array([label_key(value) is not None for value in values] + [False])[value_of_row]


def as_series(y: Any) -> pd.Series:
    if isinstance(y, pd.Series):
        return y
    y = np.asarray(y, dtype=object if isinstance(y, list | tuple) else None)
    if y.ndim == 2 and y.shape[1] == 1:
        y = y[:, 0]
    if y.ndim != 1:
        raise ValueError(f"The labels must be one column, not an array of shape {y.shape}.")
    return pd.Series(y)


def _plain(value: Any) -> Any:
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, float) and value.is_integer():
        return int(value)  # a column of whole numbers turns to floats once it has a gap
    value = value.decode() if isinstance(value, bytes) else value
    return value.strip() if isinstance(value, str) else value


def _listed(values: Sequence[Any]) -> str:
    return ", ".join(map(repr, values[:8])) + (", ..." if len(values) > 8 else "")


def _positiveness(key: Any, counts: Counter[Any]) -> tuple[float, ...]:
    if all(isinstance(k, float) for k in counts):
        return (key,)
    negated = key in _NO or key == 0 or bool(re.search(r"^(not?|non)[\W_]|[\W_]negative$", str(key)))
    return (key in _YES or key == 1, not negated, -counts[key])


def _stray(counts: Counter[Any]) -> Any:
    """The rarest value that is more likely a slip than a class, if any."""
    total = counts.total()
    answers = bool(_YES & set(counts)) and bool(_NO & set(counts))
    for key, count in reversed(counts.most_common()):
        commoner = [other for other in counts if other != key and counts[other] >= count]
        if any(key in words and other in words for other in commoner for words in (_YES, _NO)):
            return key
        if len(counts) == 2 and key not in _YES | _NO:
            # "yes" and "yse", before any "no" has turned up
            if any(other in _YES | _NO and sorted(str(key)) == sorted(other) for other in commoner):
                return key
        elif len(counts) > 2 and (
            count == 1
            or (count == 2 and total > 100)
            or (answers and key not in _YES | _NO and (count < 3 or count < total / 20))
            or any(counts[other] >= 4 * count and _alike(key, other) for other in commoner)
        ):
            if answers and key in _YES | _NO:
                continue
            return key
    return None


def _alike(a: Any, b: Any) -> bool:
    if not (isinstance(a, str) and isinstance(b, str)) or a[:-1] == b[:-1] and not a[-2:].isalpha():
        return False  # "grade 1" and "grade 2" differ on purpose
    return sorted(a) == sorted(b) or SequenceMatcher(None, a, b).ratio() >= 0.85
