"""The trials that this machine has computed, one file each."""

import os
import random
import re
import shutil
import warnings
import zlib
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from alauc.common.atomic import replacing
from alauc.store.trials import Place, Trial

FORMAT = 1


class Cache:
    """One experiment's folder. A file is a CRC-32 of its place and content, then rows and AUCs."""

    def __init__(self, key: str, code: str | None) -> None:
        """Code with no fingerprint has no folder, so nothing is loaded or saved."""
        root = Path(os.environ.get("ALAUC_CACHE") or user_cache_path("alauc"))
        self.folder = None if code is None else root / f"trials-v{FORMAT}" / f"{key}-{code}"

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
            with replacing(path, durable=False) as file:
                file.write(_checksum(path, content) + content)
        except OSError as error:
            message = f"Trials are not being cached ({error.strerror}). This run goes on; see ALAUC_CACHE."
            warnings.warn(message, stacklevel=1)

    def any_trial(self) -> tuple[Place, Trial] | None:
        """One of the stored trials, at random, so that repeated runs come to check them all."""
        paths = list(self.folder.glob("[0-9]*-[0-9]*.trial")) if self.folder else []
        for path in random.SystemRandom().sample(paths, len(paths)):
            fold, repeat = map(int, re.findall(r"\d+", path.stem)[:2])
            if trial := self.load((fold, repeat)):
                return (fold, repeat), trial
        return None

    def clear(self) -> None:
        """Forget every trial. A folder that cannot be emptied is not used again."""
        if self.folder is not None:
            shutil.rmtree(self.folder, ignore_errors=True)
            self.folder = None if self.folder.exists() else self.folder


def _file_name(place: Place) -> str:
    return "{}-{}.trial".format(*place)


def _checksum(path: Path, content: bytes) -> bytes:
    return zlib.crc32(f"{path.parent.name}/{path.name}".encode() + content).to_bytes(4, "little")
