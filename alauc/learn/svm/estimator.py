"""The SVM as a scikit-learn classifier."""

from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import expit, log_expit, softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from alauc.common.checks import check_choice, check_count
from alauc.learn.svm.cold import fit_libsvm
from alauc.learn.svm.incremental import IncrementalSVM
from alauc.learn.svm.kernels import KERNELS, Kernel, KernelRows
from alauc.learn.svm.logistic import CALIBRATIONS, fit_logistic
from alauc.learn.svm.rescaling import RescalingSVM
from alauc.learn.svm.scaling import SCALINGS, Range

Array = NDArray[Any]


class SVM(ClassifierMixin, BaseEstimator):
    """A soft-margin SVM whose probabilities are a logistic function of its scores.

    `fit` trains it once, with libsvm. `start` gives the incremental form that samplers query.
    Three or more classes are learnt one against the rest.

    Parameters
    ----------
    kernel : "rbf", "linear" or "poly"
    gamma : a positive number, or "scale" for 1 / (features × variance of X). In active learning
        X is the labelled rows and the pool together, so that the kernel stays fixed.
    C : the cost of a margin error
    calibration : "platt" (smoothed targets) or "weka" (hard targets, as SMO's -M option)
    degree, coef0 : the polynomial kernel is (gamma <x, x'> + coef0) ** degree
    scaling : "once" takes the features as they come, which in an experiment is as the encoder scaled them,
        once a trial. "labelled" scales each column to [0, 1] on the labelled rows at every fit, as Weka does.
    """

    wants_centring = True  # see `Encoder`

    def __init__(
        self,
        kernel: str = "rbf",
        gamma: float | str = "scale",
        C: float = 1.0,
        calibration: str = "platt",
        degree: int = 3,
        coef0: float = 0.0,
        scaling: str = "once",
    ) -> None:
        self.kernel = kernel
        self.gamma = gamma
        self.C = C
        self.calibration = calibration
        self.degree = degree
        self.coef0 = coef0
        self.scaling = scaling

    def start(self, X: Any, rows: Array, labels: Array, shared: dict[Any, Any]) -> IncrementalSVM:
        """The model trained on X[rows]. Models on the same X pool kernel rows through `shared`."""
        key = tuple(self.get_params().items())
        if key not in shared:
            X = (
                sparse.csr_array(X, dtype=float)
                if sparse.issparse(X)
                else np.ascontiguousarray(X, dtype=float)
            )
            kernel = self._kernel(X)
            shared[key] = (kernel, X) if self.scaling == "labelled" else KernelRows(kernel, X)
        if self.scaling == "labelled":
            kernel, X = shared[key]
            return RescalingSVM(kernel, X, self.C, self.calibration, rows, labels)
        return IncrementalSVM(shared[key], self.C, self.calibration, rows, labels)

    def fit(self, X: Any, y: Any) -> Self:
        X, y = validate_data(self, X, y, accept_sparse="csr", accept_large_sparse=False, dtype=float)
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        k = self.kernel_ = self._kernel(X)
        self.range_ = Range.of(X) if self.scaling == "labelled" else None
        X = self._scaled(X)
        targets = [codes == c for c in range(len(self.classes_))][len(self.classes_) == 2 :]
        weights, self.intercept_ = np.zeros((len(targets), len(y))), np.ones(len(targets))
        for c, target in enumerate(targets if len(self.classes_) > 1 else []):
            svc = fit_libsvm(X, target, self.C, kernel=k.kind, gamma=k.gamma, degree=k.degree, coef0=k.coef0)
            weights[c, svc.support_] = sparse.csr_array(svc.dual_coef_).toarray()[0]
            self.intercept_[c] = svc.intercept_[0]
        self.support_ = np.flatnonzero(weights.any(0))
        self.support_vectors_, self.dual_coef_ = X[self.support_], weights[:, self.support_]
        pairs = zip(self._scores(X).T, targets, strict=True)
        self.logistic_ = np.array(
            [fit_logistic(scores, target, self.calibration)[:2] for scores, target in pairs]
        )
        return self

    def decision_function(self, X: Any) -> Array:
        """The margin with two classes. With more, each class's log-odds, which are comparable."""
        scores = self._scores(self._validated(X))
        return scores[:, 0] if len(self.classes_) <= 2 else self._log_odds(scores)

    def predict_proba(self, X: Any) -> Array:
        z = self._log_odds(self._scores(self._validated(X)))
        return expit(np.hstack([-z, z])) if len(self.classes_) == 2 else softmax(log_expit(z), axis=1)

    def predict(self, X: Any) -> Array:
        scores = self.decision_function(X)
        return self.classes_[
            scores.argmax(1) if scores.ndim == 2 else (scores > 0) * (len(self.classes_) - 1)
        ]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _validated(self, X: Any) -> Any:
        check_is_fitted(self)
        return self._scaled(validate_data(self, X, accept_sparse="csr", dtype=float, reset=False))

    def _scaled(self, X: Any) -> Any:
        return X if self.range_ is None else self.range_.scale(X, self.kernel_)

    def _scores(self, X: Any) -> Array:
        return self.kernel_.combine(self.dual_coef_, self.support_vectors_, X).T + self.intercept_

    def _log_odds(self, scores: Array) -> Array:
        return scores * self.logistic_[:, 0] + self.logistic_[:, 1]

    def _kernel(self, X: Any) -> Kernel:
        check_choice("kernel", self.kernel, KERNELS)
        check_choice("calibration", self.calibration, CALIBRATIONS)
        check_choice("scaling", self.scaling, SCALINGS)
        check_count("degree", self.degree, 1)
        gamma = self.gamma
        if gamma == "scale":
            variance = Range.of(X).scaled_variance(X) if self.scaling == "labelled" else _variance(X)
            gamma = 1 / (X.shape[1] * variance) if variance > 0 else 1.0
        for name, value in {"C": self.C, "gamma": gamma}.items():
            if not (isinstance(value, Real) and 0 < float(value) < np.inf):
                other = ' or "scale"' if name == "gamma" else ""
                raise ValueError(f"{name} must be a positive number{other}, not {value!r}.")
        if self.kernel == "poly" and self.coef0 < 0:
            raise ValueError(
                f"coef0 must not be negative, or the kernel is no inner product; got {self.coef0}."
            )
        return Kernel(self.kernel, float(gamma), self.degree, float(self.coef0))


def _variance(X: Any) -> float:
    return X.multiply(X).mean() - X.mean() ** 2 if sparse.issparse(X) else X.var()


# Weka's settings, with the kernel that the sensitivity notebook recovers.
PAPER_SVM = SVM(kernel="rbf", gamma=0.25, C=1.0, calibration="weka", scaling="labelled")
# The same, but faster: for studies that need many more trials than the paper's tables do.
SCALED_ONCE_SVM = SVM(kernel="rbf", gamma=0.25, C=1.0, calibration="weka", scaling="once")
