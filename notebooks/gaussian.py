# ---
# jupyter:
#   alauc:
#     section: Replication
#     order: 30
#     nav: Gaussians, 15 labels
#     tiny: {repeats: 1, max_folds: 2, n_queries: 5}
#     variants:
#       gaussian-100: {nav: "Gaussians, 100 labels", parameters: {n_initial: 100}}
#   kernelspec: {display_name: Python 3, language: python, name: python3}
# ---

# %% [markdown]
# # The samplers with perfect probabilities
#
# ESTAUC, RAR and ERS all rely on an estimate of $P(+ \mid x)$. How well would they do if they knew it? The
# paper asks this on synthetic data, in its Figure 2 and Tables 5 to 7.

# %%
import alauc
from alauc.experiment.summary import summarize
from alauc.present import plots, tables
from alauc.present.notebook import check_parameters, provenance, say, show_figure, show_table
from alauc.present.paper_tables import comparable, gain_table, show_summary_tables
from alauc.present.prose import standings
from alauc.studies import runs
from alauc.studies.recovery import gaussians

# %% tags=["parameters"]
samplers: list[str] = list(runs.GAUSSIAN_SAMPLERS)  # random is added if it is missing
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
true_curves = runs.with_true_posteriors(data, samplers, **protocol)
estimated_curves = alauc.run(data, samplers, **protocol)
true, estimated = (summarize(curves, level=level) for curves in (true_curves, estimated_curves))
paper = comparable(true, n_initial, n_queries)

say(
    f"From {n_initial} initial labels, with true posteriors: {standings(true)}\n\n"
    f"With the SVM's own estimates: {standings(estimated)}"
)

# %% [markdown]
# ## The data
#
# Each set has 1,000 rows in ten dimensions. Half are positive and drawn from $N(0, \sigma^2 I)$. The negative
# half have their mean at 5 in every dimension (Gaussian 0,5) or at 10 (Gaussian 0,10). Bayes' rule gives
# each row's exact posterior. The protocol is that of the [real data](uci.ipynb#the-experiment).

# %%
say(f"Here σ = {sigma:g}. The paper prints σ² = 12.5, which [fits badly](calibration.ipynb#spreads).")
provenance(true_curves, estimated_curves)

# %% [markdown]
# ## With true posteriors
#
# ESTAUC uses them for every probability in its formula. RAR uses them to weight a candidate's two labels and
# to label the pool. ERS uses them in place of the first probability in its log loss. The other samplers
# never see them, and neither does the SVM.

# %%
first = true_curves[true_curves["dataset"] == "gaussian-0-5"]
show_figure(
    plots.learning_curves(first, intervals=False),
    "figure-2",
    f"**Figure 2. Learning curves on Gaussian 0,5** with true posteriors, from {n_initial} initial labels.",
    f"Mean AUC against labelled examples for each sampler. {standings(summarize(first)).replace('*', '')}",
)
show_figure(
    plots.learning_curves(true_curves, relative_to="random"),
    "differences",
    "**Both sets' curves less Random's**, with true posteriors and 95% bands over folds.",
    "A panel for each Gaussian set, with each sampler's AUC less Random's against the number of labels.",
)

# %%
if paper is None:
    say("The paper prints no tables for these settings, so ours stand alone.")
show_summary_tables(true, paper, first=5, level=level)
say("The [sensitivity page](sensitivity.ipynb#closest) looks into the paper's loss for Closest.")

# %% [markdown]
# ## With estimated posteriors
#
# The paper does not report this control. It shows how much of a sampler's lead comes from knowing the truth.

# %%
show_figure(
    plots.learning_curves(estimated_curves, relative_to="random"),
    "estimated",
    "**The curves less Random's when posteriors are estimated**, with 95% bands over folds.",
    "A panel for each Gaussian set, with each sampler's AUC less Random's against the number of labels.",
)
show_table(
    gain_table(summarize(runs.true_and_estimated(true_curves, estimated_curves))),
    "gains",
    "**What true posteriors are worth.** Mean area above Random on the two sets, with 95% intervals.",
)
show_table(
    tables.overall_table(estimated), "estimated-summary", "**All samplers with estimated posteriors.**"
)
