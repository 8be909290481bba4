"""The curves that a run leaves behind, as Parquet with the parameters that made them."""

import json
import os
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from alauc.common.atomic import replacing

FORMAT = 1
RUNS = "alauc-runs"  # in the site's folder, or else in the current one
CURVES = "curves.parquet"
RUN_FOLDER = "ALAUC_RUN_FOLDER"  # how `alauc report` tells a notebook where its files go
_KEY = b"alauc_curves"


def run_folder(notebook: str) -> Path:
    """Where a notebook's run leaves its files: the page's folder in a site, or else a new one."""
    if given := os.environ.get(RUN_FOLDER):
        Path(given).mkdir(parents=True, exist_ok=True)
        return Path(given)
    numbers = count(1)
    while True:
        try:
            (folder := Path(RUNS, f"{notebook}-{next(numbers)}")).mkdir(parents=True)
        except FileExistsError:
            if not Path(RUNS).is_dir():
                raise
        else:
            return folder


def save_curves(curves: pd.DataFrame, path: str | Path, **parameters: Any) -> None:
    """Write the result of `alauc.run`, with any parameters to tell it from other runs by.

    A file of curves that is already there is replaced, and any other file is refused.
    """
    if (path := Path(path)).exists() and not is_saved(path):
        raise ValueError(f"{path} does not hold curves that alauc saved, and would be overwritten.")
    attrs = curves.attrs | {"parameters": curves.attrs.get("parameters", {}) | parameters}
    about = {"format": FORMAT, "attrs": attrs | {"saved": datetime.now(UTC).isoformat()}}
    table = pa.Table.from_pandas(curves, preserve_index=False, nthreads=1)
    metadata = {**table.schema.metadata, _KEY: json.dumps(about, default=_as_json)}
    with replacing(path) as file:
        pq.write_table(table.replace_schema_metadata(metadata), file, compression="zstd")


def read_curves(path: str | Path) -> pd.DataFrame:
    """Saved curves. Their `attrs` are those of the run, with its `parameters` and the time it was `saved`."""
    if not Path(path).is_file():
        raise ValueError(f"There is no file {str(path)!r}.")
    if (about := _about(Path(path))) is None:
        raise ValueError(f"{path} does not hold curves that alauc saved.")
    if about["format"] != FORMAT:
        raise ValueError(f"{path} has format {about['format']}, and this alauc reads {FORMAT}.")
    curves = pd.read_parquet(path)
    curves.attrs = about["attrs"]
    return curves


def is_saved(path: Path) -> bool:
    return _about(path) is not None


def _about(path: Path) -> dict[str, Any] | None:
    try:
        return json.loads((pq.read_schema(path).metadata or {})[_KEY])
    except (KeyError, OSError, pa.ArrowException):
        return None


def _as_json(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else str(value)
