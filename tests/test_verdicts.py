"""Each rule must pass the paper's own numbers, and fail numbers that contradict its claim."""

import numpy as np
import pandas as pd
import pytest
from made_up_curves import made_up_curves

from alauc.experiment.summary import summarize
from alauc.learn.datasets import GAUSSIAN, UCI
from alauc.present.published import paper_summary
from alauc.studies import agreement, verdicts
from alauc.studies.verdicts import FAILS, HOLDS, IN_PART, Finding, judge

PAPERS_ORDER = ["estauc", "closest", "random-cs", "ers", "rans", "random", "rar", "ranc"]


def in_order(samplers, **options):
    """Curves that put these samplers in this order, best first."""
    return made_up_curves({name: -0.02 * i for i, name in enumerate(samplers)}, **options)


def verdicts_of(evidence):
    return {key: finding.verdict for key, finding in judge(evidence).items()}


def test_all_some_or_no_checks():
    checks = [True, True], [True, False], [False, False]
    assert [Finding(own, "").verdict for own in checks] == [HOLDS, IN_PART, FAILS]


def test_the_papers_tables_pass_every_rule_that_can_read_them():
    found = verdicts_of({"uci": paper_summary(UCI), "gaussian": paper_summary(GAUSSIAN)})
    assert set(found.values()) == {HOLDS}
    assert set(found) == {key for key, claim in verdicts.CLAIMS.items() if not claim.paper}


def test_the_opposite_order_fails_every_claim_about_real_data():
    opposite = ["ranc", "rar", "ers", "rans", "random", "closest", "random-cs", "estauc"]
    found = verdicts_of(verdicts.uci_evidence(in_order(opposite, datasets=["ionosphere"], queries=80)))
    assert len(found) == 6 and set(found.values()) == {FAILS}


@pytest.mark.parametrize("until, verdict", [(94, HOLDS), (93, IN_PART), (69, IN_PART), (68, FAILS)])
def test_the_lead_on_ionosphere_is_counted_size_by_size(until, verdict):
    curves = in_order(PAPERS_ORDER, datasets=["ionosphere"], queries=90)
    behind = (curves["sampler"] == "estauc") & ~curves["n_labeled"].between(45, until)
    evidence = verdicts.uci_evidence(curves.assign(auc=curves["auc"] - 0.03 * behind))
    assert verdicts_of(evidence)["ionosphere"] == verdict


def test_a_claim_without_evidence_gets_no_verdict():
    assert "ionosphere" not in judge(verdicts.uci_evidence(in_order(PAPERS_ORDER, datasets=["ionosphere"])))


@pytest.mark.parametrize("later, verdict", [(PAPERS_ORDER, HOLDS), (PAPERS_ORDER[::-1], FAILS)])
def test_the_order_from_100_labels(later, verdict):
    found = verdicts_of({"uci": summarize(in_order(PAPERS_ORDER)), "uci-100": summarize(in_order(later))})
    assert found["same-order"] == found["estauc-first-100"] == verdict


@pytest.mark.parametrize(
    "order, verdict",
    [("rar estauc ers random", HOLDS), ("estauc ers rar random", IN_PART), ("ers random rar estauc", FAILS)],
)
def test_dominance(order, verdict):
    summary = summarize(in_order(order.split()))
    assert set(verdicts_of({"gaussian": summary, "gaussian-100": summary}).values()) == {verdict}


@pytest.mark.parametrize("ers, verdict", [(0.035, HOLDS), (0.045, FAILS)])
def test_ers_is_judged_by_its_gain_and_not_its_area(ers, verdict):
    true = made_up_curves({"estauc": 0.04, "rar": 0.04, "ers": ers, "random": 0})
    estimated = made_up_curves({"estauc": 0, "rar": 0, "ers": 0.02, "random": 0})
    assert verdicts_of(verdicts.gaussian_evidence(true, estimated))["ers-no-gain"] == verdict


@pytest.mark.parametrize("shift, verdict", [(0, FAILS), (1, IN_PART), (20, HOLDS)])
def test_shared_picks(shift, verdict):
    curves = made_up_curves({"estauc": 0, "ers": 0}, queries=40)
    queried = (curves["n_labeled"] + shift * (curves["sampler"] == "ers")).mask(curves["n_labeled"] == 15)
    assert verdicts_of({"uci-curves": curves.assign(queried=queried)})["different-picks"] == verdict


@pytest.mark.parametrize(
    "gains, verdict", [((0, -0.01, -0.01), HOLDS), ((0, 0.01, -1e-5), IN_PART), ((0.01, 0.01, 0.01), FAILS)]
)
def test_the_footnote(gains, verdict):
    curves = made_up_curves({"100": 0, **dict(zip(["150", "200", "random"], gains, strict=True))}, noise=0)
    curves["auc"] += (curves["sampler"] != "100") * 0.001 * (-1) ** curves["fold"]
    assert set(verdicts_of({"pools": summarize(curves, baseline="100")}).values()) == {verdict}


@pytest.mark.parametrize("speedups, verdict", [([3, 90], HOLDS), ([1.5, 90], IN_PART), ([1.5], FAILS)])
def test_the_incremental_svm(speedups, verdict):
    assert verdicts_of({"speedups": pd.Series(speedups)}) == {"incremental": verdict}


def test_the_paper_agrees_with_itself_on_every_cell():
    table = agreement.agreement_table(
        agreement.table_cells({2: paper_summary(UCI), 5: paper_summary(GAUSSIAN)})
    )
    assert table["Cells"].tolist() == [72, 63, 63, 14, 12, 12]
    assert np.allclose(table[["Rank correlation", "Median distance"]], [1, 0])


def test_the_largest_gap_is_named():
    level = summarize(made_up_curves({"closest": 0, "ers": 0, "random": 0}, GAUSSIAN, noise=0))
    assert agreement.largest_gaps(level, n=1) == "Closest on Gaussian 0,5 (0.00 against −13.87)"
