"""The Gaussian-process classifier: a latent function f with a normal prior, and P(+ | f) = Φ(f)."""

from alauc.learn.gp.estimator import GP

__all__ = ["GP"]
