"""The tables, figure and sentences of the sensitivity page."""

from collections.abc import Mapping, Sequence

import pandas as pd
from matplotlib import rc_context
from matplotlib.figure import Figure

from alauc.experiment.summary import Summary, summarize
from alauc.learn.datasets import labels
from alauc.present.picks import positive_picks
from alauc.present.plots import panels
from alauc.present.prose import listing, names, percent
from alauc.present.style import ACCENT, INK, RC, dataset_title, sampler_title, styles
from alauc.present.tables import area_text, signed, with_interval
from alauc.samplers.variants import ERRORS
from alauc.studies import agreement

# Frames called `areas` have the index and the area columns of `Summary.by_dataset`.


def _two_lines(areas: pd.DataFrame) -> pd.Series:
    return pd.Series([area_text(row).replace(" [", "\n[") for row in areas.itertuples()], areas.index)


def mean_areas(summaries: Mapping[str, Summary], against_paper: bool = False) -> pd.DataFrame:
    """A row a setting and a column a sampler."""
    rows = {label: _two_lines(summary.overall.drop("random")) for label, summary in summaries.items()}
    table = pd.DataFrame(rows).T.fillna("").rename(columns=sampler_title)
    if against_paper:
        table["ρ"] = [f"{agreement.correlation(agreement.cells(s, 'area')):.2f}" for s in summaries.values()]
    return table.rename_axis(index="Setting", columns=None)


def area_cells(
    settings: Mapping[str, pd.DataFrame], samplers: Sequence[str], datasets: Sequence[str]
) -> pd.DataFrame:
    """A row for each setting's areas, and a column for each sampler on each data set."""
    wanted = [(dataset, sampler) for sampler in samplers for dataset in datasets]
    table = pd.DataFrame({label: _two_lines(areas).reindex(wanted) for label, areas in settings.items()}).T
    table.columns = pd.MultiIndex.from_tuples([(sampler_title(s), dataset_title(d)) for d, s in wanted])
    return table.fillna("").rename_axis(index="Setting")


def losing_settings(settings: Mapping[str, pd.DataFrame], paper: pd.DataFrame, sampler: str) -> list[str]:
    """Those under which a sampler loses at least half of what it does in the paper, on every data set."""
    printed = paper["area"].xs(sampler, level="sampler")
    return [
        label
        for label, areas in settings.items()
        if (areas["area"].xs(sampler, level="sampler")[printed.index] <= printed / 2).all()
    ]


def collapse_findings(settings: Mapping[str, pd.DataFrame], paper: pd.DataFrame, slip: str) -> str:
    """What reproduces the paper's losses on the Gaussians. `slip` is the setting that leaks the truth."""
    closest, ranc = (losing_settings(settings, paper, sampler) for sampler in ("closest", "ranc"))
    text = (
        "Settings under which Closest loses at least half as much as in the paper, on both sets: "
        f"**{listing(closest)}**. For RANC: **{listing(ranc)}**. The others are ruled out as sole causes."
    )
    if slip not in closest:
        return text
    rans, printed = (areas["area"].xs("rans", level="sampler").mean() for areas in (settings[slip], paper))
    return (
        f"{text} With true posteriors Closest asks only about rows on the true boundary, whose labels are "
        "coin flips, so the SVM learns noise. That could explain a collapse that shows only in the paper's "
        "experiment with true posteriors, but it is a guess: without the authors' code we cannot confirm it. "
        f"Under the same slip RANS would average {signed(rans)}, against the paper's {signed(printed)}."
    )


def scaling_findings(fixed: pd.DataFrame, refitted: pd.DataFrame) -> str:
    """Whether refitted scaling changes each sampler's own AUC, trial by trial."""
    both = summarize(pd.concat([fixed, refitted.assign(sampler=refitted["sampler"] + " refitted")]))
    n_queries = fixed["n_labeled"].nunique() - 1
    changes = {name: both.lead(f"{name} refitted", name) for name in fixed["sampler"].unique()}
    texts = {
        name: with_interval(change, lambda area: signed(area / n_queries, 4))
        for name, change in changes.items()
    }
    clear = [name for name, change in changes.items() if change.low > 0 or change.high < 0]
    return (
        f"Scaling on each labelled set changes mean AUC by "
        f"{listing(f'{texts[name]} for {names([name])}' for name in texts)}. "
        f"Changes beyond their 95% interval: {names(clear)}."
    )


def ranc_table(curves: pd.DataFrame, summary: Summary) -> pd.DataFrame:
    """RANC's areas with either class as positive, beside the paper's, and the classes of its picks."""
    both = agreement.cells(summary, "area").query("sampler == 'ranc'").set_index("dataset")
    areas = _two_lines(summary.by_dataset).unstack()
    table = {
        "The paper": both["paper"].map(signed),
        "Ours": areas["ranc"],
        "Classes swapped": areas["ranc-swapped"],
        "Positive picks": positive_picks(curves, "ranc").map(percent),
        "Positive rows": pd.Series({name: percent(labels(name).mean()) for name in summary.datasets}),
    }
    return pd.DataFrame(table).loc[summary.datasets].rename(index=dataset_title).rename_axis("Data set")


def ranc_findings(curves: pd.DataFrame, summary: Summary, far: float = 3) -> str:
    paper = agreement.cells(summary, "area").query("sampler == 'ranc'").set_index("dataset")["paper"]
    ours = summary.by_dataset["area"].unstack().loc[paper.index, ["ranc", "ranc-swapped"]]
    misses = ours.sub(paper, axis=0).abs()
    worst, shares = ours["ranc"].idxmin(), positive_picks(curves, "ranc")

    def sets(chosen: pd.Series) -> str:
        return listing(map(dataset_title, chosen.index[chosen]))

    return (
        f"Our RANC does worst on {dataset_title(worst)}, with {signed(ours.loc[worst, 'ranc'])} against the "
        f"paper's {signed(paper[worst])}; there {percent(shares[worst])} of its picks are positive. "
        f"Swapping the classes moves its area by up to {ours.diff(axis=1).abs().max(axis=None):.1f}, and "
        f"brings it nearer to the paper's on {sets(misses['ranc-swapped'] < misses['ranc'])}. The median "
        f"distance from the paper is {misses['ranc'].median():.2f} with our positive classes and "
        f"{misses.min(axis=1).median():.2f} with the nearer of the two, a choice made with hindsight. "
        f"**Still more than {far:g} away, and so unexplained: {sets(misses.min(axis=1) > far)}.**"
    )


def fidelity_needed(summary: Summary, rival: str, error: str, fidelities: Sequence[float]) -> float | None:
    """The lowest fidelity down to which ESTAUC's lead over the rival stays beyond its interval."""
    needed = None
    for fidelity in sorted(fidelities, reverse=True):
        if not summary.lead(f"{error} {fidelity}", rival).low > 0:
            break
        needed = fidelity
    return needed


def fidelity_findings(summary: Summary, rival: str, fidelities: Sequence[float]) -> str:
    def phrase(error: str) -> str:
        needed = fidelity_needed(summary, rival, error, fidelities)
        if needed is None:
            return f"at no fidelity tried under {error}"
        if needed == 1:
            return f"at no fidelity tried below 1 under {error}"
        lowest = ", the lowest tried," if needed == min(fidelities) else ""
        return f"down to a fidelity of **{needed:g}**{lowest} under {error}"

    return (
        f"The best sampler on the SVM's own estimates is {names([rival])}. ESTAUC with spoilt posteriors "
        f"beats that, beyond the 95% interval, {listing(map(phrase, ERRORS))}."
    )


@rc_context(RC)
def fidelity_plot(summary: Summary, rival: str, fidelities: Sequence[float]) -> Figure:
    figure, axes = panels(len(summary.datasets), height=3)
    x = sorted(fidelities)
    colours = dict(zip(ERRORS, (styles(["estauc"])["estauc"]["color"], ACCENT), strict=True))
    for ax, dataset in zip(axes, summary.datasets, strict=True):
        areas = summary.by_dataset.loc[dataset]
        for (error, colour), form in zip(colours.items(), ("o-", "s--"), strict=True):
            rows = areas.loc[[f"{error} {fidelity}" for fidelity in x]]
            ax.plot(x, rows["area"], form, color=colour, label=f"ESTAUC, {error}")
            ax.fill_between(x, rows["area_low"], rows["area_high"], color=colour, alpha=0.12, linewidth=0)
        label = f"{sampler_title(rival)}, estimated posteriors"
        ax.axhline(areas.loc[rival, "area"], color=INK, linestyle=":", label=label)
        ax.set(title=dataset_title(dataset), xlabel="Fidelity of the posteriors")
    axes[0].set_ylabel("Area above Random")
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return figure
