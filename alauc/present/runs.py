"""What a notebook says about its run: how long it was, how files were read, and where the curves are kept."""

from pathlib import Path
from typing import Any

import pandas as pd

from alauc.experiment.summary import Summary
from alauc.present.notebook import plain, say
from alauc.present.prose import listing
from alauc.present.style import dataset_title
from alauc.store.saved import CURVES, RUNS, save_curves


def about_queries(summary: Summary) -> str:
    """How many labels were asked for, which a small data set limits, and what an area then means."""
    assert summary.paired is not None
    asked = {name: len(paired.n_labeled) - 1 for name, paired in summary.paired.items()}
    most = max(asked.values())
    short = [f"{n} on {plain(dataset_title(name))}" for name, n in asked.items() if n < most]
    fewer = f" (only {listing(short)}, where the rows run out)" if short else ""
    return (
        f"A sampler asks for {most} more labels{fewer}. Its *area above Random* is its AUC less Random's "
        f"after each of them, added up. So over {most} labels, an area of 1 is an AUC higher by "
        f"{1 / most:.2g} on average."
    )


def describe_files(curves: pd.DataFrame) -> None:
    for name, notes in curves.attrs["files"].items():
        say(f"**{plain(name)}** is read from a file. {plain(notes)}")


def keep_curves(curves: pd.DataFrame, folder: Path, **parameters: Any) -> None:
    save_curves(curves, folder / CURVES, **parameters)
    say(
        f"*The curves of this run are kept as `{RUNS}/{folder.name}/{CURVES}`. `alauc.read_curves` reads "
        "them, and `alauc.sweep` sets several runs side by side.*"
    )
