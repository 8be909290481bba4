"""Learners by name, for the command line and notebook parameters."""

from typing import Any

from alauc.learn.checks import check_choice
from alauc.learn.svm import SVM

LEARNERS = ("svm", "linear-svm", "logistic", "forest", "boosting")


def named_learner(name: str) -> Any:
    check_choice("learner", name, LEARNERS)
    if name == "logistic":
        from sklearn.linear_model import LogisticRegression

        return LogisticRegression(max_iter=1000)
    if name in ("forest", "boosting"):
        from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier

        return (RandomForestClassifier if name == "forest" else GradientBoostingClassifier)(random_state=0)
    return SVM(kernel="linear" if name == "linear-svm" else "rbf")
