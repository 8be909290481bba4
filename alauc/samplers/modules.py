"""Importing a user's module from the current folder, as its files stand now."""

import importlib
import sys
import traceback
from pathlib import Path
from types import ModuleType

import psutil

_NEVER_RELOADED = ("alauc", "alauc_core", "__main__")
_sources: dict[str, tuple[Path, bytes | None]] = {}  # of the user's modules, when they were imported
_added_folders: list[str] = []
_importing: list[str] = []


def import_own(name: str) -> ModuleType:
    """A module in the current folder, or an installed one. After an edit it is imported afresh."""
    folder = Path.cwd()
    if not _importing:  # a script may name a sampler of its own, and so be imported while it runs
        _search(str(folder))
        _forget_if_edited(folder)
    importlib.invalidate_caches()
    _importing.append(name)
    # Python would trust its bytecode after an edit that keeps the file's size and second.
    wrote_none, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        module = importlib.import_module(name)
    except (Exception, SystemExit) as error:
        raise ValueError(_why_not(name, error, folder)) from error
    finally:
        sys.dont_write_bytecode = wrote_none
        _importing.pop()
        _sources.update(_imported_from(folder))
    top = name.partition(".")[0]
    if (folder / f"{top}.py").is_file() and top not in (*_sources, *_NEVER_RELOADED):
        raise ValueError(f"Python already has a module called {top!r}. Give {top}.py another name.")
    return module


def _search(folder: str) -> None:
    """Worker processes inherit the path. The folder comes last, so that no file in it hides a library."""
    for earlier in _added_folders:
        if earlier in sys.path:
            sys.path.remove(earlier)
    _added_folders[:] = [] if folder in sys.path else [folder]
    sys.path += _added_folders


def _forget_if_edited(folder: Path) -> None:
    """All together, since one module may hold what it imported from another."""
    present, start = _imported_from(folder), psutil.Process().create_time()
    # One that the user imported, and perhaps altered in memory, stays unless its file has changed since.
    unseen = [path for name, (path, _) in present.items() if name not in _sources and path.is_file()]
    edited = any(present.get(name) != source for name, source in _sources.items())
    if edited or any(path.stat().st_mtime > start for path in unseen):
        for name in {*present, *_sources}:
            sys.modules.pop(name, None)
        _sources.clear()


def _imported_from(folder: Path) -> dict[str, tuple[Path, bytes | None]]:
    tops = {path.stem for path in folder.iterdir()}.difference(_NEVER_RELOADED)
    found = {}
    for name, module in list(sys.modules.items()):
        if (top := name.partition(".")[0]) in tops and module is not None:
            places = [getattr(module, "__file__", None), *getattr(module, "__path__", ())]
            path = Path(next(filter(None, places), "")).absolute()
            if path == folder / f"{top}.py" or path.is_relative_to(folder / top):
                found[name] = path, path.read_bytes() if path.is_file() else None
    return found


def _why_not(name: str, error: BaseException, folder: Path) -> str:
    if isinstance(error, ModuleNotFoundError) and f"{name}.".startswith(f"{error.name}."):
        file = f"{name.replace('.', '/')}.py"
        return f"There is no {file} in the current folder ({folder}), and no installed module {name!r}."
    frames = traceback.extract_tb(error.__traceback__)
    own = [
        frame for frame in frames if frame.name == "<module>" and Path(frame.filename).is_relative_to(folder)
    ]
    place = f" ({Path(own[-1].filename).name}, line {own[-1].lineno})" if own else ""
    return f"Importing {name!r} failed with {type(error).__name__}: {error}{place}"
