"""The default learner against three usual ones, at 150 random labels.

    python benchmarks/default_learner.py FILE...

Each file is a labelled table with the class in its last column. Prints a Markdown table of mean AUC.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import get_scorer
from sklearn.model_selection import GridSearchCV, StratifiedShuffleSplit
from sklearn.svm import SVC

from alauc.files.readers import read_table
from alauc.labelling.answers.merging import merge
from alauc.labelling.sheet import Reading, Sheet
from alauc.learn.encoding import Encoder
from alauc.learn.learners import DEFAULT_LEARNER

DRAWS = 20


def mean_aucs(path: Path) -> dict[str, float]:
    sheet = Sheet(path, read_table(path).cells.columns[-1], Reading())
    X, y = sheet.encoder(DEFAULT_LEARNER).fit_transform(sheet.features), merge(sheet).codes
    grid = {"C": [0.1, 1, 10, 100], "gamma": np.array([0.03, 0.3, 1, 3]) / (X.shape[1] * X.var())}
    learners = {
        "Default": (DEFAULT_LEARNER, X),
        "Logistic": (LogisticRegression(max_iter=1000), X),
        "Forest": (RandomForestClassifier(random_state=0), X),
        "Grid SVM": (GridSearchCV(SVC(), grid, scoring="roc_auc", cv=3), X),
        "Default, min-max": (DEFAULT_LEARNER, Encoder(kinds=sheet.kinds).fit_transform(sheet.features)),
    }
    n = min(150, round(0.7 * len(y)))
    splits = list(StratifiedShuffleSplit(DRAWS, train_size=n, random_state=2006).split(X, y))
    score = get_scorer("roc_auc")
    return {
        name: float(np.mean([score(model.fit(Z[a], y[a]), Z[b], y[b]) for a, b in splits]))
        for name, (model, Z) in learners.items()
    }


if __name__ == "__main__":
    table = pd.DataFrame({path.stem: mean_aucs(path) for path in map(Path, sys.argv[1:])}).T
    table.loc["Mean"] = table.mean()
    print("| Data set |", " | ".join(table.columns), "|\n" + "|---" * (table.shape[1] + 1) + "|")
    for name, row in table.iterrows():
        print(f"| {name} |", " | ".join(row.map("{:.3f}".format)), "|")
