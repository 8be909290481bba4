# ---
# jupyter:
#   alauc:
#     section: Start
#     order: 20
#     nav: Tour of the samplers
#     tiny: {n_points: 60, n_queries: 5, folds: 2, repeats: 1}
#   kernelspec: {display_name: Python 3, language: python, name: python3}
# ---

# %% [markdown]
# # A tour of the samplers
#
# You have many examples and can afford to label few. Which should you label next, if what you want in the
# end is a good *ranking*? A rule for that choice is a **sampler**. This page takes the paper's eight in turn:
# first the formula, then the code that computes it, then a picture of its choice on one small problem.
#
# The code is printed from [alauc_core.py](../alauc_core.py), the file that every experiment runs. To try it,
# run `pip install .` in the project's folder, with Python 3.11 or later. Then `alauc report tour -p seed 1`
# builds this page on another problem.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns

import alauc
import alauc_core as core
from alauc.present.notebook import check_parameters, provenance, say, show_figure, show_table
from alauc.present.prose import listing
from alauc.present.style import RC, sampler_title, styles
from alauc.present.tables import signed
from alauc.studies.core_listing import Listing
from alauc.studies.toy import Toy, plot_choice, plot_look_ahead, plot_problem, two_clusters_a_class

# %% tags=["parameters"]
n_points = 200  # in the toy problem
n_labeled = 16  # of them, at the moment that the pictures show
n_candidates = 60  # points that a look-ahead sampler considers
gamma = 0.3  # of the SVM's RBF kernel
seed = 0  # another seed draws another toy
n_queries = 40  # in the closing race
folds = 5  # in the closing race
repeats = 4  # in the closing race

# %%
check_parameters(globals())
plt.rcParams.update(RC)
X, y, truth = two_clusters_a_class(n_points, seed)
learner = alauc.SVM(gamma=gamma)
toy = Toy(X, y, learner, n_labeled, n_candidates, seed)
state = toy.state()
U = state.pool
h = state.model.scores(np.arange(n_points))
p = state.model.posteriors(np.arange(n_points))
choices = {name: toy.choice(name) for name in alauc.PAPER_SAMPLERS}
code = Listing()


def show_sampler(name, caption, utility="Utility"):
    """Its code, with any helper that has not been shown yet, and then its picture."""
    code.show(alauc.SAMPLERS[name])
    title, (row, among, _) = sampler_title(name), choices[name]
    alt = f"{title} considers {len(among)} pool points and picks one whose score is {h[row]:.2f}."
    show_figure(plot_choice(toy, name, utility), name, f"**{title}.** {caption}", alt)


# %% [markdown]
# ## The problem
#
# Each example is positive (+) or negative (−). A few, the set $L$, have labels. The rest are the **pool**
# $U$. A support vector machine (SVM) trained on $L$ gives every example a **score** $h(x)$, which is above
# zero for those it thinks positive. A logistic curve turns the score into an estimated probability
# $\hat P(+ \mid x)$. To ask for one more label is to make a **query**.

# %%
show_figure(
    plot_problem(toy),
    "problem",
    f"**The toy.** Each class is two overlapping clusters. A sampler sees all {n_points} points but only "
    f"{n_labeled} labels.",
    "Left: two overlapping classes in the plane. Right: the same points, all grey but for a few labelled "
    "ones, and the SVM's boundary between them.",
)

# %% [markdown]
# ## How a ranking is judged
#
# The measure is **AUC**, the area under the ROC curve. Take every pair of a positive and a negative example:
# AUC is the share of those pairs in which the positive scores higher, and a tie counts half. Guessing gives
# 0.5, and a perfect ranking 1.
#
# Let $I(\cdot)$ be 1 if what stands inside is true, and else 0. Then a pair $a$, $b$ earns
#
# $$W(a, b) = I\left(h(a) > h(b)\right) + \frac{1}{2} I\left(h(a) = h(b)\right)$$
#
# With $P$ for the set of positives, $N$ for the negatives, and $|P|$ and $|N|$ for their sizes,
#
# $$\text{AUC} = \frac{1}{|P|\,|N|} \sum_{a \in P} \sum_{b \in N} W(a, b)$$
#
# The code gets that double sum from one sort, without visiting the pairs. It takes labels or, as one sampler
# will need, probabilities.

# %% tags=["hide-code"]
code.show(core.ordered_pairs)
P, N = h[U][y[U] == 1], h[U][y[U] == 0]
pair_by_pair = sum((a > b) + (a == b) / 2 for a in P for b in N)
say(
    f"The toy's pool has {len(P) * len(N):,} such pairs. Counted one by one, the SVM has "
    f"{pair_by_pair:,g} in order, and `ordered_pairs` gives {core.ordered_pairs(h[U], y[U]):,g}. That is an "
    f"AUC of **{core.auc(h[U], y[U]):.3f}**. Ranking by the true probabilities, which we know because we "
    f"made the data, gives {core.auc(truth[U], y[U]):.3f}. Labels are spent to close that gap."
)

# %% [markdown]
# ## Ask at random, or where the model is unsure
#
# A sampler is a function. It takes the state `s`, which is all that is known so far, and returns the number
# of one row of the pool. The pool's labels are not in the state.
#
# | In the code | In the formulas |
# |---|---|
# | `s.pool` | $U$ |
# | `s.labeled`, `s.labels` | $L$, and its labels as 1 and 0 |
# | `s.model.scores(rows)` | $h(x)$ |
# | `s.model.posteriors(rows)` | $\hat P(+ \mid x)$ |
#
# Each listing also has any helper that is new to it. One whose first argument is `self` belongs to the state.
# A § points to a section of the paper.
#
# **Random** draws any point of the pool, and is the baseline for all the others.
#
# $$x \sim \operatorname{Uniform}(U)$$

# %% tags=["hide-code"]
show_sampler(
    "random",
    "Each picture shows the same points twice: in the plane, and in order of score. The star is the pick. "
    "The marks along the foot of the second panel are the labelled points and the pool.",
)

# %% [markdown]
# **Closest**, also called uncertainty sampling, takes the point nearest the SVM's boundary:
#
# $$\underset{x \in U}{\operatorname{argmin}} \; |h(x)|$$
#
# A sampler that does not draw gives each point a **utility**, a number for how much it wants that label, and
# takes the point with the most. Here the utility is $-|h(x)|$.

# %% tags=["hide-code"]
show_sampler("closest", "Darker green is higher utility.", "Utility: −|h(x)|")

# %% [markdown]
# **Random-CS** blends the two (CS is for Closest sampling). It keeps the points nearest the boundary, called
# the **candidates**, and draws one of them. The paper keeps 100.
#
# $$x \sim \operatorname{Uniform}(\text{candidates})$$

# %% tags=["hide-code"]
show_sampler("random-cs", f"Here it draws among the {len(choices['random-cs'].among)} scores nearest zero.")

# %% [markdown]
# ## Ask where the ranking is wrong
#
# AUC is lost wherever a negative outranks a positive, so two of the paper's samplers go looking for such
# negatives. Let $x_\ell$ be the labelled positive with the lowest score. **Rank Climbing (RANC)** takes
# the pool point just above it, or the highest if none is above.
#
# $$\underset{x \in U:\ h(x) > h(x_\ell)}{\operatorname{argmin}} \; h(x)$$

# %% tags=["hide-code"]
show_sampler("ranc", "It considers the points that outrank the lowest labelled positive.", "Utility: −h(x)")

# %% [markdown]
# Let $x_u$ be the labelled negative with the highest score. **Rank Sampling (RANS)** draws a point from
# the stretch of the ranking where the labelled classes overlap. If that stretch is empty it is widened,
# one labelled example each way at a time.
#
# $$x \sim \operatorname{Uniform}\left\{x \in U : h(x_\ell) < h(x) < h(x_u)\right\}$$

# %% tags=["hide-code"]
low, high = h[state.labeled[state.labels == 1]].min(), h[state.labeled[state.labels == 0]].max()
overlaps = ((low < h[U]) & (h[U] < high)).any()
show_sampler(
    "rans",
    f"The lowest labelled positive scores {signed(low)}, and the highest labelled negative {signed(high)}. "
    + ("The draw is among the points between them." if overlaps else "So the stretch had to be widened."),
)

# %% [markdown]
# ## Look one label ahead
#
# The other three samplers ask what a label would *do*. For each candidate $x$ they train two models, one for
# each answer $y$ that it could get. Call such a model $h_{xy}$, and its probabilities $\hat P_{xy}$. They
# give each model a value $V$, and weight the two by the chance of that answer:
#
# $$\text{utility}(x) = \sum_{y \in \{-, +\}} \hat P(y \mid x) \; V(h_{xy})$$
#
# `s.model.look_ahead` trains those models, and returns what each makes of the pool: its scores, or its
# *log-odds* $z = \log(\hat P(+) / \hat P(-))$.

# %% tags=["hide-code"]
code.show(core.expected)
show_figure(
    plot_look_ahead(toy, choices["estauc"].row),
    "look-ahead",
    f"**Two futures of one candidate.** One query here trains {2 * len(choices['estauc'].among)} such "
    "models, so alauc [updates its SVM](speed.ipynb) and does not train it anew.",
    "The boundary bends one way if the circled point turns out negative, and the other way if positive.",
)

# %% [markdown]
# The three differ only in $V$. **Error-Reduction Sampling (ERS)**, by Roy and McCallum, values a model for
# being sure of the pool. Its $V$ is minus the *entropy*, or doubt, of the model's own probabilities:
#
# $$V = \sum_{a \in U} \sum_{c \in \{-, +\}} \hat P_{xy}(c \mid a) \log \hat P_{xy}(c \mid a)$$
#
# `s.truth` is `None` here. Only the [experiment on synthetic data](gaussian.ipynb) sets it, to hand the
# samplers the true probabilities.

# %% tags=["hide-code"]
show_sampler("ers", "The pick is expected to leave the model most sure.", "Utility: −(expected entropy)")

# %% [markdown]
# **Maximizing Estimated AUC (ESTAUC)** is the paper's main proposal. It counts the pairs that the new
# model would put in order. The pool's labels are unknown, so each pair counts by the chance that $a$ is
# positive and $b$ negative. $W_{xy}$ is the credit $W$ under the new model's scores.
#
# $$V = \sum_{a \ne b \in U} \hat P_{xy}(+ \mid a) \; \hat P_{xy}(- \mid b) \; W_{xy}(a, b)$$

# %% tags=["hide-code"]
show_sampler("estauc", "The pick is expected to put most pairs in order.", "Utility: expected pairs in order")

# %% [markdown]
# **Rank Reinforcing (RAR)** counts pairs too, but takes today's predictions for the pool's labels. It
# therefore favours the label least likely to upset the present ranking. ESTAUC settles its ties; `margins`
# is the paper's other way to settle them.
#
# $$V = \sum_{a, b \in U} I\left(h(a) > 0\right) \; I\left(h(b) \le 0\right) \; W_{xy}(a, b)$$

# %% tags=["hide-code"]
show_sampler(
    "rar",
    "The code counts down from the number of all such pairs, so zero means that neither answer upsets any.",
    "Utility: −(expected pairs upset)",
)

# %% tags=["hide-code"]
say(
    f"That is all eight. The code above also calls {listing(f'`{name}`' for name in code.skipped())}, from "
    "an appendix of [the core](../alauc_core.py) that only makes sorting and the logistic curve fast."
)

# %% [markdown]
# ## The eight picks
#
# We hold the hidden labels, so we can answer each query and see what it did to the AUC on the rest of
# the pool.

# %%
picks = {}
for name, (row, _, _) in choices.items():
    after = toy.state((row, y[row]))
    rest = after.pool
    picks[sampler_title(name)] = {
        "Score": h[row],
        "Estimated chance of +": p[row],
        "True chance of +": truth[row],
        "Answer": "positive" if y[row] else "negative",
        "Change in AUC": core.auc(after.model.scores(rest), y[rest]) - core.auc(h[rest], y[rest]),
    }
show_table(
    pd.DataFrame.from_dict(picks, orient="index").rename_axis("Sampler"),
    "picks",
    "**One query by each sampler.** The look-ahead samplers can only be as good as the estimated "
    "probabilities, which come from very few labels.",
    formats={
        "Score": signed,
        "Estimated chance of +": "{:.2f}",
        "True chance of +": "{:.2f}",
        "Change in AUC": lambda change: signed(change, 4),
    },
)

# %% [markdown]
# ## From one pick to a learning curve
#
# One pick is mostly luck. An experiment splits the examples into parts, called **folds**, and holds one out
# for testing. Each sampler then chooses label after label from the same start, and the AUC on the held-out
# fold is recorded after each. `alauc.run` does that for every fold, from several starts, and returns a row
# for each AUC.

# %% tags=["show-code"]
racers = ["estauc", "closest", "random"]  # a function of your own can stand here too
curves = alauc.run(
    {"The toy": (X, y)},
    racers,
    learner=learner,
    n_initial=n_labeled,
    n_queries=n_queries,
    n_candidates=n_candidates,
    folds=folds,
    repeats=repeats,
    seed=seed,
    n_jobs=1,
)

figure, ax = plt.subplots(figsize=(7, 3.8), layout="constrained")
tidy = curves.assign(Sampler=curves["sampler"].map(sampler_title))
colours = [style["color"] for style in styles(tidy["sampler"].unique()).values()]
sns.lineplot(tidy, x="n_labeled", y="auc", hue="Sampler", style="Sampler", palette=colours, errorbar=None)
ax.set(xlabel="Labelled examples", ylabel="Mean test AUC")
show_figure(
    figure,
    "race",
    "**Learning curves on the toy.** One toy settles nothing: see the [real data](uci.ipynb).",
    "Mean test AUC against the number of labels, a line for each sampler.",
)
provenance(curves)

# %% [markdown]
# Next, see [which of the paper's claims held](verdicts.ipynb), or [what our own sampler saves](beyond.ipynb).
