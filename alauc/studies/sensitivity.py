"""The layout of the sensitivity page's tables and figure."""

from collections.abc import Mapping, Sequence

import pandas as pd
from matplotlib import rc_context
from matplotlib.figure import Figure

from alauc.experiment.summary import Summary
from alauc.present.plots import panels
from alauc.present.style import ACCENT, INK, RC, dataset_title, sampler_title, styles
from alauc.present.tables import area_text
from alauc.samplers.variants import ERRORS
from alauc.studies import agreement

# Frames called `areas` have the index and the area columns of `Summary.by_dataset`.


def two_lines(areas: pd.DataFrame) -> pd.Series:
    """Each area as text, with its interval below it."""
    return pd.Series([area_text(row).replace(" [", "\n[") for row in areas.itertuples()], areas.index)


def mean_areas(summaries: Mapping[str, Summary], against_paper: bool = False) -> pd.DataFrame:
    """A row a setting and a column a sampler."""
    rows = {label: two_lines(summary.overall.drop("random")) for label, summary in summaries.items()}
    table = pd.DataFrame(rows).T.fillna("").rename(columns=sampler_title).sort_index(axis=1)
    if against_paper:
        cells = (agreement.cells(summary, "area") for summary in summaries.values())
        table["Agreement"] = [f"{agreement.correlation(both):.2f}" for both in cells]
    return table.rename_axis(index="Setting", columns=None)


def area_cells(
    settings: Mapping[str, pd.DataFrame], samplers: Sequence[str], datasets: Sequence[str]
) -> pd.DataFrame:
    """A row for each setting's areas, and a column for each sampler on each data set."""
    wanted = [(dataset, sampler) for sampler in samplers for dataset in datasets]
    table = pd.DataFrame({label: two_lines(areas).reindex(wanted) for label, areas in settings.items()}).T
    table.columns = pd.MultiIndex.from_tuples([(sampler_title(s), dataset_title(d)) for d, s in wanted])
    return table.fillna("").rename_axis(index="Setting")


@rc_context(RC)
def fidelity_plot(summary: Summary, rival: str, fidelities: Sequence[float]) -> Figure:
    figure, axes = panels(len(summary.datasets), height=3)
    x = sorted(fidelities)
    colours = dict(zip(ERRORS, (styles(["estauc"])["estauc"]["color"], ACCENT), strict=True))
    for ax, dataset in zip(axes, summary.datasets, strict=True):
        areas = summary.by_dataset.loc[dataset]
        for (error, colour), form in zip(colours.items(), ("o-", "s--"), strict=True):
            rows = areas.loc[[f"{error} {fidelity}" for fidelity in x]]
            ax.plot(x, rows["area"], form, color=colour, label=f"ESTAUC, spoilt by {error}")
            ax.fill_between(x, rows["area_low"], rows["area_high"], color=colour, alpha=0.12, linewidth=0)
        label = f"{sampler_title(rival)}, on the SVM's estimates"
        ax.axhline(areas.loc[rival, "area"], color=INK, linestyle=":", label=label)
        ax.set(title=dataset_title(dataset), xlabel="Fidelity", ylabel="Area above Random")
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return figure
