# ---
# jupyter:
#   alauc:
#     section: Replication
#     order: 10
#     nav: Unstated settings
#     tiny: {datasets: [vote], degrees: [1], gammas: [0.25], sigmas: [12.5], repeats: 1, max_folds: 2}
#   kernelspec: {display_name: Python 3, language: python, name: python3}
# ---

# %% [markdown]
# # Recovering the settings that the paper leaves out
#
# The paper names its learner, Weka's SMO, but not the kernel, and the variance printed for its Gaussian
# data cannot be the one that was used. This page recovers both from one kind of published number, the
# *target AUC*: what Random sampling reaches over its last 30 queries. No other sampler runs here, so the
# choice is blind to which of them it favours.

# %%
from math import sqrt

import alauc
from alauc.learn.datasets import UCI
from alauc.present.notebook import check_parameters, provenance, say, show_figure, show_table, usable
from alauc.present.plots import target_scatter
from alauc.present.prose import listing
from alauc.studies import recovery

# %% tags=["parameters"]
datasets: list[str] = list(UCI)  # the sets of Table 3 to match
degrees = [1, 2, 3]  # of the polynomial kernels tried; degree 1 is the linear kernel
gammas = [0.01, 0.03, 0.1, 0.25, 0.5, 1.0]  # of the RBF kernels tried
sigmas = [7.5, 10.0, 12.5, 15.0, 17.5]  # standard deviations tried, besides the printed one
repeats = 5  # initial labelled sets for each fold
max_folds = None  # type: int|None  run only this many folds
seed = 0  # of the folds and the draws
n_jobs = -1  # worker processes; -1 is one a core

# %%
check_parameters(globals())
datasets = usable(datasets)
protocol = {"repeats": repeats, "max_folds": max_folds, "seed": seed, "n_jobs": n_jobs}

# %% [markdown]
# ## The kernel
#
# We try both of SMO's kernels, the polynomial (linear by default) and the RBF, with Weka's cost $C = 1$ and
# its scaling of each attribute to $[0, 1]$ on the labelled rows. One setting serves all data sets. The rule
# is to take the least mean distance from the targets in the paper's Table 3.

# %%
kernels = recovery.weka_kernels(degrees, gammas)
kernel_runs = {
    title: recovery.random_tail(datasets, learner=svm, **protocol) for title, svm in kernels.items()
}
kernel_targets = recovery.targets(kernel_runs)
miss = recovery.mean_miss(kernel_targets).sort_values()
best, frozen = miss.index[0], recovery.kernel_title(alauc.PAPER_SVM)

say(
    f"The closest setting is **{best}**, which misses the paper's targets by {miss[best]:.4f} on average. "
    + ("That is" if best == frozen else f"The other pages use {frozen} instead:")
    + " the frozen `alauc.PAPER_SVM`. The paper rounds to two decimals, so its own setting would miss by "
    f"about 0.0025. Within 0.01 of the paper: {'; '.join(miss.index[miss <= 0.01]) or 'none'}."
)
show_table(
    recovery.target_table(kernel_targets),
    "kernels",
    "**Every kernel tried.** Random's target AUC on each data set, under the paper's.",
)

# %%
show_figure(
    target_scatter(kernel_targets.loc[list(dict.fromkeys([*kernels][:1] + [best]))]),
    "targets",
    "**Target AUCs less the paper's**, for the first kernel tried and for the closest. "
    "The grey band is the paper's rounding.",
    f"Dot plot of the miss on each data set. {best} misses by {miss[best]:.3f} on average.",
)

# %% [markdown]
# ## The spread of the Gaussian data
#
# The paper prints $\sigma^2 = 12.5$ for two ten-dimensional Gaussians whose means differ by 5, or by 10,
# in each dimension. We try that and wider spreads, with the frozen kernel.

# %%
spreads = {"σ² = 12.5, as printed": sqrt(12.5)} | {f"σ = {sigma:g}": sigma for sigma in sigmas}
spread_runs = {
    title: recovery.random_tail(recovery.gaussians(sigma), **protocol) for title, sigma in spreads.items()
}
spread_targets = recovery.targets(spread_runs)
spread_miss = recovery.mean_miss(spread_targets)

say(
    f"As printed, Random reaches {listing(f'{auc:.3f}' for auc in spread_targets.iloc[0])}, and misses "
    f"Table 6's targets by {spread_miss.iloc[0]:.3f} on average. The closest setting is "
    f"**{spread_miss.idxmin()}**, with a miss of {spread_miss.min():.3f}. "
    f"Within 0.03 of the paper: {listing(spread_miss.index[spread_miss <= 0.03])}. Two rounded targets, from "
    "samples of unknown size, cannot tell near values apart. The other pages use σ = 12.5, which is the "
    "printed number without its square."
)
show_table(
    recovery.target_table(spread_targets),
    "spreads",
    "**Every spread tried.** Random's target AUC, under the paper's.",
)

# %% [markdown]
# ## What this cannot settle
#
# Matching Random's AUC does not prove that the authors used this kernel: others may reach the same AUC and
# still lead an active sampler elsewhere. The [sensitivity page](sensitivity.ipynb) repeats the comparison of
# samplers under other settings.

# %%
provenance(*kernel_runs.values(), *spread_runs.values())
