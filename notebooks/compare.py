# ---
# jupyter:
#   alauc:
#     section: Your data
#     order: 30
#     nav: What it gains on your data
#     tiny: {samplers: [closest], folds: 3, repeats: 1, n_queries: 5, n_jobs: 1}
#   kernelspec: {display_name: Python 3, language: python, name: python3}
# ---

# %% [markdown]
# # What it gains on your data
#
# Is alauc worth using on your table? Label a random sample of it, the *pilot*, and this page finds out. It
# hides the pilot's labels, lets alauc ask for them in rounds, and tests each round's model on rows that were
# set aside. The test is the *AUC*: the chance that a positive row is ranked above a negative one.
#
# ```
# alauc compare pilot.csv --label churned --out comparison
# ```

# %%
from pathlib import Path

import alauc
from alauc.labelling.display import sampler_table, show_columns, usual_figure, usual_table
from alauc.labelling.example import example_table
from alauc.labelling.sheet import reading_in
from alauc.learn.learners import named_learner
from alauc.present import plots
from alauc.present.notebook import check_parameters, plain, provenance, say, show_figure, show_table

# %% tags=["parameters"]
file = None  # type: str|None  CSV, TSV, XLSX, ARFF or Parquet; None for the bundled example
label = "approved"  # the column that holds the labels
samplers = None  # type: list[str]|None  None for steer, and the paper's unless on gp; Random is always run
folds = None  # type: int|None  None here and below adapts to the pilot
repeats = None  # type: int|None
n_initial = None  # type: int|None
n_queries = None  # type: int|None
batch_size = 20  # rows a round
n_jobs = -1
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
if file is None:
    folds, repeats, n_queries, n_jobs = folds or 5, repeats or 1, n_queries or 100, 1  # so that it is quick
    say("*This is the bundled example, a table of credit card applications.*")
result = alauc.compare(
    file or example_table(),
    label,
    samplers,
    named_learner(learner),
    folds=folds,
    repeats=repeats,
    n_initial=n_initial,
    n_queries=n_queries,
    batch_size=batch_size,
    seed=seed,
    n_jobs=n_jobs,
    **reading_in(globals()),
)
verdict, _, reasons = result.answer.partition(". ")
paragraphs = plain(reasons).replace("Which sampler?", "\n\n**Which sampler?**")
say(f"## The answer\n\n**{plain(verdict)}.** {paragraphs}")

# %% [markdown]
# ## Beside the usual pipelines
#
# A *pipeline* is what you might do without alauc: a standard model, and a way to choose its labels. Each
# starts from the same first labels as alauc. The pilot is cut into parts, called *folds*, and each fold in
# turn is the test set. Square brackets hold 95% intervals over the folds.

# %%
show_figure(
    usual_figure(result),
    "usual-curves",
    "AUC on the test rows as labels are added, averaged over the folds.",
    "Line chart of AUC against the number of labels, with a line for alauc and for each usual pipeline.",
)
show_table(
    usual_table(result),
    "usual",
    "How far alauc is ahead of each pipeline. Where the interval spans zero, the lead may be chance.",
)

# %% [markdown]
# ## Each sampler against random labels
#
# A *sampler* is the rule that picks the next rows to label. Here the model stays the same and only the
# sampler changes, so this shows what choosing the rows adds. Steer is alauc's default, and Random picks
# rows by chance. [The tour](tour.ipynb) explains the others, which `--samplers` adds.

# %%
show_figure(
    plots.learning_curves(result.curves, intervals=False),
    "curves",
    "Each sampler's AUC on the test rows as labels are added.",
    "Line chart of AUC against the number of labels, with a line for each sampler.",
)
show_table(
    sampler_table(result),
    "samplers",
    "Each sampler against Random, best first. The AUC to reach is Random's average over the last fifth of "
    "its labels; > marks a sampler that never reached it.",
)

# %% [markdown]
# ## What was run

# %%
plan = result.plan
say(
    f"{plain(Path(file).name) if file else 'The example'}: {plain(' '.join(result.notes))} Each run starts "
    f"from {plan.n_initial} random labels and asks for {plan.n_queries} more, {batch_size} at a time, "
    f"with the learner `{learner}`."
)
provenance(result.curves)
show_columns(result.columns)

# %% [markdown]
# The answer holds for rows like the pilot's, so the pilot should be a random sample of your table, not rows
# that a sampler picked. The folds share training rows, which makes the intervals somewhat too narrow.
