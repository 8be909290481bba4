"""Training from nothing, with libsvm."""

import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import SVC

Array = NDArray[Any]

MOST_STEPS = 10_000_000  # libsvm's own limit. scikit-learn sets none, and then some problems never end


def fit_libsvm(X: Any, y: Array, C: float, **kernel: Any) -> SVC:
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        svc = SVC(C=C, tol=1e-6, max_iter=MOST_STEPS, **kernel).fit(X, y)
    if svc.fit_status_:
        raise ValueError(
            f"The SVM with C={C:g} did not converge on {len(y):,} labelled rows. "
            "Lower C, or scale the features if they are large."
        )
    return svc


def solve_cold(gram: Array, y: Array, C: float) -> Array:
    """The bias, then β. `y` is ±1."""
    beta = np.zeros(len(y) + 1)
    if abs(y.sum()) == len(y):
        beta[0] = np.sign(y.sum())
    else:
        svc = fit_libsvm(gram, y, C, kernel="precomputed")
        beta[0], beta[1 + svc.support_] = svc.intercept_[0], svc.dual_coef_[0]
    return beta
