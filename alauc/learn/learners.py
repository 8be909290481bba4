"""Learners by name, for the command line and notebook parameters."""

from typing import Any

from alauc.common.checks import check_choice
from alauc.learn.svm import SVM

DEFAULT_LEARNER = SVM(C=2.0)  # for a user's table; benchmarks/default_learner.py compares it with others
LEARNERS = ("svm", "linear-svm", "logistic", "forest", "boosting", "naive-bayes")


def named_learner(name: str) -> Any:
    check_choice("learner", name, LEARNERS)
    if name == "naive-bayes":
        from alauc.learn.bayes import NaiveBayes

        return NaiveBayes()
    if name == "logistic":
        from sklearn.linear_model import LogisticRegression

        return LogisticRegression(max_iter=1000)
    if name in ("forest", "boosting"):
        from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier

        return (RandomForestClassifier if name == "forest" else GradientBoostingClassifier)(random_state=0)
    return SVM(kernel="linear") if name == "linear-svm" else DEFAULT_LEARNER
