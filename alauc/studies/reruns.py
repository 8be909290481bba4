"""The paper's main experiment under further seeds of folds and draws. Only summaries are kept."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from alauc.common.atomic import replacing
from alauc.common.bundled import bundled
from alauc.experiment.runner import run
from alauc.experiment.summary import Summary, across_datasets, summarize
from alauc.learn.datasets import UCI
from alauc.present.reruns import Reruns

FORMAT = 1
SEEDS = 10
COLUMNS = ["best_rank", "worst_rank", "labels", "ratio", "censored", "target", "area"]


def shipped_file() -> Path:
    return bundled("data/reruns") / "uci.csv"


def read(path: Path) -> dict[int, Summary]:
    if not path.exists():
        return {}
    table = pd.read_csv(path)
    if "format" not in table or set(table["format"]) != {FORMAT}:
        raise ValueError(f"{path} is not a file of reruns in format {FORMAT}.")
    seeds = table.set_index(["dataset", "sampler"]).groupby("seed")[COLUMNS]
    return {seed: Summary(cells, across_datasets(cells)) for seed, cells in seeds}


def write(path: Path, reruns: Reruns) -> None:
    table = pd.concat({seed: reruns[seed].by_dataset[COLUMNS] for seed in sorted(reruns)}, names=["seed"])
    with replacing(path) as file:
        table.round(6).assign(format=FORMAT).to_csv(file, lineterminator="\n")


def agrees(stored: Summary, fresh: Summary) -> bool:
    """Whether two summaries are of one experiment, up to what rounding does on another processor."""
    a, b = (summary.by_dataset["area"] for summary in (stored, fresh))
    return a.index.equals(b.index) and bool((a - b).abs().mean() < 0.02)


def of_experiment(summary: Summary) -> Reruns:
    """The shipped reruns if this is their seed 0, and otherwise none."""
    reruns = read(shipped_file())
    return reruns if 0 in reruns and agrees(reruns[0], summary) else {}


def extend(path: Path, n_seeds: int, **protocol: Any) -> Iterator[int]:
    """Add to the file each missing seed below `n_seeds`, and yield it. Seed 0 is the main run."""
    reruns = read(path)
    for seed in range(n_seeds):
        if seed == 0 or seed not in reruns:
            summary = summarize(run(list(UCI), seed=seed, **protocol))
            if seed not in reruns:
                write(path, reruns := reruns | {seed: summary})
                yield seed
            elif not agrees(reruns[seed], summary):
                raise ValueError(f"Seed 0 in {path} is not today's main run. Delete the file to begin again.")
