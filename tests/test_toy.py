import inspect
import re

import numpy as np
import pytest

import alauc
import alauc_core as core
from alauc.studies.core_listing import Listing, source_of
from alauc.studies.toy import Toy, two_clusters_a_class


def test_the_toys_posteriors_are_calibrated():
    _, y, p = two_clusters_a_class(40_000, seed=0)
    for low in np.arange(0, 1, 0.2):
        within = (low <= p) & (p < low + 0.2)
        assert y[within].mean() == pytest.approx(p[within].mean(), abs=0.03)


@pytest.mark.parametrize("name", alauc.PAPER_SAMPLERS)
def test_the_pictured_choice_is_the_samplers_own(name):
    toy = Toy(*two_clusters_a_class(80, seed=1)[:2], alauc.SVM(), n_labeled=10, n_candidates=20, seed=1)
    row, among, utility = toy.choice(name)
    assert row == alauc.SAMPLERS[name](toy.state()) and row in among
    assert utility is None or utility[among == row] == utility.max()


def test_a_listing_shows_each_helper_once_and_leaves_out_the_appendix():
    listing = Listing()
    assert listing.with_helpers(core.closest) == [core.closest, core.State.best]
    shown = listing.with_helpers(core.estauc)
    assert {core.State.candidates, core.expected, core.ordered_pairs} <= set(shown)
    assert core.State.best not in shown and core.in_order not in shown
    assert "in_order" in listing.skipped()


def test_a_listing_of_the_samplers_calls_nothing_that_it_neither_shows_nor_names():
    listing = Listing()
    shown = [f for name in alauc.PAPER_SAMPLERS for f in listing.with_helpers(alauc.SAMPLERS[name])]
    called = set(re.findall(r"(?<![\w.])(?:s\.)?(\w+)\(", "".join(map(source_of, shown))))
    ours = {name for name, f in (vars(core) | vars(core.State)).items() if inspect.isfunction(f)}
    assert called & ours <= {f.__name__ for f in shown} | set(listing.skipped())
