"""Judging the claims, and the tables and sentences that report the verdicts."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from alauc.present.prose import listing
from alauc.studies.claims import CLAIMS, FAILS, HOLDS, OPEN, Check, Finding


def judge(evidence: Mapping[str, Any]) -> dict[str, Finding]:
    """A finding for each claim whose evidence is there."""
    return {
        key: claim.judge(*(evidence[need] for need in claim.needs))
        for key, claim in CLAIMS.items()
        if all(evidence.get(need) is not None for need in claim.needs)
    }


def verdict_table(ours: Mapping[str, Finding], paper: Mapping[str, Finding]) -> pd.DataFrame:
    """Columns Claim (a Markdown link to the evidence), Verdict, Ours and The paper."""
    rows = [
        [_link(key), finding.verdict, finding.text, paper[key].text if key in paper else CLAIMS[key].paper]
        for key, finding in ours.items()
    ]
    return pd.DataFrame(rows, columns=["Claim", "Verdict", "Ours", "The paper"])


def rule_table(findings: Mapping[str, Finding]) -> pd.DataFrame:
    rows = [
        [CLAIMS[key].statement, CLAIMS[key].rule, *_counts(finding.checks)]
        for key, finding in findings.items()
    ]
    return pd.DataFrame(rows, columns=["Claim", "Checks", "Pass", "Fail", "Open"])


def verdict_grid(findings: Mapping[str, Mapping[str, Finding]]) -> pd.DataFrame:
    """A row a setting and a column a claim."""
    short = {HOLDS: "holds", OPEN: "cannot tell", FAILS: "no"}
    cells = {
        setting: {CLAIMS[key].statement: short[finding.verdict] for key, finding in own.items()}
        for setting, own in findings.items()
    }
    return pd.DataFrame.from_dict(cells, "index").fillna("").rename_axis("Setting")


def tally(findings: Mapping[str, Finding]) -> str:
    held, failed, undecided = _counts(findings.values())
    return f"Of {len(findings)} claims, {held} held and {failed} did not; for {undecided} we cannot tell"


def survivors(findings: Mapping[str, Mapping[str, Finding]]) -> str:
    """Which claims keep one verdict under every setting, as a Markdown list."""
    lines = []
    for key, claim in CLAIMS.items():
        verdicts = pd.Series([own[key].verdict.lower() for own in findings.values() if key in own])
        counts = verdicts.value_counts()
        if len(counts) == 1:
            lines.append(f"- *{claim.statement}*: **{counts.index[0]}** under all {len(verdicts)}.")
        elif len(counts):
            lines.append(f"- *{claim.statement}*: {listing(f'{v} under {n}' for v, n in counts.items())}.")
    return "\n".join(lines)


def _counts(judged: Iterable[Check | Finding]) -> list[int]:
    verdicts = [own.verdict for own in judged]
    return [verdicts.count(verdict) for verdict in (HOLDS, FAILS, OPEN)]


def _link(key: str) -> str:
    return f"[{CLAIMS[key].statement}]({CLAIMS[key].link})"
