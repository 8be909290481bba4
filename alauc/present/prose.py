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
    if ranked["area_low"].isna().all():
        return f"{text} One test fold gives no intervals."
    if close := [other for other in ranked.index[1:] if summary.lead(leader, other).low <= 0]:
        text += f" Its lead over {names(close)} is within the 95% interval."
    elif len(ranked) > 1:
        text += " Its lead over every other sampler is beyond the 95% interval."
    above, below = ranked.index[ranked["area_low"] > 0], ranked.index[ranked["area_high"] < 0]
    return f"{text} Clearly above {baseline}: {names(above)}. Clearly below: {names(below)}."


def ordinal(place: int) -> str:
    suffix = "th" if place % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(place % 10, "th")
    return f"{place}{suffix}"


def percent(share: float) -> str:
    return f"{max(share, 0):.0%}"
