"""What holds for every notebook in notebooks/, whatever it is about."""

import re
import subprocess
import sys

import jupytext
import nbformat
import pytest
from bs4 import BeautifulSoup
from download_checks import NUMBER, csv_faults, latex_faults
from page_checks import DESKTOP, PHONE, faults
from papermill.translators import PythonTranslator

from alauc.site.catalog import bundled_notebooks, pages_of
from alauc.site.page import SECTIONS
from alauc.site.report import FRONT_PAGE

NOTEBOOKS = bundled_notebooks()
PAGES = [page.name for source in NOTEBOOKS.values() for page in pages_of(source)]
MACHINE_PATH = re.compile(r"(?<![\w.:/])/(home|root|tmp|Users|usr|var|work)/|site-packages|[A-Z]:\\\\Users")


def command(*arguments, folder):
    return subprocess.run([sys.executable, "-m", *arguments], cwd=folder, capture_output=True, text=True)


def cells(notebook):
    return [(cell.cell_type, cell.source, cell.metadata.get("tags", [])) for cell in notebook.cells]


def page_of(folder, name):
    return folder / ("index.html" if name == FRONT_PAGE else f"{name}.html")


def read(path):
    return BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")


def without_images(path):
    return re.sub(r'"[A-Za-z0-9+/=]{200,}(\\n)?"', "", path.read_text(encoding="utf-8"))


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("empty")
    log = command("alauc", "report", "--tiny", folder=folder).stderr
    assert [path.name for path in folder.iterdir()] == ["reports"], log
    return folder / "reports", log


@pytest.mark.parametrize("name", PAGES)
def test_each_page_runs_at_a_tiny_size_from_an_empty_folder(site, name):
    folder, log = site
    assert (folder / "notebooks" / f"{name}.ipynb").exists(), log
    assert "trial run at a tiny size" in page_of(folder, name).read_text(encoding="utf-8")
    assert not MACHINE_PATH.search(without_images(folder / "notebooks" / f"{name}.ipynb"))


@pytest.mark.parametrize("width", [DESKTOP, PHONE])
@pytest.mark.parametrize("name", PAGES)
def test_each_page_reads_with_the_network_off(site, browser, name, width):
    assert faults(browser, page_of(site[0], name), width) == []


@pytest.mark.parametrize("name", PAGES)
def test_each_csv_holds_the_pages_numbers(site, name):
    for figure in read(page_of(site[0], name)).select("figure:has(table)"):
        assert csv_faults(figure.table, site[0] / figure.select_one("a[href$='.csv']")["href"]) == []


def test_every_latex_table_compiles_within_the_text_width(site, tmp_path):
    files = sorted(site[0].glob("tables/*.tex"))
    assert len(files) > len(PAGES) and latex_faults(files, tmp_path) == []


def test_every_figure_is_a_pdf_with_truetype_fonts_and_fits_a_phone(site):
    sources = [source for name in PAGES for source in read(page_of(site[0], name)).select("picture source")]
    assert len(sources) > len(PAGES)
    for source in sources:
        assert int(source["width"]) < 1.15 * PHONE, source["srcset"]  # or its text would be shrunk
        pdf = (site[0] / source["srcset"].replace(".phone.png", ".pdf")).read_bytes()
        assert b"/FontFile2" in pdf and b"/Type3" not in pdf


def test_no_two_pages_share_a_title(site):
    assert len({read(page_of(site[0], name)).h1.get_text() for name in PAGES}) == len(PAGES)


def landing(folder, link):
    page, anchor = link["href"].split("#")
    return read(folder / page).find(id=anchor)


def test_each_claims_link_lands_on_its_numbers_and_names_its_weakest_check(site):
    rows = read(site[0] / "index.html").select("#claims tbody tr")
    assert len(rows) > 10
    for row in rows:
        _, verdict, *check = (cell.get_text() for cell in row.select("td"))
        there = landing(site[0], row.a)
        assert there.select_one("figcaption .verdict").get_text() == verdict
        assert check in [[cell.get_text() for cell in own.select("th, td")][:3] for own in there.select("tr")]


def test_the_headlines_links_land_on_its_numbers(site):
    front = read(site[0] / "index.html")
    links = front.select("#what-we-found ~ :not(#all-eight-samplers-on-real-data ~ *) a[href*='#']")
    assert len(links) >= 5
    for link in links:
        there = landing(site[0], link)
        shown = there.table.get_text(" ") if there.table else ""
        assert set(NUMBER.findall(link.get_text())) <= set(NUMBER.findall(shown))


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_each_notebook_follows_the_conventions(name):
    page = pages_of(NOTEBOOKS[name])[0]
    assert page.settings["section"] in SECTIONS and "tiny" in page.settings
    listed = cells(page.notebook)
    (at,) = [position for position, (_, _, tags) in enumerate(listed) if "parameters" in tags]
    assert listed[at + 1][1].startswith("check_parameters(globals())")
    seen = {parameter.name for parameter in PythonTranslator.inspect(page.notebook.cells[at])}
    assert seen == set(page.types), "papermill overlooks a line with a second =, or | or quotes in its type"
    linked = re.findall(r"\]\(([\w-]+)\.(?:ipynb|html)", page.source.read_text(encoding="utf-8"))
    assert set(linked) <= {*PAGES, "index"}


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_each_pair_agrees_and_carries_its_outputs(name):
    path = NOTEBOOKS[name].with_suffix(".ipynb")
    assert path.exists(), "run `make notebooks`"
    source, executed = jupytext.read(NOTEBOOKS[name]), nbformat.read(path, 4)
    assert cells(executed) == cells(source), "run `make notebooks`"
    assert executed.metadata.alauc == source.metadata.alauc
    code = [cell for cell in executed.cells if cell.cell_type == "code"]
    assert all(cell.execution_count for cell in code) and any(cell.outputs for cell in code)
    assert not MACHINE_PATH.search(without_images(path))


def test_plain_papermill_refuses_a_misspelt_parameter(tmp_path):
    jupytext.write(jupytext.read(NOTEBOOKS["tour"]), tmp_path / "tour.ipynb")
    result = command("papermill", "tour.ipynb", "out.ipynb", "-p", "n_point", "50", folder=tmp_path)
    assert result.returncode != 0 and "Did you mean 'n_points'?" in result.stderr
