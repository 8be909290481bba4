# ---
# jupyter:
#   alauc:
#     section: Extensions
#     order: 20
#     nav: Beyond AUC
#     tiny: {datasets: [vote, diabetes], samplers: [closest], rare_datasets: [gaussian-0-10],
#       splits: [holdout, 5x2], gammas: [0.25], n_queries: 5, n_labeled: 18, repeats: 1, full_repeats: 1,
#       max_folds: 2, studies: 20, pools: 2}
#   kernelspec: {display_name: Python 3, language: python, name: python3}
# ---

# %% [markdown]
# # Would another evaluation give another verdict?
#
# The paper judges its samplers by one measure, one kind of split and one test. This page changes each in
# turn, then asks why active sampling helps at all. Other measures need no new experiment: a stored curve
# lists the rows that were queried, so its models can be trained again and scored in any way. For speed
# the learner here is the paper's SVM [scaled once a trial](sensitivity.ipynb#scaling).

# %%
import pandas as pd
from sklearn.base import clone

import alauc
from alauc.experiment.decomposition import on_gaussians, sine_example
from alauc.experiment.measures import cost_error
from alauc.experiment.significance import friedman, significance
from alauc.experiment.simulation import rejection_rates
from alauc.experiment.splits import SPLITS, RarePositives
from alauc.experiment.summary import summarize
from alauc.learn.datasets import UCI
from alauc.present import diagnostics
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
from alauc.present.prose import listing, names
from alauc.present.style import dataset_title, sampler_title
from alauc.present.tables import signed

# %% tags=["parameters"]
datasets: list[str] = list(UCI)  # for the measures and the tests
samplers: list[str] = ["estauc", alauc.DEFAULT_SAMPLER, "closest", "ers"]  # the first is examined closely
example_dataset = "diabetes"  # for the curves, the confusion matrices and overfitting
rare_datasets = ["kr-vs-kp", "gaussian-0-10"]  # thinned to few positives
split_dataset = "ionosphere"  # split in every way
splits: list[str] = list(SPLITS)  # tried beside ten folds
miss_cost = 5.0  # of a missed positive, when a false alarm costs 1
positive_share = 0.05  # of the thinned data sets
gammas = [0.25, 2.5, 25.0]  # kernel widths, from smooth to spiky
n_queries = 150  # labels asked for, after 15 initial ones
n_labeled = 65  # the number of labels at which curves are drawn and splits are compared
repeats = 2  # initial labelled sets for each fold, where curves are scored again
full_repeats = 10  # the same, where only AUC is needed
max_folds = None  # type: int|None  run only this many folds
studies = 1000  # simulated for the error rates of the tests
pools = 20  # independent training sets for bias and variance
usps_digits = False  # also score USPS by other measures, which needs its digits
seed = 0  # of the folds, the draws and the simulation
n_jobs = -1  # worker processes; -1 is one a core

# %%
check_parameters(globals())
datasets, rare_datasets = usable(datasets), usable(rare_datasets)
samplers = list(dict.fromkeys([*samplers, "random"]))
examined, example = samplers[0], dataset_title(example_dataset)
learner, runs = alauc.SCALED_ONCE_SVM, []


def run(data, samplers=samplers, **changes):
    settings = {"n_queries": n_queries, "repeats": repeats, "max_folds": max_folds, "learner": learner}
    runs.append(alauc.run(data, samplers, seed=seed, n_jobs=n_jobs, **settings | changes))
    return runs[-1]


# %% [markdown]
# ## Does chasing AUC cost accuracy, F1 or expected cost?
#
# AUC judges a ranking, and ignores where the threshold is. Accuracy, precision, recall and F1 judge the
# classes on either side of the SVM's threshold. Cost-sensitive error does too, with a price for each kind of
# mistake. The *cost curve* shows the least cost that any threshold reaches at every ratio of those prices.
# Mean squared error judges the probabilities.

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
wanted = [
    cost_error([[0, 1], [miss_cost, 0]]) if name == "cost_error" else name for name in measures.values()
]
rescored = with_rows(datasets, usps_digits)
scored = alauc.rescore(run(rescored), wanted, every=5, n_jobs=n_jobs)
by_measure = gains({title: (scored, name) for title, name in measures.items()})

say(f"{sides_text(by_measure, examined)} The largest leads are those of {leaders_text(by_measure)}.")
show_gains(
    by_measure,
    "measures",
    f"**The same queries under ten measures**, over {len(rescored)} data sets. A miss costs {miss_cost:g} "
    "and a false alarm 1.",
    "Measure",
)

# %% [markdown]
# Each point of an ROC curve is one threshold. The precision-recall curve shows the same thresholds by what
# share of the alarms are true. In the cost curve each threshold is a line, and only the lowest are drawn. Its
# axis, the *probability cost*, is the share of the stakes that lies with the positives:
#
# $$c = \frac{P(+)\,C_{miss}}{P(+)\,C_{miss} + P(-)\,C_{alarm}}$$

# %%
found = alauc.predictions(run(example_dataset), n_labeled)
show_figure(
    diagnostics.threshold_curves(found),
    "curves",
    "**Three views of the same rankings**, averaged over trials. The thin grey line is chance. "
    "On the cost curve, lower is better.",
    f"ROC, precision-recall and cost curves of each sampler on {example}.",
)
show_figure(
    diagnostics.confusion_matrices(found),
    "confusion",
    "**Confusion matrices at the SVM's own threshold.** Each row sums to 1, and class 1 is positive. "
    "Samplers that rank alike can put the threshold in different places.",
    f"A two-by-two confusion matrix for each sampler on {example}.",
)

# %% [markdown]
# ## With rare positives, do ROC and precision-recall agree?
#
# When negatives abound, a small false positive rate is still many false alarms for each true one. The ROC
# curve hardly shows them, and the precision-recall curve does. We drop positives at random until few are
# left.

# %%
rare = run(rare_datasets, folds=RarePositives(positive_share))
rare_scored = alauc.rescore(rare, "average_precision", every=5, n_jobs=n_jobs)
by_area = gains(
    {
        f"{dataset_title(name)}, {title}": (own, measures[title])
        for name, own in rare_scored.groupby("dataset", sort=False)
        for title in ("AUC", "average precision")
    }
)
roc_best, pr_best = leaders(by_area).to_numpy().reshape(-1, 2).T

say(
    f"With {positive_share:.0%} positives, the two areas pick the same sampler on "
    f"{sum(roc_best == pr_best)} of {len(rare_datasets)} data sets. "
    + " ".join(
        f"On {dataset_title(name)} AUC picks {names([a])} and average precision {names([b])}."
        for name, a, b in zip(rare_datasets, roc_best, pr_best, strict=True)
        if a != b
    )
)
show_gains(by_area, "rare", f"**{positive_share:.0%} positives**, in five folds.", "Data set and measure", 1)
show_figure(
    diagnostics.threshold_curves(
        alauc.predictions(rare[rare["dataset"] == rare_datasets[0]], n_labeled), "roc", "precision-recall"
    ),
    "rare-curves",
    f"**ROC and precision-recall curves with {positive_share:.0%} positives.**",
    f"ROC and precision-recall curves of each sampler on {dataset_title(rare_datasets[0])}.",
)

# %% [markdown]
# ## Does the verdict depend on the split?
#
# A *hold-out* tests on a third of the rows, once or ten times over. *k-fold* tests on every row once, and
# can be repeated with new folds; *5×2* is five rounds of two folds. The *bootstrap* draws the pool with
# replacement and tests on the rows never drawn. *Leave-one-out* has one test row a fold, so its predictions
# are pooled before AUC is taken. That compares scores from different models, which lowers AUC for a sampler
# whose threshold moves about.

# %%
early = n_labeled - 15
designs = {"10-fold": run(split_dataset, n_queries=early, repeats=full_repeats)}
for split in splits:
    designs[split] = run(
        split_dataset,
        folds=split,
        n_queries=early,
        repeats=1 if split == "leave-one-out" else full_repeats,
    )
by_split = gains({split: (curves, "auc") for split, curves in designs.items()})
own = by_split.xs(examined, level="sampler")["value"]

say(
    f"On {dataset_title(split_dataset)}, {names([examined])}'s lead in AUC runs from {signed(own.min())} "
    f"hundredths ({own.idxmin()}) to {signed(own.max())} ({own.idxmax()}). The best sampler is "
    f"{leaders_text(by_split)}."
)
show_gains(
    by_split,
    "splits",
    f"**AUC on {dataset_title(split_dataset)} under each split**, up to {n_labeled} labels. One test set "
    "gives no interval, and splits whose test sets overlap give intervals that are too narrow.",
    "Split",
)

# %% [markdown]
# ## Which differences are real?
#
# The paper's paired t-test counts every trial as independent, though ten trials share each test fold and
# any two folds share most training rows. The *corrected resampled t* widens the variance for that overlap,
# and the *5×2cv* test uses halves that share nothing. *Friedman's* test compares ranks across data sets.
#
# To see how often each cries wolf, we repeat a whole study on fresh Gaussian data, with a nearest-mean
# classifier. *Twins* are two random samplers. *Mirror images* ask for the rows that are most extreme in the
# first feature, or in the second: equally good by symmetry, though any one data set favours one of them. In
# the last pair one sampler gets a third as many queries, so a test should find it worse.

# %%
rates = rejection_rates(studies, seed=seed)
mirror, power = rates["Mirror images"], rates["One is better"]

say(
    "A test at the 5% level should separate equally good samplers in at most 5% of studies. The paired t "
    f"over trials does so for {rates.loc['Paired t over trials', 'Twins']:.0%} of twins, but for "
    f"**{mirror['Paired t over trials']:.0%}** of mirror images: it finds what is true of these rows, and "
    "not of the population. The paper's rule, a median confidence of 0.60, separates "
    f"**{mirror.iloc[0]:.0%}**. The corrected t separates {mirror['Corrected resampled t']:.0%}, and finds "
    f"the real difference in {power['Corrected resampled t']:.0%} of studies; 5×2cv finds it in "
    f"{power['5×2cv']:.0%}."
)
show_table(
    rates,
    "error-rates",
    f"**How often each test finds a difference**, in {studies:,} simulated studies. The first two columns "
    "are false alarms. Friedman's test sees nine studies at a time.",
    formats="{:.1%}",
)

# %%
tenfold = run(datasets, list(dict.fromkeys([*alauc.PAPER_SAMPLERS, *samplers])), repeats=full_repeats)
halves = run(datasets, [examined, "random"], folds="5x2", max_folds=None)
p_values = pd.DataFrame(
    {
        "Paired t over trials": significance(tenfold, examined, test="paired-t")["p"],
        "Corrected resampled t": significance(tenfold, examined, test="corrected-t")["p"],
        "5×2cv": significance(halves, examined, test="5x2cv")["p"],
    }
)
table = p_values.assign(Lead=100 * significance(tenfold, examined)["lead"])[["Lead", *p_values]]
table = table.rename(dataset_title).rename_axis("Data set")

say(
    f"On the real data, the number of sets out of {len(datasets)} on which {names([examined])} differs from "
    f"Random at 5% is {listing(f'{count} ({test})' for test, count in (p_values < 0.05).sum().items())}."
)
show_table(
    table,
    "p-values",
    f"**{names([examined])} against Random.** Its mean lead in hundredths of AUC under ten folds, and "
    "two-sided p-values, in bold below 0.05.",
    formats={"Lead": signed} | dict.fromkeys(p_values, lambda p: "<0.001" if p < 0.001 else f"{p:.3f}"),
    bold=(table < 0.05).assign(Lead=False),
)

# %%
if len(datasets) > 1:
    ranking = friedman(summarize(tenfold).by_dataset["area"].unstack())
    apart = [
        name for name in ranking.ranks.index if not any({name, "random"} <= set(c) for c in ranking.cliques())
    ]
    say(
        f"Across the data sets Friedman's test gives p = {ranking.p:.2g}. Two samplers differ if their mean "
        f"ranks are more than {ranking.critical_difference:.1f} apart. Those that differ from Random: "
        f"{names(name for name in apart if name != 'random')}."
    )
    show_figure(
        diagnostics.critical_difference(ranking),
        "critical-difference",
        "**Critical-difference diagram** of the area under the learning curve. The best rank is at the "
        "left, and a thick bar joins samplers that Nemenyi's test cannot separate at 5%.",
        f"Mean ranks, from best to worst: {names(ranking.ranks.index)}.",
    )

# %% [markdown]
# ## Does active sampling overfit?
#
# A model overfits when its training error is far below its test error. A larger $\gamma$ narrows the kernel
# and lets the SVM fit single rows. But an active sampler does not draw its training rows at random, so its
# training error need not estimate anything.

# %%
fits = {
    f"γ = {gamma:g}": alauc.rescore(
        run(example_dataset, repeats=1, learner=clone(learner).set_params(gamma=gamma)),
        ["error", "training_error"],
        every=5,
    )
    for gamma in gammas
}
ends = pd.concat(fits, names=["gamma"]).query("n_labeled == n_labeled.max()")
ends = ends.groupby(["gamma", "sampler"], sort=False)[["training_error", "error"]].mean()

say(
    f"Training and test error on {example} after the last query:\n\n"
    + "\n".join(
        f"- {title}: "
        + "; ".join(
            f"{names([name])} {ends.training_error[title, name]:.0%} and {ends.error[title, name]:.0%}"
            for name in samplers
        )
        for title in fits
    )
)
show_figure(
    diagnostics.training_and_test_error(fits),
    "overfitting",
    f"**Test and training error on {example}** as labels and γ grow. A training error above the test error "
    "means that the sampler asks for rows that are harder than most.",
    "Test error and training error against the number of labels, for each sampler and kernel width.",
)

# %% [markdown]
# ## Does a sampler win by bias or by variance?
#
# Train a model $g$ on many training sets, and let $\bar g$ be their average. Its squared error against the
# truth $f$ has two parts, the *bias* and the *variance*:
#
# $$E(g - f)^2 = (\bar g - f)^2 + E(g - \bar g)^2$$
#
# A standard example checks our code. Fitted to two points of $\sin(\pi x)$, a constant is known to have
# bias 0.50 and variance 0.25, and a line 0.21 and 1.69.

# %%
sine = sine_example(seed=seed)
say(
    "We get "
    + listing(
        f"{bias:.2f} and {variance:.2f} for the {fit.lower()}" for fit, bias, variance in sine.itertuples()
    )
    + "."
)

# %% [markdown]
# On the Gaussian data $f$ is the true posterior, and $g$ the SVM's probability after the last query. Each
# trial gets a pool of its own, and the samplers are not shown the truth.

# %%
parts = {}
for shift in (5.0, 10.0):
    title = f"Gaussian 0,{shift:g}"
    parts[title], curves = on_gaussians(
        shift, samplers, pools, learner=learner, n_queries=n_queries, seed=seed, n_jobs=n_jobs
    )
    runs.append(curves)
    best = parts[title].drop("random")["auc"].idxmax()
    ours, random = parts[title].loc[best], parts[title].loc["random"]
    say(
        f"On {title} the best active sampler is {names([best])}, with AUC {ours.auc:.3f} against Random's "
        f"{random.auc:.3f}. Its bias is {ours.bias:.4f} against {random.bias:.4f}, and its variance "
        f"{ours.variance:.4f} against {random.variance:.4f}."
    )
show_table(
    pd.concat(parts, names=["Data set", "Sampler"])
    .rename(sampler_title, level="Sampler")
    .set_axis(["Bias", "Variance", "AUC"], axis=1),
    "bias-variance",
    f"**Bias and variance of the probabilities**, over {pools} independent pools. Bias here includes any "
    "error of calibration, which AUC ignores. Its estimate is corrected for the finite number of pools, so a "
    "bias near zero can come out negative.",
    formats="{:.4f}",
)

# %%
provenance(*runs)
