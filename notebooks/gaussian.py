# ---
# jupyter:
#   alauc:
#     section: Replication
#     order: 30
#     nav: "True probabilities: Figure 2, Tables 5–7"
#     tiny: {repeats: 1, max_folds: 2, n_queries: 5}
#     variants:
#       gaussian-100:
#         nav: True probabilities, from 100 labels
#         title: The samplers with true probabilities, from 100 labels
#         parameters: {n_initial: 100}
#   kernelspec: {display_name: Python 3, language: python, name: python3}
# ---

# %% [markdown]
# # The samplers with true probabilities
#
# Three of the paper's [samplers](tour.ipynb), ESTAUC, RAR and ERS, choose a row by imagining what its label
# would teach the model. For that they need the probability that a row is positive, and normally they have
# only the model's estimate. How well would they do if they knew it? The paper asks this on made-up data,
# where the true probabilities can be worked out. The experiment is otherwise that of the
# [real data](uci.ipynb#the-experiment).

# %%
import matplotlib
import pandas as pd
import seaborn as sns

import alauc
from alauc.experiment.summary import mean_curves, summarize
from alauc.present import plots, tables
from alauc.present.notebook import check_parameters, provenance, say, show_figure, show_table
from alauc.present.paper_tables import comparable, gain_table, show_summary_tables
from alauc.present.prose import standings
from alauc.present.runs import about_queries, keep_curves
from alauc.present.style import INK, RC, dataset_title, sampler_title
from alauc.store.saved import run_folder
from alauc.studies import runs
from alauc.studies.recovery import gaussians

matplotlib.rcParams.update(RC)

# %% tags=["parameters"]
samplers: list[str] = list(runs.GAUSSIAN_SAMPLERS)  # names, or module:function; random is always added
sigma = 12.5  # the standard deviation of each class
n_initial = 15  # labels before the first query
n_queries = 150  # labels asked for, one at a time
n_candidates = 100  # type: int|None  rows that a look-ahead sampler considers; None is all
repeats = 10  # initial labelled sets for each fold
max_folds = None  # type: int|None  run only this many folds
level = 0.6  # the median confidence that counts as significant
seed = 0  # of the folds, the initial labels and the samplers
n_jobs = -1  # worker processes; -1 is one a core
scheduler = None  # type: str|None  the address of a Dask scheduler

# %%
check_parameters(globals())
samplers = list(dict.fromkeys([*samplers, "random"]))
protocol = {
    "n_initial": n_initial,
    "n_queries": n_queries,
    "n_candidates": n_candidates,
    "repeats": repeats,
    "max_folds": max_folds,
    "seed": seed,
    "n_jobs": n_jobs,
    "scheduler": scheduler,
}
data = gaussians(sigma)
estimated_curves = alauc.run(data, samplers, **protocol)
true_curves = runs.with_true_posteriors(data, samplers, **protocol)
own = true_curves.attrs["own_samplers"] = estimated_curves.attrs["own_samplers"]
true, estimated = (summarize(curves, level=level) for curves in (true_curves, estimated_curves))
paper = comparable(true, n_initial, n_queries)
numbered = n_initial == 15  # the paper prints figures and tables for no other start

say(
    f"The model starts from {n_initial} random labels. {about_queries(true)} Square brackets hold 95% "
    f"intervals.\n\nWith true probabilities: {standings(true)}\n\n"
    f"With the model's own estimates: {standings(estimated)}"
)

# %% [markdown]
# ## The data
#
# Each of the two sets has 1,000 rows of ten numbers, drawn from normal distributions with a standard
# deviation of σ. Half the rows are positive, with a mean of 0 in every column. The negative half have a mean
# of 5 in the set called *Gaussian 0,5*, and of 10 in the easier *Gaussian 0,10*. Bayes' rule then gives each
# row's true probability of being positive.

# %%
say(f"Here σ = {sigma:g}. The paper prints σ² = 12.5, which [fits badly](sensitivity.ipynb#spreads).")
provenance(true_curves, estimated_curves)

# %% [markdown]
# ## With true probabilities
#
# ESTAUC uses them for every probability in its formula. RAR uses them to weigh a row's two possible labels,
# and to guess the labels of the other unlabelled rows. ERS uses them for the first probability in its log
# loss. The paper's other samplers never see them, and neither does the model.
#
# `mean_curves` averages the trials into `value`, with a 95% interval over folds from `low` to `high`.

# %% tags=["show-code"]
harder = true_curves[true_curves["dataset"] == "gaussian-0-5"]
means = mean_curves(harder)
figure, [ax] = plots.panels(1, height=4)
sns.lineplot(means, x="n_labeled", y="value", **plots.look(true.samplers, highlight=own), ax=ax)
plots.add_markers(ax, means, highlight=own)
plots.frame_curves(ax, means["value"], title="Gaussian 0,5", ylabel="AUC")
plots.add_legend(figure, true.samplers, markers=True, lines=True, highlight=own)

# %%
result = standings(summarize(harder))
show_figure(
    figure,
    "figure-2",
    f"**{'Figure 2. ' * numbered}Learning curves on Gaussian 0,5** with true probabilities, from {n_initial} "
    "initial labels. The markers take turns, so that curves which lie on top of each other both show.",
    f"Mean AUC against the number of labels for each sampler. {result.replace('*', '')}",
)
say(f"On Gaussian 0,5 alone: {result}")

# %%
if paper is None:
    say("The paper prints no results for these settings, so ours stand alone.")
show_summary_tables(true, paper, first=5 if numbered else None, level=level)
if paper is not None and "closest" in samplers:
    say("The [sensitivity page](sensitivity.ipynb#closest) looks into the paper's loss for Closest.")

# %% [markdown]
# ## What the true probabilities are worth
#
# How much of a sampler's lead comes from knowing the truth? The paper does not say, so we also run each
# sampler with the model's estimates. Each panel has one sampler's AUC less Random's, both ways.

# %%
readers = [name for name in true.samplers if name in runs.LOOK_AHEAD or name in own] or true.samplers[:1]
both_ways = {"True probabilities": true_curves, "The model's estimates": estimated_curves}
gaps = pd.concat({way: mean_curves(c, relative_to="random") for way, c in both_ways.items()}, names=["way"])
gaps = gaps[gaps["sampler"].isin(readers)].reset_index("way")
gaps["panel"] = gaps["sampler"].map(sampler_title) + " on\n" + gaps["dataset"].map(dataset_title)

# %% tags=["show-code"]
colours = {"True probabilities": "#0072B2", "The model's estimates": INK}
figure, axes = plots.panels(gaps["panel"].nunique(), columns=min(3, len(readers)))
for ax, (title, rows) in zip(axes, gaps.groupby("panel", sort=False), strict=True):
    sns.lineplot(
        rows, x="n_labeled", y="value", hue="way", style="way", palette=colours, errorbar=None, ax=ax
    )
    for way, band in rows.groupby("way"):
        ax.fill_between("n_labeled", "low", "high", data=band, color=colours[way], alpha=0.15, linewidth=0)
    ax.axhline(0, color="black", linewidth=0.8)
    same_set = gaps[gaps["dataset"].isin(rows["dataset"])]
    plots.frame_curves(ax, same_set[["low", "value", "high"]], title, ylabel="AUC less Random's")
plots.one_legend(figure)

# %%
show_figure(
    figure,
    "differences",
    "**AUC less Random's, with true and with estimated probabilities.** The bands are 95% intervals.",
    "A panel for each sampler and Gaussian set, with its AUC less Random's against the number of labels, "
    "once with true probabilities and once with estimates.",
)
without = estimated_curves[estimated_curves["sampler"].isin(readers)]
curves = pd.concat(
    [true_curves, without.assign(sampler=without["sampler"] + "-estimated")], ignore_index=True
)
show_table(
    gain_table(summarize(curves)),
    "gains",
    "**What true probabilities are worth.** Mean area above Random on the two sets, with 95% intervals.",
)
show_table(
    tables.overall_table(estimated), "estimated-summary", "**All samplers with the model's estimates.**"
)
curves.attrs = {"own_samplers": own, "parameters": estimated_curves.attrs["parameters"]}
keep_curves(curves, run_folder("gaussian"), sigma=sigma, posteriors="true")
