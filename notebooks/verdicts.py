# ---
# jupyter:
#   alauc:
#     section: Start
#     order: 0
#     nav: Verdicts
#     tiny:
#       {datasets: [vote], repeats: 1, footnote_repeats: 1, max_folds: 2, n_queries: 3, replays: 1}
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
from alauc.present import reruns as rerun_views
from alauc.present.notebook import check_parameters, provenance, say, show_figure, show_table, usable
from alauc.present.prose import standings
from alauc.present.published import paper_summary
from alauc.present.style import sampler_title
from alauc.studies import agreement, front_page, reruns, runs, verdicts
from alauc.studies.claims import MARGIN
from alauc.studies.evidence import Resampled, gaussian_evidence, resampled, uci_evidence
from alauc.upkeep.verify import verify

# %% tags=["parameters"]
datasets: list[str] = list(UCI)  # the real data sets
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
literal_rar = alauc.run(GAUSSIAN, {"rar": "rar-literal"}, posteriors="true", **full)

evidence = {
    **uci_evidence(uci, level),
    **gaussian_evidence(true, estimated, level),
    "uci-curves": uci,
    "uci-100": resampled(uci_100, level),
    "gaussian-100": summarize(true_100),
    "pools": summarize(pools, baseline="100"),
}
summary, paper = evidence["uci"].summary, paper_summary(datasets)
findings = verdicts.judge(evidence)
literal = summarize(runs.swapped_in(true, literal_rar))
seeds = reruns.of_experiment(summary)

say(front_page.headline(findings, summary, seeds, evidence["gaussian"], literal), "headline")
say(
    "alauc also has a model and a sampler of its own. See [how many labels they save](beyond.ipynb), and "
    "[how to use them on your table](suggest.ipynb)."
)
show_figure(
    plots.area_intervals(summary, paper),
    "areas",
    f"**The gain over labelling at random, on {len(datasets)} real data sets**, ours with 95% intervals. "
    f"The *area above Random* adds up a sampler's advantage in AUC over {n_queries} queries, so an area of 1 "
    f"is an AUC higher by {1 / n_queries:.4f} throughout. The [tour](tour.ipynb) explains each sampler.",
    f"Dot plot of each sampler's mean area, ours and the paper's. {standings(summary).replace('*', '')}",
)

# %% [markdown]
# ## Claim by claim
#
# Each claim links to its evidence. "Area" is the mean area above Random, followed by the sampler's place.
# Square brackets hold 95% intervals over test folds.

# %%
printed = verdicts.judge({"uci": paper and Resampled(paper), "gaussian": paper_summary(GAUSSIAN)})
table = verdicts.verdict_table(findings, printed)
show_table(
    table,
    "claims",
    f"**The paper's testable claims.** {verdicts.tally(findings)}. “Wins” counts data sets won by rank, by "
    "labels needed and by area. The two claims about candidates use the SVM that is "
    "[scaled once a trial](sensitivity.ipynb#scaling), on fewer repeats.",
    markdown=["Claim"],
    bold=table[["Verdict"]].notna(),
    index=False,
)

# %% [markdown]
# One standard serves for all. A claim is a list of checks, and a check sets a quantity against a bar. It
# *passes* if the quantity's whole 95% interval is on the claimed side, *fails* if the whole interval is on
# the other, and is otherwise *open*. A claim *holds* if every check passes, and *does not hold* if any fails.
# Otherwise we *cannot tell*, which is no evidence against it. Intervals are not widened for the number of
# checks, so a claim that fails only a few of many is less surely refuted. The
# [sensitivity page](sensitivity.ipynb) judges the claims again under other settings.
#
# The paper also predicts that an incremental SVM would remove most of the cost. That depends on whose solver
# is timed, so it is on the [speed page](speed.ipynb) and not in the tally.

# %%
show_table(
    verdicts.rule_table(findings),
    "rules",
    f"**The rules, and how their checks came out.** The margin, an area of {MARGIN}, is an AUC higher by "
    "0.001 over 150 queries: about the lead over Closest that the paper counts as better. Intervals of wins, "
    "places and correlations come from resampling the test folds.",
    index=False,
)

# %% [markdown]
# ## The paper, run many times
#
# The paper's tables come from one choice of folds and initial labels, and so do ours. How much of the order
# is that choice? We ran the whole experiment from 15 labels again under other seeds. Seed 0 is the run judged
# above. All runs use the same rows, so they show the luck of the split, and not that of the data.

# %%
if len(seeds) < 2:
    say("The shipped reruns are of this page's default settings, so they are left out here.")
else:
    short = f"Only {len(seeds)} of the {reruns.SEEDS} planned runs ship; `alauc rerun` adds the rest. "
    found = f"{rerun_views.firsts_sentence(seeds)} {rerun_views.paper_sentence(seeds, paper)}"
    say(short * (len(seeds) < reruns.SEEDS) + found, "reruns")
    counts = rerun_views.first_counts(seeds)
    titles = {"index": sampler_title}
    show_table(
        counts.rename(**titles).rename_axis("Sampler"),
        "firsts",
        f"**How often each sampler comes first in {len(seeds)} runs**, by each summary of Tables 2 to 4. "
        "Tied samplers share a run. Bold marks those that are first in the paper.",
        formats=tables.count_text,
        bold=(rerun_views.firsts(paper).loc[counts.index] > 0).rename(**titles),
    )
    show_figure(
        rerun_views.spread_figure(seeds, paper),
        "reruns",
        f"**The paper among our {len(seeds)} runs**, which have a dot each. A ratio marked “>” is drawn at "
        "its bound. The axis of area is logarithmic beyond ±2.",
        f"Dot plots of mean rank, median ratio and mean area. {rerun_views.firsts_sentence(seeds)}",
    )
    say(rerun_views.ordering_sentence(seeds))
    show_table(
        rerun_views.ordering_table(seeds),
        "ordering",
        f"**The leads among the top four**, over {len(seeds)} runs, with 95% intervals over seeds. “Trials "
        "needed” would show a lead of that size four times in five, if every 100 trials had new folds. These "
        "intervals speak of these very rows, so the verdicts do not use them.",
    )

# %% [markdown]
# ## Agreement, table by table

# %%
cells = agreement.table_cells({2: summary, 5: evidence["gaussian"]})
gaps = agreement.largest_gaps(summary, evidence["gaussian"])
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
# - **The SVM** is our own incremental one, tested against libsvm and Weka. Like Weka it scales the
#   features on each labelled set. Unlike Weka it fills gaps once a trial, from all training rows.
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
say(front_page.replayed(verify(seed=seed, n_jobs=1, most=replays, usps=False)))
provenance(uci, uci_100, true, true_100, estimated, pools, literal_rar)
