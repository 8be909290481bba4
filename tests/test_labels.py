import numpy as np
import pandas as pd
import pytest

from alauc.learn.labels import encode_labels


@pytest.mark.parametrize(
    "negative, positive, named",
    [
        (["no", "No "], ["yes", " Yes"], "yes"),
        ([2, "2"], [9, 9.0], 9),
        ([-1, "−1"], [1, "+1"], 1),
        (["false", False], ["TRUE", True], "TRUE"),
        ([0, "0.0"], [1, "1,0"], 1),
        (["NA", "NA"], ["None", "None"], "None"),
        (["not spam", "Not spam"], ["spam", "spam"], "spam"),
    ],
)
def test_spellings_of_two_classes(negative, positive, named):
    codes, classes = encode_labels([*negative, *positive, None, "", "  ", np.nan, "Skip"])
    assert codes.tolist() == [0, 0, 1, 1, -1, -1, -1, -1, -1]
    assert len(classes) == 2 and classes[1] == named


def test_the_rarer_word_is_positive_unless_told():
    y = ["fault"] + ["ok"] * 5
    assert encode_labels(y)[1] == ["ok", "fault"]
    assert encode_labels(y, positive="OK")[1] == ["fault", "ok"]
    with pytest.raises(ValueError, match="'falt' is not among"):
        encode_labels(y, positive="falt")


@pytest.mark.parametrize(
    "y, stray",
    [
        (["yes", "no"] * 10 + ["yse"], "'yse' .on row 20"),
        (["yes", "no"] * 10 + ["yse"] * 2, "'yse' .on row 20 and 1 more"),
        (["yes", "yes", "yse"], "'yse' .on row 2"),
        (["yes", "no"] * 10 + ["y"] * 5, "'y' .on row 20"),
        (["cat", "dog", "horse"] * 20 + ["hrose"] * 4, "'hrose' .on row 60"),
    ],
)
def test_a_stray_label_is_named_with_its_row(y, stray):
    with pytest.raises(ValueError, match=stray):
        encode_labels(y)


@pytest.mark.parametrize(
    "sought, other",
    [
        ("include", "exclude"),
        ("Relevant", "irrelevant"),
        ("accept", "reject"),
        ("spam", "ham"),
        ("fraud", "ok"),
    ],
)
def test_the_word_for_what_is_sought_is_positive_however_common(sought, other):
    assert encode_labels([sought] * 5 + [other])[1] == [other, sought]


def test_a_column_of_measurements_is_not_labels():
    with pytest.raises(ValueError, match="30 different values"):
        encode_labels(np.linspace(0, 1, 30))


def test_real_classes_are_not_strays():
    assert encode_labels(["grade 1"] * 30 + ["grade 2"] * 5 + ["grade 3"] * 4)[0].max() == 2
    assert encode_labels(["yes", "no", "maybe"] * 5)[1] == ["maybe", "no", "yes"]
    assert encode_labels(["a", "a", "b", "b", "c"], classes=["a", "b", "c"])[0].tolist() == [0, 0, 1, 1, 2]
    assert encode_labels(["play", "skip"], positive="skip")[0].tolist() == [0, 1]


def test_a_positive_class_stands_against_the_rest():
    codes, classes = encode_labels(pd.Series(["a", "b", "c"] * 2, dtype="category"), positive="b")
    assert codes.tolist() == [0, 1, 0] * 2 and classes == ["not b", "b"]
