# ---
# jupyter:
#   alauc:
#     section: Extensions
#     order: 10
#     nav: Labels saved
#     tiny: {tables: [titanic, juice], splits: 2, rounds: 2, library_strategies: [CoreSet], datasets: [vote],
#       unseen_datasets: [bupa], repeats: 1, few_repeats: 1, max_folds: 2, n_queries: 4, batch_size: 2,
#       n_labeled: 18}
#   kernelspec: {display_name: Python 3, language: python, name: python3}
# ---

# %% [markdown]
# # How many labels does alauc save?
#
# You have a table with no labels, and want a model that ranks its rows well. Without alauc you would label
# rows at random and fit logistic regression or a random forest. This page runs that, other usual recipes and
# `alauc suggest` with its defaults on the same tables. Rankings are judged by **AUC**: the chance that a
# positive row scores above a negative one. None of this is part of the replication.

# %%
import os
from functools import partial

import pandas as pd
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.linear_model import LogisticRegression

import alauc
from alauc.experiment.summary import interval, summarize
from alauc.experiment.transfer import retrained
from alauc.learn.datasets import UCI, UNSEEN
from alauc.present import plots
from alauc.present.gains import show_gains, sides_text
from alauc.present.notebook import (
    check_parameters,
    provenance,
    say,
    show_figure,
    show_table,
    usable,
    with_rows,
)
from alauc.present.prose import percent, standings
from alauc.present.style import sampler_title
from alauc.present.tables import area_table, area_text, overall_table, signed, with_interval
from alauc.samplers.steer import ABLATIONS, steer
from alauc.studies import beyond, runs
from alauc.studies.savings import needs, trials, workflows
from alauc.studies.toy import Toy, plot_choice, two_clusters_a_class

# %% tags=["parameters"]
tables: list[str] = list(trials.TABLES)  # on which whole workflows are compared
splits = 10  # of each table into a pool and a test set
rounds = 10  # of labelling
round_size = 20  # rows labelled in a round
library_strategies: list[str] = list(workflows.STRATEGIES)  # of scikit-activeml
datasets: list[str] = list(UCI)  # for Steer on the paper's SVM
unseen_datasets: list[str] = list(UNSEEN)  # for Steer on alauc.SVM()
repeats = 10  # initial labelled sets for each fold, with the SVM
few_repeats = 2  # the same, for the ablation and other final models
rival_repeats = 1  # the same, where scikit-activeml's strategies take part
max_folds = None  # type: int|None  run only this many folds with the SVM
n_queries = 150  # labels that the SVM asks for, after 15 initial ones
batch_size = 10  # rows chosen at once, in the SVM's section on batches
n_labeled = 65  # labels on which other final models are trained
usps_digits = False  # also train those on USPS, which needs its digits
seed = 0  # of the splits, the initial labels and the samplers
n_jobs = -1  # worker processes; -1 is one a core
scheduler = None  # type: str|None  the address of a Dask scheduler, for the SVM's sections

# %%
check_parameters(globals())
library = workflows.scikit_activeml(library_strategies)
everything = workflows.OURS | workflows.USUAL | library
found = trials.curves(everything, tables, splits, rounds, round_size, seed, n_jobs)
if os.environ.get("ALAUC_REQUESTS"):  # as under `make results`
    trials.ship(found)

ours, ours_at_random = workflows.OURS
baselines = ["Logistic regression, random", "Forest, random"]
budget = rounds * round_size
last = found[found["n_labeled"] == budget].pivot_table("auc", ["dataset", "fold"], "sampler")
by_table = last.groupby("dataset").mean()
final = by_table.mean()
baseline, best_rival = final[baselines].idxmax(), final.drop([*workflows.OURS]).idxmax()
shares = needs.shares(found, baselines)
against_best = needs.shares(found, [best_rival])[ours]


def share_text(share):
    return "not reached" if share.value == float("inf") else with_interval(share, percent)


def lead(a, b, aucs=by_table):
    """In AUC. The interval counts tables, so it speaks of others like them."""
    gap = interval((aucs[a] - aucs[b]).to_numpy())
    return with_interval(gap, partial(signed, digits=3))


say(
    f"On {len(tables)} tables that played no part in its design, alauc needs **{share_text(shares[ours])} "
    f"of the labels** that random labelling needs. That is to reach a mean AUC of {final[baseline]:.3f}, "
    f"where the better of logistic regression and a random forest stands after {budget} random labels. With "
    f"{budget} labels alauc reaches {final[ours]:.3f}. The best of {len(everything) - 2} other recipes "
    f"({best_rival}) reaches {final[best_rival]:.3f}, for which alauc needs {share_text(against_best)} "
    "of its labels. Square brackets hold 95% intervals.",
    "headline",
)
shown = [ours, ours_at_random, *dict.fromkeys([best_rival, *baselines])]
chosen = found[found["sampler"].isin(shown)].set_index("sampler").loc[shown].reset_index()
mean = chosen.groupby(["sampler", "fold", "repeat", "n_labeled"], sort=False, as_index=False)["auc"].mean()
figure = plots.learning_curves(mean.assign(dataset=f"Mean of {len(tables)} tables"), intervals=False)
figure.axes[0].axhline(final[baseline], color="#888888", linewidth=0.8)
show_figure(
    figure,
    "saved",
    "**Test AUC as labels are added.** The grey line is where the better recipe with random labels ends.",
    f"Mean AUC against labels. alauc ends at {final[ours]:.3f}; the best other at {final[best_rival]:.3f}.",
)

# %% [markdown]
# ## The comparison
#
# A third of each table is set aside as a test set. The rest is the *pool*, and starts with no labels. In each
# round a *workflow* picks a batch of rows, gets their labels, trains a model and scores the test set.
#
# - **alauc** is `alauc.suggest` and `alauc.fit` with their defaults: a Gaussian process as the model, and
#   the sampler Steer. `docs/model.md` describes both.
# - **The usual recipes** are scikit-learn's models at their defaults, on standardised numbers and one column
#   for each category. They label at random, or by *uncertainty*: the rows whose probability is nearest ½.
# - **scikit-activeml** is a library of samplers. Several of them choose for logistic regression.
#
# The tables are about credit, insurance, customers and health, and `data/README.md` lists their sources. They
# were chosen before any workflow ran on them, and alauc was designed on other tables.

# %%
sizes = sorted({round_size * max(1, round(rounds * part)) for part in (0.2, 0.5, 1)})
aucs = found.pivot_table("auc", "sampler", "n_labeled").loc[final.sort_values(ascending=False).index, sizes]
table = aucs.rename(columns="AUC at {}".format).rename_axis(index="Workflow", columns=None)
table["Labels needed"] = [share_text(shares[title]) for title in table.index]
table["alauc's lead"] = ["" if title == ours else lead(ours, title) for title in table.index]
show_table(
    table,
    "workflows",
    f"**Every workflow**, as a mean over the tables. “Labels needed” is the share of random labelling's that "
    f"reaches {final[baseline]:.3f}. The lead is in AUC at {budget} labels. Intervals count tables.",
)
throughout = found.pivot_table("auc", "dataset", "sampler")
say(
    "How much is the model, and how much the sampler? Take the mean AUC over all rounds. On random labels, "
    f"our model's differs from the better usual one's by {lead(ours_at_random, baseline, throughout)}. "
    f"Letting Steer choose the labels changes it by a further {lead(ours, ours_at_random, throughout)}. "
    "Where an interval holds zero, we cannot tell which is better."
)
provenance(found)

# %% [markdown]
# ## Table by table
#
# A mean can hide a table on which alauc does badly. So here each table gets whichever of logistic regression
# and the forest is better on it, which a user could not know beforehand.

# %%
rows, gaps = {}, {}
for name, own in last.groupby("dataset"):
    X, y = trials.read(name)
    better = by_table.loc[name, baselines].idxmax()
    gap = gaps[name] = interval((own[ours] - own[better]).to_numpy())
    share = needs.shares(found[(found["dataset"] == name) & found["sampler"].isin(shown)], baselines, 1)[ours]
    rows[name] = {
        "Rows": f"{len(X):,}",
        "Columns": X.shape[1],
        "Positive": percent(y.mean()),
        "alauc": by_table.loc[name, ours],
        "Better of the two": by_table.loc[name, better],
        "Difference": with_interval(gap, partial(signed, digits=3)),
        "Labels needed": share_text(share),
    }
gaps = pd.DataFrame(gaps, ["value", "low", "high"]).T
ahead, behind, worst = gaps.index[gaps["low"] > 0], gaps.index[gaps["high"] < 0], gaps["value"].idxmin()
say(
    f"Table by table, at {budget} labels, alauc beats the better of logistic regression and the forest on "
    f"{len(ahead)} and loses on {len(behind)}; on the other {len(gaps) - len(ahead) - len(behind)} we cannot "
    f"tell. Its worst difference is {signed(gaps['value'][worst], 3)} of AUC, on `{worst}`.",
    "worst",
)
show_table(
    pd.DataFrame.from_dict(rows, "index").rename_axis("Table"),
    "tables",
    f"**AUC at {budget} labels on each table.** Intervals count splits, so they are too narrow.",
)
show_figure(
    plots.learning_curves(chosen, intervals=False),
    "table-curves",
    "**Test AUC on each table.**",
    f"A panel for each table. alauc's worst difference from the usual recipes is on {worst}.",
)

# %% [markdown]
# ## Steer on the paper's SVM
#
# The rest of this page keeps the paper's learner and protocol, and changes only the sampler. The paper ends
# on an open problem: its sampler ESTAUC is far ahead when it has good probabilities, and with few labels it
# has not. Steer takes its probabilities from a second model that knows how unsure it is. The SVM still
# scores the test fold. It scales its columns once a trial here, since Weka's way costs too much.
#
# The measure is the paper's *area above Random*: a sampler's lead in AUC over random labels, summed over the
# queries. These gains are over a weaker starting point than those above.

# %%
datasets, unseen_datasets = usable(datasets), usable(unseen_datasets)
svm = alauc.SCALED_ONCE_SVM
run = partial(
    alauc.run,
    learner=svm,
    n_queries=n_queries,
    max_folds=max_folds,
    seed=seed,
    n_jobs=n_jobs,
    scheduler=scheduler,
)
paper_curves = run(datasets, ["steer", *alauc.PAPER_SAMPLERS], repeats=repeats)
paper_sets = summarize(paper_curves)
say(f"On the paper's data: {standings(paper_sets)}", "svm")
show_table(overall_table(paper_sets), "svm", "**Steer and the paper's samplers**, on the same trials.")
show_figure(
    plots.learning_curves(
        paper_curves.query("sampler in ['steer', 'closest', 'ers', 'estauc', 'random']"), intervals=False
    ),
    "curves",
    "**Learning curves of the SVM on the paper's sets.**",
    f"A panel for each data set. {standings(paper_sets).replace('*', '')}",
)

# %% [markdown]
# ### How it works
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
# ### On other data
#
# Steer for the SVM was designed on other UCI sets and on synthetic data. One idea in it, choosing by the
# variance that a Gaussian process would lose, had been screened on the paper's sets. The ten sets here played
# no part at all. The learner is `alauc.SVM()` with its defaults.

# %%
unseen_curves = run(unseen_datasets, ["steer", "closest", "random"], learner=alauc.SVM(), repeats=repeats)
unseen_sets = summarize(unseen_curves)
say(standings(unseen_sets))
show_table(
    area_table(unseen_sets, intervals=True).drop(columns="Random"),
    "unseen-areas",
    "**Area above Random on the unseen sets**, with 95% intervals over folds.",
)

# %% [markdown]
# ### Against scikit-activeml
#
# Four of that library's strategies run through our protocol, with the same SVM and their own defaults:
# uncertainty sampling, query by committee (five SVMs on bootstrap samples), probabilistic active learning and
# CoreSet. They are slower, so every sampler in these tables has fewer repeats than above.

# %%
try:
    from alauc.experiment.rivals import rivals
except ImportError:
    say("> scikit-activeml is not installed, so its strategies are left out.")
else:
    for group, data, learner in [("paper's", datasets, svm), ("unseen", unseen_datasets, alauc.SVM())]:
        field = {name: name for name in ["steer", "closest", "ers", "estauc", "random"]} | rivals(learner)
        wide = run(data, field, learner=learner, repeats=rival_repeats)
        say(f"On the {group} sets: {standings(summarize(wide))}")
        show_table(
            overall_table(summarize(wide)),
            f"rivals-{group[:5]}",
            f"**With the rivals, on the {group} sets.**",
        )
        provenance(wide)

# %% [markdown]
# ### Which parts matter?

# %%
parts = {title: partial(steer, **switches) for title, switches in ABLATIONS.items()}
ablation = run(datasets, {"steer": "steer", **parts, "random": "random"}, repeats=few_repeats)
ablated = summarize(ablation)
show_table(
    beyond.changes_table(ablated, dict.fromkeys(parts, "steer")),
    "ablation",
    f"**Steer with one part removed**, on the paper's sets with {few_repeats} repeats. The whole has an area "
    f"of {area_text(ablated.overall.loc['steer'])}.",
)

# %% [markdown]
# ### Batches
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
# ### Do the labels help another model?
#
# The labels were chosen for an SVM, but people often go on to train something else.

# %%
finals = {
    "the SVM": svm,
    "logistic regression": LogisticRegression(max_iter=1000),
    "gradient boosting": GradientBoostingClassifier(n_estimators=30, learning_rate=0.2, max_features="sqrt"),
}
picked = run(with_rows(datasets, usps_digits), ["steer", "estauc", "random"], repeats=few_repeats)
transfer = beyond.transfer_gains(retrained(picked, finals, n_labeled, n_jobs=n_jobs))
say(sides_text(transfer, "steer"))
show_gains(transfer, "transfer", f"**Test AUC at {n_labeled} labels**, on the paper's sets.", "Final model")

# %% [markdown]
# ### Where it loses

# %%
lost = beyond.losses(paper_sets, unseen_sets)
total = len(datasets) + len(unseen_datasets)
say(f"Of the samplers run on all repeats, another has the larger area on {len(lost)} of the {total} sets.")
if len(lost):
    show_table(lost, "losses", "**The sets on which Steer is not first**, with 95% intervals over folds.")
provenance(paper_curves, unseen_curves, ablation, batches)
