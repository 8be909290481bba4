"""Run notebooks and publish them: as a site with a shared menu, or one alone."""

import inspect
import sys
from base64 import b64decode
from collections.abc import Mapping, Sequence
from copy import deepcopy
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode

import alauc_core
from alauc.common.atomic import replacing
from alauc.present.markup import EXHIBIT, plain
from alauc.site.catalog import Page, plan
from alauc.site.execute import execute
from alauc.site.page import CORE, SECTIONS, Entry, exhibits, title_of, write_page

FRONT_PAGE = "verdicts"
_FORMAT = 1  # of the notebooks that a site keeps, from which its pages are made


def publish(notebook: str, parameters: Mapping[str, Any], out: str | Path) -> Path:
    """Run one notebook into `out`/index.html, a page with no menu."""
    values = {name: str(value) if isinstance(value, Path) else value for name, value in parameters.items()}
    page, out = plan([notebook], values)[0], Path(out)
    _claim(out, ["index.html"])
    [(_, executed, _)] = execute([page], out=out)
    if isinstance(executed, str):
        raise ValueError(executed)
    entry = Entry(page.name, "index.html", page.nav, "", title_of(executed, page.name))
    write_page(executed, entry, [], out)
    return out / entry.href


def build(pages: Sequence[Page], out: Path, jobs: int) -> tuple[dict[str, NotebookNode], list[str]]:
    """Add the pages to the site in `out`. Returns those that ran, by name, and why the others failed."""
    _claim(out, ["index.html", f"{CORE}.html", *(f"{page.name}.html" for page in pages)])
    _claim_notebooks(out, pages)
    executed, failures = {}, []
    # The menu's first pages are the slowest, so starting with them keeps every core busy to the end.
    for page, result, seconds in execute(
        sorted(pages, key=lambda page: SECTIONS.index(_section(page))), jobs, out
    ):
        if isinstance(result, str):
            print(f"{page.name} failed", file=sys.stderr)
            failures.append(f"{page.name}: {result}")
            for old in (_kept_path(out, page.name), out / f"{page.name}.html"):
                old.unlink(missing_ok=True)  # it would pass for this run's
        else:
            print(f"{page.name} ran in {seconds:.0f} s", file=sys.stderr)
            executed[page.name] = result
            _keep(page, result, out)
    _write_site(out)
    return executed, failures


def write_figures(executed: Mapping[str, NotebookNode], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for page, notebook in executed.items():
        for output in exhibits(notebook):
            if png := output.data.get("image/png"):
                (folder / f"{page}-{output.data[EXHIBIT]['name']}.png").write_bytes(b64decode(png))


def write_pair(page: Page, executed: NotebookNode) -> None:
    """Save the outputs beside the notebook's .py file, less the downloads that only the site uses."""
    notebook = deepcopy(executed)
    for output in exhibits(notebook):
        del output.data[EXHIBIT]
    nbformat.write(notebook, page.source.with_suffix(".ipynb"))


def _claim(out: Path, files: Sequence[str]) -> None:
    out.mkdir(parents=True, exist_ok=True)
    for path in (out / name for name in files):
        if path.exists() and b'<meta content="alauc ' not in path.read_bytes():
            raise ValueError(f"{path} was not made by alauc and would be overwritten. Choose another folder.")


def _claim_notebooks(out: Path, pages: Sequence[Page]) -> None:
    for path in (_kept_path(out, page.name) for page in pages):
        if path.exists() and "alauc_page" not in nbformat.read(path, 4).metadata:
            raise ValueError(
                f"{path} is not part of a report and would be overwritten. Choose another folder."
            )


def _section(page: Page) -> str:
    return page.settings["section"] if page.settings.get("section") in SECTIONS else SECTIONS[-1]


def _kept_path(out: Path, name: str) -> Path:
    return out / "notebooks" / f"{name}.ipynb"


def _keep(page: Page, executed: NotebookNode, out: Path) -> None:
    """Readers download these, and a later run remakes every page from them so that the menus agree."""
    notebook, path = deepcopy(executed), _kept_path(out, page.name)
    notebook.metadata.alauc_page = {
        "format": _FORMAT,
        "nav": page.nav,
        "tiny": page.tiny,
        "section": _section(page),
        "order": page.settings.get("order", 0),
    }
    with replacing(path) as file:
        file.write(nbformat.writes(notebook).encode())


def _write_site(out: Path) -> None:
    found = {path.stem: nbformat.read(path, 4) for path in out.glob("notebooks/*.ipynb")}
    places = {name: notebook.metadata.get("alauc_page", {}) for name, notebook in found.items()}
    names = [name for name, place in places.items() if place.get("format") == _FORMAT]
    names.sort(key=lambda name: (SECTIONS.index(places[name].section), places[name].order, name))
    menu = [
        Entry(
            name=name,
            href="index.html" if name == FRONT_PAGE else f"{name}.html",
            nav=places[name].nav,
            section=places[name].section,
            title=title_of(found[name], name),
        )
        for name in names
    ]
    if FRONT_PAGE not in names:
        write_page(_plain_index(menu), Entry("index", "index.html", "", "", "Reports"), menu, out)
    for entry in menu:
        write_page(found[entry.name], entry, menu, out)
    write_page(_core(), Entry(CORE, f"{CORE}.html", "", "", f"{CORE}.py"), menu, out)


def _core() -> NotebookNode:
    code = nbformat.v4.new_code_cell(inspect.getsource(alauc_core), metadata={"tags": ["show-code"]})
    return nbformat.v4.new_notebook(cells=[nbformat.v4.new_markdown_cell(f"# `{CORE}.py`"), code])


def _plain_index(menu: Sequence[Entry]) -> NotebookNode:
    lines = ["# Reports"]
    for section in dict.fromkeys(entry.section for entry in menu):
        lines += ["", f"## {section}", ""]
        lines += [
            f"- [{plain(entry.nav)}](<{entry.href}>): {plain(entry.title)}"
            for entry in menu
            if entry.section == section
        ]
    return nbformat.v4.new_notebook(cells=[nbformat.v4.new_markdown_cell("\n".join(lines))])
