"""An executed notebook as one HTML page, with its figures and tables as files beside it."""

import re
import struct
from base64 import b64decode
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from bs4 import BeautifulSoup, Tag
from bs4.element import NavigableString, PreformattedString
from nbconvert import TemplateExporter
from nbformat import NotebookNode
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from alauc.present.export.latex import label
from alauc.present.markup import EXHIBIT, to_html, to_inline_html, without_tags
from alauc.present.parameters import declared_types

SECTIONS = ("Start", "Replication", "Extensions", "Your data", "Other")
CORE = "alauc_core"  # a page of every site, outside the menu
_TEMPLATES = Path(__file__).with_name("templates")
_SCREEN_PIXELS_PER_IMAGE_PIXEL = 0.7
_VERDICTS = {
    **dict.fromkeys(["holds", "passes"], "yes"),
    **dict.fromkeys(["does not hold", "fails"], "no"),
    **dict.fromkeys(["cannot tell", "open"], "unsure"),
}


@dataclass(frozen=True)
class Entry:
    """A page's line in the menu and the index."""

    name: str
    href: str
    nav: str
    section: str
    title: str


def title_of(notebook: NotebookNode, default: str) -> str:
    prose = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    heading = re.search(r"^# (.+)", prose, re.MULTILINE)
    return without_tags(to_inline_html(heading[1])) if heading else default


def write_page(notebook: NotebookNode, entry: Entry, menu: Sequence[Entry], out: Path) -> None:
    resources = {
        "entry": entry,
        "menu": menu,
        "blocks": _blocks(notebook, entry.name, out),
        "version": version("alauc"),
        "code_style": HtmlFormatter(style="xcode").get_token_style_defs(".code"),
    }
    soup = BeautifulSoup(_exporter().from_notebook_node(notebook, resources)[0], "html.parser")
    _link_pages(soup, {page.name: page.href for page in menu} | ({CORE: f"{CORE}.html"} if menu else {}))
    _list_headings(soup)
    _mark_verdicts(soup)
    for table in soup.select("main table"):
        _lay_out(table, soup)
    for code in soup.find_all("pre", class_="code"):  # last, and unparsed, since it is most of the tags
        code.string = PreformattedString(
            highlight(code.get_text(), PythonLexer(), HtmlFormatter(nowrap=True))
        )
    (out / entry.href).write_text(str(soup), encoding="utf-8")


@cache
def _exporter() -> TemplateExporter:
    return TemplateExporter(
        template_file="page.html.j2",
        extra_template_paths=[str(_TEMPLATES)],
        filters={"markdown": to_html, "inline_markdown": to_inline_html},
    )


def exhibits(notebook: NotebookNode) -> list[NotebookNode]:
    outputs = (output for cell in notebook.cells for output in cell.get("outputs", []))
    return [output for output in outputs if EXHIBIT in output.get("data", {})]


def _blocks(notebook: NotebookNode, page: str, out: Path) -> list[dict[str, Any]]:
    """What the template shows, in order. Code cells with nothing between them share one fold."""
    names = [output.data[EXHIBIT]["name"] for output in exhibits(notebook)]
    if repeated := {name for name in names if names.count(name) > 1}:
        raise ValueError(f"{page}: two figures or tables are named {', '.join(sorted(repeated))}.")
    blocks: list[dict[str, Any]] = []
    for cell in notebook.cells:
        tags = cell.metadata.get("tags", [])
        if cell.cell_type == "markdown":
            blocks.append({"kind": "markdown", "text": cell.source})
        elif cell.cell_type == "code" and cell.source.strip():
            if "hide-code" not in tags:
                _add_code(blocks, cell.source, tags)
            for output in cell.outputs:
                if not output.get("metadata", {}).get("alauc_caption"):
                    blocks.append(_output_block(output, page, out))
    return blocks


def _add_code(blocks: list[dict[str, Any]], source: str, tags: Sequence[str]) -> None:
    shown = "show-code" in tags
    if shown or not blocks or blocks[-1]["kind"] != "folded":
        blocks.append({"kind": "code" if shown else "folded", "sources": [], "label": "Code"})
    blocks[-1]["sources"].append(source)
    if "parameters" in tags:
        blocks[-1]["label"] = "Settings and code"
    if "injected-parameters" in tags:
        blocks[-1]["label"] = f"Settings and code (changed: {', '.join(declared_types(source))})"
    if "claims" in tags:
        blocks[-1]["label"] += ", with every claim's checks"


def _output_block(output: NotebookNode, page: str, out: Path) -> dict[str, Any]:
    data = output.get("data", {})
    if EXHIBIT in data:
        return _exhibit_block(data, page, out)
    for kind, mime in [("html", "text/html"), ("markdown", "text/markdown"), ("png", "image/png")]:
        if mime in data:
            return {"kind": kind, "text": data[mime]}
    return {"kind": "text", "text": output.get("text") or data.get("text/plain", "")}


def _exhibit_block(data: Mapping[str, Any], page: str, out: Path) -> dict[str, Any]:
    block = dict(data[EXHIBIT])
    files = {suffix: b64decode(content) for suffix, content in block["downloads"].items()}
    if block["kind"] == "figure":
        files["png"] = b64decode(data["image/png"])
        block["sizes"] = {suffix: _size(png) for suffix, png in files.items() if suffix.endswith("png")}
    else:
        block["html"] = data["text/html"]
        own, unique = (label(name).encode() for name in (block["name"], f"{page}-{block['name']}"))
        files["tex"] = files["tex"].replace(own, unique)
    block["files"] = list(files)
    block["stem"] = f"{block['kind']}s/{page}-{block['name']}"
    (out / block["stem"]).parent.mkdir(exist_ok=True)
    for suffix, content in files.items():
        (out / f"{block['stem']}.{suffix}").write_bytes(content)
    return block


def _size(png: bytes) -> list[int]:
    return [round(side * _SCREEN_PIXELS_PER_IMAGE_PIXEL) for side in struct.unpack(">II", png[16:24])]


def _link_pages(soup: BeautifulSoup, hrefs: Mapping[str, str]) -> None:
    """Point links to notebooks at their pages. A link to a page that was not built becomes plain text."""
    for link in soup.select("main a[href]"):
        if str(link["href"]).startswith("../"):  # a file of the repository; the site has the core alone
            link["href"] = f"{Path(str(link['href'])).stem}.html"
        if target := re.fullmatch(r"([\w-]+)\.(?:ipynb|html)(#.*)?", str(link["href"])):
            if target[1] in hrefs:
                link["href"] = hrefs[target[1]] + (target[2] or "")
            elif target[1] != "index":
                link.unwrap()


def _list_headings(soup: BeautifulSoup) -> None:
    seen = {str(tag["id"]) for tag in soup.select("main figure[id]")}
    for heading in soup.select("main :is(h1, h2, h3, h4)[id]"):
        while heading["id"] in seen:
            heading["id"] = f"{heading['id']}-"
        seen.add(str(heading["id"]))
    for contents in soup.select("ul.contents"):
        for heading in soup.select("main h2[id]"):
            item = soup.new_tag("li")
            item.append(soup.new_tag("a", href=f"#{heading['id']}", string=heading.get_text()))
            contents.append(item)


def _mark_verdicts(soup: BeautifulSoup) -> None:
    for tag in soup.find_all(["strong", "b"]):
        if verdict := _VERDICTS.get(tag.get_text().lower()):
            tag["class"] = f"verdict {verdict}"
            if isinstance(after := tag.next_sibling, NavigableString):
                after.replace_with(after.removeprefix("."))  # a badge needs no full stop


def _lay_out(table: Tag, soup: BeautifulSoup) -> None:
    """Numbers go right and never wrap; prose goes left and does. A wide table scrolls."""
    table.wrap(soup.new_tag("div", attrs={"class": "scroll", "tabindex": "0"}))
    rows = [row.find_all("td") for row in table.select("tbody tr")]
    headers = [row.find_all("th") for row in table.select("thead tr")]
    if len(headers) > 1 and rows and not any(th.get_text() for th in headers[-1][-len(rows[0]) :]):
        _lift_index_names(headers[-2], headers.pop(), len(rows[0]))
    for from_right, column in enumerate(zip(*map(reversed, rows), strict=False), start=1):
        firsts = [text for cell in column if (text := next(cell.stripped_strings, ""))]
        is_numeric = 2 * sum(map(_is_number, firsts)) > len(firsts)
        longest = max(len(cell.get_text()) for cell in column)
        for cell in [*column, *(headers[-1][-from_right:][:1] if headers else [])]:
            cell["class"] = (
                "number" if is_numeric else "prose" if longest > 30 else "words" if longest > 14 else "word"
            )
    if table.select("tbody th") and not table.select("[rowspan]"):
        for cell in table.select("tr > th:first-child"):
            cell["data-row-name"] = ""  # on a phone these stay in view, and so must their header
    if len(headers) == 1 and len(table.select("thead .prose")) > 1 and not table.select("[rowspan]"):
        table["class"] = "cards"  # on a phone each row is a card, as prose cannot be read sideways
        for row in rows:
            for cell, header in zip(reversed(row), reversed(headers[0]), strict=False):
                cell["data-label"] = header.get_text()


def _is_number(text: str) -> bool:
    return bool(re.match(r"\W*\d", text)) and len(re.findall(r"[^\W\d]", text)) <= 6


def _lift_index_names(above: Sequence[Tag], names: Sequence[Tag], n_columns: int) -> None:
    """pandas gives the index's names a row of their own."""
    for place, name in zip(above, names[:-n_columns], strict=False):
        place.string = name.get_text()
    names[0].find_parent("tr").decompose()  # type: ignore[union-attr]
