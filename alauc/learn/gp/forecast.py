"""The AUC to expect on new rows, from labels that a sampler chose.

Two readings are blended, both as Φ⁻¹(AUC). The *belief* is the AUC that the model's own probabilities
imply; it runs high where the signal is weak. The *evidence* is how steeply labels rose with scores that
were given before those labels were seen. Asking for a label by its features does not bias that slope.
The constants were fitted on the development tables: see docs/model.md.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import log_ndtr, ndtr, ndtri

from alauc.learn.gp.basis import Array
from alauc.learn.gp.fitting import fit_labels
from alauc.learn.gp.model import IncrementalGP
from alauc.learn.gp.posterior import Posterior, Watched
from alauc_core import ordered_pairs

COVERAGE = 0.9
EVEN_AT = 700  # labels, at which the evidence counts as much as the belief
BLOCK = 20  # the fewest labels that an earlier model is asked to foretell
_MANY = 5_000  # labels
_FEW = 300  # reference rows that are enough for a mean and a spread


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


class Line(NamedTuple):
    """P(+) = Φ(slope × score + intercept). The slope is positive, so no rank changes."""

    slope: float = 1.0
    intercept: float = 0.0


class Foretold(NamedTuple):
    """Labels, each with what a model that had not seen it made of its row."""

    labels: Array
    scores: Array
    standard: Array  # the score, standardised over that model's reference rows
    known: Array  # how many labels that model had


class Forecaster:
    """For one class against the rest. `reference` are rows of the model's table that stand for new ones."""

    def __init__(self, model: IncrementalGP, reference: Array) -> None:
        self.model, self.reference, self._points = model, reference, model.points[reference]
        self._watched = Watched(self._points)
        self._earlier: dict[bytes, tuple[Posterior, float, float]] = {}

    def scores(self) -> Array:
        """Of the reference rows, as if they were new: a labelled one is scored without its own label."""
        z = self._watched.scores(self.model.posterior)
        left_out = dict(zip(*(part.tolist() for part in self.model.left_out()[::2]), strict=True))
        return np.array([left_out.get(row, score) for row, score in zip(self.reference, z, strict=True)])

    def by_rounds(self, rows: Array, labels: Array, starts: Array) -> Foretold:
        """Each block of rounds, scored by a model of the labels before it. Rounds begin at `starts`."""
        edges = [0]
        for start in starts.tolist():
            if start - edges[-1] >= max(BLOCK, edges[-1] // 6) and np.ptp(labels[:start]):
                edges.append(start)
        parts, points = [Foretold(*np.zeros((4, 0)))], self.model.points
        for start, stop in zip(edges[1:], [*edges[2:], len(rows)], strict=False):
            key = rows[:start].tobytes() + labels[:start].tobytes()
            if key not in self._earlier:
                posterior = Posterior(fit_labels(points.basis, points[rows[:start]], labels[:start]))
                z = posterior.believe(self._points[:_FEW]).scores
                self._earlier[key] = posterior, z.mean(), z.std() + 1e-6
            posterior, mean, spread = self._earlier[key]
            z = posterior.believe(points[rows[start:stop]]).scores
            parts.append(Foretold(labels[start:stop], z, (z - mean) / spread, np.full(len(z), start)))
        return Foretold(*map(np.concatenate, zip(*parts, strict=True)))

    def one_by_one(self, z: Array) -> Foretold:
        """Each label, scored by all the others. It needs no further fit, and is fair once labels are many."""
        _, labels, scores = self.model.left_out()
        return Foretold(
            labels, scores, (scores - z.mean()) / (z.std() + 1e-6), np.full(len(labels), len(labels))
        )

    def share_learnt(self) -> float:
        """Of the variance of f between rows, the share that the labels have explained."""
        posterior = self.model.posterior
        belief = posterior.believe(self._points[: _FEW // 2])
        covariance = posterior.covariance(belief, belief)
        learnt = belief.mean.var() + 1e-12
        return float(learnt / (learnt + max(covariance.diagonal().mean() - covariance.mean(), 0)))


def expected_auc(
    z: Array, foretold: Foretold, n_labels: int, ranking: Array | None = None
) -> tuple[Estimate, Line]:
    """The AUC, and the line that flattens the GP's scores until its probabilities claim no more than that.

    `z` are the GP's scores of the reference rows, and `ranking` those of another learner, to judge it.
    """
    spread, level = z.std() + 1e-6, ndtri(np.clip(ndtr(z).mean(), 1e-6, 1 - 1e-6))
    standard = (z - z.mean()) / spread

    def separation(slope: float, scores: Array = z) -> float:
        p = np.clip(ndtr(level * np.hypot(1, slope) + slope * standard), 1e-9, 1 - 1e-9)
        pairs = p.sum() * (1 - p).sum() - p @ (1 - p)
        return float(ndtri(np.clip(ordered_pairs(scores, p) / pairs, 1e-4, 1 - 1e-4)))

    belief = separation(spread)
    low, evidence, high = map(separation, _slopes(foretold, n_labels, spread, level))
    weight = n_labels / (n_labels + EVEN_AT)
    centre = (1 - weight) * belief * min(0.75 + 0.15 * belief, 1.05) + weight * evidence
    # The model may be wrong in kind, and most so near an AUC of 1, where a few odd rows decide the rest.
    misfit = np.hypot(0.17, 0.18 * min(centre**2, 5)) * np.sqrt(300 / (n_labels + 100))
    half = np.hypot(0.43 * (high - low), misfit)
    trust = float(np.clip(centre / max(belief, 1e-6), 0.2, 1))
    line = Line(trust, float(z.mean() * (np.hypot(1, trust * spread) / np.hypot(1, spread) - trust)))
    if ranking is not None and belief > 1e-6:
        centre *= separation(spread, ranking) / belief
    return Estimate(*ndtr([centre, centre - half, centre + half]).tolist()), line


def expected_rise(auc: float, share_learnt: float, n_labels: int, n_more: int) -> float:
    """On a learning curve where the share learnt is n / (n + k), and Φ⁻¹(AUC) goes with its root."""
    growth = (n_labels + n_more) / (n_labels + n_more * share_learnt)
    return max(float(ndtr(ndtri(auc) * np.sqrt(growth))) - auc, 0.0)


def _slopes(foretold: Foretold, n_labels: int, believed: float, level: float) -> Array:
    """The 5%, 50% and 95% points of b in P(+) = Φ(a + b × standard score), under a loose prior."""
    steps, shifts = np.linspace(-4, 4, 41), np.linspace(-0.6, 0.6, 7)
    x = foretold.standard * (foretold.known / n_labels) ** 0.1  # earlier models knew less
    y, counts = 2 * foretold.labels - 1, np.ones(len(x), np.intp)
    if len(x) >= _MANY:  # labels whose scores are all but equal are counted together
        (x, y), counts = np.unique([x.round(2), y], axis=1, return_counts=True)
    prior = believed, np.hypot(0.3, 0.4 * believed)
    slopes = prior[0] + prior[1] * steps
    for _ in range(2):  # the second grid is as fine as many labels need
        z = (level * np.hypot(1, slopes))[:, None, None] + shifts[:, None] + slopes[:, None, None] * x
        fits = log_ndtr(y * z) @ counts - (shifts / 0.25) ** 2 / 2
        logs = np.logaddexp.reduce(fits, 1) - ((slopes - prior[0]) / prior[1]) ** 2 / 2
        weights = np.exp(logs - logs.max())
        weights /= weights.sum()
        tail = (1 - COVERAGE) / 2
        found = np.interp([tail, 0.5, 1 - tail], weights.cumsum() - weights / 2, slopes)
        if found[2] - found[0] > 6 * (slopes[1] - slopes[0]):
            break
        slopes = found[1] + (found[2] - found[0]) * steps / 3
    return found
