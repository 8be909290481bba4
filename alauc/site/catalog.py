"""Which pages a report has, as each notebook declares under `alauc` in its metadata."""

import re
from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import jupytext
from nbformat import NotebookNode

from alauc.common.bundled import bundled
from alauc.common.checks import check_choice
from alauc.present.parameters import checked, declared_types


@dataclass(frozen=True)
class Page:
    """One run of one notebook."""

    name: str
    source: Path
    notebook: NotebookNode
    nav: str
    parameters: dict[str, Any]
    tiny: bool = False

    @property
    def settings(self) -> dict[str, Any]:
        return self.notebook.metadata.get("alauc", {})

    @property
    def types(self) -> dict[str, Any]:
        cells = [cell for cell in self.notebook.cells if "parameters" in cell.metadata.get("tags", [])]
        return declared_types(cells[0].source) if cells else {}

    @property
    def is_variant(self) -> bool:
        return self.name != self.source.stem


def bundled_notebooks() -> dict[str, Path]:
    return {path.stem: path for path in sorted(bundled("notebooks").glob("*.py"))}


def pages_of(source: Path) -> list[Page]:
    """A notebook's own page, then its variants."""
    notebook = jupytext.read(source)
    settings = notebook.metadata.get("alauc", {})
    pages = [Page(source.stem, source, notebook, settings.get("nav", source.stem), {})]
    for name, variant in settings.get("variants", {}).items():
        titled = _with_title(notebook, variant["title"]) if "title" in variant else notebook
        pages.append(Page(name, source, titled, variant.get("nav", name), dict(variant["parameters"])))
    return pages


def _with_title(notebook: NotebookNode, title: str) -> NotebookNode:
    notebook = deepcopy(notebook)
    for cell in notebook.cells:
        if cell.cell_type == "markdown" and (heading := re.search(r"^# .+", cell.source, re.MULTILINE)):
            cell.source = cell.source.replace(heading[0], f"# {title}", 1)
            break
    return notebook


def plan(names: Sequence[str], parameters: Mapping[str, Any], tiny: bool = False) -> list[Page]:
    """The pages for these notebooks, variants or files (all if none), each given the parameters it takes."""
    pages: dict[str, Page] = {}
    for name in names or bundled_notebooks():
        for page in _find(name):
            if page.name != name and page.is_variant and parameters and names:
                continue  # whoever names a notebook and sets its parameters wants that one run
            if page.name != name and parameters.keys() & page.parameters.keys():
                continue  # what set this variant apart is overridden
            if pages.setdefault(page.name, page).source != page.source:
                raise ValueError(f"Two notebooks would both become {page.name}.html. Rename one.")
    known = sorted({name for page in pages.values() for name in page.types})
    for name in parameters:
        check_choice("parameter", name, known)
    return [_with_parameters(page, parameters, tiny) for page in pages.values()]


def _find(name: str) -> list[Page]:
    sources = bundled_notebooks()
    if name in sources:
        return pages_of(sources[name])
    pages = {page.name: page for source in sources.values() for page in pages_of(source)}
    if Path(name).suffix in (".py", ".ipynb"):
        own, *variants = pages_of(Path(name).resolve(strict=True))
        # A copy of one of our notebooks still declares its variants, which are our pages and not the copy's.
        return [own, *(one for one in variants if pages.get(one.name, one).source == one.source)]
    check_choice("notebook", name, pages)
    return [pages[name]]


def _with_parameters(page: Page, parameters: Mapping[str, Any], tiny: bool) -> Page:
    types = page.types
    given = {name: value for name, value in parameters.items() if name in types}
    small = page.settings.get("tiny", {}) if tiny else {}
    try:
        values = checked({**small, **page.parameters, **given}, types)
    except ValueError as error:
        raise ValueError(f"{page.name}: {error}") from None
    nav = page.nav
    if "n_initial" in given:  # the paper's figures and tables all have one start
        nav = re.sub(r": (Figure|Table).*", "", nav)
    return replace(page, parameters=values, nav=nav, tiny=tiny)
