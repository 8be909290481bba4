"""The jobs that measure.py times. Each runs in a process of its own, on one core, in an empty folder.

Run as a script, this is that process for the jobs that are Python calls.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

ONE_CORE = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}


class Shape(NamedTuple):
    rows: int
    columns: int = 20
    labels: int = 100
    classes: int = 2
    mixed: bool = False  # the last three columns are a date, an amount with gaps, and a few words


class Job(NamedTuple):
    title: str
    words: str  # the arguments of `alauc`, or "call" and a function of this file
    shape: Shape
    repeats: int = 1  # the median counts
    refusal: str = ""  # what the command must fail with


def write(path: Path, shape: Shape) -> None:
    """Numbers and two categories, with no id. The true labels go beside the table."""
    rng, n = np.random.default_rng(shape), shape.rows
    X = rng.normal(size=(shape.columns - 2 - 3 * shape.mixed, n)).round(6)
    y = np.where(X[0] + X[1] ** 2 + X[2] * X[3] + rng.normal(size=n) > 2, "yes", "no")
    if shape.classes > 2:
        y = np.char.add("c", (rng.normal(size=(shape.classes, 10)) @ X[:10]).argmax(0).astype(str))
    table = {f"x{j}": column for j, column in enumerate(X)}
    table |= {name: rng.choice(["north", "south", "east", "west"], n) for name in ("home", "work")}
    if shape.mixed:
        words = np.array(["".join(word) for word in rng.choice(list("aeioubdklmnrst"), (2_000, 6))])
        table["joined"] = np.datetime64("2015-01-01") + rng.integers(3_000, size=n)
        table["spend"] = pa.array([f"${x:,.2f}" for x in rng.lognormal(6, 1, n)], mask=rng.random(n) < 0.1)
        table["note"] = [" ".join(note) for note in words[rng.zipf(1.3, (n, 6)) % len(words)]]
    csv.write_csv(pa.table(table | {"y": pa.array(y, mask=np.arange(n) >= shape.labels)}), path)
    np.save(path.with_suffix(".npy"), y)


ORDINARY = Job("The ordinary run", "suggest t.csv --label y", Shape(5_000))
SUGGEST, COMPARE = ORDINARY.words, "compare t.csv --label y --jobs 1"
PAGE = "-p file t.csv -p label y"

HARD = {
    "ordinary": ORDINARY._replace(repeats=3),
    "wide": Job("A wide table", SUGGEST, Shape(5_000, 1_500), 3),
    "batch": Job("A batch of 800", f"{SUGGEST} -n 800", Shape(5_000), 3),
    "30-classes": Job("30 classes", SUGGEST, Shape(5_000, 20, 900, 30), 3),
    "50-classes": Job("50 classes", SUGGEST, Shape(10_000, 20, 5_000, 50)),
    "many-labels": Job("The most labels that it trains on", SUGGEST, Shape(30_000, 20, 20_000)),
    "long": Job("A long table", SUGGEST, Shape(1_000_000, 50)),
    "long-ranked": Job("The same, with `--ranked`", f"{SUGGEST} --ranked all.csv", Shape(1_000_000, 50)),
    "long-ranked-svm": Job(
        "The same, with `--ranked --learner svm`",
        f"{SUGGEST} --ranked all.csv --learner svm",
        Shape(1_000_000, 50),
    ),
    "too-long": Job("Refusing a table past the limit", SUGGEST, Shape(2_000_001), refusal="past the limit"),
    "compare": Job("`alauc compare`", COMPARE, Shape(1_000, 20, 1_000)),
    "hard-svm": Job(
        "`SVM(C=1e8, gamma=1e-3)`, to a fit or a clear error", "call hard_svm", Shape(160, 6, 160)
    ),
}
CLICKS = {
    "click": Job("Numbers and categories", "call clicks 150", Shape(10_000)),
    "click-mixed": Job("With text and dates", "call clicks 150", Shape(100_000, 12, mixed=True)),
    "click-late": Job("Many labels", "call clicks 520", Shape(15_200, 20, 5_200)),
}
FEATURES = {
    "suggest-function": ("`alauc.suggest`", "call suggest"),
    "suggest-command": ("`alauc suggest`", SUGGEST),
    "suggest-notebook": ("The `suggest` notebook", f"report suggest {PAGE}"),
    "rank-function": ("`alauc.rank`", "call rank"),
    "rank-command": ("`alauc suggest --ranked`", f"{SUGGEST} --ranked all.csv"),
    "score-function": ("`alauc.fit`, then `predict_proba`", "call score"),
    "score-command": ("`alauc score`", "score t.csv --from t.csv --label y"),
    "label-widget": ("`alauc.Labeller`, to its first row", "call labeller"),
    "label-notebook": ("The `label` notebook", f"report label {PAGE}"),
    "compare-function": ("`alauc.compare`", "call compare"),
    "compare-command": ("`alauc compare`", COMPARE),
    "compare-notebook": ("The `compare` notebook", f"report compare {PAGE} -p n_jobs 1"),
}
SIZES = {"small": Shape(2_000, 12, mixed=True), "large": Shape(100_000, 12, mixed=True)}
PILOTS = {"small": Shape(200, 12, 200), "large": Shape(20_000, 12, 20_000)}
JOBS = (
    HARD
    | CLICKS
    | {
        f"{name}-{size}": Job(title, words, (PILOTS if name.startswith("compare") else SIZES)[size])
        for name, (title, words) in FEATURES.items()
        for size in SIZES
    }
)


def measure(job: Job, tables: Path) -> dict[str, float]:
    """Processor seconds and peak gigabytes, and whatever a call reports. `tables` keeps the inputs."""
    path = tables / f"{'-'.join(map(str, job.shape))}.csv"
    if not path.exists():  # not here, since a process counts its parent's peak memory as its own
        subprocess.run([sys.executable, __file__, "write", path, json.dumps(job.shape)], check=True)
    first, *rest = words = job.words.split()
    if job.shape.classes > 2:
        words += ["--classes", *np.unique(np.load(path.with_suffix(".npy")))]
    arguments = [__file__, *rest] if first == "call" else ["-m", "alauc", *words]
    runs = []
    for _ in range(job.repeats):
        with TemporaryDirectory() as folder:
            for suffix in ".csv", ".npy":
                os.link(path.with_suffix(suffix), Path(folder, "t" + suffix))
            usage, said = run(arguments, folder, ONE_CORE, job.refusal)
        runs.append(usage | (json.loads(said.splitlines()[-1]) if first == "call" else {}))
    return pd.DataFrame(runs).median().to_dict()


SITES = {
    "report": ([], {}),  # every page, from the shipped results
    "paper": (["uci", "gaussian", "--jobs", "1"], {"ALAUC_REUSE": "0"}),  # as `make reproduce` runs them
}


def build_site(name: str) -> dict[str, float]:
    """From an empty cache, on every core."""
    with TemporaryDirectory() as folder:
        (arguments, env), start = SITES[name], time.monotonic()
        run(["-m", "alauc", "report", *arguments], folder, env)
        return {"elapsed": time.monotonic() - start}


def run(arguments: list[str], folder: str, env: dict[str, str], refusal: str = "") -> tuple[dict, str]:
    env = os.environ | env | {"ALAUC_CACHE": str(Path(folder, "cache"))}
    with Path(folder, "said").open("w+") as out, Path(folder, "errors").open("w+") as errors:
        process = subprocess.Popen(
            [sys.executable, *arguments], cwd=folder, env=env, stdout=out, stderr=errors
        )
        _, status, usage = os.wait4(process.pid, 0)
    said, complaint = (Path(folder, name).read_text() for name in ("said", "errors"))
    if bool(status) != bool(refusal) or refusal not in complaint:
        raise SystemExit(f"{' '.join(arguments)} did not end as it should.\n{complaint}")
    return {"seconds": usage.ru_utime + usage.ru_stime, "gigabytes": usage.ru_maxrss * 1024 / 1e9}, said


def call(name: str, *arguments: str) -> dict[str, float]:
    """A function is timed alone: its imports are done and its table is in memory."""
    import alauc

    if name == "clicks":
        return clicks(alauc.Labeller("t.csv", "y"), int(arguments[0]))
    if name == "hard_svm":
        return hard_svm(alauc.SVM(C=1e8, gamma=1e-3))
    table = pd.read_csv("t.csv")
    function = getattr(alauc, {"score": "fit", "labeller": "Labeller"}.get(name, name))
    options = {"labeller": {"answers": "answers.csv"}, "compare": {"n_jobs": 1}}.get(name, {})
    start = time.process_time()
    result = function(table, "y", **options)
    if name == "score":
        result.predict_proba(table)
    return {"seconds": time.process_time() - start}


def clicks(widget, n: int) -> dict[str, float]:
    truth, times = np.load("t.npy"), []
    for _ in range(n):
        start = time.process_time()
        widget.press(widget.session.choices.index(truth[widget.session.row]), widget.view["turn"])
        times.append(time.process_time() - start)
    if len(widget.session.answered) != n:
        raise SystemExit("The labeller did not take every click.")
    return {"seconds": np.median(times), "most": np.quantile(times, 0.95), "slowest": max(times), "clicks": n}


def hard_svm(svm) -> dict[str, float]:
    table = pd.read_csv("t.csv")
    start = time.process_time()
    try:
        svm.fit(table.select_dtypes("number"), table["y"])
    except ValueError as error:
        if "did not converge" not in str(error):
            raise
    return {"seconds": time.process_time() - start}


if __name__ == "__main__":
    if sys.argv[1] == "write":
        write(Path(sys.argv[2]), Shape(*json.loads(sys.argv[3])))
    else:
        print(json.dumps(call(*sys.argv[1:])))
