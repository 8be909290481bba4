"""A table's cells as values to learn from, with the kind of each column."""

from collections.abc import Mapping
from dataclasses import replace
from difflib import get_close_matches
from typing import Any, NamedTuple

import pandas as pd

from alauc.common.checks import check_choice
from alauc.files.kinds import KINDS, infer_kind
from alauc.files.parsing import Conventions, OddCells, parse_columns
from alauc.files.table import same_name
from alauc.files.vectors import spread_vectors

OURS = "alauc_"  # begins the name of every column that we add


class Features(NamedTuple):
    values: pd.DataFrame
    kinds: dict[Any, str]
    conventions: Conventions  # with what the cells showed of their decimals and dates
    notes: list[str]


def read_features(cells: pd.DataFrame, conventions: Conventions, chosen: Mapping[Any, str]) -> Features:
    """`chosen` holds the kinds that the user gave; the others are inferred."""
    whole = [name for name, kind in chosen.items() if kind != "numeric"]
    odd: dict[Any, OddCells] = {}
    shown: dict[str, Any] = {}
    values = parse_columns(spread_vectors(cells, whole, odd), conventions, chosen, odd, shown)
    kinds = {name: chosen.get(name) or infer_kind(column) for name, column in values.items()}
    kinds |= {name: "category" for name in odd if kinds.get(name) == "id" and not odd[name].are_gaps}
    return Features(values, kinds, replace(conventions, **shown), about_odd_cells(odd, kinds))


def chosen_kinds(cells: pd.DataFrame, kinds: Mapping[Any, str]) -> dict[Any, str]:
    """The user's kinds, under the columns' own names."""
    for kind in kinds.values():
        check_choice("kind of column", kind, KINDS)
    return {find_column(cells, name): kind for name, kind in kinds.items()}


def without_ours(cells: pd.DataFrame) -> pd.DataFrame:
    return cells.drop(columns=[name for name in cells if str(name).startswith(OURS)])


def find_column(frame: pd.DataFrame, name: Any, role: str = "column", advice: str = "") -> Any:
    """The column with that name, in any letter case."""
    matches = [column for column in frame if column == name] or [c for c in frame if same_name(c, name)]
    if matches:
        return matches[0]
    names = {str(column).casefold(): str(column) for column in frame}
    nearest = get_close_matches(str(name).casefold(), names, n=1, cutoff=0.5)
    listed = ", ".join(list(names.values())[:30]) + (", ..." if len(names) > 30 else "")
    hint = f" Did you mean {names[nearest[0]]!r}?" if nearest else f" The columns are: {listed}."
    raise ValueError(f"There is no {role} {name!r}.{hint}{advice}")


def about_odd_cells(odd: Mapping[Any, OddCells], kinds: Mapping[Any, str]) -> list[str]:
    def note(name: Any, cells: OddCells) -> str:
        which = cells.example + (f" and {cells.count - 1:,} more" if cells.count > 1 else "")
        use = "read as blank" if cells.are_gaps else f"so its kind is {kinds[name]}"
        return f"Column {name!r} holds {cells.expected} except for {which}, {use}."

    notes = [note(name, cells) for name, cells in odd.items() if kinds.get(name) != "id"]
    return notes if len(notes) <= 20 else [*notes[:10], f"{len(notes) - 10:,} more columns have odd cells."]
