# ---
# jupyter:
#   alauc:
#     section: Extensions
#     order: 30
#     nav: The paper's future work
#     tiny: {datasets: [vote], samplers: [closest, estauc], timed_datasets: [diabetes],
#       multiclass_sets: [iris], n_queries: 5, multiclass_queries: 5, repeats: 1, cost_repeats: 1,
#       max_folds: 2}
#   kernelspec: {display_name: Python 3, language: python, name: python3}
# ---

# %% [markdown]
# # The paper's future work
#
# The paper closes with three things to try: naive Bayes as the learner, more than two classes, and cost
# curves in place of ROC curves. Each is an option of `alauc.run`, and this page tries them. For speed
# its SVM is the paper's [scaled once a trial](sensitivity.ipynb#scaling).

# %%
from functools import partial

from sklearn.datasets import load_digits, load_iris, load_wine, make_classification

import alauc
from alauc.common.checks import check_choice
from alauc.experiment.measures import cost_curve
from alauc.experiment.summary import summarize
from alauc.learn.datasets import UCI
from alauc.present import plots, tables
from alauc.present.gains import gains, leaders_text, show_gains
from alauc.present.notebook import (
    check_parameters,
    provenance,
    say,
    show_figure,
    show_table,
    usable,
    with_rows,
)
from alauc.present.paper_tables import show_summary_tables
from alauc.present.prose import names, standings
from alauc.present.style import dataset_title
from alauc.studies.bayes_reference import look_ahead_speed

# %% tags=["parameters"]
datasets: list[str] = list(UCI)  # for naive Bayes and the cost curves
samplers: list[str] = [*alauc.PAPER_SAMPLERS, alauc.DEFAULT_SAMPLER]  # for naive Bayes; random is added
timed_datasets = ["diabetes", "ionosphere", "kr-vs-kp"]  # on which the look-ahead is timed
multiclass_sets = ["iris", "wine", "digits", "skewed"]  # any of these four
multiclass_samplers: list[str] = ["closest", "ers", "estauc", alauc.DEFAULT_SAMPLER]  # random is added
cost_ranges = [[0.05, 0.25], [0.75, 0.95]]  # of probability costs, each within 0 to 1
n_queries = 150  # labels asked for, after 15 initial ones
multiclass_queries = 60  # the same, with three or more classes
repeats = 2  # initial labelled sets for each fold
cost_repeats = 2  # the same, for the cost curves
max_folds = None  # type: int|None  run only this many folds
usps_digits = False  # also score USPS by cost curves, which needs its digits
seed = 0  # of the folds, the initial labels and the samplers
n_jobs = -1  # worker processes; -1 is one a core

# %%
check_parameters(globals())
datasets = usable(datasets)
protocol = {
    "n_queries": n_queries,
    "repeats": repeats,
    "max_folds": max_folds,
    "seed": seed,
    "n_jobs": n_jobs,
}

# %% [markdown]
# ## Naive Bayes
#
# `alauc.NaiveBayes` models a numeric column by one Gaussian a class, and a category by its counts. Its
# log-odds are linear in $x$, $x^2$ and the indicators of the levels, with weights that follow from sums over
# the labelled rows. A candidate adds one row to those sums, so no look-ahead model has to be trained, and all
# of them score the pool in one matrix product.

# %%
speed = look_ahead_speed(usable(timed_datasets))
say(
    f"That is **{speed['ratio'].min():,.0f} to {speed['ratio'].max():,.0f} times faster** than refitting "
    f"scikit-learn's `GaussianNB` and `CategoricalNB`, and the log-odds agree to {speed['gap'].max():.0e}."
)
show_table(
    (speed[["refit", "closed", "ratio"]] * [1000, 1000, 1])
    .set_axis(["Refitting (ms)", "Closed form (ms)", "Ratio"], axis=1)
    .rename(dataset_title)
    .rename_axis("Data set"),
    "bayes-speed",
    "**Processor time for one look-ahead**: 100 candidates with both labels, at 90 labelled rows, on one "
    "thread.",
    formats={"Refitting (ms)": "{:,.0f}", "Closed form (ms)": "{:.2f}", "Ratio": "{:,.0f}"},
)

# %% [markdown]
# The tables are those of the [main experiment](uci.ipynb#table-2), with naive Bayes in the SVM's place.

# %%
bayes = alauc.run(
    datasets, list(dict.fromkeys([*samplers, "random"])), learner=alauc.NaiveBayes(), **protocol
)
bayes_summary = summarize(bayes)

say(standings(bayes_summary))
show_figure(
    plots.area_intervals(bayes_summary),
    "bayes-areas",
    "**Mean area above Random with naive Bayes**, with 95% intervals.",
    f"Dot plot of each sampler's mean area. {standings(bayes_summary).replace('*', '')}",
)
show_summary_tables(bayes_summary, None, 2, 0.6)

# %% [markdown]
# ## Three or more classes
#
# The learner is trained once a class, against the rest, and the probabilities are scaled to sum to 1. The
# measure is Hand and Till's: over all ordered pairs of the $k$ classes, the mean AUC of class $i$'s
# probability on the rows of classes $i$ and $j$.
#
# $$M = \frac{1}{k(k-1)} \sum_{i \ne j} AUC(i \mid j)$$
#
# Closest asks for the row whose two likeliest classes are nearest in probability. ERS and ESTAUC look ahead
# to each of a candidate's $k$ possible labels. ERS takes the entropy over all classes, and ESTAUC adds up
# its estimate for each class against the rest. RANC, RANS and RAR rest on a single ranking, and have no
# such form.
#
# The data are scikit-learn's Iris and Wine, its digits from 0 to 5, and four synthetic classes with 60%, 25%,
# 10% and 5% of the rows.

# %%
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
several = alauc.run(
    {name.capitalize(): sources[name] for name in multiclass_sets},
    list(dict.fromkeys([*multiclass_samplers, "random"])),
    learner=alauc.SCALED_ONCE_SVM,
    **protocol | {"n_queries": multiclass_queries},
)
several_summary = summarize(several)

say(standings(several_summary))
show_figure(
    plots.learning_curves(several, ylabel="Hand and Till's AUC", columns=2),
    "multiclass",
    "**Learning curves with three or more classes**, with 95% bands over folds.",
    "Hand and Till's AUC against the number of labels, for each sampler and data set.",
)
show_table(
    tables.area_table(several_summary),
    "multiclass-areas",
    "**Area above Random with three or more classes.** The sum over queries of a sampler's AUC less "
    "Random's.",
)

# %% [markdown]
# ## Sampling for a range of costs
#
# AUC averages over every threshold, but a user often knows roughly what a mistake costs. At
# [probability cost](evaluation.ipynb#curves) $c$, a threshold costs $c\,FNR + (1 - c)\,FPR$, and the cost
# curve's *lower envelope* takes the best threshold. A small $c$ means that false alarms matter most.
#
# The cost-curve sampler is ESTAUC with another objective: the mean of that envelope over the user's range. It
# too puts probabilities $p$ in place of the pool's labels, and each row then takes its cheaper class:
#
# $$\sum_{x \in U} \min\left(\frac{c\,p(x)}{\sum p},\ \frac{(1 - c)(1 - p(x))}{\sum (1 - p)}\right)$$

# %%
ranges = {f"{low:g} to {high:g}": (low, high) for low, high in cost_ranges}
aimed = {f"Aimed at {title}": alauc.cost_sampler(*ends) for title, ends in ranges.items()}
rescored = with_rows(datasets, usps_digits)
costs = alauc.run(
    rescored,
    aimed | {"estauc": "estauc", "random": "random"},
    learner=alauc.SCALED_ONCE_SVM,
    **protocol | {"repeats": cost_repeats},
)
envelopes = {f"costs {title}": cost_curve(*ends) for title, ends in ranges.items()}
scored = alauc.rescore(costs, envelopes, every=5, n_jobs=n_jobs)
by_range = gains({title: (scored, title) for title in envelopes} | {"AUC": (scored, "auc")})

for title, sampler in zip(envelopes, aimed, strict=True):
    lead = gains({title: (scored, title)}, baseline="estauc").loc[title, sampler]
    verdict = (
        "better than" if lead.low > 0 else "worse than" if lead.high < 0 else "not clearly different from"
    )
    say(
        f"On {title}, the sampler aimed there is **{verdict}** {names(['estauc'])}: its lead is "
        f"{tables.with_interval(lead)} hundredths."
    )
say(f"The largest leads over Random are those of {leaders_text(by_range)}.")
show_gains(
    by_range, "costs", f"**The lower envelope over each range**, on {len(rescored)} data sets.", "Measure"
)

# %%
provenance(bayes, several, costs)
