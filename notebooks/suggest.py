# ---
# jupyter:
#   alauc:
#     section: Your data
#     order: 10
#     nav: What to label next
#     tiny: {n: 3}
#   kernelspec: {display_name: Python 3, language: python, name: python3}
# ---

# %% [markdown]
# # What to label next
#
# You have a table and time to label only some of its rows. This page fits a model to the labels so far, and
# picks the rows whose labels should improve its ranking most. The measure is the *AUC*: the chance that a
# positive row is ranked above a negative one. The page runs on an example until you give it a file:
#
# ```
# alauc report suggest -p file customers.csv -p label churned --out advice
# ```
#
# `alauc suggest customers.csv --label churned` does the same without a page.

# %%
from pathlib import Path

import alauc
from alauc.labelling.display import show_columns, show_rows
from alauc.labelling.example import example_table
from alauc.labelling.progress import progress_figure
from alauc.labelling.rounds import play_round
from alauc.labelling.sheet import Reading, Sheet, reading_in
from alauc.labelling.suggest import tables_for
from alauc.learn.learners import named_learner
from alauc.present.notebook import check_parameters, plain, say, show_figure

# %% tags=["parameters"]
file = None  # type: str|None  CSV, TSV, XLSX, ARFF or Parquet; None for the bundled example
label = "approved"  # the column that holds the labels
n = 20  # rows in the batch
output = "next.csv"  # the batch; fill in its labels and run again. Written only for your own file
ranked = None  # type: str|None  a file for every row, ranked
answers = None  # type: str|None  the CSV that keeps your answers; None for beside the file
sampler: str = alauc.DEFAULT_SAMPLER
add_label = False  # the file has no label column yet
learner = "gp"  # gp, svm, linear-svm, logistic, forest, boosting or naive-bayes
seed = 0
positive = None  # type: str|None  the class to rank first; None here and below means work it out
classes = None  # type: list[str]|None  every class
id = None  # type: str|None  the column that identifies a row
kinds = None  # type: dict|None  column to numeric, category, date, text, id or ignore
sheet = None  # type: str|None  of a workbook
encoding = None  # type: str|None  of a text file, such as windows-1251
decimal = None  # type: str|None  the decimal mark
day_first = None  # type: bool|None  for dates such as 01/02/2024

# %%
check_parameters(globals())
reading, model = reading_in(globals()), named_learner(learner)
if file is None:
    say("*The example is a table of credit card applications, with most of its labels hidden.*")
    table = example_table(n_labelled=30)
    picks = alauc.suggest(table, label, n, sampler, model, seed, **reading)
    news = []
    if Path("example.answers.csv").exists():
        news.append("The labeller's answers in example.answers.csv are left out.")
else:
    source = Sheet(file, label, Reading(**reading))
    picks, news = play_round(
        source, Path(output), ranked and Path(ranked), n, sampler, model, seed, answers=answers
    )
say(plain(" ".join([*picks.attrs["notes"], *news])))

# %% [markdown]
# ## The next rows
#
# A row is high in this list because its label would teach the model much, not because it is likely to be
# positive. The probability is the model's chance that the row is positive, and the score rises with it.

# %%
show_rows(picks, "next", f"The table's next {len(picks)} rows to label, best first.")

# %% [markdown]
# ## How each column was used
#
# A column that gives the label away, such as a date of cancellation, makes the model look better than it
# is. Leave it out with `-p kinds "{cancelled: ignore}"`, or `--ignore cancelled` in `alauc suggest`.

# %%
show_columns(picks.attrs["columns"])

# %% [markdown]
# ## The next round
#
# With a file of your own, the rows above are also written to a batch file. Fill in its label column and run
# this again. Your table is never written to. In the example, the hidden labels answer for you, four times.

# %% tags=["show-code"]
if file is None:
    truth, filled = example_table()[label], []
    for _ in range(4):
        filled.append(picks.assign(**{label: truth[picks.index]}))
        picks = alauc.suggest(table, label, n, sampler, model, seed, answers=filled, **reading)
    ranking = alauc.rank(table, label, model, seed, answers=filled, **reading)

# %%
if file is None:
    say(plain(" ".join(picks.attrs["notes"])))
    show_rows(ranking.head(5), "ranked", "The top of the table, ranked by the new model.")

# %% [markdown]
# ## When to stop
#
# - **AUC to expect** is the model's likely AUC on new rows. Stop when it is high enough, or when the next
#   batch is likely to add too little to be worth your time.
# - **Calibration** groups your labels by the probability that they were given before the model saw them.
#   Points near the diagonal mean that the probabilities can be taken at their word.
# - **Precision to expect** is the share of positives among the k unlabelled rows that rank highest, if the
#   probabilities are right. With more classes, it is the share whose likeliest class is the true one.

# %%
source, given = (table, filled) if file is None else (file, None)
tables = tables_for(
    source, label, sampler, model, seed, given, False, reading, kept=answers if file else None
)
if tables.has_model:
    show_figure(
        progress_figure(tables),
        "progress",
        "The model so far. Bars are 90% intervals."
        + " The first two panels rest on the default model, a Gaussian process." * (learner != "gp"),
        "Three charts: expected AUC by number of labels, true rate against the probability given, and "
        "expected precision against the number of top rows.",
    )
else:
    say("These charts appear once there are labels of two classes.")

# %% [markdown]
# To score next month's file, run `alauc score NEW --from FILE --label COLUMN`. To answer one row at a time,
# use [the labeller](label.ipynb). To measure what all this gains on your data,
# [compare it with the usual pipelines](compare.ipynb).
