# ---
# jupyter:
#   alauc:
#     section: Replication
#     order: 20
#     nav: "Real data: Figure 1, Tables 1–4"
#     tiny: {datasets: [vote], repeats: 1, max_folds: 2, n_queries: 5}
#     variants:
#       uci-100:
#         nav: Real data, from 100 labels
#         title: The samplers on real data, from 100 labels
#         parameters: {n_initial: 100}
#   kernelspec: {display_name: Python 3, language: python, name: python3}
# ---

# %% [markdown]
# # The samplers on real data
#
# A *sampler* is a rule for choosing which row to label next; the [tour](tour.ipynb) shows how each one
# chooses. This page runs the paper's main experiment, which asks whose choices improve a model fastest.
# The model is judged by its *AUC*, the chance that it ranks a positive row above a negative one. The
# sampler to beat is *Random*, which picks blindly.
#
# To put a sampler or a data set of your own into these figures and tables, see the [walk-through](own.ipynb).

# %%
import matplotlib
import seaborn as sns
from sklearn.base import clone

import alauc
from alauc.common.checks import check_choice
from alauc.experiment.summary import mean_curves, summarize
from alauc.learn.datasets import UCI
from alauc.present import plots, tables
from alauc.present.notebook import check_parameters, plain, provenance, say, show_figure, show_table, usable
from alauc.present.paper_tables import comparable, overlap_table, show_summary_tables
from alauc.present.picks import EARLY_PICKS
from alauc.present.prose import names, standings
from alauc.present.runs import about_queries, describe_files, keep_curves
from alauc.present.style import FAINT, INK, RC, dataset_title, sampler_title
from alauc.samplers.names import by_label
from alauc.store.saved import run_folder
from alauc.studies.evidence import IONOSPHERE_SPAN

matplotlib.rcParams.update(RC)

# %% tags=["parameters"]
datasets: list[str] = list(UCI)  # names, or files as my-table.csv or my-table.csv:LABEL
samplers: list[str] = list(alauc.PAPER_SAMPLERS)  # names, or module:function; random is always added
focus = None  # type: str|None  the sampler whose band is drawn; None is your own, or else estauc
n_initial = 15  # labels before the first query
n_queries = 150  # labels asked for, one at a time
n_candidates = 100  # type: int|None  rows that a look-ahead sampler considers; None is all
folds = None  # type: int|None  None is the paper's ten, and seven for Breast Cancer
repeats = 10  # initial labelled sets for each fold
max_folds = None  # type: int|None  run only this many folds
kernel = alauc.PAPER_SVM.kernel  # type: Literal["rbf","linear","poly"]  of the SVM
gamma: float = alauc.PAPER_SVM.gamma  # the kernel's width
C: float = alauc.PAPER_SVM.C  # the cost of a margin error
calibration = alauc.PAPER_SVM.calibration  # type: Literal["weka","platt"]  from scores to probabilities
scaling = alauc.PAPER_SVM.scaling  # type: Literal["labelled","once"]  on each labelled set, or once a trial
level = 0.6  # the median confidence that counts as significant
seed = 0  # of the folds, the initial labels and the samplers
n_jobs = -1  # worker processes; -1 is one a core
scheduler = None  # type: str|None  the address of a Dask scheduler

# %%
check_parameters(globals())
datasets, samplers = usable(datasets), by_label([*samplers, "random"])
if focus is not None:
    check_choice("focus", focus, samplers)

svm = {"kernel": kernel, "gamma": gamma, "C": C, "calibration": calibration, "scaling": scaling}
curves = alauc.run(
    datasets,
    samplers,
    learner=clone(alauc.PAPER_SVM).set_params(**svm),
    n_initial=n_initial,
    n_queries=n_queries,
    n_candidates=n_candidates,
    folds=folds,
    repeats=repeats,
    max_folds=max_folds,
    seed=seed,
    n_jobs=n_jobs,
    scheduler=scheduler,
)
summary = summarize(curves, level=level)
paper = comparable(summary, n_initial, n_queries)
numbered = n_initial == 15  # the paper prints figures and tables for no other start
own, files = summary.own_samplers, list(curves.attrs["files"])

say(
    f"The model starts from {n_initial} random labels. {about_queries(summary)} Square brackets hold 95% "
    f"intervals.\n\n{standings(summary)}"
)
show_figure(
    plots.area_intervals(summary, paper),
    "areas",
    "**Area above Random, averaged over the data sets**, with 95% intervals. Further right is better.",
    f"Dot plot of each sampler's mean area. {standings(summary).replace('*', '')}",
)

# %% [markdown]
# ## The experiment
#
# Each data set is split into parts called *folds*, each with the same mix of classes. One *trial* holds a
# fold out for testing, labels a few of the other rows at random, and lets a sampler ask for more labels one
# at a time. Each request is a *query*. After each answer the model, a support vector machine (SVM), is
# trained again and its AUC is measured on the held-out fold. Each fold is *repeated* with other starting
# labels, and all samplers get the same folds and the same starts.

# %%
provenance(curves)
describe_files(curves)
sizes = tables.data_table(datasets)
misprinted = sizes.map(lambda cell: tables.CORRECTED in cell).any(axis=None)
show_table(
    sizes,
    "table-1",
    f"**{'Table 1. ' * numbered}The data sets.** P/N is the ratio of positive to negative rows."
    + " † marks a [corrected misprint](verdicts.ipynb#errata)." * int(misprinted),
)

# %% [markdown]
# ## Learning curves
#
# A *learning curve* is the AUC against the number of labels. `curves` has a row for each trial and number of
# labels. `mean_curves` averages the trials into `value`, with a 95% interval from `low` to `high`. Intervals
# count folds, not trials, because the repeats of a fold are tested on the same rows.

# %%
featured = next(name for name in [*files, "ionosphere", *summary.datasets] if name in summary.datasets)
featured_curves = curves[curves["dataset"] == featured]
is_figure_1 = numbered and featured == "ionosphere"
shows_claim = is_figure_1 and paper is not None and "estauc" in samplers

# %% tags=["show-code"]
means = mean_curves(featured_curves)
figure, [ax] = plots.panels(1, height=4)
sns.lineplot(means, x="n_labeled", y="value", **plots.look(samplers, highlight=own), ax=ax)
if shows_claim:
    ax.axvspan(*IONOSPHERE_SPAN, color=FAINT, alpha=0.5, linewidth=0, zorder=0)
plots.frame_curves(ax, means["value"], title=dataset_title(featured), ylabel="AUC")
plots.add_legend(figure, samplers, highlight=own)

# %%
title, result = plain(dataset_title(featured)), standings(summarize(featured_curves))
claim = " The paper finds ESTAUC ahead of every other sampler in the shaded span, from {} to {} labels."
show_figure(
    figure,
    "figure-1",
    f"**{'Figure 1. ' * is_figure_1}Learning curves on {title}**, from {n_initial} initial labels."
    + claim.format(*IONOSPHERE_SPAN) * shows_claim,
    f"Mean AUC against the number of labels for each sampler. {result.replace('*', '')}",
)
say(f"On {title} alone: {result}")

# %% [markdown]
# Some test folds are harder than others, for all samplers alike. Taking Random's curve from each sampler's,
# trial by trial, removes that noise. Where a band lies clear of zero, its sampler differs from Random.

# %%
focus = focus or next(name for name in [*own, "estauc", *samplers] if name in samplers)
thick = list(dict.fromkeys([*own, focus]))

# %% tags=["show-code"]
gaps = mean_curves(curves, relative_to="random")
figure, axes = plots.panels(len(summary.datasets))
for ax, (dataset, rows) in zip(axes, gaps.groupby("dataset", sort=False), strict=True):
    sns.lineplot(rows, x="n_labeled", y="value", **plots.look(samplers, highlight=thick), ax=ax)
    band = rows[rows["sampler"] == focus]
    ax.fill_between("n_labeled", "low", "high", data=band, color=INK, alpha=0.15, linewidth=0)
    in_view = [*band["low"], *band["value"], *band["high"], *rows["value"].clip(lower=0)]
    plots.frame_curves(ax, in_view, title=dataset_title(dataset), ylabel="AUC less Random's")
plots.add_legend(figure, samplers, highlight=thick)

# %%
show_figure(
    figure,
    "differences",
    f"**Each sampler's AUC less Random's.** The grey band is the 95% interval of {names([focus])}. "
    "Curves far below it run off the bottom.",
    f"A panel for each data set, with the AUC of {sampler_title(focus)} and of the other samplers less "
    "Random's, against the number of labels.",
)

# %% [markdown]
# ## The paper's three summaries
#
# The paper sums up the curves in three ways: by rank, by the labels needed to reach a target AUC, and by
# area.

# %%
if paper is None:
    say("The paper prints no results for these settings or data, so ours stand alone.")
elif "rans" in samplers:
    say("The paper's tables call RANS “RASP”.")
show_summary_tables(summary, paper, first=2 if numbered else None, level=level)

# %% [markdown]
# ## How sure are these differences?
#
# The paper ranks one sampler above another if a t-test is 60% confident that it is better, and treats all
# trials as independent. Both make small differences look surer than they are. Here are the areas with
# intervals over folds, and the ranks under the usual confidence of 95%.

# %%
show_table(
    tables.area_table(summary, intervals=True).replace(r" \[", "\n[", regex=True),
    "area-intervals",
    "**Area above Random, with 95% intervals over folds.**",
)
show_table(
    tables.rank_table(summarize(curves, level=0.95, unit="fold")),
    "strict-ranks",
    "**Ranked performance at a confidence of 0.95**, with the paired t-test over folds.",
)

# %% [markdown]
# ## Do the samplers choose the same rows?

# %%
asked = min(EARLY_PICKS, curves["n_labeled"].max() - n_initial)
show_table(
    overlap_table(curves, summary.samplers),
    "shared-picks",
    f"**Shared picks.** The share of the first {asked} picks that two samplers have in common in a trial, "
    "averaged over data sets. Random's row shows what chance gives."
    + " RANS is an exception: while it draws from the whole pool, it makes the very draws that Random does."
    * ("rans" in samplers),
    formats="{:.0%}",
)
keep_curves(curves, run_folder("uci"))
