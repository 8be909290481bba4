"""Keep the results that the README and the docs quote equal to the notebooks' stored outputs.

A quote stands between `<!-- NOTEBOOK: NAME -->` and `<!-- end -->`. NAME is the one given to `say`.
"""

import os
import re
from pathlib import Path

import nbformat

from alauc.present.markup import QUOTE

_BLOCK = re.compile(r"(<!-- ([\w-]+): ([\w-]+) -->\n).*?(<!-- end -->)", re.DOTALL)
_NOTEBOOK_LINK = re.compile(r"\]\(([\w-]+\.ipynb)[^)]*\)")


def update_quotes(notebooks: Path) -> None:
    """Rewrite the quotes in the README and the docs that stand beside this folder."""
    for document in [*notebooks.parent.glob("README.md"), *notebooks.parent.glob("docs/*.md")]:
        if (text := refreshed(document, notebooks)) != document.read_text(encoding="utf-8"):
            document.write_text(text, encoding="utf-8")


def refreshed(document: Path, notebooks: Path) -> str:
    """The document's text, with each quote as its notebook now has it."""
    folder = Path(os.path.relpath(notebooks, document.parent)).as_posix()

    def fill(block: re.Match[str]) -> str:
        opening, notebook, name, closing = block.groups()
        text = _said(notebooks / f"{notebook}.ipynb", name)
        return opening + _NOTEBOOK_LINK.sub(rf"]({folder}/\1)", text) + "\n" + closing

    return _BLOCK.sub(fill, document.read_text(encoding="utf-8"))


def _said(notebook: Path, name: str) -> str:
    for cell in nbformat.read(notebook, 4).cells:
        for output in cell.get("outputs", []):
            if output.get("metadata", {}).get(QUOTE) == name:
                return str(output.data["text/markdown"])
    raise ValueError(f"The docs quote {name!r}, and {notebook.name} has no output of that name.")
