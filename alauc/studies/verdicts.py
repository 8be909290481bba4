"""The paper's testable claims, each with the rule that judges it.

A rule is a list of checks. A claim holds if all pass, holds in part if some do, and else does not hold.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

import alauc_core as core
from alauc.experiment.summary import Interval, Paired, Summary, interval, pair, summarize
from alauc.present.picks import EARLY_PICKS, shared_picks
from alauc.present.prose import listing, names, ordinal, percent
from alauc.present.tables import area_text, count_text, ratio_text, signed, with_interval
from alauc.studies.runs import true_and_estimated

HOLDS, IN_PART, FAILS = "Holds", "Holds in part", "Does not hold"
IONOSPHERE_SPAN = (45, 94)


class Finding(NamedTuple):
    checks: Sequence[bool]
    text: str

    @property
    def verdict(self) -> str:
        return HOLDS if all(self.checks) else IN_PART if any(self.checks) else FAILS


def places(summary: Summary) -> pd.DataFrame:
    """Each sampler's place, from 1, by each footer of the tables. Tied samplers share the better place."""
    overall = summary.overall
    costs = {
        "rank": overall["best_rank"] + overall["worst_rank"],
        "ratio": overall["ratio"] + 1e-6 * overall["censored"].astype(float),
        **{column: -overall[column] for column in ("area", "rank_wins", "ratio_wins", "area_wins")},
    }
    return pd.DataFrame(costs).round(9).rank(method="min").astype(int)


def _area(summary: Summary, sampler: str) -> str:
    return f"{area_text(summary.overall.loc[sampler])}, {ordinal(places(summary).loc[sampler, 'area'])}"


def estauc_first(summary: Summary) -> Finding:
    wins = ["rank_wins", "ratio_wins", "area_wins"]
    place, own = places(summary).loc["estauc"], summary.overall.loc["estauc"]
    counts = listing(f"{count_text(own[kind])} ({ordinal(place[kind])})" for kind in wins)
    return Finding([place[kind] == 1 for kind in wins], f"Wins {counts}. Area {_area(summary, 'estauc')}.")


def closest_second(summary: Summary) -> Finding:
    by_area = summary.by_dataset["area"].groupby("dataset").rank(ascending=False, method="max")
    top_two = by_area.xs("closest", level="sampler") <= 2
    by_rank = places(summary).loc["closest", "rank"]
    return Finding(
        [3 * top_two.sum() >= len(top_two), by_rank <= 3],
        f"Top two on {top_two.sum()} of {len(top_two)} sets; {ordinal(by_rank)} by mean rank. "
        f"Area {_area(summary, 'closest')}.",
    )


def random_cs_strong(summary: Summary) -> Finding:
    lead = summary.lead("random-cs", "closest")
    return Finding(
        [places(summary).loc["random-cs", "area"] <= 3, lead.value > 0],
        f"Area {_area(summary, 'random-cs')}. Against Closest {with_interval(lead)}.",
    )


def ers_and_rar_no_better(summary: Summary) -> Finding:
    leads = [summary.lead(own, other).value for own in ("ers", "rar") for other in ("closest", "random-cs")]
    return Finding(
        [lead <= 0 for lead in leads], f"Area: ERS {_area(summary, 'ers')}; RAR {_area(summary, 'rar')}."
    )


def ranc_last(summary: Summary) -> Finding:
    place = places(summary)[["rank", "ratio", "area"]]
    return Finding(
        list(place.loc["ranc"] == place.max()),
        f"Area {_area(summary, 'ranc')}. Median ratio {ratio_text(summary.overall.loc['ranc'])}.",
    )


def ionosphere_lead(paired: Paired, level: float) -> Finding:
    span = (paired.n_labeled >= IONOSPHERE_SPAN[0]) & (paired.n_labeled <= IONOSPHERE_SPAN[1])
    curves = {name: paired.of(name)[:, span] for name in paired.samplers}
    own = curves.pop("estauc")
    leads = np.all([core.confidence(own, other) >= level for other in curves.values()], 0)
    rival = max(curves, key=lambda name: curves[name].mean())
    folds = paired.by_fold()
    gap = interval((folds.of("estauc") - folds.of(rival))[:, span].mean(1))
    return Finding(
        [leads.all(), leads.mean() >= 0.5],
        f"Leads at {leads.sum()} of {len(leads)} sizes. AUC against {names([rival])}, the best other: "
        f"{with_interval(gap, partial(signed, digits=4))}.",
    )


def same_order(early: Summary, late: Summary) -> Finding:
    a, b = places(early), places(late).loc[early.samplers]
    by_rank, by_area = (stats.spearmanr(a[column], b[column]).statistic for column in ("rank", "area"))
    return Finding(
        [by_rank >= 0.7, by_area >= 0.7],
        f"Rank correlation with 15 labels: {by_rank:.2f} by mean rank, {by_area:.2f} by area.",
    )


def estauc_and_rar_dominate(summary: Summary) -> Finding:
    worst = summary.by_dataset["worst_rank"].unstack()[["estauc", "rar"]]
    rival = summary.overall["area"].drop(["estauc", "rar"]).idxmax()
    areas = [f"{names([name])} {area_text(summary.overall.loc[name])}" for name in ("estauc", "rar", rival)]
    return Finding(
        list((worst <= 2).to_numpy().ravel()), f"Area: {areas[0]}, {areas[1]}; best other, {areas[2]}."
    )


def ers_gains_little(both: Summary) -> Finding:
    def gain(sampler: str, datasets: Sequence[str] | None = None) -> Interval:
        return both.lead(sampler, f"{sampler}-estimated", datasets)

    return Finding(
        [gain("ers", [name]).value < gain("estauc", [name]).value / 2 for name in both.datasets],
        f"Gain in area: ERS {with_interval(gain('ers'))}, ESTAUC {with_interval(gain('estauc'))}.",
    )


def different_picks(curves: pd.DataFrame) -> Finding:
    first, early = (shared_picks(curves, "estauc", "ers", n) for n in (1, EARLY_PICKS))
    return Finding(
        [first.value < 0.5, early.value < 0.5],
        f"Same first pick in {with_interval(first, percent)} of trials; {with_interval(early, percent)} "
        f"of the first {EARLY_PICKS} picks shared.",
    )


def more_candidates_add_nothing(pools: Summary) -> Finding:
    leads = {size: pools.lead(size, "100") for size in ("150", "200")}
    return Finding(
        [not lead.low > 0 for lead in leads.values()],
        f"Area against 100: {listing(f'{with_interval(lead)} with {size}' for size, lead in leads.items())}.",
    )


def random_filter_hurts(pools: Summary) -> Finding:
    lead = pools.lead("random", "100")
    return Finding([lead.value < 0, lead.high < 0], f"Area against Closest's filter: {with_interval(lead)}.")


def incremental_saves_most(speedups: pd.Series) -> Finding:
    return Finding(
        list(speedups > 2),
        f"{speedups.min():.0f}× to {speedups.max():.0f}× faster than refitting, "
        f"on {len(speedups)} set{'s' * (len(speedups) > 1)} timed for this page.",
    )


class Claim(NamedTuple):
    statement: str
    judge: Callable[..., Finding]
    needs: tuple[str, ...]  # the keys of its arguments in the evidence
    rule: str
    link: str
    paper: str = ""  # what the paper reports, where its tables cannot go through `judge`


_FIRST = "It has the most wins, ties allowed, by rank, by data utilization and by area: three checks."
_DOMINATE = "Each is significantly better than all five others, on each Gaussian set: four checks."
CLAIMS = {
    "estauc-first": Claim(
        "ESTAUC is first on the UCI sets by each summary", estauc_first, ("uci",), _FIRST, "uci.ipynb#table-2"
    ),
    "closest-second": Claim(
        "Closest is often second",
        closest_second,
        ("uci",),
        "It is in the top two by area on a third of the sets; it is in the top three by mean rank.",
        "uci.ipynb#table-4",
    ),
    "random-cs-strong": Claim(
        "Random-CS is strong, and better than Closest",
        random_cs_strong,
        ("uci",),
        "By mean area it is in the top three; it is ahead of Closest.",
        "uci.ipynb#table-4",
    ),
    "ers-rar-no-better": Claim(
        "ERS and RAR do no better than Closest or Random-CS",
        ers_and_rar_no_better,
        ("uci",),
        "Neither has a larger mean area than either: four checks.",
        "uci.ipynb#table-4",
    ),
    "ranc-last": Claim(
        "RANC is last",
        ranc_last,
        ("uci",),
        "It is last, ties allowed, by mean rank, by median ratio and by mean area: three checks.",
        "uci.ipynb#table-4",
    ),
    "ionosphere": Claim(
        "ESTAUC leads on Ionosphere from 45 to 94 labels",
        ionosphere_lead,
        ("ionosphere", "level"),
        "It is significantly better than every other sampler at half of those sizes; at all of them.",
        "uci.ipynb#figure-1",
        "Leads at all 50 sizes.",
    ),
    "same-order": Claim(
        "The order is much the same from 100 labels",
        same_order,
        ("uci", "uci-100"),
        "The two orders have a Spearman correlation of at least 0.7 by mean rank; by mean area.",
        "uci-100.ipynb#table-4",
        "“Little change”; not shown.",
    ),
    "estauc-first-100": Claim(
        "ESTAUC is first again from 100 labels",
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
        "The interval of the gain over 100 does not lie above zero with 150; with 200.",
        "speed.ipynb",
        "“No increase”; not shown.",
    ),
    "random-filter": Claim(
        "Filtering candidates at random hurts",
        random_filter_hurts,
        ("pools",),
        "It lowers ESTAUC's mean area; the whole interval is below zero.",
        "speed.ipynb",
        "“Adversely affected”; not shown.",
    ),
    "incremental": Claim(
        "An incremental SVM removes most of the cost",
        incremental_saves_most,
        ("speedups",),
        "An ESTAUC query takes under half the time of a tuned refit loop, on each set timed.",
        "speed.ipynb",
        "Predicted; not tried.",
    ),
}


def judge(evidence: Mapping[str, Any]) -> dict[str, Finding]:
    """A finding for each claim whose evidence is there."""
    return {
        key: claim.judge(*(evidence[need] for need in claim.needs))
        for key, claim in CLAIMS.items()
        if all(evidence.get(need) is not None for need in claim.needs)
    }


def uci_evidence(curves: pd.DataFrame, level: float = 0.60, unit: Any = "trial") -> dict[str, Any]:
    """The evidence in one run of the paper's eight samplers from 15 labels."""
    evidence = {"uci": summarize(curves, level=level, unit=unit), "level": level}
    ionosphere = curves[curves["dataset"] == "ionosphere"]
    if set(IONOSPHERE_SPAN) <= set(ionosphere["n_labeled"].unique()):
        [paired] = pair(ionosphere).values()
        evidence["ionosphere"] = paired if unit == "trial" else paired.by_fold()
    return evidence


def gaussian_evidence(true: pd.DataFrame, estimated: pd.DataFrame, **test: Any) -> dict[str, Any]:
    """The evidence in the Gaussian curves from 15 labels. `test` is passed on to `summarize`."""
    both = summarize(true_and_estimated(true, estimated))
    return {"gaussian": summarize(true, **test), "true-and-estimated": both}


def verdict_table(ours: Mapping[str, Finding], paper: Mapping[str, Finding]) -> pd.DataFrame:
    """Columns Claim (a Markdown link to the evidence), Verdict, Ours and The paper."""
    rows = [
        [_link(key), finding.verdict, finding.text, paper[key].text if key in paper else CLAIMS[key].paper]
        for key, finding in ours.items()
    ]
    return pd.DataFrame(rows, columns=["Claim", "Verdict", "Ours", "The paper"])


def rule_table(findings: Mapping[str, Finding]) -> pd.DataFrame:
    rows = [
        [CLAIMS[key].statement, CLAIMS[key].rule, f"{sum(finding.checks)} of {len(finding.checks)}"]
        for key, finding in findings.items()
    ]
    return pd.DataFrame(rows, columns=["Claim", "Checks", "Passed"])


def verdict_grid(findings: Mapping[str, Mapping[str, Finding]]) -> pd.DataFrame:
    """A row a setting and a column a claim."""
    short = {HOLDS: "holds", IN_PART: "in part", FAILS: "no"}
    cells = {
        setting: {CLAIMS[key].statement: short[finding.verdict] for key, finding in own.items()}
        for setting, own in findings.items()
    }
    return pd.DataFrame.from_dict(cells, "index").fillna("").rename_axis("Setting")


def tally(findings: Mapping[str, Finding]) -> str:
    verdicts = [finding.verdict for finding in findings.values()]
    held, partly, failed = map(verdicts.count, (HOLDS, IN_PART, FAILS))
    return f"Of {len(verdicts)} claims, {held} held, {partly} held in part and {failed} did not"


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


def _link(key: str) -> str:
    return f"[{CLAIMS[key].statement}]({CLAIMS[key].link})"
