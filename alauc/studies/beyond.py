"""Tables and prose that judge the recommended sampler."""

from collections.abc import Mapping

import pandas as pd

from alauc.experiment.summary import Interval, Summary, fold_interval, ratio_interval
from alauc.present.prose import listing, names, percent
from alauc.present.style import dataset_title, sampler_title
from alauc.present.tables import area_text, signed, with_interval
from alauc.samplers.names import DEFAULT_SAMPLER


def runner_up(summary: Summary) -> str:
    """The best sampler by mean area, apart from the recommended one."""
    return str(summary.overall["area"].drop(DEFAULT_SAMPLER).idxmax())


def against(summary: Summary, other: str) -> str:
    """ "2.1× ESTAUC's +1.20". A ratio to an area that is not positive would mean nothing."""
    own, theirs = summary.overall["area"][[DEFAULT_SAMPLER, other]]
    size = f"{own / theirs:.1f}×" if theirs > 0.005 else f"{signed(own)} against"
    return f"{size} {sampler_title(other)}'s {signed(theirs)}"


def scorecard(main: Mapping[str, Summary], wide: Mapping[str, Summary]) -> pd.DataFrame:
    """A column for each group of data sets. `wide` has fewer repeats and more samplers."""
    columns = {}
    for title, summary in main.items():
        own = summary.by_dataset.xs(DEFAULT_SAMPLER, level="sampler")
        best = max([summary, wide[title]], key=lambda s: s.overall["area"][runner_up(s)])
        columns[title] = {
            "Mean area above Random": area_text(summary.overall.loc[DEFAULT_SAMPLER]),
            "Against ESTAUC": against(summary if "estauc" in summary.samplers else wide[title], "estauc"),
            "Against the best other": against(best, runner_up(best)),
            "Median labels needed, as a share of Random's": with_interval(
                ratio_interval(summary, DEFAULT_SAMPLER), percent
            ),
            "Sets clearly above Random": f"{(own['area_low'] > 0).sum()} of {len(own)}",
            "Sets clearly below Random": listing(map(dataset_title, own.index[own["area_high"] < 0])),
        }
    return pd.DataFrame(columns).rename_axis(sampler_title(DEFAULT_SAMPLER))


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


def headline(title: str, summary: Summary) -> str:
    own = summary.overall.loc[DEFAULT_SAMPLER]
    return (
        f"**{title}.** {names([DEFAULT_SAMPLER])}'s mean area above Random is {area_text(own)}. On the "
        f"median set it reaches Random's final AUC with {'over ' * bool(own.censored)}{own.ratio:.0%} of the "
        "labels."
    )
