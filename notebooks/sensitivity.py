# ---
# jupyter:
#   alauc:
#     section: Replication
#     order: 40
#     nav: Sensitivity
#     tiny:
#       {datasets: [vote], repeats: 1, full_repeats: 1, max_folds: 2, n_queries: 3, gammas: [],
#        fidelities: [0.9]}
#   kernelspec: {display_name: Python 3, language: python, name: python3}
# ---

# %% [markdown]
# # What do the verdicts depend on?
#
# The paper leaves settings open, and we had to choose. This page changes those choices one at a time and
# judges the claims again by the [same rules](verdicts.ipynb#rules). It then tracks down our largest
# disagreements with the paper, and asks how good the probabilities must be for ESTAUC to keep its lead.
# Nothing found here was fed back into the other pages.
#
# That takes many trials, so this page starts from `alauc.SCALED_ONCE_SVM`, a faster form of the paper's
# learner that scales the features once a trial. "Frozen" below means that learner, and its figures differ
# from those of the verdicts. The first section says by how much.

# %%
from math import sqrt

from sklearn.base import clone
from sklearn.preprocessing import StandardScaler

import alauc
from alauc.experiment.summary import summarize
from alauc.learn.datasets import GAUSSIAN, UCI
from alauc.present.notebook import check_parameters, provenance, say, show_figure, show_table, usable
from alauc.present.prose import listing
from alauc.present.published import paper_summary
from alauc.present.tables import area_text, signed
from alauc.samplers import variants
from alauc.studies import runs, sensitivity, verdicts
from alauc.studies.evidence import gaussian_evidence, uci_evidence
from alauc.studies.recovery import gaussians

# %% tags=["parameters"]
datasets: list[str] = list(UCI)  # the real data sets
repeats = 2  # for each changed setting
full_repeats = 10  # where the main experiments' curves serve
max_folds = None  # type: int|None  run only this many folds
n_queries = 150  # labels asked for, one at a time
gammas = [0.1, 0.5]  # RBF widths to try besides the frozen one
fidelities = [0.2, 0.4, 0.6, 0.8, 0.9, 0.95, 0.99, 1.0]  # correlations of spoilt log-odds with true ones
seed = 0  # of the folds, the initial labels and the samplers
n_jobs = -1  # worker processes; -1 is one a core
scheduler = None  # type: str|None  the address of a Dask scheduler

# %%
check_parameters(globals())
datasets = usable(datasets)
common = {
    "n_queries": n_queries,
    "max_folds": max_folds,
    "seed": seed,
    "n_jobs": n_jobs,
    "scheduler": scheduler,
}
frozen = alauc.SCALED_ONCE_SVM
few, full = ({**common, "learner": frozen, "repeats": n} for n in (repeats, full_repeats))
rescaled = full | {"learner": alauc.PAPER_SVM}
linear = clone(frozen).set_params(kernel="linear")
by_probability = variants.ProbabilityRankedSVM(**frozen.get_params())

# %% [markdown]
# ## Scaling on each labelled set, or once
#
# Weka scales each attribute to $[0, 1]$ on the labelled rows at every fit, and so does `alauc.PAPER_SVM`.
# Here both ways run on the same folds and initial labels. Each sampler's area is above Random with the
# same scaling.

# %%
main = alauc.run(datasets, **full)
scalings = {"Once a trial": main, "On each labelled set": alauc.run(datasets, **rescaled)}
say(sensitivity.scaling_findings(*scalings.values()))
show_table(
    sensitivity.mean_areas({label: summarize(curves) for label, curves in scalings.items()}, True),
    "scaling",
    "**Mean area above Random under both scalings**, with 95% intervals over folds. ρ is the rank "
    "correlation with the cells of the paper's Table 4.",
)

# %% [markdown]
# ## The claims about real data
#
# The second row changes only the test behind the paper's ranks. The later ones change the learner, on
# fewer repeats. *Ranked by probabilities* uses the SVM's probabilities, not its scores, for every ranking
# and for the AUC. That is what Weka's interface offers, and its probabilities tie when they round to 1.

# %%
learners = {
    "Frozen, fewer repeats": frozen,
    "Linear kernel": linear,
    **{f"RBF, γ = {gamma:g}": clone(frozen).set_params(gamma=gamma) for gamma in gammas},
    "Platt's calibration": clone(frozen).set_params(calibration="platt"),
    "Ranked by probabilities": by_probability,
}
uci_runs = {label: alauc.run(datasets, **few | {"learner": learner}) for label, learner in learners.items()}
margin_ties = alauc.run(datasets, {"rar": "rar-margin"}, **few)

tests = {
    "Frozen": uci_evidence(main),
    "Level 0.95, over folds": uci_evidence(main, level=0.95, unit="fold"),
}
changes = {label: uci_evidence(curves) for label, curves in uci_runs.items()}
changes["RAR's ties by margin"] = uci_evidence(runs.swapped_in(main, margin_ties))
uci_findings = {label: verdicts.judge(evidence) for label, evidence in (tests | changes).items()}

say(f"Across {len(uci_findings)} settings:\n\n{verdicts.survivors(uci_findings)}")
show_table(
    verdicts.verdict_grid(uci_findings),
    "uci-verdicts",
    f"**The verdicts under each setting.** The first {len(tests)} rows have {full_repeats} repeats a fold, "
    f"the rest {repeats}. Any change from “Frozen” to “Frozen, fewer repeats” is chance alone.",
)
changed = {label: evidence["uci"].summary for label, evidence in changes.items()}
first = [f"“{label}”" for label, own in changed.items() if own.overall["area"].idxmax() == "estauc"]
say(f"Settings under which ESTAUC has the largest mean area: {listing(first)}.")
show_table(
    sensitivity.mean_areas(changed, against_paper=True),
    "uci-areas",
    "**Mean area above Random under each setting**, with 95% intervals over folds. "
    "ρ is the rank correlation with the cells of the paper's Table 4.",
)

# %% [markdown]
# ## The claims about true posteriors
#
# The paper says that RAR ran "with the true Gaussian pdfs in place of the estimates". We let them weight a
# candidate's two labels and also label the pool; read literally, they give only the weights. We chose our
# reading because it resembles the paper's result, so the literal one is the harder test. For ERS we follow
# the text, and replace only the first probability of the log loss; the other reading replaces both.

# %%
true = runs.with_true_posteriors(GAUSSIAN, **full)
estimated = alauc.run(GAUSSIAN, runs.GAUSSIAN_SAMPLERS, **full)
literal_rar = alauc.run(GAUSSIAN, {"rar": "rar-literal"}, posteriors="true", **full)
weighted_ers = alauc.run(GAUSSIAN, {"ers": "ers-true-weights"}, posteriors="true", **full)
spreads = {
    label: runs.with_true_posteriors(gaussians(sigma), **few)
    for label, sigma in {"σ² = 12.5, as printed": sqrt(12.5), "σ = 15": 15.0}.items()
}

readings = {
    "Frozen": gaussian_evidence(true, estimated),
    "RAR: true weights only": gaussian_evidence(runs.swapped_in(true, literal_rar), estimated),
    "ERS: true weights too": gaussian_evidence(runs.swapped_in(true, weighted_ers), estimated),
    **{label: {"gaussian": summarize(curves)} for label, curves in spreads.items()},
}
gaussian_findings = {label: verdicts.judge(evidence) for label, evidence in readings.items()}

say(f"Across {len(gaussian_findings)} settings:\n\n{verdicts.survivors(gaussian_findings)}")
show_table(
    verdicts.verdict_grid(gaussian_findings),
    "gaussian-verdicts",
    f"**The verdicts under each reading.** The other spreads have {repeats} repeats, and no run with "
    "estimates.",
)
show_table(
    sensitivity.mean_areas({label: evidence["gaussian"] for label, evidence in readings.items()}),
    "gaussian-areas",
    "**Mean area above Random on the Gaussian sets under each reading**, with 95% intervals over folds.",
)

# %% [markdown]
# ## Why does the paper's Closest collapse on the Gaussians?
#
# In the paper's Table 7 Closest and RANC fall far below Random. We looked for a setting that makes them do
# so: other kernels and costs, other scalings, and ranking by probabilities. We also wrote the loop in Java
# around Weka's own SMO, with none of our code. The last row is a guess at a slip: that the true posteriors,
# meant for the look-ahead samplers, reached these samplers too.

# %%
cheap = ["closest", "ranc", "rans", "random"]
suspects = {
    "Frozen": full,
    "Linear kernel": few | {"learner": linear},
    "RBF, γ = 5": few | {"learner": clone(frozen).set_params(gamma=5.0)},
    "C = 100": few | {"learner": clone(frozen).set_params(C=100.0)},
    "Linear kernel, unscaled": few | {"learner": linear, "encoder": StandardScaler(with_std=False)},
    "Scaled on each labelled set": rescaled,
    "Ranked by probabilities": few | {"learner": by_probability},
}
suspect_runs = {label: alauc.run(GAUSSIAN, cheap, **own) for label, own in suspects.items()}
by_truth = runs.ranking_by_truth(GAUSSIAN, **few)
weka, paper = runs.weka_areas(), paper_summary(GAUSSIAN).by_dataset
areas = {label: summarize(curves).by_dataset for label, curves in suspect_runs.items()}
areas |= {"Weka itself": weka, "Ranked by true posteriors": summarize(by_truth).by_dataset}

show_table(
    sensitivity.area_cells({"The paper": paper} | areas, ["closest", "ranc", "rans"], GAUSSIAN),
    "closest",
    "**Area above Random on the Gaussian sets under each suspect setting**, with 95% intervals over folds. "
    "Weka's row is a recorded run of 150 queries, which parameters do not change.",
)
say(sensitivity.collapse_findings(areas, paper, slip="Ranked by true posteriors"))

# %% [markdown]
# ## Where do RANC's large losses come from?
#
# RANC asks about the lowest row that scores above the lowest labelled positive. If that row is positive
# too, the bound hardly moves and RANC asks about its neighbour, so it can spend its whole budget on positives
# that the SVM already ranks well. It is also the one sampler that treats the two classes differently, and the
# paper does not say which class it called positive.

# %%
swapped = alauc.run(datasets, {"ranc-swapped": variants.ranc_swapped}, **full)
ranc_curves = runs.combine(main[main["sampler"].isin(["ranc", "random"])], swapped)
ranc = summarize(ranc_curves)
show_table(
    sensitivity.ranc_table(ranc_curves, ranc),
    "ranc",
    "**RANC's area above Random with either class as the positive one**, with 95% intervals over folds.",
)
say(
    f"{sensitivity.ranc_findings(ranc_curves, ranc)}\n\n"
    f"On Ionosphere Weka itself gives RANC {area_text(weka.loc['ionosphere', 'ranc'])}, or "
    f"{area_text(weka.loc['ionosphere', 'ranc-swapped'])} with the classes swapped, against the paper's "
    f"{signed(paper_summary(['ionosphere']).overall.loc['ranc', 'area'])}."
)

# %% [markdown]
# ## How good must the probabilities be?
#
# The paper concludes that ESTAUC does very well "if good probability estimates are available". To see how
# good, we spoil the true log-odds $z$ step by step:
#
# $$z' = \rho z + \sqrt{1 - \rho^2} \, e$$
#
# The error $e$ has the spread of $z$ and is uncorrelated with it, so the *fidelity* $\rho$ is the correlation
# of $z'$ with the truth. *Noise* is drawn afresh for each row. *Tilt* is a random linear function of the
# features, which turns the whole boundary, as the error of a fitted model does.

# %%
spoilt_curves = runs.degraded(GAUSSIAN, fidelities, **few)
spoilt = summarize(runs.combine(spoilt_curves, estimated))
rival = summarize(estimated).overall["area"].idxmax()
findings = sensitivity.fidelity_findings(spoilt, rival, fidelities)
own = {
    name: listing(f"{runs.own_fidelity(name, frozen, n):.2f} from {n}" for n in (15, 50, 165))
    for name in GAUSSIAN
}
say(
    f"{findings} For scale, the SVM's own scores have a fidelity of {own['gaussian-0-5']} random labels on "
    f"Gaussian 0,5, and of {own['gaussian-0-10']} on Gaussian 0,10. The two scales differ in "
    "one way: spoilt posteriors are a second opinion, while estimated ones repeat the model's own errors."
)
show_figure(
    sensitivity.fidelity_plot(spoilt, rival, fidelities),
    "fidelity",
    "**ESTAUC's area above Random as the posteriors are spoilt**, with 95% bands over folds.",
    f"Area against fidelity on each Gaussian set. {findings.replace('*', '')}",
)

# %%
provenance(
    *uci_runs.values(),
    margin_ties,
    *scalings.values(),
    true,
    estimated,
    literal_rar,
    weighted_ers,
    *spreads.values(),
    *suspect_runs.values(),
    by_truth,
    swapped,
    spoilt_curves,
)
