"""What alauc gains on a user's labelled pilot: against random labels, and against the usual pipelines."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from alauc.experiment.runner import run
from alauc.experiment.summary import COVERAGE, Interval, Summary, interval, ratio_interval, summarize
from alauc.labelling.answers.ledger import own_labels
from alauc.labelling.sheet import Reading, Sheet
from alauc.labelling.usual import leads, usual_curves
from alauc.learn.gp import GP
from alauc.learn.learners import DEFAULT_LEARNER
from alauc.samplers.multiclass import MULTICLASS
from alauc.samplers.names import DEFAULT_SAMPLER, PAPER_SAMPLERS, Samplers, by_label

PILOT = "Your pilot"
MAX_PILOT = 5_000  # rows; of a larger file, a sample
FEWEST = 3  # rows of a class, to run at all
FEWEST_TO_TELL = 10
SMALL = 0.01  # of AUC; a difference that is surely less is none
_LOOK_AHEAD = ("ers", "estauc", "rar")


class Plan(NamedTuple):
    folds: int
    repeats: int
    n_initial: int
    n_queries: int


class Recommendation(NamedTuple):
    verdict: Literal["sampler", "random", "same", "chance", "unclear"]
    sampler: str | None  # the one to use
    answer: str


@dataclass
class Comparison:
    """`verdict` is "sampler" (one beats Random), "random" (Random beats all), "same" (no difference),
    "chance" (no model ranks better than chance, and `sampler` is None) or "unclear".
    """

    verdict: str
    sampler: str | None
    answer: str
    curves: pd.DataFrame
    summary: Summary
    plan: Plan
    columns: pd.DataFrame
    notes: list[str]
    usual: pd.DataFrame  # the curves of the usual pipelines
    judged: str  # the sampler that is set beside them
    leads: dict[str, Interval]  # its mean AUC above each

    def __repr__(self) -> str:
        return self.answer


def compare(
    data: Any,
    label: Any,
    samplers: Samplers | None = None,
    learner: Any = None,
    *,
    folds: int | None = None,
    repeats: int | None = None,
    n_initial: int | None = None,
    n_queries: int | None = None,
    batch_size: int = 20,
    seed: int = 0,
    n_jobs: int = -1,
    progress: bool = True,
    **reading: Any,
) -> Comparison:
    """Simulate labelling on the labelled rows with each sampler, with Random and with the usual pipelines.

    Arguments are those of `suggest` and `run`. Any left as None adapts to the pilot and the learner.
    """
    sheet = Sheet(data, label, Reading(**reading), progress)
    labels = own_labels(sheet)
    notes = [labels.describe(), *sheet.notes]
    rows = np.flatnonzero(labels.codes >= 0)
    sizes = np.bincount(labels.codes[rows], minlength=len(labels.classes))
    if len(sizes) < 2 or sizes.min() < max(FEWEST, folds or 0):
        raise ValueError(
            f"The pilot is too small to tell: a comparison needs two classes, and {max(FEWEST, folds or 0)} "
            f"labelled rows of each. It has {labels.describe()}"
        )
    if len(rows) < len(sheet):
        notes.append(f"The {len(sheet) - len(rows):,} rows without a label are left out.")
    if len(rows) > MAX_PILOT:
        rows = _sample(rows, labels.codes[rows], seed)
        notes.append(f"The comparison uses a seeded sample of {len(rows):,} rows.")
    X, y = sheet.take(rows), labels.codes[rows]

    learner = DEFAULT_LEARNER if learner is None else learner
    refits = not hasattr(learner, "start")
    chosen = by_label(_usual_samplers(len(sizes), learner) if samplers is None else samplers)
    chosen.setdefault("random", "random")
    if len(chosen) < 2:
        raise ValueError("Name a sampler to compare with Random.")
    given = {"folds": folds, "repeats": repeats, "n_initial": n_initial, "n_queries": n_queries}
    plan = adapted_plan(np.bincount(y), refits)._replace(**{k: v for k, v in given.items() if v is not None})
    pilot = {PILOT: (X, y)}
    options: dict[str, Any] = {"seed": seed, "n_jobs": n_jobs, "progress": progress}
    encoder, protocol = sheet.encoder(learner), plan._asdict() | options
    curves = run(pilot, chosen, learner=learner, encoder=encoder, batch_size=batch_size, **protocol)
    asked = curves["queried"].notna()
    curves.loc[asked, "queried"] = rows[curves.loc[asked, "queried"].to_numpy(int)]
    plan = plan._replace(n_queries=int(curves["n_labeled"].max()) - plan.n_initial)
    summary = summarize(curves)
    columns = sheet.column_use(sheet.encoder(learner).fit(X))
    verdict, sampler, answer = recommend(summary, *np.sort(np.bincount(y))[[0, -1]].tolist())
    usual = usual_curves(pilot, encoder=sheet.encoder(GP()), **plan._asdict() | options)
    judged = sampler or next(iter(chosen))
    ahead = leads(curves[curves["sampler"] == judged], usual)
    headline, figures = beside_the_usual(judged, ahead)
    answer = f"{answer} {figures}" if verdict == "chance" else f"{headline} {figures} Which sampler? {answer}"
    return Comparison(verdict, sampler, answer, curves, summary, plan, columns, notes, usual, judged, ahead)


def adapted_plan(sizes: Any, refits: bool = False) -> Plan:
    """The paper's protocol, shrunk to fit classes of these sizes and half a minute."""
    n = int(sizes.sum())
    folds = int(np.clip(sizes.min() // 2, FEWEST, 10))
    train = n - -(-n // folds)
    n_initial = max(2, min(15, train // 5))
    # Near the end of the pool every sampler holds the same rows, and nothing tells them apart.
    n_queries = max(1, min(150, (train - n_initial) // 2))
    repeats = 1 if refits else int(np.clip(2_000 // (n * (len(sizes) - 1)), 1, 3))
    return Plan(folds, repeats, n_initial, n_queries)


def recommend(summary: Summary, rarest: int, commonest: int | None = None) -> Recommendation:
    """The plain answer, from one data set whose rarest and commonest classes have these many rows."""
    assert summary.paired is not None
    table, (paired,) = summary.by_dataset.droplevel("dataset"), summary.paired.values()
    rivals = table.drop("random").sort_values("area", ascending=False)
    best, top = str(rivals.index[0]), rivals.iloc[0]
    mean, low, high = top[["area", "area_low", "area_high"]] / np.ptp(paired.n_labeled)
    gain = (
        f"Its AUC is on average {abs(mean):.3f} {'below' if mean < 0 else 'above'} that of random labelling "
        f"(95% interval {low:+.3f} to {high:+.3f})."
    )

    areas, other = paired.area(best), commonest or rarest
    enough = rarest >= FEWEST_TO_TELL and len(areas) > 1
    luck = np.sqrt((rarest + other + 1) / (12 * rarest * other))  # the standard error of a guesser's AUC
    if enough and (final := table["final"].max()) < 0.5 + 2 * luck:
        return Recommendation(
            "chance",
            None,
            f"No sampler is recommended. The best final AUC is {final:.3f}, and with {rarest:,} rows of the "
            f"rarest class guessing can reach {0.5 + 2 * luck:.3f}. The model is no better than chance: "
            "look for columns that say more, or label a larger pilot.",
        )

    # The best of several wins by luck more often, so it must clear a higher bar (Bonferroni's).
    if enough and interval(areas, coverage=1 - 2 * (1 - COVERAGE) / max(2, len(rivals))).low > 0:
        parts = [f"Use {best}.", _saving(summary, table, best), gain]
        if len(rivals) > 1:
            parts.append(f"That lead holds after allowing for the {len(rivals)} samplers tried.")
        if close := [str(name) for name in rivals.index[1:] if summary.lead(best, name).low <= 0]:
            parts.append(f"The pilot cannot tell it from {', '.join(close)}.")
        return Recommendation("sampler", best, " ".join(parts))

    nearest = f"The nearest is {best}. {gain}"
    if enough and (rivals.area_high < 0).all():
        return Recommendation(
            "random", "random", f"Use random. Random beats every sampler on this pilot. {nearest}"
        )

    if enough and low > -SMALL and high < SMALL:
        choice = DEFAULT_SAMPLER if DEFAULT_SAMPLER in rivals.index else best
        alike = f"The best sampler is {best}. {gain} That is less than {SMALL} either way."
        return Recommendation("same", choice, f"There is no difference. {alike} Use {choice} or random.")

    parts = ["The pilot is too small to tell."]
    if not enough:
        parts.append(f"Its rarest class has {rarest} rows, and a verdict needs {FEWEST_TO_TELL}.")
    if top.area < 0:
        choice = "random"
        parts += ["Random beats every sampler on average, but that may be chance.", nearest]
    else:
        usual_will_do = DEFAULT_SAMPLER in rivals.index and rivals.area_high[DEFAULT_SAMPLER] >= 0
        choice = DEFAULT_SAMPLER if usual_will_do else best
        parts.append(f"The best sampler was {best}. {gain}")
        if enough and top.area_low > 0:
            parts += [_saving(summary, table, best), f"But the best of {len(rivals)} can lead so by chance."]
    return Recommendation("unclear", choice, " ".join([*parts, f"For now, use {choice}."]))


def _saving(summary: Summary, table: pd.DataFrame, best: str) -> str:
    random, own = table.loc["random"], table.loc[best]
    goal = f"Random labelling needs {random.labels:.0f} labels to reach an AUC of {random.target:.3f}"
    if own.censored or own.labels >= random.labels:
        return f"{goal}, and {best} gets there no sooner."
    _, low, high = ratio_interval(summary, best)
    least, most = (f"{random.labels * (1 - ratio):.0f}" for ratio in (high, low))
    doubt = f"between {least} and {most}" if high < 1 else f"as large as {most}, but there may be none"
    return (
        f"{goal}. With {best} it takes {own.labels:.0f}, which saves {random.labels - own.labels:.0f} "
        f"labels. Allowing for chance, the saving could be {doubt}."
    )


def beside_the_usual(sampler: str, ahead: dict[str, Interval]) -> tuple[str, str]:
    """The finding in a sentence, and then pipeline by pipeline."""

    def finding(name: str, lead: Interval) -> str:
        if lead.low > 0 or lead.high < 0:
            return f"is {abs(lead.value):.3f} {'above' if lead.low > 0 else 'below'} that of {name}."
        same = lead.low > -SMALL and lead.high < SMALL
        return f"does not differ from that of {name}." if same else f"may be above or below that of {name}."

    findings = " It ".join(finding(name, lead) for name, lead in ahead.items())
    low, high = np.min([lead[1:] for lead in ahead.values()], axis=0)
    if low > 0:
        headline = "Here alauc beats the usual pipelines."
    elif high < 0:
        headline = "Here a usual pipeline beats alauc."
    elif low > -SMALL and high < SMALL:
        headline = "There is no difference between alauc and the best usual pipeline."
    else:
        headline = "The pilot cannot tell alauc from the best usual pipeline."
    return headline, f"With the sampler {sampler}, alauc's average AUC {findings}"


def _usual_samplers(n_classes: int, learner: Any) -> list[str]:
    """The paper's samplers are slow on a GP, and look-ahead would refit another learner 200 times a query."""
    if isinstance(learner, GP):
        return [DEFAULT_SAMPLER]
    refits = not hasattr(learner, "start")
    names = [name for name in PAPER_SAMPLERS if not (refits and name in _LOOK_AHEAD)]
    return [name for name in dict.fromkeys([DEFAULT_SAMPLER, *names]) if n_classes <= 2 or name in MULTICLASS]


def _sample(rows: Any, codes: Any, seed: int) -> Any:
    """Each class in proportion, but with enough of a rare one to fill the folds."""
    rng, share = np.random.default_rng(seed), MAX_PILOT / len(rows)
    members = [rows[codes == code] for code in np.unique(codes)]
    kept = [rng.permutation(own)[: max(round(share * len(own)), 2 * FEWEST_TO_TELL)] for own in members]
    return np.sort(np.concatenate(kept))
