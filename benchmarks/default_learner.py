"""The defaults on fully labelled tables: labels saved, probabilities, and the AUC estimate.

    python benchmarks/default_learner.py [--label class] [--runs 10] [--first-seed 0] [--csv FILE] TABLE...

A run holds out 35% of the rows (at most 1,500), starts from no labels, and asks for 200 in rounds of 20.
The rivals get random labels, on standardised one-hot columns and TF-IDF of words. On a table with text,
logistic regression also gets our picks, and its own least sure rows. Prints Markdown tables.
"""

import argparse
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler
from studies import self_knowledge

import alauc
from alauc.common.parallel import one_thread
from alauc.files.readers import read_table
from alauc.labelling.adviser import Adviser
from alauc.labelling.answers.merging import merge
from alauc.labelling.sheet import Reading, Sheet
from alauc.learn.encoding import Encoder
from alauc_core import auc

BATCH, LABELS = 20, 200
SIZES = np.arange(BATCH, LABELS + 1, BATCH)


def rival_columns(sheet: Sheet, train: Any) -> Any:
    texts, parts = [name for name, kind in sheet.kinds.items() if kind == "text"], []
    if set(sheet.kinds.values()) - {"text", "id", "ignore"}:
        encoder = Encoder(kinds=sheet.kinds | dict.fromkeys(texts, "ignore")).fit(sheet.take(train))
        X = encoder.transform(sheet.features)
        parts.append(StandardScaler().fit(X[train]).transform(X))
    if not texts:
        return parts[0]
    documents = sheet.features[texts].fillna("").agg(" ".join, axis=1)
    words = TfidfVectorizer(sublinear_tf=True, min_df=2).fit(documents.iloc[train]).transform(documents)
    return sparse.hstack([*map(sparse.csr_matrix, parts), words], "csr")


def our_rounds(sheet: Sheet, y: Any, train: Any, test: Any, seed: int) -> tuple[list[Any], list[float]]:
    """Each round's rows, as places in `train`, and the test AUC after it."""
    pool = Sheet(sheet.take(train), [None] * len(train), Reading(kinds=sheet.kinds))
    codes, batches, curve = np.full(len(train), -1), [], []
    adviser = Adviser(pool, codes, codes < 0, alauc.DEFAULT_SAMPLER, None, seed)
    Z = adviser.encoder.transform(sheet.take(test))
    for _ in SIZES:
        batches.append(rows := adviser.pick(BATCH))
        codes[rows] = y[train][rows]
        adviser = Adviser(pool, codes, codes < 0, alauc.DEFAULT_SAMPLER, None, seed)
        curve.append(0.5 if adviser.state is None else float(auc(adviser.scores(Z), y[test])))
    return batches, curve


def one_run(sheet: Sheet, y: Any, seed: int) -> dict[Any, float]:
    held_out = min(1_500, round(0.35 * len(y)))
    train, test = train_test_split(np.arange(len(y)), test_size=held_out, stratify=y, random_state=seed)
    batches, curve = our_rounds(sheet, y, train, test, seed)
    X, truth = rival_columns(sheet, train), y[test]
    has_text = sparse.issparse(X)
    logistic = LogisticRegression(C=10 if has_text else 1, max_iter=1000)  # TF-IDF needs the weaker penalty

    def rival(model: Any, rows: Any) -> float:
        if np.ptp(y[rows]) == 0:
            return 0.5
        return float(auc(model.fit(X[rows], y[rows]).predict_proba(X[test])[:, 1], truth))

    found: dict[Any, float] = dict(zip(SIZES.tolist(), curve, strict=True))
    found["logistic"] = rival(logistic, train[:LABELS])
    found["forest"] = rival(RandomForestClassifier(random_state=seed), train[:LABELS])
    if has_text:
        rows = train[:BATCH]
        while len(rows) < LABELS:
            rest = train[~np.isin(train, rows)]
            if np.ptp(y[rows]):
                rest = rest[np.abs(logistic.fit(X[rows], y[rows]).decision_function(X[rest])).argsort()]
            rows = np.append(rows, rest[:BATCH])
        found["least sure"] = rival(logistic, rows)
        found["our picks"] = rival(logistic, train[np.concatenate(batches)])
    if np.ptp(y[train][np.concatenate(batches)]) == 0:
        return found

    table = sheet.take(train).copy().assign(run_id=np.arange(len(train)), run_label=None)
    answers = [pd.DataFrame({"run_id": rows, "run_label": y[train][rows]}) for rows in batches if len(rows)]
    model = alauc.fit(table, "run_label", None, seed, answers, False, id="run_id", kinds=sheet.kinds)
    return found | self_knowledge(model, sheet.take(test), truth)


def runs_on(path: Path, label: str, seeds: range) -> pd.DataFrame:
    columns = read_table(path).cells.columns
    sheet = Sheet(path, label if label in columns else columns[-1], Reading())
    return pd.DataFrame([one_run(sheet, merge(sheet).codes, seed) for seed in seeds], seeds)


def show(table: pd.DataFrame, headings: dict[Any, str]) -> None:
    print("\n| Table |", " | ".join(headings.values()), "|\n" + "|---" * (len(headings) + 1) + "|")
    for name, row in table[list(headings)].dropna().iterrows():
        print(f"| {name} |", " | ".join(row.map("{:.3f}".format)), "|")


def report(runs: pd.DataFrame) -> None:
    means = runs.groupby(level=0, sort=False).mean()
    lead = means[LABELS] - means[["logistic", "forest"]].max(axis=1)
    table = pd.concat([means, means.mean().to_frame("Mean").T])
    rivals = {"logistic": "Logistic, 200", "forest": "Forest, 200"}
    show(table, {n: f"alauc, {n}" for n in (40, 100, LABELS)} | rivals)
    show(
        table,
        {name: name.capitalize() for name in ("skill", "top error", "bias", "error", "covered", "width")},
    )
    if "our picks" in means:
        others = {"our picks": "TF-IDF, our picks", "logistic": "random", "least sure": "least sure"}
        show(means, {LABELS: "alauc"} | others)
    curve = np.maximum.accumulate(table.loc["Mean", SIZES.tolist()].to_numpy())
    target = table.loc["Mean", list(rivals)].max()
    share = f"{np.interp(target, curve, SIZES) / LABELS:.2f}" if curve[-1] >= target else "over 1"
    print(f"\nShare of the labels needed for the better rival's mean AUC, {target:.3f}: {share}")
    print(f"Least lead at {LABELS} labels: {lead.min():+.3f}, on {lead.idxmin()}")
    print(f"Least skill: {means['skill'].min():+.3f}, on {means['skill'].idxmin()}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("tables", nargs="+", type=Path, metavar="TABLE", help="of two classes")
    parser.add_argument("--label", default="class", help="the last column if there is none of this name")
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--csv", type=Path, help="also write every run here")
    arguments = parser.parse_args()
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.runs)
    with one_thread():
        every_run = pd.concat({path.stem: runs_on(path, arguments.label, seeds) for path in arguments.tables})
    if arguments.csv:
        every_run.to_csv(arguments.csv)
    report(every_run)
