"""The examples in the README and the docs run, their links lead somewhere, and their figures are current."""

import re
import subprocess
import sys
from itertools import product
from pathlib import Path

import pandas as pd
import pytest
from nbformat import v4, write

import alauc
from alauc.experiment.summary import summarize
from alauc.learn.datasets import UCI
from alauc.learn.encoding import Encoder
from alauc.present.markup import QUOTE
from alauc.present.tables import signed
from alauc.site.quotes import refreshed
from alauc.store import shipped as store
from alauc.store.recipes import describe

ROOT = Path(__file__).parents[1]
PAGES = {
    page.relative_to(ROOT).as_posix(): page.read_text(encoding="utf-8")
    for page in [ROOT / "README.md", ROOT / "data/README.md", *sorted(ROOT.glob("docs/*.md"))]
}
EXAMPLE = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)  # a block marked "py" is not run


@pytest.mark.parametrize("page", [page for page, text in PAGES.items() if EXAMPLE.search(text)])
def test_a_pages_examples_run_in_order(page, tmp_path):
    (tmp_path / "examples.py").write_text("\n".join(EXAMPLE.findall(PAGES[page])), encoding="utf-8")
    result = subprocess.run([sys.executable, "examples.py"], cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("page", PAGES)
def test_links_to_files_resolve(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", PAGES[page], flags=re.DOTALL)
    targets = re.findall(r"\]\((?!\w+:)([^)#\s]+)", prose)
    assert [target for target in targets if not ((ROOT / page).parent / target).exists()] == []


@pytest.mark.parametrize("page", PAGES)
def test_links_to_headings_resolve(page):
    for target, anchor in re.findall(r"\]\(([\w./-]+\.md)?#([^)]+)\)", PAGES[page]):
        text = ((ROOT / page).parent / target).read_text(encoding="utf-8") if target else PAGES[page]
        headings = re.findall(r"^#+ (.+)", text, re.MULTILINE)
        assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES)
def test_quotes_are_those_of_the_stored_notebooks(page):
    assert refreshed(ROOT / page, ROOT / "notebooks") == PAGES[page], "run `make notebooks`"


def test_a_stale_quote_is_replaced_and_its_links_lead_to_the_notebooks(tmp_path):
    said = v4.new_output(
        "display_data", {"text/markdown": "See [it](b.ipynb)."}, metadata={QUOTE: "headline"}
    )
    (tmp_path / "notebooks").mkdir()
    write(v4.new_notebook(cells=[v4.new_code_cell(outputs=[said])]), tmp_path / "notebooks/a.ipynb")
    page = "Before\n<!-- a: headline -->\n{}\n<!-- end -->\nAfter\n"
    (tmp_path / "README.md").write_text(page.format("All is well."))
    text = refreshed(tmp_path / "README.md", tmp_path / "notebooks")
    assert text == page.format("See [it](notebooks/b.ipynb).")


def shipped_summary(datasets, samplers, learner):
    """Read through the manifest, so that nothing is ever computed."""
    settings = {"learner": describe(learner), "encoder": describe(Encoder())}
    settings |= {"n_initial": 15, "n_candidates": 100, "candidate_filter": "closest", "batch_size": 1}
    entries, parts = store.read_manifest()["experiments"].values(), []
    for name, sampler in product(datasets, samplers):
        wanted = settings | {"source": name, "sampler": describe(alauc.SAMPLERS[sampler])}
        wanted["folds"] = 7 if name == "breast-cancer" else 10
        [entry] = [entry for entry in entries if wanted.items() <= entry["recipe"].items()]
        columns = store.curve_columns(store.read_results(entry), 15)
        parts.append(pd.DataFrame(columns).assign(dataset=name, sampler=sampler))
    return summarize(pd.concat(parts))


def test_the_headline_figures_are_those_of_the_shipped_results():
    main = shipped_summary(UCI, ["estauc", "random"], alauc.PAPER_SVM)
    assert f"Its area is {signed(main.overall.area['estauc'])} and" in PAGES["README.md"]
