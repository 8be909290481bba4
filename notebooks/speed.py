# ---
# jupyter:
#   alauc:
#     section: Replication
#     order: 50
#     nav: Speed
#     alone: true
#     tiny: {datasets: [vote], trials: 1, probes: 1, n_queries: 3, repeats: 1, max_folds: 2,
#       rival_datasets: [vote], most_rows: 1000, most_labels: 200, most_features: 50}
#   kernelspec: {display_name: Python 3, language: python, name: python3}
# ---

# %% [markdown]
# # What a query costs
#
# A **query** is the choice of one row to label. Three of the paper's samplers, ESTAUC, ERS and RAR, choose by
# [looking ahead](tour.ipynb): they try both labels on each of 100 candidate rows, and so train 200 SVMs for
# one query. The paper waited 10 to 15 seconds for that, and a minute on USPS. It expected that updating the
# SVM would be far cheaper than **refitting**, which is training each one from nothing.
#
# alauc updates it. Every time here was measured as this page was built, in processor time on one thread, so
# it varies with the machine and from run to run. A mean of times is always a geometric mean.

# %%
import pandas as pd

import alauc
from alauc.experiment.summary import summarize
from alauc.files.table import MAX_ROWS
from alauc.learn.datasets import GAUSSIAN, UCI
from alauc.learn.models import MAX_LABELS
from alauc.learn.svm.kernels import CACHED_POOL
from alauc.present import tables
from alauc.present.notebook import (
    check_parameters,
    provenance,
    say,
    show_figure,
    show_table,
    usable,
    with_rows,
)
from alauc.present.style import dataset_title
from alauc.studies import runs
from alauc.studies.speed import benchmark, timing

# %% tags=["parameters"]
datasets: list[str] = list(UCI)  # to time, and to compare candidate pools on
trials = 1  # timed for each sampler and data set; 3 gives steadier figures
probes = 1  # queries of a trial at which refitting is timed; 3 gives steadier figures
n_queries = 150  # labels asked for in a trial
rival_datasets: list[str] = ["ionosphere"]  # on which Steer and scikit-activeml are timed
repeats = 2  # of the comparison of candidate pools
max_folds = None  # type: int|None  run only this many folds of it
most_rows = 100_000  # the largest table in the last figure, up to 1,000,000
most_labels = 600  # the largest labelled set there, up to 2,000
most_features = 1000  # the widest table there
usps_digits = False  # also time USPS, which needs its digits
n_jobs = -1  # worker processes for the comparison; timings always use one
scheduler = None  # type: str|None  the address of a Dask scheduler

# %%
check_parameters(globals())
datasets = usable(datasets)
timed = with_rows(datasets, usps_digits)
effort = {"trials": trials, "probes": probes, "n_queries": n_queries}

labelled = benchmark.query_times(timed, runs.LOOK_AHEAD, learner=alauc.PAPER_SVM, **effort)
once = benchmark.query_times(timed, runs.LOOK_AHEAD, learner=alauc.SCALED_ONCE_SVM, **effort)
say(
    f"On {len(timed)} of the paper's data sets, against a tuned loop that refits scikit-learn's SVM, a "
    f"look-ahead query with the paper's learner {timing.speedup_sentence(labelled)} With the columns scaled "
    f"only once, it {timing.speedup_sentence(once)}",
    "headline",
)


def show_times(table, name, caption):
    show_table(table, name, caption, formats=timing.formats(table))


# %% [markdown]
# ## The two scalings
#
# An SVM needs its columns on a common scale. The paper's learner, `alauc.PAPER_SVM`, scales each column to
# the range of the labelled rows, as Weka does. A candidate outside that range changes the scale, and with it
# the distance between every two rows. `alauc.SCALED_ONCE_SVM` scales the table once and is spared that work.
# [Does it matter to the results?](sensitivity.ipynb#scaling)

# %%
show_times(
    timing.by_dataset(labelled),
    "look-ahead",
    "**A look-ahead query with the paper's learner.** A row is the mean of ESTAUC, ERS and RAR, and its "
    "speed-up is the first time divided by the second.",
)
show_times(timing.by_dataset(once), "scaled-once", "**The same, with the columns scaled once.**")
show_times(
    timing.by_sampler(once),
    "by-sampler",
    "**Each sampler, with the columns scaled once,** over the data sets.",
)
probed = "the middle query" if probes == 1 else f"{probes} evenly spaced queries"
say(
    f"alauc's time is averaged over whole runs of {n_queries} queries ({trials} for each sampler and data "
    "set), and includes the first fit and the scoring of the test rows. Refitting is too slow for that, so "
    f"it is timed at {probed} of the first run. Neither time includes reading and encoding the table."
)

# %% [markdown]
# ## Where the gain comes from
#
# The refit loop is a hard one to beat. It is handed the kernel (the similarity of every two rows) ready made,
# skips scikit-learn's checks, scores all rows by one matrix product, and never rescales. Nearly all that
# remains is the 200 fits. alauc saves in three ways, and none is an approximation:
#
# - Each of the 200 models starts from the current one, and follows only the few rows whose role changes.
# - Its scores are the current scores plus the terms that changed.
# - A cheap bound shows that most candidates cannot win, so only the rest go through the sampler's formula.
#
# The gain is least where many rows are unlabelled, since each model must score them all, and on tables of
# many numeric columns, where many candidates lie outside the labelled range.
#
# ## Other samplers
#
# For a sampler that does not look ahead, the comparison is the loop that people write: fit an `SVC`, choose a
# row, and score the test rows. From here on the learner is the paper's, unless the text says otherwise.

# %%
cheap = benchmark.query_times(timed, benchmark.CHEAP, **effort)
show_times(timing.by_sampler(cheap), "cheap", "**A query with no look-ahead,** over the data sets.")

# %%
known = benchmark.query_times(GAUSSIAN[:1], runs.LOOK_AHEAD, posteriors="true", **effort)
say(
    "The [synthetic experiment](gaussian.ipynb) hands the samplers the true probabilities, and then only "
    f"RAR has a bound. On {dataset_title(GAUSSIAN[0])}, a look-ahead query {timing.speedup_sentence(known)}"
)

rivals = [name for name in rival_datasets if name in timed] or timed[:1]
for steer in benchmark.query_times(rivals, ["steer"], **effort | {"probes": 0}).itertuples():
    say(
        f"On {dataset_title(steer.dataset)}, a query of [Steer](beyond.ipynb), our own sampler, takes "
        f"{timing.milliseconds(steer.engine)} ms."
    )
try:
    for name, seconds in benchmark.scikit_activeml_times(rivals).items():
        say(
            f"On {dataset_title(name)} with 90 labels, the library scikit-activeml takes "
            f"{timing.milliseconds(seconds)} ms for a query of its version of ERS."
        )
except ImportError:
    say("scikit-activeml is not installed, so it is not timed.")

# %% [markdown]
# ## How many candidates?
#
# The paper says that more than the 100 candidates nearest the SVM's boundary adds nothing, and that choosing
# them at random does harm. The **gain** here is the test AUC, less that with the usual 100, summed over the
# queries. The columns are scaled once.

# %%
pools = runs.candidate_pools(
    datasets, repeats=repeats, max_folds=max_folds, n_queries=n_queries, n_jobs=n_jobs, scheduler=scheduler
)
summary = summarize(pools, baseline="100")
rows = {}
for label, own in runs.CANDIDATE_POOLS.items():
    cost = benchmark.query_times(
        timed[:1], ["estauc"], learner=alauc.SCALED_ONCE_SVM, trials=1, probes=0, n_queries=n_queries, **own
    )
    rows["100 at random" if label == "random" else f"{label} closest"] = {
        "Gain [95% interval]": "" if label == "100" else tables.with_interval(summary.lead(label, "100")),
        "Final AUC": f"{summary.by_dataset.xs(label, level='sampler')['final'].mean():.4f}",
        "A query (ms)": timing.milliseconds(cost["engine"].mean()),
    }
provenance(pools)
show_table(
    pd.DataFrame(rows).T.rename_axis("Candidates"),
    "candidates",
    "**ESTAUC's candidates.** Gain and AUC are means over the data sets, and the time is on "
    f"{dataset_title(timed[0])}.",
)

# %% [markdown]
# ## Larger problems
#
# The cost of training on the labelled rows and making one ESTAUC query, on synthetic data scaled once. Each
# column of the figure varies one quantity, starting from 10,000 rows, 200 labels and 50 features.

# %%
base = min(10_000, most_rows)
sweeps = {
    "rows": benchmark.scaling((n, 200, 50) for n in (1000, 10_000, 100_000, 1_000_000) if n <= most_rows),
    "labels": benchmark.scaling((base, n, 50) for n in (50, 200, 600, 2000) if n <= most_labels),
    "features": benchmark.scaling((base, 200, n) for n in (10, 50, 200, 1000) if n <= most_features),
}
largest = sweeps["rows"].iloc[-1]
finding = f"{largest.rows:,.0f} rows take {largest.seconds:.2g} s and {largest.megabytes:,.0f} MB."
show_figure(
    timing.scaling_figure(sweeps),
    "scaling",
    f"**Time and peak memory**, the table included. {finding} Up to {CACHED_POOL:,} rows alauc reserves room "
    "to keep the kernel; beyond that it keeps none.",
    f"Six log-log plots of seconds and megabytes against rows, labels and features. {finding}",
)
say(f"More than {MAX_ROWS:,} rows or {MAX_LABELS:,} labels is refused at once.")
