"""From labels to a posterior: the kernel's settings, then inference, exact or of low rank."""

import numpy as np
from scipy.linalg import cholesky

from alauc.learn.gp.basis import Array, Basis, Points
from alauc.learn.gp.inference import Climb, Sites, inverse_root, times_root
from alauc.learn.gp.kernel import CURVED, Kernel, usual_settings
from alauc.learn.gp.posterior import Fit, scores_from

STEPS, SWEEPS = 16, 7
TUNED_ON = (250, 600)  # labels that decide the settings: the least and the most, where there are more
RANKS = (400, 1_000)  # past this many labels, f is described by its values at that many of them
A_RARE_ROW = 8  # is worth this many rows in all: further rows of the common class add little


def fit_labels(basis: Basis, points: Points, labels: Array) -> Fit:
    if len(labels) == 0:
        return Fit(Kernel(basis, usual_settings(basis)), points, np.zeros(0), np.zeros((0, 0)), np.zeros(0))
    useful = A_RARE_ROW * np.bincount(labels, minlength=2).min()
    if len(labels) <= np.clip(useful, *TUNED_ON):
        return _tuned(basis, points, labels)
    order = _classes_in_turn(labels)
    some = order[: np.clip(useful, *TUNED_ON)]
    kernel = _tuned(basis, points[some], labels[some]).kernel
    if len(labels) <= np.clip(useful, *RANKS):
        return exact_fit(kernel, points, labels)
    return low_rank_fit(kernel, points, labels, points[order[: np.clip(useful, *RANKS)]])


def exact_fit(kernel: Kernel, points: Points, labels: Array) -> Fit:
    K, sites = kernel(points, points), Sites(labels)
    root, weights = sites.solve(K.copy())
    for _ in range(SWEEPS):
        sites.match(*sites.left_out(weights, (root * root).sum(0)))
        root, weights = sites.solve(K.copy())
    return _exact(kernel, points, sites, root, weights)


def low_rank_fit(kernel: Kernel, points: Points, labels: Array, anchors: Points) -> Fit:
    """Every label informs f at the anchors. What those leave unexplained counts as noise (FITC)."""
    whiten, sites = inverse_root(kernel(anchors, anchors), 1e-5), Sites(labels)
    features = times_root(kernel(points, anchors), whiten)  # f = features @ β, and β is standard normal
    unexplained = np.maximum(kernel.diagonal(points) - np.vecdot(features, features), 0)
    for sweep in range(SWEEPS + 1):
        weighted = features * np.sqrt(sites.precision)[:, None]
        root = inverse_root(weighted.T @ weighted, 1.0)  # of β's covariance
        beta = root.T @ (root @ (sites.shift @ features))
        if sweep < SWEEPS:
            spread = times_root(features, root)
            variance = np.vecdot(spread, spread)
            kept = 1 - variance * sites.precision  # a row's own site is taken out
            mean, variance = (features @ beta - variance * sites.shift) / kept, variance / kept
            sites.match(mean, variance, unexplained)
    learnt = (1 + 1e-9) * np.eye(len(anchors)) - root.T @ root
    lower = cholesky(learnt[::-1, ::-1])[
        ::-1, ::-1
    ]  # factored from the last row up, so the product is triangular
    root = np.asfortranarray(lower @ whiten)
    return Fit(kernel, anchors, beta @ whiten, root, scores_from(mean, variance + unexplained))


def _tuned(basis: Basis, points: Points, labels: Array) -> Fit:
    """Alternates a sweep of expectation propagation with a step up the settings' posterior."""
    settings, sites, bag = usual_settings(basis), Sites(labels), points.bag_products(points)
    settings[CURVED] += 2.0  # from a flat start, no gradient leads to an interaction
    climb = Climb(np.full(len(settings), 0.45), longest=1.0)
    for step in range(STEPS + 1):
        kernel = Kernel(basis, settings)
        K, curve = kernel.parts(points, points, bag)
        root, weights = sites.solve(K)
        if step == STEPS:
            break
        inverse = root.T @ root
        sites.match(*sites.left_out(weights, inverse.diagonal()))
        if step >= 2:  # the gradient means little until the sites have settled
            by_kernel = (np.outer(weights, weights) - inverse) / 2
            settings = settings + climb.step(kernel.gradient(points, bag, curve, by_kernel))
    return _exact(kernel, points, sites, root, weights)


def _exact(kernel: Kernel, points: Points, sites: Sites, root: Array, weights: Array) -> Fit:
    return Fit(kernel, points, weights, root, scores_from(*sites.left_out(weights, (root * root).sum(0))))


def _classes_in_turn(labels: Array) -> Array:
    """A shuffled order whose every beginning is as balanced as it can be."""
    shuffled = np.random.default_rng(0).permutation(len(labels))
    positive = labels[shuffled] == 1
    turn = np.where(positive, positive.cumsum(), (~positive).cumsum())
    return shuffled[turn.argsort(stable=True)]
