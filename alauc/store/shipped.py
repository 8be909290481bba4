"""The results that ship with alauc: a Parquet file for each experiment, and a manifest of them."""

import hashlib
import io
import json
import os
import warnings
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from alauc.common.atomic import replacing
from alauc.common.bundled import bundled
from alauc.store.migration import from_format_1
from alauc.store.trials import Trial, Trials, curve_columns

FORMAT = 2  # of the manifest
CURVES_FORMAT = 1  # of the Parquet files


def results_folder() -> Path:
    return Path(os.environ.get("ALAUC_RESULTS") or bundled("data/results"))


def read_manifest() -> dict[str, Any]:
    path = results_folder() / "manifest.json"
    if not path.exists():
        return {"format": FORMAT, "experiments": {}}
    return dict(_parse(path, path.read_text(encoding="utf-8")))


@lru_cache(maxsize=1)
def _parse(path: Path, text: str) -> dict[str, Any]:
    manifest = json.loads(text)
    if manifest["format"] not in (1, FORMAT):
        raise ValueError(f"{path} has format {manifest['format']}, and this alauc reads 1 and {FORMAT}.")
    return from_format_1(manifest) if manifest["format"] == 1 else manifest


def write_manifest(manifest: dict[str, Any]) -> None:
    """An experiment to a line, so that a change reads well in a diff."""
    head = json.dumps({name: value for name, value in manifest.items() if name != "experiments"}, indent=1)
    lines = (f'  "{key}": {json.dumps(entry)}' for key, entry in manifest["experiments"].items())
    text = head[:-2] + ',\n "experiments": {\n' + ",\n".join(lines) + "\n }\n}\n"
    with replacing(results_folder() / "manifest.json") as file:
        file.write(text.encode())


def shipped_trials(entry: dict[str, Any], code: str | None) -> Trials:
    """Nothing, unless this is the code that made the results."""
    if code is None or entry["code"] != code:
        return {}
    try:
        return read_results(entry)
    except (OSError, ValueError) as error:
        warnings.warn(f"{error} Its trials will be computed.", stacklevel=1)
        return {}


def read_results(entry: dict[str, Any]) -> Trials:
    content = (results_folder() / entry["file"]).read_bytes()
    if hashlib.sha256(content).hexdigest() != entry["sha256"]:
        raise ValueError(f"{entry['file']} does not match its checksum in the manifest.")
    table = pq.ParquetFile(io.BytesIO(content)).read(use_threads=False)
    fold, repeat, auc = (table[name].to_numpy() for name in ("fold", "repeat", "auc"))
    queried = table["queried"].fill_null(-1).to_numpy()
    starts = np.flatnonzero(queried < 0).tolist()
    spans = zip(starts, [*starts[1:], len(auc)], strict=True)
    return {(int(fold[a]), int(repeat[a])): Trial(queried[a + 1 : b], auc[a:b]) for a, b in spans}


def write_results(file: str, trials: Trials, n_initial: int) -> str:
    """Returns the file's checksum."""
    columns = curve_columns(trials, n_initial)
    columns["queried"] = pa.array(columns["queried"], pa.int32(), mask=columns["queried"] < 0)
    counters = dict.fromkeys(["fold", "repeat", "n_labeled"], "DELTA_BINARY_PACKED")
    buffer = io.BytesIO()
    pq.write_table(  # a fifth smaller than with the defaults
        pa.table(columns, metadata={"alauc_format": str(CURVES_FORMAT)}),
        buffer,
        compression="brotli",
        compression_level=11,
        use_dictionary=False,
        column_encoding=counters | {"queried": "BYTE_STREAM_SPLIT"},
        write_statistics=False,
        store_schema=False,
    )
    with replacing(results_folder() / file) as out:
        out.write(buffer.getvalue())
    return hashlib.sha256(buffer.getvalue()).hexdigest()
