"""Tables and prose that judge Steer on the SVM."""

from collections.abc import Mapping

import pandas as pd

from alauc.experiment.summary import Interval, Summary, fold_interval
from alauc.present.style import dataset_title, sampler_title
from alauc.present.tables import area_text, with_interval
from alauc.samplers.names import DEFAULT_SAMPLER


def losses(*summaries: Summary) -> pd.DataFrame:
    """The data sets on which another sampler has the larger area, and by how much."""
    rows = {}
    for summary in summaries:
        for name in summary.datasets:
            areas = summary.by_dataset.loc[name]
            if (best := areas["area"].idxmax()) != DEFAULT_SAMPLER:
                rows[dataset_title(name)] = [
                    area_text(areas.loc[DEFAULT_SAMPLER]),
                    sampler_title(best),
                    with_interval(summary.lead(best, DEFAULT_SAMPLER, [name])),
                    f"{areas['target'].iloc[0]:.3f}",
                ]
    columns = [f"{sampler_title(DEFAULT_SAMPLER)}'s area", "Best sampler", "Its lead", "Random's final AUC"]
    return pd.DataFrame(list(rows.values()), pd.Index(list(rows), name="Data set"), columns)


def changes_table(summary: Summary, bases: Mapping[str, str]) -> pd.DataFrame:
    """Each variant's area, and its change from the sampler that `bases` gives for it."""
    area = summary.overall["area"]
    rows = {
        sampler_title(name): {
            "Mean area above Random": area_text(summary.overall.loc[name]),
            "Change": with_interval(summary.lead(name, base)),
            "Share of the gain kept": f"{area[name] / area[base]:.0%}" if area[base] > 0 else "",
        }
        for name, base in bases.items()
    }
    return pd.DataFrame(rows).T.rename_axis("Variant")


def transfer_gains(found: pd.DataFrame) -> pd.DataFrame:
    """The output of `retrained` in the form of `gains`."""
    folds = 100 * found.pivot_table("auc", ["learner", "dataset", "fold"], "sampler", sort=False)
    leads = folds.drop(columns="random").sub(folds["random"], axis=0)
    rows = {
        (learner, sampler): fold_interval(table[sampler])
        for learner, table in leads.groupby("learner", sort=False)
        for sampler in table
    }
    index = pd.MultiIndex.from_tuples(rows, names=["case", "sampler"])
    return pd.DataFrame(list(rows.values()), index, list(Interval._fields), float)
