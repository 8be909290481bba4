"""Each claim must hold on numbers that clearly bear it out, fail on contrary ones, and stay open on noise."""

import numpy as np
import pytest
from made_up_curves import made_up_curves

from alauc.experiment.summary import Interval, summarize
from alauc.learn.datasets import GAUSSIAN, UCI
from alauc.present.published import paper_summary
from alauc.studies import agreement, evidence
from alauc.studies.claims import FAILS, HOLDS, OPEN, Check, Claims, Finding, paper_claims
from alauc.studies.evidence import Resampled, gaussian_evidence, resampled, uci_evidence
from alauc.studies.verdicts import judge, tally

PAPERS_ORDER = ["estauc", "random-cs", "closest", "ers", "rans", "random", "rar", "ranc"]


@pytest.fixture(autouse=True)
def few_resamples(monkeypatch):
    monkeypatch.setattr(evidence, "RESAMPLES", 40)


def in_order(samplers, step=0.02, **options):
    """Curves that put these samplers in this order, best first."""
    return made_up_curves({name: -step * i for i, name in enumerate(samplers)}, **options)


def verdicts_of(evidence):
    return {key: finding.verdict for key, finding in judge(evidence).items()}


@pytest.mark.parametrize(
    "low, high, above, below",
    [
        (0.1, 2, HOLDS, FAILS),
        (-2, -0.1, FAILS, HOLDS),
        (-0.1, 2, OPEN, OPEN),
        (0, 2, OPEN, OPEN),
        (np.nan, np.nan, OPEN, OPEN),
    ],
)
def test_a_check_needs_its_whole_interval_on_one_side(low, high, above, below):
    quantity = Interval(1.0, low, high)
    assert (Check(quantity).verdict, Check(quantity, above=False).verdict) == (above, below)


def test_a_claim_needs_every_check_and_falls_with_any():
    passes, fails, undecided = (Check(Interval(v, v - 1, v + 1)) for v in (2, -2, 0))
    checks = [passes, passes], [passes, undecided], [passes, undecided, fails], [undecided]
    findings = {str(i): Finding(None, dict(enumerate(own))) for i, own in enumerate(checks)}
    assert [finding.verdict for finding in findings.values()] == [HOLDS, OPEN, FAILS, OPEN]
    assert (
        tally(findings) == "We tested 4 of the paper's claims: 1 held, 1 did not, and for 2 we cannot tell."
    )
    assert [finding.weakest for finding in findings.values()] == [0, 1, 2, 0]


def test_a_tie_passes_only_a_check_that_allows_one():
    tie = Interval(0.0, 0.0, 2.0)
    assert [Check(tie, or_equal=equal).verdict for equal in (False, True)] == [OPEN, HOLDS]
    assert Check(tie, 2, above=False, or_equal=True).verdict == HOLDS


def test_a_readers_own_claim_is_judged_on_the_evidence_that_it_names():
    claims = Claims()

    @claims.add("Mine is better", "")
    def mine_wins(my_run):
        return {"Its lead": Check(my_run)}

    assert judge({"my-run": Interval(-2, -3, -1)}, claims)["mine-wins"].verdict == FAILS
    assert judge({}, claims) == {}


def test_the_papers_own_figures_are_on_the_claimed_side_of_every_bar():
    found = judge({"uci": Resampled(paper_summary(UCI)), "gaussian": paper_summary(GAUSSIAN)})
    assert set(found) == {key for key, claim in paper_claims().items() if not claim.paper}
    for check in (check for finding in found.values() for check in finding.checks.values()):
        assert check._replace(quantity=Interval(*[check.quantity.value] * 3)).verdict == HOLDS


def test_the_papers_order_bears_out_the_claims_about_real_data():
    found = verdicts_of(uci_evidence(in_order(PAPERS_ORDER, datasets=["ionosphere"], queries=80)))
    assert found.pop("closest-second") == FAILS  # it is third there
    assert len(found) == 6 and set(found.values()) == {HOLDS}
    second = ["estauc", "closest", "random-cs", *PAPERS_ORDER[3:]]
    assert verdicts_of(uci_evidence(in_order(second)))["closest-second"] == HOLDS


def test_the_opposite_order_fails_every_claim_about_real_data():
    opposite = ["ranc", "rar", "ers", "rans", "random", "closest", "random-cs", "estauc"]
    found = verdicts_of(uci_evidence(in_order(opposite, datasets=["ionosphere"], queries=80)))
    assert len(found) == 7 and set(found.values()) == {FAILS}


def test_gaps_far_smaller_than_the_noise_decide_nothing():
    curves = in_order(
        PAPERS_ORDER, step=1e-4, datasets=["ionosphere", "b", "c"], queries=80, noise=0.01, folds=8
    )
    # Each sampler is lucky in every other fold, by turns, so its mean is unmoved and its interval is wide.
    luck = np.random.default_rng(0).normal(0, 0.02, (8, 3, 4))
    sampler, dataset = curves["sampler"].factorize()[0], curves["dataset"].factorize()[0]
    curves["auc"] += luck[sampler, dataset, curves["fold"] // 2] * (-1) ** curves["fold"]
    found = verdicts_of(uci_evidence(curves))
    assert len(found) == 7 and set(found.values()) == {OPEN}


def test_a_resample_that_draws_each_fold_once_is_the_summary(monkeypatch):
    class EachOnce:
        def multinomial(self, n, shares, size):
            return np.ones((size, n))

    curves = in_order(PAPERS_ORDER, step=0.002, noise=0.02, queries=21)
    monkeypatch.setattr(np.random, "default_rng", lambda seed: EachOnce())
    summary, [again, *_] = resampled(curves)
    np.testing.assert_allclose(
        again.by_dataset, summary.by_dataset[again.by_dataset.columns].astype(float), atol=1e-9
    )


def test_only_45_to_94_labels_count_on_ionosphere():
    curves = in_order(PAPERS_ORDER, datasets=["ionosphere"], queries=90)
    for span, verdict in [(~curves["n_labeled"].between(45, 94), HOLDS), (curves["n_labeled"] >= 45, FAILS)]:
        lowered = curves.assign(auc=curves["auc"] - 0.1 * (span & (curves["sampler"] == "estauc")))
        assert verdicts_of(uci_evidence(lowered))["ionosphere"] == verdict


def test_a_claim_without_evidence_gets_no_verdict():
    assert "ionosphere" not in judge(uci_evidence(in_order(PAPERS_ORDER, datasets=["ionosphere"])))


@pytest.mark.parametrize("later, verdict", [(PAPERS_ORDER, HOLDS), (PAPERS_ORDER[::-1], FAILS)])
def test_the_order_from_100_labels(later, verdict):
    found = verdicts_of({"uci": resampled(in_order(PAPERS_ORDER)), "uci-100": resampled(in_order(later))})
    assert found["same-order"] == found["estauc-first-100"] == verdict


def wobbling(gains, size, steady):
    """Curves whose gains are exact on average, and off by `size` in each fold."""
    curves = made_up_curves(gains, noise=0)
    return curves.assign(auc=curves["auc"] + (curves["sampler"] != steady) * size * (-1) ** curves["fold"])


@pytest.mark.parametrize("rar, verdict", [(0.05, HOLDS), (0.0201, OPEN), (0.0199, OPEN), (0.01, FAILS)])
def test_dominance(rar, verdict):
    summary = summarize(wobbling({"estauc": 0.05, "rar": rar, "ers": 0.02, "random": 0}, 0.001, "ers"))
    assert set(verdicts_of({"gaussian": summary, "gaussian-100": summary}).values()) == {verdict}


@pytest.mark.parametrize("ers, verdict", [(0.035, HOLDS), (0.0401, OPEN), (0.045, FAILS)])
def test_ers_is_judged_by_its_gain_and_not_its_area(ers, verdict):
    true = wobbling({"estauc": 0.04, "rar": 0.04, "ers": ers, "random": 0}, 0.001, "random")
    estimated = made_up_curves({"estauc": 0, "rar": 0, "ers": 0.02, "random": 0}, noise=0)
    assert verdicts_of(gaussian_evidence(true, estimated))["ers-no-gain"] == verdict


@pytest.mark.parametrize("shift, verdict", [(0, FAILS), (1, FAILS), (20, HOLDS)])
def test_shared_picks(shift, verdict):
    curves = made_up_curves({"estauc": 0, "ers": 0}, queries=40)
    queried = (curves["n_labeled"] + shift * (curves["sampler"] == "ers")).mask(curves["n_labeled"] == 15)
    assert verdicts_of({"uci-curves": curves.assign(queried=queried)})["different-picks"] == verdict


@pytest.mark.parametrize(
    "gains, wobble, verdict",
    [((0, 0.0005, -0.01), 0.0001, HOLDS), ((0, 0, -0.001), 0.02, OPEN), ((0, 0.002, 0.01), 0.0001, FAILS)],
)
def test_adding_nothing_needs_an_interval_below_the_margin(gains, wobble, verdict):
    curves = wobbling({"100": 0, **dict(zip(["150", "200", "random"], gains, strict=True))}, wobble, "100")
    assert set(verdicts_of({"pools": summarize(curves, baseline="100")}).values()) == {verdict}


def test_the_paper_agrees_with_itself_on_every_cell():
    table = agreement.agreement_table(
        agreement.table_cells({2: paper_summary(UCI), 5: paper_summary(GAUSSIAN)})
    )
    assert table["Cells"].tolist() == [72, 63, 63, 14, 12, 12]
    assert np.allclose(table[["Rank correlation", "Median distance"]], [1, 0])


def test_the_largest_gap_is_named():
    level = summarize(made_up_curves({"closest": 0, "ers": 0, "random": 0}, GAUSSIAN, noise=0))
    assert (
        agreement.largest_gaps(level, n=1)
        == "- Closest on Gaussian 0,5 has 0.00 here and −13.87 in the paper."
    )
