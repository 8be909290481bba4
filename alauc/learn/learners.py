"""Learners by name, for the command line and notebook parameters."""

from collections.abc import Mapping
from typing import Any

from alauc.common.checks import check_choice
from alauc.learn.encoding import Encoder
from alauc.learn.gp import GP

DEFAULT_LEARNER = GP()  # for a user's table
LEARNERS = ("gp", "svm", "linear-svm", "logistic", "forest", "boosting", "naive-bayes")


def encoder_for(learner: Any, kinds: Mapping[Any, str] | None = None) -> Encoder:
    """The encoder, not yet fitted, that suits this learner on a user's table."""
    if isinstance(learner, GP):
        return Encoder("centred", kinds, text="ngrams")
    return Encoder("centred" if getattr(learner, "wants_centring", False) else "robust", kinds)


def named_learner(name: str) -> Any:
    """Each is imported only when named, since the SVM loads a compiler."""
    check_choice("learner", name, LEARNERS)
    if name == "gp":
        return GP()
    if name == "naive-bayes":
        from alauc.learn.bayes import NaiveBayes

        return NaiveBayes()
    if name == "logistic":
        from sklearn.linear_model import LogisticRegression

        return LogisticRegression(max_iter=1000)
    if name in ("forest", "boosting"):
        from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier

        return (RandomForestClassifier if name == "forest" else GradientBoostingClassifier)(random_state=0)
    from alauc.learn.svm import SVM

    return SVM(kernel="linear") if name == "linear-svm" else SVM(C=2.0)
