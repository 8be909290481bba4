"""How far each sampler is above Random, under several measures or designs at once."""

from collections.abc import Mapping
from functools import partial

import numpy as np
import pandas as pd

from alauc.experiment.summary import Interval, interval, pair
from alauc.present.notebook import show_table
from alauc.present.prose import listing, names
from alauc.present.style import sampler_title
from alauc.present.tables import signed, with_interval


def gains(cases: Mapping[str, tuple[pd.DataFrame, str]], baseline: str = "random") -> pd.DataFrame:
    """For each titled (curves, measure) and sampler: its mean lead over the baseline, in hundredths.

    Columns value, low and high. The mean is over queries, folds and data sets; positive is better.
    """
    rows = {}
    for title, (curves, measure) in cases.items():
        sets = [paired.by_fold() for paired in pair(curves, measure).values()]
        for sampler in sets[0].samplers:
            if sampler != baseline:
                leads = (100 * own.area(sampler, baseline) / np.ptp(own.n_labeled) for own in sets)
                rows[title, sampler] = interval(*leads)
    if not rows:
        raise ValueError(f"Name at least one sampler besides {baseline}.")
    index = pd.MultiIndex.from_tuples(rows, names=["case", "sampler"])
    return pd.DataFrame(list(rows.values()), index, list(Interval._fields), float)


def leaders(found: pd.DataFrame) -> pd.Series:
    """The best sampler of each case, which is Random if none is above it."""
    values = found["value"].unstack(sort=False).assign(random=0.0)
    return values.idxmax(axis=1)


def leaders_text(found: pd.DataFrame, preposition: str = "on") -> str:
    """A sentence for each sampler that comes first in some case."""
    best = leaders(found)
    if best.nunique() == 1:
        return f"{names(best.unique())} comes first throughout."
    return " ".join(
        f"{names([name])} comes first {preposition} {listing(cases.index)}."
        for name, cases in best.groupby(best, sort=False)
    )


def sides_text(found: pd.DataFrame, sampler: str) -> str:
    """In which cases a sampler is clearly better than Random, clearly worse, or neither."""
    own, name = found.xs(sampler, level="sampler"), names([sampler])
    above, below = own["low"] > 0, own["high"] < 0
    sentences = {
        f"{name} is clearly better than Random on": above,
        f"{name} is clearly worse than Random on": below,
        f"{name} and Random are too close to call on": ~above & ~below,
    }
    return " ".join(f"{start} {listing(own.index[at])}." for start, at in sentences.items() if at.any())


def show_gains(found: pd.DataFrame, name: str, caption: str, rows: str, digits: int = 2) -> None:
    """A row a case and a column a sampler, with the interval under each lead and the best in bold."""
    number = partial(signed, digits=digits)
    cells = [with_interval(Interval(*row), number).replace(" [", "\n[") for row in found.to_numpy()]
    table = pd.Series(cells, found.index).unstack(sort=False)
    bold = pd.DataFrame({sampler: leaders(found) == sampler for sampler in table})
    table, bold = (
        t.rename(columns=sampler_title).rename_axis(index=rows, columns=None) for t in (table, bold)
    )
    note = "Mean lead over Random in hundredths, so +1 is better by 0.01. Each row's largest is bold."
    show_table(table, name, f"{caption} {note}", bold=bold)
