"""Judging the claims, and the tables and sentences that report the verdicts."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from alauc.present.prose import listing
from alauc.present.tables import with_interval
from alauc.studies.claims import FAILS, HOLDS, OPEN, Check, Claims, Finding, paper_claims

_RESULTS = {HOLDS: "Passes", FAILS: "Fails", OPEN: "Open"}


def judge(evidence: Mapping[str, Any], claims: Claims | None = None) -> dict[str, Finding]:
    """A finding for each claim whose evidence is there. By default the claims are the paper's."""
    return {
        key: Finding(claim, claim.checks(*(evidence[need] for need in claim.needs)))
        for key, claim in (paper_claims() if claims is None else claims).items()
        if all(evidence.get(need) is not None for need in claim.needs)
    }


def link(key: str, text: str) -> str:
    """To the table of a claim's checks."""
    return f"[{text}](verdicts.ipynb#{key})"


def verdict_table(findings: Mapping[str, Finding]) -> pd.DataFrame:
    """A row a claim: a link to its checks, its verdict, and the check that is least in its favour."""
    rows = [
        [link(key, own.claim.statement), own.verdict, own.weakest, *_figures(own.checks[own.weakest])]
        for key, own in findings.items()
    ]
    return pd.DataFrame(rows, columns=["Claim", "Verdict", "Its weakest check", "Ours", "The claim needs"])


def check_table(ours: Finding, paper: Finding | None) -> pd.DataFrame:
    """A row a check, those that fail first."""
    rows = {name: [*_figures(check), _RESULTS[check.verdict]] for name, check in ours.checks.items()}
    table = pd.DataFrame.from_dict(rows, "index", columns=["Ours", "The claim needs", "Result"])
    if paper is not None:
        table["The paper"] = pd.Series({name: _figures(check)[0] for name, check in paper.checks.items()})
    order = [FAILS, OPEN, HOLDS]
    return table.loc[sorted(rows, key=lambda name: order.index(ours.checks[name].verdict))].rename_axis(
        "Check"
    )


def grounds(finding: Finding) -> str:
    """How a claim's checks came out, as a sentence."""
    n, (passed, failed, undecided) = len(finding.checks), _counts(finding.checks.values())
    outcomes = [(failed, "fails", "fail"), (undecided, "is open", "are open"), (passed, "passes", "pass")]
    for count, one, many in outcomes:
        if count == n:
            return {1: f"Its one check {one}.", 2: f"Both checks {many}."}.get(n, f"All {n} checks {many}.")
    parts = (f"{count} {one if count == 1 else many}" for count, one, many in outcomes if count)
    return f"Of its {n} checks, {listing(parts)}."


def tally(findings: Mapping[str, Finding]) -> str:
    held, failed, undecided = _counts(findings.values())
    return (
        f"We tested {len(findings)} of the paper's claims: {held} held, {failed} did not, and for "
        f"{undecided} we cannot tell."
    )


def _counts(judged: Iterable[Check | Finding]) -> list[int]:
    verdicts = [own.verdict for own in judged]
    return [verdicts.count(verdict) for verdict in (HOLDS, FAILS, OPEN)]


def _figures(check: Check) -> tuple[str, str]:
    sides = ("at least", "at most") if check.or_equal else ("over", "under")
    bar = check.form(check.bar) if check.bar else "0"
    return with_interval(check.quantity, check.form), f"{sides[not check.above]} {bar}"
