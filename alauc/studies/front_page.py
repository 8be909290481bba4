"""The front page's computed prose."""

from collections.abc import Mapping, Sequence

import pandas as pd

from alauc.experiment.summary import Summary, ratio_interval
from alauc.present.prose import names, ordinal, percent
from alauc.present.tables import area_text, signed, with_interval
from alauc.samplers.names import DEFAULT_SAMPLER
from alauc.studies.runs import LOOK_AHEAD
from alauc.studies.verdicts import Finding, places, tally
from alauc.upkeep.verify import Replay, outcome, passed


def headline(findings: Mapping[str, Finding], uci: Summary, gaussian: Summary, everyone: Summary) -> str:
    """What held and what to use, as Markdown. `everyone` is `uci` with the recommended sampler added."""
    return (
        f"**{tally(findings)}.**\n\n"
        f"- **ESTAUC is best on real data: {findings['estauc-first'].verdict.lower()}.** {_real_data(uci)}\n"
        f"- **With true probabilities ESTAUC and RAR dominate: {findings['dominate'].verdict.lower()}.** "
        f"{_true_posteriors(gaussian)}\n"
        f"- **What to use: `{DEFAULT_SAMPLER}`, the default.** {_recommendation(everyone)}"
    )


def _real_data(summary: Summary) -> str:
    areas, place = summary.overall["area"], places(summary).loc["estauc", "area"]
    rival = areas.drop("estauc").idxmax()
    lead = summary.lead("estauc", rival)
    doubt = "" if lead.low > 0 or lead.high < 0 else ", a gap within the noise"
    return (
        f"It comes {ordinal(place)} of {len(areas)}, with an area above Random of {signed(areas['estauc'])} "
        f"against {signed(areas[rival])} for {names([rival])}{doubt}."
    )


def _true_posteriors(summary: Summary) -> str:
    areas = summary.overall["area"]
    return (
        f"On synthetic data their areas are {signed(areas['estauc'])} and {signed(areas['rar'])}; "
        f"the best of the rest has {signed(areas.drop(['estauc', 'rar']).max())}."
    )


def _recommendation(summary: Summary) -> str:
    own = summary.overall.loc[DEFAULT_SAMPLER]
    share = with_interval(ratio_interval(summary, DEFAULT_SAMPLER), percent)
    return (
        f"On the same real data it comes {ordinal(places(summary).loc[DEFAULT_SAMPLER, 'area'])}, with an "
        f"area of {area_text(own)}. On the median set it reaches Random's final AUC with "
        f"{'over ' * bool(own.censored)}{share} of the labels. See [how it works](beyond.ipynb), or "
        "[use it on your own table](suggest.ipynb)."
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
