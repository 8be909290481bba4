import json
import shutil

import nbformat
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from page_checks import DESKTOP, PHONE, faults

from alauc.cli.main import main
from alauc.present.markup import plain, to_html, without_tags
from alauc.site import catalog
from alauc.site.report import publish

HOSTILE = "=<script>alert(1)</script> *a_b* [c](d) &amp; 5%"
NOTEBOOK = r"""# ---
# jupyter:
#   alauc:
#     nav: Sample
#     variants:
#       sample-big: {nav: Big, parameters: {n: 100}}
# ---

# %% [markdown]
# # A sample
#
# $h_{x+} * h_{x-}$ is in [a table](sample.ipynb#cells), not on [this page](absent.ipynb).

# %%
import warnings

import pandas as pd
from matplotlib.figure import Figure

from alauc.present.notebook import check_parameters, plain, say, show_figure, show_table

# %% tags=["parameters"]
n = 15
text = "plain"

# %%
check_parameters(globals())
if n < 0:
    raise ValueError("n must not be negative.")
warnings.warn("a warning")
say(f"n is {n}. {plain(text)}")
show_table(pd.DataFrame({text: [text], "third": [n / 45]}, index=[text]), "cells", plain(text))
figure = Figure()
figure.add_subplot().plot([0, n])
show_figure(figure, "line", "A line.", alt=text)
"""


def read(path):
    return BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")


@pytest.fixture
def source(tmp_path):
    (tmp_path / "sample.py").write_text(NOTEBOOK, "utf-8")
    return str(tmp_path / "sample.py")


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    (folder / "sample.py").write_text(NOTEBOOK, "utf-8")
    options = ["--out", folder / "site", "--figures", folder / "figures", "--update-notebooks"]
    assert main(["report", *map(str, [folder / "sample.py", *options])]) == 0
    return folder / "site"


def test_a_notebook_and_its_variant_share_a_menu_and_an_index(site):
    for name in ["index", "sample", "sample-big"]:
        links = read(site / f"{name}.html").select("nav.wide > ul > li > a")
        assert [link["href"] for link in links] == ["sample.html", "sample-big.html"]
    assert "n is 15." in read(site / "sample.html").text
    assert "n is 100." in read(site / "sample-big.html").text


def test_formulas_links_and_code_are_set_for_reading(site):
    page = read(site / "sample.html")
    assert len(page.select("math msub")) == 2
    assert [link["href"] for link in page.select("main > p a")] == ["sample.html#cells"]
    assert page.select("details:not([open]) pre") == page.select("pre") != []


def test_tables_and_figures_can_be_downloaded(site):
    assert pd.read_csv(site / "tables/sample-cells.csv")["third"].item() == pytest.approx(1 / 3, abs=1e-12)
    assert r"plain & plain & 0.333 \\" in (site / "tables/sample-cells.tex").read_text("utf-8")
    assert "<svg" in (site / "figures/sample-line.svg").read_text("utf-8")
    assert (site / "figures/sample-line.pdf").read_bytes().startswith(b"%PDF")
    assert r"\label{tab:sample-big-cells}" in (site / "tables/sample-big-cells.tex").read_text("utf-8")
    png = (site.parent / "figures/sample-line.png").read_bytes()
    assert png.startswith(b"\x89PNG") and png == (site / "figures/sample-line.png").read_bytes()


def test_the_updated_pair_has_outputs_and_nothing_of_this_machine(site):
    text = (site.parent / "sample.ipynb").read_text("utf-8")
    nbformat.validate(json.loads(text))
    assert "n is 15." in text and "image/png" in text
    for trace in ["papermill", "UserWarning", "ipykernel", "downloads", str(site.parent)]:
        assert trace not in text


@pytest.mark.parametrize("width", [DESKTOP, PHONE])
def test_the_index_and_a_page_work_offline(site, browser, width):
    assert faults(browser, site / "index.html", width) + faults(browser, site / "sample.html", width) == []


def test_the_page_checks_notice_faults(browser, tmp_path):
    broken = (
        '<main id="m"><img src="gone.png"><a href="#no">x</a><div><table width="3000"><td>x</table></div>'
    )
    (tmp_path / "broken.html").write_text(broken, "utf-8")
    found = "\n".join(faults(browser, tmp_path / "broken.html", DESKTOP))
    for fault in ["failed request", "console", "clipped table", "no alt text", "dead link", "wider than"]:
        assert fault in found


def test_a_published_page_stands_alone_and_keeps_text_formatted(source, tmp_path):
    page = read(publish(source, {"text": HOSTILE}, tmp_path / "out"))
    assert not page.select("script, nav")
    shown = [page.td.text, page.select_one("tbody th").text, page.select("thead th")[1].text, page.img["alt"]]
    assert shown == [HOSTILE] * 4
    assert HOSTILE in page.figcaption.text and f"n is 15. {HOSTILE}" in page.main.text


def test_a_failed_page_is_withdrawn_and_the_others_stay(site, source, tmp_path, capsys):
    out = shutil.copytree(site, tmp_path / "site")
    assert main(["report", source, "-p", "n", "-1", "--out", str(out)]) == 1
    assert "alauc report: sample: n must not be negative.\n" in capsys.readouterr().err
    assert not (out / "sample.html").exists()
    assert [link.text for link in read(out / "sample-big.html").select("nav.wide a")] == ["Big"]


@pytest.mark.parametrize("name", ["index.html", "notebooks/sample.ipynb"])
def test_files_that_are_not_ours_are_never_overwritten(source, tmp_path, name, capsys):
    mine, content = tmp_path / "out" / name, nbformat.writes(nbformat.v4.new_notebook())
    mine.parent.mkdir(parents=True)
    mine.write_text(content, "utf-8")
    assert main(["report", source, "--out", str(tmp_path / "out")]) == 1
    assert "would be overwritten" in capsys.readouterr().err and mine.read_text("utf-8") == content


@pytest.mark.parametrize(
    "arguments, message",
    [
        (["toor"], "Did you mean 'tour'"),
        (["tour", "-p", "n_point", "50"], "Did you mean 'n_points'"),
        (["tour", "-p", "n_points", "many"], "n_points must be a whole number"),
        (["-p", "datasets", "vote,iris"], "Unknown data set 'iris'"),
        (["-p", "samplers", "best"], "Unknown sampler 'best'"),
        (["--tiny", "--update-notebooks"], "stores the default run"),
        (["missing.ipynb"], "missing.ipynb"),
    ],
)
def test_mistakes_fail_before_anything_runs(arguments, message, tmp_path, capsys):
    assert main(["report", *arguments, "--out", str(tmp_path / "out")]) == 1
    assert message in capsys.readouterr().err and not (tmp_path / "out").exists()


def test_a_parameter_goes_to_the_notebooks_that_have_it(source):
    pages = catalog.plan([source, "tour"], {"n": "7", "n_points": "50"})
    assert {page.name: page.parameters for page in pages} == {"sample": {"n": 7}, "tour": {"n_points": 50}}


@pytest.mark.parametrize("text", [HOSTILE, "$1 or $2", "a\n# b", "`x` | ~y~ \\"])
def test_plain_text_survives_markdown(text):
    assert without_tags(to_html(plain(text))).strip() == text
