"""Time `alauc suggest`, the labeller and `alauc compare` on made-up tables. Needs Linux.

    python benchmarks/own_data.py [JOB ...]

A command's time is CPU seconds on one core, start-up included; `import sklearn.svm, pandas` is the yardstick.
"""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
from pyarrow import csv

import alauc

ONE_CORE = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}


def write(path: Path, rows: int, columns: int, labelled: int, classes: int = 2) -> np.ndarray:
    """Numbers to six decimals, two category columns and no id. Returns the true labels."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(columns - 2, rows)).round(6)
    y = np.where(X[0] + X[1] ** 2 + X[2] * X[3] + rng.normal(size=rows) > 2, "yes", "no")
    if classes > 2:
        y = np.char.add("c", (rng.normal(size=(classes, 10)) @ X[:10]).argmax(0).astype(str))
    table = {f"x{j}": column for j, column in enumerate(X)}
    table |= {name: rng.choice(["north", "south", "east", "west"], rows) for name in ("home", "work")}
    csv.write_csv(pa.table(table | {"y": pa.array(y, mask=np.arange(rows) >= labelled)}), path)
    return y


def python(folder: Path, *arguments: str) -> tuple[float, float]:
    """CPU seconds and peak gigabytes."""
    env = os.environ | ONE_CORE | {"ALAUC_CACHE": str(folder / "cache")}
    process = subprocess.Popen([sys.executable, *arguments], cwd=folder, env=env, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"Failed: {arguments}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e9


def command(folder: Path, rows: int, columns: int, labelled: int, words: str, classes: int = 2) -> None:
    truth = write(folder / "t.csv", rows, columns, labelled, classes)
    name, *options = words.split()
    options += ["--classes", *np.unique(truth)] * (classes > 2)
    seconds, memory = python(folder, "-m", "alauc", name, "t.csv", "--label", "y", *options)
    ratio = seconds / python(folder, "-c", "import sklearn.svm, pandas")[0]
    size = f"{rows:,} x {columns:,}, {labelled:,} labels of {classes} classes"
    print(f"{words}, {size}: {seconds:.1f} s ({ratio:.1f} x the imports), {memory:.2f} GB")


def labeller(folder: Path, labelled: int = 20) -> None:
    truth = write(folder / "t.csv", 10_000 + labelled, 20, labelled)
    widget, times = alauc.Labeller(folder / "t.csv", "y"), []
    for _ in range(150):
        start = time.perf_counter()
        widget.press(widget.session.choices.index(truth[widget.session.row]), widget.view["turn"])
        times.append(1000 * (time.perf_counter() - start))
    size = f"10,000 x 20, from {labelled:,} labels"
    print(f"labeller, {size}: median {np.median(times):.0f} ms a click, slowest {max(times):.0f} ms")


JOBS = {
    "small": lambda folder: command(folder, 5_000, 20, 100, "suggest"),
    "wide": lambda folder: command(folder, 5_000, 1_500, 100, "suggest"),
    "batch": lambda folder: command(folder, 5_000, 20, 100, "suggest -n 800"),
    "30-classes": lambda folder: command(folder, 5_000, 20, 900, "suggest", 30),
    "50-classes": lambda folder: command(folder, 10_000, 20, 5_000, "suggest", 50),
    "labeller": labeller,
    "late-labeller": lambda folder: labeller(folder, 5_200),
    "compare": lambda folder: command(folder, 1_000, 20, 1_000, "compare --jobs 1"),
    "large": lambda folder: command(folder, 1_000_000, 50, 100, "suggest"),
    "ranked": lambda folder: command(folder, 1_000_000, 50, 100, "suggest --ranked all.csv"),
}

if __name__ == "__main__":
    for job in sys.argv[1:] or JOBS:
        with TemporaryDirectory() as scratch:
            JOBS[job](Path(scratch))
