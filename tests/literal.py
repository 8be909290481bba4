"""The paper's formulas as written: double sums in float64, over models that libsvm trains from cold."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit
from sklearn.svm import SVC


def logistic(scores, labels, calibration):
    """Slope and intercept, by SciPy."""
    P, N = labels.sum(), (1 - labels).sum()
    t = labels if calibration == "weka" else np.where(labels, (P + 1) / (P + 2), 1 / (N + 2))
    mean, deviation = scores.mean(), scores.std(ddof=1)
    design = np.c_[(scores - mean) / deviation, np.ones(len(scores))]
    ridge = np.array([1e-8, 0])

    def loss(w):
        z = design @ w
        return ridge @ w**2 - t @ log_expit(z) - (1 - t) @ log_expit(-z)

    def gradient(w):
        z = design @ w
        return 2 * ridge * w + ((1 - t) * expit(z) - t * expit(-z)) @ design

    def hessian(w):
        z = design @ w
        return np.diag(2 * ridge) + design.T * (expit(z) * expit(-z)) @ design

    a, b = minimize(loss, [1.0, 0.0], jac=gradient, hess=hessian, method="trust-exact", tol=1e-13).x
    return a / deviation, b - a * mean / deviation


def train(svm, X, rows, labels):
    """Every row's score and log-odds."""
    settings = {name: getattr(svm, name) for name in ("kernel", "gamma", "C", "degree", "coef0")}
    if svm.scaling == "labelled":
        low, span = X[rows].min(0), np.ptp(X[rows], axis=0)
        X = np.where(span > 0, (X - low) / np.where(span > 0, span, 1), 0)
    h = SVC(tol=1e-8, **settings).fit(X[rows], labels).decision_function(X).round(7)
    slope, intercept = logistic(h[rows], np.asarray(labels), svm.calibration)
    return h, slope * h + intercept


def below(scores):
    """Entry (i, j) is 1 if j ranks below i, and a half for a tie between two rows."""
    return (np.sign(scores[:, None] - scores) + 1 - np.eye(len(scores))) / 2


def utilities(svm, state, candidates):
    """Each sampler's objective for each candidate; higher is better."""
    U, truth = state.pool, state.truth
    h, z = train(svm, state.X, state.labeled, state.labels)
    own = expit(z)
    p = own if truth is None else truth
    by_h = (h[U] > 0) * 1.0
    labels = by_h if truth is None else (truth[U] > 0.5) * 1.0
    names = ("ers", "ers-true-weights", "estauc", "rar", "rar-literal", "margin")
    found = {name: np.zeros(len(candidates)) for name in names}
    for i, x in enumerate(candidates):
        for y in (0, 1):
            h_xy, z_xy = (v[U] for v in train(svm, state.X, [*state.labeled, x], [*state.labels, y]))
            q = expit(z_xy) if truth is None else truth[U]
            not_q = expit(-z_xy) if truth is None else 1 - q
            weight, own_weight = (p[x], own[x]) if y else (1 - p[x], 1 - own[x])
            likelihood, order = q @ log_expit(z_xy) + not_q @ log_expit(-z_xy), below(h_xy)
            found["ers"][i] += own_weight * likelihood
            found["ers-true-weights"][i] += weight * likelihood
            found["estauc"][i] += weight * (q @ order @ not_q)
            found["rar"][i] += weight * (labels @ order @ (1 - labels))
            found["rar-literal"][i] += weight * (by_h @ order @ (1 - by_h))
            found["margin"][i] += weight * (labels @ (order * (h[U][:, None] - h[U])) @ (1 - labels))
    return found
