"""A user's fully labelled file as a data set, named as `PATH`, `PATH:LABEL` or `PATH:LABEL(positive=yes)`."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from alauc.common.checks import check_choice
from alauc.common.specs import split_settings
from alauc.files.features import chosen_kinds, find_column, read_features, without_ours
from alauc.files.parsing import Conventions
from alauc.files.readers import read_table
from alauc.files.table import Table
from alauc.learn.labels import distinct_labels, label_key, settle_classes

SETTINGS = ("label", "positive", "classes", "ignore", "kinds", "sheet", "encoding", "decimal", "day_first")
_ADVICE = (
    "If it is a real class, rank one class against the rest with the setting positive=CLASS, or keep "
    "them all with classes=[A, B, C]."
)


@dataclass(frozen=True)
class DataFile:
    X: Any  # a DataFrame or a sparse matrix
    y: pd.Series  # class codes; of two classes, 1 is the positive one
    classes: list[Any]
    kinds: dict[Any, str]  # settled on the whole table, so that every fold agrees
    notes: list[str]  # what was decided without being told


def locate(spec: str) -> tuple[Path, dict[str, Any]]:
    """The file, and the settings to read it with."""
    text, settings = (spec, {}) if Path(spec).is_file() else split_settings(spec)
    for name in settings:
        check_choice("setting of a file", name, SETTINGS)
    # A path may hold a colon too, as on Windows.
    for end in [len(text), *(at for at, letter in enumerate(text) if letter == ":")]:
        if (path := Path(text[:end]).expanduser()).is_file():
            return path, {"label": text[end + 1 :] or None} | settings
    raise ValueError(f"There is no file {text!r}. The current folder is {Path.cwd()}.")


def read_data_file(spec: str) -> DataFile:
    path, settings = locate(spec)
    label, sheet = (None if settings.get(key) is None else str(settings[key]) for key in ("label", "sheet"))
    table = read_table(path, label, sheet, encoding=settings.get("encoding"))
    try:
        return _as_data_set(table, label, settings)
    except ValueError as error:
        raise ValueError(
            f"{path.name}: {error} For a data set, settings follow the file's name, as in "
            f"{path.name}(label=COLUMN, positive=CLASS)."
        ) from None


def _as_data_set(table: Table, label: str | None, settings: dict[str, Any]) -> DataFile:
    cells = without_ours(table.cells)
    if table.matrix is not None and label is None:
        raise ValueError("A wide sparse file needs its label column named.")
    if cells.empty or (cells.shape[1] < 2 and table.matrix is None):
        raise ValueError("A data set needs rows, a label column and at least one other column.")
    column = cells.columns[-1] if label is None else find_column(cells, label)
    which = f"{'the last column, ' if label is None else 'the column '}{column!r}"
    try:
        y, classes = _codes(cells[column], settings.get("positive"), settings.get("classes"))
    except ValueError as error:
        advice = re.sub(
            r"Correct it, blank it.*", _ADVICE, str(error)
        )  # the other is for rows being labelled
        raise ValueError(f"The labels are read from {which}. {advice}") from None
    about = (
        f"{classes[1]!r} is the positive class" if len(classes) == 2 else f"there are {len(classes)} classes"
    )
    notes = [f"The label is {which}, and {about}.", *table.notes]
    if table.matrix is not None:
        return DataFile(table.matrix, y, classes, {}, notes)
    X, kinds = _features(table, cells.drop(columns=column), settings, notes)
    return DataFile(X, y, classes, kinds, notes)


def _codes(column: pd.Series, positive: Any, classes: Any) -> tuple[pd.Series, list[Any]]:
    value_of_row, values = distinct_labels(column)
    sizes = np.bincount(value_of_row + 1, minlength=len(values) + 1)[1:].tolist()

    def first(rows: Any) -> str:
        return f"{column.index.name or 'row'} {column.index[rows.argmax()]}"

    settled = settle_classes(values, sizes, lambda i: first(value_of_row == i), classes, positive)
    codes = np.array([*(settled.code.get(label_key(value), -1) for value in values), -1])[value_of_row]
    if (blank := codes < 0).any():
        raise ValueError(
            f"An experiment needs every label, and this lacks {blank.sum():,}, the first on {first(blank)}."
        )
    if len(set(codes)) < max(2, len(settled.names)):
        raise ValueError(f"An experiment needs two or more classes, each with rows. It has {values[:8]}.")
    return pd.Series(codes, name="y"), settled.names


def _features(
    table: Table, cells: pd.DataFrame, settings: dict[str, Any], notes: list[str]
) -> tuple[pd.DataFrame, dict[Any, str]]:
    ignored, given = settings.get("ignore", []), settings.get("kinds", {})
    if not isinstance(given, dict):
        raise ValueError("Write kinds as {'zip': 'category'}, with the quotes.")
    ignored = ignored if isinstance(ignored, list | tuple) else [ignored]
    chosen = chosen_kinds(cells, given | dict.fromkeys(ignored, "ignore"))
    decimal = settings.get("decimal")
    if decimal is not None:
        check_choice("decimal mark", decimal, (".", ","))
    conventions = Conventions(decimal, settings.get("day_first"), table.delimiter, table.date_formats)
    X, kinds, _, odd_cells = read_features(cells, conventions, chosen)
    notes += odd_cells
    if unused := [name for name, kind in kinds.items() if kind in ("id", "ignore")]:
        notes.append(f"Not used as features: {', '.join(map(repr, unused))}.")
    if len(unused) == len(kinds):
        raise ValueError("No column can serve as a feature.")
    kinds = {name: kind for name, kind in kinds.items() if name not in unused}
    return X.drop(columns=unused).reset_index(drop=True), kinds
