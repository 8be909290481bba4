"""The model of a user's labels, to apply to new rows."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from alauc.files.features import OURS
from alauc.labelling.adviser import CLASS, RANK, predictions, reported
from alauc.labelling.new_rows import RowReader
from alauc.labelling.suggest import ResultTables, ranked_order, tables_for
from alauc.samplers.names import DEFAULT_SAMPLER


def fit(
    data: Any,
    label: Any,
    learner: Any = None,
    seed: int = 0,
    answers: Any = None,
    progress: bool = True,
    **reading: Any,
) -> "FittedModel":
    """The model by which `rank` orders this table. Arguments are those of `rank`."""
    return FittedModel(tables_for(data, label, DEFAULT_SAMPLER, learner, seed, answers, progress, reading))


class FittedModel:
    """Takes new rows as they come: a DataFrame, array, sparse matrix or path, with the table's columns.

    classes_ : the order of `predict_proba`'s columns; of two, the second is positive
    auc_ : (value, low, high), the AUC to expect on new rows like the table's, with a 90% interval
    importances_ : the share that each of the weightiest columns has in the scores
    summary_ : what `alauc suggest` prints about the labels, the columns and the model
    """

    def __init__(self, tables: ResultTables) -> None:
        tables.require_model("a model")
        adviser = tables.adviser
        self.classes_ = pd.Series(tables.labels.classes).to_numpy()[adviser.trained_classes]
        self.auc_, self._line, self.importances_ = (
            tables.forecast.auc,
            tables.forecast.line,
            tables.importances,
        )
        self.summary_ = tables.attributes(adviser.notes, 0)["summary"]
        self.reader = RowReader(tables.sheet, adviser.encoder)
        self._encoder, self._model, self._progress = adviser.encoder, adviser.model, tables.progress

    def __repr__(self) -> str:
        return self.summary_

    def decision_function(self, rows: Any) -> NDArray[Any]:
        """`rank`'s alauc_score; with three or more classes, a column for each."""
        return self._predictions(self.reader.features(self.reader.table(rows))[0])[0]

    def predict_proba(self, rows: Any) -> NDArray[Any]:
        p = self._predictions(self.reader.features(self.reader.table(rows))[0])[1]
        return np.column_stack([1 - p, p]) if p.ndim == 1 else p

    def predict(self, rows: Any) -> NDArray[Any]:
        return self.classes_[self.predict_proba(rows).argmax(1)]

    def scored(self, rows: Any) -> pd.DataFrame:
        """The rows in their order, with the columns that `rank` adds. `attrs["notes"]` names odd cells."""
        table = self.reader.table(rows)
        features, notes = self.reader.features(table)
        added = reported(*self._predictions(features), np.arange(len(self.classes_)))
        added.insert(0, RANK, ranked_order(added).argsort() + 1)
        if CLASS in added:
            added[CLASS] = self.classes_[added[CLASS]]
        cells = table.cells[[name for name in table.cells if not str(name).startswith(OURS)]]
        scored = pd.concat([cells, added.set_axis(cells.index)], axis=1)
        scored.attrs = {"notes": table.notes + notes}
        return scored

    def _predictions(self, features: Any) -> tuple[NDArray[Any], NDArray[Any]]:
        if features.shape[0] == 0:
            raise ValueError("There are no rows to score.")
        return predictions(self._model, self._encoder, features, self._line, self._progress)
