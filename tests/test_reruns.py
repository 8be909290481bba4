import numpy as np
import pytest
from made_up_curves import made_up_curves

from alauc.experiment.summary import summarize
from alauc.present import reruns as views
from alauc.studies import reruns

GAINS = {"estauc": 0.04, "closest": 0.03, "ers": 0.02, "rans": 0.01, "random": 0.0}


def seeds(n, **options):
    return {seed: summarize(made_up_curves(GAINS, seed=seed, **options)) for seed in range(n)}


@pytest.fixture
def ran(monkeypatch):
    asked = []
    monkeypatch.setattr(reruns, "run", lambda _, seed: asked.append(seed) or made_up_curves(GAINS, seed=seed))
    return asked


def test_only_missing_seeds_are_added_and_they_read_back(ran, tmp_path):
    path = tmp_path / "reruns.csv"
    assert list(reruns.extend(path, 2)) == [0, 1]
    assert list(reruns.extend(path, 3)) == [2] and ran == [0, 1, 0, 2]
    for stored, fresh in zip(reruns.read(path).values(), seeds(3).values(), strict=True):
        np.testing.assert_allclose(views.footers(stored), views.footers(fresh), atol=1e-5)


def test_seeds_are_not_added_to_those_of_another_experiment(ran, tmp_path):
    path = tmp_path / "reruns.csv"
    reruns.write(path, {0: summarize(made_up_curves(GAINS | {"estauc": 0.1}))})
    with pytest.raises(ValueError, match="not today's main run"):
        list(reruns.extend(path, 2))
    assert list(reruns.read(path)) == [0]


def test_another_format_is_refused(tmp_path):
    (tmp_path / "reruns.csv").write_text("format,seed\n2,0\n")
    with pytest.raises(ValueError, match="format 1"):
        reruns.read(tmp_path / "reruns.csv")


def test_firsts_are_counted_seed_by_seed():
    upset = summarize(made_up_curves(GAINS | {"ers": 0.06}))
    counts = views.first_counts(seeds(2) | {2: upset})
    assert (counts.loc["estauc"] == 2).all() and (counts.loc["ers"] == 1).all()
    assert "ESTAUC had the best average in 2 of the runs and ERS in 1" in views.firsts_sentence(
        seeds(2) | {2: upset}
    )
    assert "in 2 of the 3." in views.sweeps_sentence(seeds(2) | {2: upset})


def test_the_trials_needed_give_the_stated_power():
    lead, spread = 0.05, 0.2
    runs = views.trials_needed(lead, spread) / views.TRIALS_A_SEED
    means = np.random.default_rng(0).normal(lead, spread, (4000, int(runs))).mean(1)
    assert (means > 1.96 * spread / np.sqrt(runs)).mean() == pytest.approx(views.POWER, abs=0.03)
    assert views.trials_needed(-0.01, spread) == np.inf


def test_the_spread_is_that_of_one_runs_lead():
    runs = seeds(60, noise=0.05, folds=2, repeats=1)
    lead, spread = views.gap(runs, "estauc", "closest")
    assert lead.low < 0.2 < lead.high
    assert spread == pytest.approx(
        np.std([s.lead("estauc", "closest").value for s in runs.values()]), rel=0.2
    )
