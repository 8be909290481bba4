"""Labels as people type them, turned into class codes."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import lru_cache
from typing import Any
from unicodedata import normalize

import numpy as np
import pandas as pd
from numpy.typing import NDArray

SKIP = "skip"
_YES = {1.0, "yes", "y", "true", "t", "positive", "pos", "+", "ja", "oui", "sí", "si", "wahr", "vrai"}
_NO = {0.0, "no", "n", "false", "f", "negative", "neg", "-", "nein", "non", "falsch", "faux"}
_YES |= {"да", "tak", "sim", "是", "はい"}
_NO |= {"нет", "nie", "não", "否", "いいえ"}
_SOUGHT = re.compile(r"(includ|accept|approv)(e|ed)?|relevant|eligible|keep|spam|fraud(ulent)?|match")
_NOT_SOUGHT = re.compile(
    r"(exclud|reject)(e|ed)?|irrelevant|ineligible|ham|(not?|non)[\W_].*|.*[\W_]negative"
)
_GAPS = {"na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", "?", "??", "???", "\\n"}
_GAPS_BESIDE_TWO = {"none", "unknown", "missing", "unlabelled", "unlabeled", "-", "--", "–", "—", "."}


def label_key(value: Any) -> str | float | None:
    """What every spelling of one label shares; None for a blank."""
    return (
        _key_of(value) if isinstance(value, str) else None if pd.isna(value) else _key_of(str(_plain(value)))
    )


@lru_cache(maxsize=1024)
def _key_of(text: str) -> str | float | None:
    text = " ".join(normalize("NFKC", text).replace("−", "-").split()).casefold()
    if re.fullmatch(r"[+-]?\d+([.,]\d*)?(e[+-]?\d+)?", text):
        return float(text.replace(",", "."))
    return text or None


@dataclass
class Classes:
    choices: list[Any]  # the labels that may be given, in the order to offer them
    positive: Any  # None with more than two classes, or too few to say
    names: list[Any]  # by code; of two, the second is positive
    code: dict[Any, int]  # by `label_key`
    gaps: dict[Any, int]  # marks that stand for no label, and how often each came

    def key(self, value: Any) -> Any:
        """As `label_key`, but None for a gap's mark as well."""
        key = label_key(value)
        return key if key in self.code or key == SKIP else None


def settle_classes(
    values: Sequence[Any],
    sizes: Sequence[int],
    place: Callable[[int], str],
    classes: Sequence[Any] | None = None,
    positive: Any = None,
    recorded: tuple[Sequence[Any], Any] = ((), None),
    earliest: Sequence[int] = (),
    clean: bool = False,
    accepted: int = 0,
) -> Classes:
    """The classes of labels `values`, each given `sizes` times; `place` says where the i-th was typed.

    `classes` and `positive` overrule the `recorded` pair, and that overrules the labels. The rarer class is
    judged on the shortest of the `earliest` runs of values that holds both. Labels that are `clean` have no
    marks for gaps, and may have more than two classes unannounced. So may the first `accepted` values.
    """
    if isinstance(classes, str):
        raise ValueError(f"classes must be a list, not {classes!r}.")
    keys: list[Any] = [label_key(value) for value in values]
    counts = Counter[Any]()
    spelling: dict[Any, Any] = {}
    for i in sorted(range(len(values)), key=lambda i: -sizes[i]):
        counts[keys[i]] += sizes[i]
        spelling.setdefault(keys[i], _plain(values[i]))
    listed = {label_key(value): _plain(value) for value in classes or recorded[0]}
    if classes and (len(listed) < len(classes) or None in listed):
        raise ValueError(f"The classes {_listed(classes)} must differ, and none may be blank.")
    against_the_rest = not classes and (positive is not None or (not listed and recorded[1] is not None))
    more_than_before = len(listed) > 2 >= len(recorded[0]) > 0
    if positive is None and not more_than_before and (not listed or label_key(recorded[1]) in listed):
        positive = recorded[1]
    named = listed | (
        {} if positive is None else {label_key(positive): listed.get(label_key(positive), _plain(positive))}
    )
    for key in {None, SKIP} - named.keys():
        counts.pop(key, None)
    gaps = {} if clean else {spelling[key]: counts.pop(key) for key in _gaps(counts, named)}

    def refuse(key: Any, advice: str) -> ValueError:
        more = f" and {counts[key] - 1:,} more" if counts[key] > 1 else ""
        return ValueError(f"The label {spelling[key]!r} (on {place(keys.index(key))}{more}) {advice}")

    if not listed and len(counts) > max(10, counts.total() / 2):
        raise ValueError(
            f"The {counts.total():,} labels hold {len(counts):,} different values, too many to be classes. "
            "Is this the right column?"
        )
    # Without a list, the classes are the table's own labels before any answer's, then yes and no before
    # other words, and the commonest first.
    own = set(keys[: earliest[0]] if earliest else keys)
    known: dict[Any, Any] = dict(listed)
    for key in sorted(
        counts, key=lambda key: (key not in own, key not in named, not _is_verdict(key), -counts[key])
    ):
        if key in known:
            continue
        is_slip = key not in named and any(_alike(key, other, len(known) < 2) for other in known)
        is_welcome = clean or against_the_rest or (not listed and (len(known) < 2 or key in keys[:accepted]))
        if is_slip or not is_welcome:
            raise refuse(
                key,
                f"{'looks like a slip beside' if is_slip else 'is not one of the classes'} "
                f"{_listed(list(known.values()))}. Correct it, blank it or write {SKIP!r}. If it is a real "
                "class, list every class with --classes, or set one against the rest with --positive "
                "(`classes` and `positive` in Python).",
            )
        known[key] = spelling[key]

    chosen = label_key(positive)
    if positive is not None and chosen not in known and len(known) > 1:
        raise ValueError(
            f"The positive class {positive!r} is not among the labels {_listed(list(known.values()))}."
        )
    known = named | known if chosen not in known else known
    if positive is None and len(known) == 2:
        early = Counter[Any]()
        for end in [*earliest, len(keys)]:
            if all(key in keys[:end] for key in known):
                for key, size in zip(keys[:end], sizes, strict=False):
                    early[key] += size
                break
        chosen = max(
            known if listed else _in_order(known)[::-1], key=lambda key: _positiveness(key, known, early)
        )

    order = sorted(_in_order(known), key=lambda key: key == chosen)
    names = [known[key] for key in order]
    code = {key: i for i, key in enumerate(order)}
    if chosen is not None and len(order) > 2:
        code, names = {key: int(key == chosen) for key in order}, [f"not {names[-1]}", names[-1]]
    offered = known if listed else sorted(order, key=lambda key: key != chosen)
    return Classes([known[key] for key in offered], known.get(chosen), names, code, gaps)


def encode_labels(
    y: Any, positive: Any = None, classes: Sequence[Any] | None = None
) -> tuple[NDArray[np.intp], list[Any]]:
    """Each row's class code in a data set, and the classes as they are most often spelt.

    A blank or "skip" has code -1. Of two classes, code 1 is the positive one: `positive` if given,
    else the yes-like word, the larger number or the rarer class.
    """
    y = as_series(y)
    value_of_row, values = distinct_labels(y)
    sizes = np.bincount(value_of_row + 1, minlength=len(values) + 1)[1:].tolist()

    def place(i: int) -> str:
        return f"{y.index.name or 'row'} {y.index[(value_of_row == i).argmax()]}"

    settled = settle_classes(values, sizes, place, classes, positive, clean=not classes)
    codes = [settled.code.get(label_key(value), -1) for value in values]
    return np.array([*codes, -1], dtype=np.intp)[value_of_row], settled.names


def distinct_labels(y: pd.Series) -> tuple[NDArray[np.intp], list[Any]]:
    """For each row, which of the distinct values it has or -1; and those values."""
    try:
        value_of_row, values = pd.factorize(y)
        return value_of_row, [_plain(value) for value in values]
    except (TypeError, NotImplementedError, UnicodeDecodeError):
        column = "The labels hold" if y.name is None else f"The label column {y.name!r} holds"
        raise ValueError(
            f"{column} lists or binary data. Each row needs one word or number, or a blank."
        ) from None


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


def _in_order(keys: Any) -> list[Any]:
    return sorted(keys, key=lambda key: (isinstance(key, str), key))


def _gaps(counts: Counter[Any], named: dict[Any, Any]) -> list[Any]:
    """Some marks may be classes, as in none and severe, or -1 and 1, until two others have turned up."""
    others = (counts.keys() | named.keys()) - ((_GAPS | _GAPS_BESIDE_TWO | {-1.0}) - named.keys())
    marks = _GAPS | (_GAPS_BESIDE_TWO | {-1.0} if len(others) >= 2 else set())
    return [key for key in counts if key in marks and key not in named]


def _is_verdict(key: Any) -> bool:
    return isinstance(key, str) and (
        key in _YES | _NO or any(words.fullmatch(key) for words in (_SOUGHT, _NOT_SOUGHT))
    )


def _positiveness(key: Any, both: Any, counts: Counter[Any]) -> tuple[float, ...]:
    if all(isinstance(k, float) for k in both):
        return (key,)
    negated = key in _NO or bool(_NOT_SOUGHT.fullmatch(str(key)))
    return (key in _YES, not negated, bool(_SOUGHT.fullmatch(str(key))), -counts[key])


def _alike(a: Any, b: Any, strictly: bool) -> bool:
    """Two spellings of one class. The first two classes may be as near as normal and abnormal."""
    if any(a in words and b in words for words in (_YES, _NO)):
        return strictly or not (isinstance(a, str) and isinstance(b, str) and len(a) == len(b) == 1)
    if not (isinstance(a, str) and isinstance(b, str)) or not (a + b).replace(" ", "").isalpha():
        return False  # "grade 1" and "grade 2" differ on purpose
    if len(a) > 2 and sorted(a) == sorted(b):
        return True
    on_purpose = a.endswith(b) or b.endswith(a) or a.split()[:-1] == b.split()[:-1] != []
    return not strictly and not on_purpose and SequenceMatcher(None, a, b).ratio() >= 0.85
