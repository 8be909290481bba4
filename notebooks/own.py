# ---
# jupyter:
#   alauc:
#     section: Your data
#     order: 5
#     nav: Test your own sampler
#     tiny: {repeats: 1, max_folds: 2, n_queries: 5, values: [10, 20]}
#   kernelspec: {display_name: Python 3, language: python, name: python3}
# ---

# %% [markdown]
# # Test your own sampler on your own data
#
# You have an idea for choosing which rows to label, and a table whose rows are all labelled. This page hides
# the labels, lets your idea and its rivals ask for them, and ends with tables and figures for a manuscript.
# It has an example of each. To run it on yours, from the folder that holds `mine.py` and your table:
#
# ```sh
# alauc report own -p samplers mine:my_sampler,closest -p datasets my-table.csv,vote
# ```

# %%
import inspect

import alauc
from alauc.common.checks import check_choice
from alauc.common.specs import split_settings
from alauc.experiment.summary import summarize
from alauc.present import plots, tables
from alauc.present.notebook import check_parameters, provenance, say, show_figure, show_table
from alauc.present.prose import standings
from alauc.present.runs import about_queries, describe_files, keep_curves
from alauc.samplers import example
from alauc.store.saved import RUNS, run_folder

# %% tags=["parameters"]
samplers = ["alauc.samplers.example:lonely", "closest"]  # module:function, or names; random is always added
datasets = None  # type: list[str]|None  files or names; None is an example table and vote
n_initial = 15  # labels before the first query
n_queries = 50  # labels asked for, one at a time; the paper has 150
folds = None  # type: int|None  None is the paper's ten, and seven for Breast Cancer
repeats = 1  # initial labelled sets for each fold; the paper has 10
max_folds = None  # type: int|None  run only this many folds
seed = 0  # of the folds, the initial labels and the samplers
vary = "n_initial"  # or n_queries, n_candidates, batch_size, seed, or a setting in the samplers' names
values = [5, 15, 45]  # the values that the sweep gives it, unless the samplers' names give them
n_jobs = -1  # worker processes; -1 is one a core

# %%
check_parameters(globals())
sampler_settings = [name for sampler in samplers for name in split_settings(str(sampler))[1]]
run_settings = ["n_initial", "n_queries", "n_candidates", "batch_size", "seed"]
check_choice("parameter to vary", vary, dict.fromkeys([*run_settings, *sampler_settings]))
if not values:
    raise ValueError(f"values is empty. Give the values of {vary} to try, such as 5,15,45.")
takes_it = {split_settings(str(s))[0] for s in samplers if vary in split_settings(str(s))[1]}
for name, settings in map(split_settings, map(str, samplers)):
    if name in takes_it and vary not in settings:
        raise ValueError(
            f"To sweep {vary}, give it a value wherever you name {name}, as in {name}({vary}=1)."
        )
folder = run_folder("own")

# %% [markdown]
# ## 1. Write a sampler
#
# A *sampler* is a function that is shown the state of a run, `s`, and returns the row to label next. `s.X`
# holds the features. `s.labeled` lists the rows that have labels, and `s.pool` those that do not. The model's
# scores are near zero where it is unsure. `s.best` returns the row with the highest number.

# %%
say(
    f"```python\n{inspect.getsource(example)}```\n\nSaved as `mine.py`, this example is `mine:lonely`. With "
    "another weight it is `mine:lonely(weight=2)`, which needs quotes around it in a shell."
)

# %% [markdown]
# ## 2. Name a table
#
# A data set is a file with a header, such as a CSV file or an Excel workbook. Its last column holds the
# labels, unless you name another, as in `my-table.csv:approved`. Columns may hold numbers, categories, dates,
# text and gaps. The paper's data sets go by name, such as `vote`.

# %%
if datasets is None:
    X, y = alauc.load("credit-a")
    X.assign(approved=y.map({1: "yes", 0: "no"})).to_csv(folder / "example-table.csv", index=False)
    datasets = [folder / "example-table.csv", "vote"]
    say("The example table is a copy of the paper's Credit A.")

# %% [markdown]
# ## 3. Run the experiment
#
# This is [the paper's experiment](uci.ipynb#the-experiment). It measures the model's *AUC*, the chance that
# it ranks a positive row above a negative one, after each new label. *Random* picks rows blindly, and is the
# sampler to beat. Finished trials are cached, and computed again if you edit the sampler or the table.

# %% tags=["show-code"]
protocol = dict(n_initial=n_initial, n_queries=n_queries, folds=folds, repeats=repeats, max_folds=max_folds)
protocol |= dict(seed=seed, n_jobs=n_jobs)
curves = alauc.run(datasets, [*samplers, "random"], **protocol)
summary = summarize(curves)

# %%
provenance(curves)
describe_files(curves)
sizes = tables.data_table(datasets).filter(["Rows", "Attributes", "P/N"])
show_table(sizes, "data-sets", "**The data sets.** P/N is positive rows over negative.")
say(f"{about_queries(summary)} Square brackets hold 95% intervals.\n\n{standings(summary)}")
show_table(tables.area_table(summary, intervals=True), "areas", "**Area above Random**, with 95% intervals.")
show_figure(
    plots.learning_curves(curves, intervals=False),
    "curves",
    "**Mean AUC against the number of labels.** A sampler of your own is drawn thick.",
    "A panel for each data set, with each sampler's mean AUC against the number of labels.",
)

# %% [markdown]
# ## 4. Sweep a parameter
#
# Does the result depend on a setting? `alauc.sweep` collects runs that differ in one parameter. That can be a
# setting of your sampler too: name `mine:lonely(weight=1)` and `mine:lonely(weight=2)` as samplers, and set
# `vary` to `weight`.

# %% tags=["show-code"]
if vary in run_settings:
    runs = [alauc.run(datasets, [*samplers, "random"], **protocol | {vary: value}) for value in values]
else:
    runs = [curves]  # which has the sampler under each of its settings
swept = alauc.sweep(runs, by=vary)

# %%
caption = f"**Mean area above Random at each value of `{vary}`**, with 95% intervals."
show_table(swept.table, "sweep-table", caption)
show_figure(swept.figure, "sweep", caption, f"Each sampler's mean area above Random against {vary}.")

# %% [markdown]
# ## 5. Write the files for a manuscript
#
# A CSV file has one number in each cell. A LaTeX file is a whole table to `\input`, and a PDF has its fonts
# embedded.

# %% tags=["show-code"]
for name, table, caption in [
    ("data-sets", sizes, "The data sets."),
    ("ranks", tables.rank_table(summary), "Ranked performance."),
    ("labels-needed", tables.ratio_table(summary), "Labels needed to reach the target AUC."),
    ("areas", tables.area_table(summary, intervals=True), "Area above Random, with 95% intervals."),
    ("sweep", swept.table, "Mean area above Random, with 95% intervals."),
]:
    alauc.write_table(table, folder / f"{name}.csv")
    alauc.write_table(table, folder / f"{name}.tex", caption=caption)
for name, figure in [("curves", plots.learning_curves(curves, intervals=False)), ("sweep", swept.figure)]:
    alauc.write_figure(figure, folder / f"{name}.pdf")

# %%
say(f"These files are now in `{RUNS}/{folder.name}`: in the site's folder, or under papermill in yours.")
keep_curves(curves, folder)

# %% [markdown]
# The [real data](uci.ipynb) page takes the same `samplers` and `datasets`. It runs the experiment at the
# paper's full size, and gives all of the paper's tables with yours in them.
