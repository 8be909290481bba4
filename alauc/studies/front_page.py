"""The front page's computed prose."""

from collections.abc import Sequence

import pandas as pd

from alauc.experiment.summary import Summary
from alauc.present.prose import names, ordinal
from alauc.present.reruns import Reruns, firsts_sentence
from alauc.present.tables import count_text, signed
from alauc.studies.claims import FAILS, OPEN, Check, Finding
from alauc.studies.runs import LOOK_AHEAD
from alauc.studies.verdicts import link
from alauc.upkeep.verify import Replay, outcome, passed


def real_data(finding: Finding, summary: Summary, reruns: Reruns) -> str:
    """The paper's first headline claim, as a Markdown paragraph."""
    wins = summary.overall["area_wins"]
    rival = wins.drop("estauc").idxmax()
    text = (
        f"{_verdict('estauc-first', finding)} We have {len(summary.datasets)} real data sets. "
        f"[{names([rival])} has the largest area on {count_text(wins[rival])} of them, and ESTAUC on "
        f"{count_text(wins['estauc']) if wins['estauc'] else 'none'}](uci.ipynb#table-4)."
    )
    if finding.verdict == FAILS:  # among many checks one may fail by chance
        failed = sum(check.verdict == FAILS for check in finding.checks.values())
        text += (
            " The paper counts wins in three ways, so there are "
            f"{len(finding.checks)} comparisons with a rival. ESTAUC is clearly behind in {failed} of those."
        )
    again = f" {firsts_sentence(reruns)}" if len(reruns) > 1 else ""
    return f"{text}\n\n{_on_average(summary)}{again}"


def true_probabilities(finding: Finding, summary: Summary, literal: Summary) -> str:
    """The second. `literal` is `summary` with RAR read literally."""
    areas, other = summary.overall["area"], Finding(finding.claim, finding.claim.checks(literal))
    estauc, rar, rest = map(signed, [areas["estauc"], areas["rar"], areas.drop(["estauc", "rar"]).max()])
    return (
        f"{_verdict('dominate', finding)} This test uses made-up data, where each row's chance of being "
        f"positive is known. [The two samplers' areas are {estauc} and {rar}, and the best of the rest has "
        f"{rest}](gaussian.ipynb#table-7)."
        "\n\nThe paper's account of RAR can be read in two ways, and we chose ours knowing the paper's "
        f"result. Read literally, RAR has an area of {signed(literal.overall.loc['rar', 'area'])}, and the "
        f"verdict would be “{other.verdict.lower()}”."
    )


def _verdict(key: str, finding: Finding) -> str:
    return f"### {link(key, finding.claim.statement)}\n\n**{finding.verdict}**."


def _on_average(summary: Summary) -> str:
    areas = summary.overall["area"].round(9)
    rival, place = areas.drop("estauc").idxmax(), 1 + int((areas > areas["estauc"]).sum())
    doubt = ", which is too close to call" if Check(summary.lead("estauc", rival)).verdict == OPEN else ""
    return (
        f"Averaged over the data sets, ESTAUC comes {ordinal(place)} of the {len(areas)} samplers. "
        f"[Its area is {signed(areas['estauc'])} and {names([rival])}'s is {signed(areas[rival])}]"
        f"(uci.ipynb#table-4){doubt}."
    )


def replayed(replays: Sequence[Replay]) -> str:
    text = f"Some shipped trials were run again while this page was built. {outcome(replays)}"
    return text if passed(replays) else f"{text} **That is a failure**: `alauc verify` says why."


def compute_used(*runs: pd.DataFrame) -> str:
    trials = sum(sum(curves.attrs["trials"].values()) for curves in runs)
    queries = pd.concat([curves.loc[curves["queried"].notna(), "sampler"] for curves in runs])
    return (
        f"Our copy of the paper's experiments comes to {trials:,} trials and {len(queries):,} queries. In "
        f"{queries.isin(LOOK_AHEAD).sum():,} of those the sampler trains two SVMs for each candidate row. "
        "The paper predicts that updating the SVM would be far cheaper than training it afresh. The "
        "[speed page](speed.ipynb) measures that; it depends on our code, so it is not among the claims."
    )
