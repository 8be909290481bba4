"""`alauc notebook`: a copy of a notebook, for papermill or Jupyter."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import nbformat

from alauc.site.catalog import bundled_notebooks, pages_of


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("name", choices=bundled_notebooks())
    parser.add_argument("-o", "--out", type=Path, metavar="FILE", help="default: NAME.ipynb in this folder")


def main(arguments: Namespace) -> None:
    path = arguments.out or Path(f"{arguments.name}.ipynb")
    if path.exists():
        raise ValueError(f"{path} would be overwritten. Name another file with -o.")
    notebook = pages_of(bundled_notebooks()[arguments.name])[0].notebook
    notebook.metadata.pop("jupytext", None)  # else saving it in Jupyter would write a .py twin
    path.write_text(nbformat.writes(notebook), encoding="utf-8")
    print(path)
