"""A bundled data set, dressed as a user's table, for the notebooks to run on until they are given a file."""

import numpy as np
import pandas as pd

from alauc.learn.datasets import load

LABEL = "approved"


def example_table(n_labelled: int | None = None) -> pd.DataFrame:
    """Credit A's 690 card applications, with an id, and a yes/no label on a random `n_labelled` (or all)."""
    X, y = load("credit-a")
    labels = y.map({1: "yes", 0: "no"})
    if n_labelled is not None:
        labels = labels.where(np.random.default_rng(0).permutation(len(y)) < n_labelled)
    ids = pd.Series([f"{number:04}" for number in range(1, len(y) + 1)], name="id")
    return pd.concat([ids, X, labels.rename(LABEL)], axis=1)
