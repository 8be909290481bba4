import gzip

import numpy as np
import pandas as pd
import pytest
from messy import customers
from openpyxl import load_workbook

import alauc
from alauc.files import readers, table
from alauc.files.parsing import Conventions, parse_columns
from alauc.files.readers import read_table
from alauc.files.writers import write_table

FRAME, _ = customers()
CLEAN = FRAME.to_csv(index=False)
HEADER, BODY = CLEAN.split("\n", 1)
SAVED_AS = {
    "semicolons": FRAME.to_csv(index=False, sep=";", decimal=",", date_format="%d.%m.%Y").encode(),
    "tabs": FRAME.to_csv(index=False, sep="\t").encode(),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "Windows-1252": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "UTF-16": FRAME.to_csv(index=False, sep="\t").encode("utf-16"),
    "title": f"Customers, March\n\n{CLEAN}".encode(),
    "padded title": f"Customers,,,,,\nExported by,Ann,,,,\n,,,,,\n{CLEAN}".encode(),
    "empty rows": f"{HEADER}\n\n,,,,,\n{BODY},,,,,\n  \n".encode(),
    "rule": f"{HEADER}\n--,-,-,,,\n{BODY}".encode(),
    "totals": f"{CLEAN}Total,99999,12,,,\n".encode(),
    "Mac line ends": CLEAN.replace("\n", "\r").encode(),
    "money": FRAME.assign(spend=FRAME["spend"].map("${:,.2f}".format)).to_csv(index=False).encode(),
    "US dates": FRAME.to_csv(index=False, date_format="%m/%d/%Y").encode(),
    "spaces": CLEAN.replace(",", ", ").encode(),
}


def picks(data):
    chosen = alauc.suggest(data, "label", n=4, sampler="closest")
    return chosen[["id", "city"]].map(str.strip).to_numpy().tolist(), chosen["alauc_score"].round(6).tolist()


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_csv_as_people_save_it_gives_the_same_picks(form, tmp_path):
    (tmp_path / "a.csv").write_bytes(SAVED_AS[form])
    assert picks(tmp_path / "a.csv") == picks(FRAME)


def test_xlsx_and_parquet_give_the_same_picks(tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        pd.DataFrame({"Notes": ["see the next sheet"]}).to_excel(book, sheet_name="notes", index=False)
        FRAME.to_excel(book, sheet_name="data", index=False, startrow=2, startcol=1)
    FRAME.set_index("id").to_parquet(tmp_path / "a.parquet")
    assert picks(tmp_path / "a.xlsx") == picks(tmp_path / "a.parquet") == picks(FRAME)


def test_gzip_and_json_give_the_same_picks(tmp_path):
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(SAVED_AS["semicolons"]))
    FRAME.to_json(tmp_path / "a.jsonl.gz", orient="records", lines=True, date_format="iso")
    FRAME.to_json(tmp_path / "a.json", orient="records", indent=2, date_format="iso")
    FRAME.to_json(tmp_path / "a.txt", orient="records", lines=True, date_format="iso")
    FRAME.to_parquet(tmp_path / "a.parquet")
    (tmp_path / "a.parquet.gz").write_bytes(gzip.compress((tmp_path / "a.parquet").read_bytes()))
    for name in ["a.csv.gz", "a.jsonl.gz", "a.json", "a.txt", "a.parquet.gz"]:
        assert picks(tmp_path / name) == picks(FRAME)


def test_arff_with_strings_dates_ranges_and_gaps(tmp_path):
    (tmp_path / "a.arff").write_text(
        "% note\n@RELATION r\n@attribute 'full name' string\n@attribute day date \"yyyy-MM-dd\"\n"
        "@attribute n integer [1,10]\n@attribute y {no,yes}\n@data\n'Lee, Ann',2024-01-31,3,yes\n?,?,?,?\n"
    )
    values = read_table(tmp_path / "a.arff").values
    assert values.iloc[0].tolist() == ["lee, ann", pd.Timestamp("2024-01-31", tz="UTC"), 3, "yes"]
    assert values.iloc[1].isna().all()


@pytest.mark.parametrize("width", [5, 600])
def test_sparse_arff(width, tmp_path):
    attributes = "".join(f"@attribute w{j} numeric\n" for j in range(width))
    labels = [f", {width} yes", "", f", {width} ?", f", {width} ?"]  # a sparse row omits the first level
    rows = "".join(f"{{{i % 2} {i + 1}, 3 1{labels[i % 4]}}}\n" for i in range(40))
    (tmp_path / "a.arff").write_text(f"@relation r\n{attributes}@attribute y {{no,yes}}\n@data\n{rows}")
    assert (read_table(tmp_path / "a.arff", "y").matrix is not None) == (width > 500)
    ranked = alauc.rank(tmp_path / "a.arff", "y")
    assert "20 labelled (10 'no', 10 'yes')" in ranked.attrs["summary"]
    assert (ranked.index[:15] % 2 == 1).all()  # rows count from 1


@pytest.mark.parametrize(
    "text, message",
    [
        ('a,label\n1,yes\n"2,5,no\n3,yes\n', "line 3 has an unclosed"),
        ('a,b,label\n1,2,yes\n3,"4, 5"\n6,7,no\n', "line 3 has 2 cells"),
        ("a,b,label\n1,2,yes\n3\n4,5\n6,7,no\n", "line 3 has 1 cells"),
        ('a,label\n"x\ny",yes\n"2,no\n"3",yes\n', "line 4 has an unclosed"),
        ("a,b,label\n1,2,yes\n\n3,no\n4,5,no\n", "line 4 has 2 cells"),
        ("a,b,label\n1,2,yes\n3,4,5,no\n4,5,no\n", "line 3 has 4 cells"),
        ("a,Lable\n1,yes\n", "Did you mean 'Lable'"),
        ("a,label,label\n1,yes,no\n", "Two columns are called"),
        ("a,label\n01/02/2024,\n03/04/2024,\n", "day or the month first"),
        ("a;label\n1.234;\n950;\n", "decimal mark or a thousands mark"),
        ("a,label\n", "no rows"),
        ("", "empty"),
    ],
)
def test_a_faulty_file_gets_a_message(text, message, tmp_path):
    (tmp_path / "a.csv").write_text(text)
    with pytest.raises(ValueError, match=message):
        alauc.suggest(tmp_path / "a.csv", "label")


@pytest.mark.parametrize("suffix", ["xlsx", "parquet", "arff"])
def test_a_file_of_another_format_gets_a_message(suffix, tmp_path):
    (tmp_path / f"a.{suffix}").write_text(CLEAN, encoding="utf-8")
    with pytest.raises(ValueError, match=f"a.{suffix}: "):
        read_table(tmp_path / f"a.{suffix}")


@pytest.mark.parametrize(
    "typed, conventions, expected",
    [
        (["1.234,5", "−2", "n/a"], {}, [1234.5, -2, np.nan]),
        (["(1,200.50)", "3-", "#DIV/0!"], {}, [-1200.5, -3, np.nan]),
        (["12 kg", "1.5 kg"], {}, [12, 1.5]),
        (["1,234", "950"], {}, [1234, 950]),
        (["1.234", "950"], {"decimal": ","}, [1234, 950]),
        (["1.234", "950"], {"decimal": ".", "delimiter": ";"}, [1.234, 950]),
        (["01/02/2024"], {"day_first": True}, [pd.Timestamp("2024-02-01", tz="UTC")]),
        (["01/02/2024"], {"day_first": False}, [pd.Timestamp("2024-01-02", tz="UTC")]),
        (["007", "12"], {}, ["007", "12"]),
        (["NA", " na", "EU"], {}, ["na", "na", "eu"]),
    ],
)
def test_cells_as_people_type_them(typed, conventions, expected):
    parsed = parse_columns(pd.DataFrame({"a": typed}), Conventions(**conventions))
    np.testing.assert_equal(parsed["a"].tolist(), expected)


@pytest.mark.parametrize("module, limit", [(table, "MAX_ROWS"), (table, "MAX_CELLS"), (readers, "MAX_BYTES")])
@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet"])
def test_a_file_past_a_limit_is_refused(module, limit, suffix, tmp_path, monkeypatch):
    write_table(FRAME, tmp_path / f"a.{suffix}")
    monkeypatch.setattr(module, limit, 100)
    with pytest.raises(ValueError, match="past the limit of"):
        read_table(tmp_path / f"a.{suffix}")


@pytest.mark.parametrize("delimiter", [",", ";"])
def test_any_cell_comes_back_as_it_was_written(delimiter, tmp_path):
    cells = ['say "hi"', "a,b;c", "two\nlines", " 007 ", "é😀", "", "-1,5 €", "NA"]
    write_table(pd.DataFrame({"a, b": cells, "n": 1.5}), tmp_path / "a.csv", delimiter)
    written = read_table(tmp_path / "a.csv")
    assert written.cells["a, b"].tolist() == cells and (written.values["n"] == 1.5).all()


def test_formulas_stay_text_in_a_spreadsheet(tmp_path):
    cells = ["=1+1", "@SUM(A1)", "+A1", "-2+3", "\t=A1", "-1.5e-3", "+", "007"]
    frame = pd.DataFrame({"=head": cells})
    write_table(frame, tmp_path / "a.csv")
    write_table(frame, tmp_path / "a.xlsx")
    guarded = ["'" + cell for cell in ["=head", *cells[:5]]]
    assert (tmp_path / "a.csv").read_text("utf-8").splitlines() == guarded + cells[5:]
    column = load_workbook(tmp_path / "a.xlsx").active["A"]
    assert [(cell.value, cell.data_type) for cell in column] == [(cell, "s") for cell in ["=head", *cells]]
