"""Steer on the Gaussian process: the label that most raises the model's own expected AUC.

A label at x moves f at each reference row i by Cov(f_x, f_i) times a step of mean zero. AUC rises, to
second order, with the square of each move, but only where a move changes the probability and carries
the row past others. A move that all rows share changes no rank. So

    utility(x) = sd(f_x) E[step²] Σ_i w_i (Cov(f_x, f_i) − Σ_j w_j Cov(f_x, f_j))²

where w_i is the slope of row i's probability times the crowd of rows near its score, scaled to sum to 1.
Looking one label ahead undervalues exploring, so the factor sd(f_x) favours rows that are little known.
"""

import numpy as np
from scipy.special import ndtr

from alauc.learn.gp.inference import moments
from alauc.learn.gp.model import IncrementalGP
from alauc.learn.gp.posterior import Belief, Posterior, scores_from
from alauc_core import Floats, Rows, State

CANDIDATES, REFERENCE = 400, 400  # rows, drawn at random
PICKS_A_DRAW = 20  # a longer batch draws them afresh


class Outlook:
    """One class against the rest: what a label at each candidate would do. Kept up as picks are guessed."""

    def __init__(self, posterior: Posterior, x: Belief, reference: Belief) -> None:
        self.posterior, self.mean, self.variance, self._x = posterior, x.mean, x.variance, x
        weights = _weights(reference)
        moves = posterior.covariance(x, reference)
        self._moves = (moves - (moves @ weights)[:, None]) * np.sqrt(weights)
        self._squares = np.vecdot(self._moves, self._moves)
        self._among: Floats | None = None  # the candidates' covariance, which a single pick does not need
        self._columns, self._rows = np.zeros((0, len(x.mean))), np.zeros((0, len(weights)))

    def utilities(self) -> Floats:
        no, yes = (moments(y, self.mean, self.variance)[0] for y in (-1, 1))
        return (
            self._squares * np.sqrt(self.variance) * -no * yes
        )  # a step of mean zero has E[step²] = −no yes

    def chances(self) -> Floats:
        return ndtr(scores_from(self.mean, self.variance))

    def suppose(self, at: int, label: int) -> None:
        """The rank-one update, kept as its two factors, so that no matrix is rewritten."""
        if self._among is None:
            self._among = self.posterior.covariance(self._x, self._x)
        column = self._among[at] - self._columns[:, at] @ self._columns
        row = self._moves[at] - self._columns[:, at] @ self._rows
        pull, shrink = moments(2.0 * label - 1, self.mean[at], self.variance[at])
        overlap = self._moves @ row - (self._rows @ row) @ self._columns
        self._squares = self._squares - shrink * column * (2 * overlap - shrink * column * (row @ row))
        self.mean = self.mean + pull * column
        self.variance = np.maximum(self.variance - shrink * column**2, 0)
        self._columns = np.vstack([self._columns, column * np.sqrt(shrink)])
        self._rows = np.vstack([self._rows, row * np.sqrt(shrink)])


class _Draw:
    """Candidates, and an outlook for each class that is ranked, from the first `known` labels."""

    def __init__(self, s: State, models: list[IncrementalGP], posteriors: list[Posterior]) -> None:
        n, points = s.X.shape[0], models[0].points
        # Labelled rows serve as reference too: a pool that is picked over stops resembling new data.
        reference = points[s.rng.choice(n, min(n, REFERENCE), replace=False)]
        self.candidates = np.sort(s.rng.choice(s.pool, min(len(s.pool), CANDIDATES), replace=False))
        x = points[self.candidates]
        self.outlooks = [Outlook(p, p.believe(x), p.believe(reference)) for p in posteriors]
        self.known, self.pending = len(s.labeled), s.pending


def gp_utilities(s: State, models: list[IncrementalGP]) -> tuple[Rows, Floats]:
    """Candidates, and their utility summed over the models: one for two classes, or one for each class."""
    classes = [1] if len(models) == 1 else range(len(models))
    draw: _Draw | None = s.memory.get("draw")
    if draw is None or not s.pending or s.pending[:-1] != draw.pending:
        draw = _Draw(s, models, [model.posterior for model in models])
    elif (
        len(s.labeled) - draw.known < PICKS_A_DRAW
        and s.pending[-1] in draw.candidates
        and np.isin(draw.candidates, s.pool, kind="table").any()
    ):
        for c, outlook in zip(classes, draw.outlooks, strict=True):
            outlook.suppose(int(draw.candidates.searchsorted(s.pending[-1])), int(s.labels[-1] == c))
    else:  # the guesses are told, never fitted: they say nothing about the kernel
        points, guesses = models[0].points[s.labeled[draw.known :]], s.labels[draw.known :]
        told = [o.posterior.told(points, guesses == c) for c, o in zip(classes, draw.outlooks, strict=True)]
        draw = _Draw(s, models, told)
    draw.pending, s.memory["draw"] = s.pending, draw

    p = np.column_stack([outlook.chances() for outlook in draw.outlooks])
    s.memory["chances"] = draw.candidates, (np.hstack([1 - p, p]) if len(models) == 1 else p + 1e-9)
    free = np.isin(draw.candidates, s.pool, kind="table")
    return draw.candidates[free], np.sum([outlook.utilities() for outlook in draw.outlooks], axis=0)[free]


def _weights(reference: Belief) -> Floats:
    z = reference.scores
    reach = 0.2 * (z.var() + reference.variance.mean()) + 1e-12
    crowd = (1 / (1 + (z[:, None] - z[:100]) ** 2 / (2 * reach)) ** 2).mean(1)
    weights = np.exp((z * z).min() / 2 - z * z / 2) / np.sqrt(1 + reference.variance) * crowd
    return weights / weights.sum()
