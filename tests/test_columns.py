"""What a column is taken for, and that an odd one never stops a run."""

from datetime import time
from decimal import Decimal
from itertools import product

import numpy as np
import pandas as pd
import pytest
from messy import customers

import alauc
from alauc.files.kinds import infer_kind
from alauc.labelling.sheet import Reading, Sheet

N = 60
FRAME = customers(N)[0][["visits", "label"]]


def phrases(words, gap):
    return [gap.join(three) for three in product(words, repeat=3)][:N]


def sheet(**columns):
    return Sheet(FRAME.assign(**columns), "label", Reading())


KINDS = {
    "three words": (phrases(["slow", "kind", "torn", "box"], " "), "text"),
    "single words": (phrases(["re", "con", "ment", "al"], ""), "text"),
    "Chinese": (phrases(["天气", "下雨", "很冷", "3天"], ""), "text"),
    "Thai": (phrases(["ช้า", "ดี", "มาก", "ส่ง"], ""), "text"),
    "many repeated phrases": (
        [" ".join(p) for p in product("abcdef", repeat=3)] * 9,
        "text",
    ),
    "codes that repeat": ([f"b{i % 40}-x" for i in range(N)], "category"),
    "codes": ([f"R{i}" for i in range(N)], "id"),
    "codes of letters": (phrases(["QX", "ZK", "WJ", "VB"], ""), "id"),
    "numbered": ([f"Patient {i}" for i in range(N)], "id"),
    "numbered in Chinese": ([f"客户{i}" for i in range(N)], "id"),
    "addresses": ([f"{name}@example.org" for name in phrases(["an", "bob", "cy", "d"], ".")], "id"),
    "links": ([f"https://example.org/{name}" for name in phrases(["an", "bob", "cy", "d"], "-")], "id"),
}


@pytest.mark.parametrize("case", KINDS)
def test_words_are_text_and_only_identifiers_are_left_out(case):
    cells, kind = KINDS[case]
    assert infer_kind(pd.Series(cells, name="side")) == kind


@pytest.mark.parametrize(
    "usual, n_odd, kind, use",
    [
        ([str(i * i % 37) for i in range(N)], 1, "numeric", "read as blank"),
        ([f"2024-03-{i % 28 + 1:02}" for i in range(N)], 3, "date", "read as blank"),
        (["1", "2", "3"] * 20, 2, "category", "its kind is category"),
        ([str(i * 7) for i in range(N)], 20, "category", "its kind is category"),
    ],
)
def test_odd_cells_become_gaps_or_make_a_category(usual, n_odd, kind, use):
    side = usual[:-n_odd] + [f"{i}-{i + 1}b" for i in range(n_odd)]
    found = sheet(side=side)
    assert found.kinds["side"] == kind and found.features["side"].isna().sum() == n_odd * ("blank" in use)
    summary = alauc.suggest(FRAME.assign(side=side), "label", n=2).attrs["summary"]
    assert f"except for '0-1b' on row {N - n_odd}" in summary and use in summary


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_no_kind_of_side_column_stops_a_run():
    sides = {
        "bytes": [bytes([255, i]) for i in range(N)],
        "mixed": [[1, "a", None, 2.5, pd.Timestamp("2024"), True][i % 6] for i in range(N)],
        "ragged": [[1.0] * (i % 4) for i in range(N)],
        "empty lists": [[]] * N,
        "dicts": [{"a": i} for i in range(N)],
        "times": [time(i % 24) for i in range(N)],
        "decimals": [Decimal(i) / 8 for i in range(N)],
        "far dates": ["0001-01-01", "9999-12-31", "2024-01-01"] * 20,
        "same words": [f"see the note on page {i}" for i in range(N)],
        "zones": ["2024-01-01T10:00+01:00", "2024-07-01 10:00", "n/a"] * 20,
        "huge": ["1e999", "-inf", "3"] * 20,
        "periods": pd.period_range("2020-01", periods=N, freq="M"),
        "signs": [chr(0x1F600 + i) for i in range(N)],
    }
    assert len(alauc.suggest(FRAME.assign(**sides), "label", n=3)) == 3


@pytest.mark.parametrize("form", ["[{}, {}]", "[ {}\n  {} ]", "{{{},{}}}", "({}, {})"])
def test_lists_of_numbers_in_text_are_numbers(form):
    vectors = np.random.default_rng(0).normal(size=(N, 2)) * [1, 1e-9]
    found = sheet(v=["", "n/a", "[1, 2, 3]", *(form.format(*row) for row in vectors[3:])])
    vectors[:3] = np.nan
    np.testing.assert_array_equal(found.features[["v[0]", "v[1]"]], vectors)
    assert found.notes == [
        "Column 'v' holds lists of 2 numbers except for '[1, 2, 3]' on row 2, read as blank."
    ]


@pytest.mark.parametrize("name", ["a.xlsx", "a.parquet", "a.csv"])
@pytest.mark.parametrize("other, amounts", [("37,4", [3130, 950]), ("37.4", [3.13, 950]), ("a", [3.13, 950])])
def test_other_columns_settle_a_point_before_three_digits(name, other, amounts, tmp_path):
    frame = pd.DataFrame({"amount": ["3.130", "950"], "other": other, "y": ["no", "yes"]})
    getattr(frame, {"xlsx": "to_excel", "parquet": "to_parquet", "csv": "to_csv"}[name[2:]])(tmp_path / name)
    assert Sheet(tmp_path / name, "y", Reading()).features["amount"].tolist() == amounts


def test_a_true_number_among_typed_ones_keeps_its_value():
    found = sheet(side=pd.Series([2.125, "1.200", "3,5"] * 20, dtype=object))
    assert found.features["side"].tolist()[:3] == [2.125, 1200, 3.5]


def read_as_tsv(folder, **columns):
    pd.DataFrame(columns).assign(y="").to_csv(folder / "a.tsv", sep="\t", index=False)
    return Sheet(folder / "a.tsv", "y", Reading())


@pytest.mark.parametrize(
    "columns, second",
    [
        ({"x": ["7", "1.250"] * 600, "z": ["1"] * 1199 + ["2.5"]}, 1.25),
        ({"x": ["7", "1.250"], "z": ["1e-3", "2.5e-4"]}, 1.25),
        ({"x": ["05/06/2024", "01/02/2024"] * 20 + ["13/01/2024 (late)"]}, None),
        ({"x": [f"{d:02}/02/2024" for d in range(12)][1:] * 2 + ["02/13/2024 or so"]}, "2024-02-02"),
        ({"x": ["01/02/2024"] * 9}, None),
        ({"x": ["01/02/2024", "03/04/2024", *["pending"] * 4]}, "03/04/2024"),
    ],
    ids=["a late point", "an exponent", "an odd day", "an odd month", "constant", "a category"],
)
def test_two_readings_stop_no_run_if_they_are_settled_or_do_not_matter(columns, second, tmp_path):
    value = read_as_tsv(tmp_path, **columns).features["x"].iloc[1]
    assert second is None or str(value).startswith(str(second))


def test_a_thousands_mark_that_comes_late_is_not_taken_for_a_decimal_point(tmp_path):
    amounts = ["250"] * 1200 + ["1.250"]
    assert read_as_tsv(tmp_path, x=amounts, z="1,5").features["x"].iloc[-1] == 1250
    with pytest.raises(ValueError, match="'1.250' could have.*--decimal"):
        read_as_tsv(tmp_path, x=amounts)
