# ---
# jupyter:
#   alauc:
#     section: Your data
#     order: 20
#     nav: Label in the notebook
#     tiny: {budget: 20}
#   kernelspec: {display_name: Python 3, language: python, name: python3}
# ---

# %% [markdown]
# # Label in the notebook
#
# The labeller shows one row at a time, with a button for each class, and learns from each answer before it
# picks the next row. Answers are saved at once, so you can close the notebook and resume later.
#
# The buttons work only in a running notebook. Install JupyterLab beside alauc with `pip install jupyterlab`,
# and start it with `jupyter lab`. Then open this notebook, set `file` and `label`, and choose Run All Cells.
# In a notebook of your own, the labeller is one line after `import alauc`:
#
# ```python
# alauc.Labeller("customers.csv", label="churned")
# ```

# %%
from pathlib import Path
from tempfile import TemporaryDirectory

from IPython.display import HTML, display

import alauc
from alauc.labelling.display import rehearse, stopping_figure
from alauc.labelling.example import LABEL, example_table
from alauc.labelling.labeller import row_html, status_html
from alauc.labelling.session import Session
from alauc.labelling.sheet import reading_in
from alauc.learn.learners import named_learner
from alauc.present.notebook import check_parameters, say, show_figure

# %% tags=["parameters"]
file = None  # type: str|None  CSV, TSV, XLSX, ARFF or Parquet; None for the bundled example
label = "approved"  # the column that holds the labels
answers = None  # type: str|None  the CSV that keeps your answers; None for beside the file
budget = 150  # answers that fill the progress bar
random_every = 0  # above 0, every such row is drawn at random and gives a second AUC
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
options = {"sampler": sampler, "learner": named_learner(learner), "seed": seed, "random_every": random_every}
if file is None:
    answers = answers or "example.answers.csv"  # written at the first click

# %% [markdown]
# ## When to stop
#
# The labeller shows two signals.
#
# - **Movement** is the share of pairs of rows whose order the last ten labels changed. When it stays low,
#   more labels are changing little. That does not show that the ranking is good.
# - **The AUC to expect** is the chance that the model ranks a new positive row above a new negative one. It
#   comes with a 90% interval, and with what 20 more labels are likely to add.

# %%
if file is None:
    say(
        "To show both, here is a rehearsal on a table of credit card applications, whose known labels press "
        "the buttons. A third of the rows are kept apart to measure the true AUC, which you would not know."
    )
    everything = example_table()
    apart = everything.index % 3 == 0
    with TemporaryDirectory() as folder:
        session = Session(example_table(n_labelled=10)[~apart], LABEL, Path(folder, "answers.csv"), **options)
        history = rehearse(session, everything[LABEL][~apart], everything[apart], min(budget, 80))
    show_figure(
        stopping_figure(history),
        "stopping",
        "The two signals during the rehearsal. The dashed line is the true AUC.",
        "Two line charts against the number of answers: pairs reordered, and AUC with its interval.",
    )
    say("At the end of the rehearsal, the labeller shows this under its buttons:")
    display(HTML(row_html(session) + status_html(session, budget)))

# %% [markdown]
# ## The labeller
#
# It appears here when the notebook runs in JupyterLab. Click a button, or click the row and press the key
# that a button shows. When you are done, `alauc suggest FILE --label COLUMN --ranked ranked.csv` writes the
# whole table, ranked by a model of all your answers.

# %%
alauc.Labeller(
    file or example_table(n_labelled=10), label, budget, answers=answers, **options, **reading_in(globals())
)
