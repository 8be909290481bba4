import numpy as np
import pandas as pd
import pytest
from made_up_curves import made_up_curves
from scipy import stats

from alauc.experiment.summary import interval, mean_curves, ratio_interval, summarize

GAINS = {"good": 0.052, "random": 0.0, "bad": -0.1}


def test_statistics_of_curves_with_a_known_answer():
    summary = summarize(made_up_curves(GAINS, noise=0))
    rows = summary.by_dataset.loc["a"]
    assert rows["area"].tolist() == pytest.approx([1.04, 0, -2])
    assert rows["best_rank"].tolist() == rows["worst_rank"].tolist() == [1, 2, 3]
    assert rows["labels"].tolist() == [29, 34, 35]
    assert rows["censored"].tolist() == [False, False, True]
    assert summary.overall.loc["good", ["rank_wins", "ratio_wins", "area_wins"]].tolist() == [2, 2, 2]
    assert summary.lead("good", "bad").value == pytest.approx(3.04)
    assert ratio_interval(summary, "good") == pytest.approx([29 / 34] * 3)
    assert ratio_interval(summary, "bad").high == np.inf


def test_a_loss_gives_the_same_table_as_its_mirror_image():
    curves = made_up_curves(GAINS)
    gain = summarize(curves).by_dataset
    loss = summarize(curves.assign(error=1 - curves["auc"]), "error", higher_is_better=False).by_dataset
    pd.testing.assert_frame_equal(loss.assign(target=1 - loss["target"], final=1 - loss["final"]), gain)


def test_row_order_and_column_types_do_not_matter():
    curves = made_up_curves(GAINS)
    shuffled = curves.sample(frac=1, random_state=0).astype({"sampler": "category", "fold": "int8"})
    pd.testing.assert_frame_equal(summarize(shuffled).overall, summarize(curves).overall, check_like=True)


def test_samplers_are_compared_on_the_trials_and_sizes_they_share():
    curves = made_up_curves(GAINS, datasets=["a"])
    ragged = curves.query("not (sampler == 'good' and repeat == 2) and not (fold == 1 and n_labeled > 30)")
    expected = summarize(curves.query("repeat < 2 and n_labeled <= 30")).by_dataset
    pd.testing.assert_frame_equal(summarize(ragged).by_dataset, expected)
    assert set(expected["trials"]) == {8}


def test_curves_scored_every_few_labels_keep_their_area():
    sparse = made_up_curves(GAINS, noise=0).query("n_labeled % 5 == 0")
    assert summarize(sparse).overall.loc["good", "area"] == pytest.approx(1.04)


def test_interval_is_students_for_one_set_and_welchs_for_two():
    a, b = np.random.default_rng(0).normal(0, [[1], [3]], (2, 10))
    assert interval(a)[1:] == pytest.approx(stats.ttest_1samp(a, 0).confidence_interval())
    welch = stats.ttest_ind(a / 2, -b[:7] / 2, equal_var=False).confidence_interval()
    assert interval(a, b[:7])[1:] == pytest.approx(welch)


def test_copying_a_folds_repeats_narrows_no_interval():
    curves = made_up_curves(GAINS, repeats=1, noise=0.05)
    copied = pd.concat(curves.assign(repeat=repeat) for repeat in range(5))
    once, often = (summarize(c, level=0.9, unit="fold").overall for c in (curves, copied))
    pd.testing.assert_frame_equal(once, often)


def test_counting_folds_is_stricter_than_counting_trials():
    curves = made_up_curves({"good": 0.01, "random": 0}, repeats=30, noise=0)
    curves["auc"] += (curves["sampler"] == "good") * curves["fold"].map(
        {0: 0.03, 1: -0.03, 2: 0.03, 3: -0.03}
    )
    worst = [
        summarize(curves, level=0.95, unit=u).overall.loc["good", "worst_rank"] for u in ("trial", "fold")
    ]
    assert worst == [1, 2]


@pytest.mark.filterwarnings("error")
def test_one_fold_has_estimates_and_no_intervals():
    summary = summarize(made_up_curves(GAINS, folds=1, repeats=1))
    assert summary.overall["area"].notna().all() and summary.overall["area_low"].isna().all()
    assert np.isnan(ratio_interval(summary, "good").low)


def test_paired_differences_drop_the_folds_shared_offset():
    curves = made_up_curves(GAINS)
    plain, paired = (mean_curves(curves, relative_to=r).query("sampler == 'good'") for r in (None, "random"))
    assert paired["value"].tail(20).tolist() == pytest.approx([0.052] * 20, abs=0.002)
    assert (paired["high"] - paired["low"]).max() < (plain["high"] - plain["low"]).min() / 5


@pytest.mark.parametrize(
    "spoil, message",
    [
        (lambda c: c.query("sampler != 'random'"), "Unknown baseline 'random'"),
        (lambda c: c.drop(columns="auc"), "Unknown column 'auc'"),
        (lambda c: pd.concat([c, c]), "repeat a point"),
        (lambda c: c.assign(auc=c["auc"].mask(c.index == 3)), "missing or infinite"),
        (lambda c: c.query("not (dataset == 'b' and sampler == 'bad')"), "b has no curves for bad"),
        (lambda c: c.query("n_labeled == 15"), "share no trial"),
        (lambda c: c.head(0), "no curves"),
    ],
)
def test_unusable_curves_are_refused_by_cause(spoil, message):
    with pytest.raises(ValueError, match=message):
        summarize(spoil(made_up_curves(GAINS)))
