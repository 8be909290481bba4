"""The front page's computed prose."""

from collections.abc import Sequence

import pandas as pd

from alauc.experiment.summary import Summary
from alauc.present.prose import names, ordinal, percent
from alauc.present.reruns import Reruns, firsts_sentence, sweeps_sentence
from alauc.present.tables import count_text, signed
from alauc.studies.claims import FAILS, OPEN, Check, Finding
from alauc.studies.runs import LOOK_AHEAD
from alauc.studies.verdicts import link
from alauc.upkeep.verify import Replay, outcome, passed


def real_data(finding: Finding, summary: Summary, reruns: Reruns, rescaled: Finding) -> str:
    """The paper's first headline claim, as Markdown. `rescaled` is the finding under the other scaling."""
    wins, worst = summary.overall["area_wins"], summary.by_dataset["area"].groupby("sampler").min()
    rival, n = wins.drop("estauc").idxmax(), len(summary.datasets)
    text = (
        f"{_verdict('estauc-first', finding)} Of {n} real data set{'s' * (n > 1)}, "
        f"[{names([rival])} has the largest area on {count_text(wins[rival])}, and ESTAUC on "
        f"{count_text(wins['estauc']) if wins['estauc'] else 'none'}](uci.ipynb#table-4). The paper also "
        "names winners by the labels needed and by significance tests."
    )
    if finding.verdict == FAILS:  # among many checks one may fail by chance
        failed = sum(check.verdict == FAILS for check in finding.checks.values())
        text += (
            f" One clear loss to a rival by any of the three refutes the claim, and we found {failed} in "
            f"{len(finding.checks)} comparisons."
        )
    if rescaled.verdict != finding.verdict:
        text += (
            " The verdict is not robust: with the data's columns "
            f"[scaled another way](sensitivity.ipynb#scaling) it is “{rescaled.verdict.lower()}”."
        )
    text += f"\n\n{_on_average(summary)}"
    if wins[rival] > wins["estauc"] and worst[rival] < worst["estauc"]:
        text += (
            f" {names([rival])} wins more often but is less steady: [at worst its area is "
            f"{signed(worst[rival])}, and ESTAUC's is {signed(worst['estauc'])}](uci.ipynb#table-4)."
        )
    return f"{text}\n\n{firsts_sentence(reruns)} {sweeps_sentence(reruns)}" if len(reruns) > 1 else text


def in_labels(summary: Summary) -> str:
    """What the leaders' areas come to in labels."""
    overall = summary.overall
    leader = overall["area"].idxmax()
    close = [name for name in overall.index if not summary.lead(leader, name).low > 0]
    ratios = overall.loc[close, "ratio"]
    if summary.baseline in close or overall.loc[close, "censored"].any():
        return "Here we cannot say that the best samplers save labels."
    low, high = percent(ratios.min()), percent(ratios.max())
    text = (
        f"A small gain in AUC can save many labels. To match what Random ends with, {names(close)} typically "
        f"need{'s' * (len(close) == 1)} {low if low == high else f'{low} to {high}'} of its labels."
    )
    return text + " None is clearly behind the leader, so the simplest is a fair choice." * (len(close) > 1)


def true_probabilities(finding: Finding, summary: Summary, literal: Summary) -> str:
    """The second. `literal` is `summary` with RAR read literally."""
    areas, other = summary.overall["area"], Finding(finding.claim, finding.claim.checks(literal))
    estauc, rar, rest = map(signed, [areas["estauc"], areas["rar"], areas.drop(["estauc", "rar"]).max()])
    return (
        f"{_verdict('dominate', finding)} ESTAUC, RAR and ERS use each row's chance of being positive, which "
        "they normally get from the model. On made-up data the true chances are known, and here all three "
        f"are told them. [ESTAUC's area is then {estauc}, RAR's is {rar}, and the best of the rest is "
        f"{rest}](gaussian.ipynb#table-7).\n\nThis verdict is weaker than it looks. The paper does not make "
        "clear how much RAR is told, and we took the generous reading because it matches the paper's result. "
        f"On the literal reading RAR's area is {signed(literal.overall.loc['rar', 'area'])}, and the verdict "
        f"is “{other.verdict.lower()}”."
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
