"""The SVM: its estimator, incremental model, solver, kernels and logistic map."""

from alauc.learn.svm.estimator import PAPER_SVM, SCALED_ONCE_SVM, SVM

__all__ = ["PAPER_SVM", "SCALED_ONCE_SVM", "SVM"]
