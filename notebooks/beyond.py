# ---
# jupyter:
#   alauc:
#     section: Extensions
#     order: 10
#     nav: A better sampler
#     tiny: {datasets: [vote], unseen_datasets: [bupa], repeats: 1, few_repeats: 1, max_folds: 2,
#       n_queries: 4, batch_size: 2, n_labeled: 18}
#   kernelspec: {display_name: Python 3, language: python, name: python3}
# ---

# %% [markdown]
# # Steer: more AUC from each label
#
# The paper ends on an open problem. ESTAUC is far ahead when it has good probabilities, and with few labels
# it has not. **Steer**, our default sampler, takes its probabilities from a second model that knows how
# unsure it is. The same SVM still scores the test fold. Nothing on this page is part of the replication.

# %%
from functools import partial

from sklearn.ensemble import GradientBoostingClassifier
from sklearn.linear_model import LogisticRegression

import alauc
from alauc.experiment.summary import summarize
from alauc.experiment.transfer import retrained
from alauc.learn.datasets import UCI, UNSEEN
from alauc.present import plots, tables
from alauc.present.gains import show_gains, sides_text
from alauc.present.notebook import check_parameters, provenance, say, show_figure, show_table, usable
from alauc.present.paper_tables import show_summary_tables
from alauc.present.prose import standings
from alauc.present.style import sampler_title
from alauc.samplers.steer import ABLATIONS, steer
from alauc.studies import beyond, runs
from alauc.studies.toy import Toy, plot_choice, two_clusters_a_class

# %% tags=["parameters"]
datasets: list[str] = list(UCI)  # run with the paper's SVM
unseen_datasets: list[str] = list(UNSEEN)  # run with alauc.SVM()
repeats = 10  # initial labelled sets for each fold
few_repeats = 2  # the same, for the ablation and other final models
rival_repeats = 1  # the same, where scikit-activeml's strategies take part
max_folds = None  # type: int|None  run only this many folds
n_queries = 150  # labels asked for, after 15 initial ones
batch_size = 10  # rows chosen at once, in the section on batches
n_labeled = 65  # labels on which other final models are trained
seed = 0  # of the folds, the initial labels and the samplers
n_jobs = -1  # worker processes; -1 is one a core
scheduler = None  # type: str|None  the address of a Dask scheduler

# %%
check_parameters(globals())
datasets, unseen_datasets = usable(datasets), usable(unseen_datasets)
run = partial(
    alauc.run, n_queries=n_queries, max_folds=max_folds, seed=seed, n_jobs=n_jobs, scheduler=scheduler
)
try:
    from alauc.experiment.rivals import rivals
except ImportError:
    say("> scikit-activeml is not installed, so its strategies are left out.")
    rivals = None

groups = {
    "The paper's sets": (datasets, alauc.PAPER_SVM, ["steer", *alauc.PAPER_SAMPLERS]),
    "Unseen sets": (unseen_datasets, alauc.SVM(), ["steer", "closest", "random"]),
}
main_runs, wide_runs = {}, {}
for title, (data, learner, samplers) in groups.items():
    main_runs[title] = run(data, samplers, learner=learner, repeats=repeats)
    field = {name: name for name in ["steer", "closest", "ers", "estauc"]}
    field |= rivals(learner) if rivals else {}
    wide_runs[title] = run(data, field | {"random": "random"}, learner=learner, repeats=rival_repeats)
main, wide = ({title: summarize(curves) for title, curves in runs.items()} for runs in (main_runs, wide_runs))
paper_sets, unseen_sets = groups

say("\n".join(f"- {beyond.headline(title, summary)}" for title, summary in main.items()), "headline")
show_table(
    beyond.scorecard(main, wide),
    "scorecard",
    "**Steer in brief**, with 95% intervals over folds. A comparison with a sampler that ran on fewer "
    "repeats uses only the trials that both ran.",
)

# %% [markdown]
# ## How it works
#
# ESTAUC asks the SVM both to rank the pool and to judge that ranking. It therefore rewards a label for making
# the SVM *sure*, whether or not it is right. Steer gives the judging to a **teacher**: a Gaussian-process
# classifier trained on the same labels, with a linear and a curved part in its kernel and a weight for each
# column, all learnt from the labels. The teacher gives each row a probability $p_i$, and also says how any
# two unknown labels vary together.
#
# Take $m$ reference rows, and let $r_i(h)$ be row $i$'s rank under the scores $h$, less the mean rank. Then
# the pairs in the right order, less those in the wrong order, come to $2 \sum_i y_i r_i(h)$. That is linear
# in the labels. So its expectation, once a candidate $x$ has been labelled and the SVM has become $h_{xy}$,
# needs only the joint probabilities of two labels at a time:
#
# $$\text{gain}(x) = \frac{1}{m^2} \sum_{y} \sum_i P(y_x = y,\ y_i = 1) \; r_i(h_{xy})$$
#
# $$P(y_x = 1,\ y_i = 1) = p_x p_i + \operatorname{Cov}(y_x, y_i)$$
#
# The first term rewards a label that pulls the SVM towards what the teacher already believes. The covariance
# rewards one that moves the SVM where the answer will also move the truth. To first order it is the
# teacher's posterior covariance, times the slopes of the two probabilities, so no teacher is retrained.
#
# Looking one label ahead undervalues exploring, since what the teacher learns now guides every later query.
# So Steer adds the expected fall in the teacher's own squared error, and asks about the largest sum:
#
# $$\text{lesson}(x) = \frac{1}{m} \sum_i \frac{\operatorname{Cov}(y_x, y_i)^2}{p_x (1 - p_x)}$$
#
# The candidates are drawn from the whole pool, favouring rows whose probability is still in doubt. The number
# of candidates and of reference rows is fixed, so a query costs about the same on a pool of any size.

# %%
X, y, _ = two_clusters_a_class(200, seed)
toy = Toy(X, y, alauc.SVM(gamma=0.3), n_labeled=16, n_candidates=60, seed=seed)
show_figure(
    plot_choice(toy, "steer", "Gain + lesson"),
    "pick",
    "**Steer on the toy of the [tour](tour.ipynb#estauc).** Its candidates are not confined to the SVM's "
    "boundary. Darker points have higher utility.",
    "The candidates in the plane and along the ranking, with the pick starred.",
)

# %% [markdown]
# Steer was designed on other UCI sets and on synthetic data, and frozen before it ran on the sets below. One
# idea in it, choosing by the variance that a Gaussian process would lose, had been screened on the paper's
# sets. The unseen sets played no part at all. `docs/samplers.md` lists the variants tried.
#
# ## On the paper's data

# %%
shown = ["steer", "closest", "ers", "estauc", "random"]
curves = main_runs[paper_sets]
say(standings(main[paper_sets]))
show_figure(
    plots.learning_curves(curves[curves["sampler"].isin(shown)], intervals=False),
    "curves",
    "**Learning curves on the paper's sets.**",
    f"A panel for each data set. {standings(main[paper_sets]).replace('*', '')}",
)
show_summary_tables(main[paper_sets], None, 2, 0.6)

# %% [markdown]
# ## On unseen data
#
# Here the learner is `alauc.SVM()` with its defaults. Several of these sets have rare positives, or a curved
# boundary that must be explored.

# %%
show_figure(
    plots.learning_curves(main_runs[unseen_sets], intervals=False),
    "unseen-curves",
    "**Learning curves on the unseen sets.**",
    f"A panel for each data set. {standings(main[unseen_sets]).replace('*', '')}",
)
show_table(
    tables.area_table(main[unseen_sets], intervals=True).drop(columns="Random"),
    "unseen-areas",
    "**Area above Random on the unseen sets**, with 95% intervals over folds.",
)

# %% [markdown]
# ## Against scikit-activeml
#
# Four of that library's strategies run through our protocol, with the same SVM and their own defaults:
# uncertainty sampling, query by committee (five SVMs on bootstrap samples), probabilistic active learning and
# CoreSet. They are slower, so these tables have fewer repeats.

# %%
provenance(*wide_runs.values())
say(f"On the paper's sets: {standings(wide[paper_sets])}")
show_summary_tables(wide[paper_sets], None, 2, 0.6, variant="b")
say(f"On the unseen sets: {standings(wide[unseen_sets])}")
show_table(
    tables.area_table(wide[unseen_sets]).drop(columns="Random"),
    "unseen-rivals",
    "**Area above Random on the unseen sets**, with the rivals.",
)

# %% [markdown]
# ## Which parts matter?

# %%
parts = {title: partial(steer, **switches) for title, switches in ABLATIONS.items()}
ablation = run(datasets, {"steer": "steer", **parts, "random": "random"}, repeats=few_repeats)
ablated = summarize(ablation)
show_table(
    beyond.changes_table(ablated, dict.fromkeys(parts, "steer")),
    "ablation",
    f"**Steer with one part removed**, on the paper's sets with {few_repeats} repeats. The whole has an area "
    f"of {tables.area_text(ablated.overall.loc['steer'])}.",
)

# %% [markdown]
# ## Batches
#
# People label many rows between refits. Every sampler's batch form picks one row at a time, and treats the
# earlier picks as if they had been labelled. Steer draws those labels from its teacher, and the others take
# the SVM's prediction. Near-duplicates of a pick wait until no other row is left.

# %%
batched = {f"{sampler_title(name)}, {batch_size} at a time": name for name in ["steer", "estauc"]}
batches = runs.combine(
    run(datasets, [*batched.values(), "random"], repeats=repeats),
    run(datasets, batched, repeats=repeats, batch_size=batch_size),
)
show_table(
    beyond.changes_table(summarize(batches), batched),
    "batches",
    "**Batches against single queries**, on the paper's sets.",
)

# %% [markdown]
# ## Do the labels help another model?
#
# The labels were chosen for an SVM, but people often go on to train something else.

# %%
finals = {
    "the SVM": alauc.PAPER_SVM,
    "logistic regression": LogisticRegression(max_iter=1000),
    "gradient boosting": GradientBoostingClassifier(n_estimators=30, learning_rate=0.2, max_features="sqrt"),
}
chosen = run(datasets, ["steer", "estauc", "random"], repeats=few_repeats)
transfer = beyond.transfer_gains(retrained(chosen, finals, n_labeled, n_jobs=n_jobs))
say(sides_text(transfer, "steer"))
show_gains(transfer, "transfer", f"**Test AUC at {n_labeled} labels**, on the paper's sets.", "Final model")

# %% [markdown]
# ## Where it loses

# %%
lost = beyond.losses(*main.values())
total = len(datasets) + len(unseen_datasets)
say(f"Another sampler has the larger area on {len(lost)} of the {total} sets.")
if len(lost):
    show_table(lost, "losses", "**The sets on which Steer is not first**, with 95% intervals over folds.")
provenance(*main_runs.values(), *wide_runs.values(), ablation, batches)
