"""What a notebook says about its run: how a user's files were read, and where the curves are kept."""

from pathlib import Path
from typing import Any

import pandas as pd

from alauc.present.notebook import plain, say
from alauc.store.saved import CURVES, RUNS, save_curves


def describe_files(curves: pd.DataFrame) -> None:
    for name, notes in curves.attrs["files"].items():
        say(f"**{plain(name)}** is read from a file. {plain(notes)}")


def keep_curves(curves: pd.DataFrame, folder: Path, **parameters: Any) -> None:
    save_curves(curves, folder / CURVES, **parameters)
    say(
        f"The curves of this run are kept as `{RUNS}/{folder.name}/{CURVES}`, a row for each trial and number "
        "of labels. `alauc.read_curves` reads them, and `alauc.sweep` sets several runs side by side."
    )
