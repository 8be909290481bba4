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
# This page tests a model and a sampler that are alauc's own. Neither is from the paper.
#
# - **The model** is a *Gaussian process*, a classifier that also knows how unsure it is of each row.
# - **The sampler**, which chooses the rows to label, is **Steer**. It asks for the label that should improve
#   the ranking most.
#
# Together they are the defaults of `alauc suggest`, and are called "alauc" below.

# %%
import os
from functools import partial

import matplotlib.pyplot as plt
import pandas as pd
import seaborn as sns
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.linear_model import LogisticRegression

import alauc
from alauc.common.checks import check_count
from alauc.experiment.summary import fold_interval, interval, mean_curves, summarize
from alauc.experiment.transfer import retrained
from alauc.learn.datasets import UCI, UNSEEN
from alauc.present.notebook import (
    check_parameters,
    provenance,
    say,
    show_figure,
    show_table,
    usable,
    with_rows,
)
from alauc.present.prose import listing, names, percent, standings
from alauc.present.style import RC, dataset_title, sampler_title, styles
from alauc.present.tables import overall_table, signed, with_interval
from alauc.samplers.steer import ABLATIONS, steer
from alauc.studies import runs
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
few_repeats = 2  # the same, for Steer with a part removed and for other final models
rival_repeats = 1  # the same, for slow rivals
max_folds = None  # type: int|None  run only this many folds with the SVM
n_queries = 150  # labels that the SVM asks for, after 15 initial ones
batch_size = 10  # rows chosen at once, in the SVM's section on batches
n_labeled = 65  # on which other final models are trained, if the queries reach that far
usps_digits = False  # also train those on USPS, which needs its digits
seed = 0  # of the splits, the initial labels and the samplers
n_jobs = -1  # worker processes; -1 is one a core
scheduler = None  # type: str|None  the address of a Dask scheduler, for the SVM's sections

# %%
check_parameters(globals())
for name in ("repeats", "few_repeats", "rival_repeats", "n_queries", "batch_size"):
    check_count(name, globals()[name], least=1)
check_count("n_labeled", n_labeled, least=16)
plt.rcParams.update(RC)


def in_auc(gap):
    return with_interval(gap, partial(signed, digits=3))


def palette(samplers):
    return {sampler_title(name): style["color"] for name, style in styles(samplers).items()}


# %% [markdown]
# ## Against the usual recipes
#
# A third of each table is set aside for testing, and the rest starts with no labels. In each round a
# **recipe** picks a batch of rows, gets their labels, trains a model and ranks the test rows. The ranking is
# judged by **AUC**: the chance that a positive row scores above a negative one.

# %% tags=["show-code"]
recipes = workflows.OURS | workflows.USUAL | workflows.scikit_activeml(library_strategies)
found = trials.curves(recipes, tables, splits, rounds, round_size, seed, n_jobs)
mean_auc = found.pivot_table("auc", "sampler", "n_labeled")  # over tables and splits

ours, ours_at_random = workflows.OURS
baselines = ["Logistic regression, random", "Forest, random"]
budget = rounds * round_size
final = mean_auc[budget].sort_values(ascending=False)
baseline, best_rival = final[baselines].idxmax(), final.drop([ours, ours_at_random]).idxmax()

# The goal is the AUC at which the better baseline ends. How many labels does each recipe need for it?
goal = final[baseline]
needed = mean_auc.apply(lambda curve: needs.labels_to_reach(goal, curve, curve.index), axis=1)
usual = needed[baselines].min()
share = needs.shares(found, baselines)[ours]  # needed[ours] / usual, with an interval over tables

# %%
if os.environ.get("ALAUC_REQUESTS"):  # as under `make results`
    trials.ship(found)

made_up = len(trials.MADE_UP.intersection(tables))
if needed[ours] == float("inf"):
    saving = f"**alauc does not get there** within {budget} labels."
else:
    saving = f"**alauc gets there with {needed[ours]:.0f} labels, or {percent(share.value)} as many**"
    most = percent(share.high) if share.high < float("inf") else "never getting there"
    saving += f" (the 95% interval is {percent(share.low)} to {most})." if len(tables) > 1 else "."
say(
    "The usual way is to label rows at random, and fit logistic regression or a random forest. The better "
    f"of those two takes {usual:.0f} labels to reach an AUC of {goal:.3f}, where 0.5 is guessing and 1 is a "
    f"perfect ranking. {saving} With {budget} labels alauc reaches {final[ours]:.3f}, and the best of "
    f"{len(recipes) - 2} other recipes reaches {final[best_rival]:.3f}. These are means over {len(tables)} "
    "tables that played no part in alauc's design."
    + f" Of those, {made_up} are made up to imitate real data."
    * (made_up > 0),
    "headline",
)

# %% tags=["show-code"]
shown = [ours, ours_at_random, *baselines]
tidy = found[found["sampler"].isin(shown)].rename(columns={"sampler": "Recipe"})
look = {"hue": "Recipe", "style": "Recipe", "palette": palette(shown)}
figure, ax = plt.subplots(figsize=(7, 4), layout="constrained")
sns.lineplot(tidy, x="n_labeled", y="auc", errorbar=None, **look)
ax.axhline(goal, color="grey", linewidth=0.8)
ax.set(xlabel="Rows labelled", ylabel=f"Test AUC, mean of {len(tables)} tables")
caption = "**Test AUC as labels are added.** A recipe reaches the goal where it crosses the grey line."
show_figure(figure, "saved", caption, alt="Mean AUC against labels, for alauc and the two baselines.")

# %% [markdown]
# ### Every recipe
#
# The usual recipes are scikit-learn's models at their defaults. They label at random, or by *uncertainty*:
# the rows whose probability is nearest ½. Further recipes let the samplers of the library scikit-activeml
# choose for logistic regression.
#
# The tables are about credit, insurance, customers and health; `data/README.md` lists their sources. They
# were chosen before any recipe ran on them, and alauc was designed on other tables.

# %% tags=["show-code"]
last = found[found["n_labeled"] == budget].pivot_table("auc", ["dataset", "fold"], "sampler")
by_table = last.groupby("dataset").mean()


def lead(aucs, a, b):
    """`aucs` has a row a table, so the interval speaks of other tables like these."""
    return interval((aucs[a] - aucs[b]).to_numpy())


# %%
sizes = sorted({round_size * max(1, round(rounds * part)) for part in (0.2, 0.5, 1)})
table = mean_auc.loc[final.index, sizes].rename(columns="AUC at {}".format)
table["Labels to the goal"] = needed.map(lambda n: f"{n:.0f}" if n <= budget else f">{budget}")
table["alauc's lead"] = [in_auc(lead(by_table, ours, title)) * (title != ours) for title in table.index]
show_table(
    table.rename_axis(index="Recipe", columns=None),
    "workflows",
    f"**Mean AUC over the tables**, by the number of labels. The goal is an AUC of {goal:.3f}. The lead is "
    f"at {budget} labels. Here and below, square brackets hold 95% intervals.",
)

# %% [markdown]
# ### Is it the model or the sampler?
#
# Giving our model random labels takes the two apart. Throughout this page, a difference counts only if its
# 95% interval leaves out zero.


# %% tags=["show-code"]
def outcome(gap):
    return "ahead" if gap.low > 0 else "behind" if gap.high < 0 else "too close to call"


throughout = found.pivot_table("auc", "dataset", "sampler")  # over all rounds
from_model = lead(throughout, ours_at_random, baseline)
from_sampler = lead(throughout, ours, ours_at_random)

# %%
meaning = {"ahead": "a clear gain", "behind": "a clear loss", "too close to call": "which could be chance"}
say(
    f"Averaged over all rounds, putting our model in place of the better baseline changes AUC by "
    f"{in_auc(from_model)}, {meaning[outcome(from_model)]}. Letting Steer choose its labels changes AUC by a "
    f"further {in_auc(from_sampler)}, {meaning[outcome(from_sampler)]}."
)

# %% [markdown]
# ### Table by table
#
# A mean can hide a table on which alauc does badly. So here each table gets whichever of logistic regression
# and the forest is better on it, which a user could not know beforehand.

# %% tags=["show-code"]
better = by_table[baselines].idxmax(axis=1)
gaps = {name: interval((own[ours] - own[better[name]]).to_numpy()) for name, own in last.groupby("dataset")}
outcomes = [outcome(gap) for gap in gaps.values()]
worst = min(gaps, key=lambda name: gaps[name].value)

# %%
say(
    f"With {budget} labels, alauc clearly beats the better of logistic regression and the forest on "
    f"{outcomes.count('ahead')} of the {len(gaps)} tables. It clearly loses on "
    f"{outcomes.count('behind') or 'none'}, and we cannot tell on "
    f"{outcomes.count('too close to call') or 'none'}. It compares worst on `{worst}`, with an AUC of "
    f"{by_table.loc[worst, ours]:.3f} against {by_table.loc[worst, better[worst]]:.3f}.",
    "worst",
)
rows = {}
for name, gap in gaps.items():
    X, y = trials.read(name)
    rows[name] = {
        "Rows": f"{len(X):,}",
        "Columns": X.shape[1],
        "Positive": percent(y.mean()),
        "alauc": by_table.loc[name, ours],
        "Better of the two": by_table.loc[name, better[name]],
        "alauc's lead": in_auc(gap),
    }
show_table(
    pd.DataFrame.from_dict(rows, "index").rename_axis("Table"),
    "tables",
    f"**AUC at {budget} labels on each table.** The {splits} splits of a table share rows, so these "
    "intervals are somewhat too narrow.",
)

# %% [markdown]
# ## Steer on the paper's SVM
#
# The rest of this page keeps the paper's experiment and its support vector machine (SVM), and changes only
# the sampler. The measure is the paper's **area above Random**: a sampler's lead in AUC over random labels,
# summed over the queries. The [tour](tour.ipynb) explains the paper's samplers.
#
# There are two groups of data. On **the paper's sets** the SVM is the paper's,
# [scaled once](sensitivity.ipynb#scaling) for speed. Steer was designed on other data, but one of its ideas
# had been tried on these. The **unseen sets** played no part at all, and get `alauc.SVM()` with its defaults.

# %% tags=["show-code"]
datasets, unseen_datasets = usable(datasets), usable(unseen_datasets)
protocol = {"n_queries": n_queries, "max_folds": max_folds, "seed": seed, "n_jobs": n_jobs}
run = partial(alauc.run, scheduler=scheduler, **protocol)
on_paper = partial(run, datasets, learner=alauc.SCALED_ONCE_SVM)
on_unseen = partial(run, unseen_datasets, learner=alauc.SVM())
groups = {"The paper's sets": on_paper, "The unseen sets": on_unseen}
curves = {
    "The paper's sets": on_paper(["steer", *alauc.PAPER_SAMPLERS], repeats=repeats),
    "The unseen sets": on_unseen(["steer", "closest", "random"], repeats=repeats),
}
summaries = {group: summarize(own) for group, own in curves.items()}

# %%
if not (set(datasets) <= set(UCI) and set(unseen_datasets) <= set(UNSEEN)):
    say("> This run puts other data in those two groups. They keep their names, and their learners.")
paper_sets = summaries["The paper's sets"]
say(f"On the paper's data: {standings(paper_sets)}", "svm")
show_table(
    overall_table(paper_sets),
    "svm",
    "**Steer and the paper's samplers**, by [the paper's summaries](uci.ipynb#table-2). Besides the area, "
    "they are the share of Random's labels that reaches Random's last AUC, the best and worst rank that the "
    "paper's test allows, and the data sets won by that rank.",
)
figure, axes = plt.subplots(1, 2, figsize=(8, 3.4), layout="constrained")
for ax, (group, own) in zip(axes, curves.items(), strict=True):
    means = mean_curves(own[own["sampler"].isin(["steer", "closest", "random"])], relative_to="random")
    means = means[means["n_labeled"] <= means.groupby("dataset")["n_labeled"].max().min()]
    means["Sampler"] = means["sampler"].map(sampler_title)
    look = {"hue": "Sampler", "style": "Sampler", "palette": palette(means["sampler"].unique())}
    sns.lineplot(means, x="n_labeled", y="value", errorbar=None, legend=ax is axes[0], ax=ax, **look)
    ax.set(title=group, xlabel="Rows labelled", ylabel="AUC less Random's")
axes[0].get_legend().remove()
figure.legend(loc="outside lower center", ncols=3)
show_figure(
    figure,
    "curves",
    "**The lead in AUC over Random**, as a mean over each group's sets. A sampler's area above Random is the "
    "area between its curve and zero.",
    "The leads of Steer and Closest over Random against the number of labels, a panel for each group.",
)

# %% [markdown]
# ### Against each rival, and where it loses
#
# Four samplers of scikit-activeml join the paper's, with the same SVM and their own defaults. *Uncertainty*
# is that library's Closest. *Committee* asks where five SVMs disagree. *Probabilistic* weighs doubt against
# the labels nearby, and *CoreSet* takes the row farthest from any label.
#
# Slow rivals get fewer **repeats**, which are draws of the first labels for each test fold. Steer is set
# against each rival on just the trials that both ran.

# %% tags=["show-code"]
try:
    from alauc.experiment.rivals import rivals
except ImportError:
    rivals = None
    say("> scikit-activeml is not installed, so its samplers are left out.")

slow = {}
matches = {}  # for each group and rival: the trials that it shares with Steer, and their repeats
for group, run_group in groups.items():
    field = {name: name for name in ["steer", "ers", "estauc", "random"]}
    field |= rivals(run_group.keywords["learner"]) if rivals else {}
    slow[group] = run_group(field, repeats=rival_repeats)
    for summary, n in [(summaries[group], repeats), (summarize(slow[group]), rival_repeats)]:
        for rival in summary.samplers[1:]:
            matches.setdefault((group, rival), (summary, n))

duels = {
    (group, rival, name): summary.lead("steer", rival, [name])
    for (group, rival), (summary, _) in matches.items()
    for name in summary.datasets
}
lost = [(rival, name) for (_, rival, name), gap in duels.items() if outcome(gap) == "behind"]

# %%
for group, name in zip(groups, ["rivals-paper", "rivals-unseen"], strict=True):
    rows = {}
    for rival, (summary, n) in ((rival, match) for (own, rival), match in matches.items() if own == group):
        counts = [outcome(duels[group, rival, dataset]) for dataset in summary.datasets]
        rows[sampler_title(rival)] = {
            "Repeats": n,
            "Steer's lead": with_interval(summary.lead("steer", rival)),
            "Sets won": counts.count("ahead"),
            "Too close": counts.count("too close to call"),
            "Sets lost": counts.count("behind"),
        }
    show_table(
        pd.DataFrame.from_dict(rows, "index").rename_axis("Rival"),
        name,
        f"**{group}: Steer against each rival.** Its lead in mean area, and the data sets that it clearly "
        "wins and loses.",
    )
won = sum(outcome(gap) == "ahead" for gap in duels.values())
say(
    f"In all, Steer meets a rival on a data set {len(duels)} times. It clearly wins {won} of those meetings "
    f"and clearly loses {len(lost) or 'none'}; the rest are too close to call."
    + "".join(
        f" On {dataset_title(name)} it loses to {names(rival for rival, own in lost if own == name)}."
        for name in dict.fromkeys(name for _, name in lost)
    )
)

# %% [markdown]
# ### Do the labels help another model?
#
# The labels were chosen for an SVM, but people often go on to train something else.

# %% tags=["show-code"]
finals = {
    "the SVM": alauc.SCALED_ONCE_SVM,
    "logistic regression": LogisticRegression(max_iter=1000),
    "gradient boosting": GradientBoostingClassifier(n_estimators=30, learning_rate=0.2, max_features="sqrt"),
}
sets = with_rows(datasets, usps_digits)
picked = run(sets, ["steer", "random"], learner=alauc.SCALED_ONCE_SVM, repeats=few_repeats)
size = min(n_labeled, picked.groupby("dataset")["n_labeled"].max().min())
aucs = retrained(picked, finals, size, sets, n_jobs=n_jobs)
aucs = aucs.pivot_table("auc", ["learner", "dataset", "fold"], "sampler")
transfer = {model: fold_interval(aucs["steer"][model] - aucs["random"][model]) for model in finals}

# %%
say(
    f"On the paper's sets, {size} labels chosen by Steer in place of random ones change the AUC of\n\n"
    + "\n".join(f"- {model} by {in_auc(gap)}, {meaning[outcome(gap)]}" for model, gap in transfer.items())
)

# %% [markdown]
# ## How Steer works on an SVM
#
# ESTAUC asks the SVM both to rank the pool and to judge that ranking. It therefore rewards a label for making
# the SVM *sure*, whether or not it is right. Steer gives the judging to a **teacher**: a Gaussian process
# trained on the same labels, which learns a weight for each column. The teacher gives row $i$ a probability
# $p_i$ that its label $y_i$ is 1 and not 0. It also gives the *covariance* of any two unknown labels: how
# far they vary together.
#
# Draw $m$ rows of the pool, and let $r_i(h)$ be row $i$'s rank among them under the scores $h$, less the
# mean rank. Then the pairs in the right order, less those in the wrong order, come to
# $2 \sum_i y_i r_i(h)$. That is linear in the labels. So its expectation, once a candidate $x$ has got the
# label $y$ and the SVM has become $h_{xy}$, needs only the joint probabilities of two labels at a time:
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
# The candidates are drawn from the whole pool, favouring rows whose probability is still in doubt. Their
# number and $m$ are fixed, so a query costs about the same on a pool of any size.

# %%
X, y, _ = two_clusters_a_class(200, seed)
toy = Toy(X, y, alauc.SVM(gamma=0.3), n_labeled=16, n_candidates=60, seed=seed)
show_figure(
    plot_choice(toy, "steer", "Utility: gain + lesson"),
    "pick",
    "**Steer on the toy of the [tour](tour.ipynb#estauc).** Its candidates are not confined to the SVM's "
    "boundary. The star is its pick.",
    "The candidates in the plane and along the ranking, with the pick starred.",
)

# %% [markdown]
# ### Which parts matter, and do batches hurt?
#
# Each variant below either leaves out one part of Steer, or picks several rows before it sees any answer, as
# people who label in batches must. A batch is picked a row at a time, and the teacher makes up labels for the
# earlier picks.

# %% tags=["show-code"]
parts = {title: partial(steer, **switches) for title, switches in ABLATIONS.items()}
ablation = on_paper({"steer": "steer", "random": "random", **parts}, repeats=few_repeats)
in_batches = f"Batches of {batch_size}"
batches = runs.combine(
    on_paper(["steer", "random"], repeats=repeats),
    on_paper({in_batches: "steer"}, repeats=repeats, batch_size=batch_size),
)
ablated = summarize(ablation)
changes = {title: ablated.lead(title, "steer") for title in parts}
changes[in_batches] = summarize(batches).lead(in_batches, "steer")

# %%
hurt = [f"“{title}”" for title, change in changes.items() if outcome(change) == "behind"]
say(f"Steer as it is does clearly better than {listing(hurt)}." if hurt else "No variant is clearly worse.")
table = pd.DataFrame(
    {"Repeats": few_repeats, "Change in area": map(with_interval, changes.values())}, changes
)
table.loc[in_batches, "Repeats"] = repeats
show_table(
    table.rename_axis("Variant"),
    "ablation",
    "**Each variant's mean area less Steer's**, on the paper's sets and the trials that both ran.",
)
provenance(found, *curves.values(), *slow.values(), ablation, batches)
