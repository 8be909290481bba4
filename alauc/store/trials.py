"""Stored trials: the user's cache, one file a trial, and the results that ship with alauc."""

import hashlib
import io
import json
import os
import warnings
import zlib
from functools import lru_cache
from pathlib import Path
from typing import Any
from uuid import uuid4

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from platformdirs import user_cache_path

from alauc.common.bundled import bundled
from alauc.experiment.identity import Experiment
from alauc.experiment.trial import Trial

FORMAT = 1
Place = tuple[int, int]  # fold, repeat
Trials = dict[Place, Trial]


def write_whole(path: Path, content: bytes) -> None:
    """A reader sees the old file or the new one, whenever the writer dies."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid4().hex}.draft")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


class Cache:
    """One experiment's folder. A file is a CRC-32 of its place and content, then rows and AUCs."""

    def __init__(self, experiment: Experiment) -> None:
        root = Path(os.environ.get("ALAUC_CACHE") or user_cache_path("alauc"))
        code = experiment.code()
        self.folder = None if code is None else root / f"trials-v{FORMAT}" / f"{experiment.key}-{code}"

    def load(self, place: Place) -> Trial | None:
        if self.folder is None:
            return None
        try:
            content = (path := self.folder / _file_name(place)).read_bytes()
        except OSError:
            return None
        if len(content) < 12 or content[:4] != _checksum(path, content[4:]):
            return None
        n = (len(content) - 12) // 12
        return Trial(np.frombuffer(content, "<i4", n, 4), np.frombuffer(content, "<f8", n + 1, 4 + 4 * n))

    def save(self, place: Place, trial: Trial) -> None:
        if self.folder is None:
            return
        path = self.folder / _file_name(place)
        content = trial.queried.astype("<i4").tobytes() + trial.auc.astype("<f8").tobytes()
        try:
            write_whole(path, _checksum(path, content) + content)
        except OSError as error:
            message = f"Trials are not being cached ({error.strerror}). This run goes on; see ALAUC_CACHE."
            warnings.warn(message, stacklevel=1)


def _file_name(place: Place) -> str:
    return "{}-{}.trial".format(*place)


def _checksum(path: Path, content: bytes) -> bytes:
    return zlib.crc32(f"{path.parent.name}/{path.name}".encode() + content).to_bytes(4, "little")


def results_folder() -> Path:
    return Path(os.environ.get("ALAUC_RESULTS") or bundled("data/results"))


def read_manifest() -> dict[str, Any]:
    path = results_folder() / "manifest.json"
    manifest = (
        _parse(path.read_text(encoding="utf-8")) if path.exists() else {"format": FORMAT, "experiments": {}}
    )
    if manifest["format"] != FORMAT:
        raise ValueError(f"{path} has format {manifest['format']}, and this alauc reads format {FORMAT}.")
    return dict(manifest)


_parse = lru_cache(maxsize=1)(json.loads)


def write_manifest(manifest: dict[str, Any]) -> None:
    """An experiment to a line, so that a change reads well in a diff."""
    head = json.dumps({name: value for name, value in manifest.items() if name != "experiments"}, indent=1)
    lines = (f'  "{key}": {json.dumps(entry)}' for key, entry in manifest["experiments"].items())
    text = head[:-2] + ',\n "experiments": {\n' + ",\n".join(lines) + "\n }\n}\n"
    write_whole(results_folder() / "manifest.json", text.encode())


def shipped_trials(experiment: Experiment, manifest: dict[str, Any]) -> Trials:
    """Nothing, unless the settings, the data and the code are all those that made the results."""
    entry = manifest["experiments"].get(experiment.key)
    if entry is None or entry["code"] != experiment.code(portable=True):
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
        pa.table(columns, metadata={"alauc_format": str(FORMAT)}),
        buffer,
        compression="brotli",
        compression_level=11,
        use_dictionary=False,
        column_encoding=counters | {"queried": "BYTE_STREAM_SPLIT"},
        write_statistics=False,
        store_schema=False,
    )
    write_whole(results_folder() / file, buffer.getvalue())
    return hashlib.sha256(buffer.getvalue()).hexdigest()


def curve_columns(trials: Trials, n_initial: int) -> dict[str, Any]:
    """A row for each trial and size of L, with −1 as the row queried for the initial model."""
    places = sorted(trials)
    lengths = np.array([len(trials[place].auc) for place in places])
    fold, repeat = np.repeat(np.array(places), lengths, axis=0).T
    step = np.arange(lengths.sum()) - np.repeat(lengths.cumsum() - lengths, lengths)
    queried = np.full(len(step), -1)
    queried[step > 0] = np.concatenate([trials[place].queried for place in places])
    auc = np.concatenate([trials[place].auc for place in places])
    return {"fold": fold, "repeat": repeat, "n_labeled": n_initial + step, "auc": auc, "queried": queried}
