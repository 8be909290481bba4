"""The docs' timings are the stored ones, and the command that measures them works."""

import importlib
import json
from pathlib import Path

import pytest


@pytest.fixture
def measure(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[1] / "benchmarks")
    return importlib.import_module("measure")


def test_the_docs_hold_the_stored_figures(measure):
    rows, texts = measure.stored(), [doc.read_text(encoding="utf-8") for doc in measure.DOCS]
    assert {block[2] for text in texts for block in measure.BLOCK.finditer(text)} == set(measure.TABLES)
    assert set(measure.EVERY_ROW) <= set(rows)
    for text in texts:
        assert measure.refreshed(text, rows) == text, "run `python benchmarks/measure.py`"


@pytest.mark.skipif(not Path("/proc/cpuinfo").exists(), reason="the benchmark needs Linux")
def test_only_the_missing_row_is_measured_and_the_doc_gains_it(measure, monkeypatch, tmp_path):
    others = {name: {} for name in measure.EVERY_ROW if name != "ordinary"}
    (tmp_path / "results.json").write_text(json.dumps({"format": measure.FORMAT, "rows": others}))
    (tmp_path / "doc.md").write_text("<!-- measured hard_jobs -->\nstale\n<!-- end measured -->\n")
    monkeypatch.setattr(measure, "RESULTS", tmp_path / "results.json")
    monkeypatch.setattr(measure, "DOCS", [tmp_path / "doc.md"])
    monkeypatch.setitem(measure.JOBS, "ordinary", measure.ORDINARY)
    monkeypatch.setattr("sys.argv", ["measure.py"])
    measure.main()
    seconds = measure.stored()["ordinary"]["seconds"]
    assert measure.stored() == others | {"ordinary": measure.stored()["ordinary"]}
    assert f"| The ordinary run | 5,000 × 20 | 100 | {seconds:.1f} |" in (tmp_path / "doc.md").read_text(
        "utf-8"
    )
