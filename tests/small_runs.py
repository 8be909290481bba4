"""A run small enough to store and load many times."""

from functools import partial

import alauc

run = partial(alauc.run, "vote", n_queries=8, repeats=2, max_folds=2, n_jobs=1)


def sources(curves):
    return tuple(curves.attrs["trials"][name] for name in ("shipped", "cached", "computed"))
