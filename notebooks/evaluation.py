# ---
# jupyter:
#   alauc:
#     section: Extensions
#     order: 20
#     nav: Other measures and learners
#     tiny: {datasets: [vote, diabetes], samplers: [closest], bayes_samplers: [closest],
#       rare_datasets: [gaussian-0-10], multiclass_sets: [iris], splits: [holdout, 5x2], gammas: [0.25],
#       n_queries: 5, multiclass_queries: 5, repeats: 1, full_repeats: 1, max_folds: 2, studies: 20, pools: 2}
#   kernelspec: {display_name: Python 3, language: python, name: python3}
# ---

# %% [markdown]
# # Other measures, tests and learners
#
# The paper judges its samplers by one measure, one kind of split and one test, with one learner. This page
# changes each in turn. It ends with the three things that the paper leaves for future work: naive Bayes, more
# than two classes, and costs.
#
# The [tour](tour.ipynb) explains AUC and the paper's samplers; [Steer](beyond.ipynb) is our own. The learner
# is the paper's support vector machine (SVM), [scaled once](sensitivity.ipynb#scaling) for speed. Square
# brackets hold 95% intervals, and a difference is **clear** if its interval leaves out zero.

# %%
from functools import partial

import pandas as pd
from sklearn.base import clone
from sklearn.datasets import load_digits, load_iris, load_wine, make_classification

import alauc
from alauc.common.checks import check_choice, check_count
from alauc.experiment.decomposition import on_gaussians
from alauc.experiment.measures import cost_curve, cost_error
from alauc.experiment.significance import friedman, significance
from alauc.experiment.simulation import rejection_rates
from alauc.experiment.splits import SPLITS, RarePositives
from alauc.experiment.summary import summarize
from alauc.learn.datasets import UCI
from alauc.present import diagnostics, plots
from alauc.present.gains import gains, leaders, leaders_text, show_gains, sides_text
from alauc.present.notebook import (
    check_parameters,
    provenance,
    say,
    show_figure,
    show_table,
    usable,
    with_rows,
)
from alauc.present.prose import names, standings
from alauc.present.style import dataset_title, sampler_title
from alauc.present.tables import area_table, signed, with_interval
from alauc.studies.bayes_reference import look_ahead_speed

# %% tags=["parameters"]
datasets: list[str] = list(UCI)  # for the measures, the tests, naive Bayes and the costs
samplers: list[str] = ["estauc", alauc.DEFAULT_SAMPLER, "closest", "ers"]  # the first is examined closely
bayes_samplers: list[str] = [*alauc.PAPER_SAMPLERS, alauc.DEFAULT_SAMPLER]  # for naive Bayes
multiclass_samplers: list[str] = ["closest", "ers", "estauc", alauc.DEFAULT_SAMPLER]  # for 3 or more classes
example_dataset = "diabetes"  # for the curves and overfitting
rare_datasets = ["kr-vs-kp", "gaussian-0-10"]  # thinned to few positives
split_dataset = "ionosphere"  # split in every way
multiclass_sets = ["iris", "wine", "digits", "skewed"]  # any of these four
splits = ["holdout", "repeated-holdout", "repeated-kfold", "5x2", "bootstrap"]  # or leave-one-out
miss_cost = 5.0  # of a missed positive, when a false alarm costs 1
positive_share = 0.05  # of the thinned data sets
gammas = [0.25, 2.5, 25.0]  # kernel widths, from smooth to spiky
cost_ranges = [[0.05, 0.25], [0.75, 0.95]]  # of probability costs, each within 0 to 1
n_queries = 150  # labels asked for, after 15 initial ones
multiclass_queries = 60  # the same, with three or more classes
n_labeled = 65  # at which curves are drawn and splits are compared, if the queries reach that far
repeats = 2  # initial labelled sets for each fold
full_repeats = 10  # the same, for the splits and the tests
cost_repeats = 1  # the same, for the ranges of costs
max_folds = None  # type: int|None  run only this many folds
studies = 500  # simulated for the error rates of the tests
pools = 20  # independent training sets for bias and variance
usps_digits = False  # also score USPS by other measures, which needs its digits
seed = 0  # of the folds, the draws and the simulation
n_jobs = -1  # worker processes; -1 is one a core

# %%
check_parameters(globals())
check_count("n_labeled", n_labeled, least=16)
for split in splits:
    check_choice("split", split, SPLITS)
sources = {
    "iris": partial(load_iris, return_X_y=True),
    "wine": partial(load_wine, return_X_y=True),
    "digits": partial(load_digits, n_class=6, return_X_y=True),
    "skewed": partial(
        make_classification,
        n_samples=800,
        n_features=10,
        n_informative=6,
        n_classes=4,
        n_clusters_per_class=1,
        weights=[0.6, 0.25, 0.1, 0.05],
        random_state=0,
    ),
}
for name in multiclass_sets:
    check_choice("multiclass set", name, sources)
datasets, rare_datasets = usable(datasets), usable(rare_datasets)
n_labeled = min(n_labeled, 15 + n_queries)
learner, runs = alauc.SCALED_ONCE_SVM, []


def run(data, samplers=samplers, **changes):
    """Random always takes part."""
    samplers = samplers if "random" in samplers else [*samplers, "random"]
    settings = {"n_queries": n_queries, "repeats": repeats, "max_folds": max_folds, "learner": learner}
    runs.append(alauc.run(data, samplers, seed=seed, n_jobs=n_jobs, **settings | changes))
    return runs[-1]


# %% [markdown]
# ## Does chasing AUC cost accuracy?
#
# Some measures judge the SVM's yes-or-no answers. *Accuracy* is the share that are right. *Precision* is the
# share of yeses that are true, *recall* the share of positives found, and *F1* a mean of those two.
# *Cost-sensitive error* puts a price on each kind of mistake.
#
# Others judge the ranking, as AUC does: precision averaged over the positives, precision at the *break-even
# point* where it equals recall, and the area under the cost curve, which is drawn below. *Mean squared error*
# judges the probabilities.
#
# This needs no new experiment. A stored curve lists the rows that were labelled, so `alauc.rescore` can train
# its models again and score them in any way.

# %%
measures = {
    "AUC": "auc",
    "average precision": "average_precision",
    "break-even point": "break_even",
    "cost curve area": "cost_curve",
    "accuracy": "accuracy",
    "precision": "precision",
    "recall": "recall",
    "F1": "f1",
    "cost-sensitive error": "cost_error",
    "mean squared error": "mse",
}
priced = cost_error([[0, 1], [miss_cost, 0]])
wanted = [priced if name == "cost_error" else name for name in measures.values()]
rescored = with_rows(datasets, usps_digits)
scored = alauc.rescore(run(rescored), wanted, rescored, every=5, n_jobs=n_jobs)
by_measure = gains({title: (scored, name) for title, name in measures.items()})
examined, example = scored["sampler"].iloc[0], dataset_title(example_dataset)

say(f"{sides_text(by_measure, examined)}\n\n{leaders_text(by_measure)}")
show_gains(
    by_measure,
    "measures",
    f"**The same queries under ten measures**, over {len(rescored)} data sets. A miss costs {miss_cost:g} "
    "and a false alarm 1.",
    "Measure",
)

# %% [markdown]
# Three curves show a ranking at every threshold. The **ROC curve** sets the share of positives found against
# the share of negatives that raise a false alarm. The **precision-recall curve** shows what share of the
# alarms are true. The **cost curve** shows the least cost that any threshold reaches, as misses matter more.
# Its axis, the **probability cost** $c$, is the share of the stakes that lies with the positives. If a miss
# costs $C_{miss}$ and a false alarm $C_{alarm}$, and $P(+)$ and $P(-)$ are the classes' shares,
#
# $$c = \frac{P(+)\,C_{miss}}{P(+)\,C_{miss} + P(-)\,C_{alarm}}$$

# %%
found = alauc.predictions(run(example_dataset, samplers[:1]), n_labeled, example_dataset, n_jobs=n_jobs)
show_figure(
    diagnostics.threshold_curves(found),
    "curves",
    "**Three views of the same rankings**, averaged over trials. The thin grey line is guessing. "
    "On the cost curve, lower is better.",
    f"ROC, precision-recall and cost curves of {sampler_title(examined)} and Random on {example}.",
)

# %% [markdown]
# ### With rare positives
#
# When negatives abound, a small share of them is still many false alarms for each true one. AUC hardly shows
# those, and average precision does. We drop positives at random until few are left.

# %%
rare = run(rare_datasets, folds=RarePositives(positive_share))
rare = alauc.rescore(rare, "average_precision", rare_datasets, every=5, n_jobs=n_jobs)
by_area = gains(
    {
        f"{dataset_title(name)}, {title}": (own, measures[title])
        for name, own in rare.groupby("dataset", sort=False)
        for title in ("AUC", "average precision")
    }
)
firsts = leaders(by_area).to_numpy().reshape(-1, 2)
say(f"The two put the same sampler first on {sum(firsts[:, 0] == firsts[:, 1])} of {len(firsts)} data sets.")
show_gains(by_area, "rare", f"**With {positive_share:.0%} positives.**", "Data set and measure", 1)

# %% [markdown]
# ## Does the split matter?
#
# The paper cuts the rows into ten *folds*, and tests on each in turn. A *holdout* tests on a third of the
# rows. Either can be repeated with a new cut; *5x2* is five cuts into two folds. The *bootstrap* draws the
# training rows with replacement, and tests on those never drawn.

# %%
short = partial(run, split_dataset, n_queries=n_labeled - 15)
designs = {"10-fold": short(repeats=full_repeats)}
for split in splits:
    designs[split] = short(folds=split, repeats=1 if split == "leave-one-out" else full_repeats)
by_split = gains({split: (curves, "auc") for split, curves in designs.items()})
own = by_split.xs(examined, level="sampler")["value"]

say(
    f"On {dataset_title(split_dataset)}, {leaders_text(by_split, 'under')} The split moves "
    f"{names([examined])}'s lead over Random between {signed(own.min())} and {signed(own.max())} hundredths."
)
show_gains(
    by_split,
    "splits",
    f"**AUC on {dataset_title(split_dataset)} under each split**, up to {n_labeled} labels. One test set "
    "gives no interval, and test sets that overlap give intervals that are too narrow.",
    "Split",
)

# %% [markdown]
# ## Which differences are real?
#
# A significance test should seldom find a difference between samplers that are equally good. The paper's
# paired t-test counts every trial as independent, though ten trials share each test fold and any two folds
# share most training rows. The *corrected resampled t* allows for that overlap, and *5×2cv* uses halves that
# share nothing. *Friedman's* test compares ranks across data sets.
#
# To see how often each cries wolf, we repeat a whole study many times on fresh synthetic data, with three
# pairs of samplers:
#
# - **Twins** both label at random.
# - **Mirror images** ask for the most extreme rows in the first column, or in the second. They are equally
#   good, though any one data set happens to favour one of them.
# - **One is better**, as it gets three times as many queries. Here a test should find a difference.

# %%
rates = rejection_rates(studies, seed=seed)
mirror = rates["Mirror images"]
say(
    "A test at the 5% level should tell mirror images apart in at most 5% of studies. The paired t-test over "
    f"trials does so in **{mirror['Paired t over trials']:.0%}**, since it finds what is true of these rows "
    f"alone. The paper's ranks ask for a confidence of only 0.60, and do so in **{mirror.iloc[0]:.0%}**. Our "
    f"intervals count folds, and the t-test over folds does so in {mirror['Paired t over folds']:.0%}."
)
show_table(
    rates,
    "error-rates",
    f"**How often each test finds a difference**, in {studies:,} simulated studies. The first two columns "
    "are false alarms.",
    formats="{:.0%}",
)

# %%
tenfold = run(datasets, list(dict.fromkeys([*alauc.PAPER_SAMPLERS, *samplers])), repeats=full_repeats)
halves = run(datasets, samplers[:1], folds="5x2", max_folds=None)
over_trials = significance(tenfold, examined, test="paired-t")
p_values = pd.DataFrame(
    {
        "Paired t over trials": over_trials["p"],
        "Corrected resampled t": significance(tenfold, examined, test="corrected-t")["p"],
        "5×2cv": significance(halves, examined, test="5x2cv")["p"],
    }
)
counts = (p_values < 0.05).sum()
table = p_values.assign(Lead=100 * over_trials["lead"])[["Lead", *p_values]]
table = table.rename(dataset_title).rename_axis("Data set")

say(
    f"On real data, the paired t-test tells {names([examined])} from Random on {counts.iloc[0]} of "
    f"{len(table)} sets. The corrected test does so on {counts.iloc[1]}, and 5×2cv on {counts.iloc[2]}."
)
show_table(
    table,
    "p-values",
    f"**{names([examined])} against Random.** Its mean lead in hundredths of AUC, and each test's two-sided "
    "p-value, in bold below 0.05.",
    formats={"Lead": signed} | dict.fromkeys(p_values, "{:.4f}"),
    bold=(table < 0.05).assign(Lead=False),
)

# %%
if len(datasets) > 1:
    ranking = friedman(summarize(tenfold).by_dataset["area"].unstack())
    distance = (ranking.ranks - ranking.ranks["random"]).abs()
    apart = distance.index[distance > ranking.critical_difference]
    say(
        f"Across the data sets, Friedman's test {'finds' if ranking.p < 0.05 else 'does not find'} that the "
        f"samplers differ at the 5% level. For two of them to differ, their mean ranks must "
        f"be more than {ranking.critical_difference:.1f} apart. That sets "
        f"{names(apart, 'no sampler')} apart from Random."
    )
    show_figure(
        diagnostics.critical_difference(ranking),
        "critical-difference",
        "**Each sampler's mean rank over the data sets**, best at the left. A thick bar joins samplers that "
        "Nemenyi's test cannot tell apart at 5%.",
        f"Mean ranks, from best to worst: {names(ranking.ranks.index)}.",
    )

# %% [markdown]
# ## Does choosing the labels cause overfitting?
#
# A model overfits when its error on the labelled rows is far below its error on the test rows. A larger γ
# makes the SVM more flexible, until it can fit single rows. But a sampler that seeks out hard rows can have a
# training error *above* its test error, so that gap is no safe guide.

# %%
ends = {}
for gamma in gammas:
    curves = run(example_dataset, repeats=1, learner=clone(learner).set_params(gamma=gamma))
    errors = ["training_error", "error"]
    curves = alauc.rescore(curves, errors, example_dataset, every=n_queries, n_jobs=n_jobs)
    means = curves.query("n_labeled == n_labeled.max()").groupby("sampler", sort=False)[errors].mean()
    ends[f"γ = {gamma:g}"] = means.set_axis(["Training", "Test"], axis=1)
show_table(
    pd.concat(ends, axis=1).rename(sampler_title).rename_axis("Sampler"),
    "overfitting",
    f"**Training and test error on {example}** after the last query.",
    formats="{:.0%}",
)

# %% [markdown]
# ### Bias and variance
#
# Train a model on many training sets. Let $g$ be the probability that it gives a row, $\bar g$ the average of
# $g$, and $f$ the true probability, which is known on [synthetic data](gaussian.ipynb). The mean squared
# error then has two parts. The **bias** is what even the average model gets wrong, and the **variance** is
# how much one training set moves it:
#
# $$E(g - f)^2 = (\bar g - f)^2 + E(g - \bar g)^2$$

# %%
parts = {}
for shift in (5.0, 10.0):
    settings = {"learner": learner, "n_queries": n_queries, "seed": seed, "n_jobs": n_jobs}
    own, curves = on_gaussians(shift, list(dict.fromkeys([*samplers, "random"])), pools, **settings)
    parts[f"Gaussian 0,{shift:g}"] = own.set_axis(["Bias", "Variance", "AUC"], axis=1)
    runs.append(curves)
both = pd.concat(parts)
say(f"Variance is the larger part in {sum(both['Variance'] > both['Bias'])} of the {len(both)} cases below.")
show_table(
    pd.concat(parts, axis=1).rename(sampler_title).rename_axis("Sampler"),
    "bias-variance",
    f"**Bias and variance after the last query**, over {pools} independent pools. The bias is corrected for "
    "that finite number, so one near zero can come out negative.",
    formats=lambda value: f"{value:.4f}".replace("-", "−"),
)

# %% [markdown]
# ## The paper's future work
#
# ### Naive Bayes as the learner
#
# `alauc.NaiveBayes` treats the columns as independent within each class. All that it learns is sums over the
# labelled rows, so a sampler that looks one label ahead need train no model: it adds one row to those sums.
#
# The measure here is the paper's **area above Random**: the lead in AUC, summed over the queries.

# %%
speed = look_ahead_speed([example_dataset]).iloc[0]
bayes = summarize(run(datasets, bayes_samplers, learner=alauc.NaiveBayes()))
say(
    f"On {example}, that makes a look-ahead about {float(f'{speed.ratio:.1g}'):,.0f} times as fast as "
    f"refitting scikit-learn's naive Bayes.\n\n{standings(bayes)}"
)
show_figure(
    plots.area_intervals(bayes),
    "bayes-areas",
    "**Mean area above Random with naive Bayes**, with 95% intervals.",
    f"Dot plot of each sampler's mean area. {standings(bayes).replace('*', '')}",
)

# %% [markdown]
# ### Three or more classes
#
# The SVM is trained once for each class, against the rest. AUC becomes Hand and Till's: the mean, over all
# pairs of classes, of how well the two are ranked apart. Closest asks for the row whose two likeliest classes
# are nearest, and ERS and ESTAUC look ahead to every possible label. RANC, RANS and RAR need a single
# ranking, so they cannot take part.
#
# The data are scikit-learn's Iris and Wine, its digits from 0 to 5, and *Skewed*: four synthetic classes with
# 60%, 25%, 10% and 5% of the rows.

# %%
data = {name.capitalize(): sources[name] for name in multiclass_sets}
several = summarize(run(data, multiclass_samplers, n_queries=multiclass_queries))
say(standings(several))
show_table(
    area_table(several, intervals=True).drop(columns="Random", index="Wins"),
    "multiclass-areas",
    f"**Area above Random with three or more classes**, over {multiclass_queries} queries.",
)

# %% [markdown]
# ### Sampling for a range of costs
#
# AUC averages over every threshold, but a user often knows roughly what a mistake costs, and so a range of
# [probability costs](#curves) $c$. `alauc.cost_sampler` is ESTAUC with another aim: to lower the cost curve
# over that range. It puts probabilities $p$ in place of the labels of the pool $U$, and lets each row take
# its cheaper class:
#
# $$\sum_{x \in U} \min\left(\frac{c\,p(x)}{\sum p},\ \frac{(1 - c)(1 - p(x))}{\sum (1 - p)}\right)$$

# %%
for low, high in cost_ranges:
    field = {"aimed": alauc.cost_sampler(low, high), "estauc": "estauc"}
    settings = {"n_queries": n_queries, "max_folds": max_folds, "seed": seed, "n_jobs": n_jobs}
    runs.append(alauc.run(rescored, field, learner=learner, repeats=cost_repeats, **settings))
    scored = alauc.rescore(runs[-1], {"cost": cost_curve(low, high)}, rescored, every=5, n_jobs=n_jobs)
    lead = gains({"cost": (scored, "cost")}, baseline="estauc").iloc[0]
    verdict = "clearly better" if lead.low > 0 else "clearly worse" if lead.high < 0 else "too close to call"
    say(
        f"Aimed at costs from {low:g} to {high:g}, its lead over ESTAUC in that range is "
        f"{with_interval(lead)} hundredths, which is **{verdict}**."
    )
provenance(*runs)
