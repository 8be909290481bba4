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
# end is a good *ranking*? A rule for that choice is a **sampler**. This page puts the paper's eight
# samplers in front of one small problem, and shows which point each picks and why.

# %%
import inspect

import numpy as np
import pandas as pd

import alauc
import alauc_core
from alauc.present.notebook import check_parameters, provenance, say, show_figure, show_table
from alauc.present.plots import learning_curves
from alauc.present.style import sampler_title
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
X, y, truth = two_clusters_a_class(n_points, seed)
learner = alauc.SVM(gamma=gamma)
toy = Toy(X, y, learner, n_labeled, n_candidates, seed)
state = toy.state()
h = state.model.scores(np.arange(n_points))
p = state.model.posteriors(np.arange(n_points))
choices = {name: toy.choice(name) for name in alauc.PAPER_SAMPLERS}


def show_choice(name, caption, utility_name="Utility"):
    title, (row, among, _) = sampler_title(name), choices[name]
    alt = f"{title} considers {len(among)} pool points and picks one whose score is {h[row]:.2f}."
    show_figure(plot_choice(toy, name, utility_name), name, f"**{title}.** {caption}", alt)


# %% [markdown]
# ## The problem
#
# A few examples, the set $L$, have labels. The rest are the pool $U$. A support vector machine trained on
# $L$ gives every example a score $h(x)$, higher for those it thinks positive, and a logistic curve turns
# the score into a probability $\hat P(+ \mid x)$.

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
# The ranking is judged by the area under the ROC curve, **AUC**: of all pairs of a positive and a
# negative, the share in which the positive scores higher. A tie counts half. Guessing gives 0.5, and a
# perfect ranking 1.
#
# $$\text{AUC} = \frac{1}{|P|\,|N|} \sum_{a \in P} \sum_{b \in N} I\left(h(a) > h(b)\right)$$

# %%
U = state.pool
pairs = y[U].sum() * (1 - y[U]).sum()
say(
    f"The pool has {pairs:,} such pairs, and this model gets {alauc_core.ordered_pairs(h[U], y[U]):,.0f} "
    f"right: an AUC of **{alauc_core.auc(h[U], y[U]):.3f}**. Ranking by the true probabilities, which we "
    f"know because we made the data, gives {alauc_core.auc(truth[U], y[U]):.3f}. Labels are spent to close "
    "that gap."
)

# %% [markdown]
# ## Ask at random, or where the model is unsure
#
# **Random** draws any point of the pool, and is the baseline for all the others.
#
# $$x \sim \operatorname{Uniform}(U)$$

# %%
show_choice(
    "random",
    "Each picture shows the same points twice: in the plane, and in order of score. The marks along the foot "
    "of the right panel are the labelled points and the pool.",
)

# %% [markdown]
# **Closest**, also called uncertainty sampling, takes the point nearest the boundary:
#
# $$\underset{x \in U}{\operatorname{argmin}} \; |h(x)|$$

# %%
show_choice("closest", "Darker points have higher utility.", "−|h(x)|")

# %% [markdown]
# **Random-CS** is a blend of the two. It keeps the *candidates*, the points that Closest likes best, and
# draws one of them.
#
# $$x \sim \operatorname{Uniform}(\text{candidates})$$

# %%
show_choice("random-cs", f"It draws among the {len(choices['random-cs'].among)} scores nearest zero.")

# %% [markdown]
# ## Ask where the ranking is wrong
#
# AUC is lost wherever a negative outranks a positive, so two of the paper's samplers go looking for such
# negatives. Let $x_\ell$ be the labelled positive with the lowest score. **Rank Climbing (RANC)** takes
# the pool point just above it:
#
# $$\underset{x \in U:\ h(x) > h(x_\ell)}{\operatorname{argmin}} \; h(x)$$

# %%
show_choice("ranc", "Only points that outrank the lowest labelled positive are considered.", "−h(x)")

# %% [markdown]
# Let $x_u$ be the labelled negative with the highest score. **Rank Sampling (RANS)** draws a point from
# the stretch of the ranking where the labelled classes overlap. If that stretch is empty it is widened,
# one labelled example each way at a time.
#
# $$x \sim \operatorname{Uniform}\left\{x \in U : h(x_\ell) < h(x) < h(x_u)\right\}$$

# %%
lowest_positive, highest_negative = (
    h[state.labeled[state.labels == 1]].min(),
    h[state.labeled[state.labels == 0]].max(),
)
overlaps = ((lowest_positive < h[U]) & (h[U] < highest_negative)).any()
show_choice(
    "rans",
    f"The lowest labelled positive scores {lowest_positive:.2f} and the highest labelled negative "
    f"{highest_negative:.2f}. "
    + ("The draw is among the points between them." if overlaps else "So the stretch had to be widened."),
)

# %% [markdown]
# ## Look one label ahead
#
# The other three samplers ask what a label would *do*. For each candidate $x$ they train two models,
# $h_{x-}$ and $h_{x+}$, one for each answer it could get. They give each model a value $V$ and weight the
# two by the chance of that answer:
#
# $$\underset{x}{\operatorname{argmax}} \sum_{y \in \{-, +\}} \hat P(y \mid x) \; V(h_{xy})$$

# %%
show_figure(
    plot_look_ahead(toy, choices["estauc"].row),
    "look-ahead",
    f"**Two futures of one candidate.** One query here trains {2 * len(choices['estauc'].among)} such "
    "models. That is the cost which an [incremental SVM](speed.ipynb) cuts.",
    "The boundary bends one way if the circled point turns out negative, and the other way if positive.",
)

# %% [markdown]
# They differ only in $V$. **Error-Reduction Sampling (ERS)**, by Roy and McCallum, values a model for
# being sure of the pool. Its $V$ is minus the entropy of the model's own probabilities:
#
# $$V = \sum_{x' \in U} \sum_{y'} \hat P_{xy}(y' \mid x') \log \hat P_{xy}(y' \mid x')$$

# %%
show_choice("ers", "The pick is expected to leave the model most confident.", "−(expected entropy)")

# %% [markdown]
# **Maximizing Estimated AUC (ESTAUC)** is the paper's main proposal. It counts the pairs that the new
# model would order correctly. The pool's labels are unknown, so probabilities stand in for them. Write
# $x'' \prec x'$ when $h_{xy}$ ranks $x''$ below $x'$:
#
# $$V = \sum_{x'' \prec x'} \hat P_{xy}(+ \mid x') \; \hat P_{xy}(- \mid x'')$$

# %%
show_choice("estauc", "The pick is expected to put most pairs in order.", "Expected pairs in order")

# %% [markdown]
# **Rank Reinforcing (RAR)** counts pairs too, but takes today's predictions for the pool's labels. It
# therefore favours the label least likely to upset the present ranking, and ESTAUC settles its ties.
#
# $$V = \sum_{x'' \prec x'} I\left(h(x') > 0\right) \; I\left(h(x'') < 0\right)$$

# %%
show_choice("rar", "Zero would mean that neither answer upsets any pair.", "−(expected pairs upset)")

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
        "Point": row,
        "Score": h[row],
        "Estimated P(+)": p[row],
        "True P(+)": truth[row],
        "Answer": "positive" if y[row] else "negative",
        "Change in AUC": alauc_core.auc(after.model.scores(rest), y[rest]) - alauc_core.auc(h[rest], y[rest]),
    }
show_table(
    pd.DataFrame.from_dict(picks, orient="index").rename_axis("Sampler"),
    "picks",
    "**One query by each sampler.** The look-ahead samplers can only be as good as the estimated "
    "probabilities, which come from very few labels.",
    formats={
        "Score": "{:+.2f}",
        "Estimated P(+)": "{:.2f}",
        "True P(+)": "{:.2f}",
        "Change in AUC": "{:+.4f}",
    },
)

# %% [markdown]
# ## From one pick to a learning curve
#
# One pick is mostly luck. An experiment holds out a test fold, lets each sampler choose label after
# label from the same start, and averages the test AUC over many such trials. That is one call:

# %% tags=["show-code"]
curves = alauc.run(
    {"The toy": (X, y)},
    learner=learner,
    n_initial=n_labeled,
    n_queries=n_queries,
    n_candidates=n_candidates,
    folds=folds,
    repeats=repeats,
    seed=seed,
    n_jobs=1,
)

# %%
show_figure(
    learning_curves(curves, intervals=False),
    "race",
    "**Learning curves on the toy.** One toy settles nothing: the evidence is on the "
    "[UCI sets](uci.ipynb) and the [Gaussian sets](gaussian.ipynb).",
    "Mean test AUC against the number of labels, a line for each of the eight samplers.",
)
provenance(curves)

# %% [markdown]
# ## A sampler is a function
#
# Each formula above is a few lines of `alauc_core.py`. A sampler takes the state, which does not hold the
# pool's labels, and returns a row. Pass your own to `alauc.run` and it gets the same protocol.

# %%
say(f"```python\n{inspect.getsource(alauc_core.closest)}\n\n{inspect.getsource(alauc_core.estauc)}```")

# %% [markdown]
# Next, see [which of the paper's claims held](verdicts.ipynb), or [the sampler that we
# recommend](beyond.ipynb).
