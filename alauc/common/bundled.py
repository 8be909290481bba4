"""Where the files that ship with alauc are: inside the package in a wheel, beside it in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]
_IN_WHEEL = _PACKAGE / "_bundled"
IS_CHECKOUT = not _IN_WHEEL.is_dir()


def bundled(relative_path: str | Path) -> Path:
    """The path of, say, "data/uci/vote.csv" or "notebooks". It need not exist."""
    return (_PACKAGE.parent if IS_CHECKOUT else _IN_WHEEL) / relative_path
