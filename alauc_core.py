"""Samplers and metrics of Culver, Kun and Scott (2006), to be read beside the paper.

The samplers come first (§2 and §3), then the query loop and the metrics (§4.1).
Symbols are the paper's: L is the labelled set, U the unlabelled pool, h the current
hypothesis, h_xy the one trained on L and (x, y). Rows are addressed by their index in L ∪ U.
Tied scores count half wherever the paper's formulas use a strict "<".
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray
from scipy import stats

Floats = NDArray[np.floating[Any]]
Rows = NDArray[np.intp]

# ------------------------------------------------------------------ what a sampler may see


class Model(Protocol):
    """The hypothesis h."""

    def scores(self, rows: Rows) -> Floats:
        """h(x), with the class threshold θ at zero."""

    def posteriors(self, rows: Rows) -> Floats:
        """The estimate of P(+ | x). It never falls as h(x) rises."""

    def look_ahead(self, candidates: Rows, pool: Rows, log_odds: bool = False) -> Iterator[Floats]:
        """The pool's scores, or log-odds, under h_x− and h_x+. Leaves h as it is.

        Yields blocks of shape (some candidates, 2, len(pool)) that cover the candidates in order.
        """

    def add(self, row: int, label: int) -> None:
        """Become h_xy. Only the query loop does this."""


@dataclass
class State:
    """All that is known when a query is made. The pool's labels are not in it."""

    model: Model
    X: Any  # the encoded features of L ∪ U
    labeled: Rows
    labels: Rows  # of `labeled`: 1 for positive, 0 for negative
    pool: Rows
    rng: np.random.Generator
    priority: Floats  # a seeded random number a row, which settles ties
    n_candidates: int | None = 100
    candidate_filter: Literal["closest", "random", "none"] = "closest"
    truth: Floats | None = None  # P(+ | x) of each row, where the data's distribution is known
    pending: tuple[int, ...] = ()  # picked earlier in this batch, and not yet labelled
    memory: dict[str, Any] = field(default_factory=dict)  # a sampler's own, kept for a trial
    rule_out: bool = True  # see `contenders`; turn it off to see every candidate's utility

    def best(self, rows: Rows, utility: Floats, then: Callable[[Rows], Floats] | None = None) -> int:
        """The argmax of every formula below. A tie goes to the argmax of `then`, or else to chance."""
        tied = rows[utility == utility[utility.argmax()]]
        if len(tied) == 0:
            raise ValueError("The sampler's utilities contain NaN, so no row is best.")
        if len(tied) == 1:
            return int(tied[0])
        return self.best(tied, then(tied)) if then else int(tied[self.priority[tied].argmax()])

    def draw(self, rows: Rows) -> int:
        """One of the rows, uniformly at random."""
        return int(rows[int(self.rng.random() * len(rows))])

    def candidates(self) -> Rows:
        """The part of U that look-ahead samplers consider (§3, last paragraph; §4.1)."""
        U, k = self.pool, self.n_candidates
        if k is None or k >= len(U) or self.candidate_filter == "none":
            return U
        if self.candidate_filter == "random":
            return self.rng.choice(U, k, replace=False)
        distance = np.abs(self.model.scores(U))
        cutoff = np.partition(distance, k - 1)[k - 1]
        near = (distance <= cutoff).nonzero()[0]
        if len(near) > k:
            near = near[np.sort(np.lexsort((-self.priority[U[near]], distance[near]))[:k])]
        return U[near]

    def contenders(self, sampler: Sampler, labels: NDArray[Any] | None = None) -> Rows:
        """The candidates, less any that the model proves the sampler will not pick, given its labels for U.

        This saves time and changes no pick. A sampler whose formula was edited gets every candidate.
        """
        x, prove = self.candidates(), getattr(self.model, "contenders", None)
        if prove and self.rule_out and (self.truth is None or labels is not None):
            return prove(x, self.pool, self.p(x), sampler, labels)
        return x

    def p(self, rows: Rows) -> Floats:
        """P(+ | x): the true one if given, else h's estimate."""
        return self.model.posteriors(rows) if self.truth is None else self.truth[rows]


Sampler = Callable[[State], int]

# ------------------------------------------------------------------ samplers without look-ahead


def random(s: State) -> int:
    """Random: uniform on U."""
    return s.draw(s.pool)


def random_cs(s: State) -> int:
    """Random-CS: uniform on the filtered candidates (§4.1)."""
    return s.draw(s.candidates())


def closest(s: State) -> int:
    """Closest: argmin |h(x)| (§2)."""
    return s.best(s.pool, -np.abs(s.model.scores(s.pool)))


def ranc(s: State) -> int:
    """Rank Climbing: the lowest row of U above x_l, the lowest labelled positive (§3)."""
    h = s.model.scores(s.pool)
    h_l = s.model.scores(s.labeled[s.labels == 1]).min(initial=np.inf)
    above = h > h_l
    return s.best(s.pool[above], -h[above]) if above.any() else s.best(s.pool, h)


def rans(s: State) -> int:
    """Rank Sampling: uniform between x_l and x_u, the highest labelled negative (§3)."""
    h, h_L = s.model.scores(s.pool), s.model.scores(s.labeled)
    low = h_L[s.labels == 1].min(initial=np.inf)
    high = h_L[s.labels == 0].max(initial=-np.inf)
    while len(C := s.pool[(low < h) & (h < high)]) == 0:
        low, high = h_L[h_L < low].max(initial=-np.inf), h_L[h_L > high].min(initial=np.inf)
    return s.draw(C)


# ------------------------------------------------------------------ samplers with look-ahead


def expected(
    s: State, x: Rows, p: Floats, value: Callable[[Floats], Floats], log_odds: bool = False
) -> Floats:
    """P(−|x) value(h_x−) + P(+|x) value(h_x+) for each candidate x, given p = P(+|x)."""
    values = np.concatenate([value(block) for block in s.model.look_ahead(x, s.pool, log_odds)])
    return (1 - p) * values[:, 0] + p * values[:, 1]


def ers(s: State, true_weights: bool = False) -> int:
    """Error-Reduction Sampling: the least expected log loss on U (§2).

    True posteriors replace the inner P(y'|x') alone (§4.2.2), unless `true_weights`.
    """
    loss = entropy if s.truth is None else partial(log_loss, p=s.truth[s.pool].astype(np.float32))
    x = s.contenders(ers)
    p = s.p(x) if true_weights else s.model.posteriors(x)
    return s.best(x, -expected(s, x, p, loss, log_odds=True))


def entropy(z: Floats) -> Floats:
    """−Σ_x' Σ_y' P̂(y'|x') log P̂(y'|x'), where P̂ has the log-odds z."""
    e = np.exp(-np.abs(z).clip(0, 80))  # the odds of the less likely class; subnormal numbers are slow
    return (np.log1p(e) + np.abs(z) * e / (1 + e)).sum(-1)


def log_loss(z: Floats, p: Floats) -> Floats:
    """−Σ_x' Σ_y' P(y'|x') log P̂(y'|x'), where P(+|x') is p and P̂ has the log-odds z."""
    return (np.log1p(np.exp(-np.abs(z).clip(0, 80))) + z * ((z > 0) - p)).sum(-1)


def ordered_pairs(scores: Floats, p: NDArray[Any]) -> Floats:
    """Equation (1), Σ_x' Σ_{x'' below x'} p(x') (1 − p(x'')), for each row of scores.

    `p` holds labels or probabilities. With ranks r from 0, the double sum is Σ p r − ((Σp)² − Σp²) / 2.
    """
    total, squares = p.sum(dtype=float), np.square(p, dtype=float).sum()
    return rank_sum(in_order(scores, p), total) - (total**2 - squares) / 2


def self_ordered_pairs(z: Floats) -> Floats:
    """Equation (1) when each model's log-odds z give both its ranking and its p."""
    p = sort_probabilities(sigmoid(for_rarer_class(z)))  # swapping the classes changes no pair
    total = np.vecdot(p, np.ones(p.shape[-1], p.dtype)).astype(float)
    return rank_sum(p, total) - (total**2 - np.vecdot(p, p)) / 2


def estimated_auc(s: State, x: Rows) -> Floats:
    """ESTAUC's objective: equation (1) with probabilities in place of U's labels."""
    if s.truth is not None:
        return expected(s, x, s.p(x), partial(ordered_pairs, p=s.truth[s.pool]))
    return expected(s, x, s.p(x), self_ordered_pairs, log_odds=True)


def estauc(s: State) -> int:
    """Maximizing Estimated AUC (§3)."""
    x = s.contenders(estauc)
    return s.best(x, estimated_auc(s, x))


def rar(s: State, tie_break: Literal["estauc", "margin"] = "estauc", true_labels: bool = True) -> int:
    """Rank Reinforcing: equation (1) with U labelled by h (§3).

    True posteriors give the weights and, unless `true_labels` is off, label U too.
    """
    h = s.model.scores(s.pool)
    positive = s.truth[s.pool] > 0.5 if s.truth is not None and true_labels else h > 0

    def margins(scores: Floats) -> Floats:
        # Σ f(x', x'') (h(x') − h(x'')): each h counts once for every pair that its row is in.
        ranks = stats.rankdata(scores, axis=-1)
        below = ranks[..., positive] - stats.rankdata(scores[..., positive], axis=-1)
        above = positive.sum() - ranks[..., ~positive] + stats.rankdata(scores[..., ~positive], axis=-1)
        return below @ h[positive] - above @ h[~positive]

    x = s.contenders(rar, positive)
    most = positive.sum() * (~positive).sum()
    # Counted down from the most there can be, so that candidates that lose no pair tie exactly.
    utility = expected(s, x, s.p(x), lambda scores: ordered_pairs(scores, positive) - most)
    if tie_break == "margin":
        return s.best(x, utility, then=lambda T: expected(s, T, s.p(T), margins))
    return s.best(x, utility, then=lambda T: estimated_auc(s, T))


# ------------------------------------------------------------------ the query loop (§4.1)


def queries(s: State, sampler: Sampler, oracle: NDArray[Any], n: int) -> Iterator[int]:
    """Ask for n labels. Yields each row once h has learnt it, which is when a trial measures test AUC."""
    for _ in range(n):
        x = sampler(s)
        if not isinstance(x, int | np.integer) or x not in s.pool:
            raise ValueError(f"A sampler must return one row of state.pool, and this one returned {x!r}.")
        learn(s, x, oracle[x])
        yield x


def learn(s: State, x: int, y: int) -> None:
    """Move x from U to L, with the label y."""
    s.model.add(x, y)
    s.labeled, s.labels = np.concatenate((s.labeled, (x,))), np.concatenate((s.labels, (y,)))
    s.pool = np.where(s.pool == x, s.pool[-1], s.pool)[:-1]  # the last row fills the gap; the rest stay put


# ------------------------------------------------------------------ metrics (§4.1)
# Curves have one column a query, and leave out the model trained on L0 alone.

LEVELS = np.array([0.0, 0.60, 0.70, 0.80, 0.90, 0.95, 0.975, 0.99, 0.995])


def auc(scores: Floats, labels: NDArray[Any]) -> Floats:
    """Area under the ROC curve along the last axis, for labels of 0 and 1."""
    scores, labels = np.asarray(scores, dtype=float), np.asarray(labels)
    P, N = np.count_nonzero(labels == 1), np.count_nonzero(labels == 0)
    if labels.shape != scores.shape[-1:]:
        raise ValueError(f"AUC needs a label for each score, not shapes {labels.shape} and {scores.shape}.")
    if len(labels) > P + N:
        raise ValueError(f"AUC needs labels of 0 and 1, not {labels[(labels != 0) & (labels != 1)][0]}.")
    if P == 0 or N == 0:
        raise ValueError("AUC needs both classes, and these labels hold only one.")
    if np.isnan(scores).any():
        raise ValueError("AUC cannot rank scores that are NaN.")
    return ordered_pairs(scores, labels == 1) / (P * N)


def confidence(a: Floats, b: Floats) -> Floats:
    """The highest level at which a one-sided paired t separates A and B, at each query.

    `a` and `b` have shape (trials, queries). Positive where A leads, negative where B does.
    """
    d = a - b
    n = len(d)
    if n < 2:
        return np.zeros(d.shape[1:])
    with np.errstate(divide="ignore", invalid="ignore"):
        t = np.nan_to_num(d.mean(0) / (d.std(0, ddof=1) / np.sqrt(n)))
    return np.sign(t) * LEVELS[np.searchsorted(LEVELS, stats.t.cdf(np.abs(t), n - 1), "right") - 1]


def median_confidence(curves: Floats) -> Floats:
    """Entry (i, j) is sampler i's median advantage over j. `curves`: (samplers, trials, queries)."""
    return np.array([[np.median(confidence(a, b)) for b in curves] for a in curves])


def rank_ranges(advantage: Floats, level: float = 0.60) -> NDArray[np.int_]:
    """Each sampler's best and worst possible rank, shape (samplers, 2)."""
    beats = advantage >= level
    return np.stack([1 + beats.sum(0), len(beats) - beats.sum(1)], axis=1)


def mean_rank(ranges: NDArray[np.int_]) -> Floats:
    """The mean best and worst rank. `ranges`: (data sets, samplers, 2)."""
    return ranges.mean(0)


def win_credit(ranges: NDArray[np.int_]) -> Floats:
    """W(q): one data set's win, shared among the ranges that hold rank 1."""
    first, width = ranges[:, 0] == 1, ranges[:, 1] - 1
    sole = first & (width == 0)  # the paper's formula divides by zero here
    weight = sole if sole.any() else first / np.maximum(width, 1)
    return weight / weight.sum() if weight.any() else np.zeros(len(ranges))


class Bound(NamedTuple):
    """A number that is only a lower bound, printed with ">", when `censored`."""

    value: float
    censored: bool = False


def target_auc(random_curve: Floats) -> float:
    """Random's mean AUC over the final 20% of the queries."""
    tail = random_curve[-max(1, round(len(random_curve) / 5)) :]
    return float(min(tail.mean(), tail.max()))  # rounding can lift a flat tail's mean above it


def labels_needed(curve: Floats, n_labeled: NDArray[np.int_], target: float) -> Bound:
    """The size of L when a mean curve first reaches the target."""
    reached = np.flatnonzero(curve >= target)
    return Bound(int(n_labeled[reached[0]])) if len(reached) else Bound(int(n_labeled[-1]), True)


def utilization_ratio(curve: Floats, random_curve: Floats, n_labeled: NDArray[np.int_]) -> Bound:
    """DUR: the labels a sampler needs for the target AUC, over those Random needs."""
    target = target_auc(random_curve)
    needed = labels_needed(curve, n_labeled, target)
    return Bound(needed.value / labels_needed(random_curve, n_labeled, target).value, needed.censored)


def median_ratio(ratios: list[Bound]) -> Bound:
    """The median, censored if larger values of the censored ratios would move it."""
    low = np.median([r.value for r in ratios])
    high = np.median([np.inf if r.censored else r.value for r in ratios])
    return Bound(float(low), bool(high > low))


def area_above_random(curve: Floats, random_curve: Floats) -> Floats:
    """The sum over queries of a sampler's AUC less Random's."""
    return (curve - random_curve).sum(-1)


def wins(merit: Floats) -> Floats:
    """Data sets on which each sampler is highest; ties share. `merit`: (data sets, samplers)."""
    top = merit == merit.max(1, keepdims=True)
    return (top / top.sum(1, keepdims=True)).sum(0)


def ratio_wins(ratios: list[list[Bound]]) -> Floats:
    """`wins` for the lowest ratio. A sampler that never reaches the target cannot win."""
    return wins(np.array([[-np.inf if r.censored else -r.value for r in row] for row in ratios]))


# ------------------------------------------------------------------ appendix: sorting fast
# Nothing here is the paper's. A query sorts the pool 200 times, mostly in single precision.


def rank_sum(p: Floats, total: Any) -> Floats:
    """Σ p r along the last axis, where r counts from 0 and `total` is Σ p."""
    n = p.shape[-1]
    # Centred ranks keep single-precision sums exact for labels up to this length.
    centred = np.arange((1 - n) / 2, n / 2, dtype=p.dtype if n <= 4096 else float)
    return np.vecdot(p, centred) + total * (n - 1) / 2


def for_rarer_class(z: Floats) -> Floats:
    """Log-odds turned so that most are negative: probabilities near 1 round away what tells models apart."""
    return z * np.copysign(1, -z[..., ::16].sum(-1, keepdims=True))


def sort_probabilities(p: Floats) -> Floats:
    """In place. Positive floats order as their bits do, and integers sort faster."""
    p.view(f"i{p.itemsize}").sort()
    return p


def in_order(scores: Floats, p: NDArray[Any]) -> Floats:
    """p in order of rising score, averaged over ties, which is the same as using mid-ranks."""
    shape, scores = scores.shape, scores.reshape(-1, scores.shape[-1])
    # Sorting values is several times faster than argsort, so p rides in the low bits if it can.
    if scores.dtype == np.float32 and p.dtype == bool:
        keys = (scores + 0).view(np.int32)  # adding 0 turns −0 into 0
        keys &= ~1
        keys |= p.astype(np.int32)
        keys.view(np.float32).sort()
        q = (keys & 1).astype(np.float32)
        if not ((keys[:, 1:] ^ keys[:, :-1]) == 1).any():
            return q.reshape(shape)
        ranked = keys >> 1
    elif scores.dtype == np.float32:
        keys = np.left_shift((scores + 0).view(np.int32), 32, dtype=np.int64)
        keys |= p.astype(np.float32).view(np.int32).astype(np.int64)
        keys.view(np.float64).sort()
        q, ranked = keys.astype(np.int32).view(np.float32), keys >> 32
    else:
        q, ranked = p.astype(float)[scores.argsort()], np.sort(scores)
    follows = np.zeros(q.shape, bool)  # tied with the row before
    np.equal(ranked[:, 1:], ranked[:, :-1], out=follows[:, 1:])
    if len(later := np.flatnonzero(follows)):
        tied = np.sort(np.append(later, later[~follows.ravel()[later - 1]] - 1))
        group = np.cumsum(~follows.ravel()[tied]) - 1
        q.ravel()[tied] = (np.bincount(group, q.ravel()[tied]) / np.bincount(group))[group]
    return q.reshape(shape)


def sigmoid(log_odds: Floats) -> Floats:
    """Several times faster than scipy.special.expit. The clip avoids subnormal numbers, which are slow."""
    e = np.clip(log_odds, -40, 40)
    np.exp(e, out=e)
    return np.divide(e, e + 1, out=e)
