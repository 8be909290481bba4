"""How far each sampler is above Random, under several measures or designs at once."""

from collections.abc import Mapping
from functools import partial

import numpy as np
import pandas as pd

from alauc.experiment.summary import Interval, interval, pair
from alauc.present.notebook import show_table
from alauc.present.prose import listing, names
from alauc.present.style import sampler_title
from alauc.present.tables import signed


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


def leaders_text(found: pd.DataFrame) -> str:
    """ "ESTAUC (AUC and F1) and ERS (accuracy)"."""
    best = leaders(found)
    return listing(
        f"{names([name])} ({listing(cases.index)})" for name, cases in best.groupby(best, sort=False)
    )


def sides_text(found: pd.DataFrame, sampler: str) -> str:
    """In which cases a sampler's interval is above Random, and in which below."""
    own = found.xs(sampler, level="sampler")
    above, below = own.index[own["low"] > 0], own.index[own["high"] < 0]
    return (
        f"{names([sampler])} is clearly better than Random on {listing(above)}, "
        f"and clearly worse on {listing(below)}."
    )


def show_gains(found: pd.DataFrame, name: str, caption: str, rows: str, digits: int = 2) -> None:
    """A row a case and a column a sampler, with the interval under each lead and the best in bold."""
    number = partial(signed, digits=digits)
    cells = [
        number(value) + ("" if np.isnan(low) else f"\n{number(low)} to {number(high)}")
        for value, low, high in found.itertuples(index=False)
    ]
    table = pd.Series(cells, found.index).unstack(sort=False)
    bold = pd.DataFrame({sampler: leaders(found) == sampler for sampler in table})
    table, bold = (
        t.rename(columns=sampler_title).rename_axis(index=rows, columns=None) for t in (table, bold)
    )
    note = (
        "Mean lead over Random in hundredths, with its 95% interval. Positive is better; the best is in bold."
    )
    show_table(table, name, f"{caption} {note}", bold=bold, data=found)
