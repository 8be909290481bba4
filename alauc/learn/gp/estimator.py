"""The Gaussian process as a scikit-learn classifier."""

from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.special import expit, log_expit, softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from alauc.learn.gp.basis import Array, Basis
from alauc.learn.gp.fitting import fit_labels
from alauc.learn.gp.model import IncrementalGP, PointsOf
from alauc.learn.gp.posterior import Posterior, log_odds_from


class GP(ClassifierMixin, BaseEstimator):
    """A Gaussian-process classifier with nothing to tune.

    It scales the columns itself, and learns from the labels how much each matters, how far its effect
    bends, and how much the columns interact. Three or more classes are learnt one against the rest.
    `fit` trains it once. `start` gives the incremental form that samplers query.
    """

    most_labels = 20_000  # for `start`; ten times as many add little AUC (docs/performance.md)

    def start(self, X: Any, rows: Array, labels: Array, shared: dict[Any, Any]) -> IncrementalGP:
        """The model trained on X[rows], which may be none. Models on the same X share its scaling."""
        if PointsOf not in shared:
            shared[PointsOf] = PointsOf(X)
        return IncrementalGP(shared[PointsOf], rows, labels)

    def fit(self, X: Any, y: Any) -> Self:
        X, y = validate_data(self, X, y, accept_sparse="csr", dtype=float)
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        X = sparse.csr_array(X) if sparse.issparse(X) else X
        basis = Basis(X)
        points, classes = basis(X), range(len(self.classes_) == 2, len(self.classes_))
        self.posteriors_ = [Posterior(fit_labels(basis, points, (codes == c) * 1)) for c in classes]
        return self

    def decision_function(self, X: Any) -> Array:
        """The log-odds of the second class; with more classes, of each against the rest."""
        log_odds = self._log_odds(X)
        return log_odds[:, 0] if len(self.classes_) <= 2 else log_odds

    def predict_proba(self, X: Any) -> Array:
        z = self._log_odds(X)
        return expit(np.hstack([-z, z])) if len(self.classes_) == 2 else softmax(log_expit(z), axis=1)

    def predict(self, X: Any) -> Array:
        likeliest = self.predict_proba(X).argmax(1)
        return self.classes_[likeliest]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _log_odds(self, X: Any) -> Array:
        check_is_fitted(self)
        X = validate_data(self, X, accept_sparse="csr", dtype=float, reset=False)
        X = sparse.csr_array(X) if sparse.issparse(X) else X
        return log_odds_from(np.column_stack([p.score_history(X)[0] for p in self.posteriors_]))
