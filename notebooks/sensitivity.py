# ---
# jupyter:
#   alauc:
#     section: Replication
#     order: 40
#     nav: What the paper leaves open
#     tiny:
#       {datasets: [vote], repeats: 1, full_repeats: 1, recovery_repeats: 1, max_folds: 2, n_queries: 3,
#        gammas: [], recovery_gammas: [0.25], degrees: [1], sigmas: [12.5], fidelities: [0.9]}
#   kernelspec: {display_name: Python 3, language: python, name: python3}
# ---

# %% [markdown]
# # What do the verdicts depend on?
#
# The paper leaves settings open, and we had to choose. This page shows how we chose. It then changes those
# choices one at a time, and judges the paper's claims again by the [same rules](verdicts.ipynb#rules). Last,
# it tracks down our largest disagreements with the paper.
#
# The [tour](tour.ipynb) explains the samplers and AUC. A sampler's **area above Random** is its lead in AUC
# over labelling at random, summed over the queries. Square brackets hold 95% intervals, and a difference is
# **clear** if its interval leaves out zero. A **repeat** is one draw of the first labels for each test fold.

# %%
from math import sqrt

import pandas as pd
from sklearn.base import clone
from sklearn.preprocessing import StandardScaler

import alauc
from alauc.experiment.summary import fold_interval, summarize
from alauc.learn.datasets import GAUSSIAN, UCI, labels
from alauc.present.notebook import check_parameters, provenance, say, show_figure, show_table, usable
from alauc.present.picks import positive_picks
from alauc.present.prose import listing, names, percent
from alauc.present.published import paper_summary
from alauc.present.style import dataset_title
from alauc.present.tables import area_text, signed
from alauc.samplers import variants
from alauc.studies import recovery, runs
from alauc.studies.evidence import gaussian_evidence, uci_evidence
from alauc.studies.sensitivity import area_cells, fidelity_plot, mean_areas, two_lines
from alauc.studies.verdicts import judge

# %% tags=["parameters"]
datasets: list[str] = list(UCI)  # the real data sets
kernel = alauc.PAPER_SVM.kernel  # type: Literal["rbf","linear","poly"]  of the base SVM
gamma: float = alauc.PAPER_SVM.gamma  # the kernel's width
C: float = alauc.PAPER_SVM.C  # the cost of a margin error
calibration = alauc.PAPER_SVM.calibration  # type: Literal["weka","platt"]  from scores to probabilities
scaling = "once"  # type: Literal["labelled","once"]  on each labelled set, or once a trial, which is faster
gammas = [0.1, 0.5]  # RBF widths under which the claims are judged too
repeats = 2  # for each changed setting
full_repeats = 10  # for the base settings
max_folds = None  # type: int|None  run only this many folds
n_queries = 150  # labels asked for, one at a time
degrees = [1, 2, 3]  # of the polynomial kernels matched to the paper; degree 1 is the linear kernel
recovery_gammas = [0.01, 0.03, 0.1, 0.25, 0.5, 1.0]  # of the RBF kernels matched to the paper
sigmas = [7.5, 10.0, 12.5, 15.0, 17.5]  # standard deviations matched to the paper, besides the printed one
recovery_repeats = 5  # for that matching
fidelities = [0.2, 0.4, 0.6, 0.8, 0.9, 0.95, 0.99, 1.0]  # of the spoilt probabilities
seed = 0  # of the folds, the initial labels and the samplers
n_jobs = -1  # worker processes; -1 is one a core
scheduler = None  # type: str|None  the address of a Dask scheduler

# %%
check_parameters(globals())
datasets = usable(datasets)
in_paper = [name for name in datasets if name in UCI]
like_paper = n_queries == 150  # an area grows with the number of queries
show_agreement = like_paper and in_paper == datasets
agreement = " “Agreement” is the rank correlation with the cells of the paper's Table 4." * show_agreement

base = alauc.SVM(kernel=kernel, gamma=gamma, C=C, calibration=calibration, scaling=scaling)
protocol = {"max_folds": max_folds, "seed": seed, "n_jobs": n_jobs, "scheduler": scheduler}
few = protocol | {"learner": base, "n_queries": n_queries, "repeats": repeats}
full = few | {"repeats": full_repeats}


def svm(**changes):
    return clone(base).set_params(**changes)


def quoted(titles):
    return listing(f"“{title}”" for title in titles)


if not like_paper:
    say(
        f"> This run makes {n_queries} queries and the paper 150, so no area here is set beside the paper's. "
        "The claims, too, were made of 150 queries."
    )

# %% [markdown]
# ## Which kernel did the paper use?
#
# The paper's learner is the support vector machine (SVM) of the toolkit Weka. It does not name the *kernel*,
# which says how alike two rows are. Weka has polynomial kernels, from the linear one up, and the RBF kernel,
# whose boundary bends more as its γ grows.
#
# The paper does print a **target AUC** for each data set: what Random reaches over its last 30 queries. So we
# run Random under each kernel, and take the one that misses those targets least. No other sampler plays a
# part, so the choice is blind to which of them it favours.

# %% tags=["show-code"]
matching = protocol | {"repeats": recovery_repeats}
kernel_runs = {
    title: recovery.random_tail(in_paper or UCI, learner=learner, **matching)
    for title, learner in recovery.weka_kernels(degrees, recovery_gammas).items()
}
kernel_targets = recovery.targets(kernel_runs)
miss = recovery.mean_miss(kernel_targets)

# %%
best, used = miss.idxmin(), recovery.kernel_title(alauc.PAPER_SVM)
say(
    f"The closest kernel is **{best}**, which misses by {miss[best]:.3f} on average. "
    + ("The other pages use it. " if best == used else f"The other pages use {used}. ")
    + "The match does not prove that the authors used that kernel, so the claims are judged under others too."
)
show_table(
    recovery.target_table(kernel_targets),
    "kernels",
    "**Random's target AUC under each kernel**, below that of the paper's Table 3. The paper rounds to two "
    "decimals, so even its own kernel would miss by about 0.0025.",
)

# %% [markdown]
# ## How spread out were its synthetic data?
#
# Each of the paper's two synthetic sets is a pair of ten-dimensional Gaussian clouds, one for each class.
# Their centres differ by 5 in every dimension in *Gaussian 0,5*, and by 10 in *Gaussian 0,10*. The paper
# prints a variance of $\sigma^2 = 12.5$. We match that, and wider spreads, to its targets in the same way.

# %%
printed = "σ² = 12.5, as printed"
spread_runs = {
    title: recovery.random_tail(recovery.gaussians(sigma), **matching)
    for title, sigma in ({printed: sqrt(12.5)} | {f"σ = {sigma:g}": sigma for sigma in sigmas}).items()
}
spread_targets = recovery.targets(spread_runs)
miss = recovery.mean_miss(spread_targets)
say(
    f"With the printed variance, Random misses the paper's targets by {miss[printed]:.3f} on average. The "
    f"closest spread is **{miss.idxmin()}**, which misses by {miss.min():.3f}. Two rounded targets cannot "
    "tell near values apart, so we use σ = 12.5: the printed number without its square."
)
show_table(
    recovery.target_table(spread_targets),
    "spreads",
    "**Random's target AUC under each spread**, below that of the paper's Table 6.",
)

# %% [markdown]
# ## Does it matter when the columns are scaled?
#
# Weka scales each column to run from 0 to 1 on the labelled rows, anew at every fit. Our verdicts, and our
# versions of the paper's tables, do the same. Scaling once, before the first query, is much faster, and the
# pages that need many trials do that. Here both ways run on the same folds and first labels.

# %% tags=["show-code"]
scalings = {way: alauc.run(datasets, **full | {"learner": svm(scaling=way)}) for way in ("once", "labelled")}
once, labelled = (
    curves.dropna(subset="queried").pivot_table("auc", ["dataset", "fold"], "sampler")
    for curves in scalings.values()
)
change = pd.DataFrame([fold_interval(labelled[name] - once[name]) for name in once], once.columns)
clear = {"raises": change.index[change["low"] > 0], "lowers": change.index[change["high"] < 0]}

# %%
largest = change["value"].abs().idxmax()
effects = [f"clearly {verb} the AUC of {names(which)}" for verb, which in clear.items() if len(which)]
say(
    f"Against scaling once, Weka's way {listing(effects, 'makes no clear difference to any sampler')}. The "
    f"largest change in mean AUC is {signed(change['value'][largest], 4)}, for {names([largest])}."
)
ways = {"once": "Scaled once", "labelled": "Scaled at every fit"}
show_table(
    mean_areas({ways[way]: summarize(curves) for way, curves in scalings.items()}, show_agreement),
    "scaling",
    f"**Mean area above Random under both scalings.**{agreement}",
)

# %% [markdown]
# ## Do the claims about real data survive other settings?

# %%
say(
    f"Each setting below changes one thing in a **base** SVM: {recovery.kernel_title(base)}, with a cost C "
    f"of {C:g} and {calibration.capitalize()}'s probabilities, {ways[scaling].lower()}. "
    + "The front page scales at every fit, so its verdicts can differ from the base's. " * (scaling == "once")
    + "Nothing found from here on was fed back into the other pages."
)

# %% [markdown]
# - **Weka's and Platt's probabilities** are two ways to fit a logistic curve to the SVM's scores. Platt's is
#   more cautious.
# - **Ranked by probabilities** uses those in place of the scores, as Weka's interface invites. They tie when
#   they round to 1.
# - **RAR's ties by margin** is the paper's other way to choose between RAR's equal candidates.
# - **A stricter test** separates two samplers at a confidence of 0.95 over folds. The paper's ranks ask for
#   0.60 over trials.
#
# For short, a claim *fails* here where the front page says that it does not hold.

# %% tags=["show-code"]
other_calibration = "platt" if calibration == "weka" else "weka"
learners = {
    "Linear kernel": svm(kernel="linear"),
    **{f"RBF, γ = {width:g}": svm(kernel="rbf", gamma=width) for width in gammas},
    f"{other_calibration.capitalize()}'s probabilities": svm(calibration=other_calibration),
    "Ranked by probabilities": variants.ProbabilityRankedSVM(**base.get_params()),
}
main = scalings[scaling]
changed = {"Base, fewer repeats": alauc.run(datasets, **few)}
for title, learner in learners.items():
    if repr(learner) != repr(base):
        changed[title] = alauc.run(datasets, **few | {"learner": learner})
margin_ties = alauc.run(datasets, {"rar": "rar-margin"}, **few)

real = {
    "Base": uci_evidence(main),
    "A stricter test": uci_evidence(main, level=0.95, unit="fold"),
    **{title: uci_evidence(curves) for title, curves in changed.items()},
    "RAR's ties by margin": uci_evidence(runs.swapped_in(changed["Base, fewer repeats"], margin_ties)),
}


def in_words(verdicts):
    """One claim's verdicts, by setting. It depends on the setting only if it both holds and fails."""
    holds, fails = (verdicts.index[verdicts == word] for word in ("holds", "fails"))
    rest = " Under the rest we cannot tell." * (len(holds) + len(fails) < len(verdicts))

    def under(some):
        if len(some) == len(verdicts):
            return "under every setting"
        return f"under {quoted(some)}" if len(some) <= 2 else f"under {len(some)} of {len(verdicts)} settings"

    if len(holds) and len(fails):
        return f"**That depends on the setting.** It holds {under(holds)}, but fails {under(fails)}.{rest}"
    if len(holds):
        return f"It holds {under(holds)}.{rest}"
    if len(fails):
        return f"It fails {under(fails)}.{rest}"
    return "No setting lets us tell."


# %%
def show_verdicts(settings, name, caption):
    rows = [{f.claim.statement: f.verdict.lower() for f in judge(own).values()} for own in settings.values()]
    grid = pd.DataFrame(rows, pd.Index(settings, name="Setting")).replace("does not hold", "fails")
    say("\n".join(f"- *{claim}.* {in_words(grid[claim].dropna())}" for claim in grid))
    show_table(grid, name, caption, bold=grid.isin(["holds", "fails"]))


show_verdicts(
    real,
    "uci-verdicts",
    f"**The verdicts under each setting.** Repeats number {full_repeats} in the first two rows and "
    f"{repeats} in the rest, so compare those with “Base, fewer repeats”. Fewer repeats widen the intervals.",
)
summaries = {title: evidence["uci"].summary for title, evidence in list(real.items())[2:]}
first = [title for title, summary in summaries.items() if summary.overall["area"].idxmax() == "estauc"]
say(
    f"The paper's main proposal, ESTAUC, has the largest mean area under {len(first) or 'none'} of the "
    f"{len(summaries)} settings below{f': {quoted(first)}' if first else ''}."
)
show_table(
    mean_areas(summaries, show_agreement),
    "uci-areas",
    f"**Mean area above Random under each setting.** These rest on {repeats} of the repeats, so compare them "
    f"with each other and not with the tables above.{agreement}",
)

# %% [markdown]
# ## Do the claims about true probabilities survive other readings?
#
# On synthetic data each row's true chance of being positive is known. The paper calls it the *true
# posterior*, and hands it to the samplers in place of the SVM's estimate. Its words can be read in two ways.
#
# - **RAR** weights a candidate's two answers by their chances, and needs labels for the pool. We let the
#   truth give both. Read literally, it gives only the weights. We chose our reading because it resembles the
#   paper's result, so the literal one is the harder test.
# - **ERS** gets the truth only inside its measure of doubt, as the text says. The other reading lets the
#   truth weight the two answers too.

# %% tags=["show-code"]
true = runs.with_true_posteriors(GAUSSIAN, **full)
estimated = alauc.run(GAUSSIAN, runs.GAUSSIAN_SAMPLERS, **full)
literal_rar = alauc.run(GAUSSIAN, {"rar": "rar-literal"}, posteriors="true", **full)
weighted_ers = alauc.run(GAUSSIAN, {"ers": "ers-true-weights"}, posteriors="true", **full)
spreads = {
    title: runs.with_true_posteriors(recovery.gaussians(sigma), **few)
    for title, sigma in {printed: sqrt(12.5), "σ = 15": 15.0}.items()
}
synthetic = {
    "Base": gaussian_evidence(true, estimated),
    "RAR: true weights only": gaussian_evidence(runs.swapped_in(true, literal_rar), estimated),
    "ERS: true weights too": gaussian_evidence(runs.swapped_in(true, weighted_ers), estimated),
    **{title: {"gaussian": summarize(curves)} for title, curves in spreads.items()},
}

# %%
show_verdicts(
    synthetic,
    "gaussian-verdicts",
    f"**The verdicts under each reading.** The other spreads have {repeats} repeats. They were not run on "
    "the SVM's estimates, which the claim about ERS needs.",
)
show_table(
    mean_areas({title: evidence["gaussian"] for title, evidence in synthetic.items()}),
    "gaussian-areas",
    "**Mean area above Random on the Gaussian sets under each reading.**",
)

# %% [markdown]
# ## Why does the paper's Closest collapse on synthetic data?
#
# In the paper's Table 7, Closest and RANC fall far below Random. We looked for a setting that makes them do
# so. We also wrote the experiment in Java around Weka's own SVM, with none of our code. The last suspect is a
# slip: that the true probabilities, meant for ERS, ESTAUC and RAR, reached the other samplers too.

# %% tags=["show-code"]
other_scaling = "labelled" if scaling == "once" else "once"
unscaled = {"learner": svm(kernel="linear", scaling="once"), "encoder": StandardScaler(with_std=False)}
suspects = {
    "Base": full,
    "Linear kernel": few | {"learner": learners["Linear kernel"]},
    "RBF, γ = 5": few | {"learner": svm(kernel="rbf", gamma=5.0)},
    "C = 100": few | {"learner": svm(C=100.0)},
    "Linear kernel, unscaled": few | unscaled,
    ways[other_scaling]: full | {"learner": svm(scaling=other_scaling)},
    "Ranked by probabilities": few | {"learner": learners["Ranked by probabilities"]},
}
cheap, slip = ["closest", "ranc", "rans", "random"], "Ranked by true probabilities"
suspect_runs = {title: alauc.run(GAUSSIAN, cheap, **settings) for title, settings in suspects.items()}
suspect_runs[slip] = runs.ranking_by_truth(GAUSSIAN, **few)
areas = {title: summarize(curves).by_dataset for title, curves in suspect_runs.items()}
paper, weka = paper_summary(GAUSSIAN).by_dataset, runs.weka_areas()
if like_paper:
    areas["Weka itself"] = weka


def culprits(sampler):
    """The settings under which it loses at least half as much as in the paper, on both sets."""
    cells = [(name, sampler) for name in GAUSSIAN]
    return [title for title, own in areas.items() if all(own["area"][cells] <= paper["area"][cells] / 2)]


# %%
if like_paper:
    found = {sampler: culprits(sampler) for sampler in ("closest", "ranc")}
    say(
        "A setting counts as an explanation if it gives at least half of the paper's loss on both sets. "
        + " ".join(
            f"For {names([sampler])}, **{f'only {quoted(titles)}' if titles else 'none'}** "
            f"{'do' if len(titles) > 1 else 'does'}."
            for sampler, titles in found.items()
        )
    )
    if slip in found["closest"]:
        ours, theirs = (own["area"].xs("rans", level="sampler").mean() for own in (areas[slip], paper))
        say(
            "Given the truth, Closest asks only about rows on the true boundary. Their labels are coin "
            "flips, so the SVM learns noise. Without the authors' code this stays a guess. The same slip "
            f"would give RANS a mean area of {signed(ours)}, where the paper has {signed(theirs)}."
        )
show_table(
    area_cells({"The paper": paper} | areas if like_paper else areas, cheap[:-1], GAUSSIAN),
    "closest",
    "**Area above Random on the Gaussian sets under each suspect setting.**"
    + " Weka's row is a recorded run, which no parameter changes." * like_paper,
)

# %% [markdown]
# ## Where do RANC's large losses come from?
#
# RANC asks about the lowest row that scores above the lowest labelled positive. If that row is positive
# too, the bound hardly moves and RANC asks about its neighbour. So it can spend its whole budget on positives
# that the SVM already ranks well. It is also the one sampler that treats the two classes differently, and the
# paper does not say which class it called positive. So we try both.

# %% tags=["show-code"]
swapped = alauc.run(datasets, {"swapped": variants.ranc_swapped}, **full)
ranc = summarize(runs.combine(main[main["sampler"].isin(["ranc", "random"])], swapped)).by_dataset
ours = ranc["area"].unstack()[["ranc", "swapped"]]
far = 3  # an area further than this from the paper's, with either class as positive, is unexplained
if like_paper and in_paper:
    theirs = paper_summary(in_paper).by_dataset["area"].xs("ranc", level="sampler")
    unexplained = [name for name in in_paper if all(abs(ours.loc[name] - theirs[name]) > far)]

# %%
cells, worst = two_lines(ranc).unstack(sort=False), ours["ranc"].idxmin()
table = pd.DataFrame({"Ours": cells["ranc"], "Classes swapped": cells["swapped"]})
shares = positive_picks(main[main["dataset"].isin(in_paper)], "ranc")
if in_paper:
    table["Positive picks"] = shares.map(percent)
    table["Positive rows"] = pd.Series({name: percent(labels(name).mean()) for name in in_paper})
text = f"Our RANC does worst on {dataset_title(worst)}"
text += f", where {percent(shares[worst])} of its picks are positive. " if worst in shares else ". "
text += f"Swapping the classes moves its area by up to {abs(ours['ranc'] - ours['swapped']).max():.1f}."
if like_paper and in_paper:
    table.insert(0, "The paper", theirs.map(signed))
    text += f" One class or the other comes within {far} of the paper's area on every set"
    text += (
        f" but **{listing(map(dataset_title, unexplained))}**, which we cannot explain."
        if unexplained
        else "."
    )
    if "ionosphere" in unexplained:
        text += (
            f" Weka itself gives RANC {area_text(weka.loc['ionosphere', 'ranc'])} on Ionosphere, and "
            f"{area_text(weka.loc['ionosphere', 'ranc-swapped'])} with the classes swapped."
        )
say(text)
show_table(
    table.rename(index=dataset_title).rename_axis("Data set"),
    "ranc",
    "**RANC's area above Random with either class as the positive one.**"
    + " The last two columns are the share of positives among its picks and among all rows." * bool(in_paper),
)

# %% [markdown]
# ## How good must the probabilities be?
#
# The paper concludes that ESTAUC does very well "if good probability estimates are available". To see how
# good, we spoil the true ones step by step. Each row's true log-odds $z$ are mixed with an error $e$ that has
# the same spread:
#
# $$z' = \rho z + \sqrt{1 - \rho^2} \, e$$
#
# The **fidelity** $\rho$ is the correlation of $z'$ with the truth: 1 is perfect and 0 is useless. We try two
# kinds of error. **Noise** is drawn afresh for each row. **Tilt** turns the whole boundary, as the error of a
# fitted model does.

# %% tags=["show-code"]
spoilt_curves = runs.degraded(GAUSSIAN, fidelities, **few)
spoilt = summarize(runs.combine(spoilt_curves, estimated))
rival = summarize(estimated).overall["area"].idxmax()  # the best that the SVM's own estimates allow


def fidelity_needed(error):
    """Going down from the best fidelity, the last at which ESTAUC is still clearly ahead of the rival."""
    needed = None
    for fidelity in sorted(fidelities, reverse=True):
        if not spoilt.lead(f"{error} {fidelity}", rival).low > 0:
            break
        needed = fidelity
    return needed


# %%
findings = f"Over both sets, the best sampler on the SVM's own estimates is {names([rival])}."
for error in variants.ERRORS:
    needed = fidelity_needed(error)
    findings += f" Given probabilities spoilt by {error}, ESTAUC " + (
        "does not clearly beat that, even at the best fidelity tried."
        if needed is None
        else f"clearly beats that down to a fidelity of **{needed:g}**."
    )
start, end = (runs.own_fidelity(GAUSSIAN[0], base, n) for n in (15, 15 + n_queries))
say(
    f"{findings}\n\nFor scale, the SVM's own scores on {dataset_title(GAUSSIAN[0])} have a fidelity of "
    f"{start:.2f} after 15 random labels, and {end:.2f} after {15 + n_queries}. The comparison is rough: "
    "spoilt probabilities are a second opinion, while the SVM's repeat its own errors."
)
show_figure(
    fidelity_plot(spoilt, rival, fidelities),
    "fidelity",
    "**ESTAUC's area above Random as the true probabilities are spoilt**, with 95% bands.",
    f"Area against fidelity on each Gaussian set. {findings.replace('*', '')}",
)
provenance(
    *(run for group in (kernel_runs, spread_runs, scalings, changed, spreads) for run in group.values()),
    *suspect_runs.values(),
    *(margin_ties, true, estimated, literal_rar, weighted_ers, swapped, spoilt_curves),
)
