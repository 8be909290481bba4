"""Imports point down the layers, never back."""

import ast
import sys
from importlib.util import resolve_name
from pathlib import Path

import pytest

import alauc

ROOT = Path(alauc.__file__).parents[1]
LAYERS = [
    "common",
    "files",
    "learn",
    "samplers",
    "store",
    "experiment",
    "upkeep",
    "present",
    "labelling",
    "studies",
    "site",
    "cli",
]


def imported(path):
    """Every name that a file imports, inside functions too, in full."""
    package = ".".join(path.relative_to(ROOT).parts[:-1])
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


def test_the_core_needs_only_numpy_and_scipy():
    libraries = {name.partition(".")[0] for name in imported(ROOT / "alauc_core.py")}
    assert libraries - sys.stdlib_module_names == {"numpy", "scipy"}


def test_every_module_is_in_a_layer():
    places = {path.relative_to(ROOT / "alauc").parts[0] for path in (ROOT / "alauc").rglob("*.py")}
    assert places == {*LAYERS, "__init__.py", "__main__.py"}


@pytest.mark.parametrize("layer", LAYERS[:-1])
def test_no_layer_imports_one_above_it(layer):
    allowed = tuple(f"alauc.{lower}" for lower in LAYERS[: LAYERS.index(layer) + 1])
    wrong = [
        f"{path.name} imports {name}"
        for path in (ROOT / "alauc" / layer).rglob("*.py")
        for name in imported(path)
        if name.partition(".")[0] == "alauc" and not name.startswith(allowed)
    ]
    assert wrong == []


def test_no_package_outgrows_its_job():
    sizes = {
        init.parent.name: len([*init.parent.glob("[!_]*.py")]) for init in ROOT.glob("alauc/**/__init__.py")
    }
    assert {name: size for name, size in sizes.items() if size > 16} == {}
