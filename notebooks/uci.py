# ---
# jupyter:
#   alauc:
#     section: Replication
#     order: 20
#     nav: UCI, 15 labels
#     tiny: {datasets: [vote], repeats: 1, max_folds: 2, n_queries: 5}
#     variants:
#       uci-100: {nav: "UCI, 100 labels", parameters: {n_initial: 100}}
#   kernelspec: {display_name: Python 3, language: python, name: python3}
# ---

# %% [markdown]
# # The samplers on real data
#
# Which way of choosing rows to label raises AUC fastest? This is the paper's main experiment, with its
# Figure 1 and Tables 1 to 4. The [tour](tour.ipynb) shows how each sampler chooses.

# %%
from sklearn.base import clone

import alauc
from alauc.experiment.summary import summarize
from alauc.learn.datasets import UCI
from alauc.present import plots, tables
from alauc.present.notebook import check_parameters, provenance, say, show_figure, show_table, usable
from alauc.present.paper_tables import comparable, overlap_table, show_summary_tables
from alauc.present.prose import standings
from alauc.present.style import dataset_title

# %% tags=["parameters"]
datasets: list[str] = list(UCI)  # the first is drawn large, unless ionosphere is among them
samplers: list[str] = list(alauc.PAPER_SAMPLERS)  # random is added if it is missing
n_initial = 15  # labels before the first query
n_queries = 150  # labels asked for, one at a time
n_candidates = 100  # type: int|None  rows that a look-ahead sampler considers; None is all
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
datasets = usable(datasets)

svm = {"kernel": kernel, "gamma": gamma, "C": C, "calibration": calibration, "scaling": scaling}
curves = alauc.run(
    datasets,
    list(dict.fromkeys([*samplers, "random"])),
    learner=clone(alauc.PAPER_SVM).set_params(**svm),
    n_initial=n_initial,
    n_queries=n_queries,
    n_candidates=n_candidates,
    repeats=repeats,
    max_folds=max_folds,
    seed=seed,
    n_jobs=n_jobs,
    scheduler=scheduler,
)
summary = summarize(curves, level=level)
paper = comparable(summary, n_initial, n_queries)

say(f"From {n_initial} initial labels: {standings(summary)}")
show_figure(
    plots.area_intervals(summary, paper),
    "areas",
    "**Mean area above Random, with 95% intervals.** The area sums a sampler's AUC less Random's over the "
    f"queries, so an area of 1 is an AUC higher by {1 / n_queries:.4f} throughout.",
    f"Dot plot of each sampler's mean area. {standings(summary).replace('*', '')}",
)

# %% [markdown]
# ## The experiment
#
# Each data set is split into ten stratified folds (seven for Breast Cancer). A trial holds one fold out,
# labels a few of the other rows at random, and lets a sampler ask for more labels one at a time. After each
# answer the features are scaled to the labelled rows, as Weka does, the SVM is updated, and its AUC is
# measured on the held-out fold. All samplers start from the same folds and the same initial labels.

# %%
provenance(curves)
show_table(
    tables.data_table(datasets),
    "table-1",
    "**Table 1. The data sets.** P/N is the ratio of positive to negative rows. "
    "† marks a [corrected misprint](verdicts.ipynb#errata).",
)

# %% [markdown]
# ## Learning curves
#
# Intervals count test folds, not trials, because the repeats of a fold are scored on the same rows.

# %%
featured = "ionosphere" if "ionosphere" in datasets else datasets[0]
own = curves[curves["dataset"] == featured]
show_figure(
    plots.learning_curves(own, intervals=False),
    "figure-1",
    f"**Figure 1. Learning curves on {dataset_title(featured)}**, from {n_initial} initial labels.",
    f"Mean AUC against labelled examples for each sampler. {standings(summarize(own)).replace('*', '')}",
)
say(f"On {dataset_title(featured)}: {standings(summarize(own))}")

# %%
show_figure(
    plots.learning_curves(curves),
    "curves",
    "**Learning curves on every data set**, with 95% bands. The bands are wide mostly because some test "
    "folds are harder than others, which affects all samplers alike.",
    "A panel for each data set, with each sampler's mean AUC against the number of labels.",
)
show_figure(
    plots.learning_curves(curves, relative_to="random", zoom=True),
    "differences",
    "**The same curves less Random's**, trial by trial, with 95% bands. Curves far below the rest run off "
    "the bottom.",
    "A panel for each data set, with each sampler's AUC less Random's against the number of labels.",
)

# %% [markdown]
# ## The paper's three summaries
#
# The paper's tables call RANS "RASP".

# %%
if paper is None:
    say("The paper prints no tables for these settings, so ours stand alone.")
show_summary_tables(summary, paper, first=2, level=level)

# %% [markdown]
# ## How sure are these differences?
#
# The paper calls a confidence of 0.6 significant, and treats all trials as independent. Here are the areas
# with intervals over folds, and the ranks under a stricter test.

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
show_table(
    overlap_table(curves, summary.samplers),
    "shared-picks",
    "**Shared picks.** The share of the first 30 picks that two samplers have in common in a trial, "
    "averaged over data sets. Random's row shows what chance gives, except that RANS makes Random's very "
    "draw whenever its bounds take in the whole pool.",
    formats="{:.0%}",
)
