"""Statistics of which rows the samplers asked about."""

import pandas as pd

from alauc.experiment.summary import Interval, fold_interval
from alauc.learn.datasets import labels

EARLY_PICKS = 30  # later, a small pool forces any two samplers to overlap
_TRIAL = ["dataset", "fold", "repeat"]


def shared_picks(curves: pd.DataFrame, sampler: str, other: str, first: int = EARLY_PICKS) -> Interval:
    """The share of one sampler's first picks that are among another's in the same trial."""
    early = curves[curves["n_labeled"] <= curves["n_labeled"].min() + first].dropna(subset="queried")
    own, theirs = (early.loc[early["sampler"] == name, [*_TRIAL, "queried"]] for name in (sampler, other))
    both = own.merge(theirs, how="left", indicator=True)
    return fold_interval(both.set_index(_TRIAL)["_merge"] == "both")


def positive_picks(curves: pd.DataFrame, sampler: str) -> pd.Series:
    """The share of a sampler's picks that turned out positive, on each of the named data sets."""
    picks = curves[curves["sampler"] == sampler].dropna(subset="queried")
    groups = picks.groupby("dataset", sort=False, observed=True)["queried"]
    return pd.Series({name: labels(name).iloc[rows.to_numpy(int)].mean() for name, rows in groups})
