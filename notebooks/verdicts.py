# ---
# jupyter:
#   alauc:
#     section: Start
#     order: 0
#     nav: Verdicts
#     tiny:
#       {datasets: [vote], timed_datasets: [vote], repeats: 1, footnote_repeats: 1, max_folds: 2,
#        n_queries: 3, replays: 1}
#   kernelspec: {display_name: Python 3, language: python, name: python3}
# ---

# %% [markdown]
# # Which rows should you label to raise AUC? A replication
#
# Labels are costly, so an *active learner* chooses the rows to ask about. Culver, Kun and Scott, in *Active
# Learning to Maximize Area Under the ROC Curve* (2006), proposed four ways of choosing, aimed at a model that
# ranks well. They claimed that one, **ESTAUC**, beats the usual methods on real data, and that it and a
# second, **RAR**, are far ahead when given good probabilities. We rebuilt their experiments from the paper.

# %%
import alauc
from alauc.experiment.summary import summarize
from alauc.learn.datasets import GAUSSIAN, UCI
from alauc.present import plots, tables
from alauc.present.notebook import check_parameters, provenance, say, show_figure, show_table, usable
from alauc.present.prose import standings
from alauc.present.published import paper_summary
from alauc.studies import agreement, benchmark, front_page, runs, verdicts
from alauc.upkeep.verify import verify

# %% tags=["parameters"]
datasets: list[str] = list(UCI)  # the real data sets
timed_datasets = ["ionosphere", "vote"]  # timed live, for the claim about an incremental SVM
repeats = 10  # initial labelled sets for each fold
footnote_repeats = 2  # the same, for the claims about candidates
max_folds = None  # type: int|None  run only this many folds
n_queries = 150  # labels asked for, one at a time
level = 0.6  # the median confidence that counts as significant
replays = 12  # shipped trials to run again, as a check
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
full = common | {"repeats": repeats}

uci = alauc.run(datasets, **full)
uci_100 = alauc.run(datasets, n_initial=100, **full)
true = runs.with_true_posteriors(GAUSSIAN, **full)
true_100 = runs.with_true_posteriors(GAUSSIAN, n_initial=100, **full)
estimated = alauc.run(GAUSSIAN, runs.LOOK_AHEAD, **full)
pools = runs.candidate_pools(datasets, repeats=footnote_repeats, **common)
recommended = alauc.run(datasets, [alauc.DEFAULT_SAMPLER], **full)

evidence = {
    **verdicts.uci_evidence(uci, level),
    **verdicts.gaussian_evidence(true, estimated, level=level),
    "uci-curves": uci,
    "uci-100": summarize(uci_100, level=level),
    "gaussian-100": summarize(true_100, level=level),
    "pools": summarize(pools, baseline="100"),
    "speedups": benchmark.speedups(timed_datasets, "estauc"),
}
paper = {"uci": paper_summary(datasets), "gaussian": paper_summary(GAUSSIAN)}
findings = verdicts.judge(evidence)
everyone = summarize(runs.swapped_in(uci, recommended), level=level)

say(front_page.headline(findings, evidence["uci"], evidence["gaussian"], everyone), "headline")
show_figure(
    plots.area_intervals(everyone, paper["uci"]),
    "areas",
    f"**The gain over labelling at random, on {len(datasets)} real data sets**, ours with 95% intervals. "
    f"The *area above Random* adds up a sampler's advantage in AUC over {n_queries} queries, so an area of 1 "
    f"is an AUC higher by {1 / n_queries:.4f} throughout. The [tour](tour.ipynb) explains each sampler.",
    f"Dot plot of each sampler's mean area, ours and the paper's. {standings(everyone).replace('*', '')}",
)

# %% [markdown]
# ## Claim by claim
#
# Each claim links to its evidence. "Area" is the mean area above Random, followed by the sampler's place.
# Square brackets hold 95% intervals over test folds.

# %%
table = verdicts.verdict_table(findings, verdicts.judge(paper))
show_table(
    table,
    "claims",
    f"**The paper's testable claims.** {verdicts.tally(findings)}. “Wins” counts data sets won by rank, by "
    "labels needed and by area.",
    markdown=["Claim"],
    bold=table[["Verdict"]].notna(),
    index=False,
)

# %% [markdown]
# A claim *holds* if it passes all of its checks, *holds in part* if it passes some, and otherwise *does not
# hold*. Where the paper prints a table, its own numbers pass every check. The
# [sensitivity page](sensitivity.ipynb) shows which verdicts survive other settings and stricter tests.

# %%
show_table(
    verdicts.rule_table(findings),
    "rules",
    f"**The rules.** “Significantly” means a confidence of {level:g} in the paper's paired t-test.",
    index=False,
)

# %% [markdown]
# ## Agreement, table by table

# %%
cells = agreement.table_cells({2: evidence["uci"], 5: evidence["gaussian"]})
gaps = agreement.largest_gaps(evidence["uci"], evidence["gaussian"])
say(
    f"Our areas differ most from the paper's for {gaps}. The sensitivity page looks into the losses of "
    "[Closest](sensitivity.ipynb#closest) and [RANC](sensitivity.ipynb#ranc)."
)
show_figure(
    plots.agreement_scatter(cells),
    "agreement",
    "**Every cell of Tables 2 to 7, the paper's against ours.** On the diagonal they agree. A rank range is "
    "drawn at its middle, and a ratio marked “>” at its bound. The axes of area are logarithmic beyond ±2.",
    f"Six scatter plots, one for each table. The areas differ most for {gaps}.",
)
show_table(
    agreement.agreement_table(cells),
    "agreement-table",
    "**Agreement with each table**: Spearman's correlation over its cells, and their median distance.",
    formats={"Rank correlation": "{:.2f}", "Median distance": "{:.2f}"},
)

# %% [markdown]
# ## Where we depart from the paper
#
# We had neither the authors' code nor their folds, and we did not contact them.
#
# - **The kernel** is not stated. We [recovered one](calibration.ipynb#kernels) from Random's results alone,
#   and froze it before the main experiments.
# - **The Gaussians' spread** is printed as $\sigma^2 = 12.5$, which
#   [does not fit the paper's results](calibration.ipynb#spreads). We use $\sigma = 12.5$ and 1,000 rows.
# - **The SVM** is our own incremental one, tested against libsvm and Weka. Features are scaled once a trial,
#   not [at every fit](sensitivity.ipynb#scaling).
# - **Rankings and AUC** use the SVM's scores, and a tie counts half.
# - **With true posteriors RAR** also labels the pool by them. We chose that reading because it resembles the
#   paper's result, and [report the literal one too](sensitivity.ipynb#gaussian-verdicts).
# - **Initial labels** are drawn again if they hold only one class.
#
# ## Errata
#
# The sampler that the text calls RANS is RASP in the tables. These cells disagree with the data or with the
# rest of their table; none changes a claim.

# %%
show_table(
    tables.errata_table().reset_index(), "errata-table", "**Misprints in the paper's tables.**", index=False
)

# %% [markdown]
# ## Compute

# %%
say(front_page.compute_used(uci, uci_100, true, true_100))
say(front_page.replayed(verify(seed=seed, n_jobs=1, most=replays)))
provenance(uci, uci_100, true, true_100, estimated, pools, recommended)
