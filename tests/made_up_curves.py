"""Tidy curves with a known answer."""

import numpy as np
import pandas as pd


def made_up_curves(gains, datasets=("a", "b"), folds=4, repeats=3, queries=20, noise=0.001, seed=0):
    """Each sampler's curve is a rising line plus its gain, a fold's shared offset and a little noise."""
    rng = np.random.default_rng(seed)
    levels = [datasets, gains, range(folds), range(repeats), range(15, 16 + queries)]
    names = ["dataset", "sampler", "fold", "repeat", "n_labeled"]
    curves = pd.MultiIndex.from_product(list(map(list, levels)), names=names).to_frame(index=False)
    queried = curves["n_labeled"] - 15
    gain = curves["sampler"].map(gains) + rng.normal(0, noise, len(curves))
    offset = rng.normal(0, 0.03, folds)[curves["fold"]]
    return curves.assign(auc=0.6 + 0.2 * queried / queries + offset + gain * (queried > 0))
