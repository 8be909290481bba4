"""The front page's computed prose."""

from collections.abc import Mapping, Sequence

import pandas as pd

from alauc.experiment.summary import Summary
from alauc.present.prose import names, ordinal
from alauc.present.reruns import Reruns, firsts_sentence
from alauc.present.tables import signed, with_interval
from alauc.studies.claims import FAILS, OPEN, Check, Finding, area_place, estauc_and_rar_dominate, wins_text
from alauc.studies.runs import LOOK_AHEAD
from alauc.studies.verdicts import tally
from alauc.upkeep.verify import Replay, outcome, passed


def headline(
    findings: Mapping[str, Finding], uci: Summary, reruns: Reruns, gaussian: Summary, literal: Summary
) -> str:
    """What held, as Markdown. `literal` is `gaussian` with RAR read literally."""
    again = f" {firsts_sentence(reruns)}" if len(reruns) > 1 else ""
    return (
        f"**{tally(findings)}.**\n\n"
        "- **ESTAUC wins the most real data sets by each of the paper's three summaries: "
        f"{findings['estauc-first'].verdict.lower()}.** {wins_text(uci)}"
        f"{_grounds(findings['estauc-first'])} {_real_data(uci)}{again}\n"
        f"- **With true probabilities ESTAUC and RAR dominate: {findings['dominate'].verdict.lower()}.** "
        f"{_true_posteriors(gaussian, literal)}"
    )


def _grounds(finding: Finding) -> str:
    """Among many checks one may fail by chance, so a refutation says how many did."""
    failed = sum(check.verdict == FAILS for check in finding.checks)
    return f" The verdict rests on {failed} of {len(finding.checks)} comparisons." if failed else ""


def _real_data(summary: Summary) -> str:
    areas = summary.overall["area"]
    rival = areas.drop("estauc").idxmax()
    lead = summary.lead("estauc", rival)
    doubt = "" if Check(lead).verdict != OPEN else ", which is within the noise"
    return (
        f"By mean area above Random it comes {ordinal(area_place(summary, 'estauc'))} of {len(areas)}, with "
        f"{signed(areas['estauc'])} against {signed(areas[rival])} for {names([rival])}: a difference of "
        f"{with_interval(lead)}{doubt}."
    )


def _true_posteriors(summary: Summary, literal: Summary) -> str:
    areas, verdict = summary.overall["area"], estauc_and_rar_dominate(literal).verdict.lower()
    return (
        f"On synthetic data their areas are {signed(areas['estauc'])} and {signed(areas['rar'])}; "
        f"the best of the rest has {signed(areas.drop(['estauc', 'rar']).max())}. We chose our reading of "
        "RAR with the paper's result in view. Read literally it has "
        f"{signed(literal.overall.loc['rar', 'area'])}, and the verdict is “{verdict}”."
    )


def replayed(replays: Sequence[Replay]) -> str:
    text = f"Some shipped trials were run again while this page was built. {outcome(replays)}"
    return text if passed(replays) else f"{text} **That is a failure**: `alauc verify` says why."


def compute_used(*runs: pd.DataFrame) -> str:
    """The size of the paper's own experiments."""
    trials = sum(sum(curves.attrs["trials"].values()) for curves in runs)
    queries = pd.concat([curves.loc[curves["queried"].notna(), "sampler"] for curves in runs])
    return (
        f"The paper's own experiments come to {trials:,} trials and {len(queries):,} queries. Of these "
        f"{queries.isin(LOOK_AHEAD).sum():,} look ahead, which trains two SVMs for each candidate. "
        "All ran on two processor cores. The [speed page](speed.ipynb) gives the cost of a query, and "
        "`docs/performance.md` that of the whole."
    )
