"""For measure.py: what sampling a large table costs, how well the model knows itself, and look-ahead."""

import json
import sys
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd

import alauc
from alauc.common.parallel import one_thread
from alauc.labelling import adviser
from alauc.labelling.sheet import Reading, Sheet
from alauc.learn.datasets import UCI
from alauc.studies.runs import LOOK_AHEAD
from alauc.studies.savings import trials, workflows
from alauc.studies.speed import benchmark, timing
from alauc_core import auc

TEST_ROWS = 20_000
ROUNDS, BATCH = 4, 50


def task(name: str, n: int, seed: int) -> tuple[pd.DataFrame, Any]:
    rng = np.random.default_rng(seed)
    X, noise = rng.normal(size=(n, 60 if name == "weak" else 10)), rng.normal(size=n)
    if name == "weak":
        y = X @ rng.normal(size=60) / 8 + 1.5 * noise > 1
    else:
        y = X[:, 0] + X[:, 1] ** 2 + X[:, 2] * X[:, 3] + noise > 2
    return pd.DataFrame(X), y * 1


def label_limit(name: str, runs: int) -> dict[str, Any]:
    """Test AUC from ten times the limit's labels: with the limit, and without."""
    limit, found = alauc.GP.most_labels, []
    n = 10 * limit
    for seed in range(runs):
        X, y = task(name, n + TEST_ROWS, seed)
        sheet = Sheet(X[:n], y[:n], Reading())
        for most in limit, n:
            with patch.object(alauc.GP, "most_labels", most):
                model = adviser.Adviser(sheet, y[:n], y[:n] < 0, alauc.DEFAULT_SAMPLER, None, seed)
                found.append(auc(model.scores(model.encoder.transform(X[n:])), y[n:]))
    return {"limit": limit, "sample": found[::2], "all": found[1::2]}


def pool_limit(runs: int) -> dict[str, Any]:
    """Test AUC after some rounds on ten times the limit's unlabelled rows: with the limit, and without."""
    limit, found = adviser.MAX_POOL, []
    n = 10 * limit
    for seed in range(runs):
        X, y = task("curved", n + TEST_ROWS, seed)
        sheet = Sheet(X[:n], y[:n], Reading())
        for most in limit, n:
            codes = np.where(np.arange(n) < BATCH, y[:n], -1)
            with patch.object(adviser, "MAX_POOL", most):
                model = adviser.Adviser(sheet, codes, codes < 0, alauc.DEFAULT_SAMPLER, None, seed)
                for _ in range(ROUNDS):
                    rows = model.pick(BATCH)
                    codes[rows] = y[rows]
                    model = adviser.Adviser(sheet, codes, codes < 0, alauc.DEFAULT_SAMPLER, None, seed)
                found.append(auc(model.scores(model.encoder.transform(X[n:])), y[n:]))
    return {"limit": limit, "sample": found[::2], "all": found[1::2]}


def self_knowledge(model: Any, rows: Any, truth: Any) -> dict[str, float]:
    """The columns of the table in docs/model.md."""
    p, (value, low, high) = model.predict_proba(rows)[:, 1], model.auc_
    top, reached = np.argsort(-p)[: len(p) // 20], float(auc(p, truth))
    return {
        "skill": 1 - np.mean((p - truth) ** 2) / truth.var(),
        "top error": abs(p[top].mean() - truth[top].mean()),
        "bias": value - reached,
        "error": abs(value - reached),
        "covered": float(low <= reached <= high),
        "width": high - low,
    }


def on_real_tables() -> dict[str, Any]:
    """`self_knowledge` at the end of each run of the beyond notebook, whose picks are stored."""
    curves, found = trials.curves({"alauc": workflows.OURS["alauc"]}), {}
    for (table, split), own in curves.groupby(["dataset", "fold"]):
        X, y = trials.read(table)
        pool, test, _ = trials.split_of(table, split, seed=0)
        unlabelled = X.iloc[pool].assign(run_id=pool, run_label=None)
        answers = [pd.DataFrame({"run_id": rows, "run_label": y[rows]}) for rows in own["batch"]]
        model = alauc.fit(unlabelled, "run_label", answers=answers, progress=False, id="run_id", positive=1)
        found[table, split] = self_knowledge(model, X.iloc[test], y[test])
    means = pd.DataFrame(found).T.groupby(level=0).mean().round(4)
    runs, labels = curves["fold"].nunique(), int(curves["n_labeled"].max())
    return {"runs": runs, "labels": labels, "tables": means.to_dict("index")}


def look_ahead() -> dict[str, Any]:
    """Milliseconds a query, by refitting and by alauc: over all nine sets, and where the gain is least."""
    found = {}
    for title, learner in {"The paper's": alauc.PAPER_SVM, "Scaled once": alauc.SCALED_ONCE_SVM}.items():
        table = timing.by_dataset(benchmark.query_times(UCI, LOOK_AHEAD, learner=learner))
        worst = table[timing.RATIO].idxmin()
        rows = {"All nine, in geometric mean": timing.MEAN, f"{worst}, where the gain is least": worst}
        found[title] = {name: [*table.loc[row, [timing.REFIT, timing.OURS]]] for name, row in rows.items()}
    return found


STUDIES = {
    "limit-pool": lambda: pool_limit(runs=20),
    "limit-labels-curved": lambda: label_limit("curved", runs=1),
    "limit-labels-weak": lambda: label_limit("weak", runs=1),
    "model": on_real_tables,
    "look-ahead": look_ahead,
}

if __name__ == "__main__":
    with one_thread():
        print(json.dumps(STUDIES[sys.argv[1]]()))
