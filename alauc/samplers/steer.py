"""Steer: the label that most raises the learner's AUC, as expected by a Gaussian process.

`alauc.GP` is its own judge: see `gp_steer`. A learner that must be refitted is too slow to ask about each
candidate, so it gets the rows that a GP would choose. For the SVM and naive Bayes, a teacher judges.

Over m reference rows, (pairs in the right order) − (pairs in the wrong order) = 2 Σ_i y_i r_i,
where r are the centred ranks of the scores. That is linear in the labels, so its expectation once
x is labelled needs only the joint probabilities of y_x and each y_i, which the teacher supplies:

    gain(x) = Σ_y Σ_i P(y_x = y, y_i = 1) r_i(h_xy) / m²

To this is added what the teacher itself would learn, the expected fall in its squared error:

    lesson(x) = Σ_i Cov(y_x, y_i)² / (m Var(y_x))
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, cast

import numpy as np

from alauc.learn.gp.model import IncrementalGP, PointsOf
from alauc.learn.refit import RefitModel
from alauc.learn.teacher import Features, Teacher, fit_teacher
from alauc.samplers.gp_steer import gp_utilities
from alauc_core import Floats, Rows, State, in_order

SAMPLE = 512  # drawn afresh for each query: this many reference rows, and a shortlist from the pool
CANDIDATES = 64
MOST_LABELS = 1_000  # the teacher's fit is cubic, so past this the sampler is Closest
REFIT_AT = np.unique(np.ceil(1.4 ** np.arange(22)))  # sizes of a class
ABLATIONS = {
    "Without the lesson": {"lesson": False},
    "Without the gain": {"gain": False},
    "Gain without the covariance": {"joint": False},
    "One weight for all columns": {"relevances": False},
}


def steer(s: State, **parts: bool) -> int:
    """The row of greatest utility. `parts` are the switches of `utilities`."""
    return s.best(*(utilities(s, [s], **parts) if parts else _usual_utilities(s, [s])))


def steer_multiclass(s: State) -> int:
    """The utility is summed over the problems of each class against the rest."""
    problems = [
        replace(s, model=model, labels=(s.labels == c) * 1, memory=s.memory.setdefault(f"class {c}", {}))
        for c, model in enumerate(cast(Any, s.model).models)
    ]
    return s.best(*_usual_utilities(s, problems))


def _usual_utilities(s: State, problems: Sequence[State]) -> tuple[Rows, Floats]:
    if isinstance(problems[0].model, IncrementalGP):
        return gp_utilities(s, [cast(IncrementalGP, problem.model) for problem in problems])
    if isinstance(problems[0].model, RefitModel):
        if "points" not in s.memory:
            s.memory["points"] = PointsOf(s.X)
        return gp_utilities(s, [_stand_in(problem, s.memory["points"]) for problem in problems])
    return utilities(s, problems)


def _stand_in(s: State, points: PointsOf) -> IncrementalGP:
    """A GP that has been told the true labels so far."""
    known = [*zip(s.labeled.tolist(), s.labels.tolist(), strict=True)][: len(s.labeled) - len(s.pending)]
    seen, model = s.memory.get("stand-in", (None, None))
    if seen is None or seen != known[: len(seen)]:
        seen, model = known, IncrementalGP(points, s.labeled[: len(known)], s.labels[: len(known)])
    for row, label in known[len(seen) :]:
        model.add(row, label)
    s.memory["stand-in"] = known, model
    return model


def utilities(
    s: State,
    problems: Sequence[State],
    gain: bool = True,
    lesson: bool = True,
    joint: bool = True,
    relevances: bool = True,
) -> tuple[Rows, Floats]:
    """Candidates, and their utility summed over binary problems that share the rows of `s`.

    The switches are for ablations: the two terms, the covariance between labels in the first,
    and the teacher's weight for each column.
    """
    if len(s.labeled) > MOST_LABELS:
        return s.pool, -np.min([np.abs(problem.model.scores(s.pool)) for problem in problems], axis=0)
    if "features" not in s.memory:
        s.memory["features"] = Features(s.X)
    features = s.memory["features"]
    teachers = [teacher_of(problem, features, relevances) for problem in problems]

    # Labelled rows serve as reference too: a pool that is picked over stops resembling new data.
    n = s.X.shape[0]
    reference = np.sort(s.rng.choice(n, min(n, SAMPLE), replace=False))
    shortlist = np.sort(s.rng.choice(s.pool, min(len(s.pool), SAMPLE), replace=False))
    rows = np.union1d(reference, shortlist)
    listed, referred = rows.searchsorted(shortlist), rows.searchsorted(reference)
    Z = features[rows]
    beliefs = [teacher.believe(Z) for teacher in teachers]

    # A weighted draw without replacement, which favours rows whose probability is still in doubt.
    doubt = sum(belief.slope[listed] ** 2 * belief.variance[listed] for belief in beliefs)
    arrival = s.rng.exponential(size=len(listed)) / (doubt**1.5 + 1e-4)
    chosen = listed[np.sort(arrival.argsort()[: min(s.n_candidates or CANDIDATES, CANDIDATES)])]
    candidates, utility = rows[chosen], np.zeros(len(chosen))

    for problem, teacher, belief in zip(problems, teachers, beliefs, strict=True):
        x, others = belief.of(chosen), belief.of(referred)
        covariance = teacher.label_covariance(x, others)
        if lesson:
            utility += np.vecdot(covariance, covariance) / (len(reference) * (x.p * (1 - x.p) + 1e-5))
        if gain:
            scores = np.concatenate([*problem.model.look_ahead(candidates, reference)], dtype=np.float32)
            utility += expected_gain(scores, x.p, others.p, covariance * joint)

    p = np.stack([belief.p[chosen] for belief in beliefs], axis=1).astype(float)
    s.memory["chances"] = candidates, (np.hstack([1 - p, p]) if len(problems) == 1 else p + 1e-9)
    return candidates, utility


def expected_gain(scores: Floats, p_x: Floats, p: Floats, covariance: Floats) -> Floats:
    """gain(x) for k candidates. `scores`: (k, 2, m), under h_x− and h_x+. `covariance`: (k, m)."""
    m = len(p)
    both = np.empty_like(scores)  # P(y_x = y, y_i = 1)
    np.add(p_x[:, None] * p, covariance, out=both[:, 1])
    np.subtract(p, both[:, 1], out=both[:, 0])
    both += 1  # the sort takes no negative weight, and a first-order covariance can make one
    ranked = in_order(scores.reshape(-1, m), both.reshape(-1, m)) - 1
    return (ranked @ np.arange((1 - m) / 2, m / 2, dtype=np.float32)).reshape(-1, 2).sum(1) / m**2


def teacher_of(s: State, features: Features, relevances: bool = True) -> Teacher:
    """Fitted when a class last reached a size in REFIT_AT, then told each later label.

    The schedule depends on the labels alone, so the memory saves time and changes no pick.
    """
    known = len(s.labeled) - len(s.pending)
    positives = s.labels[:known].cumsum()
    sizes = np.where(s.labels[:known], positives, np.arange(1, known + 1) - positives)
    fitted = 1 + int(np.flatnonzero(REFIT_AT[REFIT_AT.searchsorted(sizes)] == sizes)[-1])
    history = [(fitted, relevances), *zip(s.labeled.tolist(), s.labels.tolist(), strict=True)]
    for slot in ("teacher of guesses", "teacher"):
        seen, teacher = s.memory.get(slot, (None, None))
        if seen and seen == history[: len(seen)]:
            break
    else:
        teacher = fit_teacher(features[s.labeled[:fitted]], s.labels[:fitted], relevances)
    told = len(teacher.weights)
    if told < len(s.labeled):
        for z, label in zip(features[s.labeled[told:]], s.labels[told:], strict=True):
            teacher = teacher.told(z, label)
    s.memory.pop("teacher of guesses", None)
    s.memory["teacher of guesses" if s.pending else "teacher"] = history, teacher
    return teacher
