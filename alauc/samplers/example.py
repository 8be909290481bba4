import numpy as np
from sklearn.metrics import pairwise_distances

from alauc_core import State


def lonely(s: State, weight: float = 1.0) -> int:
    """The row nearest the boundary, with a bonus for lying far from every labelled row."""
    gap = pairwise_distances(s.X[s.pool], s.X[s.labeled]).min(axis=1)
    return s.best(s.pool, weight * gap - np.abs(s.model.scores(s.pool)))
