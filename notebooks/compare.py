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
# The paper's protocol on a labelled pilot: hide the labels, let each sampler ask for them, and measure AUC on
# rows it never saw. The usual pipelines, such as logistic regression on random labels, get the same test.

# %%
from pathlib import Path

import alauc
from alauc.labelling.display import sampler_table, show_columns, usual_figure, usual_table
from alauc.labelling.example import example_table
from alauc.labelling.sheet import reading_in
from alauc.learn.learners import named_learner
from alauc.present import plots, tables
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
    repeats = repeats or 1  # so that the example builds in seconds
    say("*This is the bundled example, Credit A. For your own file: `alauc compare FILE --label COLUMN`.*")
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
say(f"## The answer\n\n**{plain(verdict)}.** {plain(reasons)}")

# %% [markdown]
# ## Beside the usual pipelines

# %%
usual = usual_table(result)
leads = [tables.with_interval(lead, lambda x: tables.signed(x, 3)) for lead in result.leads.values()]
show_table(
    usual[[]]
    .assign(**{"Our lead in mean AUC": leads, "Its final AUC": usual["final"].map("{:.3f}".format)})
    .rename(index=str.capitalize)
    .rename_axis("Pipeline"),
    "usual",
    f"How far alauc with {result.judged} is ahead of each pipeline, with 95% intervals over folds.",
    data=usual,
)
show_figure(
    usual_figure(result),
    "usual-curves",
    "Mean AUC on the test folds in the first repeat, at the sizes where the pipelines were fitted.",
    "Line chart of AUC against the number of labels, with a line for alauc and for each usual pipeline.",
)

# %% [markdown]
# ## Each sampler against random labels

# %%
show_table(
    sampler_table(result),
    "samplers",
    "Each sampler against Random, best first, with 95% intervals over folds. The target is Random's mean AUC "
    "over its last fifth of queries; > means that it was not reached.",
    data=result.summary.by_dataset.droplevel("dataset"),
)

# %%
show_figure(
    plots.learning_curves(result.curves, intervals=False),
    "curves",
    "Mean AUC on the test folds, as labels are added.",
    "Line chart of AUC against the number of labels, with a line for each sampler.",
)
show_figure(
    plots.area_intervals(result.summary),
    "areas",
    "Area between each curve and Random's, with 95% intervals. Right of zero is better than Random.",
    "Each sampler's area above Random, as a point with an interval.",
)

# %% [markdown]
# ## The paper's statistics
#
# Rank, data utilization and area, as in the paper's Tables 2 to 4. Its ranks count 60% confidence as
# significant, so they separate samplers far more readily than the answer above does.

# %%
show_table(tables.overall_table(result.summary), "statistics", "The paper's summaries, on this pilot.")

# %% [markdown]
# ## What was run

# %%
plan = result.plan
say(
    f"{plain(Path(file).name) if file else 'The example'}: {plain(' '.join(result.notes))} Each trial starts "
    f"from {plan.n_initial} random labels and asks for {plan.n_queries} more, {batch_size} at a time, "
    f"with the learner `{learner}`."
)
provenance(result.curves)
show_columns(result.columns)

# %% [markdown]
# The answer holds for rows like the pilot's, so the pilot should be a random sample of your table, not rows
# that a sampler picked. The folds share training rows, which makes the intervals somewhat too narrow.
