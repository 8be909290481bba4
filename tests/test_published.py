from pathlib import Path

import pytest

from alauc import PAPER_SVM
from alauc.learn.datasets import GAUSSIAN, UCI, load
from alauc.present.published import errata, paper_summary, paper_table
from alauc.present.tables import errata_table


def test_marked_cells_are_exactly_the_errata():
    cells = [(n, *place, text) for n in range(1, 8) for place, text in paper_table(n, False).stack().items()]
    marked = {(*cell[:3], cell[3][:-1]) for cell in cells if str(cell[3]).endswith("*")}
    assert marked == set(errata()[["table", "row", "column", "printed"]].itertuples(index=False, name=None))


@pytest.mark.parametrize("datasets", [UCI, GAUSSIAN])
def test_corrected_ratios_follow_from_the_label_counts(datasets):
    cells = paper_summary(datasets).by_dataset
    ratios = cells["labels"].div(cells["labels"].xs("random", level="sampler"), level="dataset")
    assert cells["ratio"].to_numpy() == pytest.approx(ratios.to_numpy(), abs=0.0051)


@pytest.mark.parametrize("name", [name for name in UCI if name != "usps"])
def test_corrected_table_1_describes_the_data(name):
    X, y = load(name)
    counted = [*X.shape, round(y.sum() / (1 - y).sum(), 2)]
    assert paper_table(1).loc[name].astype(float).tolist() == counted


def test_footers_of_fewer_sets_are_recomputed():
    overall = paper_summary(["vote", "colic"]).overall
    assert overall.loc["closest", "area"] == pytest.approx((1.11 + 0.12) / 2)
    assert overall["area_wins"].sum() == 2


@pytest.mark.parametrize("datasets", [["mine"], ["vote", "gaussian-0-5"], ["mean"], []])
def test_no_summary_where_the_paper_has_no_table(datasets):
    assert paper_summary(datasets) is None


def test_the_method_page_lists_the_errata_and_the_frozen_learner():
    page = (Path(__file__).parents[1] / "docs/method.md").read_text(encoding="utf-8")
    for table, (row, column, *rest) in errata_table().iterrows():
        assert f"| {table} | {row}, {column} | {' | '.join(rest)} |" in page
    assert f"{PAPER_SVM.kernel.upper()} SVM with γ = {PAPER_SVM.gamma} and C = {PAPER_SVM.C:g}" in page
