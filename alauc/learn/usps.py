"""The USPS threes and eights, which alauc does not ship: a local copy, else a download from OpenML.

Only their outline ships: the label of each row, and a hash of the copy behind the shipped curves.
"""

import json
import os
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

import numpy as np
import pandas as pd
from platformdirs import user_cache_path

from alauc.common.atomic import replacing
from alauc.common.bundled import bundled

FILE_NAME = "usps-3-8.csv.gz"
LEAVE_OUT = "ALAUC_WITHOUT_USPS"  # a variable of the environment: see `present.notebook.usable`
OPENML_ID = 41082
OPENML_URL = f"https://api.openml.org/api/v1/json/data/{OPENML_ID}"
ROWS_OF_DIGIT = {3: 824, 8: 708}
PIXELS = [f"pixel{number}" for number in range(1, 257)]


class UspsUnavailable(OSError):
    """There is no local copy of USPS and OpenML did not supply one."""


def outline() -> tuple[pd.Series, str]:
    """Whether each row is a three, and the `Data.digest` of the copy behind the shipped curves."""
    record = json.loads(bundled("data/usps.json").read_text(encoding="utf-8"))
    return pd.Series(list("".join(record["digits"]))) == "3", record["digest"]


def read_usps() -> tuple[pd.DataFrame, pd.Series]:
    """All 708 eights and the first 708 threes (the positive class), interleaved as in the outline."""
    path = usps_path()
    frame = pd.read_csv(path)
    if list(frame) != [*PIXELS, "digit"] or frame["digit"].value_counts().to_dict() != ROWS_OF_DIGIT:
        raise ValueError(f"{path} must hold 824 threes and 708 eights, as pixel1 to pixel256 and digit.")
    is_three = outline()[0]
    rows = np.empty(len(is_three), int)
    for digit, places in (3, is_three), (8, ~is_three):
        rows[places] = np.flatnonzero(frame["digit"] == digit)[: places.sum()]
    return frame[PIXELS].iloc[rows].reset_index(drop=True).astype(float), is_three


def usps_path() -> Path:
    """The file in the folder ALAUC_DATA if it is there, else our download, made now if need be."""
    folder = os.environ.get("ALAUC_DATA")
    if folder and Path(folder, FILE_NAME).is_file():
        return Path(folder, FILE_NAME)
    path = user_cache_path("alauc") / FILE_NAME
    if path.is_file():
        return path
    try:
        if os.environ.get("ALAUC_OFFLINE") == "1" or not _answers(OPENML_URL):
            raise OSError("no connection")
        _download(path)
    except (OSError, ValueError, HTTPException) as error:
        raise UspsUnavailable(
            f"This needs the USPS digits, which could not be fetched from OpenML ({error}). "
            f"Leave out usps, or set ALAUC_DATA to a folder that holds {FILE_NAME}."
        ) from error
    return path


@cache
def _answers(url: str, seconds: float = 4.0) -> bool:
    """Asked once a process, because `fetch_openml` has no time limit and would hang behind a firewall."""
    # A socket's timeout covers neither the name look-up nor the host's other addresses; a thread's does.
    pool = ThreadPoolExecutor(1)
    try:
        pool.submit(lambda: urlopen(url, timeout=seconds).close()).result(seconds)
    except (OSError, HTTPException):
        return False
    finally:
        pool.shutdown(wait=False)
    return True


def _download(path: Path) -> None:
    from sklearn.datasets import fetch_openml

    pixels, classes = fetch_openml(data_id=OPENML_ID, return_X_y=True, as_frame=False, cache=False)
    # OpenML's class names need not be the digits, but no other digit has as many rows as these two.
    names, sizes = np.unique(classes, return_counts=True)
    digits = np.zeros(len(classes), dtype=int)
    for digit, size in ROWS_OF_DIGIT.items():
        if (sizes == size).sum() != 1:
            raise ValueError(f"expected exactly one class of {size} rows, the {digit}s")
        digits[classes == names[sizes == size][0]] = digit
    frame = pd.DataFrame(pixels, columns=PIXELS).assign(digit=digits)[digits > 0]
    with replacing(path) as file:
        frame.to_csv(file, index=False, compression="gzip")
