"""Sentences about results, computed so that they stay true under other parameters."""

from collections.abc import Iterable

from alauc.experiment.summary import Summary
from alauc.present.markup import plain
from alauc.present.style import sampler_title
from alauc.present.tables import area_text


def listing(words: Iterable[str], empty: str = "none") -> str:
    *most, last = list(words) or [empty]
    return f"{', '.join(most)} and {last}" if most else last


def names(samplers: Iterable[str], empty: str = "none") -> str:
    return listing((plain(sampler_title(sampler)) for sampler in samplers), empty)


def standings(summary: Summary) -> str:
    """Who leads by mean area, who is too close behind to tell, and who differs from the baseline."""
    ranked = summary.overall.sort_values("area", ascending=False)
    leader, baseline = ranked.index[0], names([summary.baseline])
    text = f"**{names([leader])}** has the largest mean area above {baseline}, {area_text(ranked.iloc[0])}."
    if leader == summary.baseline:
        text = f"**No sampler does better than {baseline}** on average."
    if ranked["area_low"].isna().all():
        return f"{text} With one test fold we cannot say how much of that is chance."
    if close := [other for other in ranked.index[1:] if summary.lead(leader, other).low <= 0]:
        text += f" {_are(close)} too close behind {names([leader])} to call."
    elif len(ranked) > 2:
        text += f" {names([leader])} is clearly ahead of all the others."
    for side, clear in [("better", ranked["area_low"] > 0), ("worse", ranked["area_high"] < 0)]:
        if clear.any():
            text += f" {_are(list(ranked.index[clear]))} clearly {side} than {baseline}."
    return text


def _are(samplers: list[str]) -> str:
    return f"{names(samplers)} {'is' if len(samplers) == 1 else 'are'}"


def ordinal(place: int) -> str:
    suffix = "th" if place % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(place % 10, "th")
    return f"{place}{suffix}"


def percent(share: float) -> str:
    return f"{max(share, 0):.0%}"
