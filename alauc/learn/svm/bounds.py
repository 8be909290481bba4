"""Bounds that rule candidates out before ESTAUC, ERS or RAR evaluates them.

Each function gives every candidate a ceiling on its utility, and the one with the highest ceiling a floor.
A candidate whose ceiling is below that floor cannot win. Both allow for rounding, so the formulas in
alauc_core, which still choose among the rest, choose as they would have among all.

Row 2c + label of `z` or `scores` is a look-ahead model on the whole table. `inside` is 1 for the pool's
columns and 0 for the others, and `p` is each candidate's P(+ | x).
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from alauc.learn.svm import lanes
from alauc.learn.svm.jit import exact, inline, jit
from alauc.learn.svm.lanes import SINGLES, full, larger, least, load, magnitude, smaller, store, total, where

Array = NDArray[Any]

# Bins of probability, narrow near 0 and 1 where it crowds. Single precision holds them exactly.
EDGES = np.array([0, 1, 4, 12, 28, 60, 104, 176, 256, 336, 408, 452, 484, 500, 508, 511, 512]) / 512
FEW = 4  # contenders, which are not worth sorting here as well as in the core
TIED = 4e-6  # the core's single precision may put either of two such near utilities first
LEAST_GAP = 1e-12  # utilities that should all be zero differ by less
CUTS = (2, 11, 47)  # of the scores at which RAR's two classes overlap: more as the contenders get fewer
NEAR = 4e-7  # scores closer than this share of their size may count as tied


def contenders(sampler: str, scores: Array, inside: Array, p: Array, positive: Array) -> Array:
    """The candidates that this sampler may pick. `positive` holds RAR's labels for the pool."""
    if sampler == "ers":
        return _least_entropy(scores, inside, p)
    if sampler == "rar":
        return _fewest_lost_pairs(scores, inside, p, positive)
    ceilings = _pair_ceilings(scores, inside, p)
    kept = _reaching(ceilings, _pairs(scores, inside, p, ceilings.argmax(keepdims=True))[0])
    if len(kept) > FEW:  # nearer to each other than bins can tell
        pairs = _pairs(scores, inside, p, kept)
        kept = kept[_reaching(pairs, pairs.max() * (1 - TIED))]
    return kept


def _pairs(z: Array, inside: Array, p: Array, which: Array) -> Array:
    """ESTAUC's utility for these candidates. NumPy sorts many times faster than numba."""
    probabilities = _probabilities_of(z, inside, which)
    probabilities.view(np.int32).sort()
    return _sorted_pairs(probabilities, inside, p[which])


@inline
def _rounding(width: int) -> float:
    """The most relative error in a sum of this many singles, lane by lane, each from an exponential."""
    return (width / SINGLES + 64) * 2.0**-24


@exact
def _expected(p: Any, negative: Any, positive: Any) -> Any:
    """As written: rearranged, a large value with no weight would swamp a tiny one."""
    return (1 - p) * negative + p * positive


@jit
def _reaching(ceilings: Array, floor: float) -> Array:
    """A NaN is kept, for the sampler to complain of."""
    return np.flatnonzero(~(ceilings < floor))


@inline
def _below(values: Array, cut: float) -> float:
    count = full(load(values, 0), 0)
    for i in range(0, len(values), SINGLES):
        count = where(load(values, i) < cut, count + 1, count)
    return total(count)


@inline
def _count(inside: Array) -> float:
    return len(inside) - np.float64(_below(inside, 0.5))


# ------------------------------------------------------------------ ERS


@inline
def _entropy(z: Array, inside: Array) -> float:
    entropy = full(z, 0)
    for i in range(0, len(z), SINGLES):
        size = magnitude(load(z, i))
        e = lanes.exp2(smaller(size, 80) * -lanes.LOG2_E, lanes.SINGLE_SERIES)
        shared = e / ((1 + e) * (2 + e))
        s = shared * (1 + e)  # log(1 + e) = 2 artanh(s)
        t = larger(s, 1e-9) * larger(s, 1e-9)  # subnormal numbers are slow
        series = 2 + t * (2 / 3 + t * (2 / 5 + t * (2 / 7 + t * (2 / 9 + t * (2 / 11)))))
        entropy += (s * series + size * shared * (2 + e)) * load(inside, i)
    return total(entropy)


@jit
def _least_entropy(z: Array, inside: Array, p: Array) -> Array:
    utilities = np.empty(len(p))
    for c in range(len(p)):
        utilities[c] = -_expected(p[c], _entropy(z[2 * c], inside), _entropy(z[2 * c + 1], inside))
    return _reaching(utilities, utilities.max() * (1 + 2 * _rounding(len(inside))))


# ------------------------------------------------------------------ ESTAUC
# Equation (1) is ((n − 1) Σp − (Σp)² + Σp² + G) / 2, where G sums |p − p'| over pairs. Only G needs a sort.
# With N(t) probabilities above t, G = ∫ N (n − N) dt. That is concave in N, so by Jensen's inequality it
# can only rise when N is replaced by its mean over each bin, and ∫ N dt from 0 to t is just Σ min(p, t).


@inline
def _probabilities(z: Array, inside: Array, out: Array) -> tuple[float, float]:
    """Fill `out` with those of the rarer class, as the core does. Returns Σp and Σp²."""
    balance = sums = squares = full(z, 0)
    for i in range(0, len(z), SINGLES):
        balance += load(z, i) * load(inside, i)
    turn = -lanes.LOG2_E if total(balance) < 0 else lanes.LOG2_E
    for i in range(0, len(z), SINGLES):
        odds_against = lanes.exp2(smaller(larger(load(z, i), -40), 40) * turn, lanes.SINGLE_SERIES)
        p = load(inside, i) / (1 + odds_against)
        store(out, i, p)
        sums, squares = sums + p, squares + p * p
    return total(sums) if np.isfinite(total(balance)) else np.nan, total(squares)


@inline
def _pair_ceiling(z: Array, inside: Array, n: float, p: Array) -> float:
    sums, squares = _probabilities(z, inside, p)
    sums, gaps, before = np.float64(sums), 0.0, 0.0
    for k in range(0, len(EDGES) - 1, 4):
        a = b = c = d = full(p, 0)
        for i in range(0, len(p), SINGLES):
            some = load(p, i)
            a, b = a + smaller(some, EDGES[k + 1]), b + smaller(some, EDGES[k + 2])
            c, d = c + smaller(some, EDGES[k + 3]), d + smaller(some, EDGES[k + 4])
        for j, upto in enumerate((total(a), total(b), total(c), total(d))):
            area, before = upto - before, np.float64(upto)
            gaps += area * (n - area / (EDGES[k + j + 1] - EDGES[k + j]))
    return ((n - 1) * sums - sums * sums + squares + gaps) / 2 + 2 * _rounding(len(p)) * n * sums


@jit
def _pair_ceilings(z: Array, inside: Array, p: Array) -> Array:
    ceilings, work, n = np.empty(len(p)), lanes.scratch(1, len(inside))[0], _count(inside)
    for c in range(len(p)):
        negative = _pair_ceiling(z[2 * c], inside, n, work)
        ceilings[c] = _expected(p[c], negative, _pair_ceiling(z[2 * c + 1], inside, n, work))
    return ceilings


@jit
def _probabilities_of(z: Array, inside: Array, which: Array) -> Array:
    out = lanes.scratch(2 * len(which), len(inside))
    for m in range(len(out)):
        if np.isnan(_probabilities(z[2 * which[m // 2] + m % 2], inside, out[m])[0]):
            out[m] = np.nan
    return out


@jit
def _sorted_pairs(probabilities: Array, inside: Array, p: Array) -> Array:
    """Sorting has put the zeros from outside the pool first."""
    pairs, ranks = np.empty(len(probabilities)), np.arange(len(inside)) - (len(inside) - _count(inside))
    for m in range(len(pairs)):
        ranked, sums, by_rank = probabilities[m], 0.0, 0.0
        for i in range(len(ranked)):
            q = np.float64(ranked[i])
            sums, by_rank = sums + q, by_rank + q * (ranks[i] + q / 2)
        pairs[m] = by_rank - sums * sums / 2
    return _expected(p, pairs[::2], pairs[1::2])


# ------------------------------------------------------------------ RAR
# A pair is lost if its positive row scores below its negative one. It surely is if a cut lies between them.


@inline
def _split(scores: Array, inside: Array, positive: Array, work: Array) -> tuple[float, float]:
    """Put each class's scores in a row of `work`, the negatives' negated. Returns their overlap."""
    lowest = highest = full(scores, np.inf)
    check = full(scores, 0)
    for i in range(0, len(scores), SINGLES):
        some, label = load(scores, i), load(positive, i)
        positives, negatives = (
            where(label > 0, some, np.inf),
            where(label < load(inside, i), 0 - some, np.inf),
        )
        store(work, (0, i), positives)
        store(work, (1, i), negatives)
        lowest, highest, check = smaller(positives, lowest), smaller(negatives, highest), check + some
    return (least(lowest), -least(highest)) if np.isfinite(total(check)) else (np.nan, np.nan)


@inline
def _surely_lost(scores: Array, inside: Array, positive: Array, cuts: int, work: Array) -> float:
    low, high = _split(scores, inside, positive, work)
    lost = counted = 0.0
    for k in range(cuts if low < high else 0):
        cut = low + (high - low) * (k + 1) / (cuts + 1)
        positives = np.float64(_below(work[0], cut))
        lost += (positives - counted) * _below(work[1], -cut - NEAR * abs(cut))
        counted = positives
    return np.nan if np.isnan(low) else lost


@inline
def _keep_below(values: Array, limit: float) -> int:
    """Move those to the front, with infinities after them, and count them."""
    count = 0
    for i in range(len(values)):
        value = values[i]
        values[np.uintp(count)] = value
        count += value < limit
    values[count:] = np.inf
    return count


@jit
def _perhaps_lost(scores: Array, inside: Array, positive: Array, work: Array) -> float:
    """Near ties count in full."""
    low, high = _split(scores, inside, positive, work)
    near, lost = NEAR * max(abs(low), abs(high)) + 1e-30, 0.0
    if low <= high + near < np.inf:
        positives, negatives = _keep_below(work[0], high + near), _keep_below(work[1], near - low)
        for score in work[0, :positives]:
            lost += _below(work[1, : lanes.padded(negatives, SINGLES)], near - score)
    return lost


@jit
def _fewest_lost_pairs(scores: Array, inside: Array, p: Array, positive: Array) -> Array:
    kept, work, leader, floor = np.arange(len(p)), lanes.scratch(2, len(inside)), -1, -np.inf
    for cuts in CUTS:
        ceilings = np.empty(len(kept))
        for i, c in enumerate(kept):
            negative = _surely_lost(scores[2 * c], inside, positive, cuts, work)
            ceilings[i] = -_expected(
                p[c], negative, _surely_lost(scores[2 * c + 1], inside, positive, cuts, work)
            )
        if kept[np.argmax(ceilings)] != leader:
            leader = kept[np.argmax(ceilings)]
            negative = _perhaps_lost(scores[2 * leader], inside, positive, work)
            most = _expected(
                p[leader], negative, _perhaps_lost(scores[2 * leader + 1], inside, positive, work)
            )
            floor = max(floor, -most * (1 + TIED) - LEAST_GAP)
        kept = kept[_reaching(ceilings, floor)]
        if len(kept) == 1 or floor == -LEAST_GAP:
            break
    return kept
