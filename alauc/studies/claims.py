"""The paper's testable claims, each as checks on quantities that have 95% intervals."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from alauc.experiment.summary import Interval, Paired, Summary, interval
from alauc.present.picks import EARLY_PICKS, shared_picks
from alauc.present.prose import listing, names, ordinal, percent
from alauc.present.tables import area_text, count_text, signed, with_interval
from alauc.studies.evidence import IONOSPHERE_SPAN, Resampled, estimate

HOLDS, FAILS, OPEN = "Holds", "Does not hold", "Cannot tell"
MARGIN = 0.15  # of area: an AUC higher by 0.001 throughout. The paper counts 0.16 as a gain over Closest
WINS = ["rank_wins", "ratio_wins", "area_wins"]
ORDER = [["estauc", "closest", "random-cs"], ["ers"], ["rans"], ["random"], ["rar"], ["ranc"]]  # §4.2.1


class Check(NamedTuple):
    """That a quantity lies above a bar, or below it."""

    quantity: Interval
    bar: float = 0.0
    above: bool = True

    @property
    def verdict(self) -> str:
        if self.quantity.low > self.bar:
            return HOLDS if self.above else FAILS
        if self.quantity.high < self.bar:
            return FAILS if self.above else HOLDS
        return OPEN


class Finding(NamedTuple):
    checks: Sequence[Check]
    text: str

    @property
    def verdict(self) -> str:
        """A claim asserts all of its checks, so one that fails is enough to refute it."""
        verdicts = {check.verdict for check in self.checks}
        return FAILS if FAILS in verdicts else OPEN if OPEN in verdicts else HOLDS


def area_place(summary: Summary, sampler: str) -> int:
    areas = summary.overall["area"].round(9)
    return 1 + int((areas > areas[sampler]).sum())


def _area(summary: Summary, sampler: str) -> str:
    return f"{area_text(summary.overall.loc[sampler])}, {ordinal(area_place(summary, sampler))}"


def _each(estimates: Interval) -> list[Interval]:
    return [Interval(*own) for own in zip(*map(np.ravel, estimates), strict=True)]


def _mean_ranks(summary: Summary) -> pd.Series:
    return (summary.overall["best_rank"] + summary.overall["worst_rank"]) / 2


def wins_text(summary: Summary) -> str:
    """ESTAUC's three counts of wins, and those of the other sampler that has most."""
    wins = summary.overall[WINS]
    rival = wins.drop("estauc").sum(axis=1).idxmax()
    own, theirs = (listing(map(count_text, wins.loc[name])) for name in ("estauc", rival))
    return f"It wins {own} of {len(summary.datasets)} sets; {names([rival])} wins {theirs}."


def estauc_first(run: Resampled) -> Finding:
    def leads(summary: Summary) -> pd.DataFrame:
        wins = summary.overall[WINS]
        return wins.loc["estauc"] - wins.drop("estauc")

    summary = run.summary
    return Finding(
        [Check(lead, -1e-9) for lead in _each(estimate(leads, run))],  # the paper counts a tie as first
        f"{wins_text(summary)} Area {_area(summary, 'estauc')}.",
    )


def closest_second(run: Resampled) -> Finding:
    def standing(summary: Summary) -> list[float]:
        areas = summary.by_dataset["area"].to_numpy().reshape(-1, len(summary.samplers))
        as_good = (areas >= areas[:, [summary.samplers.index("closest")]]).sum(1)
        ranks = _mean_ranks(summary).round(9)
        return [(as_good <= 2).sum(), 1 + (ranks < ranks["closest"]).sum()]

    top_two, place = _each(estimate(standing, run))
    n = len(run.summary.datasets)
    return Finding(
        [Check(top_two, np.ceil(n / 3) - 0.5), Check(place, 3.5, above=False)],
        f"Top two on {with_interval(top_two, count_text)} of {n} sets; "
        f"{with_interval(place, lambda p: ordinal(int(p)))} by mean rank.",
    )


def random_cs_strong(run: Resampled) -> Finding:
    leads = [run.summary.lead("random-cs", other) for other in ("random", "closest")]
    return Finding(
        list(map(Check, leads)),
        f"Area {_area(run.summary, 'random-cs')}. Against Closest {with_interval(leads[1])}.",
    )


def ers_and_rar_no_better(run: Resampled) -> Finding:
    leads = [run.summary.lead(*two) for two in product(("ers", "rar"), ("closest", "random-cs"))]
    texts = list(map(with_interval, leads))
    return Finding(
        [Check(lead, MARGIN, above=False) for lead in leads],
        f"Area against those two: ERS {listing(texts[:2])}; RAR {listing(texts[2:])}.",
    )


def ranc_last(run: Resampled) -> Finding:
    summary = run.summary
    leads = {other: summary.lead(other, "ranc") for other in summary.samplers if other != "ranc"}
    nearest = min(leads, key=lambda other: leads[other].value)
    return Finding(
        list(map(Check, leads.values())),
        f"Area {_area(summary, 'ranc')}. {names([nearest])} leads it by {with_interval(leads[nearest])}.",
    )


def full_order(run: Resampled) -> Finding:
    steps = [two for higher, lower in pairwise(ORDER) for two in product(higher, lower)]
    checks = {two: Check(run.summary.lead(*two)) for two in steps}
    order = run.summary.overall["area"].sort_values(ascending=False).index
    reversed_ = [
        f" {names([a])} against {names([b])}: {with_interval(check.quantity)}."
        for (a, b), check in checks.items()
        if check.verdict == FAILS
    ]
    return Finding(list(checks.values()), f"By area: {names(order)}.{''.join(reversed_)}")


def ionosphere_lead(folds: Paired) -> Finding:
    span = (folds.n_labeled >= IONOSPHERE_SPAN[0]) & (folds.n_labeled <= IONOSPHERE_SPAN[1])
    others = [name for name in folds.samplers if name != "estauc"]
    gaps = {name: interval((folds.of("estauc") - folds.of(name))[:, span].mean(1)) for name in others}
    rival = min(gaps, key=lambda name: gaps[name].value)
    gap = with_interval(gaps[rival], partial(signed, digits=4))
    return Finding(
        list(map(Check, gaps.values())),
        f"AUC against {names([rival])}, the best other: {gap}.",
    )


def same_order(early: Resampled, late: Resampled) -> Finding:
    def correlations(a: Summary, b: Summary) -> list[float]:
        orders = (_mean_ranks(a), _mean_ranks(b)), (a.overall["area"], b.overall["area"])
        return [stats.spearmanr(first, second[first.index]).statistic for first, second in orders]

    both = _each(estimate(correlations, early, late))
    by_rank, by_area = (with_interval(own, "{:.2f}".format) for own in both)
    return Finding(
        [Check(own, 0.7) for own in both],
        f"Rank correlation with 15 labels: {by_rank} by mean rank, {by_area} by area.",
    )


def estauc_and_rar_dominate(summary: Summary) -> Finding:
    others = summary.overall["area"].drop(["estauc", "rar"])
    trios = product(("estauc", "rar"), others.index, summary.datasets)
    areas = [
        f"{names([name])} {area_text(summary.overall.loc[name])}"
        for name in ("estauc", "rar", others.idxmax())
    ]
    return Finding(
        [Check(summary.lead(own, other, [dataset])) for own, other, dataset in trios],
        f"Area: {areas[0]}, {areas[1]}; best other, {areas[2]}.",
    )


def ers_gains_little(both: Summary) -> Finding:
    def shortfall(folds: Paired) -> Interval:
        return interval(folds.area("estauc", "estauc-estimated") / 2 - folds.area("ers", "ers-estimated"))

    ers, estauc = (with_interval(both.lead(name, f"{name}-estimated")) for name in ("ers", "estauc"))
    return Finding(
        [Check(shortfall(folds)) for folds in (both.paired or {}).values()],
        f"Gain in area: ERS {ers}, ESTAUC {estauc}.",
    )


def different_picks(curves: pd.DataFrame) -> Finding:
    first, early = (shared_picks(curves, "estauc", "ers", n) for n in (1, EARLY_PICKS))
    return Finding(
        [Check(share, 0.5, above=False) for share in (first, early)],
        f"Same first pick in {with_interval(first, percent)} of trials; {with_interval(early, percent)} "
        f"of the first {EARLY_PICKS} picks shared.",
    )


def more_candidates_add_nothing(pools: Summary) -> Finding:
    leads = {size: pools.lead(size, "100") for size in ("150", "200")}
    return Finding(
        [Check(lead, MARGIN, above=False) for lead in leads.values()],
        f"Area against 100: {listing(f'{with_interval(lead)} with {size}' for size, lead in leads.items())}.",
    )


def random_filter_hurts(pools: Summary) -> Finding:
    lead = pools.lead("random", "100")
    return Finding([Check(lead, above=False)], f"Area against Closest's filter: {with_interval(lead)}.")


class Claim(NamedTuple):
    statement: str
    judge: Callable[..., Finding]
    needs: tuple[str, ...]  # the keys of its arguments in the evidence
    rule: str
    link: str
    paper: str = ""  # what the paper reports, where its tables cannot go through `judge`


_FIRST = "It has at least as many wins as each other sampler, by rank, by data utilization and by area."
_DOMINATE = "Each has a larger area than each of the five others, on each Gaussian set."
CLAIMS = {
    "estauc-first": Claim(
        "ESTAUC wins the most UCI sets by each summary", estauc_first, ("uci",), _FIRST, "uci.ipynb#table-2"
    ),
    "closest-second": Claim(
        "Closest is often second",
        closest_second,
        ("uci",),
        "It is in the top two by area on at least a third of the sets; it is in the top three by mean rank.",
        "uci.ipynb#table-4",
    ),
    "random-cs-strong": Claim(
        "Random-CS is strong, and better than Closest",
        random_cs_strong,
        ("uci",),
        "Its mean area is above Random's, and above Closest's.",
        "uci.ipynb#table-4",
    ),
    "ers-rar-no-better": Claim(
        "ERS and RAR do no better than Closest or Random-CS",
        ers_and_rar_no_better,
        ("uci",),
        f"Neither leads either in mean area by as much as the margin, {MARGIN}.",
        "uci.ipynb#table-4",
    ),
    "ranc-last": Claim(
        "RANC is last",
        ranc_last,
        ("uci",),
        "Each other sampler has a larger mean area.",
        "uci.ipynb#table-4",
    ),
    "full-order": Claim(
        "Behind the top three come ERS, RANS, Random, RAR and RANC, in that order",
        full_order,
        ("uci",),
        "ESTAUC, Closest and Random-CS each lead ERS in mean area; each of the rest leads the next.",
        "uci.ipynb#table-4",
    ),
    "ionosphere": Claim(
        "ESTAUC leads on Ionosphere from 45 to 94 labels",
        ionosphere_lead,
        ("ionosphere",),
        "Its mean AUC over those sizes is above that of each other sampler.",
        "uci.ipynb#figure-1",
        "Leads at all 50 sizes, with a confidence of 0.6.",
    ),
    "same-order": Claim(
        "The order is much the same from 100 labels",
        same_order,
        ("uci", "uci-100"),
        "The two orders have a Spearman correlation above 0.7 by mean rank; by mean area.",
        "uci-100.ipynb#table-4",
        "“Little change”; not shown.",
    ),
    "estauc-first-100": Claim(
        "ESTAUC wins the most again from 100 labels",
        estauc_first,
        ("uci-100",),
        _FIRST,
        "uci-100.ipynb#table-2",
        "“Top performer on all metrics”; not shown.",
    ),
    "dominate": Claim(
        "With true posteriors ESTAUC and RAR dominate",
        estauc_and_rar_dominate,
        ("gaussian",),
        _DOMINATE,
        "gaussian.ipynb#figure-2",
    ),
    "dominate-100": Claim(
        "They dominate from 100 labels too",
        estauc_and_rar_dominate,
        ("gaussian-100",),
        _DOMINATE,
        "gaussian-100.ipynb#figure-2",
        "“Without exception”; not shown.",
    ),
    "ers-no-gain": Claim(
        "ERS gains no such benefit from true posteriors",
        ers_gains_little,
        ("true-and-estimated",),
        "Its gain over estimated posteriors is less than half of ESTAUC's, on each Gaussian set.",
        "gaussian.ipynb#gains",
        "“Did not gain a similar benefit”; no run without them.",
    ),
    "different-picks": Claim(
        "ESTAUC and ERS choose different points",
        different_picks,
        ("uci-curves",),
        f"They make the same first pick in under half of the trials; they share under half of their first "
        f"{EARLY_PICKS} picks.",
        "uci.ipynb#shared-picks",
        "Inferred from their AUCs.",
    ),
    "candidates": Claim(
        "More than 100 candidates adds nothing",
        more_candidates_add_nothing,
        ("pools",),
        f"With 150, and with 200, the gain in mean area over 100 is less than the margin, {MARGIN}.",
        "speed.ipynb#candidates",
        "“No increase”; not shown.",
    ),
    "random-filter": Claim(
        "Filtering candidates at random hurts",
        random_filter_hurts,
        ("pools",),
        "It lowers ESTAUC's mean area.",
        "speed.ipynb#candidates",
        "“Adversely affected”; not shown.",
    ),
}
