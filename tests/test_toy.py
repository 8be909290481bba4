import numpy as np
import pytest

import alauc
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
