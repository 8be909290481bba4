# ---
# jupyter:
#   alauc:
#     section: Start
#     order: 0
#     nav: What held
#     tiny:
#       {datasets: [vote], repeats: 1, footnote_repeats: 1, max_folds: 2, n_queries: 5, replays: 1}
#   kernelspec: {display_name: Python 3, language: python, name: python3}
# ---

# %% [markdown]
# # Which rows should you label? A replication
#
# Suppose that you have thousands of rows and can afford to label only a few as positive or negative. A
# *sampler* is a rule that picks the next row to label. It is a good one if a model trained on its picks ranks
# new rows well. The measure of that is *AUC*: the chance that the model puts a positive row above a negative
# one. An AUC of 0.5 is guessing, and 1 is perfect.
#
# In [a paper of 2006](https://doi.org/10.1109/ICDM.2006.12), Culver, Kun and Scott proposed four samplers
# that aim at AUC, and compared them with four others. Their model was a support vector machine (SVM), a
# classifier that draws a boundary between the classes. We rebuilt their experiments from the paper alone, and
# tested what it claims.
#
# | Sampler | Origin | It picks |
# |---|---|---|
# | **ESTAUC** | new in the paper | the row whose label would most raise an estimate of AUC |
# | **RAR** | new in the paper | the row whose label would best support the model's present ranking |
# | RANC | new in the paper | the row ranked just above the lowest known positive |
# | RANS | new in the paper | at random, from the part of the ranking where the classes mix |
# | Closest | older | the row that the model is least sure of |
# | ERS | older | the row whose label would make the model surest of the other rows |
# | Random-CS | a control | at random, from the 100 rows that the model is least sure of |
# | Random | the baseline | at random |

# %%
from sklearn.base import clone

import alauc
from alauc.experiment.summary import summarize
from alauc.learn.datasets import GAUSSIAN, UCI
from alauc.present import plots, tables
from alauc.present import reruns as rerun_views
from alauc.present.notebook import check_parameters, provenance, say, show_figure, show_table, usable
from alauc.present.paper_tables import comparable
from alauc.present.prose import listing, standings
from alauc.present.style import sampler_title
from alauc.studies import agreement, front_page, reruns, runs, verdicts
from alauc.studies.evidence import Resampled, gaussian_evidence, resampled, uci_evidence
from alauc.upkeep.verify import verify

# %% tags=["parameters"]
datasets: list[str] = list(UCI)  # the real data sets
repeats = 10  # initial labelled sets for each fold
footnote_repeats = 2  # the same, for the claims about candidates
max_folds = None  # type: int|None  run only this many folds
n_queries = 150  # labels asked for, one at a time
kernel = alauc.PAPER_SVM.kernel  # type: Literal["rbf","linear","poly"]  of the SVM
gamma: float = alauc.PAPER_SVM.gamma  # the kernel's width
C: float = alauc.PAPER_SVM.C  # the cost of a margin error
calibration = alauc.PAPER_SVM.calibration  # type: Literal["weka","platt"]  from scores to probabilities
scaling = alauc.PAPER_SVM.scaling  # type: Literal["labelled","once"]  on each labelled set, or once a trial
level = 0.6  # the median confidence that counts as significant
replays = 12  # shipped trials to run again, as a check
seed = 0  # of the folds, the initial labels and the samplers
n_jobs = -1  # worker processes; -1 is one a core
scheduler = None  # type: str|None  the address of a Dask scheduler

# %%
check_parameters(globals())
datasets = usable(datasets)
svm = {"kernel": kernel, "gamma": gamma, "C": C, "calibration": calibration, "scaling": scaling}
protocol = {
    "learner": clone(alauc.PAPER_SVM).set_params(**svm),
    "n_queries": n_queries,
    "repeats": repeats,
    "max_folds": max_folds,
    "seed": seed,
    "n_jobs": n_jobs,
    "scheduler": scheduler,
}
scaled = {
    way: {"learner": clone(protocol["learner"]).set_params(scaling=way)} for way in ("labelled", "once")
}

uci = alauc.run(datasets, **protocol)
uci_rescaled = alauc.run(datasets, **protocol | scaled["labelled" if scaling == "once" else "once"])
uci_100 = alauc.run(datasets, n_initial=100, **protocol)
true = runs.with_true_posteriors(GAUSSIAN, **protocol)
true_100 = runs.with_true_posteriors(GAUSSIAN, n_initial=100, **protocol)
estimated = alauc.run(GAUSSIAN, runs.LOOK_AHEAD, **protocol)
literal_rar = alauc.run(GAUSSIAN, {"rar": "rar-literal"}, posteriors="true", **protocol)
pools = runs.candidate_pools(datasets, **protocol | scaled["once"] | {"repeats": footnote_repeats})

evidence = {
    **uci_evidence(uci, level),  # "uci", and "ionosphere" if its curves reach 94 labels
    **gaussian_evidence(true, estimated, level),  # "gaussian" and "true-and-estimated"
    "uci-curves": uci,
    "uci-100": resampled(uci_100, level),
    "gaussian-100": summarize(true_100),
    "pools": summarize(pools, baseline="100"),
}

# %% tags=["claims"]
# Each claim is a function that returns its checks. Its arguments name the evidence that it needs, and its
# docstring is the rule that the page prints. Change one or add your own, and run the cells below again.
from functools import partial
from itertools import pairwise, product

import numpy as np
from scipy.stats import spearmanr

from alauc.experiment.summary import interval
from alauc.present.picks import EARLY_PICKS, shared_picks
from alauc.present.prose import percent
from alauc.present.style import dataset_title
from alauc.present.style import sampler_title as title
from alauc.present.tables import count_text, signed
from alauc.studies.claims import Check, Claims
from alauc.studies.evidence import IONOSPHERE_SPAN, each, estimate

claims = Claims()
TABLE_4 = "[Table 4](uci.ipynb#table-4)"
FROM_100 = "[the experiment from 100 labels](uci-100.ipynb#areas)"


def leads(summary, pairs, **bar):
    """For each pair of samplers, a check on the first one's mean area less the second's."""
    return {f"Area of {title(a)} minus {title(b)}'s": Check(summary.lead(a, b), **bar) for a, b in pairs}


def margin(summary):
    """The area that counts as nothing: an AUC higher by 0.001 at each query."""
    lengths = [len(folds.n_labeled) - 1 for folds in (summary.paired or {}).values()]
    return 0.001 * np.mean(lengths or [150])  # the paper's tables have no curves, and 150 queries


def share(value):
    return percent(min(value, 1))  # an interval from few folds can overshoot


def mean_ranks(summary):
    return ((summary.overall["best_rank"] + summary.overall["worst_rank"]) / 2).round(9)


@claims.add("ESTAUC wins on more real data sets than any other sampler", "[Tables 2 to 4](uci.ipynb#table-2)")
def estauc_first(uci):
    """The paper names a winner on each data set in three ways: by rank in significance tests, by the labels
    needed to reach a target AUC, and by area. By each, ESTAUC must win at least as often as each rival.
    Tied samplers share a win, so a count can be a fraction."""
    ways = {"rank_wins": "rank", "ratio_wins": "labels needed", "area_wins": "area"}
    others = [name for name in uci.summary.samplers if name != "estauc"]

    def extra_wins(summary):
        wins = summary.overall[list(ways)]
        return wins.loc["estauc"] - wins.loc[others]

    return {
        f"ESTAUC's wins minus {title(other)}'s, by {way}": Check(lead, or_equal=True)
        for (other, way), lead in zip(
            product(others, ways.values()), each(estimate(extra_wins, uci)), strict=True
        )
    }


@claims.add("Closest is often second", TABLE_4)
def closest_second(uci):
    """Closest must be in the top two by area on a third of the data sets, and in the top three by its mean
    rank."""

    def standing(summary):
        areas = summary.by_dataset["area"].to_numpy().reshape(-1, len(summary.samplers))
        as_good = (areas >= areas[:, [summary.samplers.index("closest")]]).sum(1)
        ranks = mean_ranks(summary)
        return [(as_good <= 2).sum(), 1 + (ranks < ranks["closest"]).sum()]

    top_two, place = each(estimate(standing, uci))
    count = partial(Check, form=count_text, or_equal=True)
    return {
        "Data sets with Closest in the top two": count(top_two, np.ceil(len(uci.summary.datasets) / 3)),
        "Closest's place by mean rank": count(place, 3, above=False),
    }


@claims.add("Random-CS is strong, and better than Closest", TABLE_4)
def random_cs_strong(uci):
    """Random-CS must have a larger area than Random and than Closest."""
    return leads(uci.summary, [("random-cs", "random"), ("random-cs", "closest")])


@claims.add("ERS and RAR do no better than Closest or Random-CS", TABLE_4)
def ers_rar_no_better(uci):
    """Neither may lead either of the two by as much as the margin."""
    pairs = product(["ers", "rar"], ["closest", "random-cs"])
    return leads(uci.summary, pairs, bar=margin(uci.summary), above=False)


@claims.add("RANC is last", TABLE_4)
def ranc_last(uci):
    """Every other sampler must have a larger area."""
    return leads(uci.summary, [(other, "ranc") for other in uci.summary.samplers if other != "ranc"])


@claims.add("After ESTAUC, Closest and Random-CS come ERS, RANS, Random, RAR and RANC", TABLE_4)
def full_order(uci):
    """ESTAUC, Closest and Random-CS must each have a larger area than ERS, and each of the rest a larger
    area than the next. This is the order of the paper's section 4.2.1."""
    order = [["estauc", "closest", "random-cs"], ["ers"], ["rans"], ["random"], ["rar"], ["ranc"]]
    return leads(uci.summary, [two for higher, lower in pairwise(order) for two in product(higher, lower)])


@claims.add(
    "ESTAUC leads on the Ionosphere data from 45 to 94 labels",
    "[Figure 1](uci.ipynb#figure-1)",
    paper="In the paper it leads at all 50 sizes, with a confidence of 0.6.",
)
def ionosphere(ionosphere):
    """ESTAUC's AUC, averaged over that stretch, must be above that of every other sampler."""
    first, last = IONOSPHERE_SPAN
    span = (first <= ionosphere.n_labeled) & (ionosphere.n_labeled <= last)
    auc = {name: ionosphere.of(name)[:, span].mean(1) for name in ionosphere.samplers}
    own = auc.pop("estauc")
    return {
        f"AUC of ESTAUC minus {title(name)}'s": Check(interval(own - theirs), form=partial(signed, digits=4))
        for name, theirs in auc.items()
    }


@claims.add(
    "The order is much the same when starting from 100 labels",
    FROM_100,
    paper="The paper reports “little change”, and gives no figures.",
)
def same_order(uci, uci_100):
    """The order of the samplers from 100 labels must agree with that from 15. Agreement is Spearman's
    correlation, which is 1 for the same order and 0 for an unrelated one."""

    def correlations(a, b):
        orders = (mean_ranks(a), mean_ranks(b)), (a.overall["area"], b.overall["area"])
        return [spearmanr(first, second[first.index]).statistic for first, second in orders]

    return {
        f"Agreement of the orders by {way}": Check(correlation, 0.7)
        for way, correlation in zip(
            ["mean rank", "area"], each(estimate(correlations, uci, uci_100)), strict=True
        )
    }


@claims.add(
    "ESTAUC wins the most from 100 labels too",
    FROM_100,
    paper="The paper calls it the “top performer on all metrics”, and gives no figures.",
)
def estauc_first_100(uci_100):
    """By each of the three ways of naming a winner, ESTAUC must win at least as often as each rival."""
    return estauc_first(uci_100)


@claims.add(
    "Told the true probabilities, ESTAUC and RAR (as we read it) beat all the others",
    "[Table 7](gaussian.ipynb#table-7)",
)
def dominate(gaussian):
    """Each of the two must have a larger area than every other sampler, on both made-up data sets."""
    others = [name for name in gaussian.samplers if name not in ("estauc", "rar")]
    return {
        f"Area of {title(a)} minus {title(b)}'s on {dataset_title(data)}": Check(gaussian.lead(a, b, [data]))
        for a, b, data in product(["estauc", "rar"], others, gaussian.datasets)
    }


@claims.add(
    "ESTAUC and RAR do so from 100 labels too",
    "[the made-up data from 100 labels](gaussian-100.ipynb)",
    paper="The paper says “without exception”, and gives no figures.",
)
def dominate_100(gaussian_100):
    """Told the true probabilities, each must have a larger area than every other sampler, on both sets."""
    return dominate(gaussian_100)


@claims.add(
    "ERS gains far less than ESTAUC from the true probabilities",
    "[the gains](gaussian.ipynb#gains)",
    paper="The paper says that ERS “did not gain a similar benefit”, but has no run without them.",
)
def ers_no_gain(true_and_estimated):
    """A sampler's gain is its area with true probabilities less its area with the model's own estimates.
    ERS must gain less than half of what ESTAUC does, on both made-up data sets."""
    return {
        f"(ESTAUC's gain / 2) minus ERS's gain on {dataset_title(data)}": Check(
            interval(folds.area("estauc", "estauc-estimated") / 2 - folds.area("ers", "ers-estimated"))
        )
        for data, folds in true_and_estimated.paired.items()
    }


@claims.add(
    "ESTAUC and ERS choose different rows",
    "[the shared picks](uci.ipynb#shared-picks)",
    paper="The paper infers this from their AUCs.",
)
def different_picks(uci_curves):
    """Starting from the same labels, the two must agree on fewer than half of their picks."""
    early = min(EARLY_PICKS, uci_curves["n_labeled"].nunique() - 1)
    return {
        name: Check(shared_picks(uci_curves, "estauc", "ers", n), 0.5, above=False, form=share)
        for name, n in [
            ("Trials with the same first pick", 1),
            (f"Shared picks among the first {early}", early),
        ]
    }


@claims.add(
    "ESTAUC gains nothing from a shortlist of more than 100 rows",
    "[the speed page](speed.ipynb)",
    paper="The paper saw “no increase”, and gives no figures.",
)
def candidates(pools):
    """To save time, ESTAUC tries only the 100 rows that the model is least sure of. Trying more must gain
    less than the margin. This claim and the next use fewer repeats and a faster form of the model."""
    return {
        f"Area with a shortlist of {size} minus with 100": Check(
            pools.lead(size, "100"), margin(pools), above=False
        )
        for size in ["150", "200"]
    }


@claims.add(
    "ESTAUC does worse if its shortlist is random",
    "[the speed page](speed.ipynb)",
    paper="The paper says that performance was “adversely affected”, and gives no figures.",
)
def random_filter(pools):
    """ESTAUC must do worse with 100 random rows than with the 100 that the model is least sure of."""
    return {
        "Area with a random shortlist minus with the usual": Check(pools.lead("random", "100"), above=False)
    }


# %% [markdown]
# ## What we found

# %%
findings = verdicts.judge(evidence, claims)
summary, gaussian = evidence["uci"].summary, evidence["gaussian"]
paper, paper_gaussian = (comparable(own, 15, n_queries) for own in (summary, gaussian))
printed = verdicts.judge({"uci": paper and Resampled(paper), "gaussian": paper_gaussian}, claims)
seeds = reruns.of_experiment(summary)
literal = summarize(runs.swapped_in(true, literal_rar))
rescaled = verdicts.judge({"uci": resampled(uci_rescaled, level)}, claims)["estauc-first"]
asked = uci["n_labeled"].nunique() - 1

ours = {name: getattr(alauc.PAPER_SVM, name) for name in svm} | {"datasets": list(UCI), "n_queries": 150}
if changed := [f"`{name}`" for name, value in ours.items() if globals()[name] != value]:
    say(
        f"> **This run is not the paper's experiment**, since it changes {listing(changed)}. Its verdicts "
        "say whether the claims carry over, and not whether the paper was right. The notes on how we "
        "rebuilt the paper describe the default settings."
    )
say(
    f"**{verdicts.tally(findings)}** “Cannot tell” means that chance could explain the result either way. "
    "The paper leaves out some settings, so each verdict is on our rebuild and not on the authors' own run."
    f"\n\nEach sampler starts from 15 labels and asks for {asked} more. After each we take its AUC minus "
    f"Random's. The sum of those {asked} differences is its *area*, and an area above 0 beats Random. "
    "Two of the claims matter most.\n\n"
    f"{front_page.real_data(findings['estauc-first'], summary, seeds, rescaled)}\n\n"
    f"{front_page.true_probabilities(findings['dominate'], gaussian, literal)}",
    "headline",
)

# %% [markdown]
# ## All eight samplers on real data
#
# A *95% interval* is the range of values that our measurement leaves plausible. In the figure it is a bar,
# and in tables it stands in square brackets.

# %%
say(f"An area of 1 is an AUC higher by 1/{asked} throughout. {front_page.in_labels(summary)}")
show_figure(
    plots.area_intervals(summary, paper),
    "areas",
    "**The gain over labelling at random**, averaged over the real data sets. Bars are our 95% intervals.",
    f"Dot plot of each sampler's mean area. {standings(summary).replace('*', '')}",
)

# %% [markdown]
# ## Try it yourself
#
# The [tour](tour.ipynb) shows how each sampler chooses, and [alauc_core.py](../alauc_core.py) has them all as
# code. To run anything here, get Python 3.11 or later and a copy of the project. These two commands install
# it, and build the page of the main experiment for two of the data sets, in a folder called `reports`:
#
# ```
# pip install .
# alauc report uci -p datasets vote,colic
# ```
#
# For labelling your own data we built something that is not in the paper: a Gaussian process in place of the
# SVM, and a sampler for it called *Steer*. No verdict here uses them. See
# [how many labels they save](beyond.ipynb), and [how to use them on your table](suggest.ipynb).
#
# ## Claim by claim
#
# ### Rules
#
# We turn each claim into *checks*. A check sets a measured quantity against the value that the claim needs.
# It passes if the whole 95% interval is on the claim's side, and fails if the whole interval is on the other
# side. Otherwise it is open. A claim holds if all its checks pass, and does not hold if any fails. In every
# other case we cannot tell, which is no evidence against the claim.

# %%
table = verdicts.verdict_table(findings)
show_table(
    table,
    "claims",
    "**The paper's claims.** Each is shown with the check that is least in its favour, and links to all its "
    "checks. The made-up data sets are named by the centres of their two classes: “Gaussian 0,5” has them "
    "at 0 and at 5.",
    markdown=["Claim"],
    bold=table[["Verdict"]].notna(),
    index=False,
)

# %% [markdown]
# The more checks a claim has, the likelier it is that one fails by bad luck, and we make no allowance for
# that. The [sensitivity page](sensitivity.ipynb) judges the claims again under other settings.
#
# ## The paper, run many times
#
# Each data set is cut at random into ten parts, called *folds*. A *trial* sets one fold aside to measure
# AUC, and runs a sampler on the rest. The paper's tables come from one such cut, and so do the verdicts
# above. Would another cut put another sampler first? All runs use the same rows, so they show the luck of
# the cut and not the luck of the data.

# %%
if len(seeds) < 2:
    say("The repeated runs were made with this page's default settings, so they are left out here.")
else:
    say(rerun_views.paper_sentence(seeds, paper), "reruns")
    counts = rerun_views.first_counts(seeds)
    titles = {"index": sampler_title, "columns": lambda way: f"Runs first by {way.lower()}"}
    show_table(
        counts.rename(**titles).rename_axis("Sampler"),
        "firsts",
        f"**How often each sampler comes first in {len(seeds)} runs.** The paper scores a sampler in "
        "[three ways](uci.ipynb#table-2): by its rank in significance tests, by the ratio of the labels that "
        "it needs to those that Random needs, and by area. Each gives an average and a count of data sets "
        "won. Tied samplers share a run. Bold marks the paper's winner.",
        formats=tables.count_text,
        bold=(rerun_views.firsts(paper).loc[counts.index] > 0).rename(**titles),
    )
    show_figure(
        rerun_views.spread_figure(seeds, paper),
        "reruns",
        f"**The paper among our {len(seeds)} runs**, which have a dot each. The axis of area is squeezed "
        "below −2.",
        f"Dot plots of each sampler's mean rank, median ratio and mean area in {len(seeds)} runs.",
    )
    say(rerun_views.ordering_sentence(seeds))
    show_table(
        rerun_views.ordering_table(seeds),
        "ordering",
        f"**The leads among the top four**, over {len(seeds)} runs. With the trials needed, an experiment "
        "would show a lead of that size four times in five, if every 100 trials had new folds. These "
        "intervals are narrower than the verdicts' because they leave out the luck of the data.",
    )

# %% [markdown]
# ## How close are our numbers to the paper's?

# %%
if paper is None:
    say("The paper prints no tables for these settings, so there is nothing to compare.")
else:
    cells = agreement.table_cells({2: summary, 5: gaussian})
    show_figure(
        plots.agreement_scatter(cells),
        "agreement",
        "**Every cell of the paper's Tables 2 to 7 against ours.** On the diagonal they agree. A range of "
        "ranks is drawn at its middle. The axes of area are squeezed beyond ±2.",
        "Six scatter plots, one for each of the paper's tables, of its values against ours.",
    )
    show_table(
        agreement.agreement_table(cells),
        "agreement-table",
        "**Agreement with each of the paper's tables.** The correlation is 1 if we put its cells in the same "
        "order. The distance is the typical gap between a cell of ours and the paper's.",
        formats={"Rank correlation": "{:.2f}", "Median distance": "{:.2f}"},
    )
    say(
        f"These areas differ most:\n\n{agreement.largest_gaps(summary, gaussian)}\n\nThe sensitivity page "
        "looks into the losses of [Closest](sensitivity.ipynb#closest) and [RANC](sensitivity.ipynb#ranc)."
    )

# %% [markdown]
# ## Where we had to guess
#
# We had neither the authors' code nor their folds, and we did not contact them.
#
# - **The SVM** that the authors used is the one in the Weka toolkit. We wrote a faster one, and
#   tested it against Weka's. Like Weka it rescales the columns whenever a label arrives.
#   Unlike Weka it fills missing values only once a trial.
# - **The SVM's kernel**, which says how alike two rows are, is not stated. We
#   [chose the one](sensitivity.ipynb#kernels) that best matches the paper's results for Random, before we
#   compared any samplers.
# - **The spread of the made-up data** is printed as $\sigma^2 = 12.5$, which
#   [does not fit the paper's results](sensitivity.ipynb#spreads). We use $\sigma = 12.5$ and 1,000 rows.
# - **Told the true probabilities, RAR** also uses them to guess the classes of the unlabelled rows. We chose
#   that reading because it resembles the paper's result, and
#   [report the literal one too](sensitivity.ipynb#gaussian-verdicts).
# - **Tied scores** count as half right, and **the first labels** are drawn again if they are all of one
#   class.
#
# ## Errata
#
# The sampler that the paper's text calls RANS is RASP in its tables. The cells below disagree with the data
# or with the rest of their table. None changes a claim.

# %%
show_table(
    tables.errata_table().reset_index(), "errata-table", "**Misprints in the paper's tables.**", index=False
)

# %% [markdown]
# ## Every check
#
# Intervals count the folds, not the trials, because trials that share a fold are scored on the same rows.
# Where a claim says “no better”, we allow a *margin*: the area of an AUC higher by 0.001 throughout. That is
# about the size of ESTAUC's lead over Closest in the paper.

# %%
for key, finding in findings.items():
    claim, checks = finding.claim, verdicts.check_table(finding, printed.get(key))
    show_table(
        checks,
        key,
        f"**{claim.statement}.** **{finding.verdict}**. {verdicts.grounds(finding)} {claim.rule} "
        f"{claim.paper} For the results behind it, see {claim.source}.",
        bold=checks[["Result"]].notna(),
    )

# %% [markdown]
# ## What was run

# %%
say(front_page.compute_used(uci, uci_100, true, true_100))
say(front_page.replayed(verify(seed=seed, n_jobs=1, most=replays, usps=False)))
provenance(uci, uci_rescaled, uci_100, true, true_100, estimated, pools, literal_rar)
