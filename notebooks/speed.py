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
# ESTAUC, ERS and RAR retrain the SVM 200 times for each label they ask for. The paper waited 10 to 15
# seconds a query, and expected an incremental SVM to remove most of that. Every time on this page was
# measured while the page was built, as processor time on one thread.

# %%
import pandas as pd

import alauc
from alauc.experiment.summary import summarize
from alauc.files.table import MAX_ROWS
from alauc.learn.datasets import GAUSSIAN, UCI
from alauc.learn.models import MAX_LABELS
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
from alauc.studies import runs
from alauc.studies.speed import benchmark, timing

# %% tags=["parameters"]
datasets: list[str] = list(UCI)  # to time, and to compare candidate pools on
trials = 3  # timed for each look-ahead sampler and data set; the others get three times as many
probes = 3  # queries of a trial at which refitting is timed
n_queries = 150  # labels asked for in a trial
rival_datasets: list[str] = ["ionosphere", "credit-g"]  # on which scikit-activeml is timed
repeats = 2  # of the comparison of candidate pools
max_folds = None  # type: int|None  run only this many folds of it
most_rows = 1_000_000  # the largest pool in the scaling figure
most_labels = 2000  # the largest labelled set there
most_features = 1000  # the widest table there
usps_digits = False  # also time USPS, which needs its digits
n_jobs = -1  # worker processes for the comparison; timings always use one
scheduler = None  # type: str|None  the address of a Dask scheduler

# %%
check_parameters(globals())
datasets = usable(datasets)
timed = with_rows(datasets, usps_digits)
effort = {"trials": trials, "probes": probes, "n_queries": n_queries}

times = benchmark.query_times(timed, runs.LOOK_AHEAD, **effort)
others = {"Paper": timing.paper_times(timed)}
try:
    seconds = benchmark.scikit_activeml_times([name for name in rival_datasets if name in timed])
    others = {"scikit-activeml": seconds.map("{:.2g} s".format), **others}
except ImportError:
    say("scikit-activeml is not installed, so its column is left out.")
say(
    f"Against a tuned scikit-learn refit loop, a look-ahead query on {len(timed)} of the paper's data sets "
    f"is {timing.speedup_sentence(times)}.",
    "headline",
)
show_table(
    timing.times_table(times, others),
    "look-ahead",
    f"**Time for a look-ahead query, and the speed-up over refitting.** Ours is the mean of {trials} whole "
    f"trials of {n_queries} queries through `alauc.run`, with encoding and test scoring. The refit loop is "
    f"timed at {probes} evenly spaced queries of the first trial, and scikit-activeml's expected error "
    "reduction at 90 labels. The paper's times are from other hardware.",
)

# %% [markdown]
# The refit loop is a hard one to beat. It gives libsvm a precomputed kernel, turns validation off, scores
# the pool by one matrix product, and borrows our compiled calibration and our samplers. It also skips the
# work of scaling each look-ahead set. What remains is the 200 fits.
#
# Our solver instead starts each look-ahead model from the current one and follows the few rows that change
# role. A candidate outside the labelled range changes the scaling, and so the kernel: only the changed
# columns are then computed again. The gain is least where the pool is large, since both sides must score
# and sort it 200 times, and where many candidates lie outside the range.

# %%
once = benchmark.query_times(timed, ["estauc"], learner=alauc.SCALED_ONCE_SVM, **effort | {"probes": 0})
relative = timing.relative_sentence(once, times, "estauc", "above")
say(f"Scaled once a trial, as in the studies that need many trials, a query of ESTAUC takes {relative}.")

# %% [markdown]
# ## With true posteriors
#
# Only the Gaussian sets have them.

# %%
true_times = benchmark.query_times(GAUSSIAN, runs.LOOK_AHEAD, posteriors="true", **effort)
show_table(
    timing.times_table(true_times),
    "true-posteriors",
    f"**Look-ahead with true posteriors** is {timing.speedup_sentence(true_times)}.",
)

# %% [markdown]
# ## The recommended sampler

# %%
steer_times = benchmark.query_times(timed, ["steer"], **effort | {"trials": 1, "probes": 0})
relative = timing.relative_sentence(steer_times, times, "estauc", "one of ESTAUC")
say(f"A query of [Steer](beyond.ipynb) takes {relative}.")

# %% [markdown]
# ## Samplers with no look-ahead
#
# Here the comparison is the loop that people write: fit an `SVC`, choose a row, and score the test fold.

# %%
cheap_times = benchmark.query_times(timed, benchmark.CHEAP, **effort | {"trials": 3 * trials})
show_table(
    timing.times_table(cheap_times),
    "cheap",
    f"**A query with no look-ahead** is {timing.speedup_sentence(cheap_times)}.",
)

# %% [markdown]
# ## How many candidates?
#
# A footnote of the paper says that more than 100 candidates adds nothing, and that choosing them at random
# does harm. Each area here is measured from ESTAUC with the 100 closest candidates, on the SVM that is
# [scaled once a trial](sensitivity.ipynb#scaling).

# %%
pools = runs.candidate_pools(
    datasets, repeats=repeats, max_folds=max_folds, n_queries=n_queries, n_jobs=n_jobs, scheduler=scheduler
)
summary = summarize(pools, baseline="100")
rows = {}
for label, own in runs.CANDIDATE_POOLS.items():
    cost = benchmark.query_times(
        timed[:3], ["estauc"], learner=alauc.SCALED_ONCE_SVM, trials=1, probes=0, n_queries=n_queries, **own
    )
    rows["100 at random" if label == "random" else f"{label} closest"] = {
        "Area [95% interval]": "" if label == "100" else tables.with_interval(summary.lead(label, "100")),
        "Final AUC": f"{summary.by_dataset.xs(label, level='sampler')['final'].mean():.4f}",
        "Time a query": f"{1e3 * cost['engine'].mean():.2f} ms",
    }
provenance(pools)
show_table(
    pd.DataFrame(rows).T.rename_axis("Candidates"),
    "candidates",
    "**ESTAUC's candidate pool.** Area and AUC are means over the data sets; time is over the first three.",
)

# %% [markdown]
# ## Larger problems
#
# Training from cold and one ESTAUC query, on synthetic data. Each sweep varies one quantity from 10,000
# rows, 200 labels and 50 features.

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
    f"**Time and peak memory**, the table included. {finding} Up to 20,000 rows the engine reserves room "
    "to keep kernel rows; beyond that it keeps none.",
    f"Six log-log plots of seconds and megabytes against rows, labels and features. {finding}",
)
say(f"More than {MAX_ROWS:,} rows or {MAX_LABELS:,} labels is refused at once.")
