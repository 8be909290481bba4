"""Our samplers as pool strategies of scikit-activeml, which this module needs."""

from typing import Any

import numpy as np
from skactiveml.base import SingleAnnotatorPoolQueryStrategy
from skactiveml.utils import MISSING_LABEL, is_labeled

from alauc.experiment.trial import start_state
from alauc.learn.multiclass import for_classes
from alauc.learn.svm import SVM
from alauc.samplers.batch import pick_batch
from alauc.samplers.names import DEFAULT_SAMPLER, resolve
from alauc_core import Sampler


class Strategy(SingleAnnotatorPoolQueryStrategy):
    """One of our samplers as a pool strategy of scikit-activeml.

    Parameters
    ----------
    sampler : a name in `alauc.SAMPLERS`, or a function
    learner : the scikit-learn classifier whose AUC is to rise; `alauc.SVM()` if None
    missing_label, random_state : as everywhere in scikit-activeml
    """

    def __init__(
        self,
        sampler: str | Sampler = DEFAULT_SAMPLER,
        learner: Any = None,
        missing_label: Any = MISSING_LABEL,
        random_state: Any = None,
    ) -> None:
        super().__init__(missing_label=missing_label, random_state=random_state)
        self.sampler = sampler
        self.learner = learner

    def query(
        self, X: Any, y: Any, candidates: Any = None, batch_size: int = 1, return_utilities: bool = False
    ) -> Any:
        """Indices of the rows to label: into X, or into `candidates` if those are rows of features.

        Picks are random until two classes are labelled. Our samplers score only some rows, or none,
        so the utilities are 1 for the pick, 0 for other candidates and NaN for the rest.
        """
        X, y, candidates, batch_size, return_utilities = self._validate_data(
            X, y, candidates, batch_size, return_utilities, check_X_dict={"dtype": float}
        )
        rows, pool = self._transform_candidates(candidates, X, y, allow_only_unlabeled=True)
        first = 0
        if pool is None:
            first, X = len(X), np.vstack([X, rows])
            pool = np.arange(first, len(X))
        labeled = np.flatnonzero(is_labeled(y, self.missing_label_))
        classes, labels = np.unique(y[labeled], return_inverse=True)
        sampler = resolve(self.sampler, len(classes))
        if len(classes) < 2 or batch_size == 0:
            picks = self.random_state_.permutation(pool)[:batch_size]
        else:
            learner = for_classes(SVM() if self.learner is None else self.learner, len(classes))
            state = start_state(learner, X, labeled, labels, self.random_state_.randint(2**31 - 1), pool)
            picks = np.array(pick_batch(sampler, state, batch_size))
        if not return_utilities:
            return picks - first
        utilities = np.full((batch_size, len(X)), np.nan)
        utilities[:, pool] = 0
        for turn, row in enumerate(picks):
            utilities[turn, row], utilities[turn + 1 :, row] = 1, np.nan
        return picks - first, utilities[:, first:]
